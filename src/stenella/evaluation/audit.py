"""The audit: what might make a score look better than the model is, in plain words."""

from functools import partial
from typing import Any

from stenella.text import format_list

_FACTS = {"sample_rate": "sample rate", "duration": "duration", "file_name_prefix": "file name"}
_NOTABLE = 0.1  # of macro-F1
_listed = partial(format_list, limit=5)


def findings(metrics: dict[str, Any]) -> list[str]:
    """Sentences on the facts in `metrics["audit"]`, the most serious first."""
    audit = metrics["audit"]
    sentences = []
    if audit["leaky"]:
        sentences.append(
            "This split is leaky: windows of one recording are on both sides, so the score rewards "
            "recognising recordings and says little about new ones."
        )
    elif audit.get("grouping"):
        sentences.append(
            f"Each of the {audit['groups']} groups was kept whole. "
            f"Groups were made {audit['grouping']}."
        )
    if known := audit.get("groups_in_training"):
        sentences.append(
            f"The model learned from groups with the same names as {len(known)} of these: "
            f"{_listed(known)}. If they are the same tapes or days, the score is too high."
        )
    if random := audit.get("random_windows"):
        gap = random["macro_f1"] - metrics["window"]["macro_f1"]
        verdict = " The difference comes from recognising recordings." if gap > _NOTABLE else ""
        sentences.append(
            f"By window, a random split gives a macro-F1 of {random['macro_f1']:.2f}, against "
            f"{metrics['window']['macro_f1']:.2f} with groups held out.{verdict}"
        )
    if scores := audit.get("no_audio"):
        sentences.append(_no_audio(scores))
    if duplicates := audit.get("duplicates"):
        sentences.append(
            f"{len(duplicates)} recording(s) appear under several names in different groups, such "
            f"as {' and '.join(duplicates[0][:2])}. Those groups were joined."
        )
    elif "duplicates" in audit:
        sentences.append("No recording appears in two groups.")
    if seen := audit.get("seen_in_training"):
        sentences.append(
            f"{len(seen)} recording(s) were in the model's training data and are left out of the "
            f"score: {_listed(seen)}."
        )
    if untestable := metrics["untestable"]:
        reason = "they have one group each" if audit.get("grouping") else "the model lacks them"
        sentences.append(
            f"Not tested, and not in the averages, as {reason}: {_listed(untestable)}."
        )
    return sentences


def _no_audio(scores: dict[str, dict[str, float]]) -> str:
    f1 = {name: figures["macro_f1"] for name, figures in scores.items()}
    listed = ", ".join(f"{words} {f1[name]:.2f}" for name, words in _FACTS.items())
    best = max(("sample_rate", "duration"), key=f1.__getitem__)
    warning = ""
    if f1[best] - f1["guessing"] > _NOTABLE:
        warning = f" Labels differ in {_FACTS[best]}, which a model can detect and may rely on."
    return (
        f"With no audio at all, macro-F1 is: {listed}; guessing gives {f1['guessing']:.2f}."
        + warning
    )
