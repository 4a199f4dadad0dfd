"""Writing Raven selection tables."""

from pathlib import Path

import pandas as pd

from stenella._typing import PathLike
from stenella.writing import write_csv

BEGIN, END = "Begin Time (s)", "End Time (s)"
_PLACING = ["file_id", "channel", "start_s", "end_s", "low_hz", "high_hz"]


def write_raven(selections: pd.DataFrame, files: pd.DataFrame, path: PathLike) -> None:
    """Write a multi-file table that Raven can open by itself.

    Raven lays the files that a table names end to end, in the order in which it names them. So
    times run through those files alone.

    Parameters
    ----------
    selections : DataFrame
        `file_id`, `channel`, `start_s` and `end_s` from the start of that file, `low_hz` and
        `high_hz`. Any other columns are written after Raven's.
    files : DataFrame
        `path`, `duration_s` and `sample_rate`, by `file_id`. All must have one sample rate and one
        number of channels.
    path : str or Path
        The table to write.
    """
    rows = selections.sort_values("file_id", kind="stable", ignore_index=True)
    named = files.loc[rows["file_id"].unique()]
    rates = named["sample_rate"].astype(float)
    frames = (named["duration_s"] * rates).round()  # whole numbers, so that no error builds up
    origins_s = rows["file_id"].map((frames.cumsum() - frames) / rates)
    paths = named["path"].map(Path)
    seconds = "{:.9f}".format
    table = pd.DataFrame(
        {
            "Selection": rows.index + 1,
            "View": "Spectrogram 1",
            "Channel": rows["channel"],
            BEGIN: (origins_s + rows["start_s"]).map(seconds),
            END: (origins_s + rows["end_s"]).map(seconds),
            "Low Freq (Hz)": rows["low_hz"],
            "High Freq (Hz)": rows["high_hz"],
            "Begin File": rows["file_id"].map(paths.map(lambda one: one.name)),
            "Begin Path": rows["file_id"].map(paths.map(lambda one: str(one.absolute()))),
            "File Offset (s)": rows["start_s"].map(seconds),
        }
    )
    # Raven knows no quoting, so a tab or line break in a cell would break the row.
    extra = rows.drop(columns=_PLACING)
    text = extra.select_dtypes(exclude="number").astype("string")
    extra = extra.assign(**text.replace(r"[\t\r\n]+", " ", regex=True))
    write_csv(table.join(extra), Path(path), separator="\t")
