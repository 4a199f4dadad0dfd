"""Keeping a scan's tables and report in step with its verdicts."""

import threading
import time
from pathlib import Path

from stenella.errors import StenellaError
from stenella.formats.verdicts import VerdictStore
from stenella.report.scan.page import write_scan_report
from stenella.scanning import load_scan
from stenella.scanning.exports import choose_formats, write_exports
from stenella.scanning.storage.folder import opened
from stenella.scanning.storage.publishing import publishing
from stenella.writing import write_csv, write_parquet

_TABLES = ("encounters", "presence")
_PAUSE_S = 0.5
_RETRY_S = 5
_REST_PER_WORK_S = 5  # so that rewriting a year's tables does not slow the page


def publish(folder: Path, *, report: bool = False) -> None:
    """Rewrite the tables that verdicts change.

    With `report`, also rewrite the slow outputs: the detections, exports and an outdated report.
    """
    store, page = VerdictStore(folder), folder / "report.html"
    if not store.path.exists():
        return
    with opened(folder) as scores, publishing(folder, scores, whole=False) as staging:
        scan = load_scan(folder)  # under the lock, or a new scan's tables could be overwritten
        for name in _TABLES:
            write_csv(getattr(scan, name), staging / f"{name}.csv")
            if (folder / f"{name}.parquet").exists():
                write_parquet(getattr(scan, name), staging / f"{name}.parquet")
        if report:
            write_csv(scan.detections, staging / "detections.csv")
            write_exports(scan, staging, choose_formats((), folder))
        if report and page.exists() and page.stat().st_mtime <= store.path.stat().st_mtime:
            write_scan_report(scan, staging)


class Publisher:
    """Publishes in the background, shortly after each change.

    Attributes
    ----------
    problem : str
        Empty, or why the tables are behind, as when a spreadsheet holds one open.
    """

    def __init__(self, folder: Path) -> None:
        self.problem = ""
        self._folder = folder
        self._changed, self._closed = threading.Event(), threading.Event()
        self._changed.set()  # a crash may have left the tables behind
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def notify(self) -> None:
        self._changed.set()

    def close(self) -> None:
        self._closed.set()
        self._changed.set()
        self._thread.join()

    def _run(self) -> None:
        rest_s = 0.0
        while self._changed.wait() and not self._closed.wait(max(_PAUSE_S, rest_s)):
            self._changed.clear()
            begun = time.monotonic()
            try:
                publish(self._folder)
                self.problem, rest_s = "", _REST_PER_WORK_S * (time.monotonic() - begun)
            except (StenellaError, OSError) as error:
                self.problem, rest_s = str(error), _RETRY_S
                self._changed.set()
            if self._closed.is_set():
                return
