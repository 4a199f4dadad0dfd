"""The start time in a SoundTrap's log."""

import os
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.parsers import expat

from stenella.audio.start_times.zones import parse_offset

_MAX_LOG_BYTES = 16 << 20
_TIME = re.compile(
    r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})[T, ]+(\d\d?)[:.](\d\d)[:.](\d\d)(\.\d{1,9})?"
    r"Z?\s*(?:([ap])\.?\s?m\.?)?\s*((?:GMT|UTC)\S*)?",
    re.IGNORECASE,
)


def find_log(recording: Path) -> Path | None:
    # Strings are quicker than Paths, and `isfile` is False for a name that is now too long.
    stem = str(recording).removesuffix(recording.suffix)
    log = next(filter(os.path.isfile, (f"{stem}.log.xml", f"{stem}.LOG.XML")), None)
    return Path(log) if log else None


def log_start_time(log: Path, *, near: datetime | None = None) -> datetime | None:
    """When the audio began, in UTC, or None if the log is missing it or is ambiguous.

    Old logs write dates as the offloading computer did. `near`, the time in the file's name,
    then tells the day from the month.
    """
    with log.open("rb") as file:
        readings = _readings(_start_text(file.read(_MAX_LOG_BYTES)))
    if len(readings) > 1 and near:
        clock = near.replace(tzinfo=UTC)
        readings = {time for time in readings if abs(time - clock) < timedelta(days=1)}
    return readings.pop() if len(readings) == 1 else None


def _start_text(xml: bytes) -> str:
    """`SamplingStartTimeUTC` of the stream whose suffix is `wav`."""
    starts: dict[str, str] = {}
    suffixes: dict[str, str] = {}
    stream = element = ""

    def on_start(name: str, attributes: dict[str, str]) -> None:
        nonlocal stream, element
        element = name.upper()  # PAMGuard's converter writes in capitals
        attributes = {key.upper(): value for key, value in attributes.items()}
        if element in ("CFG", "PROC_EVENT"):
            stream = attributes.get("ID", "")
        elif element == "WAVFILEHANDLER" and "SAMPLINGSTARTTIMEUTC" in attributes:
            starts.setdefault(stream, attributes["SAMPLINGSTARTTIMEUTC"])

    def on_text(text: str) -> None:
        if element == "SUFFIX" and text.strip():
            suffixes.setdefault(stream, text.strip().lower())

    def on_doctype(*_: object) -> None:
        raise ValueError("Entities, which can expand without bound, are declared in a DOCTYPE.")

    parser = expat.ParserCreate("latin-1")  # All that is needed is ASCII, and no byte is invalid.
    parser.buffer_text = True
    parser.StartElementHandler = on_start
    parser.CharacterDataHandler = on_text
    parser.StartDoctypeDeclHandler = on_doctype
    with suppress(expat.ExpatError, ValueError):  # A log that is cut short may still hold the time.
        parser.Parse(xml, True)
    audio = [text for key, text in starts.items() if suffixes.get(key, "wav") == "wav"]
    return audio[0] if len(set(audio)) == 1 else ""


def _readings(text: str) -> set[datetime]:
    """Every time that `text` could mean."""
    # That converter also writes its computer's zone here. A name such as BST is not understood.
    match = _TIME.fullmatch(text.strip())
    if not match or not (zone := parse_offset(match[9] or "UTC")):
        return set()
    a, b, c, hour, minute, second = map(int, match.groups()[:6])
    if match[8]:
        hour = hour % 12 + 12 * (match[8].lower() == "p")
    fraction = timedelta(seconds=float(match[7] or 0))
    readings = set()
    for year, month, day in ((a, b, c), (c, b, a), (c, a, b)):
        if 1970 <= year < 2200:
            with suppress(ValueError):
                time = datetime(year, month, day, hour, minute, second, 0, zone) + fraction
                readings.add(time.astimezone(UTC))
    return readings
