"""The deployments table: where each set of recordings was made, and when it was in the water."""

import math
import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from pathlib import Path

from stenella._typing import PathLike
from stenella.audio import parse_zone
from stenella.errors import StenellaError
from stenella.formats.dates import read_dates
from stenella.formats.numbers import is_missing
from stenella.formats.paths import resolve_path
from stenella.formats.table import Table, column_key, read_table
from stenella.paths import absolute
from stenella.survey.row_index import RowIndex
from stenella.text import clean_text, format_list, one_spelling

_EDGES = {
    "start": "(?:deploy(?:ment)?)?(?:start|begin)|deploy(?:ed)?|deployment(?=date|time)|from",
    "end": "(?:deploy(?:ment)?)?(?:end|stop)|recover(?:ed|y)?|retriev(?:ed?|al)|to|until",
}
_TITLE = "(?:date|time)*(?:{})(?:date|time|at|on)*(?:local)?"
_TITLE_ZONE = re.compile(r"(?:UTC|GMT)(?:\s*([+-])\s*(\d\d?(?::?\d\d)?))?", re.IGNORECASE)
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/]\d\d?[-/]\d\d|\d\d?\.\d\d?\.\d{4}|20\d\d[01]\d[0-3]\d(?!\d)"
    r"|(?:\d\d?[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ .,-]+\d\d?,? ?\d\d",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Deployment:
    """One row of the table. Times without a zone are on the recorder's clock."""

    path: Path  # a folder, a file or a pattern
    site: str
    start: datetime | None = None
    end: datetime | None = None  # the first moment out of the water
    latitude: float | None = None
    longitude: float | None = None
    timezone: tzinfo | None = None
    where: str = field(default="", compare=False)  # the table and row, for messages

    def covers(self, recording: PathLike) -> bool:
        """Whether `path` names this recording or a folder above it."""
        return bool(RowIndex([(self.path, self)]).rows_by_depth(absolute(recording)))


def read_deployments(path: PathLike) -> list[Deployment]:
    """Read `path, site, start, end, latitude, longitude, timezone`; the first two are required."""
    table = read_table(Path(path), ("path",), ("site",))
    if not table.rows:
        raise StenellaError(f"{path} has no rows under its header")
    paths, sites = (_filled(table, name) for name in ("path", "site"))
    sites = one_spelling(map(clean_text, sites))
    columns = _time_columns(table)
    starts, ends = read_dates(table, *columns)
    start_zone, end_zone = map(_zone_in_title, columns)
    latitudes = _degrees(table, table.find("latitude", "lat"), -90, 90)
    longitudes = _degrees(table, table.find("longitude", "lon", "long"), -180, 360)
    zones = table.texts(table.find("timezone", "zone", "tz"))
    deployments = []
    for i, written in enumerate(paths):
        start, end = (
            _to_datetime(starts[i], start_zone, add_days=0),
            _to_datetime(ends[i], end_zone, add_days=1),
        )
        if start and end and not _in_order(start, end):
            raise table.error(i, "the end is not after the start")
        try:
            zone = None if is_missing(zones[i]) else parse_zone(zones[i])
        except StenellaError as error:
            raise table.error(i, str(error)) from None
        place = latitudes[i], longitudes[i]
        deployments.append(
            Deployment(
                resolve_path(written, table.path),
                sites[i],
                start,
                end,
                *place,
                zone,
                table.where(i),
            )
        )
    return deployments


def _time_columns(table: Table) -> list[str | None]:
    """The start and end columns. If one were missed, time on deck would count as effort."""
    columns = [table.find(edge) or _find_by_synonym(table, edge) for edge in _EDGES]
    used = {*columns, table.find("path"), table.find("site")}
    dated = [
        name
        for index, name in enumerate(table.header)
        if name not in used and any(_DATE.match(row[index]) for row in table.rows)
    ]
    missing = [edge for edge, column in zip(_EDGES, columns, strict=True) if column is None]
    if missing and dated:
        raise StenellaError(
            f"{table.path} has dates in {format_list(map(repr, dated), limit=8)}, but no column "
            f"{' or '.join(missing)}. Name the times in the water start and end, or add those "
            "columns empty"
        )
    return columns


def _find_by_synonym(table: Table, edge: str) -> str | None:
    names = [
        name
        for name in table.header
        if re.fullmatch(_TITLE.format(_EDGES[edge]), column_key(_TITLE_ZONE.sub("", name)))
        and any(re.search(r"\d\d", cell) for cell in table.texts(name))  # not a yes or a no
    ]
    if len(names) > 1:
        raise StenellaError(
            f"{table.path}: {format_list(map(repr, names))} could each be the {edge}. "
            f"Give the date and time in one column named {edge}"
        )
    return names[0] if names else None


def _zone_in_title(column: str | None) -> tzinfo | None:
    """As in `Start (UTC)` or `End (UTC+2)`."""
    found = _TITLE_ZONE.search(column or "")
    return parse_zone("UTC" + "".join(found.groups(""))) if found else None


def _filled(table: Table, name: str) -> list[str]:
    texts = table.texts(table.find(name))
    if "" in texts:
        raise table.error(texts.index(""), f"{name} is empty")
    return texts


def _degrees(table: Table, column: str | None, low: int, high: int) -> list[float | None]:
    numbers = table.numbers(column)
    for index, number in enumerate(numbers):
        if number < low or number > high:
            raise table.error(index, f"{column} is {number:g}, not degrees from {low} to {high}")
    return [None if math.isnan(number) else number for number in numbers]


def _to_datetime(value: date | None, zone: tzinfo | None, *, add_days: int) -> datetime | None:
    """A date alone stands for midnight, `add_days` days later. A cell's own zone beats `zone`."""
    if value is None:
        return None
    if isinstance(value, datetime):
        return value.replace(tzinfo=value.tzinfo or zone)
    # Tables mark a recorder that is still out with 9999-12-31, which has no next day.
    return datetime.combine(min(value, date.max - timedelta(2)), time(), zone) + timedelta(add_days)


def _in_order(start: datetime, end: datetime) -> bool:
    if (start.tzinfo is None) != (end.tzinfo is None):
        return start.replace(tzinfo=None) < end.replace(tzinfo=None)
    return start < end
