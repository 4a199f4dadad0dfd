"""How far a scan has been checked, in words."""

import re
from dataclasses import dataclass

import pandas as pd

from stenella.formats.verdicts import CONFIRMED, REJECTED, VERDICTS
from stenella.reviewing.accuracy import Accuracy
from stenella.reviewing.scopes import detector_scopes
from stenella.scanning import ScanResult
from stenella.text import counted
from stenella.vocabulary import MIXED


@dataclass(frozen=True)
class SiteCheck:
    """Of a site's `encounters` that stand, those whose species is `confirmed`, or was `changed`."""

    site: str
    encounters: int
    confirmed: int
    changed: int


def standing(encounters: pd.DataFrame) -> pd.DataFrame:
    """The encounters that were not rejected, with any confirmed species in place of the model's."""
    encounters = encounters[~encounters["verdict"].isin([REJECTED])]
    names = encounters["reviewed_label"].where(encounters["verdict"].isin([CONFIRMED]))
    label = names.mask(names.str.contains(" + ", regex=False, na=False), MIXED)
    return encounters.assign(
        model_label=encounters["label"],
        label=label.fillna(encounters["label"]),
        species=names.fillna(encounters["species"]),
    )


def site_checks(encounters: pd.DataFrame) -> list[SiteCheck]:
    checks = []
    for site, own in standing(encounters).groupby("site"):
        confirmed = own[own["verdict"].isin([CONFIRMED])]
        changed = int((confirmed["label"] != confirmed["model_label"]).sum())
        checks.append(SiteCheck(str(site), len(own), len(confirmed), changed))
    return checks


def describe_review(scan: ScanResult, accuracies: dict[str, Accuracy]) -> list[str]:
    """The lines that `stenella review` prints when it ends."""
    counts = scan.encounters["verdict"].value_counts()
    judged = sum(counts.get(verdict, 0) for verdict in VERDICTS)
    kinds = ", ".join(f"{counts[kind]:,} {kind}" for kind in sorted(counts.index))
    lines = [f"Reviewed {judged:,} of {counted(len(scan.encounters), 'encounter')}"]
    lines[0] += f": {kinds}." if kinds else "."
    if not (paragraphs := accuracy_paragraphs(scan, accuracies)):
        return [*lines, "For precision and recall, judge windows of the page's random sample."]
    for first, *rest in paragraphs:
        lines += [first, *(f"  {line}" if len(paragraphs) > 1 else line for line in rest)]
    return lines


def accuracy_paragraphs(scan: ScanResult, accuracies: dict[str, Accuracy]) -> list[list[str]]:
    """For each scope, an opening sentence and then its findings. Empty if nothing is judged."""
    if not any(accuracy.judged for accuracy in accuracies.values()):
        return []
    paragraphs = []
    for name, scope in detector_scopes(scan).items():
        accuracy = accuracies[name]
        sample = "the random sample" + (f" for {name}" if len(accuracies) > 1 else "")
        if accuracy.judged:
            opening = f"From {counted(accuracy.judged, 'window')} of {sample}, with 95% intervals:"
            paragraphs.append([opening, *_findings(accuracy, scan, scope.detector.name)])
        else:
            paragraphs.append([f"No window of {sample} has been judged."])
    return paragraphs


def threshold_flag(scan: ScanResult, detector: str, value: float) -> str:
    """What to type to give one detector of a scan this threshold."""
    setting = f"{detector}={value:g}" if len(scan.detectors) > 1 else f"{value:g}"
    # Double quotes work in every shell, on Windows too.
    return "--threshold " + (setting if re.fullmatch(r"[\w.=-]+", setting) else f'"{setting}"')


def _findings(accuracy: Accuracy, scan: ScanResult, detector: str) -> list[str]:
    shares = {
        "Precision": accuracy.precision,
        "Precision within encounters": accuracy.encounter_precision,
        "Recall": accuracy.recall,
        "Species named rightly": accuracy.species,
    }
    lines = [f"{name}: {share}." for name, share in shares.items() if share]
    if accuracy.recall is None:
        lines.append("Recall needs more verdicts.")
    wanted, threshold = f"a precision of {100 * accuracy.wanted_precision:g}%", accuracy.threshold
    if threshold is None:
        lines.append(f"The sample does not yet show a threshold that gives {wanted}.")
    else:
        recall = f" and recall {threshold.recall}" if threshold.recall else ""
        lines.append(
            f"For {wanted}, scan with {threshold_flag(scan, detector, threshold.value)}: "
            f"precision {threshold.precision}{recall}."
        )
    if accuracy.coverage < 0.995:
        lines.append(
            f"The verdicts so far come from sites and months with {accuracy.coverage:.0%} of the "
            "effort."
        )
    if accuracy.other_model:
        lines.append(
            "The sample is older than this model. If the model learned from it, these figures "
            "flatter it; draw another with --seed."
        )
    return lines
