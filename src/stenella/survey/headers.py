"""Reading the headers of many recordings, and telling a bad file from a missing disk."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from stenella.audio import AudioError, Recording, open_recording
from stenella.audio.fingerprint import fingerprint_file
from stenella.errors import StenellaError
from stenella.parallel.workers import Workers, run_safely
from stenella.progress import track

CRASHED = "reading it crashed the worker process twice"
_MAX_BATCH = 200


@dataclass(frozen=True)
class Header:
    """A file's `recording`, or else the `problem` with it.

    `fingerprint` stays the same when the file is moved or copied.
    """

    recording: Recording | None = None
    fingerprint: str = ""
    modified_ns: int = 0
    problem: str = ""


def read_headers(
    paths: Sequence[Path], workers: Workers, *, time_format: str | None = None
) -> list[Header]:
    """One header for each of the absolute `paths`."""
    step = min(_MAX_BATCH, 1 + len(paths) // (4 * workers.size))
    batches = (list(paths[first : first + step]) for first in range(0, len(paths), step))
    results = run_safely(workers, partial(_read_batch, time_format=time_format), batches)
    pairs = (pair for batch in results for pair in batch)
    headers = dict(track(pairs, "Reading headers", total=len(paths)))
    return [headers[path] or Header(problem=CRASHED) for path in paths]


def describe_failure(path: Path, error: Exception) -> str:
    """Why this one file failed. If its whole folder has gone, the scan stops instead."""
    if isinstance(error, OSError) or isinstance(error.__cause__, OSError):
        _require_folder(path.parent)
    if isinstance(error, AudioError):
        return error.cause
    return " ".join(f"{type(error).__name__}: {error}".split())


def _require_folder(folder: Path) -> None:
    try:
        with os.scandir(folder) as entries:
            there = any(entries)  # a mount point stays behind, empty, when its disk is pulled
    except OSError:
        there = False
    if not there:
        raise StenellaError(
            f"{folder} can no longer be read. Is its disk unplugged, or not mounted on a worker? "
            "Run the same command again to resume."
        )


def _read_batch(paths: list[Path], *, time_format: str | None) -> list[Header]:
    return [_read(path, time_format) for path in paths]


def _read(path: Path, time_format: str | None) -> Header:
    try:
        status = path.stat()
        recording = open_recording(path, time_format=time_format)
        return Header(recording, fingerprint_file(path, status.st_size), status.st_mtime_ns)
    except Exception as error:  # whatever is wrong with one file must not end the scan
        return Header(problem=describe_failure(path, error))
