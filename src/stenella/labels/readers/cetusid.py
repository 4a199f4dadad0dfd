"""CetusID's layout: `Species/<name>/` and `Soundscape/`, with a table beside each recording."""

from collections.abc import Sequence
from pathlib import Path

from stenella.formats.table import find_header, read_table
from stenella.labels.annotation import Annotation, read_annotations
from stenella.labels.options import LabelOptions
from stenella.labels.readers.manifest import FILE_COLUMNS
from stenella.text import text_key
from stenella.vocabulary import BACKGROUND

_REQUIRED = ("Start",), ("End",)
_BACKGROUND_FOLDERS = {"soundscape", "soundscapes", BACKGROUND}


def is_cetusid(lines: Sequence[str]) -> bool:
    """Whether the first lines of a file are those of a `Start,End,Duration` table."""
    return bool(find_header(lines, *_REQUIRED)) and not find_header(lines, FILE_COLUMNS)


def read_cetusid(path: Path, root: Path, options: LabelOptions) -> list[Annotation]:
    """The table's annotations, labelled by its folder's name unless it has a label column."""
    table = read_table(path, *_REQUIRED)
    folder = BACKGROUND if in_background_folder(path, root) else path.parent.name
    labels = [cell or folder for cell in table.texts(table.find("label", "species"))]
    return read_annotations(table, labels, (table.find("Start"), table.find("End")), options)


def in_background_folder(path: Path, root: Path) -> bool:
    """Whether a file lies in a soundscape or background folder: `root`, or one below it."""
    folders = (root.name, *path.relative_to(root).parts[:-1])
    return any(text_key(name) in _BACKGROUND_FOLDERS for name in folders)
