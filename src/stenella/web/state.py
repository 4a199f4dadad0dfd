"""What the server holds while a page is open."""

import threading
from pathlib import Path

from stenella.api.publish import Publisher
from stenella.errors import StenellaError
from stenella.reviewing.session import ReviewSession
from stenella.scanning import load_scan
from stenella.scanning.layout import STORE, SUMMARY
from stenella.web.search import BackgroundSearch


class RescannedError(StenellaError):
    """The page shows an earlier scan, whose numbers may now be those of other encounters."""


class ServerState:
    """Follows the folder's latest scan. An `edition` names one scan, as a page was told of it."""

    def __init__(self, folder: Path, reviewer: str) -> None:
        self._folder, self._lock = folder, threading.RLock()
        self._edition = self._on_disk()
        self._judging = ReviewSession(load_scan(folder), reviewer)
        self._finder: BackgroundSearch | None = None
        self.publisher = Publisher(folder)

    def latest(self) -> tuple[str, ReviewSession]:
        with self._lock:
            if (edition := self._on_disk()) != self._edition:
                self._judging = ReviewSession(load_scan(self._folder), self._judging.reviewer)
                self._edition = edition
                self.forget_finder()
            return self._edition, self._judging

    def session(self, edition: str) -> ReviewSession:
        session = self._judging
        if not edition == self._edition == self._on_disk():
            raise RescannedError("This folder has been scanned again. Reload the page.")
        return session

    def finder(self, edition: str) -> BackgroundSearch:
        with self._lock:
            session = self.session(edition)
            self._finder = self._finder or BackgroundSearch(session.scan, session.locator)
            return self._finder

    def forget_finder(self) -> None:
        with self._lock:
            if self._finder:
                self._finder.close()
            self._finder = None

    def close(self) -> None:
        self.publisher.close()
        self.forget_finder()

    def _on_disk(self) -> str:
        summary = self._folder / STORE / SUMMARY
        return str(summary.stat().st_mtime_ns) if summary.exists() else ""
