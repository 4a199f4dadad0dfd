"""Writing Raven selection tables."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import Protocol

import pandas as pd

from stenella._typing import PathLike
from stenella.writing import write_csv

BEGIN, END = "Begin Time (s)", "End Time (s)"
_PLACING = ["path", "channel", "start_s", "end_s", "low_hz", "high_hz"]


class SequenceFile(Protocol):
    """What `write_raven` needs to know of a recording."""

    @property
    def path(self) -> PathLike: ...
    @property
    def frames(self) -> int: ...
    @property
    def sample_rate(self) -> int: ...


def write_raven(selections: pd.DataFrame, files: Sequence[SequenceFile], path: PathLike) -> None:
    """Write a multi-file table whose times run through all of `files`, in that order.

    `selections` has `path`, `start_s` and `end_s` (from the start of that file), and perhaps
    `channel`, `low_hz` and `high_hz`. Its other columns are written after Raven's.
    """
    # Exact fractions, since rounded durations would shift every later file.
    origins = accumulate((Fraction(f.frames, f.sample_rate) for f in files), initial=Fraction())
    origin_s = {str(f.path): float(origin) for f, origin in zip(files, origins, strict=False)}
    nyquist_hz = {str(f.path): f.sample_rate / 2 for f in files}
    rows = selections.reset_index(drop=True)
    given = rows.reindex(columns=_PLACING)
    paths = given["path"].map(str)
    origin = paths.map(origin_s.__getitem__).astype(float)
    seconds = "{:.9f}".format
    table = pd.DataFrame(
        {
            "Selection": rows.index + 1,
            "View": "Spectrogram 1",
            "Channel": given["channel"].fillna(1).astype(int),
            BEGIN: (origin + given["start_s"]).map(seconds),
            END: (origin + given["end_s"]).map(seconds),
            "Low Freq (Hz)": given["low_hz"].fillna(0.0),
            "High Freq (Hz)": given["high_hz"].fillna(paths.map(nyquist_hz)),
            "Begin File": paths.map(lambda text: Path(text).name),
            "Begin Path": paths.map(lambda text: str(Path(text).absolute())),
            "File Offset (s)": given["start_s"].map(seconds),
        }
    )
    # Raven knows no quoting, so a tab or line break in a cell would break the row.
    extra = rows.drop(columns=_PLACING, errors="ignore").replace(r"[\t\r\n]+", " ", regex=True)
    write_csv(table.join(extra), Path(path), separator="\t")
