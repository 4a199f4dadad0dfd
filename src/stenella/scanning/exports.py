"""A scan's results in other tools' formats."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from stenella.analysis.noise import label_bands
from stenella.errors import StenellaError
from stenella.formats.audacity import write_audacity
from stenella.formats.raven import write_raven
from stenella.model import Card
from stenella.paths import folder_names
from stenella.scanning.folder import AUDACITY, SELECTIONS, TABLES
from stenella.scanning.result import ScanResult
from stenella.vocabulary import UNKNOWN

_SIGNS = {"audacity": AUDACITY, "parquet": "detections.parquet"}


class _File(NamedTuple):
    path: Path
    frames: int
    sample_rate: int


def choose_formats(formats: str | Iterable[str], folder: Path) -> list[str]:
    """The formats asked for, and those already in `folder`, which must not go out of date."""
    formats = [name.lower() for name in ([formats] if isinstance(formats, str) else formats)]
    for name in set(formats) - {*_SIGNS, "raven"}:
        raise StenellaError(f"--export must be {' or '.join(_SIGNS)}, not {name!r}")
    return formats + [name for name, sign in _SIGNS.items() if (folder / sign).exists()]


def write_exports(result: ScanResult, card: Card, folder: Path, formats: list[str]) -> None:
    """Write the Raven table, which every scan has, and any further `formats`."""
    files = result.files[result.files["sample_rate"].notna()]
    rows = _selections(result.detections, files, card)
    sequence = [
        _File(Path(path), round(duration_s * rate), int(rate))
        for path, duration_s, rate in zip(
            files["path"], files["duration_s"], files["sample_rate"], strict=True
        )
    ]
    write_raven(rows, sequence, folder / SELECTIONS)
    if "audacity" in formats:
        _write_label_tracks(rows, files[files["seconds_scanned"] > 0], folder / AUDACITY)
    if "parquet" in formats:
        for name in TABLES:
            getattr(result, name).to_parquet(folder / f"{name}.parquet", index=False)


def _selections(detections: pd.DataFrame, files: pd.DataFrame, card: Card) -> pd.DataFrame:
    """The detections in the order of the files, each with its path and its label's band."""
    file = pd.Index(files["file"]).get_indexer(detections["file"])
    names = pd.Index([*(label.name for label in card.labels), UNKNOWN])
    low_hz, high_hz = np.array(label_bands(card))[names.get_indexer(detections["label"])].T
    high_hz = np.minimum(high_hz, files["sample_rate"].to_numpy(float)[file] / 2)
    kept = ["channel", "start_s", "end_s", "label", "call_type", "score", "encounter"]
    rows = detections[kept].assign(
        path=pd.Categorical(files["path"])[file],
        low_hz=np.where(low_hz < high_hz, low_hz, 0),
        high_hz=high_hz,
    )
    return rows.iloc[np.argsort(file, kind="stable")]


def _write_label_tracks(rows: pd.DataFrame, files: pd.DataFrame, folder: Path) -> None:
    """One track for each scanned file; an empty one says that nothing was heard."""
    paths = [Path(path) for path in files["path"]]
    folders = folder_names({path.parent for path in paths})
    stems = Counter((path.parent, path.stem.lower()) for path in paths)
    by_path = rows.groupby("path", observed=True).indices
    for path, channels in zip(paths, files["channels"], strict=True):
        own = rows.iloc[by_path.get(str(path), [])]
        # A name made from a path that reaches the root must still lie within the folder.
        place = folder / folders[path.parent].replace(":", "").lstrip("/\\")
        place = place if len(folders) > 1 else folder
        name = path.stem if stems[path.parent, path.stem.lower()] == 1 else path.name
        for channel in range(1, channels + 1):
            suffix = f".channel{channel}.txt" if channels > 1 else ".txt"
            labels = own[own["channel"] == channel].astype({"label": object})
            write_audacity(labels, place / f"{name}{suffix}")
