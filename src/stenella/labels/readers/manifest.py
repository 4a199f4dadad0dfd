"""Manifests: a table with `file` and `label`, and a row for each clip or annotation."""

from dataclasses import replace
from pathlib import Path

from stenella.errors import StenellaError
from stenella.formats.dates import read_dates
from stenella.formats.paths import resolve_path
from stenella.formats.table import Table, read_table
from stenella.labels.annotation import Annotation, read_annotations
from stenella.labels.labelling import Labeller
from stenella.labels.readers.time_columns import check_whole_files, find_time_columns
from stenella.labels.recording_index import RecordingIndex

FILE_COLUMNS = ("file", "path", "filename", "filepath")


def read_manifest(
    path: Path, index: RecordingIndex, labeller: Labeller
) -> tuple[list[Annotation], list[str]]:
    """The manifest's annotations, and any notes about it."""
    table = read_table(path, FILE_COLUMNS)
    if not table.rows:
        raise StenellaError(f"{path} has no rows under its header")
    times, per_second = find_time_columns(table)
    labels = labeller.cells(table, custom_columns=[])
    annotations = read_annotations(
        table, labels, times, labeller.options, times_required=False, per_second=per_second
    )
    days, notes = _days(table)
    files = table.texts(table.find(*FILE_COLUMNS))
    if "" in files:
        raise table.error(files.index(""), "no file is named")
    if not any(times):
        notes += check_whole_files(table, files, labeller.options)
    paths = {file: resolve_path(file, path) for file in dict.fromkeys(files)}
    for file, recording in paths.items():
        index.add(recording, file)
    annotations = [
        replace(annotation, path=paths[file], date=day)
        for annotation, file, day in zip(annotations, files, days, strict=True)
    ]
    return labeller.label(annotations, path), notes


def _days(table: Table) -> tuple[list[str], list[str]]:
    """Dates only describe the data, so an unreadable column gives a note, not an error."""
    try:
        (dates,) = read_dates(table, table.find("date"))
    except StenellaError as error:
        return table.texts(None), [f"The date column was not used. {error}."]
    return [date.isoformat()[:10] if date else "" for date in dates], []
