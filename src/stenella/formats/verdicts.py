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

import numpy as np
import pandas as pd

from stenella.databases import transaction
from stenella.intervals import centres_s, newest_covering
from stenella.schema import STRETCH
from stenella.scope import Scope

FILE = "verdicts.sqlite"
VERDICTS = ACCEPTED, CONFIRMED, REJECTED = "accepted", "confirmed", "rejected"
ENCOUNTER, SAMPLE = "encounter", "sample"
UNJUDGED = 0  # verdicts count from 1
_DRAW = {"cell": str, "band": int, "population": int, "turn": float, "model": str, **STRETCH}
_STRETCH_SQL = "fingerprint TEXT, channel INTEGER, start_s REAL, end_s REAL"
_FORMAT_1 = f"""
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY, time TEXT, reviewer TEXT, subject TEXT, verdict TEXT, species TEXT
);
CREATE TABLE undos (id INTEGER PRIMARY KEY, time TEXT, reviewer TEXT);
CREATE TABLE stretches (id INTEGER, {_STRETCH_SQL});
CREATE TABLE examples (id INTEGER, {_STRETCH_SQL});
CREATE TABLE draws (
    seed INTEGER, cell TEXT, band INTEGER, population INTEGER, turn REAL, model TEXT,
    {_STRETCH_SQL}, PRIMARY KEY (seed, cell, band, turn)
);
CREATE TABLE places (fingerprint TEXT PRIMARY KEY, path BLOB);
CREATE TABLE settings (name TEXT PRIMARY KEY, value);
CREATE VIEW standing AS SELECT * FROM verdicts WHERE id NOT IN (SELECT id FROM undos);
"""
# A row with no scope speaks for every detector.
_FORMAT_2 = """
ALTER TABLE verdicts ADD COLUMN scope TEXT;
ALTER TABLE draws ADD COLUMN scope TEXT;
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
        scope: Scope,
        reviewer: str,
        stretches: pd.DataFrame,
        examples: pd.DataFrame,
        places: Mapping[str, str],
    ) -> None:
        """Keep a verdict, and the `places` of its recordings. Both tables have `STRETCH`'s columns.

        `stretches` are what it speaks for, and `examples` the windows that may teach a model.
        """
        names = json.dumps(list(species), ensure_ascii=False)
        row = (_now(), reviewer, subject, verdict, names, scope.to_json())
        with self._open(write=True) as db:
            key = db.execute("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
            for name, table in (("stretches", stretches), ("examples", examples)):
                rows = [(key, *row) for row in table[list(STRETCH)].itertuples(index=False)]
                db.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?)", rows)
            _note_places(db, places)

    def undo(self, key: int, *, reviewer: str) -> None:
        with self._open(write=True) as db:
            db.execute("INSERT OR IGNORE INTO undos VALUES (?, ?, ?)", (key, _now(), reviewer))

    def standing(self) -> pd.DataFrame:
        """The verdicts that have not been undone, oldest first, by `id`.

        `species` holds lists, and `scope` a `Scope` or None.
        """
        table = self._read("SELECT * FROM standing ORDER BY id").set_index("id")
        scopes = {text: Scope.from_json(text) for text in table["scope"].dropna().unique()}
        return table.assign(
            species=table["species"].map(json.loads),
            scope=pd.Series([scopes.get(text) for text in table["scope"]], table.index, object),
        )

    def fill_scopes(self, scope: Scope) -> None:
        """Give this scope to the verdicts and draws that have none."""
        with self._open(write=True) as db:
            for table in ("verdicts", "draws"):
                db.execute(f"UPDATE {table} SET scope = ? WHERE scope IS NULL", (scope.to_json(),))

    def stretches(self, subject: str) -> pd.DataFrame:
        """What the standing verdicts speak for, oldest first: their `id` and `STRETCH`."""
        return self._windows("stretches", subject)

    def examples(self, subject: str) -> pd.DataFrame:
        """As `stretches`, for the windows that may teach, less those that are overruled.

        A later verdict on the same animal and band overrules, and so does one from the random
        sample, which was given on that very window.
        """
        examples, verdicts = self._windows("examples", subject), self.standing()
        stretches, sampled = self.stretches(ENCOUNTER), self.stretches(SAMPLE)
        stands = np.zeros(len(examples), bool)
        for scope in set(verdicts["scope"]):
            own = verdicts.index[[other == scope for other in verdicts["scope"]]]
            rows, rivals = examples["id"].isin(own), speaking_for(scope, verdicts).index
            samples = sampled[sampled["id"].isin(rivals)]
            if subject == SAMPLE:
                latest = samples.drop_duplicates(["fingerprint", "channel", "start_s"], keep="last")
                stands[rows] = examples.loc[rows, "id"].isin(latest["id"])
            else:
                moments = examples.loc[rows, "fingerprint"], centres_s(examples[rows])
                newest = newest_covering(*moments, stretches[stretches["id"].isin(rivals)])
                unsampled = newest_covering(*moments, samples) == UNJUDGED
                stands[rows] = (newest == examples.loc[rows, "id"]) & unsampled
        return examples[stands]

    def draws(self, seed: int) -> pd.DataFrame:
        """The windows that have been drawn for the random sample."""
        query = f"SELECT {', '.join(_DRAW)} FROM draws WHERE seed = ?"
        return self._read(query, seed).astype(_DRAW)

    def add_draws(self, seed: int, draws: pd.DataFrame) -> None:
        rows = [(seed, *row) for row in draws[list(_DRAW)].itertuples(index=False)]
        with self._open(write=True) as db:
            into = f"draws (seed, {', '.join(_DRAW)})"
            db.executemany(f"INSERT OR IGNORE INTO {into} VALUES (?{', ?' * len(_DRAW)})", rows)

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
        return self._read(f"{query} ORDER BY id", subject).astype({"id": int, **STRETCH})

    def _read(self, query: str, *values: object) -> pd.DataFrame:
        with self._open() as db:
            cursor = db.execute(query, values)
            return pd.DataFrame(cursor.fetchall(), columns=[one[0] for one in cursor.description])

    def _open(self, *, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, [_FORMAT_1, _FORMAT_2], write=write)


def speaking_for(scope: Scope | None, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Those of the standing `verdicts` that cover the animals and band of `scope`."""
    covering = [
        scope is None or own is None or own.covers(scope, species=species)
        for own, species in zip(verdicts["scope"], verdicts["species"], strict=True)
    ]
    return verdicts.loc[np.array(covering, bool)]


def _note_places(db: sqlite3.Connection, places: Mapping[str, str]) -> None:
    rows = [(key, os.fsencode(path)) for key, path in places.items()]
    db.executemany("REPLACE INTO places VALUES (?, ?)", rows)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
