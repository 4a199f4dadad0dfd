"""Dates and times as people write them. The order of day and month is never guessed."""

import re
from datetime import date, datetime, timedelta, timezone

from dateutil import parser

from stenella.formats.numbers import is_missing
from stenella.formats.table import Table

_YEAR_LAST = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})(?!\d)")
_ZONE = re.compile(r"(?<=[\dM])\s*(?=\S)(?:Z|UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?)?$", re.IGNORECASE)
_FIX = "write it as 2024-01-31 or 2024-01-31 14:30"


def read_dates(table: Table, *columns: str | None) -> list[list[date | None]]:
    """Each column's cells: a `datetime`, a plain `date` where no time is given, or None."""
    cells = [table.texts(column) for column in columns]
    day_first = _day_first([text for texts in cells for text in texts])
    parsed: list[list[date | None]] = []
    for column, texts in zip(columns, cells, strict=True):
        known: dict[str, date | None] = {}
        for index, text in enumerate(texts):
            try:
                if text not in known:
                    known[text] = None if is_missing(text) else _parse(text, day_first)
            except ValueError as problem:
                raise table.error(index, f"{column} is {text!r}, which {problem}; {_FIX}") from None
        parsed.append([known[text] for text in texts])
    return parsed


def _day_first(texts: list[str]) -> bool | None:
    """Whether the table's dates put the day first; None if they do not show it, or disagree."""
    orders = set()
    for match in filter(None, map(_YEAR_LAST.match, texts)):
        if int(match[3]) > 12:
            orders.add(False)
        elif int(match[1]) > 12 or match[2] == ".":
            orders.add(True)
    return orders.pop() if len(orders) == 1 else None


def _parse(text: str, day_first: bool | None) -> date:
    if match := _YEAR_LAST.match(text):
        first, second = int(match[1]), int(match[3])
        if day_first is None and first != second:
            raise ValueError("could have the day or the month first")
        day, month = (first, second) if day_first else (second, first)
        text = f"{match[4]}-{month:02}-{day:02}{text[match.end() :]}"
    try:
        return _complete_date(text)
    except (ValueError, OverflowError):
        raise ValueError("is not a full date") from None


def _complete_date(text: str) -> date:
    # dateutil reads UTC+2 as two hours behind, and zone names by the computer's own zone.
    zone = _ZONE.search(text) if re.search(r"\d:\d|\dT\d", text) else None
    clock = text[: zone.start()] if zone else text
    # Whatever the text lacks comes from the default, so two defaults show what it lacks.
    one, other = (
        parser.parse(clock, default=default, tzinfos=_refuse_zone)
        for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
    )
    if one.date() != other.date() or str(one.year) not in clock:
        raise ValueError(text)
    if re.match(r"\d{4}[./-](?:1[3-9]|[23]\d)", clock):  # dateutil would swap day and month
        raise ValueError(text)
    if one != other:
        return one.date()
    if zone is None:
        return one
    offset = timedelta(hours=int(zone[2] or 0), minutes=int(zone[3] or 0))
    return one.replace(tzinfo=timezone(-offset if zone[1] == "-" else offset))


def _refuse_zone(name: str | None, offset: int | None) -> None:
    if name or offset is not None:
        raise ValueError(name)
