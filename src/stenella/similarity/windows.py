"""Tables of windows, in which `file_id`, `channel` and `start_s` identify a row."""

import numpy as np
import pandas as pd

from stenella._typing import Bools, Ints
from stenella.analysis.keys import with_file_id
from stenella.intervals import centres_s, locate
from stenella.scanning import ScanResult

WINDOW = ["file_id", "channel", "start_s"]
_KEY = ["file_id", "channel", "start_ms"]


def find_windows(windows: pd.DataFrame, others: pd.DataFrame) -> Ints:
    """The position of each window's first row in `others`, or -1."""
    pairs = _keys(windows).merge(_keys(others), on=_KEY, suffixes=("", "_other"))
    firsts = pairs.groupby("row")["row_other"].min()
    return firsts.reindex(range(len(windows)), fill_value=-1).to_numpy()


def is_among(windows: pd.DataFrame, others: pd.DataFrame) -> Bools:
    return find_windows(windows, others) >= 0


def distinct(windows: pd.DataFrame) -> pd.DataFrame:
    """Each window once, in order of file, start and channel."""
    keys = _keys(windows).drop_duplicates(_KEY).sort_values(["file_id", "start_ms", "channel"])
    return windows.iloc[keys["row"]]


def in_effort(windows: pd.DataFrame, scan: ScanResult, detector: str) -> pd.DataFrame:
    """The windows whose centre lies in a detector's effort, with the `end_s` that it gives them."""
    durations_s = scan.files.loc[windows["file_id"], "duration_s"].to_numpy(float)
    ends_s = windows["start_s"].to_numpy() + scan.detectors[detector].length_s
    windows = windows.assign(end_s=np.minimum(ends_s, durations_s))
    effort = with_file_id(scan.effort_of(detector), scan.files)
    return windows[locate(windows["file_id"].to_numpy(), centres_s(windows), effort) >= 0]


def _keys(windows: pd.DataFrame) -> pd.DataFrame:
    """Starts are compared in whole milliseconds, since their rounding differs between tables."""
    starts_ms = np.rint(1000 * windows["start_s"].to_numpy(float))
    columns = (windows["file_id"], windows["channel"], starts_ms, np.arange(len(windows)))
    named = zip([*_KEY, "row"], columns, strict=True)
    return pd.DataFrame({name: np.asarray(column, np.int64) for name, column in named}, copy=False)
