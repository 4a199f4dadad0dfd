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
from typing import Any

import numpy as np
import pandas as pd

from stenella.databases import transaction
from stenella.intervals import centres_s, newest_covering
from stenella.schema import KEPT_CALL, STRETCH
from stenella.scope import Scope

FILE = "verdicts.sqlite"
VERDICTS = ACCEPTED, CONFIRMED, REJECTED = "accepted", "confirmed", "rejected"
ENCOUNTER, SAMPLE = "encounter", "sample"
UNJUDGED = 0  # verdicts count from 1
# A window of the random sample. Its stratum is a `cell` and a `proximity`, and has `population`
# windows. `position` orders the stratum's draws.
_DRAW = {"cell": str, "proximity": int, "population": int, "position": float, **STRETCH}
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
# A row with no scope counts for every detector. `digest` is that of the detector under review.
_FORMAT_2 = f"""
ALTER TABLE verdicts ADD COLUMN scope TEXT;
ALTER TABLE verdicts ADD COLUMN digest TEXT;
ALTER TABLE draws RENAME TO old_draws;
CREATE TABLE draws (
    seed INTEGER, cell TEXT, proximity INTEGER, population INTEGER, position REAL, digest TEXT,
    {_STRETCH_SQL}, scope TEXT, UNIQUE (seed, cell, digest, scope, proximity, position)
);
INSERT INTO draws SELECT *, NULL FROM old_draws ORDER BY rowid;
DROP TABLE old_draws;
CREATE TABLE calls (id INTEGER, {", ".join(KEPT_CALL)});
CREATE INDEX calls_by_verdict ON calls (id);
CREATE TABLE detectors (digest TEXT PRIMARY KEY, info TEXT);
CREATE TABLE cells (cell TEXT, fingerprint TEXT, part INTEGER, UNIQUE (cell, fingerprint, part));
CREATE TABLE sounds (fingerprint TEXT PRIMARY KEY, audio_hash TEXT);
CREATE TABLE successors (fingerprint TEXT PRIMARY KEY, successor TEXT);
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
        digest: str,
        reviewer: str,
        stretches: pd.DataFrame,
        examples: pd.DataFrame,
        paths: Mapping[str, str],
        calls: pd.DataFrame | None = None,
        detector: str = "",
    ) -> None:
        """Save a verdict.

        Parameters
        ----------
        subject : {"encounter", "sample"}
        verdict : {"accepted", "confirmed", "rejected"}
        species : sequence of str
            The species that it confirms.
        scope : Scope
            The animals and the band that it is about.
        digest : str
            That of the detector under review.
        reviewer : str
        stretches, examples : DataFrame
            What it covers, and the windows that may teach a model, with the columns of `STRETCH`.
        paths : dict
            Where the examples' recordings are, by fingerprint.
        calls : DataFrame, optional
            The detections that a later scan may have to restore, with the columns of `KEPT_CALL`.
        detector : str
            With `calls`, the description of their detector, as JSON.
        """
        names = json.dumps(list(species), ensure_ascii=False)
        row = (_now(), reviewer, subject, verdict, names, scope.to_json(), digest)
        with self._open(write=True) as db:
            key = db.execute(f"INSERT INTO verdicts VALUES (NULL{', ?' * len(row)})", row).lastrowid
            for name, table in (("stretches", stretches), ("examples", examples)):
                rows = [(key, *row) for row in table[list(STRETCH)].itertuples(index=False)]
                db.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?)", rows)
            if calls is not None:
                _save_calls(db, {key: calls}, digest, detector)
            _save_paths(db, paths)

    def add_calls(self, calls: Mapping[int, pd.DataFrame], digest: str, detector: str) -> None:
        """Give verdicts, by `id`, the calls that `add` was not given."""
        with self._open(write=True) as db:
            _save_calls(db, calls, digest, detector)

    def calls(self) -> pd.DataFrame:
        """The calls that the standing verdicts keep: their `id` and `KEPT_CALL`."""
        query = "SELECT calls.* FROM calls JOIN standing USING (id) ORDER BY calls.rowid"
        return self._read(query).astype({"id": int, **KEPT_CALL})

    def detector(self, digest: str) -> str:
        """The description of a detector whose calls are kept, as JSON."""
        return self._read("SELECT info FROM detectors WHERE digest = ?", digest).iloc[0, 0]

    def has_rows_of_format_1(self) -> bool:
        query = "SELECT 1 FROM {} WHERE scope IS NULL LIMIT 1"
        return any(len(self._read(query.format(table))) for table in ("verdicts", "draws"))

    def undo(self, key: int, *, reviewer: str) -> None:
        with self._open(write=True) as db:
            db.execute("INSERT OR IGNORE INTO undos VALUES (?, ?, ?)", (key, _now(), reviewer))

    def standing(self) -> pd.DataFrame:
        """The verdicts that have not been undone, oldest first, by `id`.

        `species` holds lists, and `scope` a `Scope` or None. `model_species` lists the labels that
        the detector had given, or is empty if the verdict keeps no calls.
        """
        table = self._read(
            "SELECT standing.*, json_group_array(DISTINCT calls.species) AS model_species "
            "FROM standing LEFT JOIN calls USING (id) GROUP BY id ORDER BY id"
        ).set_index("id")
        given = table["model_species"].map(lambda text: list(filter(None, json.loads(text))))
        species = table["species"].map(json.loads)
        return table.assign(species=species, model_species=given, scope=_parse_scopes(table))

    def fill_scopes(self, scope: Scope, digest: str) -> None:
        """Give the verdicts and draws of format 1 the scope of the scan's one detector."""
        text = scope.to_json()
        with self._open(write=True) as db:
            query = "UPDATE verdicts SET scope = ?, digest = ? WHERE scope IS NULL"
            db.execute(query, (text, digest))
            db.execute("UPDATE draws SET scope = ? WHERE scope IS NULL", (text,))

    def stretches(self, subject: str) -> pd.DataFrame:
        """What the standing verdicts cover, oldest first: their `id` and `STRETCH`."""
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
            rows, overruling = examples["id"].isin(own), speaking_for(scope, verdicts).index
            samples = sampled[sampled["id"].isin(overruling)]
            if subject == SAMPLE:
                latest = samples.drop_duplicates(["fingerprint", "channel", "start_s"], keep="last")
                stands[rows] = examples.loc[rows, "id"].isin(latest["id"])
            else:
                moments = examples.loc[rows, "fingerprint"], centres_s(examples[rows])
                newest = newest_covering(*moments, stretches[stretches["id"].isin(overruling)])
                unsampled = newest_covering(*moments, samples) == UNJUDGED
                stands[rows] = (newest == examples.loc[rows, "id"]) & unsampled
        return examples[stands]

    def draws(self, seed: int) -> pd.DataFrame:
        """The windows of the random samples, oldest first, with their `digest` and `scope`."""
        query = f"SELECT {', '.join(_DRAW)}, digest, scope FROM draws WHERE seed = ? ORDER BY rowid"
        table = self._read(query, seed).astype(_DRAW)
        return table.assign(scope=_parse_scopes(table))

    def add_draws(self, draws: pd.DataFrame, *, seed: int, scope: Scope, digest: str) -> None:
        """Save the windows that were drawn for a scope of the detector with this digest."""
        table = draws[list(_DRAW)].assign(seed=seed, digest=digest, scope=scope.to_json())
        into = f"draws ({', '.join(table)}) VALUES ({', '.join('?' * table.shape[1])})"
        with self._open(write=True) as db:
            db.executemany(f"INSERT OR IGNORE INTO {into}", table.itertuples(index=False))

    def cells(self) -> pd.DataFrame:
        """The `fingerprint` and `part` of each recording that a `cell` was drawn from."""
        return self._read("SELECT * FROM cells").astype({"fingerprint": str, "part": int})

    def add_cells(self, cells: pd.DataFrame) -> None:
        rows = cells[["cell", "fingerprint", "part"]].itertuples(index=False)
        with self._open(write=True) as db:
            db.executemany("INSERT OR IGNORE INTO cells VALUES (?, ?, ?)", rows)

    def audio_hashes(self) -> dict[str, str]:
        """The audio hash of each recording that has a verdict, by its fingerprint at the time."""
        with self._open() as db:
            return dict(db.execute("SELECT * FROM sounds"))

    def save_audio_hashes(self, hashes: Mapping[str, str]) -> None:
        with self._open(write=True) as db:
            db.executemany("REPLACE INTO sounds VALUES (?, ?)", hashes.items())

    def successors(self) -> dict[str, str]:
        """The fingerprints that renamed or converted recordings have now, by their old ones."""
        with self._open() as db:
            return dict(db.execute("SELECT * FROM successors"))

    def replace_successors(self, successors: Mapping[str, str]) -> None:
        with self._open(write=True) as db:
            db.execute("DELETE FROM successors")
            db.executemany("INSERT INTO successors VALUES (?, ?)", successors.items())

    def recording_paths(self) -> dict[str, str]:
        """Where recordings were last seen, by fingerprint."""
        with self._open() as db:
            return {key: os.fsdecode(path) for key, path in db.execute("SELECT * FROM places")}

    def save_recording_paths(self, paths: Mapping[str, str]) -> None:
        with self._open(write=True) as db:
            _save_paths(db, paths)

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
        """The rows of a query, in which each recording has the fingerprint that it has now."""
        with self._open() as db:
            cursor = db.execute(query, values)
            table = pd.DataFrame(cursor.fetchall(), columns=[one[0] for one in cursor.description])
        if "fingerprint" in table and (successors := self.successors()):
            table["fingerprint"] = [successors.get(key, key) for key in table["fingerprint"]]
        return table

    def _open(self, *, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, [_FORMAT_1, _FORMAT_2], write=write)


