"""Writing a table that its user may since have corrected by hand."""

from pathlib import Path

import pandas as pd

from stenella.progress import log
from stenella.scanning.publishing import set_aside
from stenella.writing import replacing, write_csv


def write_keeping_earlier(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV file. An earlier one that differs may have been edited, so it is kept."""
    with replacing(path) as scratch:
        write_csv(table, scratch)
        if path.is_file() and path.read_bytes() not in (b"", scratch.read_bytes()):
            spare = set_aside(path, "earlier")
            log.warning("The earlier %s differs, and is kept as %s", path, spare.name)
