"""Reviewers' verdicts, applied to the detections and encounters of a scan.

A verdict belongs to stretches of recordings and to a scope. After a new scan it reaches the
detections of that scope that lie in those stretches, however the encounters have been redrawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stenella import schema
from stenella._typing import Bools, Ints
from stenella.analysis.keys import fingerprints_of
from stenella.formats.verdicts import UNJUDGED, VERDICTS, speaking_for
from stenella.intervals import centres_s, newest_covering
from stenella.model.detector import DetectorInfo, scopes_of
from stenella.scope import Scope

PARTIAL = "partial"

# Another threshold or model moves an encounter's edges. Up to this many new detections, this close
# to the judged ones, take their verdict, so that the encounter need not be reviewed again.
_EDGE_SHARE = 0.2
_EDGE_DETECTIONS = 10
_EDGE_S = 60


@dataclass(frozen=True, eq=False)
class AppliedVerdicts:
    """Which verdict speaks for each detection and each encounter.

    Attributes
    ----------
    verdicts : DataFrame
        The standing verdicts, by `id`.
    ids : ndarray
        The `id` of each detection's verdict, or `UNJUDGED`.
    encounters : DataFrame
        The columns of `schema.VERDICT`, by number, for the encounters that any verdict reaches.
    """

    verdicts: pd.DataFrame
    ids: Ints
    encounters: pd.DataFrame

    def are(self, *verdicts: str) -> Bools:
        """Whether each detection has one of `verdicts`."""
        return np.isin(self.ids, self.verdicts.index[self.verdicts["verdict"].isin(verdicts)])

    def on_detections(self, detections: pd.DataFrame) -> pd.DataFrame:
        """detections.csv, with each one's `verdict`, which is missing where nobody looked."""
        codes = np.select([self.are(kind) for kind in VERDICTS], range(len(VERDICTS)), -1)
        verdict = pd.Categorical.from_codes(codes, VERDICTS)
        return detections.assign(verdict=verdict)[schema.DETECTIONS]

    def on_encounters(self, encounters: pd.DataFrame) -> pd.DataFrame:
        """encounters.csv, with the columns of `schema.VERDICT`."""
        said = self.encounters.reindex(encounters["encounter"]).astype("string")
        table = encounters.assign(**said.set_axis(encounters.index))
        shares = [name for name in encounters if name.startswith("share_")]
        return table[schema.with_extra(schema.ENCOUNTERS, shares, before="reviewer")]


def apply_verdicts(
    detections: pd.DataFrame,
    calls: pd.DataFrame,
    files: pd.DataFrame,
    detectors: Sequence[DetectorInfo],
    verdicts: pd.DataFrame,
    stretches: pd.DataFrame,
) -> AppliedVerdicts:
    """Apply the standing `verdicts` on encounters, which speak for `stretches`.

    A detection outside them takes the verdict of its minute, if the tally's `calls` have one.
    """
    numbers = detections["encounter"].to_numpy(np.int64, na_value=0)
    ids = np.full(len(detections), UNJUDGED)
    if len(stretches):
        fingerprints, offsets_s = fingerprints_of(detections, files), centres_s(detections)
        for scope, rows in rows_by_scope(detections, detectors).items():
            own = stretches[stretches["id"].isin(speaking_for(scope, verdicts).index)]
            ids[rows] = newest_covering(fingerprints.iloc[rows], offsets_s[rows], own)
        ids[numbers == 0] = UNJUDGED
        by_minute = calls[calls["verdict_id"].isin(verdicts.index)]
        rows = by_minute["detection"].to_numpy()
        ids[rows] = np.where(ids[rows] == UNJUDGED, by_minute["verdict_id"], ids[rows])
    said, summaries = verdicts.to_dict("index"), {}
    reached = np.flatnonzero(np.isin(numbers, numbers[ids != UNJUDGED]))
    for number, own in pd.Series(reached).groupby(numbers[reached]).indices.items():
        own = reached[own]
        keys = np.unique(ids[own][ids[own] != UNJUDGED])
        new = own[ids[own] == UNJUDGED]
        whole = not len(new) or _at_the_edge(detections, new, np.setdiff1d(own, new))
        if whole and len({(said[key]["verdict"], *said[key]["species"]) for key in keys}) == 1:
            ids[new] = keys[-1]
        summaries[number] = _sum_up([said[key] for key in keys], whole=whole)
    encounters = pd.DataFrame.from_dict(summaries, orient="index", columns=schema.VERDICT)
    return AppliedVerdicts(verdicts, ids, encounters)


def rows_by_scope(detections: pd.DataFrame, detectors: Sequence[DetectorInfo]) -> dict[Scope, Ints]:
    """The positions of each scope's detections. Detectors with the same labels share a scope."""
    scopes = scopes_of(detectors)
    parts = {scope: [np.empty(0, int)] for scope in scopes.values()}
    for key, rows in detections.groupby(["detector", "top_label"], observed=True).indices.items():
        parts[scopes[key]].append(rows)
    return {scope: np.sort(np.concatenate(rows)) for scope, rows in parts.items()}


def _at_the_edge(detections: pd.DataFrame, new: Ints, judged: Ints) -> bool:
    """Whether an encounter's `new` rows only move the edges of its `judged` ones."""
    if len(new) > min(_EDGE_DETECTIONS, _EDGE_SHARE * (len(new) + len(judged))):
        return False
    files, starts_s = detections["file"].array, detections["start_s"].to_numpy()
    return all(
        ((files[judged] == files[row]) & (abs(starts_s[judged] - starts_s[row]) <= _EDGE_S)).any()
        for row in new
    )


def _sum_up(verdicts: list[dict], *, whole: bool) -> tuple[str, str | None, str, str]:
    """One encounter's `schema.VERDICT`, from the verdicts on its parts, oldest first."""
    kinds = {one["verdict"] for one in verdicts}
    verdict = next(kind for kind in VERDICTS if kind in kinds)
    species = dict.fromkeys(name for one in verdicts for name in one["species"])
    latest = verdicts[-1]
    label = " + ".join(species) or None
    return verdict if whole else PARTIAL, label, latest["reviewer"], latest["time"]
