"""A finished scan: its tables, on disk and in memory."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from stenella import schema
from stenella._typing import PathLike
from stenella.analysis.keys import file_ids
from stenella.analysis.presence import list_presence
from stenella.analysis.tally import Tally
from stenella.analysis.verdicts import AppliedVerdicts, apply_verdicts
from stenella.errors import StenellaError
from stenella.escaping import escape
from stenella.formats.verdicts import ENCOUNTER, VerdictStore
from stenella.model import Model, load_model
from stenella.model.detector import DetectorInfo
from stenella.progress import log
from stenella.scanning.storage.layout import FORMAT_VERSION, STORE, SUMMARY, TABLES
from stenella.scanning.storage.migration import find_detector, upgrade_tables
from stenella.writing import write_csv, write_json, write_parquet

_STORED = (*(name for name in TABLES if name != "presence"), "effort")
_TALLY = tuple(field.name for field in fields(Tally))


@dataclass(frozen=True, eq=False)
class ScanResult:
    """The tables of a scan, as in its CSV files. docs/outputs.md lists their columns.

    Attributes
    ----------
    folder : Path
        Where the scan is stored.
    summary : dict
        The detectors, the options and the notes, as in scan.json.
    files : DataFrame
        One row for each recording, with its status and effort. Its index is `file_id`.
    detections : DataFrame
        One row for each box whose presence reaches its detector's threshold.
    encounters : DataFrame
        One row for each encounter of each detector.
    presence : DataFrame
        The recorded and the positive minutes for each site, recorder, bin and label.
    recorders : DataFrame
        One row for each recorder at each site, with its duty cycle.
    gaps : DataFrame
        The pauses and overlaps between recordings that a duty cycle does not explain.
    effort : DataFrame
        The stretches of each file that count as effort for any detector.
    tally : Tally
        What `presence` is counted from.
    """

    folder: Path
    summary: dict[str, Any]
    files: pd.DataFrame
    detections: pd.DataFrame
    encounters: pd.DataFrame
    presence: pd.DataFrame
    recorders: pd.DataFrame
    gaps: pd.DataFrame
    effort: pd.DataFrame
    tally: Tally

    @property
    def failed(self) -> pd.DataFrame:
        """The rows of `files` that could not be scanned."""
        return self.files[self.files["status"] == "failed"]

    @cached_property
    def detectors(self) -> dict[str, DetectorInfo]:
        """Each detector by name, with the threshold and false rate that the scan used."""
        return {name: info for name, info in self.all_detectors.items() if not info.earlier}

    @cached_property
    def all_detectors(self) -> dict[str, DetectorInfo]:
        """`detectors`, then those of earlier scans whose reviewed calls have been restored."""
        return {info.name: info for info in _detectors(self.summary)}

    @cached_property
    def models(self) -> dict[str, Model]:
        """Each detector's model by name, from the copies in the folder."""
        infos = self.detectors.items()
        return {name: load_model(find_detector(self.folder, info.digest)) for name, info in infos}

    def effort_of(self, detector: str) -> pd.DataFrame:
        """The rows of `effort` whose sample rate lets the detector of this name hear."""
        rates = self.files["sample_rate"].to_numpy(float)[file_ids(self.effort, self.files)]
        return self.effort[rates >= self.all_detectors[detector].min_sample_rate]

    def applied_verdicts(self) -> AppliedVerdicts:
        """The verdicts that the folder holds now, which may be newer than these tables."""
        return _applied(self.folder, self.summary, self.detections, self.tally, self.files)

    def __repr__(self) -> str:
        counts = (f"{len(getattr(self, name)):,} {name}" for name in TABLES[:3])
        return f"<ScanResult in {self.folder}: {', '.join(counts)}>"


