"""A finished scan: its tables, on disk and in memory."""

import json
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from stenella._typing import PathLike
from stenella.analysis.presence import list_presence
from stenella.analysis.tally import Tally
from stenella.analysis.verdicts import judge, with_verdict_columns
from stenella.errors import StenellaError
from stenella.formats.verdicts import VerdictStore
from stenella.model import Model, load_model
from stenella.progress import log
from stenella.scanning.folder import MODEL, STORE, SUMMARY, TABLES
from stenella.scanning.store import FORMAT_VERSION
from stenella.text import printable
from stenella.writing import write_csv, write_json

_STORED = (*(name for name in TABLES if name != "presence"), "effort")
_TALLY = tuple(field.name for field in fields(Tally))


@dataclass(frozen=True, eq=False)
class ScanResult:
    """The tables of a scan, as in its CSV files. docs/outputs.md lists their columns.

    Attributes:
        effort: The stretches of each file that count as effort.
        tally: What `presence` is counted from.
        summary: The model, the options and the notes, as in scan.json.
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
    def model(self) -> Model:
        """The model that made the scores, from the copy in the folder."""
        return load_model(self.folder / STORE / MODEL)

    def __repr__(self) -> str:
        counts = (f"{len(getattr(self, name)):,} {name}" for name in TABLES[:3])
        return f"<ScanResult in {self.folder}: {', '.join(counts)}>"


def make_result(folder: Path, summary: dict[str, Any], tables: dict[str, Any]) -> ScanResult:
    """A scan's tables, with the verdicts that `folder` holds now."""
    judged = judge(tables["detections"], tables["files"], VerdictStore(folder))
    model = summary["model"]
    reviewed = {
        "encounters": with_verdict_columns(tables["encounters"], judged),
        "presence": list_presence(tables["tally"], judged, model["labels"], model["call_types"]),
    }
    return ScanResult(folder, summary, **tables | reviewed)


def write_result(result: ScanResult, folder: Path) -> None:
    """Write the CSV files for people, and exact copies in the store for `load_scan`."""
    (folder / STORE).mkdir(exist_ok=True)
    for owner, names in ((result, _STORED), (result.tally, _TALLY)):
        for name in names:
            getattr(owner, name).to_parquet(folder / STORE / f"{name}.parquet", index=False)
    for name in TABLES:
        write_csv(getattr(result, name), folder / f"{name}.csv")
    for place in (folder, folder / STORE):
        write_json(result.summary, place / SUMMARY)


def warn_of_dropped_files(folder: Path, files: pd.DataFrame) -> None:
    """Say so if the folder's last scan had files that are not among `files`, even elsewhere."""
    with suppress(OSError, ValueError):  # there was no such scan
        earlier = pd.read_parquet(folder / STORE / "files.parquet", columns=["path", "fingerprint"])
        kept = earlier["path"].isin(files["path"]) | earlier["fingerprint"].isin(
            files["fingerprint"]
        )
        if not kept.all():
            log.warning(
                "Files of the last scan in %s that this one leaves out of the tables: %d. "
                "Their scores are kept; name all the recordings to have them all.",
                folder,
                (~kept).sum(),
            )


def load_scan(folder: PathLike) -> ScanResult:
    """The last finished scan in `folder`, with its verdicts and its recordings' latest paths."""
    folder = Path(folder)
    store = folder / STORE
    if not (store / SUMMARY).is_file():
        cause = "its scan is not finished; run it again" if store.is_dir() else "not a scan folder"
        raise StenellaError(f"{folder}: {cause}")
    try:
        summary = json.loads((store / SUMMARY).read_bytes())
        if summary["format_version"] > FORMAT_VERSION:
            raise StenellaError(f"{folder}: made by a newer Stenella; upgrade to open it")
        tables = {name: pd.read_parquet(store / f"{name}.parquet") for name in _STORED}
        tally = Tally(*(pd.read_parquet(store / f"{name}.parquet") for name in _TALLY))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StenellaError(f"{folder}: its stored tables are damaged; scan again") from error
    files = tables["files"]
    paths = files["fingerprint"].map(VerdictStore(folder).places().get, na_action="ignore")
    files["path"] = paths.map(printable, na_action="ignore").fillna(files["path"]).astype(str)
    return make_result(folder, summary, tables | {"tally": tally})
