"""The clock time of an offset in a scanned file, which may hold pauses."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stenella._typing import Floats
from stenella.analysis.keys import file_ids
from stenella.intervals import locate
from stenella.scanning.result import ScanResult
from stenella.survey.times import LOCAL_CLOCK, NO_CLOCK, UTC_CLOCK, parse_times, to_text

_ROUNDING_S = 0.01  # the tables give times to the millisecond


def clock_origins_s(scan: ScanResult, ids: ArrayLike, offsets_s: ArrayLike) -> Floats:
    """What to add to each offset, in the file with each id, for its seconds since 1970.

    That is the file's start, plus any pauses before the offset. It is NaN with no start time.
    """
    ids, starts_s = np.asarray(ids, int), _seconds(scan.files["start_time"])
    effort = scan.effort.assign(file_id=file_ids(scan.effort, scan.files))
    origins_s = _seconds(effort["start_time"]) - effort["start_s"].to_numpy()
    effort["paused_s"] = origins_s - starts_s[effort["file_id"]]
    paused = effort["paused_s"].abs() > _ROUNDING_S
    if not paused.any():
        return starts_s[ids]
    # Each stretch of effort speaks for its file up to the next one.
    effort = effort.assign(end_s=np.inf, paused_s=effort["paused_s"].where(paused, 0))
    rows = locate(ids, np.asarray(offsets_s, float), effort)
    return starts_s[ids] + np.append(effort["paused_s"], 0)[rows]


def clock_times(
    scan: ScanResult, ids: ArrayLike, offsets_s: ArrayLike, *, back_s: ArrayLike = 0
) -> pd.api.extensions.ExtensionArray:
    """The time of each offset, less `back_s`, as the scan's tables write it."""
    starts = scan.files["start_time"].astype("string").iloc[np.asarray(ids, int)]
    zoned = starts.str.endswith("Z").fillna(False).to_numpy(bool)
    clocks = np.where(starts.isna(), NO_CLOCK, np.where(zoned, UTC_CLOCK, LOCAL_CLOCK))
    elapsed_s = np.asarray(offsets_s, float) - np.asarray(back_s, float)
    return to_text(clock_origins_s(scan, ids, offsets_s) + elapsed_s, clocks)


def _seconds(times: pd.Series) -> Floats:
    return (parse_times(times) - pd.Timestamp(0)).dt.total_seconds().to_numpy(float)
