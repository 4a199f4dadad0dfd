"""Reading Raven selection tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stenella.formats.raven import BEGIN, END
from stenella.formats.table import Table, column_key, find_header, read_table
from stenella.labels.annotation import Annotation, read_annotations
from stenella.labels.labelling import Labeller
from stenella.labels.readers.raven_sequence import Selection

_REQUIRED = (BEGIN, "Begin Time"), (END, "End Time")
# Raven's own columns: its measurements end in a unit.
_BUILT_IN = re.compile(r"selection|view|channel|(begin|end)\b.*|file offset|.*\(.+\)", re.I)


def is_raven(lines: Sequence[str]) -> bool:
    """Whether the first lines of a file are those of a selection table."""
    return find_header(lines, _REQUIRED[0]) is not None


def read_raven(path: Path, labeller: Labeller) -> list[Selection]:
    """The table's selections, once each however many views it lists them for."""
    table = read_table(path, *_REQUIRED)
    options = labeller.options
    taken = {column_key(name or "") for name in (options.group, options.call_type_column, "group")}
    custom = [n for n in table.header if not _BUILT_IN.fullmatch(n) and column_key(n) not in taken]
    times = table.find(*_REQUIRED[0]), table.find(*_REQUIRED[1])
    annotations = read_annotations(table, labeller.cells(table, custom), times, options)
    files, end_files = _files(table, "Begin"), _files(table, "End")
    offsets = table.numbers(table.find("File Offset (s)", "File Offset"))
    kept = _one_view(table, annotations)
    labelled = labeller.label(list(kept.values()), path)
    return [
        Selection(annotation, files[i], offsets[i], end_files[i])
        for i, annotation in zip(kept, labelled, strict=True)
    ]


def _files(table: Table, side: str) -> list[str]:
    paths, names = (table.texts(table.find(f"{side} {kind}")) for kind in ("Path", "File"))
    return [path if path.endswith(name) else name for path, name in zip(paths, names, strict=True)]


def _one_view(table: Table, annotations: list[Annotation]) -> dict[int, Annotation]:
    """Each selection's annotation by the index of its row, preferring a view that has the label."""
    numbers = table.texts(table.find("Selection"))
    files = _files(table, "Begin")
    first: dict[tuple[object, ...], int] = {}
    kept: dict[int, Annotation] = {}
    for i, annotation in enumerate(annotations):
        key = (numbers[i] or i, files[i], annotation.channel, annotation.start_s, annotation.end_s)
        earlier = kept.get(first.setdefault(key, i))
        if earlier is None or (earlier.label and annotation.label not in ("", earlier.label)):
            kept[i] = annotation
        elif not earlier.label:
            kept[first[key]] = replace(earlier, label=annotation.label)
    return kept
