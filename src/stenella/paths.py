"""General helpers for paths."""

import os
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from stenella._typing import PathLike


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """One path or several, as a list."""
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def absolute(path: PathLike) -> Path:
    """The full path. Links are not resolved, since a link's name or folder can be its label."""
    full = os.path.abspath(path)  # noqa: PTH100
    return path if isinstance(path, Path) and str(path) == full else Path(full)


def common_prefix_length(first: Iterable[str], second: Iterable[str]) -> int:
    """How many leading parts two paths have in common."""
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def folder_names(folders: set[Path]) -> dict[Path, str]:
    """Each folder's name or, where names repeat, as much of its path as tells them apart."""
    names: dict[Path, str] = {}
    depth = 1
    while folders:
        tails = {folder: "/".join(folder.parts[-depth:]) for folder in folders}
        uses = Counter(tails.values())
        names |= {folder: tail for folder, tail in tails.items() if uses[tail] == 1}
        folders, depth = folders - names.keys(), depth + 1
    return names
