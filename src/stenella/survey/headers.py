"""Reading the headers of many recordings side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from stenella.audio import Recording, open_recording
from stenella.audio.fingerprint import fingerprint_probes, read_probes
from stenella.audio.likeness import ByteKey, byte_key
from stenella.parallel.workers import Workers, run_safely
from stenella.progress import track
from stenella.survey.failures import CRASHED, describe_failure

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
    byte_key: ByteKey | None = None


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


def _read_batch(paths: list[Path], *, time_format: str | None) -> list[Header]:
    return [_read(path, time_format) for path in paths]


def _read(path: Path, time_format: str | None) -> Header:
    try:
        status = path.stat()
        recording = open_recording(path, time_format=time_format)
        size, probes = status.st_size, read_probes(path, status.st_size)
        fingerprint, key = fingerprint_probes(path, size, probes), byte_key(recording, size, probes)
        return Header(recording, fingerprint, status.st_mtime_ns, byte_key=key)
    except Exception as error:  # whatever is wrong with one file must not end the scan
        return Header(problem=describe_failure(path, error))
