"""The windows of a scan that sound most like a query."""

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.intervals import apart
from stenella.scanning import ScanResult
from stenella.scanning.windows import in_effort, in_scan, keys
from stenella.similarity.indexing import Indexer
from stenella.survey.times import LOCAL_CLOCK, NO_CLOCK, UTC_CLOCK, parse_times, to_text

_OF_DETECTIONS = ["label", "call_type", "score", "presence", "encounter"]
_CANDIDATES = 16  # for each match wanted, at first: most neighbours of a match overlap it


def most_similar(indexer: Indexer, query: Floats, most: int, *, without: int = 0) -> pd.DataFrame:
    """Up to `most` windows that do not overlap, best first, from those embedded so far.

    Each has its `file_id`, `channel`, `start_s`, `end_s` and `similarity`, and the columns of its
    detection if it is one. The detections of the encounter numbered `without` are left out.
    """
    scan = indexer.scan
    windows = indexer.index.compare(indexer.embedder.digest, query)
    if windows is None:
        windows = indexer.index.windows()[:0].assign(similarity=0.0)
    windows = in_scan(windows, scan)
    whole, detected = list(indexer.index.whole()), pd.Index(keys(indexer.detections))
    detections = scan.detections[_OF_DETECTIONS].set_axis(detected)[~detected.duplicated()]
    unwanted = detections.index[detections["encounter"].isin([without])]
    count = _CANDIDATES * most
    while True:
        best = in_effort(windows.nlargest(count, "similarity"), scan)
        # A higher threshold or another model leaves embeddings of windows that are not detections.
        best = best[best["fingerprint"].isin(whole) | np.isin(keys(best), detected)]
        best = apart(best[~np.isin(keys(best), unwanted)], most).reset_index(drop=True)
        if len(best) == most or count >= len(windows):
            return best.join(detections.reindex(keys(best)).reset_index(drop=True))
        count *= _CANDIDATES


def list_matches(matches: pd.DataFrame, scan: ScanResult) -> pd.DataFrame:
    """What `most_similar` gives, as people read it."""
    files = scan.files.iloc[matches["file_id"]].reset_index(drop=True)
    origins = files["start_time"].astype("string")
    origins_s = (parse_times(origins) - pd.Timestamp("1970")).dt.total_seconds()
    zoned = origins.str.endswith("Z").fillna(False).to_numpy(bool)
    clocks = np.where(origins.isna(), NO_CLOCK, np.where(zoned, UTC_CLOCK, LOCAL_CLOCK))
    table = matches[["channel", "start_s", "end_s"]].round(9)
    table.insert(0, "file", files["file"])
    table["start_time"] = to_text(origins_s + matches["start_s"], clocks)
    table["similarity"] = matches["similarity"].astype(float).round(3)
    return table.assign(site=files["site"]).join(matches[_OF_DETECTIONS])
