"""Recognising a recording's file wherever it is now."""

import hashlib
import os
from pathlib import Path

_PROBE_BYTES = 4096


def fingerprint_file(path: Path, size: int) -> str:
    """A hash of the name, the size and three pieces. Hashing the whole file would be slow."""
    return fingerprint_probes(path, size, read_probes(path, size))


def read_probes(path: Path, size: int) -> list[bytes]:
    """The first, middle and last few kilobytes of a file."""
    probes = []
    with path.open("rb", buffering=0) as file:
        for offset in (0, size // 2, max(0, size - _PROBE_BYTES)):
            file.seek(offset)
            probes.append(file.read(_PROBE_BYTES))
    return probes


def fingerprint_probes(path: Path, size: int, probes: list[bytes]) -> str:
    """`fingerprint_file`, where the file's `probes` have been read already."""
    lead = os.fsencode(f"{path.name}/{size}")
    return hashlib.blake2b(b"".join([lead, *probes]), digest_size=12).hexdigest()


def moved(path: Path, scan_folder: Path) -> str:
    """What to tell someone whose recording is no longer at `path`."""
    return (
        f"{path} has moved or changed since the scan. Say where the recordings are now: "
        f"stenella review {scan_folder} --recordings FOLDER"
    )


def fingerprint_at(path: Path) -> str | None:
    """The fingerprint of the file at `path`, if one can be read there."""
    try:
        return fingerprint_file(path, path.stat().st_size)
    except OSError:
        return None
