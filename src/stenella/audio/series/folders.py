"""Telling the folders that are named for a place from those named for a day, month or year."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name: n for n, full in enumerate(_MONTHS, 1) for name in (full, full[:3])}
_MONTH_NUMBERS["sept"] = 9
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_WORD, _GAP = f"(?:{'|'.join(_MONTH_NUMBERS)})", "[-_. ]"
_FULL_DAY = re.compile(rf"(?<!\d)({_YEAR}){_GAP}?({_MONTH}){_GAP}?({_DAY})(?!\d)")
# These can only be dates.
_DATE = "|".join(
    (
        rf"{_YEAR}{_GAP}?{_MONTH}{_GAP}?{_DAY}(?:[-_. t]\d\d(?:{_GAP}?\d\d){{0,2}}z?)?",
        rf"{_YEAR}{_GAP}(?:\d\d?{_GAP}\d\d?|[0-3]\d\d|{_MONTH}|w\d\d?)",
        rf"{_DAY}{_DAY}{_YEAR}|\d\d?{_GAP}\d\d?{_GAP}(?:{_YEAR}|\d\d)|{_MONTH}{_GAP}{_YEAR}",
        rf"\d{{1,4}}{_GAP}?{_WORD}{_GAP}?\d{{1,4}}|{_YEAR}{_GAP}?{_WORD}",
        rf"{_WORD}{_GAP}?(?:\d\d?,? )?{_YEAR}",
        rf"(?:day|week|month|year){_GAP}?\d{{1,4}}",
    )
)
_WITH_DATE = re.compile(rf"(?:(.*?)(?:{_GAP}+|(?<=[a-z])(?=\d{{8}})))??(?:{_DATE})", re.IGNORECASE)
_DATE_FIRST = re.compile(rf"(?:{_DATE}){_GAP}+(.+)", re.IGNORECASE)
# These could also be a station's number, a serial or a place, so the recordings must bear them out.
_NAMED_MONTH = re.compile(rf"(?:\d\d?{_GAP}?)?({_WORD})(?:{_GAP}?\d\d?)?", re.IGNORECASE | re.ASCII)
_NUMBER = re.compile(rf"\d{{1,7}}|\d\d{_GAP}\d\d", re.ASCII)
_SPELLINGS = ["%m", "%d", "%j", "%m%d", "%d%m", "%y%m", "%Y%m", "%y%j", "%Y%j"]
_SPELLINGS += ["%y%m%d", "%d%m%y", "%m%d%y"]

_Days = Counter[date]


def place_folders(days: Mapping[Path, Sequence[date]]) -> dict[Path, Path]:
    """Each folder without the parts of its path that are dates, as `reef` for `reef/2024/06`.

    `days` are the start days of the dated recordings that lie directly in each folder.
    """
    within: dict[Path, _Days] = defaultdict(Counter)
    children: dict[Path, dict[Path, None]] = defaultdict(dict)
    for folder, own in days.items():
        counts = Counter(own)
        for each in (folder, *folder.parents)[:-1]:
            within[each].update(counts)
            children[each.parent][each] = None
    places: dict[Path, Path] = {}
    for parent in sorted(children, key=lambda folder: len(folder.parts)):
        place = places.get(parent, parent)
        in_date = parent in places and place == places.get(parent.parent, parent.parent)
        names = _undated_names({child.name: within[child] for child in children[parent]}, in_date)
        for child in children[parent]:
            name = names[child.name]
            repeats = name != child.name and name.casefold() == place.name.casefold()
            places[child] = place if repeats else place / name
    return {folder: places.get(folder, folder) for folder in days}


def is_date(name: str) -> bool:
    """Whether a folder's name can only be a date."""
    return (match := _WITH_DATE.fullmatch(name)) is not None and not match[1]


def day_of_folder(folder: Path) -> date | None:
    """The day that a folder is named for, as in `20240613` or `2024/06/13`."""
    for text in (folder.name, "-".join(folder.parts[-2:]), "-".join(folder.parts[-3:])):
        if match := _FULL_DAY.fullmatch(text):
            with suppress(ValueError):
                return date(int(match[1]), int(match[2]), int(match[3]))
    return None


def _undated_names(siblings: Mapping[str, _Days], in_date: bool) -> dict[str, str]:
    """What is left of each name without its date. `in_date` says that their parent is a date."""
    rests = {name: _without_date(name) for name in siblings}
    uses = Counter(rests.values())
    # `reef_20240613` is a day at the reef only beside other days there.
    names = {name: rest if not rest or uses[rest] > 1 else name for name, rest in rests.items()}
    kinds = defaultdict(list)
    for name in siblings:
        if re.fullmatch(_YEAR, name) or _NAMED_MONTH.fullmatch(name):
            kinds["words"].append(name)
        elif _NUMBER.fullmatch(name) and names[name]:
            kinds["numbers"].append(name)
    for kind, own in kinds.items():
        shares = [_share_named(name, siblings[name]) for name in own if siblings[name]]
        # A season's folder may bear the year or month in which it began.
        enough = 1e-9 if kind == "words" and len(own) > 1 else 0.5
        if min(shares) >= enough if shares else kind == "words" or in_date:
            names |= dict.fromkeys(own, "")
    return names


def _without_date(name: str) -> str:
    match = _WITH_DATE.fullmatch(name) or _DATE_FIRST.fullmatch(name)
    return match[1] or "" if match else name


def _share_named(name: str, days: _Days) -> float:
    """The share of recordings whose year, month or day is `name`, give or take a day."""
    if month := _NAMED_MONTH.fullmatch(name):
        digits, spellings = f"{_MONTH_NUMBERS[month[1].lower()]:02}", ["%m"]
    else:
        digits, spellings = re.sub(_GAP, "", name).zfill(2), ["%Y", *_SPELLINGS]
    spellings = [each for each in spellings if len(f"{date(2000, 1, 1):{each}}") == len(digits)]
    named = sum(
        count
        for day, count in days.items()
        if any(f"{day + timedelta(n):{each}}" == digits for n in (0, -1, 1) for each in spellings)
    )
    return named / days.total()
