"""The SQLite file that keeps each recording's scores, so that a scan can resume."""

import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from stenella.analysis.recording_scores import WINDOW, RecordingScores
from stenella.errors import StenellaError

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS model (digest TEXT);
CREATE TABLE IF NOT EXISTS written (digest TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS recordings (
    key TEXT PRIMARY KEY, floor REAL, status TEXT, message TEXT, bands INTEGER,
    spans BLOB, noise BLOB, windows BLOB
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class ScoreStore:
    """Each change is one transaction: after a crash it is all there or not there at all."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            self.close()
            raise StenellaError(f"{path}: made by a newer Stenella; upgrade to use it")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def model_digest(self) -> str | None:
        """The model that made the scores, if there are any."""
        query = "SELECT digest FROM model WHERE EXISTS (SELECT 1 FROM recordings)"
        row = self._db.execute(query).fetchone()
        return row[0] if row else None

    def start_afresh(self, model_digest: str) -> None:
        with self._db:
            self._db.execute("DELETE FROM recordings")
            self._db.execute("DELETE FROM model")
            self._db.execute("INSERT INTO model VALUES (?)", (model_digest,))

    def floors(self) -> dict[str, float]:
        """For each key, the lowest threshold that its stored windows can serve."""
        return dict(self._db.execute("SELECT key, floor FROM recordings"))

    def add(self, records: Mapping[str, RecordingScores]) -> None:
        rows = [
            (
                key,
                heard.floor,
                heard.status,
                heard.message,
                heard.noise_db.shape[1],
                heard.spans_s.astype("<f8").tobytes(),
                heard.noise_db.astype("<f2").tobytes(),
                zlib.compress(heard.windows.tobytes(), 1),
            )
            for key, heard in records.items()
        ]
        with self._db:
            self._db.executemany("REPLACE INTO recordings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def read(self, key: str, *, threshold: float) -> RecordingScores:
        """The record of `key`, with only the windows that reach `threshold`."""
        row = self._db.execute("SELECT * FROM recordings WHERE key = ?", (key,)).fetchone()
        _, _, status, message, bands, spans, noise, packed = row
        windows = np.frombuffer(zlib.decompress(packed), WINDOW)
        return RecordingScores(
            threshold,
            windows[windows["presence"] >= np.float32(threshold)],
            np.frombuffer(spans, "<f8").reshape(-1, 2),
            np.frombuffer(noise, "<f2").reshape(-1, bands),
            status,
            message,
        )

    def written(self) -> set[str]:
        """The digests of the output files that scans have written here."""
        return {digest for (digest,) in self._db.execute("SELECT digest FROM written")}

    def note_written(self, digests: Iterable[str]) -> None:
        with self._db:
            self._db.executemany("REPLACE INTO written VALUES (?)", zip(digests))
