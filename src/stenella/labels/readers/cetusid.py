"""CetusID's layout: `Species/<name>/` and `Soundscape/`, with a table beside each recording."""

from collections.abc import Sequence
from pathlib import Path

from stenella.formats.table import find_header, read_table
from stenella.labels.annotation import Annotation, read_annotations
from stenella.labels.background import background_folder
from stenella.labels.options import LabelOptions
from stenella.labels.readers.manifest import FILE_COLUMNS

_REQUIRED = ("Start",), ("End",)


def is_cetusid(lines: Sequence[str]) -> bool:
    """Whether the first lines of a file are those of a `Start,End,Duration` table."""
    return bool(find_header(lines, *_REQUIRED)) and not find_header(lines, FILE_COLUMNS)


def read_cetusid(path: Path, root: Path, options: LabelOptions) -> list[Annotation]:
    """The table's annotations, labelled by its folder's name unless it has a label column."""
    table = read_table(path, *_REQUIRED)
    folder = background_folder(path, root) or path.parent.name
    labels = [cell or folder for cell in table.texts(table.find("label", "species"))]
    return read_annotations(table, labels, (table.find("Start"), table.find("End")), options)
