"""Finding a manifest's time columns. If they were missed, rows would label whole files."""

import re
from collections import Counter
from typing import NamedTuple

from stenella.errors import StenellaError
from stenella.formats.numbers import is_number
from stenella.formats.table import Table, column_key
from stenella.labels.options import LabelOptions
from stenella.text import format_list

_USUAL = (
    ("start_s", "start_time_s", "begin_time_s", "start", "start_time"),
    ("end_s", "end_time_s", "end", "end_time"),
)
_SECONDS, _MILLISECONDS = "s|secs?|seconds?", "ms|msecs?|millis|milliseconds?"
_SPELLING = (
    rf"(?:t|time)?(?P<word>{{}})(?:time)?(?:in)?(?P<unit>{_SECONDS}|(?P<ms>{_MILLISECONDS}))?"
)
_WORDS = "start|begin|onset|from", "end|stop|offset|to"
_NEEDS = {"offset": "onset", "to": "from"}  # these ends count only with these starts
_CLOCK = re.compile(r"\d+:\d\d[\d:.,]*")
_KNOWN = ("label", "group", "channel", "date", "call_type", "sound type")
_KNOWN_BANDS = ("low_hz", "high_hz", "Low Freq (Hz)", "High Freq (Hz)")
_ADVICE = "name them start_s and end_s, in seconds"


class TimeColumns(NamedTuple):
    """The start's and the end's columns, and how many of their units make a second."""

    names: tuple[str | None, str | None] = (None, None)
    per_second: int = 1


def find_time_columns(table: Table) -> TimeColumns:
    """Both columns or neither. A pair that could be read in two ways is an error."""
    start, end = (_find(table, *edge) for edge in zip(_USUAL, _WORDS, strict=True))
    if start is None and end is None:
        return TimeColumns()
    if start is None or end is None:
        raise StenellaError(
            f"{table.path} needs both of the columns start_s and end_s, or neither; "
            f"it has only {start or end!r}"
        )
    first, last = (_spelling(*edge) for edge in zip((start, end), _WORDS, strict=True))
    assert first and last
    paired = _NEEDS.get(last["word"], first["word"]) == first["word"]
    if not paired or bool(first["ms"]) != bool(last["ms"]):
        raise StenellaError(f"{table.path}: if {start!r} and {end!r} are the times, {_ADVICE}")
    return TimeColumns((start, end), 1000 if first["ms"] else 1)


def check_whole_files(table: Table, files: list[str], options: LabelOptions) -> list[str]:
    """For a table with no times: refuse it, or give a note, if other columns may hold them."""
    chosen = filter(None, (options.label_column, options.call_type_column, options.group))
    used = set(map(column_key, (*_KNOWN, *_KNOWN_BANDS, *chosen)))
    unused = [n for n in table.header if n and column_key(n) not in used and _timelike(table, n)]
    rows = Counter(zip(files, table.texts(table.find("channel")), strict=True))
    (file, _), count = rows.most_common(1)[0]
    if unused and count > 1:
        raise StenellaError(
            f"{table.path} has {count} rows for {file} but no times, so each would label the whole "
            f"file. If the times are among {format_list(map(repr, unused), limit=8)}, {_ADVICE}; "
            "if not, add those two columns empty"
        )
    if starts := [name for name in unused if re.match("start|begin|onset", column_key(name))]:
        return [f"Rows label whole files: {starts[0]!r} was not read. For times, {_ADVICE}."]
    return []


def _find(table: Table, usual: tuple[str, ...], words: str) -> str | None:
    if name := table.find(*usual):
        return name
    names = [name for name in table.header if _spelling(name, words) and _timelike(table, name)]
    if len(names) > 1:
        raise StenellaError(
            f"{table.path}: {format_list(map(repr, names))} could each be {usual[0]}; "
            "rename the right one"
        )
    return names[0] if names else None


def _spelling(name: str, words: str) -> re.Match[str] | None:
    return re.fullmatch(_SPELLING.format(words), column_key(name))


def _timelike(table: Table, name: str) -> bool:
    column = table.header.index(name)
    return any(is_number(row[column]) or _CLOCK.fullmatch(row[column]) for row in table.rows)
