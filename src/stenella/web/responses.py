"""What the page is told about a scan, as plain records."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stenella._typing import Floats
from stenella.analysis.keys import file_ids
from stenella.errors import StenellaError
from stenella.intervals import apart, merge_spans
from stenella.report.scan.review_summary import threshold_flag
from stenella.reviewing.accuracy import measure_accuracy
from stenella.reviewing.scopes import DetectorScope, scope_names
from stenella.reviewing.session import ReviewSession
from stenella.scanning import ScanResult
from stenella.scanning.clock import clock_origins_s, clock_times
from stenella.scanning.locator import MovedError
from stenella.web.excerpts import LIMITS

Record = dict[str, Any]
_SHOWN = 4  # of the best windows, and of the most doubtful
_MAX_DOTS = 300
_TIMELINE_PIXELS = 2000
_INSIDE_S = 1e-3  # an end belongs to the stretch before it, not to one that begins there
_BAND_MARGIN = 0.25  # of a box's top frequency, shown above and below it
_WHISTLE_TOP_HZ = 24_000  # a detector's band reaches up to the clicks, where a whistle looks flat
_VERDICT = ["verdict", "reviewed_species", "reviewer"]
_WINDOW = ["file_id", "channel", "start_s", "end_s", "label", "labels", "call_type", "score"]
_WINDOW += ["presence", "encounter", "similarity", *_VERDICT]


def overview(session: ReviewSession) -> Record:
    """The scan, its scopes, their effort along the timeline, and the encounters."""
    scan = session.scan
    encounters = scan.encounters
    firsts, lasts = (file_ids(encounters, scan.files, column=name) for name in ("file", "end_file"))
    numbers = encounters["encounter"]
    table = encounters[["site", "recorder", "detector", "label", "windows", "duration_s", "file"]]
    table = table.assign(restored=encounters["restored"])
    table = table.assign(
        number=numbers,
        scope=numbers.map(session.encounter_scopes),
        species=_species_lists(encounters["species"]),
        start_time=encounters["start_time"],
        start_s=encounters["start_s"],
        from_s=_origins_s(scan, firsts, encounters["start_s"]) + encounters["start_s"],
        to_s=_origins_s(scan, lasts, encounters["end_s"] - _INSIDE_S) + encounters["end_s"],
        score=numbers.map(session.detections.groupby("encounter")["score"].mean()),
    )
    return {
        "name": scan.folder.resolve().name,
        "scopes": [_scope(session, scope) for scope in session.scopes.values()],
        "reviewer": session.reviewer,
        "limits": LIMITS,
        "lanes": _lanes(session),
        "encounters": _records(table.join(_encounter_verdicts(scan))),
    }


def encounter(session: ReviewSession, number: int) -> Record:
    """Up to some hundreds of its windows in order of time, and which are best and most doubtful."""
    ranked = session.windows_of(number)
    half = (len(ranked) + 1) // 2
    best, doubtful = apart(ranked[:half], _SHOWN), apart(ranked[half:][::-1], _SHOWN)
    spread = np.sort(ranked.index)[:: 1 + len(ranked) // _MAX_DOTS]
    rows = np.union1d(spread, [*best.index, *doubtful.index])
    scope = session.scope(session.encounter_scopes[number])
    return {
        "windows": windows(ranked.loc[rows], session, scope),
        "best": np.searchsorted(rows, best.index).tolist(),
        "doubtful": np.searchsorted(rows, doubtful.index).tolist(),
    }


def sample(session: ReviewSession, scope: DetectorScope) -> Record:
    """A scope's random sample. Every window has the scope's band, so that none gives a hint."""
    drawn = _sample(session, scope).assign(low_hz=scope.scope.low_hz, high_hz=scope.scope.high_hz)
    return {"seed": session.store.settings()["seed"], "windows": windows(drawn, session, scope)}


def accuracy(session: ReviewSession, scope: DetectorScope) -> Record:
    measured = measure_accuracy(session.scan, scope)
    record = asdict(measured)
    if measured.threshold:
        flag = threshold_flag(session.scan, scope.detector.name, measured.threshold.value)
        record["threshold"]["flag"] = flag
    return record


def encounter_verdicts(session: ReviewSession) -> list[Record]:
    return _records(_encounter_verdicts(session.scan))


def sample_verdicts(session: ReviewSession, scope: DetectorScope) -> list[Record]:
    return _records(_sample(session, scope)[_VERDICT])


def windows(rows: pd.DataFrame, session: ReviewSession, scope: DetectorScope) -> list[Record]:
    """Windows, each with its scope, the band in which to show it, and facts about its recording.

    Those that were not detected belong to `scope`.
    """
    rows = rows.reset_index(drop=True)
    files = session.scan.files.loc[rows["file_id"]].reset_index(drop=True)
    table = rows.filter(_WINDOW).assign(scope=scope.name)
    if "top_label" in rows:
        table["scope"] = scope_names(rows, session.scopes).fillna(scope.name)
    table["low_hz"], table["high_hz"] = _shown_band_hz(rows, files["sample_rate"].to_numpy(float))
    # The page adds offsets to this, so it includes any pauses in the file before the window.
    starts_s = rows["start_s"]
    table["file_time"] = clock_times(session.scan, rows["file_id"], starts_s, back_s=starts_s)
    return _records(table.join(files[["file", "site", "sample_rate", "channels", "duration_s"]]))


def error(problem: StenellaError | OSError) -> Record:
    """An error's `code` and `message`, and any fields that the page needs for that code."""
    code = problem.code if isinstance(problem, StenellaError) else "system_error"
    fields = {"path": str(problem.path)} if isinstance(problem, MovedError) else {}
    return {"code": code, "message": str(problem), **fields}


