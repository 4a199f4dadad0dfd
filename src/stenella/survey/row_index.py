"""Finding the rows of a deployments table that name a path, without trying each row."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Generic, TypeVar

from stenella.text import text_key

_Row = TypeVar("_Row")
_LITERAL_ENDS = re.compile(r"([^*?[]*).*?([^*?\]]*)", re.DOTALL)


class RowIndex(Generic[_Row]):
    """A tree of the rows' paths, with one level for each part. A part may be a pattern."""

    def __init__(self, rows: Iterable[tuple[Path, _Row]] = ()) -> None:
        self._rows: list[_Row] = []
        self._children: dict[str, RowIndex[_Row]] = {}
        # Patterns by their literal start and end, and the lengths that those have.
        self._patterns: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._lengths: set[tuple[int, int]] = set()
        for path, row in rows:
            node = self
            for part in path.parts:
                node = node._child(text_key(part))
            node._rows.append(row)

    def rows_by_depth(self, path: Path) -> list[list[_Row]]:
        """The rows that name a folder above `path` or the path itself, the closest last."""
        found, nodes = [], [self]
        for name in map(text_key, path.parts if self._children else ()):
            nodes = [child for node in nodes for child in node._matching(name)]
            if rows := [row for node in nodes for row in node._rows]:
                found.append(rows)
        return found

    def _child(self, part: str) -> "RowIndex[_Row]":
        if part not in self._children:
            self._children[part] = RowIndex()
            ends = _LITERAL_ENDS.fullmatch(part)
            if ends and ends[1] != part:
                self._patterns[ends[1], ends[2]].append(part)
                self._lengths.add((len(ends[1]), len(ends[2])))
        return self._children[part]

    def _matching(self, name: str) -> Iterator["RowIndex[_Row]"]:
        # Equality counts too, since brackets in a real folder's name are not a pattern.
        ends = ((name[:start], name[len(name) - end :]) for start, end in self._lengths)
        patterns = (pattern for key in ends for pattern in self._patterns.get(key, ()))
        for part in dict.fromkeys([name, *(p for p in patterns if fnmatchcase(name, p))]):
            if part in self._children:
                yield self._children[part]
