"""Times as numbers and as text.

Inside a scan, a time is seconds since 1970 on its recorder's clock: `utc`, `local` (the zone is
unknown) or `none` (the time is an offset in one file).
"""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

UTC_CLOCK, LOCAL_CLOCK, NO_CLOCK = range(3)


def clock_of(time: datetime | None) -> int:
    return NO_CLOCK if time is None else UTC_CLOCK if time.tzinfo else LOCAL_CLOCK


def to_seconds(time: datetime | None) -> float:
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else 0.0


def to_text(times_s: ArrayLike, clocks: ArrayLike) -> pd.api.extensions.ExtensionArray:
    """ISO 8601, with `Z` where the zone is known, and missing where there is no clock.

    All have milliseconds if any needs them, since table readers expect one format in a column.
    """
    clocks = np.asarray(clocks)
    missing = clocks == NO_CLOCK
    ms = np.rint(np.where(missing, 0, times_s) * 1000).astype(np.int64)
    unit, ticks = ("ms", ms) if (ms % 1000).any() else ("s", ms // 1000)
    text = pa.array(ticks, pa.timestamp(unit), mask=missing).cast(pa.string())
    text = pc.replace_substring(text, " ", "T")
    suffixes = pc.if_else(pa.array(clocks == UTC_CLOCK), "Z", "")
    return pd.array(pc.binary_join_element_wise(text, suffixes, ""), "string[pyarrow]")


def parse_times(column: pd.Series) -> pd.Series:
    """Read a column of times from a scan's tables.

    Parameters
    ----------
    column : pandas.Series
        ISO 8601 text, such as a `start_time` column.

    Returns
    -------
    pandas.Series
        Datetimes without a zone: in UTC where the text ends in `Z`, else on the recorder's clock.
        Missing times are NaT.
    """
    return pd.to_datetime(column.astype("string").str.removesuffix("Z"), format="ISO8601")
