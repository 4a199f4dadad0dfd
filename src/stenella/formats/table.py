"""Tables as people and spreadsheets save them: the one reader behind every format."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from stenella.errors import StenellaError
from stenella.formats.numbers import decimal_mark, parse_number
from stenella.text import format_list, text_key

MAX_TABLE_MB = 100
_SEPARATORS = "\t,;"
_HEADER_WITHIN_LINES = 30
_GUARDED_FORMULA = re.compile(r"^'(?=[=@+\-\t\r])")  # as `write_csv` leaves it


class EncodingError(StenellaError):
    """Raised with the path of a file that is not UTF-8 text."""

    def __str__(self) -> str:
        return f"{self.args[0]} is not UTF-8 text. Save it as 'CSV UTF-8'"


def column_key(name: str) -> str:
    """A key that is the same for `start_s`, `Start (s)` and R's `Start..s.`."""
    return re.sub(r"[\W_]", "", text_key(name))


@dataclass
class Table:
    """Cells as text. Columns are found whatever their letter case and punctuation."""

    path: Path
    header: list[str]
    rows: list[list[str]]  # each as long as the header
    lines: list[int]  # where each row starts in the file, from 1
    separator: str

    def where(self, index: int) -> str:
        return f"{self.path}, row {self.lines[index]}"

    def error(self, index: int, problem: str) -> StenellaError:
        return StenellaError(f"{self.where(index)}: {problem}")

    def find(self, *names: str) -> str | None:
        """The header's spelling of the first of `names` that it has."""
        spellings = {column_key(name): name for name in reversed(self.header) if name}
        return next((spellings[key] for key in map(column_key, names) if key in spellings), None)

    def require(self, name: str) -> str:
        """The header's spelling of a column that must be there."""
        if (found := self.find(name)) is None:
            columns = format_list(filter(None, self.header), limit=20)
            raise StenellaError(f"{self.path} has no column {name!r}. It has: {columns}")
        return found

    def texts(self, column: str | None) -> list[str]:
        """A column's cells, which are all empty if `column` is None."""
        if column is None:
            return [""] * len(self.rows)
        key = column_key(column)
        first, *duplicates = (i for i, name in enumerate(self.header) if column_key(name) == key)
        for index, row in enumerate(self.rows if duplicates else []):
            if any(row[other] not in ("", row[first]) for other in duplicates):
                raise self.error(index, f"two columns are named {column!r}, and they differ")
        return [row[first] for row in self.rows]

    def numbers(self, column: str | None, *, required: bool = False) -> list[float]:
        """A column's numbers, with NaN for those that are missing."""
        numbers = []
        for index, text in enumerate(self.texts(column)):
            try:
                numbers.append(parse_number(text, lambda: self._decimal_mark))
            except ValueError as problem:
                raise self.error(index, f"{column} is {text!r}, which {problem}") from None
            if required and math.isnan(numbers[-1]):
                raise self.error(index, f"{column} has no value")
        return numbers

    @cached_property
    def _decimal_mark(self) -> str | None:
        return decimal_mark((cell for row in self.rows for cell in row), self.separator)


def read_table(path: Path, *required: Sequence[str]) -> Table:
    """Read the table under the first line that names each required column, by any of its names."""
    lines = read_lines(path)
    found = find_header(lines, *required)
    if found is None:
        wanted = " and ".join(repr(names[0]) for names in required)
        first = next((line.strip() for line in lines if line.strip()), None)
        seen = f"Its first line is {first[:80]!r}" if first else "The file is empty"
        raise StenellaError(f"{path} has no header row with {wanted}. {seen}")
    start, separator = found
    (_, header), *records = _records(path, lines, start, separator)
    table = Table(path, header, [], [line for line, _ in records], separator)
    for index, (_, cells) in enumerate(records):
        if any(cells[len(header) :]):
            problem = f"more cells than the header's {len(header)}; look for a stray {separator!r}"
            raise table.error(index, problem)
        table.rows.append((cells + [""] * len(header))[: len(header)])
    return table


def read_lines(path: Path, *, characters: int | None = None) -> list[str]:
    """The lines of a UTF-8 file of at most `MAX_TABLE_MB`, or of any file's first `characters`."""
    try:
        if characters is None and path.stat().st_size > MAX_TABLE_MB * 1_000_000:
            raise StenellaError(f"{path} is over the limit of {MAX_TABLE_MB} MB for a table")
        with path.open(encoding="utf-8-sig") as file:
            return file.read(characters).split("\n")
    except UnicodeDecodeError:
        raise EncodingError(path) from None
    except OSError as error:
        raise StenellaError(f"Cannot read {path}: {error.strerror}") from None


def find_header(lines: Sequence[str], *required: Sequence[str]) -> tuple[int, str] | None:
    """The index and separator of the first line that names all the required columns."""
    wanted = [set(map(column_key, names)) for names in required]
    for index, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            keys = set(map(column_key, line[:20_000].split(separator)))
            if all(keys & names for names in wanted):
                return index, separator
    return None


def split_tabs(line: str) -> list[str]:
    """Raven and Audacity never quote, so a lone quotation mark must not swallow later rows."""
    cells = [cell.strip() for cell in line.split("\t")]
    return [
        cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
        for cell in cells
    ]


def _records(
    path: Path, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that holds something."""
    rows = (
        enumerate(map(split_tabs, lines[start:]), start + 1)
        if separator == "\t"
        else _quoted(path, lines, start, separator)
    )
    for number, cells in rows:
        cleaned = [_GUARDED_FORMULA.sub("", cell.strip()) for cell in cells]
        if any(cleaned):
            yield number, cleaned


def _quoted(
    path: Path, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    ended = (line.rstrip(" ") + "\n" for line in lines[start:])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise StenellaError(f"{path}, row {number}: check the quotation marks ({error})") from None
