"""Scoring a whole scan of fully annotated recordings on what users publish."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from stenella._typing import Bools
from stenella.scanning import ScanResult
from stenella.scanning.clock import clock_origins_s
from stenella.training.examples.windows import touched
from stenella.vocabulary import ANY, UNKNOWN

_HOUR_S = 3_600
_DAY_S = 86_400


def score_scan(scan: ScanResult, annotations: pd.DataFrame, unsure: pd.DataFrame) -> dict[str, Any]:
    """Encounters found, positive hours and false encounters a day, against `annotations`.

    True encounters are the annotated calls of the model's labels, chained by the scan's own gap. A
    reported encounter is false if neither such a call nor an `unsure` row falls within it.
    """
    files = _placed_files(scan)
    labels = [name for detector in scan.detectors.values() for name in detector.label_names]
    calls, unsure = (
        _on_timeline(
            rows[["path", "label", "start_s", "end_s"]], scan, files.set_index("path"), "path"
        )
        for rows in (annotations[annotations["label"].isin(labels)], unsure)
    )
    # As in presence.csv, a window counts for its encounter's species.
    counted = scan.tally.calls
    detected = scan.detections.iloc[counted["detection"]].astype({"file": str})
    detected = detected.assign(label=counted["species"].astype(object).fillna(UNKNOWN).to_numpy())
    detected = _on_timeline(detected, scan, files.set_index("file"), "file")
    spans = {
        "timeline": ("timeline", "first"),
        "start_s": ("start_s", "min"),
        "end_s": ("end_s", "max"),
    }
    reported = detected.groupby("encounter").agg(**spans)
    reported["label"] = scan.encounters.set_index("encounter")["label"]

    reach_s = calls.groupby("timeline")["end_s"].cummax().groupby(calls["timeline"]).shift()
    calls["encounter"] = (~(calls["start_s"] - reach_s <= calls["gap_s"])).cumsum()
    true = calls.groupby("encounter").agg(**spans, label=("label", lambda own: own.mode()[0]))
    found = calls.loc[_meets(calls, reported, ["timeline"]), "encounter"].unique()
    as_named = calls.assign(label=calls["encounter"].map(true["label"]))
    named = calls.loc[_meets(as_named, reported, ["timeline", "label"]), "encounter"]
    real = _meets(reported, calls, ["timeline"]) | _meets(reported, unsure, ["timeline"])
    false = int(np.count_nonzero(~real))
    days = float(scan.files["effort_s"].sum()) / _DAY_S
    return {
        "hours": 24 * days,
        "true_encounters": len(true),
        "found_encounters": len(found),
        "rightly_named_encounters": named.nunique(),
        "reported_encounters": len(reported),
        "false_encounters": false,
        "false_encounters_per_day": false / days if days else None,
        "false_encounters_per_day_upper": poisson_upper(false) / days if days else None,
        "positive_hours": _positive_hours(calls, detected),
    }


def poisson_upper(count: int) -> float:
    """The one-sided 95% upper bound on the mean of a Poisson count."""
    return float(stats.chi2.ppf(0.95, 2 * count + 2) / 2)


def _placed_files(scan: ScanResult) -> pd.DataFrame:
    """Each file's `file_id` and `timeline`, and the timeline's encounter gap."""
    gaps = scan.recorders.groupby(["site", "recorder"])["encounter_gap_minutes"].max()
    files = scan.files.join(gaps, on=["site", "recorder"])
    # A file with no clock is a timeline of its own.
    alone = files["file"].where(files["start_time"].isna(), "")
    timelines = files.groupby(["site", "recorder", alone], dropna=False).ngroup()
    return files.assign(
        timeline=timelines, file_id=files.index, gap_s=60 * files["encounter_gap_minutes"]
    )


def _on_timeline(
    rows: pd.DataFrame, scan: ScanResult, files: pd.DataFrame, key: str
) -> pd.DataFrame:
    rows = rows.join(files[["timeline", "file_id", "gap_s"]], on=key, how="inner")
    origins_s = np.nan_to_num(clock_origins_s(scan, rows["file_id"], rows["start_s"]))
    rows[["start_s", "end_s"]] = rows[["start_s", "end_s"]].add(origins_s, axis=0)
    return rows.sort_values(["timeline", "start_s"], ignore_index=True)


def _meets(spans: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> Bools:
    """Whether each of `spans` shares a moment with one of the `others` that has the same `keys`."""
    met = np.zeros(len(spans), bool)
    others_at = others.groupby(keys, observed=True).indices
    # Widened by the least step, so that spans that only touch, and points, meet as well.
    starts_s = np.nextafter(spans["start_s"].to_numpy(float), -np.inf)
    ends_s = np.nextafter(spans["end_s"].to_numpy(float), np.inf)
    for key, rows in spans.groupby(keys, observed=True).indices.items():
        if key in others_at:
            met[rows] = touched(others.iloc[others_at[key]], starts_s[rows], ends_s[rows])
    return met


def _positive_hours(calls: pd.DataFrame, detected: pd.DataFrame) -> dict[str, dict[str, int]]:
    """For `any` and each annotated label, the hours that are true, reported, and both."""
    counts = {}
    for label in [ANY, *sorted(set(calls["label"]))]:
        true, reported = (
            _hours(rows if label == ANY else rows[rows["label"] == label])
            for rows in (calls, detected)
        )
        counts[label] = {"true": len(true), "reported": len(reported), "both": len(true & reported)}
    return counts


def _hours(rows: pd.DataFrame) -> set[tuple[int, int]]:
    firsts = rows["start_s"] // _HOUR_S
    ends = np.maximum(np.ceil(rows["end_s"] / _HOUR_S), firsts + 1)
    spans = set(zip(rows["timeline"], firsts.astype(int), ends.astype(int), strict=True))
    return {(timeline, hour) for timeline, first, end in spans for hour in range(first, end)}
