"""How far a scan has been checked, in words."""

from dataclasses import dataclass

import pandas as pd

from stenella.formats.verdicts import CONFIRMED, REJECTED, VERDICTS
from stenella.reviewing.accuracy import Accuracy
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


def describe_review(scan: ScanResult, accuracy: Accuracy) -> list[str]:
    counts = scan.encounters["verdict"].value_counts()
    judged = sum(counts.get(verdict, 0) for verdict in VERDICTS)
    kinds = ", ".join(f"{counts[kind]:,} {kind}" for kind in sorted(counts.index))
    lines = [f"Reviewed {judged:,} of {counted(len(scan.encounters), 'encounter')}"]
    lines[0] += f": {kinds}." if kinds else "."
    if not accuracy.judged:
        return [*lines, "For precision and recall, judge windows of the page's random sample."]
    return lines + accuracy_sentences(accuracy)


def accuracy_sentences(accuracy: Accuracy) -> list[str]:
    """What the random sample shows. It must have a verdict."""
    shares = {
        "Precision": accuracy.precision,
        "Precision within encounters": accuracy.encounter_precision,
        "Recall": accuracy.recall,
        "Species named rightly": accuracy.species,
    }
    lines = [f"From {counted(accuracy.judged, 'window')} of the random sample, with 95% intervals:"]
    lines += [f"{name}: {share}." for name, share in shares.items() if share]
    if accuracy.recall is None:
        lines.append("Recall needs more verdicts.")
    wanted, threshold = f"a precision of {100 * accuracy.wanted_precision:g}%", accuracy.threshold
    if threshold is None:
        lines.append(f"The sample does not yet show a threshold that gives {wanted}.")
    else:
        recall = f" and recall {threshold.recall}" if threshold.recall else ""
        lines.append(
            f"For {wanted}, scan with --threshold {threshold.value:g}: "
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
