"""“More like this”: searching while the scan is still being embedded in the background."""

import threading
from contextlib import closing

import numpy as np

from stenella.errors import StenellaError
from stenella.parallel.pool import cores
from stenella.scanning import ScanResult
from stenella.scanning.locator import RecordingLocator
from stenella.similarity.indexing import Indexer
from stenella.similarity.matches import most_similar
from stenella.web import responses as answers
from stenella.web.excerpts import Excerpt

_MATCHES = 24
_PATIENCE_S = 10  # the thread may be waiting for another process to finish embedding


class Query(Excerpt):
    """A window, and an encounter to leave out: its own would crowd out all the others."""

    without: int = 0


class BackgroundSearch:
    def __init__(self, scan: ScanResult, locator: RecordingLocator) -> None:
        self._indexer, self._whereabouts = Indexer(scan), locator
        self._embedded, self._problem = 0, ""
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._embed, daemon=True)
        if self._indexer.is_behind():
            self._thread.start()

    def like(self, place: Query) -> answers.Record:
        """The best matches so far for a window, without the window itself."""
        indexer, busy = self._indexer, self._thread.is_alive()
        recording = self._whereabouts.open(place.file_id)
        if place.channel > recording.channels or place.start_s >= recording.duration_s:
            raise StenellaError("The recording has no such window")
        query = indexer.embedder.embed(
            recording, np.array([place.channel]), np.array([place.start_s])
        )
        matches = most_similar(indexer, query, _MATCHES + 2, without=place.without)
        itself = (matches["start_s"] < place.end_s) & (matches["end_s"] > place.start_s)
        matches = matches[~(itself & (matches["file_id"] == place.file_id))][:_MATCHES]
        return {
            "windows": answers.windows(matches, indexer.scan),
            "busy": busy,
            "embedded": self._embedded,
            "every_window": bool(indexer.index.whole()),
            "moved": len(indexer.moved),
            "problem": self._problem,
        }

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(_PATIENCE_S)

    def _embed(self) -> None:
        try:
            with (
                self._indexer.pool(max(1, cores() - 1)) as pool,  # one core is the page's
                closing(self._indexer.steps(pool)) as steps,
            ):
                for count in steps:
                    self._embedded += count
                    if self._closed.is_set():
                        return
        except (StenellaError, OSError) as error:
            self._problem = str(error)
