"""The SQLite file that keeps a scan's embeddings, shortened to a byte for each of 128 numbers."""

import io
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints
from stenella.databases import transaction
from stenella.model.heads import directions
from stenella.scanning.layout import STORE

NUMBERS = 128
_BYTE = 127
_WINDOW = np.dtype([("channel", "<u2"), ("start_s", "<f8")])
_LEAST_SCALE = 0.1  # of the mean: a number that barely varies is not blown up
_FETCHED_ROWS = 32
_SCHEMA = """
CREATE TABLE IF NOT EXISTS basis (digest TEXT, arrays BLOB);
CREATE TABLE IF NOT EXISTS whole (fingerprint TEXT PRIMARY KEY, done INTEGER);
CREATE TABLE IF NOT EXISTS windows (id INTEGER PRIMARY KEY, fingerprint TEXT, windows BLOB);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, vectors BLOB);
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
        scale = spread + np.float32(_LEAST_SCALE * spread.mean() + 1e-12)
        axes = np.linalg.svd(directions(embeddings, centre, scale), full_matrices=False).Vh
        axes = axes[:NUMBERS].T
        return cls(centre, scale, np.pad(axes, ((0, 0), (0, NUMBERS - axes.shape[1]))))

    def vectors(self, embeddings: Floats) -> Floats:
        """Rows of unit length, whose products are cosines."""
        return _unit((embeddings - self.centre) / self.scale @ self.axes)


class Index:
    """It is a cache: all of it can be made again from the recordings."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / STORE / "embeddings.sqlite"

    def basis(self, digest: str) -> Basis | None:
        """The basis, if the embeddings are those of the embedder with this digest."""
        with self._open() as db:
            return _basis(db, digest)

    def start_afresh(self, digest: str, basis: Basis) -> None:
        arrays = io.BytesIO()
        np.savez(arrays, **vars(basis))
        with self._open(write=True) as db:
            for table in ("basis", "windows", "vectors"):
                db.execute(f"DELETE FROM {table}")
            db.execute("UPDATE whole SET done = 0")
            db.execute("INSERT INTO basis VALUES (?, ?)", (digest, arrays.getvalue()))

    def whole(self) -> dict[str, bool]:
        """The recordings of which every window is wanted, and whether they are all here."""
        with self._open() as db:
            return {key: bool(done) for key, done in db.execute("SELECT * FROM whole")}

    def note_whole(self, fingerprints: Iterable[str], *, done: bool) -> None:
        with self._open(write=True) as db:
            db.executemany("REPLACE INTO whole VALUES (?, ?)", ((f, done) for f in fingerprints))

    def add(self, parts: Iterable[tuple[str, Ints, Floats, Floats]]) -> None:
        """Keep each part: a fingerprint, then the channels, starts and vectors of its windows."""
        with self._open(write=True) as db:
            for fingerprint, channels, starts_s, vectors in parts:
                windows = np.rec.fromarrays([channels, starts_s], dtype=_WINDOW).tobytes()
                key = db.execute("INSERT INTO windows VALUES (NULL, ?, ?)", (fingerprint, windows))
                packed = np.rint(_BYTE * vectors).astype(np.int8).tobytes()
                db.execute("INSERT INTO vectors VALUES (?, ?)", (key.lastrowid, packed))

    def windows(self) -> pd.DataFrame:
        """The `fingerprint, channel, start_s` of each window that is here."""
        with self._open() as db:
            return _windows(db)

    def compare(self, digest: str, embeddings: Floats) -> pd.DataFrame | None:
        """`windows`, with each one's `similarity` to the mean direction of `embeddings`."""
        with self._open() as db:
            if (basis := _basis(db, digest)) is None:
                return None
            query = _unit(basis.vectors(embeddings).mean(axis=0, keepdims=True))[0] / _BYTE
            parts = [np.empty(0, np.float32)]
            cursor = db.execute("SELECT vectors FROM vectors ORDER BY id")
            while rows := cursor.fetchmany(_FETCHED_ROWS):
                vectors = np.frombuffer(b"".join(row[0] for row in rows), np.int8)
                parts.append(vectors.reshape(-1, NUMBERS).astype(np.float32) @ query)
            return _windows(db).assign(similarity=np.concatenate(parts).clip(-1, 1))

    def _open(self, *, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, [_SCHEMA], write=write)


def _basis(db: sqlite3.Connection, digest: str) -> Basis | None:
    row = db.execute("SELECT arrays FROM basis WHERE digest = ?", (digest,)).fetchone()
    return Basis(**np.load(io.BytesIO(row[0]))) if row else None


def _windows(db: sqlite3.Connection) -> pd.DataFrame:
    rows = db.execute("SELECT fingerprint, windows FROM windows ORDER BY id").fetchall()
    windows = np.frombuffer(b"".join(packed for _, packed in rows), _WINDOW)
    counts = np.array([len(packed) // _WINDOW.itemsize for _, packed in rows], int)
    fingerprints = pd.Categorical([fingerprint for fingerprint, _ in rows]).repeat(counts)
    return pd.DataFrame(windows).assign(fingerprint=fingerprints)


def _unit(rows: Floats) -> Floats:
    return directions(rows, np.zeros(1, np.float32), np.ones(1, np.float32))
