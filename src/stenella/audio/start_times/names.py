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
_PACKED_TIME = _HOUR + _MINUTE + _SECOND
_DAY_OF_YEAR = r"(?P<yday>[0-3]\d\d)"
YEAR_FIRST, DAY_FIRST, MONTH_FIRST = "year first", "day first", "month first"


def _compiled(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(rf"(?<!\d){pattern}{_END}", re.ASCII) for pattern in patterns]


def _in_order(first: str, second: str, third: str) -> list[re.Pattern[str]]:
    """The patterns of a date whose parts could be in another order, followed by a time."""
    packed = first + second + third
    dotted = rf"(?<!\d[-.]){first}(?P<dash>[-.]){second}(?P=dash){third}"
    return _compiled(
        # Six digits that touch a letter are more likely a serial, so they are tried second.
        rf"(?<![A-Za-z]){packed}[-_T]{_PACKED_TIME}",
        rf"{packed}[-_T]{_PACKED_TIME}",
        rf"{packed}[_T]{_HOUR}{_MINUTE}{_NO_SECONDS}",
        rf"{dotted}[-_T ]{_TIME}",
        rf"{dotted}[-_T ]{_HOUR}\.{_MINUTE}{_NO_SECONDS}",
    )


_EITHER_YEAR = r"(?P<year>19[5-9]\d|20\d\d|[0-49]\d|70)"
_FULL = _compiled(rf"{_DATE}(?:[-_T$ .]|__)?{_TIME}")
_ORDERS = {
    YEAR_FIRST: _in_order(_SHORT_YEAR, _MONTH, _DAY),
    DAY_FIRST: _in_order(_DAY, _MONTH, _EITHER_YEAR),
    MONTH_FIRST: _in_order(_MONTH, _DAY, _EITHER_YEAR),
}
_CERTAIN = _compiled(
    rf"(?<=\d{{3}}[._]){_SHORT_DATE}{_PACKED_TIME}",  # After a SoundTrap's serial.
    rf"{_DATE}[-_T ]{_HOUR}\.?{_MINUTE}{_NO_SECONDS}",
    # The day comes first, but only dates that cannot be misread month-first are taken.
    rf"{_HOUR}{_MINUTE}-(?=1[3-9]|[23]\d|(?P<same>\d\d)(?P=same)){_DAY}{_MONTH}{_YEAR}",
    rf"{_PACKED_TIME}_{_YEAR}{_MONTH}{_DAY}",  # A uAURAL's.
)
_ORDINAL = _compiled(
    rf"(?<![A-Za-z]){_SHORT_YEAR}{_DAY_OF_YEAR}[-_]{_PACKED_TIME}",
    rf"{_SHORT_YEAR}\.{_DAY_OF_YEAR}[-_]{_HOUR}\.{_MINUTE}(?:\.{_SECOND})?",
    rf"(?<![A-Za-z]){_YEAR}[-_.]?{_DAY_OF_YEAR}[-_T]{_PACKED_TIME}",
)
_PATTERNS = [*_FULL, *_ORDERS[YEAR_FIRST][:2], *_CERTAIN, *_ORDERS[YEAR_FIRST][2:], *_ORDINAL]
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
    return _named_time(stem, found or _matches(stem, _PATTERNS))


def possible_times(stem: str, *, time_format: str | None = None) -> dict[str, NamedTime]:
    """What a name says in each order that fits its date. Empty if the order is not in doubt."""
    formatted = time_format is not None and any(_formatted_times(stem, time_format))
    if formatted or any(pattern.search(stem) for pattern in _FULL + _CERTAIN):
        return {}
    found = {order: _matches(stem, patterns) for order, patterns in _ORDERS.items()}
    # Where the time was found first, the other orders must read the same digits as the date.
    place = max((each[0][0].start() for each in found.values() if each), default=0)
    place = found[YEAR_FIRST][0][0].start() if found[YEAR_FIRST] else place
    return {
        order: _named_time(stem, each)
        for order, each in found.items()
        if each and each[0][0].start() == place
    }


def _matches(stem: str, patterns: list[re.Pattern[str]]) -> list[tuple[re.Match[str], datetime]]:
    """The times that the first fitting pattern finds."""
    for pattern in patterns:
        if found := [(match, time) for match in pattern.finditer(stem) if (time := _time(match))]:
            return found
    return []


def _named_time(stem: str, found: list[tuple[re.Match[str], datetime]]) -> NamedTime:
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
        year += 1900 if year >= 70 else 2000
    if hour == 24 and (minute or second):
        return None
    if "yday" in parts:
        date = datetime(year, 1, 1) + timedelta(int(parts["yday"]) - 1)
        month, day = date.month if date.year == year else 0, date.day
    try:
        midnight = datetime(year, month, day, tzinfo=parse_offset(parts["zone"] or ""))
    except ValueError:
        return None
    fraction = float(f"0.{parts['fraction'] or 0}") if parts.get("second") else 0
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
