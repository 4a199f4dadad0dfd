"""The SQLite file that keeps scores by recording and detector, so that no work is done twice."""

import zlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from stenella.databases import connect
from stenella.scanning.storage.layout import SCORES
from stenella.scanning.storage.migration import SCORES_FORMAT_1, migrate_scores
from stenella.scanning.storage.records import DetectorScores, RecordingScores
from stenella.schema import BOX


class ScoreStore:
    """Each change is one transaction: after a crash it is all there or not there at all.

    A recording is named by its survey key, and a detector by its digest.
    """

    def __init__(self, folder: Path) -> None:
        self._db = connect(folder / SCORES, [SCORES_FORMAT_1, partial(migrate_scores, folder)])

    def close(self) -> None:
        self._db.close()

    def digests(self) -> set[str]:
        """The detectors that have scores here."""
        return {digest for (digest,) in self._db.execute("SELECT DISTINCT detector FROM scores")}

    def forget(self, digests: Iterable[str]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM scores WHERE detector = ?", zip(digests))

    def floors(self) -> dict[tuple[str, str], float]:
        """For each recording and detector, the lowest threshold that the stored boxes can serve."""
        rows = self._db.execute("SELECT key, detector, floor FROM scores")
        return {(key, digest): floor for key, digest, floor in rows}

    def add(self, records: Mapping[str, RecordingScores]) -> None:
        recordings = [
            (key, record.status, record.message, record.spans_s.astype("<f8").tobytes())
            for key, record in records.items()
        ]
        scores = [
            (
                *(key, digest, own.floor, own.noise_db.shape[1]),
                own.noise_db.astype("<f2").tobytes(),
                zlib.compress(own.boxes.tobytes(), 1),
            )
            for key, record in records.items()
            for digest, own in record.detectors.items()
        ]
        with self._db:
            self._db.executemany("REPLACE INTO recordings VALUES (?, ?, ?, ?)", recordings)
            self._db.executemany("REPLACE INTO scores VALUES (?, ?, ?, ?, ?, ?)", scores)

    def read(self, key: str, thresholds: Mapping[str, float]) -> RecordingScores:
        """A recording's scores by the detectors in `thresholds`, with the boxes that reach them."""
        query = "SELECT status, message, spans FROM recordings WHERE key = ?"
        status, message, spans = self._db.execute(query, (key,)).fetchone()
        detectors = {}
        for digest, threshold in thresholds.items():
            query = "SELECT bands, noise, boxes FROM scores WHERE key = ? AND detector = ?"
            bands, noise, packed = self._db.execute(query, (key, digest)).fetchone()
            boxes = np.frombuffer(zlib.decompress(packed), BOX)
            detectors[digest] = DetectorScores(
                threshold,
                boxes[boxes["presence"] >= np.float32(threshold)],
                np.frombuffer(noise, "<f2").reshape(-1, bands),
            )
        spans_s = np.frombuffer(spans, "<f8").reshape(-1, 2)
        return RecordingScores(status, message, spans_s, detectors)

    def written(self) -> set[str]:
        """The hashes of the output files that scans have written here."""
        return {digest for (digest,) in self._db.execute("SELECT digest FROM written")}

    def note_written(self, hashes: Iterable[str]) -> None:
        with self._db:
            self._db.executemany("REPLACE INTO written VALUES (?)", zip(hashes))
