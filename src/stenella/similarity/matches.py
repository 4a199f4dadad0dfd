"""The windows of a scan that sound most like a query."""

import numpy as np
import pandas as pd

from stenella import schema
from stenella._typing import Floats
from stenella.analysis.detections import clip_bands
from stenella.analysis.keys import match_fingerprints
from stenella.intervals import apart
from stenella.scanning import ScanResult
from stenella.scanning.clock import clock_times
from stenella.similarity.indexing import Indexer
from stenella.similarity.windows import find_windows, in_effort, is_among

_OF_DETECTIONS = ["label", "top_label", "call_type", "score", "presence", "encounter"]
_BAND = ["low_hz", "high_hz"]
_CANDIDATES = 16  # for each match wanted, at first: most neighbours of a match overlap it


def most_similar(
    indexer: Indexer, detector: str, query: Floats, count: int, *, without_encounter: int = 0
) -> pd.DataFrame:
    """The windows of one detector that are most like a query, from those embedded so far.

    Parameters
    ----------
    indexer : Indexer
    detector : str
        One of the indexer's detectors.
    query : ndarray of shape (windows, numbers)
        Embeddings by the indexer's embedder.
    count : int
        The most windows to return.
    without_encounter : int, optional
        The number of an encounter whose windows are left out.

    Returns
    -------
    DataFrame
        Windows that do not overlap, best first, with their `file_id, channel, start_s, end_s,
        similarity, detector`. A detected one has the band and the columns of its strongest
        detection, and any other has the detector's band.
    """
    scan = indexer.scan
    windows = match_fingerprints(indexer.index.compare(query), scan.files)
    every_window = list(indexer.index.wanted_files())
    detections = indexer.detections[indexer.detections["detector"] == detector]
    detections = detections.sort_values("score", ascending=False, ignore_index=True)
    unwanted = detections[detections["encounter"].isin([without_encounter])]
    candidates = _CANDIDATES * count
    while True:
        best = in_effort(windows.nlargest(candidates, "similarity"), scan, detector)
        best = best.assign(detection=find_windows(best, detections))
        # A higher threshold or another model leaves embeddings of windows that are not detections.
        covered = best["fingerprint"].isin(every_window) | (best["detection"] >= 0)
        best = apart(best[covered & ~is_among(best, unwanted)], count).reset_index(drop=True)
        if len(best) == count or candidates >= len(windows):
            break
        candidates *= _CANDIDATES

    best = best.join(detections[_OF_DETECTIONS + _BAND], on="detection")
    widest = zip(_BAND, scan.detectors[detector].band_hz, strict=True)
    bands = {name: best[name].fillna(hz).to_numpy(np.float32, copy=True) for name, hz in widest}
    clip_bands(bands, scan.files.loc[best["file_id"], "sample_rate"].to_numpy(float))
    return best.assign(detector=detector, **bands)


def list_matches(matches: pd.DataFrame, scan: ScanResult) -> pd.DataFrame:
    """What `most_similar` gives, as the table of `schema.MATCHES`."""
    files = scan.files.loc[matches["file_id"]].reset_index(drop=True)
    table = matches.round({"start_s": 9, "end_s": 9}).assign(
        file=files["file"],
        site=files["site"],
        start_time=clock_times(scan, matches["file_id"], matches["start_s"]),
        similarity=matches["similarity"].astype(float).round(3),
    )
    return table[schema.MATCHES]
