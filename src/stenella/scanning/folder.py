"""The scan folder: one scan at a time, one model, and no harm to files that a person made."""

import hashlib
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from stenella.errors import StenellaError
from stenella.model import Model, model_digest, save_model
from stenella.progress import log
from stenella.scanning.store import ScoreStore
from stenella.text import printable

STORE = "store"
SUMMARY = "scan.json"
MODEL = "model.stenella"
AUDACITY = "audacity"
SELECTIONS = "selections.txt"
TABLES = ("files", "detections", "encounters", "presence", "recorders", "gaps")
_JOURNAL = "scores.sqlite"
_LOCK = "scan.lock"
_WAIT_S = 2  # an open review page takes the lock briefly, to update the tables
_OUTPUTS = (
    *(f"{name}.{suffix}" for name in TABLES for suffix in ("csv", "parquet")),
    *(SELECTIONS, SUMMARY, AUDACITY, STORE, "report.html", "figures"),
)


def check_folder(folder: Path) -> None:
    """Refuse a folder that is not a scan's, if a scan would replace something in it."""
    if folder.exists() and not folder.is_dir():
        raise StenellaError(f"{folder} is a file; a scan needs a folder for its results")
    store = folder / STORE
    if (store / _JOURNAL).exists():
        return
    just_begun = store.is_dir() and {path.name for path in store.iterdir()} <= {_LOCK}
    for name in _OUTPUTS:
        if (folder / name).exists() and not (name == STORE and just_begun):
            raise StenellaError(
                f"{folder} is not a scan folder, and a scan would replace its {name}; "
                "choose another folder"
            )


@contextmanager
def opened(folder: Path) -> Iterator[ScoreStore]:
    """Lock the folder and open its journal. The system frees the lock however the process ends."""
    store = folder / STORE
    store.mkdir(parents=True, exist_ok=True)
    try:
        with (
            FileLock(store / _LOCK, timeout=_WAIT_S),
            closing(ScoreStore(store / _JOURNAL)) as journal,
        ):
            yield journal
    except Timeout:
        raise StenellaError(f"Another scan is running in {folder}") from None
    except sqlite3.OperationalError as error:
        raise StenellaError(
            f"{store / _JOURNAL}: {error}. Once there is room, run the command again to resume."
        ) from error
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise StenellaError(f"{store / _JOURNAL} is damaged; scan into a new folder") from error


def adopt_model(folder: Path, journal: ScoreStore, model: Model, *, overwrite: bool) -> str:
    """Make `model` the folder's model, keeping a copy of it, and return its digest."""
    digest, earlier, copy = model_digest(model), journal.model_digest(), folder / STORE / MODEL
    if earlier not in (None, digest) and not overwrite:
        raise StenellaError(
            f"{folder} holds a scan by another model; choose another folder, "
            "or pass --overwrite to replace that scan"
        )
    if earlier != digest:
        (folder / STORE / SUMMARY).unlink(missing_ok=True)  # its tables are not this model's
        journal.start_afresh(digest)
        copy.unlink(missing_ok=True)
    if not copy.exists():
        save_model(model, copy)
    return digest


@contextmanager
def publishing(folder: Path, journal: ScoreStore, *, whole: bool = True) -> Iterator[Path]:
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
        _require_closed(folder, shown)
        journal.note_written(_digest(staging, name) for name in shown)
        if whole:
            _remove_outdated(folder, shown, journal.written())
        _keep_edited(folder, shown, journal.written())
        summary = Path(STORE, SUMMARY)  # it vouches for the stored tables, so it comes last
        if summary in names:
            (folder / summary).unlink(missing_ok=True)
        for name in sorted(names, key=summary.__eq__):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def set_aside(path: Path, word: str) -> Path:
    """Rename a file to the first free NAME.word-N, which is returned."""
    spares = (path.with_stem(f"{path.stem}.{word}-{number}") for number in count(1))
    return path.rename(next(spare for spare in spares if not spare.exists()))


def _require_closed(folder: Path, names: list[Path]) -> None:
    """On Windows, a table that is open in Excel cannot be replaced. Find out before any is."""
    for name in names:
        try:
            with suppress(FileNotFoundError):
                (folder / name).open("r+b").close()
        except PermissionError:
            raise StenellaError(
                f"{folder / name} cannot be replaced. Close it, and run the command again."
            ) from None


def _remove_outdated(folder: Path, names: list[Path], ours: set[str]) -> None:
    for name in {Path(entry.partition(" ")[2]) for entry in ours} - set(names):
        if (folder / name).is_file() and _digest(folder, name) in ours:
            (folder / name).unlink()


def _keep_edited(folder: Path, names: list[Path], ours: set[str]) -> None:
    for name in names:
        path = folder / name
        if path.exists() and _digest(folder, name) not in ours:
            spare = set_aside(path, "edited")
            log.warning("%s had been edited, and is kept as %s", path, spare.name)


def _digest(folder: Path, name: Path) -> str:
    """A hash of the file, a space, and its name."""
    with (folder / name).open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()} {printable(name.as_posix())}"
