"""Taking charge of a scan's folder: one scan at a time, and no scores lost by accident."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from stenella.errors import StenellaError
from stenella.locks import LockedError, locked
from stenella.model.detector import Detector
from stenella.scanning.storage import layout
from stenella.scanning.storage.layout import LOCK, SCORES, STORE, SUMMARY, detector_file
from stenella.scanning.storage.migration import migrate_model
from stenella.scanning.storage.store import ScoreStore

_WAIT_S = 2  # an open review page takes the lock briefly, to update the tables
_OUTPUTS = (
    *(f"{name}.{suffix}" for name in layout.TABLES for suffix in ("csv", "parquet")),
    *(layout.SELECTIONS, SUMMARY, layout.AUDACITY, STORE, "report.html", "figures"),
)


def check_folder(folder: Path) -> None:
    """Refuse a folder that is not a scan's, if a scan would replace something in it."""
    if folder.exists() and not folder.is_dir():
        raise StenellaError(f"{folder} is a file; a scan needs a folder for its results")
    if (folder / SCORES).exists():
        return
    store = folder / STORE
    just_begun = store.is_dir() and set(store.iterdir()) <= {folder / LOCK}
    for name in _OUTPUTS:
        if (folder / name).exists() and not (name == STORE and just_begun):
            raise StenellaError(
                f"{folder} is not a scan folder, and a scan would replace its {name}; "
                "choose another folder"
            )


@contextmanager
def opened(folder: Path) -> Iterator[ScoreStore]:
    """Lock the folder and open its scores. The system frees the lock however the process ends."""
    (folder / STORE).mkdir(parents=True, exist_ok=True)
    try:
        with locked(folder / LOCK, wait_s=_WAIT_S), closing(ScoreStore(folder)) as store:
            yield store
    except LockedError:
        raise StenellaError(f"Another scan is running in {folder}") from None
    except sqlite3.OperationalError as error:
        advice = "If that is a network drive, keep the results on a local disk instead."
        if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
            advice = "Once there is room, run the command again to resume."
        raise StenellaError(f"{folder / SCORES}: {error}. {advice}") from error
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise StenellaError(f"{folder / SCORES} is damaged; scan into a new folder") from error


def adopt_detectors(
    folder: Path, store: ScoreStore, detectors: Sequence[Detector], *, overwrite: bool
) -> None:
    """Make these the folder's detectors, and keep a copy of each.

    Any can be added. Leaving one out deletes its scores, so that takes `overwrite`.
    """
    dropped = store.digests().difference(detector.info.digest for detector in detectors)
    if dropped and not overwrite:
        raise StenellaError(
            f"{folder} holds a scan by another model. To add to it, name its detectors too; to "
            "replace it, pass `overwrite`; or choose another folder"
        )
    migrate_model(folder)
    copies = {detector_file(folder, detector.info.digest): detector for detector in detectors}
    unused = set((folder / layout.DETECTORS).glob("*.stenella")).difference(copies)
    if dropped:
        (folder / STORE / SUMMARY).unlink(missing_ok=True)  # its tables are not these detectors'
        store.forget(dropped)
        for path in unused:
            path.unlink()
    for path, detector in copies.items():
        if not path.exists():
            detector.save(path)
