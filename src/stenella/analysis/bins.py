"""The time bins in which presence is counted."""

import re

import numpy as np

from stenella._typing import Floats
from stenella.errors import StenellaError

_UNIT_MINUTES = {"m": 1, "min": 1, "minute": 1, "h": 60, "hour": 60, "d": 1440, "day": 1440}
_UNIT_MINUTES |= {"": 1, "w": 7 * 1440, "week": 7 * 1440}
_MAX_BIN_MINUTES = 366 * 1440
_FIRST_MONDAY_S = 4 * 86_400
_MONTH = 0


def parse_bin(text: str) -> int:
    """The minutes in a bin such as `10min`, `hour` or `2d`, or 0 for `month`."""
    words = text.strip().lower()
    if words == "month":
        return _MONTH
    match = re.fullmatch(r"([0-9]{0,7}) ?([a-z]*)", words)
    unit = match and (match[2][:-1] if match[2][2:].endswith("s") else match[2])
    if words and match and unit in _UNIT_MINUTES:
        minutes = int(match[1] or 1) * _UNIT_MINUTES[unit]
        if 0 < minutes <= _MAX_BIN_MINUTES:
            return minutes
    raise StenellaError(
        f"`bin` {text!r} is not a bin: give hour, day, week, month, or whole minutes, hours or "
        "days up to a year, such as 10min, 6h or 2d"
    )


def bin_starts(times_s: Floats, minutes: int) -> Floats:
    """Where each time's bin starts. Bins line up with midnight, and weeks with Monday."""
    if minutes == _MONTH:
        months = np.floor(times_s).astype("datetime64[s]").astype("datetime64[M]")
        return months.astype("datetime64[s]").astype(float)
    return times_s - (times_s - _FIRST_MONDAY_S) % (60 * minutes)
