"""Tables of windows: `file_id` (a position in a scan's files), `channel` and `start_s`."""

import numpy as np
import pandas as pd

from stenella._typing import Ints
from stenella.analysis.keys import file_ids
from stenella.intervals import locate
from stenella.scanning import ScanResult


def indexed(rows: pd.DataFrame, scan: ScanResult) -> pd.DataFrame:
    """A scan's table with the `file_id` of each row's `file`."""
    return rows.assign(file_id=file_ids(rows, scan.files))


def in_scan(rows: pd.DataFrame, scan: ScanResult) -> pd.DataFrame:
    """The rows whose `fingerprint` is that of a scanned file, with the first such `file_id`."""
    files = scan.files.loc[scan.files["seconds_scanned"] > 0, "fingerprint"].drop_duplicates()
    names = pd.Categorical(rows["fingerprint"])
    index = np.append(files.index, -1)[pd.Index(files).get_indexer(names.categories)][names.codes]
    return rows.assign(file_id=index)[index >= 0]


def in_effort(windows: pd.DataFrame, scan: ScanResult) -> pd.DataFrame:
    """The windows whose centre lies in the scan's effort, with their `end_s`."""
    index, starts_s = windows["file_id"].to_numpy(), windows["start_s"].to_numpy()
    durations_s = scan.files["duration_s"].to_numpy(float)[index]
    ends_s = np.minimum(starts_s + next(iter(scan.detectors.values())).length_s, durations_s)
    inside = locate(index, (starts_s + ends_s) / 2, indexed(scan.effort, scan)) >= 0
    return windows.assign(end_s=ends_s)[inside]


def keys(windows: pd.DataFrame) -> Ints:
    """One number for each window, to the millisecond, rising with file, start and channel."""
    index, channel = (windows[name].to_numpy(np.int64) for name in ("file_id", "channel"))
    return (
        index << 42 | np.rint(1000 * windows["start_s"].to_numpy()).astype(np.int64) << 10 | channel
    )
