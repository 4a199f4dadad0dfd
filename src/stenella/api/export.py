"""Cutting a scan's detections out as audio clips."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from stenella._typing import PathLike
from stenella.analysis.keys import file_ids
from stenella.audio import Recording, read_sound
from stenella.audio.writing import wav_bytes
from stenella.errors import StenellaError
from stenella.escaping import escape
from stenella.progress import Progress, log, reporting_to, track
from stenella.scanning import ScanResult, load_scan
from stenella.scanning.locator import RecordingLocator
from stenella.writing import replacing, write_csv

_UNSAFE = re.compile(r'[\\/:*?"<>|\x00-\x1f]')  # in a file's name, on any system
_NAME_BYTES = 100  # of the recorder's or the recording's name, in a clip's


def export(
    scan: ScanResult | PathLike,
    output: PathLike,
    *,
    encounters: Iterable[int] = (),
    labels: str | Iterable[str] = (),
    min_score: float = 0.0,
    limit: int = 100,
    pad_s: float = 0.0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Write a WAV file for each chosen detection, and `clips.csv`.

    Parameters
    ----------
    scan : ScanResult, str or Path
        A scan, or its folder.
    output : str or Path
        A new or empty folder.
    encounters : iterable of int, optional
        Only the detections in these encounters.
    labels : str or iterable of str, optional
        Only the detections with these labels.
    min_score : float
        Only the detections with this score or more.
    limit : int
        At most this many, those with the highest scores.
    pad_s : float
        The seconds to add on each side of a detection.
    progress : callable, optional
        Called with a step's name, the parts of it that are done, and the parts in all.

    Returns
    -------
    DataFrame
        The rows of `clips.csv`, which `train` can read.
    """
    scan, folder = scan if isinstance(scan, ScanResult) else load_scan(scan), Path(output)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise StenellaError(f"{folder} is in use; clips need a new or empty folder")
    if limit < 1 or not 0 <= pad_s < math.inf:
        raise StenellaError("`limit` must be 1 or more, and `pad_s` 0 s or more")
    labels = [labels] if isinstance(labels, str) else list(labels)
    rows = _choose(scan.detections, list(encounters), labels, min_score)
    if len(rows) > limit:
        log.info("Taking the best %d of %d detections; `limit` takes more.", limit, len(rows))
    rows = rows.nlargest(limit, "score").sort_index().rename(columns={"file": "source"})
    locator, files = RecordingLocator(scan), file_ids(rows, scan.files, column="source")
    recordings = {scan.files.at[file, "file"]: locator.open(file) for file in set(files)}
    recorders, digits = scan.files["recorder"].array[files], len(str(len(rows)))
    # With these names, the table describes whole clips and can be given to `train`.
    places = ("channel", "start_s", "end_s", "start_time", "low_hz", "high_hz")
    clips = rows.rename(columns={name: f"source_{name}" for name in places})
    days = recorders + " " + rows["start_time"].astype("string").str[:10]
    clips = clips.assign(group=days.fillna(rows["source"].astype("string"))).reset_index(drop=True)
    names: list[str] = []
    try:
        with reporting_to(progress):
            for n, row in enumerate(track(rows.itertuples(), "Cutting clips", total=len(rows))):
                name, data = _cut(row, recordings[row.source], recorders[n], pad_s)
                names.append(f"{n + 1:0{digits}}_{name}")
                with replacing(folder / names[-1]) as scratch:
                    scratch.write_bytes(data)
        clips.insert(0, "file", names)
        write_csv(clips, folder / "clips.csv")
    except OSError as error:
        for name in names:  # without their table, a scan would take them for recordings
            with suppress(OSError):
                (folder / name).unlink()
        raise StenellaError(
            f"Cannot write the clips to {folder} ({error.strerror or error}), so none were kept"
        ) from error
    return clips


def _choose(
    rows: pd.DataFrame, encounters: list[int], labels: list[str], min_score: float
) -> pd.DataFrame:
    if rows.empty:
        raise StenellaError("The scan has no detections, so there is nothing to export")
    for name, wanted in (("encounter", encounters), ("label", labels)):
        for missing in set(wanted) - set(rows[name].dropna().unique()):
            raise StenellaError(f"No chosen detection has the {name} {missing!r}")
        rows = rows[rows[name].isin(wanted)] if wanted else rows
    rows = rows[rows["score"] >= min_score]
    if rows.empty:
        raise StenellaError(f"No chosen detection has a score of {min_score:g} or more")
    return rows


def _cut(row: Any, recording: Recording, recorder: str, pad_s: float) -> tuple[str, bytes]:
    """The name and the contents of one detection's clip. Its padding stops at a pause."""
    segment = recording.segment_at(row.start_s)
    start_s, end_s = (
        max(row.start_s - pad_s, segment.start_s),
        min(row.end_s + pad_s, segment.end_s),
    )
    sound = read_sound(recording, channel=row.channel, start_s=start_s, end_s=end_s)
    time, origin, stamp = None, escape(recording.path.stem), ""
    if pd.notna(row.start_time):  # the scan's time, which its options and other files have decided
        time = datetime.fromisoformat(row.start_time) - timedelta(seconds=row.start_s - start_s)
        origin = recorder
        stamp = f"_{time:%Y%m%dT%H%M%S}.{time.microsecond // 1000:03}{'Z' if time.tzinfo else ''}"
    origin = _UNSAFE.sub("_", origin).encode()[:_NAME_BYTES].decode(errors="ignore")
    name = f"{origin}{stamp}_ch{row.channel}_{row.start_s:.2f}s.wav"
    return name, wav_bytes(sound, recording.encoding, start_time=time, serial=recorder)
