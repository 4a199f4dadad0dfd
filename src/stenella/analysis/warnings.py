"""Notes on what a scan could not have found, so that its zeros are not taken for absence."""

from pathlib import Path

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.analysis.bouts import fewest_to_fill
from stenella.analysis.effort import number_runs
from stenella.analysis.encounters import Rule
from stenella.analysis.verdicts import judge
from stenella.formats.verdicts import ENCOUNTER, REJECTED, VerdictStore
from stenella.intervals import centres_s, latest_verdicts
from stenella.model import Card
from stenella.text import counted, format_list

_SLACK_S = 1e-6


def unheard_notes(files: pd.DataFrame, card: Card, skip_start_s: float) -> list[str]:
    """Why readable files gave no effort."""
    notes = []
    rates = files.loc[files["status"] == "out_of_band", "sample_rate"]
    if len(rates):
        needed = min(label.min_sample_rate for label in card.labels)
        notes.append(
            f"Not scanned: {counted(len(rates), 'file')} sampled at {rates.max():,} Hz"
            f"{' or less' if rates.nunique() > 1 else ''}. The {card.name} model needs a sample "
            f"rate of {needed:,} Hz or more; for lower calls, train one and give it with --model."
        )
    if skip_start_s and (skipped := int((files["duration_s"] <= skip_start_s).sum())):
        notes.append(
            f"No effort in {counted(skipped, 'file')} no longer than --skip-start, which leaves "
            f"out the first {skip_start_s:g} s of each file."
        )
    return notes


def brevity_notes(
    effort: pd.DataFrame, windows: pd.DataFrame, rule: Rule, gaps_s: Floats
) -> list[str]:
    """Short files, with no others within the gap, that the density rule cannot do justice to."""
    if rule.name != "density" or effort.empty:
        return []
    runs = number_runs(effort, gaps_s[effort["track"]] + rule.length_s)
    heard_s = np.bincount(runs, effort["end_s"] - effort["start_s"])[runs]
    longest_s = pd.Series(heard_s).groupby(effort["file_id"].to_numpy()).max() + _SLACK_S
    slot_s = rule.slot * rule.hop_s
    needed_s = rule.length_s + slot_s * (fewest_to_fill(rule.fillable, rule.false_rate) - 1)
    short = longest_s.index[longest_s < rule.length_s + 2 * slot_s]
    own = windows[windows["file_id"].isin(short)]
    with_encounter = own.loc[own["encounter"] >= 0, "file_id"]
    hopeless = longest_s.index[longest_s < needed_s].difference(with_encounter)
    doubtful = set(own["file_id"]) - set(with_encounter) - set(hopeless)
    counts = {
        f"Files too short ever to make an encounter (under {needed_s:g} s)": len(hopeless),
        "Short files with detections, but too few for an encounter": len(doubtful),
    }
    return [
        f"{text}: {count:,}. Their zeros do not show absence; use `stenella classify` for clips."
        for text, count in counts.items()
        if count
    ]


def lost_verdict_notes(folder: Path, detections: pd.DataFrame, files: pd.DataFrame) -> list[str]:
    """Animals that a reviewer vouched for, in scanned files, where no encounter is found now."""
    store = VerdictStore(folder)
    if not store.path.exists():
        return []
    judged, examples = judge(detections, files, store), store.examples(ENCOUNTER)
    latest = latest_verdicts(
        examples["fingerprint"], centres_s(examples), store.stretches(ENCOUNTER)
    )
    heard = judged.verdicts.index[judged.verdicts["verdict"] != REJECTED]
    lost = examples[(latest == examples["id"]) & examples["id"].isin(heard.difference(judged.ids))]
    scanned = files.loc[files["effort_s"] > 0, ["fingerprint", "file"]]
    lost = lost.merge(scanned).drop_duplicates("id")
    if lost.empty:
        return []
    return [
        f"Encounters accepted or confirmed in review that this scan no longer finds: {len(lost):,} "
        f"(in {format_list(Path(file).name for file in lost['file'])}). They count as absent in "
        "presence.csv. Their verdicts are kept, and apply again once a scan finds them."
    ]
