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
from stenella.progress import log
from stenella.reviewing.accuracy import Accuracy, measure_accuracy
from stenella.scanning import ScanResult, load_scan
from stenella.scanning.locator import RecordingLocator
from stenella.text import clean_text, counted
from stenella.web.server import serving

_TRIED_FILES = 20


@dataclass(frozen=True, eq=False)
class Review:
    """A `scan` with its verdicts, and the `accuracy` that its random sample shows."""

    scan: ScanResult
    accuracy: Accuracy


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
) -> Review:
    """Serve a scan's review page and print its address, until interrupted.

    Then it brings the scan's tables and report up to date with the verdicts.

    Args:
        port: The default is any free one.
        browser: Open the page in the default browser.
        serve: If false, only update the folder and return the results so far.
        reviewer: The name that verdicts are saved with. The default is the login name.
        recordings: The folder that the recordings have moved to.
        precision: The precision for which a threshold is wanted; at first 0.9.
        seed: Chooses the random sample; at first 0. The folder remembers these last three.
    """
    folder = Path(folder)
    if precision is not None and not 0 < precision <= 1:
        raise StenellaError(f"--precision is a share, above 0 and up to 1, not {precision:g}")
    if seed is not None and not 0 <= seed < 2**32:
        raise StenellaError(f"--seed must be from 0 to {2**32 - 1}, not {seed}")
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
    return Review(scan, measure_accuracy(scan))


def _check_recordings(locator: RecordingLocator, folder: PathLike | None) -> None:
    if folder is not None:
        log.info("Found %s in %s", counted(locator.look_in(folder), "recording"), folder)
    files = list(locator.fingerprints)
    for file in files[:: 1 + len(files) // _TRIED_FILES]:
        if not locator.at_hand(file):
            log.warning("%s", locator.moved(file))
            return


def _login_name() -> str:
    with suppress(OSError, KeyError, ImportError):  # as in a container with a nameless user
        return getpass.getuser()
    return ""
