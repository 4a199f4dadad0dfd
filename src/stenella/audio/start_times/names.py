"""Start times in file names."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from stenella.audio.start_times.zones import parse_offset
from stenella.errors import StenellaError

_YEAR = r"(?P<year>19[5-9]\d|20\d\d)"
_SHORT_YEAR = r"(?P<year>[0-49]\d)"
_MONTH = r"(?P<month>0[1-9]|1[0-2])"
_DAY = r"(?P<day>0[1-9]|[12]\d|3[01])"
_HOUR = r"(?P<hour>[01]\d|2[0-4])"
_MINUTE = r"(?P<minute>[0-5]\d)"
_SECOND = r"(?P<second>[0-5]\d)"
_DATE = rf"{_YEAR}(?P<dash>[-_.]?){_MONTH}(?P=dash){_DAY}"
_SHORT_DATE = _SHORT_YEAR + _MONTH + _DAY
_TIME = rf"{_HOUR}(?P<colon>[-_.:]?){_MINUTE}(?P=colon){_SECOND}"
_FRACTION = r"(?:(?:\.|_(?=\d{3}(?!\d)))(?P<fraction>\d{1,6})(?![\dA-Ya-z]))?"
# Only offsets that zones have, so that a counter such as -0001 or -00 is not taken for one.
_OFFSET = r"(?!-00)[+-](?:0\d|1[0-4])(?::?(?:00|30|45))?"
_ZONE = rf"(?:(?:[_ ](?=UTC))?(?P<zone>Z|UTC(?:[+-]\d\d?(?::?\d\d)?)?|{_OFFSET})(?![^\W_]))?"
# What follows must not be more digits, half an offset, or a sign of a 12-hour clock.
_END = rf"(?!\d|[+-]\d(?!\d)|[ _]?[AaPp][Mm](?![A-Za-z])){_FRACTION}{_ZONE}"
_NO_SECONDS = r"(?![-_.:]\d\d(?!\d))"
_PATTERNS = [
    re.compile(rf"(?<!\d){pattern}{_END}", re.ASCII)
    for pattern in (
        rf"{_DATE}(?:[-_T$ .]|__)?{_TIME}",
        # Six digits that touch a letter are more likely a serial, so they are tried second.
        rf"(?<![A-Za-z]){_SHORT_DATE}[-_T]{_HOUR}{_MINUTE}{_SECOND}",
        rf"{_SHORT_DATE}[-_T]{_HOUR}{_MINUTE}{_SECOND}",
        rf"(?<=\d{{3}}[._]){_SHORT_DATE}{_HOUR}{_MINUTE}{_SECOND}",  # After a SoundTrap's serial.
        rf"{_DATE}[-_T ]{_HOUR}{_MINUTE}{_NO_SECONDS}",
        rf"{_SHORT_DATE}[_T]{_HOUR}{_MINUTE}{_NO_SECONDS}",
        # The day comes first, but only dates that cannot be misread month-first are taken.
        rf"{_HOUR}{_MINUTE}-(?=1[3-9]|[23]\d|(?P<same>\d\d)(?P=same)){_DAY}{_MONTH}{_YEAR}",
    )
]
_DIRECTIVES = {
    **dict.fromkeys("ymdHIMS", r"\d{1,2}"),
    **dict.fromkeys("aAbB", "[A-Za-z]{3,9}"),
    "Y": r"\d{4}",
    "j": r"\d{1,3}",
    "f": r"\d{1,6}",
    "p": "[AaPp][Mm]",
    "z": r"(?:Z|[+-]\d\d:?\d\d)",
    "%": "%",
}
_SEPARATORS = "-_.$ "


class NamedTime(NamedTuple):
    """The time in a name, if any, and the rest of the name."""

    time: datetime | None
    rest: str


def time_in_name(stem: str, *, time_format: str | None = None) -> NamedTime:
    """Read a file name without its suffix. `time_format` is tried before the known patterns."""
    found = list(_formatted_times(stem, time_format)) if time_format is not None else []
    for pattern in _PATTERNS:
        found = found or [(m, time) for m in pattern.finditer(stem) if (time := _time(m))]
    if not found:
        return NamedTime(None, stem)
    # Some names hold the end time too. Every time is cut out of the recorder's name.
    cuts = [0, *(edge for match, _ in found for edge in match.span()), len(stem)]
    pieces = (stem[a:b].strip(_SEPARATORS) for a, b in zip(cuts[::2], cuts[1::2], strict=True))
    return NamedTime(found[0][1], "_".join(filter(None, pieces)))


def _time(match: re.Match[str]) -> datetime | None:
    parts = match.groupdict()
    year, month, day, hour, minute, second = (
        int(parts.get(name) or 0) for name in ("year", "month", "day", "hour", "minute", "second")
    )
    if year < 100:
        year += 1900 if year >= 90 else 2000
    if hour == 24 and (minute or second):
        return None
    try:
        midnight = datetime(year, month, day, tzinfo=parse_offset(parts["zone"] or ""))
    except ValueError:
        return None
    fraction = float(f"0.{parts['fraction'] or 0}") if "second" in parts else 0
    return midnight + timedelta(hours=hour, minutes=minute, seconds=second + fraction)


def _formatted_times(stem: str, time_format: str) -> Iterator[tuple[re.Match[str], datetime]]:
    """The first stretch of `stem` that the user's pattern reads as a time."""
    position = 0
    while match := _format_pattern(time_format).search(stem, position):
        position = match.start() + 1
        try:
            time = datetime.strptime(match[0], time_format)
        except ValueError:
            continue
        if 1900 <= time.year < 2200:
            yield match, time
            return


def check_time_format(time_format: str) -> None:
    """Refuse a strptime pattern that cannot give a whole, unambiguous date."""
    codes = [code for code in re.findall("%(.?)", time_format, re.DOTALL) if code != "%"]
    used = set(codes)
    if unknown := used - _DIRECTIVES.keys():
        fault = f"%{min(unknown)} is not supported"
    elif len(codes) > len(used):
        fault = "it repeats a code"
    elif not (used & set("Yy") and ("j" in used or ("d" in used and used & set("mbB")))):
        fault = "it needs a year, a month and a day"
    elif ("I" in used) != ("p" in used):
        fault = "a 12-hour clock needs both %I and %p, and a 24-hour clock is %H"
    else:
        return
    raise StenellaError(
        f"Cannot use `time_format` {time_format!r}: {fault}. An example: %d-%m-%Y_%H%M%S"
    )


@cache
def _format_pattern(time_format: str) -> re.Pattern[str]:
    check_time_format(time_format)
    tokens = re.findall("%.|.", time_format, re.DOTALL)
    parts = [_DIRECTIVES[token[1]] if token[0] == "%" else re.escape(token) for token in tokens]
    # Numbers that touch must have all their digits, or 2021111 could be January or November.
    numeric = [False, *(part.startswith(r"\d") for part in parts), False]
    for i, token in enumerate(tokens):
        if token != "%f" and (numeric[i] or numeric[i + 2]):
            parts[i] = parts[i].replace("{1,", "{")
    return re.compile(
        r"(?<!\d)" * numeric[1] + "".join(parts) + r"(?!\d)" * numeric[-2], re.ASCII | re.IGNORECASE
    )
