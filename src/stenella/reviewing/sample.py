"""Each scope's seeded random sample of the recorded time, detected or not, with its verdicts.

A cell's draws are stored, and stay a fair sample of those recordings under any later threshold or
model. Recordings that are added later make cells of their own.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from stenella._typing import Bools
from stenella.analysis.keys import fingerprints_of, match_fingerprints, with_file_id
from stenella.formats.verdicts import SAMPLE, VerdictStore
from stenella.intervals import centres_s, locate
from stenella.reviewing.draws import SLACK_S, draw_cell, new_cells, sampled_effort
from stenella.reviewing.scopes import DetectorScope, detector_scopes
from stenella.scanning import ScanResult
from stenella.schema import STRETCH

_PROXIMITY_SHARES = np.array([0.5, 0.2, 0.3])  # of the windows to judge
_DRAWS_PER_PROXIMITY = 600  # shared among the cells
_MIN_DRAWS_PER_STRATUM = 10


def effort_by_cell(scan: ScanResult, scope: DetectorScope) -> dict[str, pd.DataFrame]:
    """A scope's effort in each cell that has been drawn from, and the rest in new cells."""
    store, effort = VerdictStore(scan.folder), sampled_effort(scan, scope.detector)
    draws = store.draws(int(store.settings()["seed"]))
    draws = draws[_count_for(scope, draws, scan)]
    own_first = pd.concat([draws[draws["digest"] == scope.detector.digest], draws])["cell"].unique()
    members = store.cells().drop_duplicates().merge(effort.reset_index(names="row"))
    rows_of, free, cells = members.groupby("cell")["row"].agg(set), set(effort.index), {}
    for cell in own_first:
        if cell in rows_of and rows_of[cell] <= free:
            free -= rows_of[cell]
            cells[cell] = effort[effort.index.isin(rows_of[cell])].reset_index(drop=True)
    return cells | new_cells(effort[effort.index.isin(free)])


def save_cells(scan: ScanResult, scope: DetectorScope) -> None:
    """Store which recordings each cell has, so that it outlasts the coming of others."""
    if cells := effort_by_cell(scan, scope):
        VerdictStore(scan.folder).add_cells(pd.concat(cells, names=["cell"]).reset_index("cell"))


