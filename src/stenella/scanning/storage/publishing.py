"""Replacing a scan's outputs all at once, with no harm to files that a person has edited."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stenella.scanning.storage.layout import STORE, SUMMARY
from stenella.scanning.storage.store import ScoreStore
from stenella.writing import move_over, needing_closed, set_aside


@contextmanager
def publishing(folder: Path, store: ScoreStore, *, whole: bool = True) -> Iterator[Path]:
    """Yield an empty folder, whose files move into `folder` once all are written.

    An earlier output that somebody has edited, as Raven users do, is kept under another name.
    Earlier outputs that nothing replaces are removed, if the new ones are a `whole` scan.
    """
    staging = folder / STORE / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        yield staging
        names = sorted(path.relative_to(staging) for path in staging.rglob("*") if path.is_file())
        shown = [name for name in names if name.parts[0] != STORE]
        for name in shown:  # find a file that is held open before any is replaced
            with needing_closed(folder / name), suppress(FileNotFoundError):
                (folder / name).open("r+b").close()
        store.note_written(_hash(staging, name) for name in shown)
        if whole:
            _remove_outdated(folder, shown, store.written())
        _keep_edited(folder, shown, store.written())
        summary = Path(STORE, SUMMARY)  # it marks the stored tables as complete, so it comes last
        if summary in names:
            (folder / summary).unlink(missing_ok=True)
        for name in sorted(names, key=summary.__eq__):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            move_over(staging / name, folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _remove_outdated(folder: Path, names: list[Path], ours: set[str]) -> None:
    for name in {Path(entry.partition(" ")[2]) for entry in ours} - set(names):
        if (folder / name).is_file() and _hash(folder, name) in ours:
            (folder / name).unlink()


def _keep_edited(folder: Path, names: list[Path], ours: set[str]) -> None:
    for name in names:
        path = folder / name
        if path.exists() and _hash(folder, name) not in ours:
            set_aside(path, "edited")


def _hash(folder: Path, name: Path) -> str:
    """A hash of the file, a space, and its name."""
    with (folder / name).open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()} {name.as_posix()}"
