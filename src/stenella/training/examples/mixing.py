"""CetusID's balancing: which windows get a copy with background mixed in."""

import heapq

import numpy as np
import pandas as pd


def balancing_copies(calls: pd.DataFrame, copies: int) -> pd.DataFrame:
    """The rows of `calls` to copy, each as often as it is needed, with its `turn` from 0.

    With these, every label has 1 + `copies` times the windows that the commonest had, and its
    groups have shares as even as they can be made without dropping a window.
    """
    wanted = (1 + copies) * calls["label"].value_counts().max()
    rows = []
    for _, windows in calls.sort_values("key").groupby("label"):
        groups = [ones.index for _, ones in windows.groupby("group")]
        sizes = [(len(group), number) for number, group in enumerate(groups)]
        heapq.heapify(sizes)
        for _ in range(wanted - len(windows)):
            size, number = sizes[0]
            heapq.heapreplace(sizes, (size + 1, number))
            rows.append(groups[number][size % len(groups[number])])
    copied = calls.loc[np.array(rows, int)]
    return copied.assign(turn=copied.groupby(level=0).cumcount())
