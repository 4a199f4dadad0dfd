"""When a recording began and which recorder made it, from the most trusted source."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from stenella.audio.start_times.headers import audiomoth_stamp, bext_time, guano_stamp, rtsys_serial
from stenella.audio.start_times.names import NamedTime, time_in_name
from stenella.audio.start_times.soundtrap import find_log, log_start_time
from stenella.audio.start_times.zones import to_utc

UNNAMED = "unnamed"
_UNIX_TIME = re.compile("[0-9A-Fa-f]{8}")


class Origin(NamedTuple):
    start_time: datetime | None
    time_source: str
    recorder: str
    time_note: str
    serial: str
    stated_zone: tzinfo | None


def find_origin(
    path: Path,
    chunks: Mapping[bytes, bytes],
    tags: str,
    harp: datetime | None,
    *,
    time_format: str | None,
) -> Origin:
    """`tags` is the text of the comment and artist tags, and `harp` the time in a HARP's header."""
    stamp, moth = guano_stamp(chunks.get(b"guan", b"")), audiomoth_stamp(tags)
    name = time_in_name(path.stem, time_format=time_format)
    if moth.serial and _UNIX_TIME.fullmatch(path.stem):
        name = NamedTime(datetime.fromtimestamp(int(path.stem, 16), UTC), "")
    log = find_log(path)
    logged = log_start_time(log, near=name.time) if log else None
    source, time = _most_trusted(
        soundtrap_log=logged,
        harp_header=harp,
        guano=stamp.time,
        audiomoth_comment=moth.time,
        file_name=name.time,
        bext=bext_time(chunks.get(b"bext", b"")),  # last, since editors put their own time there
    )
    serial = stamp.serial or moth.serial or rtsys_serial(chunks.get(b"conf", b""))
    note = f"{log.name} gives no clear start time" if log and not logged else ""
    recorder, zone = serial or name.rest or UNNAMED, time.tzinfo if time else None
    return Origin(time and to_utc(time), source, recorder, note, serial, zone)


def _most_trusted(**times: datetime | None) -> tuple[str, datetime | None]:
    """The first time given. If it has no zone, it takes that of a source that agrees."""
    given = [(source, time) for source, time in times.items() if time]
    if not given:
        return "none", None
    source, best = given[0]
    for _, other in given[1:]:
        if not best.tzinfo and abs(other.replace(tzinfo=None) - best).total_seconds() < 60:
            best = best.replace(tzinfo=other.tzinfo)
    return source, best
