"""Where everything lies in a scan's folder."""

from pathlib import Path

FORMAT_VERSION = 2

TABLES = ("files", "detections", "encounters", "presence", "recorders", "gaps")
SELECTIONS = "selections.txt"
AUDACITY = "audacity"
SUMMARY = "scan.json"

STORE = "store"  # what the outputs above are made from
SCORES = Path(STORE, "scores.sqlite")
DETECTORS = Path(STORE, "detectors")
LOCK = Path(STORE, "scan.lock")


def detector_file(folder: Path, digest: str) -> Path:
    """The copy of one of the scan's detectors."""
    return folder / DETECTORS / f"{digest[:16]}.stenella"
