"""Start times and serials that recorders write inside their files."""

import re
from datetime import datetime
from typing import NamedTuple

from stenella.audio.start_times.zones import parse_offset

_ISO_TIME = re.compile(r"((?:19|20)\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?) ?(\S*)", re.ASCII)
_AUDIOMOTH_TIME = re.compile(
    r"Recorded at (\d\d:\d\d:\d\d(?:\.\d+)?) (\d\d)/(\d\d)/(\d{4})(?: \((UTC[^)]{0,9})\))?"
)
_AUDIOMOTH_SERIAL = re.compile(r"AudioMoth ([0-9A-F]{16})")
_OPENSOUNDSCAPE_TIME = re.compile(r'"recording_start_time": "([^"]{0,40})"')
_BEXT_TIME = re.compile(rb"(\d{4})\D(\d\d)\D(\d\d)(\d\d)\D(\d\d)\D(\d\d)")
_BEXT_TIME_AT = 320  # after the description, the originator and its reference
_RTSYS_SERIAL = slice(72, 88)


class Stamp(NamedTuple):
    time: datetime | None
    serial: str


def guano_stamp(chunk: bytes) -> Stamp:
    """From the `key: value` lines of a GUANO chunk."""
    lines = (line.partition(":") for line in chunk.decode(errors="replace").split("\n"))
    fields = {key.strip(): value.strip("\0 \t\r") for key, _, value in lines}
    return Stamp(_iso_time(fields.get("Timestamp", "")), _printable(fields.get("Serial", "")))


def bext_time(chunk: bytes) -> datetime | None:
    """The origination date and time in a Broadcast WAV's `bext` chunk."""
    match = _BEXT_TIME.match(chunk, _BEXT_TIME_AT)
    parts = map(bytes.decode, match.groups()) if match else ()
    return _iso_time("{}-{}-{}T{}:{}:{}".format(*parts)) if match else None


def rtsys_serial(chunk: bytes) -> str:
    """The serial in an RTSys recorder's `conf` chunk."""
    text = chunk[_RTSYS_SERIAL].partition(b"\0")[0]
    return _printable(text.decode()).strip() if text.isascii() else ""


def _printable(serial: str) -> str:
    return "".join(filter(str.isprintable, serial[:64]))


def audiomoth_stamp(tags: str) -> Stamp:
    """From the comment and artist tags of an AudioMoth or HydroMoth."""
    time = None
    if match := _AUDIOMOTH_TIME.search(tags):
        clock, day, month, year, zone = match.groups("")
        # A clip cut by OpenSoundscape keeps the whole file's comment, beside its own start.
        clip = _OPENSOUNDSCAPE_TIME.search(tags)
        time = _iso_time(clip[1] if clip else f"{year}-{month}-{day}T{clock}{zone}")
    serial = _AUDIOMOTH_SERIAL.search(tags)
    return Stamp(time, serial[1] if serial else "")


def _iso_time(text: str) -> datetime | None:
    """Unlike `fromisoformat` alone, takes an offset such as -4:00 and refuses a bare date."""
    if not (match := _ISO_TIME.fullmatch(text)):
        return None
    try:
        return datetime.fromisoformat(match[1]).replace(tzinfo=parse_offset(match[2]))
    except ValueError:
        return None
