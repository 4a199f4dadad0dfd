"""Finding the recordings in files and folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from stenella._typing import PathLike
from stenella.errors import StenellaError
from stenella.paths import absolute, as_paths
from stenella.progress import log

# libsndfile also reads .mat files, but beside recordings those are nearly always data.
SUFFIXES = frozenset(
    {".wav", ".wave", ".wavex", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".aifc"}
    | {".mp3", ".mp2", ".mp1", ".m1a", ".ogg", ".oga", ".opus", ".caf", ".au", ".snd", ".sph"}
    | {".nist", ".sf", ".ircam", ".voc", ".paf", ".pvf", ".avr", ".svx", ".8svx", ".iff", ".sd2"}
    | {".wve", ".xi", ".mpc", ".mpc2k", ".mat4", ".mat5", ".htk", ".sds"}
)
_SYSTEM_FOLDERS = {
    "$recycle.bin",
    "recycler",
    "system volume information",
    "lost+found",
    "__macosx",
    "@eadir",
    "#recycle",
    "#snapshot",
}


def find_recordings(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """List the named files, and the recordings at any depth in the named folders.

    Parameters
    ----------
    paths : path or iterable of paths
        Files, which are listed whatever their suffix, and folders.

    Returns
    -------
    list of pathlib.Path
        Sorted, and each file once however many links lead to it. A SoundTrap `.sud` file is listed
        only if no recording of its name is. A sub-folder that cannot be searched is listed itself,
        and `open_recording` says why.

    Raises
    ------
    StenellaError
        If a path is missing or unreadable, or a folder holds no recording.
    """
    found: dict[str, str] = {}  # From the real path, so that links make no duplicates.
    for path in as_paths(paths):
        try:
            path.stat()  # `realpath(strict=True)` would fail on Windows' virtual drives
            real = _real_path(path)
            files = list(_walk(str(path), real, set())) if path.is_dir() else [(real, str(path))]
        except FileNotFoundError:
            raise StenellaError(f"{path}: no such file or folder") from None
        except OSError as error:
            raise StenellaError(f"{error.filename}: cannot be read ({error.strerror})") from error
        if not files:
            raise StenellaError(f"{path}: no recordings (WAV, FLAC, AIFF, MP3...) in this folder")
        for real, file in files:
            found.setdefault(real, file)
    # With the lowest character as the separator, the order is the same on every system.
    ordered = sorted(found.values(), key=lambda file: file.replace(os.sep, "\0"))
    return _without_converted(list(map(Path, ordered)))


def is_unsearched(path: Path) -> bool:
    """Whether a path from `find_recordings` is a folder that could not be searched."""
    return path.suffix.lower() not in SUFFIXES and os.path.isdir(path)  # noqa: PTH112


def _without_converted(files: list[Path]) -> list[Path]:
    """Leave out the `.sud` files whose recordings are in another folder."""
    if not (packed := [file for file in files if file.name.lower().endswith(".sud")]):
        return files
    stems = {file.stem.lower() for file in files if file.suffix.lower() in SUFFIXES}
    if converted := {file for file in packed if file.stem.lower() in stems}:
        log.info("Passed over .sud files converted into another folder: %d", len(converted))
    return [file for file in files if file not in converted]


def _real_path(path: PathLike) -> str:
    """The path without links, as far as its drive can tell."""
    try:
        return os.path.realpath(path)
    except OSError:
        return str(absolute(path))


def _walk(folder: str, real_folder: str, seen: set[str]) -> Iterator[tuple[str, str]]:
    """The real path and the path as named of each recording. Strings are quicker than Paths."""
    if real_folder in seen:
        return
    seen.add(real_folder)
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if not entry.name.startswith(".")]
    entries.sort(key=lambda entry: (entry.is_symlink(), entry.name))
    names = [_stem_and_suffix(entry.name) for entry in entries]
    converted = {stem for stem, suffix in names if suffix in SUFFIXES}
    prefix = real_folder.rstrip(os.sep) + os.sep
    for entry, (stem, suffix) in zip(entries, names, strict=True):
        real = _real_path(entry.path) if entry.is_symlink() else prefix + entry.name
        if entry.is_dir():
            if entry.name.lower() not in _SYSTEM_FOLDERS:
                try:
                    # Resolved again because a Windows junction is not a symbolic link.
                    yield from _walk(entry.path, _real_path(real), seen)
                except OSError:
                    yield real, entry.path
        elif suffix in SUFFIXES or (suffix == ".sud" and stem not in converted):
            yield real, entry.path


def _stem_and_suffix(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.lower().rpartition(".")
    return stem, dot + suffix