def _scope(session: ReviewSession, scope: DetectorScope) -> Record:
    return {
        "name": scope.name,
        "detector": scope.detector.name,
        "earlier": scope.detector.earlier,
        "threshold": scope.detector.threshold,
        "labels": scope.labels,
        "low_hz": scope.scope.low_hz,
        "high_hz": scope.scope.high_hz,
        "species": session.species(scope.name),
    }


def _shown_band_hz(boxes: pd.DataFrame, sample_rates: Floats) -> tuple[Floats, Floats]:
    """The boxes' bands with a margin, below the Nyquist frequency."""
    lows_hz, highs_hz = (boxes[name].to_numpy(float) for name in ("low_hz", "high_hz"))
    tops_hz = np.minimum((1 + _BAND_MARGIN) * highs_hz, sample_rates / 2)
    if "call_type" in boxes:
        whistles = boxes["call_type"].isin(["whistle"]).to_numpy()
        tops_hz = np.where(whistles, np.minimum(tops_hz, _WHISTLE_TOP_HZ), tops_hz)
    bottoms_hz = np.maximum(0, lows_hz - _BAND_MARGIN * highs_hz)
    return np.where(bottoms_hz < tops_hz, bottoms_hz, 0), tops_hz


def _encounter_verdicts(scan: ScanResult) -> pd.DataFrame:
    encounters = scan.applied_verdicts().on_encounters(scan.encounters)
    species = _species_lists(encounters["reviewed_label"])
    return encounters.assign(reviewed_species=species)[_VERDICT]


def _sample(session: ReviewSession, scope: DetectorScope) -> pd.DataFrame:
    return session.sample(scope.name).rename(columns={"species": "reviewed_species"})


def _species_lists(column: pd.Series) -> pd.Series:
    """A column of encounters.csv in which " + " joins species, as lists."""
    return column.astype(object).fillna("").map(lambda text: text.split(" + ") if text else [])


def _origins_s(scan: ScanResult, ids: ArrayLike, offsets_s: ArrayLike) -> Floats:
    """What puts each offset on the timeline. Files with no clock lie end to end from 0."""
    files, clock_s = scan.files, clock_origins_s(scan, ids, offsets_s)
    lengths_s = files["duration_s"].astype(float).fillna(0).where(files["start_time"].isna(), 0)
    in_turn_s = (lengths_s.groupby(files["site"]).cumsum() - lengths_s).to_numpy(float)
    return np.where(np.isnan(clock_s), in_turn_s[np.asarray(ids, int)], clock_s)


def _lanes(session: ReviewSession) -> list[Record]:
    """The timeline's rows: each scope's effort at each site, without pauses too short to see."""
    lanes: list[Record] = []
    for scope in session.scopes.values():
        effort = session.efforts[scope.detector.name]
        effort = effort.assign(
            origin_s=_origins_s(session.scan, effort["file_id"], effort["start_s"])
        )
        for (site, timed), own in effort.groupby(["site", effort["start_time"].notna()]):
            spans_s = own[["origin_s"]].to_numpy() + own[["start_s", "end_s"]].to_numpy()
            spans_s = spans_s[np.argsort(spans_s[:, 0])]
            spans_s[:, 1] = np.maximum.accumulate(spans_s[:, 1])
            spans_s = merge_spans(spans_s, within_s=np.ptp(spans_s) / _TIMELINE_PIXELS)
            lane = {"site": site, "timed": bool(timed), "spans": spans_s.tolist()}
            lanes.append(lane | {"scope": scope.name, "detector": scope.detector.name})
    return sorted(lanes, key=lambda lane: (lane["site"], lane["timed"]))


def _records(table: pd.DataFrame) -> list[Record]:
    return json.loads(table.to_json(orient="records", double_precision=6))
