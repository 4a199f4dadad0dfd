"""The recordings that a dataset can draw on, and which of them a table means."""

import os
import re
from bisect import insort
from collections import defaultdict
from collections.abc import Mapping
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
        self._time_format = time_format
        self.names: dict[Path, str] = {}  # each file as the user would name it
        self.failures: list[tuple[str, str]] = []
        self._opened: dict[Path, Recording | None] = {}
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        self._by_folder: dict[Path, list[Path]] = defaultdict(list)

    def add(self, path: Path, name: str) -> None:
        if path not in self.names:
            self.names[path] = name
            self._by_stem[text_key(path.stem)].append(path)
            insort(self._by_folder[path.parent], path)

    def open(self, path: Path) -> Recording | None:
        """The recording, or None if it cannot be read, which is then listed as a failure."""
        if path not in self._opened:
            self._opened[path] = None
            try:
                recording = open_recording(path, time_format=self._time_format)
                if not recording.frames:
                    raise AudioError(path, "it holds no audio")
                self._opened[path] = recording
            except AudioError as error:
                self.failures.append((self.names[path], str(error)))
        return self._opened[path]

    def neighbours(self, path: Path) -> list[Path]:
        """The recordings in the same folder as `path`, in order of name."""
        return self._by_folder[path.parent]

    def named(self, written: str, table: Path) -> Path | None:
        """The recording that a table names, perhaps by its path on another computer."""
        wanted = PureWindowsPath(text_key(written))  # which reads both kinds of slash
        # The suffix may differ, since WAV files are often packed as FLAC after annotation.
        scores = {
            path: (
                common_prefix_length(
                    map(text_key, reversed(path.parent.parts)), reversed(wanted.parent.parts)
                ),
                common_prefix_length(path.parent.parts, table.parent.parts),
                path.suffix.casefold() == wanted.suffix,
            )
            for path in self._by_stem.get(wanted.stem) or self._by_stem.get(wanted.name, [])
        }
        if not scores and Path(written).is_absolute() and os.path.isfile(written):  # noqa: PTH113
            self.add(Path(written), written)
            return Path(written)
        return self._best(scores, table)

    def by_stem(self, table: Path) -> Path | None:
        """The recording with the longest stem that begins the table's name, in whole words."""
        scores = {
            path: (common_prefix_length(path.parent.parts, table.parent.parts), -len(path.parts))
            for path in self.stem_matches(table)
        }
        return self._best(scores, table)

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

    def _best(self, scores: Mapping[Path, tuple[int, ...]], table: Path) -> Path | None:
        top = max(scores.values(), default=None)
        best = [path for path, score in scores.items() if score == top]
        if len(best) > 1:
            raise StenellaError(
                f"{table} could belong to any of {format_list(self.names[path] for path in best)}. "
                "Put it in a folder with its own recording only"
            )
        return best[0] if best else None
