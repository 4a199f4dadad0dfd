"""Clocks that lost their setting, and began again from 1970 or the like."""

from collections.abc import Callable
from datetime import date, timedelta
from itertools import pairwise

from stenella.audio.recording import Recording
from stenella.audio.series.reading import Reading
from stenella.text import format_list

CLOCK_RESET = "clock_reset"
EPOCHS = (1900, 1904, 1970, 1980, 2000)  # where clocks begin
_ZONES = timedelta(hours=12)  # a zone can put the start of a clock this far into the year before
_APART = timedelta(300)  # stretches of recording that are no closer are judged separately
_FAR_APART = timedelta(3 * 365)


def drop_reset_clocks(reading: Reading, vouched: Callable[[Recording], bool]) -> None:
    """Take the time from recordings whose clock was reset, unless they are `vouched` for."""
    reset = []
    for series in reading.series(lambda each: each.recorder if each.start_time else None):
        days = [(each.start_time + _ZONES).date() for each in series if each.start_time]
        wrong = _reset_days(sorted(set(days)))
        reset += [
            each
            for each, day in zip(series, days, strict=True)
            if day in wrong and not vouched(each)
        ]
    for each in reset:
        note = (
            f"its clock was reset (it says {each.start_time:%Y-%m-%d %H:%M:%S}), so it has no date"
        )
        reading.update(each.with_time(None, CLOCK_RESET, note))
    if reset:
        reading.notes.append(
            "Files whose clock was reset, which have no date and are in no plot "
            f"({format_list(each.path.name for each in reset)}): {len(reset):,}"
        )


def _reset_days(days: list[date]) -> set[date]:
    """The days of one recorder that lie in a stretch which begins where an unset clock does."""
    stretches = [days[:1]]
    for before, day in pairwise(days):
        if day - before > _APART:
            stretches.append([])
        stretches[-1].append(day)
    last = stretches[-1][0]
    wrong: set[date] = set()
    for stretch in stretches:
        year = stretch[0].year
        stranded = last - stretch[-1] > _FAR_APART and _days_in(last) > 1
        # A recorder may sleep for days between the reset and its first file.
        longest = 31 if year == 1970 or (year in EPOCHS and stranded) else 1
        if (year in EPOCHS or stranded) and _days_in(stretch[0]) <= longest:
            wrong.update(stretch)
    return wrong


def _days_in(day: date) -> int:
    """The days since New Year's Day."""
    return (day - date(day.year, 1, 1)).days
