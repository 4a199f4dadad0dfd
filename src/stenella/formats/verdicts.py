"""The SQLite file of a scan folder that keeps what reviewers said.

Verdicts name stretches of recordings by fingerprint and offsets, never by encounter or path, so
they outlive the scan in which they were made. They are only ever added to: an undo is a row too.
"""

import json
import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from stenella.databases import transaction

FILE = "verdicts.sqlite"
VERDICTS = ACCEPTED, CONFIRMED, REJECTED = "accepted", "confirmed", "rejected"
ENCOUNTER, SAMPLE = "encounter", "sample"
WINDOW = {"fingerprint": str, "channel": int, "start_s": float, "end_s": float}
_DRAW = {"cell": str, "band": int, "population": int, "turn": float, "model": str, **WINDOW}
_WINDOW_SQL = "fingerprint TEXT, channel INTEGER, start_s REAL, end_s REAL"
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS verdicts (
    id INTEGER PRIMARY KEY, time TEXT, reviewer TEXT, subject TEXT, verdict TEXT, species TEXT
);
CREATE TABLE IF NOT EXISTS undos (id INTEGER PRIMARY KEY, time TEXT, reviewer TEXT);
CREATE TABLE IF NOT EXISTS stretches (id INTEGER, {_WINDOW_SQL});
CREATE TABLE IF NOT EXISTS examples (id INTEGER, {_WINDOW_SQL});
CREATE TABLE IF NOT EXISTS draws (
    seed INTEGER, cell TEXT, band INTEGER, population INTEGER, turn REAL, model TEXT, {_WINDOW_SQL},
    PRIMARY KEY (seed, cell, band, turn)
);
CREATE TABLE IF NOT EXISTS places (fingerprint TEXT PRIMARY KEY, path BLOB);
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value);
CREATE VIEW IF NOT EXISTS standing AS SELECT * FROM verdicts WHERE id NOT IN (SELECT id FROM undos);
"""
_SETTINGS = {"seed": 0, "precision": 0.9}


class VerdictStore:
    """Each call is one transaction. Reading a folder that has no verdicts leaves no file in it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    def add(
        self,
        subject: str,
        verdict: str,
        *,
        species: Sequence[str],
        reviewer: str,
        stretches: pd.DataFrame,
        examples: pd.DataFrame,
        places: Mapping[str, str],
    ) -> None:
        """Keep a verdict, and the `places` of its recordings. Both tables have `WINDOW`'s columns.

        `stretches` are what it speaks for, and `examples` the windows that may teach a model.
        """
        row = (_now(), reviewer, subject, verdict, json.dumps(list(species), ensure_ascii=False))
        with self._open(write=True) as db:
            key = db.execute("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            for name, table in (("stretches", stretches), ("examples", examples)):
                rows = [(key, *row) for row in table[list(WINDOW)].itertuples(index=False)]
                db.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?)", rows)
            _note_places(db, places)

    def undo(self, key: int, *, reviewer: str) -> None:
        with self._open(write=True) as db:
            db.execute("INSERT OR IGNORE INTO undos VALUES (?, ?, ?)", (key, _now(), reviewer))

    def standing(self) -> pd.DataFrame:
        """The verdicts that have not been undone, oldest first, by `id`. `species` holds lists."""
        table = self._read("SELECT * FROM standing ORDER BY id").set_index("id")
        return table.assign(species=table["species"].map(json.loads))

    def stretches(self, subject: str) -> pd.DataFrame:
        """What the standing verdicts speak for, oldest first: their `id` and `WINDOW`."""
        return self._windows("stretches", subject)

    def examples(self, subject: str) -> pd.DataFrame:
        """As `stretches`, for the windows that may teach."""
        return self._windows("examples", subject)

    def draws(self, seed: int) -> pd.DataFrame:
        """The windows that have been drawn for the random sample."""
        query = f"SELECT {', '.join(_DRAW)} FROM draws WHERE seed = ?"
        return self._read(query, seed).astype(_DRAW)

    def add_draws(self, seed: int, draws: pd.DataFrame) -> None:
        rows = [(seed, *row) for row in draws[list(_DRAW)].itertuples(index=False)]
        with self._open(write=True) as db:
            db.executemany(f"INSERT OR IGNORE INTO draws VALUES (?{', ?' * len(_DRAW)})", rows)

    def places(self) -> dict[str, str]:
        """Where recordings were last seen, by fingerprint."""
        with self._open() as db:
            return {key: os.fsdecode(path) for key, path in db.execute("SELECT * FROM places")}

    def note_places(self, places: Mapping[str, str]) -> None:
        with self._open(write=True) as db:
            _note_places(db, places)

    def settings(self) -> dict[str, float]:
        """The sample's `seed`, and the `precision` for which a threshold is wanted."""
        with self._open() as db:
            return _SETTINGS | dict(db.execute("SELECT name, value FROM settings"))

    def change_settings(self, **settings: float) -> None:
        with self._open(write=True) as db:
            db.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())

    def _windows(self, name: str, subject: str) -> pd.DataFrame:
        query = f"SELECT {name}.* FROM {name} JOIN standing USING (id) WHERE subject = ?"
        return self._read(f"{query} ORDER BY id", subject).astype({"id": int, **WINDOW})

    def _read(self, query: str, *values: object) -> pd.DataFrame:
        with self._open() as db:
            cursor = db.execute(query, values)
            return pd.DataFrame(cursor.fetchall(), columns=[one[0] for one in cursor.description])

    def _open(self, *, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, [_SCHEMA], write=write)


def _note_places(db: sqlite3.Connection, places: Mapping[str, str]) -> None:
    rows = [(key, os.fsencode(path)) for key, path in places.items()]
    db.executemany("REPLACE INTO places VALUES (?, ?)", rows)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
