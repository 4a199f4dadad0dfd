"""Reaching the recordings of a finished scan, which may have moved since."""

import re
from pathlib import Path

import numpy as np

from stenella._typing import PathLike
from stenella.audio import Recording, find_recordings, open_recording
from stenella.audio.fingerprint import fingerprint_at, moved
from stenella.errors import StenellaError
from stenella.escaping import escape, unescaped_path
from stenella.formats.verdicts import VerdictStore
from stenella.scanning.result import ScanResult


class MovedError(StenellaError):
    """A recording is not where it was last seen."""


class RecordingLocator:
    """The files that were scanned, and no others. A `file` is a position in `scan.files`."""

    def __init__(self, scan: ScanResult) -> None:
        self._folder, self._store = scan.folder, VerdictStore(scan.folder)
        rows = np.flatnonzero(scan.files["seconds_scanned"] > 0)
        files, places = scan.files.iloc[rows], self._store.places()
        self.fingerprints: dict[int, str] = dict(
            zip(rows.tolist(), files["fingerprint"], strict=True)
        )
        self._paths = dict(zip(files["fingerprint"], files["path"], strict=True)) | places

    def path(self, file: int) -> Path:
        """Where the file was last seen."""
        if file not in self.fingerprints:
            raise StenellaError("That is not a recording of this scan")
        return unescaped_path(self._paths[self.fingerprints[file]])

    def at_hand(self, file: int) -> bool:
        return fingerprint_at(self.path(file)) == self.fingerprints[file]

    def moved(self, file: int) -> MovedError:
        return MovedError(moved(self.path(file), self._folder))

    def open(self, file: int) -> Recording:
        if not self.at_hand(file):
            raise self.moved(file)
        return open_recording(self.path(file))

    def look_in(self, folder: PathLike) -> int:
        """Find recordings by name and content at any depth, remember them, and say how many."""
        wanted = set(self.fingerprints.values())
        # The scan may have been made on a system with the other kind of slash.
        names = {re.split(r"/|\\(?!udc[89a-f])", escape(self._paths[key]))[-1] for key in wanted}
        paths = (path for path in find_recordings([folder]) if escape(path.name) in names)
        seen = {fingerprint_at(path): str(path.absolute()) for path in paths}
        found = {key: seen[key] for key in wanted if key in seen}
        if not found:
            raise StenellaError(
                f"{folder} holds none of this scan's recordings. They must keep their names."
            )
        self._store.note_places(found)
        self._paths |= found
        return len(found)
