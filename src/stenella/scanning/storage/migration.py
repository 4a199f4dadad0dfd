"""Opening scans of format 1, which had one model and stored its detections as bare windows.

Their tables are upgraded in memory, so reading changes nothing on disk. The files change when they
are first written to, by steps that are each atomic and each leave a folder that opens.
"""

import sqlite3
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stenella.analysis.detections import clip_bands
from stenella.analysis.keys import file_ids
from stenella.formats.verdicts import UNJUDGED, VerdictStore
from stenella.model import load_model
from stenella.model.detector import DetectorInfo
from stenella.model.window_detector import WindowDetector, fill_window_boxes
from stenella.scanning.storage.layout import FORMAT_VERSION, STORE, detector_file
from stenella.schema import BOX
from stenella.vocabulary import UNKNOWN

SCORES_FORMAT_1 = """
CREATE TABLE model (digest TEXT);
CREATE TABLE written (digest TEXT PRIMARY KEY);
CREATE TABLE recordings (
    key TEXT PRIMARY KEY, floor REAL, status TEXT, message TEXT, bands INTEGER,
    spans BLOB, noise BLOB, windows BLOB
)
"""
_SCORES_FORMAT_2 = (
    "ALTER TABLE recordings RENAME TO old",
    "CREATE TABLE recordings (key TEXT PRIMARY KEY, status TEXT, message TEXT, spans BLOB)",
    """CREATE TABLE scores (
        key TEXT, detector TEXT, floor REAL, bands INTEGER, noise BLOB, boxes BLOB,
        PRIMARY KEY (detector, key)
    )""",
    "INSERT INTO recordings SELECT key, status, message, spans FROM old",
)
_OLD_MODEL = Path(STORE, "model.stenella")
_OLD_WINDOW = np.dtype(
    [
        ("start_s", "<f8"),
        ("channel", "<u2"),
        ("top_label", "<u2"),
        ("sure", "?"),
        ("call_type", "<i2"),
        ("score", "<f4"),
        ("presence", "<f4"),
    ]
)


def migrate_scores(folder: Path, db: sqlite3.Connection) -> None:
    """Bring scores.sqlite from format 1 to 2, within the caller's transaction."""
    for statement in _SCORES_FORMAT_2:
        db.execute(statement)
    # Without the model, windows cannot be given their bands, and the files are scanned again.
    if (folder / _OLD_MODEL).exists():
        info = _info(folder / _OLD_MODEL)
        db.create_function("to_boxes", 1, lambda packed: _to_boxes(packed, info))
        columns = "key, ?, floor, bands, noise, to_boxes(windows)"
        db.execute(f"INSERT INTO scores SELECT {columns} FROM old", (info.digest,))
    db.execute("DROP TABLE old")
    db.execute("DROP TABLE model")


def migrate_model(folder: Path) -> None:
    """Make the one model a detector among others. Call this after `migrate_scores`.

    The verdicts so far were about that model's animals, and must not reach those of a new one.
    """
    if not (folder / _OLD_MODEL).exists():
        return
    info, verdicts = _info(folder / _OLD_MODEL), VerdictStore(folder)
    if verdicts.path.exists():
        verdicts.fill_scopes(info.scopes[0], info.digest)
    copy = detector_file(folder, info.digest)
    copy.parent.mkdir(exist_ok=True)
    (folder / _OLD_MODEL).replace(copy)


def find_detector(folder: Path, digest: str) -> Path:
    """The copy of a detector, before or after `migrate_model`."""
    old = folder / _OLD_MODEL
    return old if old.exists() else detector_file(folder, digest)


def upgrade_tables(
    folder: Path, summary: dict[str, Any], tables: dict[str, pd.DataFrame]
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """The summary and the stored tables of a format 1 scan, as format 2 has them."""
    options, model = dict(summary["options"]), summary["model"]
    settings = {name: options.pop(name) for name in ("threshold", "false_rate")}
    info = _info(find_detector(folder, model["digest"])).model_copy(update=settings)
    summary = {key: value for key, value in summary.items() if key != "model"} | {
        "format_version": FORMAT_VERSION,
        "detectors": [info.model_dump(mode="json")],
        "options": options,
    }
    detections, calls, files = tables["detections"], tables["calls"], tables["files"]
    boxes = np.zeros(len(detections), BOX)
    boxes["top_label"] = pd.Index(info.label_names).get_indexer(detections["top_label"])
    boxes["sure"] = detections["label"] != UNKNOWN
    fill_window_boxes(boxes, info)
    clip_bands(boxes, files["sample_rate"].to_numpy(float)[file_ids(detections, files)])
    return summary, tables | {
        "detections": detections.assign(
            low_hz=boxes["low_hz"],
            high_hz=boxes["high_hz"],
            detector=pd.Categorical([info.name]).repeat(len(boxes)),
            restored=False,
        ),
        "encounters": tables["encounters"].assign(detector=info.name, restored=False),
        "calls": calls.assign(
            species=pd.Categorical.from_codes(calls["species"], info.label_names),
            verdict_id=UNJUDGED,
        ).drop(columns="call_type"),
    }


def _info(path: Path) -> DetectorInfo:
    model = load_model(path)
    return WindowDetector(model, model.card.name).info


def _to_boxes(packed: bytes, info: DetectorInfo) -> bytes:
    windows = np.frombuffer(zlib.decompress(packed), _OLD_WINDOW)
    boxes = np.zeros(len(windows), BOX)
    for name in _OLD_WINDOW.names or ():
        boxes[name] = windows[name]
    fill_window_boxes(boxes, info)
    return zlib.compress(boxes.tobytes(), 1)
