"""Effort: the time that was heard in the water, with each moment counted once."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints
from stenella.analysis.recording_scores import RecordingScores


def heard_spans(deployed_spans: pd.DataFrame, heard: Mapping[int, RecordingScores]) -> pd.DataFrame:
    """The parts of `deployed_spans` that held sound."""
    spans_s = np.concatenate([np.empty((0, 2)), *(record.spans_s for record in heard.values())])
    files = np.repeat(np.fromiter(heard, int), [len(record.spans_s) for record in heard.values()])
    sound = pd.DataFrame({"file_id": files, "low_s": spans_s[:, 0], "high_s": spans_s[:, 1]})
    spans = deployed_spans[
        ["track", "file_id", "sample_rate", "origin_s", "start_s", "end_s"]
    ].merge(sound)
    spans["start_s"] = np.maximum(spans["start_s"], spans.pop("low_s"))
    spans["end_s"] = np.minimum(spans["end_s"], spans.pop("high_s"))
    return _on_the_clock(spans[spans["start_s"] < spans["end_s"]])


def count_once(spans: pd.DataFrame) -> pd.DataFrame:
    """Give time that files share to the one with the highest sample rate, else the earliest."""
    reached_s = spans.groupby("track")["to_s"].cummax().groupby(spans["track"]).shift()
    crowded = spans["track"].isin(spans["track"][spans["from_s"] < reached_s])
    parts = [_share_out(rows) for _, rows in spans[crowded].groupby("track")]
    return _on_the_clock(pd.concat([spans[~crowded], *parts]))


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """For `counts[i]` copies of each row i: the row, and the number of the copy."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]


def _on_the_clock(spans: pd.DataFrame) -> pd.DataFrame:
    origin_s = spans["origin_s"]
    spans = spans.assign(from_s=origin_s + spans["start_s"], to_s=origin_s + spans["end_s"])
    return spans.sort_values(["track", "from_s", "file_id"], ignore_index=True)


def _share_out(spans: pd.DataFrame) -> pd.DataFrame:
    edges_s = np.unique(spans[["from_s", "to_s"]])
    firsts, lasts = (np.searchsorted(edges_s, spans[name]) for name in ("from_s", "to_s"))
    owner = np.full(len(edges_s), -1)
    for row in np.argsort(-spans["sample_rate"].to_numpy(), kind="stable")[::-1]:
        owner[firsts[row] : lasts[row]] = row
    changes = np.flatnonzero(np.diff(owner, prepend=-1))
    owned = owner[changes[:-1]] >= 0
    begins, ends = changes[:-1][owned], changes[1:][owned]
    parts = spans.iloc[owner[begins]]
    return parts.assign(
        start_s=parts["start_s"] + (edges_s[begins] - parts["from_s"]),
        end_s=parts["end_s"] - (parts["to_s"] - edges_s[ends]),
    )


def number_runs(effort: pd.DataFrame, within_s: float | Floats) -> Ints:
    """For each row, a number that it shares with those that it follows within `within_s`."""
    pauses_s = effort["from_s"] - effort["to_s"].shift()
    begins = (effort["track"].diff() != 0) | (pauses_s > within_s)
    return np.cumsum(begins.to_numpy()) - 1
