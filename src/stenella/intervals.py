"""Which verdict speaks for a moment of a recording."""

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints

UNJUDGED = 0  # verdicts count from 1


def latest_verdicts(fingerprints: pd.Series, offsets_s: Floats, stretches: pd.DataFrame) -> Ints:
    """The `id` of the newest of `stretches` that holds each moment, or `UNJUDGED`."""
    ids = np.full(len(offsets_s), UNJUDGED)
    if stretches.empty:
        return ids
    files = pd.Categorical(fingerprints)
    own = files.categories.get_indexer(stretches["fingerprint"])
    # Complex numbers sort by their real part first, which makes this a search on two keys.
    keys = files.codes + 1j * offsets_s
    order = np.argsort(keys, kind="stable")
    firsts, ends = (
        np.searchsorted(keys[order], own + 1j * stretches[name].to_numpy())
        for name in ("start_s", "end_s")
    )
    for key, first, end in sorted(zip(stretches["id"], firsts, ends, strict=True)):
        ids[order[first:end]] = key
    return ids


def centres_s(windows: pd.DataFrame) -> Floats:
    """The moment by which a window is placed."""
    return (windows["start_s"].to_numpy() + windows["end_s"].to_numpy()) / 2


def locate(files: Ints, offsets_s: Floats, spans: pd.DataFrame) -> Ints:
    """The row of `spans` that holds each offset of each file, or -1."""
    if spans.empty:
        return np.full(len(files), -1)
    # Complex numbers sort by their real part first, which makes this a search on two keys.
    keys = spans["file_id"].to_numpy() + 1j * spans["start_s"].to_numpy()
    order = np.argsort(keys)
    rows = order[np.searchsorted(keys[order], files + 1j * offsets_s, "right") - 1]
    inside = (keys.real[rows] == files) & (keys.imag[rows] <= offsets_s)
    return np.where(inside & (offsets_s < spans["end_s"].to_numpy()[rows]), rows, -1)


def merge_spans(spans_s: Floats, *, within_s: float) -> Floats:
    """Join rising spans, (spans, 2), that follow each other within `within_s`."""
    apart = np.flatnonzero(spans_s[1:, 0] - spans_s[:-1, 1] > within_s)
    return np.column_stack([spans_s[np.r_[0, apart + 1], 0], spans_s[np.r_[apart, -1], 1]])


def apart(windows: pd.DataFrame, most: int) -> pd.DataFrame:
    """The first `most` windows that overlap no earlier one, on any channel."""
    spans: dict[int, list[tuple[float, float]]] = {}
    rows: list[int] = []
    columns = (windows[name].to_numpy() for name in ("file_id", "start_s", "end_s"))
    for row, (index, start_s, end_s) in enumerate(zip(*columns, strict=True)):
        if len(rows) == most:
            break
        own = spans.setdefault(index, [])
        slack_s = 0.01 * (end_s - start_s)  # starts snap to frames
        if all(min(end_s, to_s) - max(start_s, from_s) < slack_s for from_s, to_s in own):
            own.append((start_s, end_s))
            rows.append(row)
    return windows.iloc[rows]