def draw_sample(scan: ScanResult, scope: DetectorScope) -> None:
    """Draw and store windows from the cells that have none for this scope yet."""
    store = VerdictStore(scan.folder)
    seed, cells = int(store.settings()["seed"]), effort_by_cell(scan, scope)
    drawn = set(_stored_draws(scan, scope, seed, cells)["cell"])
    if drawn == set(cells):
        return
    count = max(_MIN_DRAWS_PER_STRATUM, _DRAWS_PER_PROXIMITY // len(cells))
    detections = with_file_id(_found(scan, scope), scan.files)
    parts = []
    for cell, spans in cells.items():
        if cell not in drawn:
            rng = np.random.default_rng([seed, int(cell, 16)])
            own = detections[detections["file_id"].isin(spans["file_id"])]
            parts.append(draw_cell(spans, own, scope.detector, rng, count).assign(cell=cell))
    save_cells(scan, scope)
    store.add_draws(pd.concat(parts), seed=seed, scope=scope.scope, digest=scope.detector.digest)


def load_sample(scan: ScanResult, scope: DetectorScope) -> pd.DataFrame:
    """A scope's drawn windows, in the order in which to judge them.

    The first rows, however many, are spread over all the strata.

    Returns
    -------
    DataFrame
        The columns of `VerdictStore.draws`, and `file_id`. A window with a verdict has its `id,
        verdict, species, reviewer, time`, and a detected one has `presence, labels, encounter`.
    """
    store = VerdictStore(scan.folder)
    seed = int(store.settings()["seed"])
    draws = _stored_draws(scan, scope, seed, cells := effort_by_cell(scan, scope))
    draws = _within_effort(match_fingerprints(draws, scan.files), draws, cells)
    # A cell's share follows the square root of its size, so that small sites come up too.
    turns = draws["position"] / np.sqrt(draws["population"])
    draws = draws.iloc[np.lexsort((draws["cell"], turns))]
    # Without the jitter, the order would give away which windows were detected.
    jitter = np.random.default_rng(seed).uniform(0, 3, len(draws))
    turns = (draws.groupby("proximity").cumcount() + jitter) / _PROXIMITY_SHARES[draws["proximity"]]
    draws = draws.iloc[np.argsort(turns.to_numpy())]

    verdicts = sample_verdicts(scan, scope)[["verdict", "species", "reviewer", "time"]]
    judged = store.stretches(SAMPLE).merge(verdicts.reset_index(), on="id")
    judged = judged.drop_duplicates(list(STRETCH), keep="last")
    draws = draws.merge(judged, how="left", on=list(STRETCH))
    return draws.join(_detections_at(draws, scan, scope))


def sample_verdicts(scan: ScanResult, scope: DetectorScope) -> pd.DataFrame:
    """The standing verdicts that count for a scope's sample."""
    verdicts = VerdictStore(scan.folder).standing()
    return verdicts[(verdicts["subject"] == SAMPLE) & _count_for(scope, verdicts, scan)]


def _stored_draws(
    scan: ScanResult, scope: DetectorScope, seed: int, cells: Iterable[str]
) -> pd.DataFrame:
    """One set of draws for each cell that has any: the detector's own, or else the oldest."""
    draws = VerdictStore(scan.folder).draws(seed)
    draws = draws[draws["cell"].isin(list(cells)) & _count_for(scope, draws, scan)]
    key = ["cell", "digest", "scope"]
    sets = draws[key].drop_duplicates()
    own = sets[sets["digest"] == scope.detector.digest]
    return draws.merge(pd.concat([own, sets]).drop_duplicates("cell"), on=key)


def _within_effort(
    scanned: pd.DataFrame, draws: pd.DataFrame, cells: dict[str, pd.DataFrame]
) -> pd.DataFrame:
    """The `scanned` ones of the `draws` that are still effort. Their strata shrink in step."""
    if scanned.empty:
        return scanned
    effort = pd.concat(cells.values())
    kept = scanned[locate(scanned["file_id"].to_numpy(), centres_s(scanned), effort) >= 0]
    before, now = (
        rows.groupby(["cell", "proximity"])["cell"].transform("size") for rows in (draws, kept)
    )
    return kept.assign(population=kept["population"] * now / before[kept.index])


def _found(scan: ScanResult, scope: DetectorScope) -> pd.DataFrame:
    """The scope's detections, without those that only a verdict has restored."""
    return scan.detections[scope.contains(scan.detections) & ~scan.detections["restored"]]


def _count_for(scope: DetectorScope, rows: pd.DataFrame, scan: ScanResult) -> Bools:
    """Whether each stored draw or verdict, with its `scope` and `digest`, counts for `scope`.

    It must cover that scope. It passes to another detector only when its own has left the scan:
    windows that were picked by one detector's strata would bias the other's own sample.
    """
    scopes = detector_scopes(scan).values()
    keys = list(zip(rows["scope"], rows["digest"].fillna(""), strict=True))
    counts = {}
    for stored, digest in set(keys):
        covered = [one for one in scopes if stored is None or stored.covers(one.scope)]
        owners = [one for one in covered if one.detector.digest == digest]
        counts[stored, digest] = scope.name in [one.name for one in owners or covered]
    return np.array([counts[key] for key in keys], bool)


def _detections_at(windows: pd.DataFrame, scan: ScanResult, scope: DetectorScope) -> pd.DataFrame:
    """The `presence`, list of `labels` and `encounter` of each window that the scope detected."""
    detections = _found(scan, scope)
    recordings = pd.Index(windows["fingerprint"].unique())

    def by_centre(rows: pd.DataFrame, fingerprints: pd.Series) -> pd.DataFrame:
        recording = recordings.get_indexer(fingerprints)
        channel = rows["channel"].astype(np.int64)
        rows = rows.assign(recording=recording, channel=channel, centre_s=centres_s(rows))
        return rows[recording >= 0].sort_values("centre_s", kind="stable")

    source = ["recording", "channel"]
    drawn = by_centre(windows, windows["fingerprint"])[[*source, "centre_s"]]
    detections = by_centre(detections, fingerprints_of(detections, scan.files))
    detections["detected_s"] = detections["centre_s"]
    nearest = pd.merge_asof(
        drawn.reset_index(names="row"),
        detections[[*source, "centre_s", "detected_s"]],
        on="centre_s",
        by=source,
        direction="nearest",
        tolerance=scope.detector.hop_s / 2 - SLACK_S,
    )
    # This gives a row for each label of a window.
    found = nearest.merge(detections, on=[*source, "detected_s"]).astype({"label": object})
    columns = {"presence": ("presence", "max"), "labels": ("label", list)}
    found = found.groupby("row").agg(**columns, encounter=("encounter", "first"))
    return found.reindex(windows.index)
