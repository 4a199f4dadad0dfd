"""Whether names such as `130624_120000` have the year, the day or the month first."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import pairwise
from statistics import median_low

from stenella.audio.recording import Recording
from stenella.audio.series.reading import Reading
from stenella.audio.start_times.names import (
    DAY_FIRST,
    MONTH_FIRST,
    YEAR_FIRST,
    NamedTime,
    possible_times,
)
from stenella.audio.start_times.origin import UNNAMED
from stenella.text import format_list

_CLEARLY = 4  # times the span of another order, for the year not to be first
_LONGEST_STEP_DAYS = 31  # between the days of a series that is plainly one deployment
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d")
_CODES = {YEAR_FIRST: "%y%m%d", DAY_FIRST: "%d%m%y", MONTH_FIRST: "%m%d%y"}

_Possible = dict[str, NamedTime]


def settle_date_order(reading: Reading, time_format: str | None) -> None:
    """Read each series of names in the order that fits them all."""
    possible = {
        path: found
        for path, each in reading.recordings.items()
        if each.time_source in ("file_name", "bext", "none")
        and (found := possible_times(path.stem, time_format=time_format))
    }
    if not possible:
        return

    def form(recording: Recording) -> str | None:
        return re.sub(r"\d+", "0", recording.path.stem) if recording.path in possible else None

    changed, unsure = {}, []
    for series in reading.series(form):
        names = [possible[each.path] for each in series]
        orders, sure = _orders(names, series)
        if len(orders) > 1:
            reading.doubts.append(_question(series[0], names[0], orders))
            reading.dates_in_doubt.update(each.path for each in series)
        elif not sure:
            unsure.append(series[0].path.name)
        elif orders and orders != [YEAR_FIRST]:
            changed[series[0].path.name] = orders[0]
        if orders and orders[0] != YEAR_FIRST:
            for recording, name in zip(series, names, strict=True):
                time, rest = name[orders[0]]
                recorder = recording.serial or rest or UNNAMED
                reading.update(replace(recording.with_time(time, "file_name"), recorder=recorder))
    for order in dict.fromkeys(changed.values()):
        examples = format_list(name for name in changed if changed[name] == order)
        reading.notes.append(
            f"Dates were read {order} in names such as {examples}; `time_format` overrules that."
        )
    if unsure:
        reading.notes.append(
            f"Dates were read year first in names such as {format_list(unsure)}. If the day "
            "comes first, give `time_format`."
        )


def _orders(names: list[_Possible], series: list[Recording]) -> tuple[list[str], bool]:
    """The orders that remain, and whether the names or their folder ruled out the others."""
    readings: dict[tuple[date, ...], str] = {}
    for order in _CODES:
        if all(order in name for name in names):
            readings.setdefault(tuple(_time(name[order]).date() for name in names), order)
    days = {order: sorted(set(own)) for own, order in readings.items()}
    past = {order: own for order, own in days.items() if own[-1].year <= date.today().year}
    days = past or {order: own for order, own in days.items() if order == YEAR_FIRST}
    if not days:  # names of several kinds, which are each read by themselves
        return [], True
    years = set(map(int, _YEAR.findall("/".join(series[0].path.parts[-4:-1]))))
    days = {o: own for o, own in days.items() if any(day.year in years for day in own)} or days
    if YEAR_FIRST not in days or len(days) == 1:
        return list(days), True
    spans = {order: _span_days(own) for order, own in days.items()}
    rivals = [order for order in days if _CLEARLY * spans[order] < spans[YEAR_FIRST]]
    if not rivals:
        return [YEAR_FIRST], spans[YEAR_FIRST] < min(spans[o] for o in days if o != YEAR_FIRST)
    steps = [(b - a).days for a, b in pairwise(days[rivals[0]])]
    plain = median_low(steps) <= _LONGEST_STEP_DAYS
    return [order for order in days if order != YEAR_FIRST or not plain], True


def _span_days(days: Sequence[date]) -> int:
    """From the first day to the last, without 1 January, where a clock that was reset begins."""
    days = [day for day in days if (day.month, day.day) != (1, 1)] if len(days) > 2 else days
    return (days[-1] - days[0]).days if days else 0


def _time(name: NamedTime) -> datetime:
    assert name.time
    return name.time


def _question(recording: Recording, name: _Possible, orders: list[str]) -> str:
    days = " or ".join(f"{_time(name[order]):%d %B %Y}".lstrip("0") for order in orders)
    return (
        f"{recording.path}: the dates in names like this one could be read "
        f"{' or '.join(orders)} ({days}). Give `time_format`, such as {_CODES[orders[-2]]}_%H%M%S"
    )
