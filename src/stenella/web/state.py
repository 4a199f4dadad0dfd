"""What the server holds while a page is open."""

import threading
from pathlib import Path

from stenella.api.publish import Publisher
from stenella.errors import StenellaError
from stenella.reviewing.session import ReviewSession
from stenella.scanning import load_scan
from stenella.scanning.storage.layout import STORE, SUMMARY
from stenella.web.search import BackgroundSearch


class RescannedError(StenellaError):
    """The page shows an earlier scan, whose numbers may now be those of other encounters."""

    code = "rescanned"


class ServerState:
    """Follows the folder's latest scan.

    Each scan of the folder has its own `scan_id`, which a page sends with every request.
    """

    def __init__(self, folder: Path, reviewer: str) -> None:
        self._folder, self._lock = folder, threading.RLock()
        self._scan_id = self._stored_scan_id()
        self._session = ReviewSession(load_scan(folder), reviewer)
        self._search: BackgroundSearch | None = None
        self.publisher = Publisher(folder)

    def latest(self) -> tuple[str, ReviewSession]:
        """The `scan_id` and the session of the scan that the folder holds now."""
        with self._lock:
            if (scan_id := self._stored_scan_id()) != self._scan_id:
                self._session = ReviewSession(load_scan(self._folder), self._session.reviewer)
                self._scan_id = scan_id
                self.close_search()
            return self._scan_id, self._session

    def session(self, scan_id: str) -> ReviewSession:
        session = self._session
        if not scan_id == self._scan_id == self._stored_scan_id():
            raise RescannedError("This folder has been scanned again. Reload the page.")
        return session

    def search(self, scan_id: str) -> BackgroundSearch:
        with self._lock:
            session = self.session(scan_id)
            self._search = self._search or BackgroundSearch(session)
            return self._search

    def close_search(self) -> None:
        with self._lock:
            if self._search:
                self._search.close()
            self._search = None

    def close(self) -> None:
        self.publisher.close()
        self.close_search()

    def _stored_scan_id(self) -> str:
        summary = self._folder / STORE / SUMMARY
        return str(summary.stat().st_mtime_ns) if summary.exists() else ""
