"""Numbers with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable

_MISSING = {"", "na", "nan", "n/a"}
_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?", re.IGNORECASE)
_DECIMAL_OR_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_CLEAR_THOUSANDS = re.compile(r"[+-]?\d{1,3}(?=([., ]))(?:\1\d{3})+(?:(?!\1)[.,]\d+|(?<= ...))")


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or says so as R and spreadsheets do."""
    return text.casefold() in _MISSING


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def parse_number(text: str, table_mark: Callable[[], str | None]) -> float:
    """Read a cell. `table_mark` gives the table's decimal mark, and is asked only about 1,234.

    The message of a ValueError completes "... which".
    """
    if is_missing(text):
        return math.nan
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if grouped := _CLEAR_THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    elif (unclear := _DECIMAL_OR_THOUSANDS.fullmatch(text)) and unclear[1] != (table_mark() or "."):
        raise ValueError("could be a decimal or thousands; write it without a thousands separator")
    if not is_number(text) or not math.isfinite(number := float(text.replace(",", "."))):
        raise ValueError("is not a number")
    return number


def decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The decimal mark that a table's unambiguous numbers show; None if they do not settle it."""
    marks: set[str] = set()
    unclear_marks: set[str] = set()
    for cell in filter(is_number, cells):
        seen = unclear_marks if _DECIMAL_OR_THOUSANDS.fullmatch(cell) else marks
        seen.update(mark for mark in ".," if mark in cell)
    if not marks and separator == ";" and unclear_marks == {","}:
        return ","  # spreadsheets turn to semicolons because the comma is their decimal mark
    return marks.pop() if len(marks) == 1 else None
