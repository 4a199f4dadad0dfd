"""What the page is told about a scan, as plain records."""

import json
from typing import Any

import numpy as np
import pandas as pd

from stenella.analysis.keys import file_ids
from stenella.formats.verdicts import ENCOUNTER
from stenella.intervals import apart, merge_spans
from stenella.reviewing.session import ReviewSession
from stenella.scanning import ScanResult
from stenella.scanning.windows import indexed
from stenella.survey.times import parse_times
from stenella.web.excerpts import MAX_SAMPLES

Record = dict[str, Any]
_SHOWN = 4  # of the best windows, and of the most doubtful
_MOST_DOTS = 300
_TIMELINE_PARTS = 2000
_HEADROOM = 1.25  # of a label's band
_WHISTLE_TOP_HZ = 24_000  # a detector's band reaches up to the clicks, where a whistle looks flat
_VERDICT = ["verdict", "reviewed_label", "reviewer"]
_WINDOW = ["file_id", "channel", "start_s", "end_s", "label", "call_type", "score", "presence"]
_WINDOW += ["encounter", "similarity", *_VERDICT]


def overview(session: ReviewSession) -> Record:
    """The scan, its effort along the timeline, and its encounters with their verdicts."""
    scan, model = session.scan, session.scan.summary["detectors"][0]
    origins_s = _origins_s(scan)
    encounters = scan.encounters
    firsts, lasts = (
        file_ids(pd.DataFrame({"file": encounters[name]}), scan.files)
        for name in ("file", "end_file")
    )
    scores = session.detections.groupby("encounter")["score"].mean()
    table = encounters[["site", "recorder", "label", "species", "windows", "duration_s", "file"]]
    table = table.assign(
        number=encounters["encounter"],
        start_time=encounters["start_time"],
        start_s=encounters["start_s"],
        from_s=origins_s[firsts] + encounters["start_s"],
        to_s=origins_s[lasts] + encounters["end_s"],
        score=scores.reindex(encounters["encounter"]).to_numpy(),
    )
    return {
        "name": scan.folder.resolve().name,
        "model": model["name"],
        "threshold": scan.summary["detectors"][0]["threshold"],
        "reviewer": session.reviewer,
        "species": session.species(),
        "most_samples": MAX_SAMPLES,
        "lanes": _lanes(scan, origins_s),
        "encounters": _records(table.join(_encounter_verdicts(session))),
    }


def encounter(session: ReviewSession, number: int) -> Record:
    """Its best and its most doubtful windows, and up to some hundreds of all, in order of time."""
    ranked = session.windows_of(number)
    half = (len(ranked) + 1) // 2
    best, doubtful = apart(ranked[:half], _SHOWN), apart(ranked[half:][::-1], _SHOWN)
    spread = np.sort(ranked.index)[:: 1 + len(ranked) // _MOST_DOTS]
    rows = np.union1d(spread, [*best.index, *doubtful.index])
    return {
        "windows": windows(ranked.loc[rows], session.scan),
        "best": np.searchsorted(rows, best.index).tolist(),
        "doubtful": np.searchsorted(rows, doubtful.index).tolist(),
    }


def sample(session: ReviewSession) -> Record:
    drawn = windows(_with_reviewed_label(session.sample()), session.scan)
    return {"seed": session.store.settings()["seed"], "windows": drawn}


def verdicts(session: ReviewSession, subject: str) -> list[Record]:
    """The verdict on each encounter, or on each window of the sample."""
    if subject == ENCOUNTER:
        return _records(_encounter_verdicts(session))
    return _records(_with_reviewed_label(session.sample())[_VERDICT])


def windows(rows: pd.DataFrame, scan: ScanResult) -> list[Record]:
    """Windows, each with what the page needs to know of its recording."""
    files = scan.files.iloc[rows["file_id"]].reset_index(drop=True)
    table = rows.reset_index(drop=True).filter(_WINDOW)
    bands = {label.name: label.high_hz for one in scan.detectors.values() for label in one.labels}
    # The sample is judged blind, so its pictures must not tell what the model thought.
    told = table if "call_type" in table else table.assign(label=None, call_type=None)
    top_hz = _HEADROOM * told["label"].astype(object).map(bands).fillna(max(bands.values()))
    top_hz = top_hz.mask(told["call_type"] == "whistle", top_hz.clip(upper=_WHISTLE_TOP_HZ))
    table["high_hz"] = np.minimum(top_hz.to_numpy(float), files["sample_rate"].to_numpy(float) / 2)
    of_file = files[["file", "site", "sample_rate", "channels", "duration_s", "start_time"]]
    return _records(table.join(of_file.rename(columns={"start_time": "file_time"})))


def _encounter_verdicts(session: ReviewSession) -> pd.DataFrame:
    scan = session.scan
    return scan.applied_verdicts().on_encounters(scan.encounters)[_VERDICT]


def _with_reviewed_label(sample: pd.DataFrame) -> pd.DataFrame:
    return sample.assign(reviewed_label=sample["species"].map(" + ".join, na_action="ignore"))


def _origins_s(scan: ScanResult) -> np.ndarray:
    """Where each file starts on the timeline. Those with no clock lie end to end from 0."""
    files = scan.files
    clock_s = (parse_times(files["start_time"]) - pd.Timestamp("1970")).dt.total_seconds()
    lengths_s = files["duration_s"].astype(float).fillna(0).where(clock_s.isna(), 0)
    return clock_s.fillna(lengths_s.groupby(files["site"]).cumsum() - lengths_s).to_numpy(float)


def _lanes(scan: ScanResult, origins_s: np.ndarray) -> list[Record]:
    """Each site's effort, without the pauses that are too short to see."""
    effort, lanes = indexed(scan.effort, scan), []
    for (site, timed), own in effort.groupby(["site", effort["start_time"].notna()]):
        spans_s = origins_s[own["file_id"], None] + own[["start_s", "end_s"]].to_numpy()
        spans_s = spans_s[np.argsort(spans_s[:, 0])]
        spans_s[:, 1] = np.maximum.accumulate(spans_s[:, 1])
        spans_s = merge_spans(spans_s, within_s=np.ptp(spans_s) / _TIMELINE_PARTS)
        lanes.append({"site": site, "timed": bool(timed), "spans": spans_s.tolist()})
    return lanes


def _records(table: pd.DataFrame) -> list[Record]:
    return json.loads(table.to_json(orient="records", double_precision=6))
