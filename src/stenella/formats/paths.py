"""Paths in the cells of a table, which may have been written on another system."""

import os
import unicodedata
from pathlib import Path

from stenella.escaping import unescaped_path
from stenella.paths import absolute


def resolve_path(cell: str, table: Path) -> Path:
    """The absolute path that `cell` names, in the first spelling that exists.

    A relative path starts at the table's folder. Windows writes backslashes, macOS decomposes
    accents, and Stenella's own tables escape names that are not UTF-8.
    """
    slashed = cell.replace("\\", "/")
    spellings = [slashed, cell, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))]
    paths = (unescaped_path(absolute(table.parent / spelling)) for spelling in spellings)
    # Unlike Path.exists, this is False for a name that is too long or holds a NUL.
    return next(filter(os.path.exists, paths), absolute(table.parent / slashed))
