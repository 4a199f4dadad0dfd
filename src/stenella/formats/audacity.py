"""Writing Audacity label tracks."""

import math
from pathlib import Path

import pandas as pd

from stenella._typing import PathLike
from stenella.text import clean_text
from stenella.writing import write_text


def write_audacity(rows: pd.DataFrame, path: PathLike) -> None:
    """Write one recording's `start_s`, `end_s`, `label` and, if given, `low_hz` and `high_hz`."""
    lines = []
    columns = rows.reindex(columns=["start_s", "end_s", "label", "low_hz", "high_hz"])
    for start_s, end_s, label, *band in columns.fillna({"label": ""}).itertuples(index=False):
        lines.append(f"{start_s:.6f}\t{end_s:.6f}\t{clean_text(str(label))}\n")
        if not all(map(math.isnan, band)):
            low_hz, high_hz = (-1 if math.isnan(hz) else hz for hz in band)
            lines.append(f"\\\t{low_hz:.6f}\t{high_hz:.6f}\n")
    write_text("".join(lines), Path(path))
