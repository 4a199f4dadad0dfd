"""What a user can say about how to read their labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field

LEAVE_OUT = "skip"


@dataclass(frozen=True)
class LabelOptions:
    """How a dataset's tables and folders give labels.

    A row's label is its entry in `label_map`, else its table's entry in `table_labels`, else the
    cell as it stands. Both map to a label, to `background`, or to `skip` to leave the row out.

    Parameters
    ----------
    label_column : str, optional
        The column that holds the labels. By default it is found by its name or contents.
    call_type_column : str, optional
        The column that holds call types. The default is `call_type` or `Sound type`.
    group : str, optional
        The column whose values are never split between training and testing, or `file` to make
        each file a group.
    label_map : mapping of str to str, optional
        From a cell's value or a folder's name to its label.
    table_labels : mapping of str to str, optional
        From a pattern for the end of a table's path, such as `*_noise.txt`, to its rows' label.
    fully_annotated : bool, default False
        Whether every call is annotated, so that all other time is background.
    time_format : str, optional
        A strptime pattern for the time in file names. The day is part of the default group.
    """

    label_column: str | None = None
    call_type_column: str | None = None
    group: str | None = None
    label_map: Mapping[str, str] = field(default_factory=dict)
    table_labels: Mapping[str, str] = field(default_factory=dict)
    fully_annotated: bool = False
    time_format: str | None = None

    @property
    def group_by_file(self) -> bool:
        return (self.group or "").casefold() == "file"
