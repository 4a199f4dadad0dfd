"""The detected windows of a whole scan, as columns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stenella._typing import Ints
from stenella.analysis.recording_scores import WINDOW, RecordingScores
from stenella.intervals import locate
from stenella.model import Model
from stenella.survey.survey import Survey
from stenella.survey.times import to_text
from stenella.vocabulary import UNKNOWN

_SLACK_S = 1e-6


def gather_windows(
    survey: Survey,
    heard: Mapping[int, RecordingScores],
    deployed_spans: pd.DataFrame,
    effort: pd.DataFrame,
    *,
    length_s: float,
) -> pd.DataFrame:
    """The windows that lie wholly within a stay, by track and time.

    `label` is -1 for unknown. `counted` is false where another file has the effort for that time.
    """
    stored = np.concatenate([np.empty(0, WINDOW), *(record.windows for record in heard.values())])
    counts = [len(record.windows) for record in heard.values()]
    files = np.repeat(np.fromiter(heard, np.int32), counts)
    durations_s = survey.files["duration_s"].to_numpy(float)
    ends_s = np.minimum(stored["start_s"] + length_s, durations_s[files])
    stay = locate(files, stored["start_s"], deployed_spans)
    limits_s = np.append(deployed_spans["end_s"], -np.inf)  # the last is for windows in no stay
    kept = np.flatnonzero(ends_s <= limits_s[stay] + _SLACK_S)
    tracks = deployed_spans["track"].to_numpy(np.int32)[stay[kept]]
    times_s = deployed_spans["origin_s"].to_numpy()[stay[kept]] + stored["start_s"][kept]
    order = np.lexsort((times_s, tracks))
    rows = kept[order]
    columns = {name: stored[name][rows] for name in WINDOW.names or ()}
    columns |= {"file_id": files[rows], "end_s": ends_s[rows]}
    columns |= {"track": tracks[order], "time_s": times_s[order]}
    columns["label"] = np.where(columns.pop("sure"), columns["top_label"].astype(np.int32), -1)
    centres_s = (columns["start_s"] + columns["end_s"]) / 2
    columns["counted"] = locate(columns["file_id"], centres_s, effort) >= 0
    return pd.DataFrame(columns, copy=False)


def list_detections(windows: pd.DataFrame, survey: Survey, model: Model) -> pd.DataFrame:
    """detections.csv. Text that repeats is categorical, since a year has millions of rows."""
    clocks = survey.tracks["clock"].to_numpy(np.int8)[windows["track"]]
    encounters = windows["encounter"].to_numpy()
    table = {
        "file": _named(windows["file_id"], survey.files["file"]),
        "channel": windows["channel"].astype(np.int32),
        "start_s": windows["start_s"].round(9),
        "end_s": windows["end_s"].round(9),
        "start_time": to_text(windows["time_s"], clocks),
        "label": _named(windows["label"], (*model.labels, UNKNOWN)),
        "call_type": _named(windows["call_type"], (*model.card.call_types, "")),
        "score": windows["score"],
        "top_label": _named(windows["top_label"], model.labels),
        "presence": windows["presence"],
        "encounter": pd.arrays.IntegerArray(encounters + 1, encounters < 0),
    }
    return pd.DataFrame(table, copy=False)


def best_first(detections: pd.DataFrame, label: str) -> pd.DataFrame:
    """An encounter's detections: those with its `label`, then the rest, each by falling score."""
    keys = -(detections["presence"] * detections["score"]), detections["label"] != label
    return detections.iloc[np.lexsort(keys)]


def _named(codes: Ints, names: tuple[str, ...] | pd.Series) -> pd.Categorical:
    """`names[codes]`, in which -1 is the last name."""
    return pd.Categorical(names)[np.asarray(codes)].remove_unused_categories()
