"""The SQLite file that keeps a scan's embeddings, shortened to a byte for each of 128 numbers.

It holds one index for each embedder. It is a cache: all of it can be made again from the audio.
"""

import io
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints
from stenella.databases import transaction
from stenella.errors import StenellaError
from stenella.model.heads import directions
from stenella.scanning.storage.layout import STORE

NUMBERS = 128
_FILE = Path(STORE, "embeddings.sqlite")
_BYTE = 127
_WINDOW = np.dtype([("channel", "<u2"), ("start_s", "<f8")])
_MIN_SCALE = 0.1  # of the mean: a number that barely varies is not blown up
_FETCHED_ROWS = 32
_FORMAT_1 = """
CREATE TABLE IF NOT EXISTS basis (digest TEXT, arrays BLOB);
CREATE TABLE IF NOT EXISTS whole (fingerprint TEXT PRIMARY KEY, done INTEGER);
CREATE TABLE IF NOT EXISTS windows (id INTEGER PRIMARY KEY, fingerprint TEXT, windows BLOB);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, vectors BLOB);
"""
# `digest` is an embedder's. `wanted` lists the recordings of which every window is to be embedded,
# and `complete` those for which an embedder has done so.
_FORMAT_2 = """
ALTER TABLE windows ADD COLUMN digest TEXT;
UPDATE windows SET digest = (SELECT digest FROM basis);
CREATE INDEX windows_by_digest ON windows (digest);
CREATE TABLE complete (digest TEXT, fingerprint TEXT, PRIMARY KEY (fingerprint, digest));
INSERT INTO complete SELECT digest, fingerprint FROM basis, whole WHERE done;
CREATE TABLE wanted (fingerprint TEXT PRIMARY KEY);
INSERT INTO wanted SELECT fingerprint FROM whole;
DROP TABLE whole;
"""


@dataclass(frozen=True, eq=False)
class Basis:
    """The principal `axes` of a scan's standardised embeddings, (numbers, `NUMBERS`)."""

    centre: Floats
    scale: Floats
    axes: Floats

    @classmethod
    def fit(cls, embeddings: Floats) -> "Basis":
        centre, spread = embeddings.mean(axis=0), embeddings.std(axis=0)
        scale = spread + np.float32(_MIN_SCALE * spread.mean() + 1e-12)
        axes = np.linalg.svd(directions(embeddings, centre, scale), full_matrices=False).Vh
        axes = axes[:NUMBERS].T
        return cls(centre, scale, np.pad(axes, ((0, 0), (0, NUMBERS - axes.shape[1]))))

    def vectors(self, embeddings: Floats) -> Floats:
        """Rows of unit length, whose products are cosines."""
        return _unit((embeddings - self.centre) / self.scale @ self.axes)


