"""A scan's results in other tools' formats."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from stenella.analysis.keys import with_file_id
from stenella.errors import StenellaError
from stenella.formats.audacity import write_audacity
from stenella.formats.raven import write_raven
from stenella.formats.verdicts import CONFIRMED, REJECTED
from stenella.paths import folder_names
from stenella.scanning.result import ScanResult
from stenella.scanning.storage.layout import AUDACITY, SELECTIONS, TABLES
from stenella.writing import write_parquet

_SIGNS = {"audacity": AUDACITY, "parquet": "detections.parquet"}  # that a folder has the format
_SELECTION = ["file_id", "channel", "start_s", "end_s", "low_hz", "high_hz"]
_SELECTION += ["label", "call_type", "score", "encounter", "detector", "verdict"]
_SLACK_S = 1e-6


def choose_formats(formats: str | Iterable[str], folder: Path) -> list[str]:
    """The formats asked for, and those already in `folder`, which must not go out of date."""
    formats = [name.lower() for name in ([formats] if isinstance(formats, str) else formats)]
    for name in set(formats) - {*_SIGNS, "raven"}:
        raise StenellaError(f"`export` must be {' or '.join(_SIGNS)}, not {name!r}")
    return formats + [name for name, sign in _SIGNS.items() if (folder / sign).exists()]


def write_exports(result: ScanResult, folder: Path, formats: list[str]) -> None:
    """Write the Raven tables, which every scan has, and any further `formats`."""
    files = result.files
    windowed = [name for name, detector in result.all_detectors.items() if detector.windowed]
    selections = join_windows(with_file_id(result.detections, files)[_SELECTION], windowed)
    reviewed = result.encounters.set_index("encounter")["reviewed_label"]
    confirmed = selections["verdict"] == CONFIRMED
    selections["reviewed_label"] = selections["encounter"].map(reviewed).where(confirmed)
    _write_selection_tables(selections, files, folder)
    if "audacity" in formats:
        _write_label_tracks(selections, files[files["seconds_scanned"] > 0], folder / AUDACITY)
    if "parquet" in formats:
        for name in TABLES:
            write_parquet(getattr(result, name), folder / f"{name}.parquet")


def join_windows(boxes: pd.DataFrame, windowed: list[str]) -> pd.DataFrame:
    """One box for each run of overlapping windows of a label, by file and time.

    Only the boxes of the `windowed` detectors are joined. A run takes the score and call type of
    its best window, and the encounter and verdict of its first that has one.
    """
    keys = ["file_id", "channel", "detector", "label"]
    boxes = boxes.sort_values([*keys, "start_s"], ignore_index=True)
    same = boxes.groupby(keys, observed=True).ngroup().diff() == 0
    overlaps = boxes["start_s"] < boxes["end_s"].shift() - _SLACK_S
    run = np.cumsum(~(same & overlaps & boxes["detector"].isin(windowed)))
    runs = boxes.groupby(run)
    spans = {"start_s": "min", "end_s": "max", "low_hz": "min", "high_hz": "max"}
    best = boxes["score"].fillna(-1).groupby(run).idxmax()  # a restored call may have no score
    joined = boxes.loc[best].reset_index(drop=True)
    firsts = dict.fromkeys(("encounter", "verdict"), "first")
    joined = joined.assign(**runs.agg(spans | firsts).reset_index(drop=True))
    return joined.sort_values(["file_id", "start_s", "channel"], ignore_index=True)


def _write_selection_tables(selections: pd.DataFrame, files: pd.DataFrame, folder: Path) -> None:
    """Raven chains only files of one sample rate and channel count, so each kind has a table.

    selections.txt is that of the kind with the most recording in the scan.
    """
    kinds = files.groupby(["sample_rate", "channels"])
    ranked = kinds["seconds_scanned"].sum().sort_values(ascending=False, kind="stable").index
    for rank, (rate, channels) in enumerate(ranked):
        own = kinds.get_group((rate, channels))
        rows = selections[selections["file_id"].isin(own.index)]
        if rank == 0 or len(rows):
            name = SELECTIONS.replace(".", f".{rate}Hz-{channels}ch." if rank else ".")
            write_raven(rows, own, folder / name)


def _write_label_tracks(selections: pd.DataFrame, files: pd.DataFrame, folder: Path) -> None:
    """One track for each scanned file and channel; an empty one says that nothing was found."""
    paths = [Path(path) for path in files["path"]]
    folders = folder_names({path.parent for path in paths})
    stems = Counter((path.parent, path.stem.lower()) for path in paths)
    # A track has only its text in which to show what review has changed.
    label = selections["reviewed_label"].astype("string").fillna(selections["label"].astype(str))
    rejected = selections["verdict"] == REJECTED
    selections = selections.assign(label=label.mask(rejected, label + " (rejected)"))
    by_file = selections.groupby("file_id").indices
    for file_id, path, channels in zip(files.index, paths, files["channels"], strict=True):
        own = selections.iloc[by_file.get(file_id, [])]
        # A name made from a path that reaches the root must still lie within the folder.
        place = folder / folders[path.parent].replace(":", "").lstrip("/\\")
        place = place if len(folders) > 1 else folder
        name = path.stem if stems[path.parent, path.stem.lower()] == 1 else path.name
        for channel in range(1, channels + 1):
            suffix = f".channel{channel}.txt" if channels > 1 else ".txt"
            labels = own[own["channel"] == channel].astype({"label": object})
            write_audacity(labels, place / f"{name}{suffix}")
