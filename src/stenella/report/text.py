"""Results as plain text for a terminal."""

import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd

from stenella.model import Model
from stenella.vocabulary import ANY, BACKGROUND

_WIDTH = 96


def describe_model(model: Model) -> str:
    """A model's windows, labels, thresholds and notes."""
    card, windows = model.card, model.front_end.windows
    labels = pd.DataFrame([label.model_dump() for label in card.labels]).rename(
        columns={"name": "label"}
    )
    lines = [
        f"Model: {card.name}. {card.description}".strip(),
        f"Windows of {windows.length_s:g} s every {windows.hop_s:g} s, at "
        f"{windows.sample_rate:,} Hz. A presence of {card.threshold:g} makes a detection.",
    ]
    if model.multi_label:
        lines.append("Several labels can be present in one window.")
    if card.call_types:
        lines.append(f"Call types: {', '.join(card.call_types)}.")
    if card.audio_hashes:
        lines.append(f"Learned from {len(card.audio_hashes):,} recordings.")
    return paragraphs("\n".join(lines), table(labels), bullets(card.notes))


def describe_evaluation(metrics: dict[str, Any]) -> str:
    """The verdict, the figures for each label and the audit."""
    classes = pd.DataFrame(metrics["per_class"]).T.astype({"count": int, "groups": int})
    return paragraphs(
        wrapped(verdict(metrics)),
        wrapped(describe_scan_scores(metrics["scan"])) if "scan" in metrics else "",
        table(classes.round(2).reset_index(names="label")),
        bullets(metrics["audit"]["findings"]),
    )


def verdict(metrics: dict[str, Any]) -> str:
    """An evaluation in a sentence or two."""
    low, high = metrics["intervals"]["macro_f1"]
    where = "on recordings that it was not trained on"
    if metrics["audit"]["leaky"]:
        where = "on recordings that it partly learned from"
    if metrics["noise_snr_db"] is not None:
        where += f", with noise added at {metrics['noise_snr_db']:g} dB"
    answers = metrics["answers"]
    sentence = (
        f"The likeliest label was right for {metrics['accuracy']:.0%} of {metrics['count']:,} "
        f"clips or annotations, {where}. Macro-F1 is {metrics['macro_f1']:.3f} "
        f"(95% interval {low:.2f} to {high:.2f})."
    )
    if len(metrics["confusion"]["predicted"]) == 1:
        sentence = f"Only one label was tested, {where}, so accuracy says nothing."
    if answers["calls_detected"] is not None:
        sentence += f" The model detected {answers['calls_detected']:.0%} of the calls."
    if answers["named_right"] is not None and len(set(metrics["per_class"]) - {BACKGROUND}) > 1:
        sentence += (
            f" It was sure enough to name {answers['calls_named']:.0%}, and "
            f"{answers['named_right']:.0%} of those names were right."
        )
    if answers["background_detected"] is not None:
        sentence += (
            f" It took {answers['background_detected']:.0%} of the background for an animal."
        )
    return sentence


def describe_scan_scores(scores: dict[str, Any]) -> str:
    """What a whole scan of fully annotated recordings came to."""
    hours = scores["positive_hours"][ANY]
    sentence = (
        f"A scan of these {scores['hours']:.3g} hours found {scores['found_encounters']} of "
        f"{scores['true_encounters']} encounters, {scores['rightly_named_encounters']} with the "
        f"right label, and {hours['both']} of {hours['true']} positive hours. It reported "
        f"{scores['false_encounters']} false encounters and {hours['reported'] - hours['both']} "
        "false hours."
    )
    if (upper := scores["false_encounters_per_day_upper"]) is not None:
        sentence += f" That supports at most {upper:,.1f} false encounters a day (95% bound)."
    return sentence


def wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH)


def table(rows: pd.DataFrame, *, most: int = 1_000) -> str:
    if rows.empty:
        return ""
    shown = rows.head(most).astype(object).fillna("")
    text = shown.to_string(index=False, float_format="{:.10g}".format)
    return text + _more(len(rows) - most)


def bullets(sentences: Sequence[str], *, most: int = 1_000) -> str:
    wrapper = textwrap.TextWrapper(
        _WIDTH,
        initial_indent="- ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(map(wrapper.fill, sentences[:most])) + _more(len(sentences) - most)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def _more(count: int) -> str:
    return f"\n... and {count:,} more" if count > 0 else ""