def speaking_for(scope: Scope | None, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Those of the standing `verdicts` that cover the animals and band of `scope`."""
    covering = [
        scope is None or own is None or own.covers(scope, species=species)
        for own, species in zip(verdicts["scope"], verdicts["species"], strict=True)
    ]
    return verdicts.loc[np.array(covering, bool)]


def _parse_scopes(table: pd.DataFrame) -> pd.Series:
    scopes = {text: Scope.from_json(text) for text in table["scope"].dropna().unique()}
    return pd.Series([scopes.get(text) for text in table["scope"]], table.index, object)


def _save_calls(
    db: sqlite3.Connection, calls: Mapping[Any, pd.DataFrame], digest: str, detector: str
) -> None:
    db.execute("REPLACE INTO detectors VALUES (?, ?)", (digest, detector))
    for key, own in calls.items():
        rows = own[list(KEPT_CALL)].astype(KEPT_CALL).itertuples(index=False)
        values = f"(?{', ?' * len(KEPT_CALL)})"
        db.executemany(f"INSERT INTO calls VALUES {values}", ((int(key), *row) for row in rows))


def _save_paths(db: sqlite3.Connection, paths: Mapping[str, str]) -> None:
    rows = [(key, os.fsencode(path)) for key, path in paths.items()]
    db.executemany("REPLACE INTO places VALUES (?, ?)", rows)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
