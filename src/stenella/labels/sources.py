"""What kind of data each path holds."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from stenella.audio import SUFFIXES, find_recordings
from stenella.errors import StenellaError
from stenella.formats.table import EncodingError, find_header, read_lines
from stenella.labels.readers.audacity import is_audacity
from stenella.labels.readers.cetusid import is_cetusid
from stenella.labels.readers.raven import is_raven
from stenella.labels.readers.reviewed import is_scan_folder
from stenella.paths import absolute

_TABLE_SUFFIXES = {".txt", ".csv", ".tsv"}
_SPREADSHEET_SUFFIXES = {".xlsx", ".xls", ".ods", ".numbers"}
_SCAN_TABLE = re.compile(r"selections(\.\d+Hz-\d+ch)?\.txt")
_SNIFFED_CHARACTERS = 16_384  # recorders' sensor logs are large, and are text files too


class Format(Enum):
    RAVEN = auto()
    AUDACITY = auto()
    CETUSID = auto()
    EMPTY = auto()  # as Audacity exports a track with no labels
    NOT_UTF8 = auto()  # so its format is unknown
    OTHER = auto()  # a manifest, if the user names it


@dataclass
class Source:
    """A path that the user gave, and the recordings and tables in it."""

    given: Path
    root: Path  # the folder that its files are named from
    recordings: list[Path] = field(default_factory=list)
    tables: Mapping[Path, Format] = field(default_factory=dict)
    is_manifest: bool = False
    is_scan: bool = False


def examine_source(given: Path) -> Source:
    """Look at what a path holds, opening no audio."""
    path = absolute(given)
    if path.is_dir():
        recordings = recordings_in(path)
        formats = {table: _sniff_format(table) for table in _text_files(path)}
        tables = {table: kind for table, kind in formats.items() if kind is not Format.OTHER}
        if is_scan_folder(path, has_recordings=bool(recordings)):
            return Source(given, path, tables=tables if recordings else {}, is_scan=True)
        return Source(given, path, recordings, tables)
    if not path.is_file():
        raise StenellaError(f"No such file or folder: {given}")
    if path.suffix.lower() in _SPREADSHEET_SUFFIXES:
        raise StenellaError(f"{given} is a workbook. Save its sheet as 'CSV UTF-8'")
    if path.suffix.lower() in SUFFIXES:
        return Source(given, path.parent, [path])
    kind = _sniff_format(path)
    if kind is Format.OTHER or (kind is Format.EMPTY and path.suffix.lower() != ".txt"):
        return Source(given, path.parent, is_manifest=True)
    return Source(given, path.parent, tables={path: kind})


def recordings_in(folder: Path) -> list[Path]:
    """The audio files in a folder and below it, of which there may be none."""
    try:
        return [absolute(path) for path in find_recordings([folder])]
    except StenellaError as error:
        if isinstance(error.__cause__, OSError):
            raise
        return []


def _text_files(root: Path) -> list[Path]:
    found = []
    for folder, below, names in os.walk(root):
        below[:] = [name for name in below if not name.startswith(".")]
        # A scan's own detections must not pass for labels unless the user names them.
        results = set(filter(_SCAN_TABLE.fullmatch, names)) if "detections.csv" in names else set()
        found += [Path(folder, name) for name in set(names) - results if not name.startswith(".")]
    return sorted(path for path in found if path.suffix.lower() in _TABLE_SUFFIXES)


def _sniff_format(path: Path) -> Format:
    try:
        lines = read_lines(path, characters=_SNIFFED_CHARACTERS)
    except EncodingError:
        return Format.NOT_UTF8
    if not any(map(str.strip, lines)):
        return Format.EMPTY
    if find_header(lines, ["file"], ["label"]):
        return Format.OTHER
    if is_raven(lines):
        return Format.RAVEN
    if is_cetusid(lines):
        return Format.CETUSID
    return Format.AUDACITY if is_audacity(lines) else Format.OTHER
