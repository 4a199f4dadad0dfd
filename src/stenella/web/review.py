"""Looking at, listening to and judging a scan."""

import getpass
import time
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stenella._typing import PathLike
from stenella.api.publish import publish
from stenella.errors import StenellaError
from stenella.formats.verdicts import VerdictStore
from stenella.progress import Progress, log, reporting_to
from stenella.reviewing.accuracy import Accuracy, measure_accuracies
from stenella.scanning import ScanResult, load_scan
from stenella.scanning.locator import RecordingLocator
from stenella.text import clean_text, counted
from stenella.web.server import serving

_CHECKED_FILES = 20  # checking every recording of a long deployment would delay the page


@dataclass(frozen=True, eq=False)
class Review:
    """A scan with its verdicts, and what its random samples show.

    Attributes
    ----------
    scan : ScanResult
        The tables, with every verdict applied.
    accuracies : dict of Accuracy
        One for each detector, by its name. A detector whose labels lie in separate bands has one
        for each band, with a name such as "whales: blue, fin".
    accuracy : Accuracy
        The first of `accuracies`.
    """

    scan: ScanResult
    accuracies: dict[str, Accuracy]

    @property
    def accuracy(self) -> Accuracy:
        return next(iter(self.accuracies.values()))


def review(
    folder: PathLike,
    *,
    port: int = 0,
    browser: bool = True,
    serve: bool = True,
    reviewer: str | None = None,
    recordings: PathLike | None = None,
    precision: float | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
) -> Review:
    """Serve a scan's review page and print its address, until interrupted.

    Then it brings the scan's tables and report up to date with the verdicts.

    Parameters
    ----------
    folder : str or Path
        The `output` of `scan`.
    port : int, default 0
        The port on 127.0.0.1. The default is any free one.
    browser : bool, default True
        Open the page in the default browser.
    serve : bool, default True
        If false, only update the folder and return the results so far.
    reviewer : str, optional
        The name that verdicts are saved with. The default is the login name.
    recordings : str or Path, optional
        The folder that the recordings have moved to. The scan's folder remembers it.
    precision : float, optional
        The precision, above 0 and up to 1, for which to find thresholds. The scan's folder
        remembers it, and starts with 0.9.
    seed : int, optional
        Chooses the random samples. The scan's folder remembers it, and starts with 0.
    progress : callable, optional
        Called with a step's name, the parts of it that are done, and the parts in all, while
        `recordings` is searched.

    Returns
    -------
    Review
        The scan with its verdicts, and each detector's accuracy.
    """
    folder = Path(folder)
    if precision is not None and not 0 < precision <= 1:
        raise StenellaError(f"`precision` is a share, above 0 and up to 1, not {precision:g}")
    if seed is not None and not 0 <= seed < 2**32:
        raise StenellaError(f"`seed` must be from 0 to {2**32 - 1}, not {seed}")
    with reporting_to(progress):
        _check_recordings(RecordingLocator(load_scan(folder)), recordings)
    settings = {"precision": precision, "seed": seed}
    if given := {name: value for name, value in settings.items() if value is not None}:
        VerdictStore(folder).change_settings(**given)
    if serve:
        name = clean_text(_login_name() if reviewer is None else reviewer)
        with serving(folder, port=port, reviewer=name) as address, suppress(KeyboardInterrupt):
            print(address, flush=True)
            log.info("Verdicts are saved as you make them. Press Ctrl+C here when you are done.")
            if browser:
                webbrowser.open(address)
            while True:
                time.sleep(0.2)  # unlike waiting on a lock, this can be interrupted everywhere
    publish(folder, report=True)
    scan = load_scan(folder)
    return Review(scan, measure_accuracies(scan))


def _check_recordings(locator: RecordingLocator, folder: PathLike | None) -> None:
    if folder is not None:
        log.info("Found %s in %s", counted(locator.look_in(folder), "recording"), folder)
    file_ids = list(locator.fingerprints)
    for file_id in file_ids[:: 1 + len(file_ids) // _CHECKED_FILES]:
        if locator.has_moved(file_id):
            log.warning("%s", locator.moved_error(file_id))
            return


def _login_name() -> str:
    with suppress(OSError, KeyError, ImportError):  # as in a container with a nameless user
        return getpass.getuser()
    return ""
