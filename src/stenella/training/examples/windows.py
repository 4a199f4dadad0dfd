"""From annotations to the windows for training and testing."""

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats, Ints
from stenella.features import FrontEnd
from stenella.vocabulary import BACKGROUND

MAX_WINDOWS_PER_ANNOTATION = 300


def windows_of(annotations: pd.DataFrame, front_end: FrontEnd) -> pd.DataFrame:
    """One row for each window: its annotation's columns, with the window's `start_s` and `end_s`.

    `annotation` is the row's index in `annotations`. The window could move by `slack_s` either way
    and still hold its call. `other_labels` are the other species that call in the window, and
    `key` is a stable random number.
    """
    length_s = front_end.windows.length_s
    spans = [_spans(row, front_end) for row in annotations.itertuples()]
    windows = annotations.iloc[np.repeat(np.arange(len(spans)), [len(span) for span in spans])]
    start_s, end_s, slack_s = np.concatenate([*spans, np.empty((0, 3))]).T
    windows = windows.reset_index(names="annotation").assign(start_s=start_s, end_s=end_s)
    others = _other_labels(windows, annotations, 0)
    crowded = _other_labels(windows, annotations, length_s / 2).astype(bool)
    keys = pd.util.hash_pandas_object(windows[["file", "channel", "start_s"]], index=False)
    windows = windows.assign(slack_s=np.where(crowded, 0, slack_s), other_labels=others, key=keys)
    return windows[~(others.astype(bool) & (windows["label"] == BACKGROUND))].reset_index(drop=True)


def spread(count: int, most: int) -> Ints:
    """At most `most` of the indices below `count`, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def touched(annotations: pd.DataFrame, starts_s: Floats, ends_s: Floats) -> Bools:
    """Whether any of one channel's `annotations` overlaps each span."""
    rows = annotations.sort_values("start_s")
    begun = np.searchsorted(rows["start_s"], ends_s)
    return np.append(-np.inf, rows["end_s"].cummax())[begun] > starts_s


def _spans(row: pd.Series, front_end: FrontEnd) -> Floats:
    """Start, end and slack of an annotation's windows, (windows, 3)."""
    length_s, span_s = front_end.windows.length_s, row.end_s - row.start_s
    if span_s < length_s and row.implied:
        return np.empty((0, 3))
    # What surrounds a stretch of background is unlabelled, so its windows stay inside it.
    if span_s >= length_s or row.whole_file or (row.label == BACKGROUND and span_s > 0):
        starts = row.start_s + front_end.starts_s(span_s)
        starts = starts[spread(len(starts), MAX_WINDOWS_PER_ANNOTATION)]
        return np.column_stack([starts, np.minimum(starts + length_s, row.end_s), 0 * starts])
    latest_s = max(0, row.duration_s - length_s)
    start_s = min(max(0, (row.start_s + row.end_s - length_s) / 2), latest_s)
    end_s = min(start_s + length_s, row.duration_s)
    slack_s = min(row.start_s - start_s, end_s - row.end_s, start_s, latest_s - start_s)
    return np.array([[start_s, end_s, max(0, slack_s)]])


def _other_labels(windows: pd.DataFrame, annotations: pd.DataFrame, reach_s: float) -> pd.Series:
    """For each window, a tuple of the labels other than its own that call within `reach_s`."""
    others: list[tuple[str, ...]] = [()] * len(windows)
    place = ["path", "channel"]
    several = annotations.groupby(place)["label"].transform("nunique") > 1
    calls = annotations[several & (annotations["label"] != BACKGROUND)]
    rows_at = windows.groupby(place).indices
    for (path, channel, label), ones in calls.groupby([*place, "label"]):
        rows = rows_at.get((path, channel), np.empty(0, int))
        here = windows.iloc[rows]
        met = touched(
            ones, here["start_s"].to_numpy() - reach_s, here["end_s"].to_numpy() + reach_s
        )
        for row in rows[met & (here["label"] != label)]:
            others[row] += (label,)
    return pd.Series(others, windows.index, object)
