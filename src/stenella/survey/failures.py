"""Saying why a file failed, and telling a bad file from a missing disk."""

import os
from pathlib import Path

from stenella.audio import AudioError
from stenella.errors import StenellaError

CRASHED = "reading it crashed the worker process twice"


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
            present = any(entries)  # a mount point stays behind, empty, when its disk is pulled
    except OSError:
        present = False
    if not present:
        raise StenellaError(
            f"{folder} can no longer be read. Is its disk unplugged, or not mounted on a worker? "
            "Run the same command again to resume."
        )
