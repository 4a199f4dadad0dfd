"""Reviewers' verdicts, laid over the encounters of a scan.

A verdict belongs to stretches of recordings, so after a new scan it reaches the windows that lie in
them, however the encounters have been redrawn.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stenella._typing import Bools, Ints
from stenella.formats.verdicts import ACCEPTED, CONFIRMED, ENCOUNTER, REJECTED, VerdictStore
from stenella.intervals import UNJUDGED, centres_s, latest_verdicts

PARTIAL = "partial"
COLUMNS = ["verdict", "reviewed_label", "reviewer", "review_time"]
# Another threshold or model moves an encounter's edges. This many new windows are not news.
_FRINGE_SHARE = 0.2
_FRINGE_WINDOWS = 10


@dataclass(frozen=True, eq=False)
class AppliedVerdicts:
    """`ids` holds each detection's row in `verdicts`, or `UNJUDGED`.

    `encounters` has `COLUMNS`, by number, for the encounters that any verdict reaches.
    """

    verdicts: pd.DataFrame
    ids: Ints
    encounters: pd.DataFrame

    def are(self, *verdicts: str) -> Bools:
        """Whether each detection has one of `verdicts`."""
        return np.isin(self.ids, self.verdicts.index[self.verdicts["verdict"].isin(verdicts)])

    def confirmed_species(self) -> Iterator[tuple[list[str], Ints]]:
        """Each list of species that has been confirmed, with its rows of the detections."""
        species = self.verdicts.loc[self.verdicts["verdict"] == CONFIRMED, "species"].map(tuple)
        for names, own in species.groupby(species).groups.items():
            yield list(names), np.flatnonzero(np.isin(self.ids, own))


def judge(detections: pd.DataFrame, files: pd.DataFrame, store: VerdictStore) -> AppliedVerdicts:
    stretches = store.stretches(ENCOUNTER)
    verdicts = store.standing()
    stretches = stretches[stretches["id"].isin(verdicts.index)]  # one may have just been undone
    numbers = detections["encounter"].to_numpy(np.int64, na_value=0)
    ids = np.full(len(detections), UNJUDGED)
    if len(stretches):
        ids = latest_verdicts(fingerprints_of(detections, files), centres_s(detections), stretches)
        ids[numbers == 0] = UNJUDGED
    said, rows = verdicts.to_dict("index"), {}
    reached = np.flatnonzero(np.isin(numbers, numbers[ids != UNJUDGED]))
    for number, own in pd.Series(reached).groupby(numbers[reached]).indices.items():
        own = reached[own]
        keys = np.unique(ids[own][ids[own] != UNJUDGED])
        new = own[ids[own] == UNJUDGED]
        whole = len(new) <= min(_FRINGE_WINDOWS, _FRINGE_SHARE * len(own))
        if whole and len({(said[key]["verdict"], *said[key]["species"]) for key in keys}) == 1:
            ids[new] = keys[-1]
        rows[number] = _sum_up([said[key] for key in keys], whole=whole)
    return AppliedVerdicts(
        verdicts, ids, pd.DataFrame.from_dict(rows, orient="index", columns=COLUMNS)
    )


def with_verdict_columns(encounters: pd.DataFrame, judged: AppliedVerdicts) -> pd.DataFrame:
    """`encounters` with `COLUMNS` after the model's label. They are missing where nobody looked."""
    table = encounters.drop(columns=COLUMNS, errors="ignore")
    said = judged.encounters.reindex(table["encounter"]).astype("string").set_axis(table.index)
    after = table.columns.get_loc("label") + 1
    return pd.concat(
        [table.iloc[:, :after], said[COLUMNS[:2]], table.iloc[:, after:], said[COLUMNS[2:]]], axis=1
    )


def fingerprints_of(rows: pd.DataFrame, files: pd.DataFrame) -> pd.Series:
    """The fingerprint of each row's `file`."""
    return pd.Series(pd.Categorical(files["fingerprint"])[file_rows(rows, files)], rows.index)


def file_rows(rows: pd.DataFrame, files: pd.DataFrame) -> Ints:
    """The position in `files` of each row's `file`."""
    names = pd.Categorical(rows["file"])
    return pd.Index(files["file"]).get_indexer(names.categories)[names.codes]


def _sum_up(verdicts: list[dict], *, whole: bool) -> tuple[str, str | None, str, str]:
    """One encounter's `COLUMNS`, from the verdicts on its parts, oldest first."""
    kinds = {one["verdict"] for one in verdicts}
    verdict = next(kind for kind in (ACCEPTED, CONFIRMED, REJECTED) if kind in kinds)
    species = dict.fromkeys(name for one in verdicts for name in one["species"])
    latest = verdicts[-1]
    label = " + ".join(species) or None
    return verdict if whole else PARTIAL, label, latest["reviewer"], latest["time"]
