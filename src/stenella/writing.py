"""Writing results so that a crash leaves no half file and a spreadsheet runs no formula."""

import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stenella.escaping import escape

if TYPE_CHECKING:
    import pandas as pd

# Cells that a spreadsheet would run. A plain number, such as the label "-1", is harmless.
_FORMULA = r"^([=@\t\r]|[+-](?:.*[^0-9.]))"
_LONG_NAME = 60  # characters, of up to four bytes each
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A name can be too long to add to.
    name = path.name if len(path.name) < _LONG_NAME else zlib.crc32(os.fsencode(path.name))
    scratch = path.with_name(f".{name}.{os.getpid()}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(text: str, path: Path) -> None:
    """Write UTF-8 text with the same line ends on every system, and stray bytes as escapes."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def to_json(record: Any, *, indent: int | None = None) -> str:
    """Strict JSON: no NaN, and a file name's stray bytes spelt as tables spell them."""
    separators = None if indent else (",", ":")
    text = json.dumps(
        record, indent=indent, separators=separators, ensure_ascii=False, allow_nan=False
    )
    # With a single backslash, a JSON reader would turn the escape into a surrogate again.
    return _SURROGATE.sub(lambda match: "\\" + escape(match[0]), text)


def write_json(record: Any, path: Path) -> None:
    """Write `to_json`, indented."""
    write_text(to_json(record, indent=2) + "\n", path)


def write_csv(table: "pd.DataFrame", path: Path, *, separator: str = ",") -> None:
    """Write a UTF-8 table, with an apostrophe before text that looks like a formula."""
    texts = table.select_dtypes(include=["object", "string", "category"])
    safe = table.assign(**{name: _as_text(column) for name, column in texts.items()})
    with replacing(path) as scratch:
        safe.to_csv(scratch, sep=separator, index=False, lineterminator="\n")


def write_parquet(table: "pd.DataFrame", path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:  # Arrow takes only UTF-8 paths
        table.to_parquet(file, index=False)


def _as_text(column: "pd.Series") -> "pd.Series":
    if column.dtype == object:  # unlike a column of strings, it may hold paths and surrogates
        column = column.map(lambda cell: escape(str(cell)), na_action="ignore")
    text = column.astype("string")
    return text.mask(text.str.match(_FORMULA, na=False), "'" + text)
