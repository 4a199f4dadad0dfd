"""Time zones, and turning a recorder's clock into UTC."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from stenella.errors import StenellaError

_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d{1,2})(?::?([0-5]\d))?", re.IGNORECASE | re.ASCII)
# People who write CET mean one hour east; the zone of that name also has summer time.
_ABBREVIATIONS_WITH_SUMMER_TIME = {"cet", "eet", "met", "wet"}


def parse_offset(text: str) -> tzinfo | None:
    """The fixed zone that `Z`, `UTC`, `UTC-5`, `+0530` or the like names, else None."""
    if text.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if not (match := _OFFSET.fullmatch(text)):
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    if offset > timedelta(hours=14):
        return None
    return timezone(-offset if match[1] == "-" else offset)


def parse_zone(text: str) -> tzinfo:
    """The zone with an IANA name, in any letter case, or at a UTC offset (east is positive)."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if zone := parse_offset(text):
        return zone
    if name := _zone_names().get(text.lower()):
        return ZoneInfo(name)
    raise StenellaError(
        f"Unknown time zone {text!r}. Give an offset such as UTC+2 or UTC-03:30, "
        "or a name such as Africa/Johannesburg."
    )


@cache
def _zone_names() -> dict[str, str]:
    left_out = _ABBREVIATIONS_WITH_SUMMER_TIME | {"localtime"}
    return {name.lower(): name for name in available_timezones() if name.lower() not in left_out}


def to_utc(time: datetime, zone: tzinfo | None = None) -> datetime:
    """`time` in UTC, by its own zone or else by `zone`. With neither, it stays naive.

    A time that a daylight-saving change repeats or skips takes the offset from before the change.
    """
    if time.tzinfo is None and zone is None:
        return time
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC)


def clock_change_note(clock: datetime, zone: tzinfo) -> str:
    """A warning if a daylight-saving change repeats or skips the naive time `clock`, else ''."""
    before, after = (clock.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if before.utcoffset() == after.utcoffset():
        return ""
    fault = "comes twice" if before.timestamp() < after.timestamp() else "does not exist"
    return (
        f"{clock:%Y-%m-%d %H:%M} {fault} in {zone} and was read as UTC{before:%z}; "
        "if the recorder ignores daylight saving, give its fixed offset as the time zone"
    )
