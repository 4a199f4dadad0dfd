"""Earlier verdicts outrank a new scan, minute by minute.

Each verdict keeps the best call of each clock minute that it judged. Where the new scan has calls
of the same animal in such a minute, they take the verdict. Where it has none, and a reviewer had
heard an animal, the kept call is *restored* to the tables.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.analysis.detections import named
from stenella.analysis.encounters.rule import recorded_s
from stenella.analysis.encounters.table import Encounter, species_of
from stenella.formats.verdicts import REJECTED, UNJUDGED
from stenella.intervals import clock_centres_s
from stenella.model.detector import DetectorInfo, scopes_of
from stenella.scope import Scope

_MINUTE = ["timeline", "minute"]
_SAME_BOX = ["detector", "file_id", "channel", "start_s", "top_label"]


def restore_calls(
    boxes: pd.DataFrame,
    encounters: list[Encounter],
    kept: pd.DataFrame,
    verdicts: pd.DataFrame,
    effort: pd.DataFrame,
    detectors: Sequence[DetectorInfo],
) -> tuple[pd.DataFrame, list[Encounter]]:
    """The scan's boxes and encounters with the restored ones among them, in order of time.

    `kept` are placed boxes with a `verdict_id` and a `species`. The boxes that are returned have a
    `verdict_id` too, and say whether they are `restored`.
    """
    boxes = boxes.assign(verdict_id=np.int32(UNJUDGED), restored=False)
    if kept.empty:
        return boxes, encounters
    pairs = _in_the_same_minute(boxes, encounters, kept, verdicts, detectors)
    newest = pairs.groupby("row")["verdict_id"].max()
    boxes.loc[newest.index, "verdict_id"] = newest.astype(np.int32)

    accepted = verdicts["verdict"][kept["verdict_id"]].to_numpy() != REJECTED
    missed = kept[accepted & ~kept.index.isin(pairs.loc[pairs["stands_in"], "kept"])]
    # Of several verdicts on one call, the newest brings it back.
    missed = missed.sort_values("verdict_id").drop_duplicates(_SAME_BOX, keep="last").sort_index()
    if missed.empty:
        return boxes, encounters
    missed = missed.assign(restored=True).set_axis(len(boxes) + np.arange(len(missed)))
    spans_s = {key: own[["from_s", "to_s"]].to_numpy() for key, own in effort.groupby("timeline")}
    restored = [
        _restored_encounter(own, spans_s[timeline], detectors)
        for (_, timeline), own in missed.groupby(["verdict_id", "timeline"])
    ]
    return _merged(boxes, missed[boxes.columns], encounters + restored)


def _in_the_same_minute(
    boxes: pd.DataFrame,
    encounters: list[Encounter],
    kept: pd.DataFrame,
    verdicts: pd.DataFrame,
    detectors: Sequence[DetectorInfo],
) -> pd.DataFrame:
    """Each `kept` call, with each `row` of the boxes that its verdict covers in that minute.

    Such a box `stands_in` for the call if it gives the presence that the call gave.
    """
    labels = [detector.label_names for detector in detectors]

    def minutes(rows: pd.DataFrame, species: np.ndarray) -> pd.DataFrame:
        names = named(species, rows["detector"].to_numpy(), labels, otherwise="")
        columns = rows[["timeline", "detector", "top_label"]]
        return columns.assign(minute=clock_centres_s(rows) // 60, species=names.astype(object))

    rows = np.concatenate([np.empty(0, int), *(encounter.rows for encounter in encounters)])
    found = minutes(boxes.loc[rows], species_of(boxes, encounters)[rows]).reset_index(names="row")
    earlier = minutes(kept, kept["species"].to_numpy()).assign(verdict_id=kept["verdict_id"])
    pairs = earlier.reset_index(names="kept").merge(found, on=_MINUTE, suffixes=("_kept", ""))

    scopes = scopes_of(detectors)
    own_scopes = {
        (number, code): scopes[detector.name, label]
        for number, detector in enumerate(detectors)
        for code, label in enumerate(detector.label_names)
    }
    running = [own_scopes[key] for key in own_scopes if not detectors[key[0]].earlier]
    key = ["verdict_id", "detector", "top_label"]
    reach = pairs[key].drop_duplicates()
    answers = [
        _reach(verdicts.loc[verdict], own_scopes[detector, label], running)
        for verdict, detector, label in reach.itertuples(index=False)
    ]
    reach[["covers", "same_rows", "several"]] = np.array(answers, bool).reshape(-1, 3)
    pairs = pairs.merge(reach[reach["covers"]], on=key)
    # Another model may rename an animal whose species no reviewer has confirmed.
    renamed = (pairs["detector"] != pairs["detector_kept"]) & (pairs["species"] != "")
    alike = (pairs["species"] == pairs["species_kept"]) | (renamed & ~pairs["several"])
    return pairs.assign(stands_in=pairs["same_rows"] & (alike | (pairs["species_kept"] == "")))


def _reach(verdict: pd.Series, scope: Scope, running: list[Scope]) -> tuple[bool, bool, bool]:
    """Whether a verdict covers a scope; whether that scope's calls fill the rows of presence.csv
    that the verdict's did; and whether the verdict confirms several species."""
    own = set(verdict["scope"].labels)
    still_listened_for = any(own.intersection(other.labels) for other in running)
    return (
        verdict["scope"].covers(scope, species=verdict["species"]),
        not still_listened_for or bool(own.intersection(scope.labels)),
        len(verdict["species"]) > 1,
    )


def _restored_encounter(
    calls: pd.DataFrame, effort_s: Floats, detectors: Sequence[DetectorInfo]
) -> Encounter:
    detector = detectors[calls["detector"].iloc[0]]
    outcomes = len(detector.labels) + 1
    shares = np.bincount(calls["label"] % outcomes, minlength=outcomes) / len(calls)
    ends_s = calls["time_s"] + calls["end_s"] - calls["start_s"]
    edges_s = recorded_s(np.array([calls["time_s"].min(), ends_s.max()]), effort_s)
    return Encounter(
        calls.index.to_numpy(),
        detector,
        calls.loc[calls["species"] >= 0, "species"].value_counts().index.tolist(),
        shares,
        windows=calls["time_s"].nunique(),
        effort_s=float(np.ptp(edges_s)),
        cut_start=False,
        cut_end=False,
    )


def _merged(
    boxes: pd.DataFrame, restored: pd.DataFrame, encounters: list[Encounter]
) -> tuple[pd.DataFrame, list[Encounter]]:
    """All the boxes by time, without the stray ones that a restored box repeats."""
    boxes = pd.concat([boxes, restored.astype(boxes.dtypes)])
    stray = ~boxes.index.isin(np.concatenate([encounter.rows for encounter in encounters]))
    boxes = boxes[~(stray & boxes.duplicated(_SAME_BOX, keep="last"))]
    boxes = boxes.sort_values(["timeline", "time_s", "detector"], kind="stable")
    moved = [replace(one, rows=boxes.index.get_indexer(one.rows)) for one in encounters]
    return boxes.reset_index(drop=True), sorted(moved, key=lambda one: one.rows[0])
