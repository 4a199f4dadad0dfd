"""Audacity label tracks: start, end and text, each perhaps with a line of frequencies below."""

from collections.abc import Sequence
from pathlib import Path

from stenella.errors import StenellaError
from stenella.formats.numbers import is_number
from stenella.formats.table import Table, read_lines, split_tabs
from stenella.labels.annotation import Annotation, read_annotations
from stenella.labels.options import LabelOptions
from stenella.text import clean_text

_COLUMNS = ["start", "end", "label", "low_hz", "high_hz"]


def is_audacity(lines: Sequence[str]) -> bool:
    """Whether the first lines of a file are those of a label track."""
    rows = [split_tabs(line.rstrip()) for line in lines if line.strip()]
    timed = [cells for cells in rows if len(cells) in (2, 3) and all(map(is_number, cells[:2]))]
    # A labelled line anywhere will do, so that a track with a bad first line is not passed over.
    worded = any(len(cells) == 3 and not is_number(cells[2]) for cells in timed)
    return worded or (bool(timed) and timed[0] is rows[0])


def read_audacity(path: Path) -> list[Annotation]:
    """The track's annotations, with their text as the label."""
    table = Table(path, _COLUMNS, [], [], "\t")
    for number, line in enumerate(read_lines(path), 1):
        cells = [*split_tabs(line), "", ""]
        if cells[0] == "\\":
            if not table.rows:
                raise StenellaError(f"{path}, row {number}: frequencies come before any label")
            table.rows[-1][3:] = cells[1:3]
        elif any(cells):
            table.rows.append([cells[0], cells[1], clean_text(" ".join(cells[2:])), "", ""])
            table.lines.append(number)
    return read_annotations(table, table.texts("label"), ("start", "end"), LabelOptions())
