"""From stored scores to a scan's tables. No audio is read here."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from stenella import schema
from stenella.analysis import warnings
from stenella.analysis.bins import parse_bin
from stenella.analysis.detections import list_detections, place_boxes
from stenella.analysis.effort import count_once, effort_of, in_effort, scanned_spans, whole_minutes
from stenella.analysis.encounters.harmonics import find_harmonics
from stenella.analysis.encounters.recorder_sounds import find_recorder_sounds
from stenella.analysis.encounters.table import gather_encounters, list_encounters
from stenella.analysis.restoring import restore_calls
from stenella.analysis.tally import NoiseLevels, tally_presence
from stenella.model.detector import DetectorInfo
from stenella.scanning.earlier_review import EarlierReview
from stenella.scanning.options import Options
from stenella.scanning.storage.records import RecordingScores
from stenella.survey.gaps import SLACK_S
from stenella.survey.survey import Survey
from stenella.survey.timelines import with_failed_sites
from stenella.survey.times import to_text

_PLACE = ["file_id", "channel", "start_s", "end_s", "timeline", "time_s", "top_label", "counted"]


def build_tables(
    survey: Survey,
    outcomes: Mapping[int, RecordingScores | str],
    detectors: Sequence[DetectorInfo],
    options: Options,
    review: EarlierReview | None = None,
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The tables that a scan stores, by name, and warnings about what they cannot show.

    `outcomes` holds the scores of each file that was read, or why it failed, by `file_id`.
    """
    scores = {i: outcome for i, outcome in sorted(outcomes.items()) if not isinstance(outcome, str)}
    deployed = survey.deployed_spans
    deployed = deployed.assign(start_s=deployed["start_s"].clip(lower=options.skip_start_s))
    deployed = deployed[deployed["start_s"] < deployed["end_s"]]
    sound = _sound_spans(scores)
    if review:
        unscored = ~review.accepted_spans["file_id"].isin(list(scores))
        sound = pd.concat([sound, whole_minutes(review.accepted_spans[unscored], deployed)])
    spans = scanned_spans(deployed, sound)
    # Where only a reviewer has listened, a rate of 0 gives no detector the effort.
    spans.loc[~spans["file_id"].isin(list(scores)), "sample_rate"] = 0
    effort = count_once(spans)
    gaps_s = options.gaps_s(survey.timelines["period_s"].to_numpy(float))

    boxes = place_boxes(_boxes(scores, detectors), survey.files, deployed, effort)
    rules = [options.encounter_rule(detector) for detector in detectors]
    notes = [note for one in detectors for note in warnings.detector_warnings(one)]
    for number, (detector, rule) in enumerate(zip(detectors, rules, strict=True)):
        own, own_effort = (
            boxes.loc[boxes["detector"] == number, _PLACE],
            effort_of(detector, effort),
        )
        scanned = survey.files.loc[own_effort["file_id"].unique()]
        recorders_own = find_recorder_sounds(own, scanned, rule)
        harmonics = find_harmonics(own, own_effort, detector, rule)
        boxes.loc[own.index[recorders_own | harmonics], "counted"] = False
        notes += warnings.recorder_sound_warnings(own[recorders_own], scanned, detector)
    sample_rates = survey.files["sample_rate"].to_numpy(np.float32, na_value=0)
    encounters = gather_encounters(boxes, sample_rates, effort, detectors, rules, gaps_s)
    everyone, kept, verdicts = list(detectors), boxes[:0], pd.DataFrame()
    if review:
        everyone, verdicts = review.detectors, review.verdicts
        kept = place_boxes(review.calls, survey.files, deployed, effort)
        kept = kept[in_effort(kept, effort)]
        accepted = review.calls["verdict_id"].isin(review.accepted_ids)
        notes += warnings.excluded_call_warnings(review.calls[accepted], kept, survey.files)
    boxes, encounters = restore_calls(boxes, encounters, kept, verdicts, effort, everyone)
    numbers = np.full(len(boxes), -1, np.int32)
    for number, encounter in enumerate(encounters):
        numbers[encounter.rows] = number
    boxes["encounter"] = numbers

    noise = [_noise(scores, detector, len(survey.files)) for detector in detectors]
    minutes = parse_bin(options.bin)
    tally = tally_presence(
        boxes, encounters, effort, survey.timelines, everyone, noise, bin_minutes=minutes
    )
    files = _list_files(survey, outcomes, detectors, spans, effort, boxes)
    recorders = survey.recorders.assign(encounter_gap_minutes=(gaps_s / 60).round(3))
    recorders, failed_sites = with_failed_sites(recorders, files)
    notes += failed_sites
    tables = {
        "files": files,
        "detections": list_detections(boxes, survey, everyone),
        "encounters": list_encounters(encounters, boxes, survey, detectors),
        "recorders": recorders.reset_index(drop=True),
        "gaps": survey.gaps,
        "effort": _list_effort(effort, survey),
        **vars(tally),
    }

    notes += warnings.restored_call_notes(tables["encounters"])
    notes += [note for one in detectors for note in warnings.sample_rate_warnings(files, one)]
    notes += warnings.raven_table_notes(files)
    notes += warnings.skipped_file_warnings(files, options.skip_start_s)
    for number, (detector, rule) in enumerate(zip(detectors, rules, strict=True)):
        own = boxes.loc[boxes["detector"] == number, ["file_id", "encounter"]]
        by = detector.name if len(detectors) > 1 else ""
        notes += warnings.short_file_warnings(effort_of(detector, effort), own, rule, gaps_s, by=by)
    return tables, notes


