"""From stored scores to a scan's tables. No audio is read here."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stenella.analysis.bouts import count_fillable
from stenella.analysis.detections import gather_windows, list_detections
from stenella.analysis.effort import count_once, heard_spans, number_runs
from stenella.analysis.encounter_table import gather_encounters, list_encounters
from stenella.analysis.options import Options
from stenella.analysis.recording_scores import RecordingScores
from stenella.analysis.tally import tally_presence
from stenella.analysis.warnings import brevity_notes, unheard_notes
from stenella.model import Model
from stenella.survey.survey import Survey
from stenella.survey.times import parse_bin, to_text
from stenella.survey.tracks import SLACK_S


def build_tables(
    survey: Survey, outcomes: Mapping[int, RecordingScores | str], model: Model, options: Options
) -> tuple[dict[str, Any], list[str]]:
    """The tables that `make_result` takes, by name, and notes on what they cannot show.

    `outcomes` holds what was heard in each file that was read, or why it failed.
    """
    heard = {
        i: outcome
        for i, outcome in sorted(outcomes.items())
        if isinstance(outcome, RecordingScores)
    }
    deployed_spans = survey.deployed_spans.assign(
        start_s=survey.deployed_spans["start_s"].clip(lower=options.skip_start_s)
    )
    deployed_spans = deployed_spans[deployed_spans["start_s"] < deployed_spans["end_s"]]
    spans = heard_spans(deployed_spans, heard)
    effort = count_once(spans)
    rule = options.encounter_rule(model)
    lengths_s = np.bincount(number_runs(effort, rule.length_s), effort["end_s"] - effort["start_s"])
    rule = replace(
        rule, fillable=count_fillable(rule.windows_in(lengths_s.astype(float)), rule.slot)
    )
    gaps_s = np.full(len(survey.tracks), rule.gap_s)
    if options.gap_minutes is None:
        gaps_s = np.fmax(gaps_s, survey.tracks["period_s"].to_numpy())

    windows = gather_windows(survey, heard, deployed_spans, effort, length_s=rule.length_s)
    windows["chance"] = _chances(windows, survey, model)
    encounters = gather_encounters(windows, effort, rule, gaps_s, labels=len(model.labels))
    numbers = np.full(len(windows), -1, np.int32)
    for number, encounter in enumerate(encounters):
        numbers[encounter.rows] = number
    windows["encounter"] = numbers
    minutes = parse_bin(options.bin)
    recorders = survey.recorders.assign(encounter_gap_minutes=(gaps_s / 60).round(3))
    files = _list_files(survey, outcomes, model, spans, effort, windows)
    notes = unheard_notes(files, model.card, options.skip_start_s)
    notes += brevity_notes(effort, windows, rule, gaps_s)
    tables = {
        "files": files,
        "detections": list_detections(windows, survey, model),
        "encounters": list_encounters(encounters, windows, survey, model.labels),
        "tally": tally_presence(
            windows, encounters, effort, heard, survey.tracks, model, bin_minutes=minutes
        ),
        "recorders": recorders.reset_index(drop=True),
        "gaps": survey.gaps,
        "effort": _list_effort(effort, survey),
    }
    return tables, notes


def _chances(windows: pd.DataFrame, survey: Survey, model: Model) -> pd.Series:
    """That each window's top label is right if an animal is there; 0 if its file can't hear it."""
    rates = survey.files["sample_rate"].to_numpy(np.float32, na_value=0)[windows["file_id"]]
    needed = np.array([label.min_sample_rate for label in model.card.labels], np.float32)
    audible = rates >= needed[windows["top_label"]]
    return (audible * windows["score"] / windows["presence"]).fillna(0)


def _list_files(
    survey: Survey,
    outcomes: Mapping[int, RecordingScores | str],
    model: Model,
    spans: pd.DataFrame,
    effort: pd.DataFrame,
    windows: pd.DataFrame,
) -> pd.DataFrame:
    files = survey.files.copy()
    scanned_s, effort_s = (
        np.bincount(part["file_id"], part["end_s"] - part["start_s"], len(files)).round(6)
        for part in (spans, effort)
    )
    statuses, messages = files["status"].tolist(), files["message"].tolist()
    listed = files["status"].to_numpy() == "failed"
    deployed = set(survey.deployed_spans["file_id"])
    for index, recording in survey.recordings.items():
        remarks = messages[index].split("; ")
        audible = model.audible_labels(recording.sample_rate)
        unheard = [name for name in model.labels if name not in audible]
        outcome = outcomes.get(index)
        if isinstance(outcome, RecordingScores):
            statuses[index] = outcome.status
            remarks = outcome.message.split("; ") + remarks
        elif outcome:
            statuses[index], remarks = "failed", [outcome, *remarks]
        if not audible:
            statuses[index] = "out_of_band"
        if unheard:
            which = ", ".join(unheard) if audible else "any of the model's labels"
            remarks.append(f"a rate of {recording.sample_rate} Hz cannot hear {which}")
        if (shared_s := scanned_s[index] - effort_s[index]) > SLACK_S:
            remarks.append(f"{shared_s:.6g} s overlap another file and count once")
        messages[index] = "; ".join(dict.fromkeys(filter(None, remarks)))
        listed[index] = outcome is not None or not audible or index not in deployed
    files["status"], files["message"] = statuses, messages
    after = files.columns.get_loc("time_source") + 1
    files.insert(after, "detections", np.bincount(windows["file_id"], minlength=len(files)))
    files.insert(after, "effort_s", effort_s)
    files.insert(after, "seconds_scanned", scanned_s)
    return files[listed].reset_index(drop=True)  # a pilot leaves out the files it did not draw


def _list_effort(effort: pd.DataFrame, survey: Survey) -> pd.DataFrame:
    tracks = survey.tracks.loc[effort["track"]].reset_index()
    return tracks[["site", "recorder"]].assign(
        file=survey.files["file"].array[effort["file_id"].to_numpy()],
        start_s=effort["start_s"],
        end_s=effort["end_s"],
        start_time=to_text(effort["from_s"], tracks["clock"]),
    )
