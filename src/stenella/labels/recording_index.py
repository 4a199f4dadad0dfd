"""The recordings that a dataset can draw on, and which of them a table means."""

import math
import os
import re
from bisect import insort
from collections import defaultdict
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path, PureWindowsPath

from stenella.audio import AudioError, Recording, check_time_format, open_recording
from stenella.errors import StenellaError
from stenella.paths import common_prefix_length
from stenella.text import format_list, text_key


class RecordingIndex:
    """Opens each recording once, and keeps the failures."""

    def __init__(self, time_format: str | None = None) -> None:
        if time_format:
            check_time_format(time_format)
        self.time_format = time_format
        self.names: dict[Path, str] = {}  # each file as the user would name it
        self.failures: list[tuple[str, str]] = []
        self._opened: dict[Path, Recording | None] = {}
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        self._by_folder: dict[Path, list[Path]] = defaultdict(list)
        self._below: dict[tuple[str, tuple[str, ...]], list[Path]] = defaultdict(list)
        self._starts_s: dict[Path, dict[Path, float]] = {}

    def add(self, path: Path, name: str) -> None:
        if path not in self.names:
            self.names[path] = name
            stem = text_key(path.stem)
            self._by_stem[stem].append(path)
            for depth in range(len(path.parts)):
                self._below[stem, path.parts[:depth]].append(path)
            self._starts_s.pop(path.parent, None)
            insort(self._by_folder[path.parent], path)

    def open(self, path: Path) -> Recording | None:
        """The recording, or None if it cannot be read, which is then listed as a failure."""
        if path not in self._opened:
            self._opened[path] = None
            try:
                recording = open_recording(path, time_format=self.time_format)
                if not recording.frames:
                    raise AudioError(path, "it holds no audio")
                self._opened[path] = recording
            except AudioError as error:
                self.failures.append((self.names[path], str(error)))
        return self._opened[path]

    def duration_s(self, path: Path) -> float:
        """The length of a recording, or NaN if it cannot be read."""
        recording = self.open(path)
        return recording.duration_s if recording else math.nan

    def starts_s(self, folder: Path) -> dict[Path, float]:
        """Where each recording in a folder starts, if they are played in order of name."""
        if folder not in self._starts_s:
            paths = self._by_folder[folder]
            running = accumulate(map(self.duration_s, paths), initial=0.0)
            self._starts_s[folder] = dict(zip(paths, running, strict=False))
        return self._starts_s[folder]

    def neighbours(self, path: Path) -> list[Path]:
        """The recordings in the same folder as `path`, in order of name."""
        return self._by_folder[path.parent]

    def named(self, written: str, table: Path) -> Path | None:
        """The recording that a table names, perhaps by its path on another computer."""
        wanted = PureWindowsPath(text_key(written))  # which reads both kinds of slash
        stem = wanted.stem if wanted.stem in self._by_stem else wanted.name
        alike = self._by_stem.get(stem, []) if wanted.parent.parts else self._nearest(stem, table)
        # The suffix may differ, since WAV files are often packed as FLAC after annotation.
        scores = {
            path: (
                common_prefix_length(
                    map(text_key, reversed(path.parent.parts)), reversed(wanted.parent.parts)
                ),
                common_prefix_length(path.parent.parts, table.parent.parts),
                path.suffix.casefold() == wanted.suffix,
            )
            for path in alike
        }
        if not scores and Path(written).is_absolute() and os.path.isfile(written):  # noqa: PTH113
            self.add(Path(written), written)
            return Path(written)
        return self._best(scores, table)

    def by_stem(self, table: Path) -> Path | None:
        """The recording with the longest stem that begins the table's name, in whole words."""
        matches = self.stem_matches(table)
        nearest = self._nearest(text_key(matches[0].stem), table) if matches else []
        return self._best({path: (-len(path.parts),) for path in nearest}, table)

    def stem_matches(self, table: Path) -> list[Path]:
        """The recordings that `by_stem` chooses from."""
        name = text_key(table.name)
        stems = [name[: match.start()] for match in re.finditer(r"[\W_]", name)]
        return next(filter(None, map(self._by_stem.get, reversed(stems))), [])

    def pair(self, table: Path) -> Path:
        """As `by_stem`, for a table that has no other way to name its recording."""
        if (path := self.by_stem(table)) is None:
            raise StenellaError(
                f"{table} has no recording. Start its name with the recording's, "
                "and give the recordings' folder too if it is elsewhere"
            )
        return path

    def _nearest(self, stem: str, table: Path) -> list[Path]:
        """The recordings of this stem that share the most folders with the table."""
        folders = (table.parts[:depth] for depth in reversed(range(len(table.parts))))
        return next(filter(None, (self._below.get((stem, folder)) for folder in folders)), [])

    def _best(self, scores: Mapping[Path, tuple[int, ...]], table: Path) -> Path | None:
        top = max(scores.values(), default=None)
        best = [path for path, score in scores.items() if score == top]
        if len(best) > 1:
            raise StenellaError(
                f"{table} could belong to any of {format_list(self.names[path] for path in best)}. "
                "Put it in a folder with its own recording only"
            )
        return best[0] if best else None
