"""Paths as tables and users give them."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from stenella._typing import PathLike
from stenella.text import printable

_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


def absolute(path: PathLike) -> Path:
    """The full path with links kept, since a link's own name and folder can carry its label."""
    return Path(os.path.normpath(Path(path).absolute()))


def on_disk(written: str) -> Path:
    """The file behind a path that `printable` wrote, whose name may not be UTF-8."""
    raw = _unescaped(written)
    return Path(raw if raw != written and os.path.lexists(raw) else written)


def shared_start(ours: Iterable[str], theirs: Iterable[str]) -> int:
    """How many leading parts two paths have in common."""
    return sum(takewhile(bool, map(str.__eq__, ours, theirs)))


def beside(table: Path, written: str) -> Path:
    """Where a path in `table` points, also if it was written on Windows or macOS."""
    slashed = written.replace("\\", "/")
    spellings = [slashed, written, *(unicodedata.normalize(f, slashed) for f in ("NFC", "NFD"))]
    spellings.append(_unescaped(written))
    paths = (absolute(table.parent / spelling) for spelling in spellings)
    # Unlike Path.exists, this is False for a name that is too long or holds a NUL.
    return next(filter(os.path.exists, paths), absolute(table.parent / slashed))


def _unescaped(written: str) -> str:
    return _ESCAPED_BYTE.sub(lambda match: chr(int(match[1], 16)), written)


def folder_names(folders: set[Path]) -> dict[Path, str]:
    """Each folder's name or, where names repeat, as much of its path as tells them apart."""
    names: dict[Path, str] = {}
    depth = 1
    while folders:
        tails = {folder: "/".join(folder.parts[-depth:]) for folder in folders}
        uses = Counter(tails.values())
        names |= {folder: printable(tail) for folder, tail in tails.items() if uses[tail] == 1}
        folders, depth = folders - names.keys(), depth + 1
    return names
