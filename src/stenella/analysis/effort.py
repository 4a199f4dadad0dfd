"""Effort: the time that was recorded in the water, with each moment counted once.

Each span in a table has a `timeline` and a `file_id`, its offsets in the file (`start_s`, `end_s`),
and its times on the recorder's clock (`from_s`, `to_s`), which are `origin_s` more.
"""

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats, Ints
from stenella.intervals import clock_centres_s, locate
from stenella.model.detector import DetectorInfo


def scanned_spans(deployed_spans: pd.DataFrame, sound_spans: pd.DataFrame) -> pd.DataFrame:
    """The time that is both in the water and holds sound."""
    columns = ["timeline", "file_id", "sample_rate", "origin_s", "start_s", "end_s"]
    spans = deployed_spans[columns].merge(sound_spans, on="file_id", suffixes=("", "_sound"))
    spans["start_s"] = np.maximum(spans["start_s"], spans.pop("start_s_sound"))
    spans["end_s"] = np.minimum(spans["end_s"], spans.pop("end_s_sound"))
    return _on_the_clock(spans[spans["start_s"] < spans["end_s"]])


def whole_minutes(spans: pd.DataFrame, deployed_spans: pd.DataFrame) -> pd.DataFrame:
    """Spans of files, widened to the minutes of the clock."""
    origin_s = spans["file_id"].map(deployed_spans.groupby("file_id")["origin_s"].first())
    return spans.assign(
        start_s=spans["start_s"] - (origin_s + spans["start_s"]) % 60,
        end_s=spans["end_s"] + -(origin_s + spans["end_s"]) % 60,
    )


def count_once(spans: pd.DataFrame) -> pd.DataFrame:
    """Give time that files share to the one with the highest sample rate, else the earliest."""
    reached_s = spans.groupby("timeline")["to_s"].cummax().groupby(spans["timeline"]).shift()
    overlapping = spans["timeline"].isin(spans["timeline"][spans["from_s"] < reached_s])
    parts = [_share_out(rows) for _, rows in spans[overlapping].groupby("timeline")]
    return _on_the_clock(pd.concat([spans[~overlapping], *parts]))


def effort_of(detector: DetectorInfo, effort: pd.DataFrame) -> pd.DataFrame:
    """The part of a scan's effort whose sample rate lets this detector hear."""
    return effort[effort["sample_rate"] >= detector.min_sample_rate].reset_index(drop=True)


def in_effort(boxes: pd.DataFrame, effort: pd.DataFrame) -> Bools:
    """Which placed boxes lie in their timeline's effort, whichever file has been given it."""
    spans = {"file_id": effort["timeline"], "start_s": effort["from_s"], "end_s": effort["to_s"]}
    return locate(boxes["timeline"].to_numpy(), clock_centres_s(boxes), pd.DataFrame(spans)) >= 0


def number_runs(effort: pd.DataFrame, within_s: float | Floats) -> Ints:
    """For each row, a number that it shares with those that it follows within `within_s`."""
    pauses_s = effort["from_s"] - effort["to_s"].shift()
    begins = (effort["timeline"].diff() != 0) | (pauses_s > within_s)
    return np.cumsum(begins.to_numpy()) - 1


def _on_the_clock(spans: pd.DataFrame) -> pd.DataFrame:
    origin_s = spans["origin_s"]
    spans = spans.assign(from_s=origin_s + spans["start_s"], to_s=origin_s + spans["end_s"])
    return spans.sort_values(["timeline", "from_s", "file_id"], ignore_index=True)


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
