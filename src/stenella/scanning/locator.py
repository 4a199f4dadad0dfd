"""Reaching the recordings of a finished scan, which may have moved since."""

import re
from pathlib import Path

from stenella._typing import PathLike
from stenella.audio import Recording, find_recordings, open_recording
from stenella.audio.fingerprint import fingerprint_at, moved
from stenella.errors import StenellaError
from stenella.escaping import escape, unescaped_path
from stenella.formats.verdicts import VerdictStore
from stenella.progress import track
from stenella.scanning.result import ScanResult


class MovedError(StenellaError):
    """A recording is not where it was last seen.

    Attributes
    ----------
    path : Path
        Where it was last seen.
    """

    code = "recording_moved"
    path: Path


class RecordingLocator:
    """Opens the files that were scanned, and no others.

    Attributes
    ----------
    fingerprints : dict
        The fingerprint of each of those files, by `file_id`.
    """

    def __init__(self, scan: ScanResult) -> None:
        self._folder, self._store = scan.folder, VerdictStore(scan.folder)
        files = scan.files[scan.files["seconds_scanned"] > 0]
        self.fingerprints: dict[int, str] = files["fingerprint"].to_dict()
        self._paths = dict(zip(files["fingerprint"], files["path"], strict=True))
        self._paths |= self._store.recording_paths()

    def path(self, file_id: int) -> Path:
        """Where the file was last seen."""
        if file_id not in self.fingerprints:
            raise StenellaError("That is not a recording of this scan")
        return unescaped_path(self._paths[self.fingerprints[file_id]])

    def has_moved(self, file_id: int) -> bool:
        """Whether the file is gone from `path`, or has other content."""
        return fingerprint_at(self.path(file_id)) != self.fingerprints[file_id]

    def moved_error(self, file_id: int) -> MovedError:
        error = MovedError(moved(self.path(file_id), self._folder))
        error.path = self.path(file_id)
        return error

    def open(self, file_id: int) -> Recording:
        if self.has_moved(file_id):
            raise self.moved_error(file_id)
        return open_recording(self.path(file_id))

    def look_in(self, folder: PathLike) -> int:
        """Find recordings by name and content at any depth, remember them, and say how many."""
        wanted = set(self.fingerprints.values())
        # The scan may have been made on a system with the other kind of slash.
        names = {re.split(r"/|\\(?!udc[89a-f])", escape(self._paths[key]))[-1] for key in wanted}
        paths = [path for path in find_recordings([folder]) if escape(path.name) in names]
        seen = {fingerprint_at(path): str(path.absolute()) for path in track(paths, "Finding")}
        found = {key: seen[key] for key in wanted if key in seen}
        if not found:
            raise StenellaError(
                f"{folder} holds none of this scan's recordings. They must keep their names."
            )
        self._store.save_recording_paths(found)
        self._paths |= found
        return len(found)