def _sound_spans(scores: Mapping[int, RecordingScores]) -> pd.DataFrame:
    parts = [record.spans_s for record in scores.values()]
    spans = pd.DataFrame(np.concatenate([np.empty((0, 2)), *parts]), columns=["start_s", "end_s"])
    return spans.assign(file_id=np.fromiter(scores, int).repeat([*map(len, parts)]))


def _boxes(
    scores: Mapping[int, RecordingScores], detectors: Sequence[DetectorInfo]
) -> pd.DataFrame:
    numbers = {detector.digest: number for number, detector in enumerate(detectors)}
    parts = {
        (file_id, numbers[digest]): own.boxes
        for file_id, record in scores.items()
        for digest, own in record.detectors.items()
    }
    # As bytes, since NumPy compares the fields of each part before it joins them.
    boxes = np.frombuffer(b"".join(part.tobytes() for part in parts.values()), schema.BOX)
    keys = np.array(list(parts), np.int32).reshape(-1, 2).repeat([*map(len, parts.values())], 0)
    columns = {name: boxes[name] for name in schema.BOX.names or ()}
    return pd.DataFrame(columns | {"file_id": keys[:, 0], "detector": keys[:, 1]}, copy=False)


def _noise(
    scores: Mapping[int, RecordingScores], detector: DetectorInfo, files: int
) -> NoiseLevels:
    segments, parts = np.zeros(files, int), [np.empty((0, len(detector.labels) + 1), np.float16)]
    for file_id, record in scores.items():
        if own := record.detectors.get(detector.digest):
            segments[file_id] = len(own.noise_db)
            parts.append(own.noise_db)
    return NoiseLevels(segments, np.concatenate(parts))


def _list_files(
    survey: Survey,
    outcomes: Mapping[int, RecordingScores | str],
    detectors: Sequence[DetectorInfo],
    spans: pd.DataFrame,
    effort: pd.DataFrame,
    boxes: pd.DataFrame,
) -> pd.DataFrame:
    files = survey.files
    scanned_s, effort_s = (
        np.bincount(part["file_id"], part["end_s"] - part["start_s"], len(files)).round(6)
        for part in (spans, effort)
    )
    statuses, messages = files["status"].tolist(), files["message"].tolist()
    listed = files["status"].to_numpy() == "failed"
    deployed = set(survey.deployed_spans["file_id"])
    labels = [label for detector in detectors for label in detector.labels]
    for file_id, recording in survey.recordings.items():
        rate, remarks = recording.sample_rate, messages[file_id].split("; ")
        audible = {label.name for label in labels if rate >= label.min_sample_rate}
        inaudible = dict.fromkeys(label.name for label in labels if label.name not in audible)
        outcome = outcomes.get(file_id)
        if isinstance(outcome, RecordingScores):
            statuses[file_id] = outcome.status
            remarks = outcome.message.split("; ") + remarks
        elif outcome:
            statuses[file_id], remarks = "failed", [outcome, *remarks]
        if not audible:
            statuses[file_id] = "out_of_band"
        if inaudible:
            which = ", ".join(inaudible) if audible else "any of the model's labels"
            remarks.append(f"a rate of {rate} Hz cannot hear {which}")
        if (shared_s := scanned_s[file_id] - effort_s[file_id]) > SLACK_S:
            remarks.append(f"{shared_s:.6g} s overlap another file and count once")
        messages[file_id] = "; ".join(dict.fromkeys(filter(None, remarks)))
        listed[file_id] = outcome is not None or not audible or file_id not in deployed
    files = files.assign(
        status=statuses,
        message=messages,
        seconds_scanned=scanned_s,
        effort_s=effort_s,
        detections=np.bincount(boxes["file_id"], minlength=len(files)),
    )
    # A pilot leaves out the files that it did not draw.
    return files.loc[listed | (effort_s > 0), schema.FILES].reset_index(drop=True)


def _list_effort(effort: pd.DataFrame, survey: Survey) -> pd.DataFrame:
    timelines = survey.timelines.loc[effort["timeline"]].reset_index()
    return timelines[["site", "recorder"]].assign(
        file=survey.files["file"].array[effort["file_id"].to_numpy()],
        start_s=effort["start_s"],
        end_s=effort["end_s"],
        start_time=to_text(effort["from_s"], timelines["clock"]),
    )
