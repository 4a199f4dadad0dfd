"""Checks, made before any long work, that an output can be written and destroys nothing."""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from stenella.errors import StenellaError


def check_output_file(path: Path, *, ours: Callable[[Path], bool], kind: str) -> None:
    """Refuse a `path` that holds anything but an earlier output of the same `kind`."""
    if path.is_dir():
        raise StenellaError(f"{path} is a folder; name a file for the {kind}")
    if path.is_file() and path.stat().st_size and not ours(path):
        raise StenellaError(f"{path} exists and is not a Stenella {kind}; choose another name")
    _check_writable(path.parent)


def check_output_folder(folder: Path, *, record: str, names: Iterable[str], kind: str) -> None:
    """Refuse a `folder` with one of `names` in it, unless Stenella wrote its JSON `record`."""
    _check_writable(folder)
    taken = [name for name in (record, *names) if (folder / name).exists()]
    if taken and not _is_record(folder / record):
        raise StenellaError(
            f"{folder / taken[0]} exists and is not from an earlier {kind}; choose another folder"
        )


def _is_record(path: Path) -> bool:
    try:
        return "format_version" in json.loads(path.read_bytes())
    except (OSError, ValueError, TypeError):
        return False


def _check_writable(folder: Path) -> None:
    nearest = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if path.exists()
    )
    if not nearest.is_dir():
        raise StenellaError(f"{nearest} is a file, not a folder")
    if not os.access(nearest, os.W_OK):
        raise StenellaError(f"{nearest} cannot be written to")
