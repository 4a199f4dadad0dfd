"""Notes on what a scan could not have found, so that its zeros are not taken for absence."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.analysis.effort import number_runs
from stenella.analysis.encounters.bouts import count_fillable, fewest_to_fill
from stenella.analysis.encounters.rule import Rule
from stenella.model.detector import DetectorInfo
from stenella.text import counted, format_list

_SLACK_S = 1e-6


def detector_warnings(detector: DetectorInfo) -> Iterator[str]:
    """What a detector says of its own limits."""
    return (f"The model {detector.name} warns: {warning}" for warning in detector.warnings)


def recorder_sound_warnings(
    boxes: pd.DataFrame, files: pd.DataFrame, detector: DetectorInfo
) -> Iterator[str]:
    """`boxes` are the detections that were put down to the recorder."""
    for site, own in boxes.groupby(files["site"].reindex(boxes["file_id"]).to_numpy()):
        yield (
            f"Files at {site} have a sound at the same offset, most often "
            f"{own['start_s'].mode()[0]:.0f} s from the start, so it is taken for the recorder's "
            f"own. Its {counted(len(own), 'detection')} by {detector.name} make no encounter."
        )


def sample_rate_warnings(files: pd.DataFrame, detector: DetectorInfo) -> Iterator[str]:
    """Files that are too slowly sampled for a detector."""
    rates = files["sample_rate"].dropna()
    if len(rates := rates[rates < detector.min_sample_rate]):
        yield (
            f"Not scanned by {detector.name}: {counted(len(rates), 'file')} sampled at "
            f"{rates.max():,} Hz{' or less' if rates.nunique() > 1 else ''}. It needs a sample "
            f"rate of {detector.min_sample_rate:,} Hz or more; for lower calls, train a model and "
            "give it as `model`."
        )


def skipped_file_warnings(files: pd.DataFrame, skip_start_s: float) -> Iterator[str]:
    if skip_start_s and (skipped := int((files["duration_s"] <= skip_start_s).sum())):
        yield (
            f"No effort in {counted(skipped, 'file')} no longer than `skip_start_s`, which leaves "
            f"out the first {skip_start_s:g} s of each file."
        )


def short_file_warnings(
    effort: pd.DataFrame, boxes: pd.DataFrame, rule: Rule, gaps_s: Floats, *, by: str = ""
) -> Iterator[str]:
    """Files with too little recording, within the gap, for one detector's density rule.

    `by` names the detector, where a scan has several.
    """
    if rule.name != "density" or effort.empty:
        return
    lengths_s, slot_s = effort["end_s"] - effort["start_s"], rule.slot * rule.hop_s
    runs = number_runs(effort, gaps_s[effort["timeline"]] + rule.length_s)
    spans = effort.assign(run_s=np.bincount(runs, lengths_s)[runs] + _SLACK_S)
    files = spans.groupby("file_id").agg({"run_s": "max", "timeline": "first"})
    files = files[files["run_s"] < rule.length_s + 2 * slot_s]
    own = boxes[boxes["file_id"].isin(files.index)]
    files = files.drop(own.loc[own["encounter"] >= 0, "file_id"].unique())
    if files.empty:
        return
    stretches = lengths_s.groupby([effort["timeline"], number_runs(effort, rule.length_s)]).sum()
    fewest = stretches.groupby("timeline").agg(
        lambda own_s: fewest_to_fill(
            count_fillable(rule.windows_in(own_s.to_numpy()), rule.slot), rule.false_rate
        )
    )
    needed_s = rule.length_s + slot_s * (files["timeline"].map(fewest) - 1)
    too_short = files["run_s"] < needed_s
    limit = f"under {needed_s[too_short].max():g} s"
    counts = {
        f"Files too short ever to make an encounter ({limit})": too_short.sum(),
        "Short files with detections, but too few for an encounter": (
            files.index[~too_short].isin(own["file_id"]).sum()
        ),
    }
    for text, count in counts.items():
        if count:
            yield (
                f"{by and f'{by}: '}{text}: {count:,}. Their zeros do not show absence; use "
                "`stenella classify` for clips."
            )


def restored_call_notes(encounters: pd.DataFrame) -> Iterator[str]:
    if restored := int(encounters["restored"].sum()):
        yield (
            f"Encounters that were accepted or confirmed in review, and that this scan misses in "
            f"whole or in part: {restored:,}. They stay present, and are marked as restored."
        )


def raven_table_notes(files: pd.DataFrame) -> Iterator[str]:
    """Say so when selections.txt cannot hold every detection."""
    kinds = files[files["seconds_scanned"] > 0].groupby(["sample_rate", "channels"])
    totals = kinds[["seconds_scanned", "detections"]].sum()
    if len(totals) > 1 and totals["detections"].drop(totals["seconds_scanned"].idxmax()).any():
        yield (
            "Raven cannot chain files that differ in sample rate or channels, so some detections "
            "are in further tables beside selections.txt."
        )


def excluded_call_warnings(
    kept: pd.DataFrame, placed: pd.DataFrame, files: pd.DataFrame
) -> Iterator[str]:
    """Of the `kept` calls of accepted encounters, only those `placed` lie in the scan's effort."""
    lost = kept[kept["file_id"].isin(files.index) & ~kept["verdict_id"].isin(placed["verdict_id"])]
    if len(lost):
        names = format_list(Path(file).name for file in files.loc[lost["file_id"], "file"])
        yield (
            "Encounters accepted or confirmed in review that lie outside this scan's effort: "
            f"{lost['verdict_id'].nunique():,} (in {names}). Their verdicts are kept."
        )