class Index:
    """The embeddings that the embedder with this `digest` has made of a scan."""

    def __init__(self, folder: Path, digest: str) -> None:
        self._folder, self._digest = folder, digest
        self.lock_path = folder / STORE / f"embeddings-{digest[:12]}.lock"

    def basis(self) -> Basis | None:
        """None until `start_afresh`."""
        with _open(self._folder) as db:
            return _basis(db, self._digest)

    def start_afresh(self, basis: Basis) -> None:
        """Empty the index, and give it a new basis."""
        arrays = io.BytesIO()
        np.savez(arrays, **vars(basis))
        with _open(self._folder, write=True) as db:
            _delete(db, self._digest)
            db.execute("INSERT INTO basis VALUES (?, ?)", (self._digest, arrays.getvalue()))

    def wanted_files(self) -> dict[str, bool]:
        """For each recording of which every window is wanted, whether they are all here."""
        complete = "SELECT fingerprint FROM complete WHERE digest = ?"
        query = f"SELECT fingerprint, fingerprint IN ({complete}) FROM wanted"
        with _open(self._folder) as db:
            return {key: bool(done) for key, done in db.execute(query, (self._digest,))}

    def mark_complete(self, fingerprints: Iterable[str]) -> None:
        rows = ((self._digest, fingerprint) for fingerprint in fingerprints)
        with _open(self._folder, write=True) as db:
            db.executemany("REPLACE INTO complete VALUES (?, ?)", rows)

    def add(self, parts: Iterable[tuple[str, Ints, Floats, Floats]]) -> None:
        """Save each part: a fingerprint, then the channels, starts and vectors of its windows."""
        with _open(self._folder, write=True) as db:
            for fingerprint, channels, starts_s, vectors in parts:
                windows = np.rec.fromarrays([channels, starts_s], dtype=_WINDOW).tobytes()
                row = (fingerprint, windows, self._digest)
                key = db.execute("INSERT INTO windows VALUES (NULL, ?, ?, ?)", row).lastrowid
                packed = np.rint(_BYTE * vectors).astype(np.int8).tobytes()
                db.execute("INSERT INTO vectors VALUES (?, ?)", (key, packed))

    def windows(self) -> pd.DataFrame:
        """The `fingerprint, channel, start_s` of each window that is here."""
        with _open(self._folder) as db:
            return _windows(db, self._digest)

    def compare(self, embeddings: Floats) -> pd.DataFrame:
        """`windows`, with each one's `similarity` to the mean direction of `embeddings`."""
        parts = [np.empty(0, np.float32)]
        with _open(self._folder) as db:
            if basis := _basis(db, self._digest):
                query = _unit(basis.vectors(embeddings).mean(axis=0, keepdims=True))[0] / _BYTE
                own = "windows JOIN vectors USING (id) WHERE digest = ? ORDER BY windows.id"
                cursor = db.execute(f"SELECT vectors FROM {own}", (self._digest,))
                while rows := cursor.fetchmany(_FETCHED_ROWS):
                    vectors = np.frombuffer(b"".join(row[0] for row in rows), np.int8)
                    parts.append(vectors.reshape(-1, NUMBERS).astype(np.float32) @ query)
            return _windows(db, self._digest).assign(similarity=np.concatenate(parts).clip(-1, 1))


def want_every_window(folder: Path, fingerprints: Iterable[str]) -> None:
    """Ask every index, now and later, for all the windows of these recordings."""
    rows = list(zip(fingerprints))
    with _open(folder, write=True) as db:
        db.executemany("REPLACE INTO wanted VALUES (?)", rows)
        # Their effort may have grown since they were marked.
        db.executemany("DELETE FROM complete WHERE fingerprint = ?", rows)


def drop_other_indexes(folder: Path, digests: Iterable[str]) -> None:
    """Delete the indexes of all embedders but these, and save the file in the newest format."""
    if not (folder / _FILE).exists():
        return
    # A folder that cannot be written to can still be searched.
    with suppress(StenellaError), _open(folder, write=True) as db:
        stored = {digest for (digest,) in db.execute("SELECT digest FROM basis")}
        for digest in stored.difference(digests):
            _delete(db, digest)


def _open(folder: Path, *, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
    return transaction(folder / _FILE, [_FORMAT_1, _FORMAT_2], write=write)


def _delete(db: sqlite3.Connection, digest: str) -> None:
    own = "SELECT id FROM windows WHERE digest = ?"
    db.execute(f"DELETE FROM vectors WHERE id IN ({own})", (digest,))
    for table in ("basis", "windows", "complete"):
        db.execute(f"DELETE FROM {table} WHERE digest = ?", (digest,))


def _basis(db: sqlite3.Connection, digest: str) -> Basis | None:
    row = db.execute("SELECT arrays FROM basis WHERE digest = ?", (digest,)).fetchone()
    return Basis(**np.load(io.BytesIO(row[0]))) if row else None


def _windows(db: sqlite3.Connection, digest: str) -> pd.DataFrame:
    query = "SELECT fingerprint, windows FROM windows WHERE digest = ? ORDER BY id"
    rows = db.execute(query, (digest,)).fetchall()
    windows = np.frombuffer(b"".join(packed for _, packed in rows), _WINDOW)
    counts = np.array([len(packed) // _WINDOW.itemsize for _, packed in rows], int)
    fingerprints = pd.Categorical([fingerprint for fingerprint, _ in rows]).repeat(counts)
    return pd.DataFrame(windows).assign(fingerprint=fingerprints)


def _unit(rows: Floats) -> Floats:
    return directions(rows, np.zeros(1, np.float32), np.ones(1, np.float32))