def make_result(
    folder: Path, summary: dict[str, Any], tables: dict[str, pd.DataFrame]
) -> ScanResult:
    """A scan from its stored tables, with the verdicts that `folder` holds now."""
    files, detections = tables["files"].rename_axis("file_id"), tables["detections"]
    tally = Tally(*(tables[name] for name in _TALLY))
    verdicts = _applied(folder, summary, detections, tally, files)
    return ScanResult(
        folder,
        summary,
        files,
        verdicts.on_detections(detections),
        verdicts.on_encounters(tables["encounters"]),
        list_presence(tally, detections, verdicts, _detectors(summary)),
        tables["recorders"],
        tables["gaps"],
        tables["effort"],
        tally,
    )


def write_result(result: ScanResult, folder: Path) -> None:
    """Write the CSV files for people, and exact copies in the store for `load_scan`."""
    (folder / STORE).mkdir(exist_ok=True)
    for owner, names in ((result, _STORED), (result.tally, _TALLY)):
        for name in names:
            write_parquet(getattr(owner, name), folder / STORE / f"{name}.parquet")
    for name in TABLES:
        write_csv(getattr(result, name), folder / f"{name}.csv")
    for place in (folder, folder / STORE):
        write_json(result.summary, place / SUMMARY)


def last_scans_files(folder: Path) -> pd.DataFrame:
    """The table of files of the last finished scan in `folder`, or an empty one."""
    try:
        return _read_stored(folder, "files")
    except (OSError, ValueError):
        return pd.DataFrame(columns=schema.FILES)


def warn_of_dropped_files(folder: Path, files: pd.DataFrame) -> None:
    """Say so if the folder's last scan had files that are not among `files`, even elsewhere."""
    earlier = last_scans_files(folder)
    successors = VerdictStore(folder).successors() if len(earlier) else {}
    kept = earlier["fingerprint"].isin({*files["fingerprint"], *successors})
    if dropped := (~kept & ~earlier["path"].isin(files["path"])).sum():
        log.warning(
            "Files of the last scan in %s that this one leaves out of the tables: %d. "
            "Their scores are kept; name all the recordings to have them all.",
            folder,
            dropped,
        )


def load_scan(folder: PathLike) -> ScanResult:
    """Open the last finished scan in a folder. This changes nothing on disk.

    Parameters
    ----------
    folder : str or Path
        The `output` of `scan`, by this or any earlier version of Stenella.

    Returns
    -------
    ScanResult
        Its tables, with the verdicts given so far and its recordings' latest paths.

    Raises
    ------
    StenellaError
        If the folder holds no finished scan, or a damaged or newer one.
    """
    folder = Path(folder)
    store = folder / STORE
    if not (store / SUMMARY).is_file():
        cause = "its scan is not finished; run it again" if store.is_dir() else "not a scan folder"
        raise StenellaError(f"{folder}: {cause}")
    try:
        summary = json.loads((store / SUMMARY).read_bytes())
        if summary["format_version"] > FORMAT_VERSION:
            raise StenellaError(f"{folder}: made by a newer Stenella; upgrade to open it")
        tables = {name: _read_stored(folder, name) for name in _STORED + _TALLY}
        if summary["format_version"] < FORMAT_VERSION:
            summary, tables = upgrade_tables(folder, summary, tables)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StenellaError(f"{folder}: its stored tables are damaged; scan again") from error
    files = tables["files"]
    paths = files["fingerprint"].map(VerdictStore(folder).recording_paths().get, na_action="ignore")
    files["path"] = paths.map(escape, na_action="ignore").fillna(files["path"]).astype(str)
    return make_result(folder, summary, tables)


def _read_stored(folder: Path, name: str) -> pd.DataFrame:
    with (folder / STORE / f"{name}.parquet").open("rb") as file:
        return pd.read_parquet(file)


def _detectors(summary: dict[str, Any]) -> list[DetectorInfo]:
    return [DetectorInfo.model_validate(record) for record in summary["detectors"]]


def _applied(
    folder: Path,
    summary: dict[str, Any],
    detections: pd.DataFrame,
    tally: Tally,
    files: pd.DataFrame,
) -> AppliedVerdicts:
    store = VerdictStore(folder)
    stretches = store.stretches(ENCOUNTER)
    return apply_verdicts(
        detections, tally.calls, files, _detectors(summary), store.standing(), stretches
    )
