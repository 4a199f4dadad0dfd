"""The times in a HARP's x.wav, which joins many raw files, each with a start of its own."""

import struct
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

_HEAD_BYTES, _RAW_FILE_BYTES = 56, 32
_COUNT_AT = 36
_RAW_FILE = struct.Struct("<6BHI8xI")  # the time, its milliseconds, the first byte, the rate
_JITTER_S = 0.5  # raw files that are no further from back to back are continuous


class HarpHeader(NamedTuple):
    """`restarts` are as in `Recording`. The `fmt ` chunk's rate can differ from `sample_rate`."""

    time: datetime | None = None
    sample_rate: int = 0
    restarts: tuple[tuple[float, float], ...] = ()


def read_harp(chunk: bytes, fmt: bytes) -> HarpHeader:
    """From the bodies of the `harp` and `fmt ` chunks. A raw file with no valid time runs on."""
    if len(chunk) < _HEAD_BYTES or len(fmt) < 16:
        return HarpHeader()
    _, channels, stated_rate, _, frame_bytes = struct.unpack_from("<HHIIH", fmt)
    extra = 4 * channels * (chunk[0] == 2)  # version 2 adds a number for each channel
    (count,) = struct.unpack_from("<H", chunk, _COUNT_AT)
    places = range(_HEAD_BYTES + extra, len(chunk) - _RAW_FILE.size + 1, _RAW_FILE_BYTES + extra)
    raw_files = [_RAW_FILE.unpack_from(chunk, place) for place in places[:count]]
    if not raw_files or not (first := _time(*raw_files[0][:7])):
        return HarpHeader()
    first_byte, rate = raw_files[0][7], raw_files[0][8] or stated_rate
    restarts = [(0.0, 0.0)]
    for raw_file in raw_files[1:]:
        offset_s = (raw_file[7] - first_byte) / max(1, frame_bytes * rate)
        if (time := _time(*raw_file[:7])) and offset_s > restarts[-1][0]:
            paused_s = round((time - first).total_seconds() - offset_s, 6)
            if abs(paused_s - restarts[-1][1]) > _JITTER_S:
                restarts.append((offset_s, paused_s))
    return HarpHeader(first, rate, tuple(restarts[1:]))


def _time(
    year: int, month: int, day: int, hour: int, minute: int, second: int, milliseconds: int
) -> datetime | None:
    with suppress(ValueError):
        whole = datetime(2000 + year, month, day, hour, minute, second)
        return whole + timedelta(milliseconds=milliseconds)
    return None
