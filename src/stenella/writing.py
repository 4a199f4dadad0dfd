"""Writing results so that a crash leaves no half file and a spreadsheet runs no formula."""

import filecmp
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stenella.errors import StenellaError
from stenella.escaping import escape
from stenella.progress import log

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
        move_over(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing_but_keeping(path: Path) -> Iterator[Path]:
    """As `replacing`, but an earlier file that differs is kept as NAME.earlier-N."""
    with replacing(path) as scratch:
        yield scratch
        earlier = path.is_file() and path.stat().st_size
        if earlier and not filecmp.cmp(path, scratch, shallow=False):
            set_aside(path, "earlier")


def set_aside(path: Path, word: str) -> None:
    """Rename a file that is about to be replaced to the first free NAME.word-N, and say so."""
    spares = (path.with_stem(f"{path.stem}.{word}-{number}") for number in count(1))
    spare = next(spare for spare in spares if not spare.exists())
    with needing_closed(path):
        path.rename(spare)
    log.warning("The %s %s is kept as %s", word, path, spare.name)


def move_over(source: Path, path: Path) -> None:
    with needing_closed(path):
        source.replace(path)


@contextmanager
def needing_closed(path: Path) -> Iterator[None]:
    """On Windows, a file that is open in a program such as Excel cannot be moved or replaced."""
    try:
        yield
    except PermissionError:
        raise StenellaError(
            f"{path} cannot be replaced. If another program has it open, close it there, and run "
            "the command again."
        ) from None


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
    formulas = text.str.match(_FORMULA, na=False)
    return text.mask(formulas, "'" + text) if formulas.any() else text
