"""“More like this”: searching while the scan is still being embedded in the background."""

import threading
from contextlib import closing

import numpy as np

from stenella.errors import StenellaError
from stenella.parallel.pool import cores
from stenella.reviewing.session import ReviewSession
from stenella.similarity.indexing import Indexer, open_indexers
from stenella.similarity.matches import most_similar
from stenella.web import responses
from stenella.web.excerpts import Excerpt

_MATCHES = 24
_CLOSING_WAIT_S = 10  # the thread may be waiting for another process to finish embedding


class SimilarRequest(Excerpt):
    """A window of a scope, and an encounter to leave out: its own would crowd out all others."""

    scope: str | None = None
    without_encounter: int = 0


class BackgroundSearch:
    """Searches one scan. The first search for a detector starts the embedding of its windows."""

    def __init__(self, session: ReviewSession) -> None:
        self._session, self._indexers = session, open_indexers(session.scan)
        self._jobs: dict[Indexer, _EmbeddingJob] = {}
        self._lock = threading.Lock()

    def similar(self, request: SimilarRequest) -> responses.Record:
        """The best matches so far for a window, without the window itself."""
        scope = self._session.scope(request.scope)
        if scope.detector.earlier:
            running = (one for one in self._session.scopes.values() if not one.detector.earlier)
            if not (heirs := [one for one in running if scope.scope.covers(one.scope)]):
                raise StenellaError("No detector of this scan listens in this band")
            scope = heirs[0]
        indexer = self._indexers[scope.detector.name]
        with self._lock:
            if indexer not in self._jobs:
                self._jobs[indexer] = _EmbeddingJob(indexer)
            job = self._jobs[indexer]
        busy = job.is_alive()  # before the search, so that the last answer covers every window
        recording = self._session.locator.open(request.file_id)
        if request.channel > recording.channels or request.start_s >= recording.duration_s:
            raise StenellaError("The recording has no such window")
        window = np.array([request.channel]), np.array([request.start_s])
        matches = most_similar(
            indexer,
            scope.detector.name,
            indexer.embedder.embed(recording, *window),
            _MATCHES + 2,  # up to two of them overlap the query
            without_encounter=request.without_encounter,
        )
        overlap = (matches["start_s"] < request.end_s) & (matches["end_s"] > request.start_s)
        matches = matches[~(overlap & (matches["file_id"] == request.file_id))][:_MATCHES]
        return {
            "windows": responses.windows(matches, self._session, scope),
            "busy": busy,
            "embedded": job.embedded,
            "every_window": bool(indexer.index.wanted_files()),
            "moved": len(indexer.moved),
            "problem": job.problem,
        }

    def close(self) -> None:
        with self._lock:
            for job in self._jobs.values():
                job.stop()


class _EmbeddingJob(threading.Thread):
    """Brings one index up to date, starting at once if it is behind."""

    def __init__(self, indexer: Indexer) -> None:
        super().__init__(daemon=True)
        self.embedded, self.problem = 0, ""
        self._indexer, self._stopping = indexer, threading.Event()
        if indexer.is_behind():
            self.start()

    def run(self) -> None:
        try:
            with (
                self._indexer.pool(max(1, cores() - 1)) as pool,  # one core is the page's
                closing(self._indexer.steps(pool)) as steps,
            ):
                for count in steps:
                    self.embedded += count
                    if self._stopping.is_set():
                        return
        except (StenellaError, OSError) as error:
            self.problem = str(error)

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join(_CLOSING_WAIT_S)
