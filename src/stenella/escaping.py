r"""File names that are not UTF-8.

Python holds each stray byte of such a name as a lone surrogate, which UTF-8 text, pandas strings,
Parquet and SQLite all refuse. Paths and messages keep their surrogates until they are written or
enter a table, where they become escapes such as `caf\udce9.wav`.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


def escape(name: str | PurePath) -> str:
    """`name` as valid UTF-8 text. Text that is valid already stays as it is."""
    text = str(name)
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode("utf-8")


def escaped_table(
    rows: Iterable[Mapping[str, object]], columns: Sequence[str] | None = None
) -> "pd.DataFrame":
    """A DataFrame of `rows`, in which every string and path is escaped text."""
    import pandas as pd  # worker processes import this module, and do without pandas

    records = [
        {
            column: escape(cell) if isinstance(cell, (str, PurePath)) else cell
            for column, cell in row.items()
        }
        for row in rows
    ]
    return pd.DataFrame(records, columns=columns)


def unescaped_path(cell: str | PurePath) -> Path:
    """The file that a table's cell names. Escapes are undone only if that finds a file."""
    written = os.fspath(cell)
    raw = _ESCAPED_BYTE.sub(lambda match: chr(int(match[1], 16)), written)
    return Path(raw if raw != written and os.path.lexists(raw) else written)
