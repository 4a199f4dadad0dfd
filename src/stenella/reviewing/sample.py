"""A seeded random sample of a scan's recorded time, detected or not.

Its strata are the *cells* (one site in one month) crossed with three *bands*. Detections are rare,
and misses lie mostly beside them, so plain random time would hold too few of either. A cell's draw
is stored, and stays a fair sample of those recordings under any later threshold or model.
"""

import hashlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from stenella._typing import Ints
from stenella.analysis.keys import file_ids, fingerprints_of
from stenella.formats.verdicts import SAMPLE, VerdictStore
from stenella.intervals import centres_s, locate
from stenella.scanning.result import ScanResult

BANDS = DETECTED, BESIDE, ELSEWHERE = range(3)
_BAND_SHARES = np.array([0.5, 0.2, 0.3])
_BESIDE_WINDOWS = 15
_BAND_DRAWS = 600
_LEAST_DRAWS = 10  # of one stratum, unless it is smaller
_SLACK = 1e-6


def draw_sample(scan: ScanResult) -> None:
    """Draw windows from the cells whose recordings have no stored draw yet."""
    store = VerdictStore(scan.folder)
    seed = int(store.settings()["seed"])
    cells, drawn = dict(_cells(scan)), set(store.draws(seed)["cell"])
    most = max(_LEAST_DRAWS, _BAND_DRAWS // max(1, len(cells)))
    fresh = {cell: spans for cell, spans in cells.items() if cell not in drawn}
    if not fresh:
        return
    detections = scan.detections.assign(file_id=file_ids(scan.detections, scan.files))
    parts = []
    for cell, spans in fresh.items():
        rng = np.random.default_rng([seed, int(cell, 16)])
        own = detections[detections["file_id"].isin(spans["file_id"])]
        parts.append(_draw(spans, own, scan.summary["detectors"][0], rng, most).assign(cell=cell))
    store.add_draws(seed, pd.concat(parts).assign(model=scan.summary["detectors"][0]["digest"]))


def load_sample(scan: ScanResult) -> pd.DataFrame:
    """The drawn windows in the order in which to judge them, of which any start is well spread.

    Besides the draw's columns, each has its row in `scan.files` (`file_id`), its verdict's `id,
    verdict, species, reviewer, time`, and the `presence, label, encounter` of its detection. Those
    are missing where there is none.
    """
    store = VerdictStore(scan.folder)
    seed = int(store.settings()["seed"])
    draws = store.draws(seed)
    draws = draws[draws["cell"].isin([cell for cell, _ in _cells(scan)])]
    # A cell's share follows the root of its size, so that small sites are heard too.
    draws = draws.iloc[np.lexsort((draws["cell"], draws["turn"] / np.sqrt(draws["population"])))]
    jitter = np.random.default_rng(seed).uniform(0, 3, len(draws))  # or the order would tell bands
    places = (draws.groupby("band").cumcount() + jitter) / _BAND_SHARES[draws["band"]]
    draws = draws.iloc[np.argsort(places.to_numpy())]

    key = ["fingerprint", "channel", "start_s"]
    said = store.stretches(SAMPLE).drop_duplicates(key, keep="last")
    said = said[[*key, "id"]].join(store.standing().drop(columns="subject"), on="id")
    draws = draws.merge(said, how="left", on=key)
    files = (
        scan.files["fingerprint"]
        .rename_axis("file_id")
        .reset_index()
        .drop_duplicates("fingerprint")
    )
    draws = draws.merge(files, how="left", on="fingerprint")
    return draws.join(detections_at(draws, scan))


def detections_at(windows: pd.DataFrame, scan: ScanResult) -> pd.DataFrame:
    """The `presence, label, encounter` of the detection at each window, where there is one."""
    files = pd.Index(windows["fingerprint"].unique())

    def keyed(rows: pd.DataFrame, fingerprints: pd.Series) -> pd.DataFrame:
        names = pd.Categorical(fingerprints)
        file = files.get_indexer(names.categories)[names.codes]
        rows = rows.assign(lane=file * 2**16 + rows["channel"].to_numpy(), at_s=centres_s(rows))
        return rows[file >= 0].sort_values("at_s", kind="stable")

    columns = ["presence", "label", "encounter"]
    left = keyed(windows, windows["fingerprint"])[["lane", "at_s"]]
    right = keyed(scan.detections, fingerprints_of(scan.detections, scan.files))
    found = pd.merge_asof(
        left,
        right[["lane", "at_s", *columns]],
        on="at_s",
        by="lane",
        direction="nearest",
        tolerance=scan.summary["detectors"][0]["hop_s"] / 2 - _SLACK,
    )
    return found[columns].set_axis(left.index).reindex(windows.index)


def cell_efforts_s(scan: ScanResult) -> pd.Series:
    """The effort in each cell."""
    efforts = {cell: (spans["end_s"] - spans["start_s"]).sum() for cell, spans in _cells(scan)}
    return pd.Series(efforts, dtype=float)


def _cells(scan: ScanResult) -> Iterator[tuple[str, pd.DataFrame]]:
    """The effort of each site and month, under a name that only its recordings decide."""
    index = file_ids(scan.effort, scan.files)
    files = scan.files.iloc[index]
    spans = scan.effort.assign(
        file_id=index,
        fingerprint=files["fingerprint"].to_numpy(),
        channels=files["channels"].to_numpy(int),
        month=scan.effort["start_time"].str[:7].fillna(""),
    )
    for _, own in spans.sort_values(["fingerprint", "start_s"]).groupby(["site", "month"]):
        content = "".join(own["fingerprint"]).encode()
        content += np.rint(own[["start_s", "end_s"]].to_numpy()).astype("<i8").tobytes()
        yield hashlib.blake2b(content, digest_size=8).hexdigest(), own.reset_index(drop=True)


def _draw(
    spans: pd.DataFrame, detections: pd.DataFrame, model: dict, rng: np.random.Generator, most: int
) -> pd.DataFrame:
    """Up to `most` windows of each band, from the cell's windows laid end to end as *slots*."""
    hop_s, length_s = model["hop_s"], model["length_s"]
    from_s, to_s = spans["start_s"].to_numpy(), spans["end_s"].to_numpy()
    firsts_s = np.ceil(from_s / hop_s - _SLACK) * hop_s
    firsts_s = np.where(firsts_s + length_s <= to_s + _SLACK, firsts_s, from_s)
    counts = np.maximum(0, (to_s - firsts_s - length_s + _SLACK) // hop_s).astype(int) + 1
    edges = np.r_[0, np.cumsum(counts * spans["channels"].to_numpy())]

    span = locate(detections["file_id"].to_numpy(), centres_s(detections), spans)
    detections, span = detections[span >= 0], span[span >= 0]
    steps = np.rint((detections["start_s"].to_numpy() - firsts_s[span]) / hop_s).astype(int)
    lanes = edges[span] + (detections["channel"].to_numpy() - 1) * counts[span]
    taken, rows = np.unique(lanes + steps.clip(0, counts[span] - 1), return_index=True)
    bands = _bands(taken, edges[-1])

    parts = []
    for band in BANDS:
        pool = np.flatnonzero(bands == band)
        slots = rng.choice(pool, min(most, len(pool)), replace=False)
        own = np.searchsorted(edges, slots, "right") - 1
        channel, step = np.divmod(slots - edges[own], counts[own])
        starts_s = firsts_s[own] + step * hop_s
        ends_s = np.minimum(starts_s + length_s, to_s[own])
        if band == DETECTED:  # the last window of a file lies off the grid
            exact = detections.iloc[rows[np.searchsorted(taken, slots)]]
            starts_s, ends_s = exact["start_s"].to_numpy(), exact["end_s"].to_numpy()
        part = {"fingerprint": spans["fingerprint"].to_numpy()[own], "channel": channel + 1}
        part |= {"start_s": starts_s.round(6), "end_s": ends_s.round(6), "band": band}
        part |= {"population": len(pool), "turn": np.arange(len(slots)) + rng.random()}
        parts.append(pd.DataFrame(part))
    return pd.concat(parts)


def _bands(detected: Ints, slots: int) -> Ints:
    bands = np.full(slots, ELSEWHERE, np.int8)
    for shift in range(-_BESIDE_WINDOWS, _BESIDE_WINDOWS + 1):
        bands[(detected + shift).clip(0, slots - 1)] = BESIDE
    bands[detected] = DETECTED
    return bands
