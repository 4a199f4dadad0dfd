"""Tables of spans of time, each with a `start_s` and an `end_s` in its recording."""

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints


def centres_s(spans: pd.DataFrame) -> Floats:
    """The middle of each span: the moment by which a detection is placed."""
    return (spans["start_s"].to_numpy() + spans["end_s"].to_numpy()) / 2


def clock_centres_s(boxes: pd.DataFrame) -> Floats:
    """The same on the recorder's clock, for boxes that start at `time_s` there."""
    return (boxes["time_s"] + (boxes["end_s"] - boxes["start_s"]) / 2).to_numpy()


def locate(file_ids: Ints, offsets_s: Floats, spans: pd.DataFrame) -> Ints:
    """The position in `spans` of the one that holds each offset of each file, or -1.

    The spans of one `file_id` must not overlap.
    """
    order = np.argsort(offsets_s, kind="stable")
    types = {"file_id": np.int64, "start_s": float}
    moments = pd.DataFrame({"file_id": file_ids[order], "start_s": offsets_s[order]}).astype(types)
    spans = spans[["file_id", "start_s", "end_s"]].astype(types).assign(row=np.arange(len(spans)))
    latest = pd.merge_asof(moments, spans.sort_values("start_s"), on="start_s", by="file_id")
    rows = np.empty(len(order), int)
    rows[order] = latest["row"].where(latest["start_s"] < latest["end_s"], -1)
    return rows


def newest_covering(fingerprints: pd.Series, offsets_s: Floats, spans: pd.DataFrame) -> Ints:
    """The highest `id` among the `spans` that hold each offset of each recording, or 0.

    Here spans may overlap, and name their recording by `fingerprint`.
    """
    ids = np.zeros(len(offsets_s), int)
    if spans.empty:
        return ids
    rows_of = fingerprints.groupby(fingerprints, observed=True).indices
    columns = spans[["fingerprint", "start_s", "end_s", "id"]]
    for fingerprint, start_s, end_s, key in columns.sort_values("id").itertuples(index=False):
        if (rows := rows_of.get(fingerprint)) is not None:
            ids[rows[(start_s <= offsets_s[rows]) & (offsets_s[rows] < end_s)]] = key
    return ids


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
