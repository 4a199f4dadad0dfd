"""From the boxes that detectors found to a scan's detections.

A table of boxes has the columns of `schema.BOX`, a `file_id`, and `detector`, a position in the
scan's list of detectors.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints
from stenella.intervals import centres_s, locate
from stenella.model.detector import DetectorInfo
from stenella.survey.survey import Survey
from stenella.survey.times import to_text
from stenella.vocabulary import UNKNOWN

_SLACK_S = 1e-6


def place_boxes(
    boxes: pd.DataFrame, files: pd.DataFrame, deployed_spans: pd.DataFrame, effort: pd.DataFrame
) -> pd.DataFrame:
    """The boxes that lie wholly in the water, cut to their recordings, by timeline and time.

    Each gains its `timeline` and `time_s`, and a `label` (-1 for unknown). `counted` is false
    where another file has the effort for that time.
    """
    ids, starts_s = boxes["file_id"].to_numpy(), boxes["start_s"].to_numpy()
    ends_s = np.minimum(boxes["end_s"].to_numpy(), files["duration_s"].to_numpy(float)[ids])
    span = locate(ids, starts_s, deployed_spans)
    limits_s = np.append(deployed_spans["end_s"], -np.inf)  # the last is for boxes in no span
    kept = np.flatnonzero(ends_s <= limits_s[span] + _SLACK_S)
    timelines = deployed_spans["timeline"].to_numpy(np.int32)[span[kept]]
    times_s = deployed_spans["origin_s"].to_numpy()[span[kept]] + starts_s[kept]
    order = np.lexsort((boxes["detector"].to_numpy()[kept], times_s, timelines))
    columns = {name: column.to_numpy()[kept[order]] for name, column in boxes.items()}
    columns |= {
        "end_s": ends_s[kept[order]],
        "timeline": timelines[order],
        "time_s": times_s[order],
    }
    columns["label"] = np.where(columns.pop("sure"), columns["top_label"].astype(np.int32), -1)
    clip_bands(columns, files["sample_rate"].to_numpy(np.float32, na_value=0)[columns["file_id"]])
    placed = pd.DataFrame(columns, copy=False)
    return placed.assign(counted=locate(columns["file_id"], centres_s(placed), effort) >= 0)


def clip_bands(boxes: Any, sample_rates: Floats) -> None:
    """Keep the arrays `low_hz` and `high_hz` of `boxes` below the Nyquist frequency, in place."""
    boxes["high_hz"][:] = np.minimum(boxes["high_hz"], sample_rates / 2)
    boxes["low_hz"][boxes["low_hz"] >= boxes["high_hz"]] = 0


def list_detections(
    boxes: pd.DataFrame, survey: Survey, detectors: Sequence[DetectorInfo]
) -> pd.DataFrame:
    """detections.csv before review. Repeated text is categorical: a year has millions of rows."""
    clocks = survey.timelines["clock"].to_numpy(np.int8)[boxes["timeline"]]
    encounters, detector = boxes["encounter"].to_numpy(), boxes["detector"].to_numpy()
    labels = [one.label_names for one in detectors]
    call_types = [one.call_types for one in detectors]
    table = {
        "file": _categorical(survey.files["file"], boxes["file_id"]),
        "channel": boxes["channel"].astype(np.int32),
        "start_s": boxes["start_s"].round(9),
        "end_s": boxes["end_s"].round(9),
        "start_time": to_text(boxes["time_s"], clocks),
        "low_hz": boxes["low_hz"],
        "high_hz": boxes["high_hz"],
        "detector": _categorical([one.name for one in detectors], detector),
        "label": named(boxes["label"], detector, labels, otherwise=UNKNOWN),
        "call_type": named(boxes["call_type"], detector, call_types, otherwise=""),
        "score": boxes["score"],
        "top_label": named(boxes["top_label"], detector, labels),
        "presence": boxes["presence"],
        "encounter": pd.arrays.IntegerArray(encounters + 1, encounters < 0),
        "restored": boxes["restored"],
    }
    return pd.DataFrame(table, copy=False)


def named(
    codes: Ints, detector: Ints, lists: Sequence[Sequence[str]], *, otherwise: str | None = None
) -> pd.Categorical:
    """The name at each code in its detector's list, or `otherwise` for -1."""
    firsts = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    names = [*(name for own in lists for name in own), otherwise]
    return _categorical(names, np.where(codes < 0, -1, firsts[detector] + codes))


def best_first(detections: pd.DataFrame, label: str) -> pd.DataFrame:
    """An encounter's detections: those with its `label`, then the rest, each by falling score."""
    keys = -(detections["presence"] * detections["score"]), detections["label"] != label
    return detections.iloc[np.lexsort(keys)]


def _categorical(names: Sequence[str | None], positions: Ints) -> pd.Categorical:
    return pd.Categorical(names)[np.asarray(positions)].remove_unused_categories()
