"""From cells and folder names to labels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from stenella.errors import StenellaError
from stenella.formats.numbers import is_number
from stenella.formats.table import Table, column_key
from stenella.labels.annotation import Annotation
from stenella.labels.background import means_background, words_of
from stenella.labels.options import LEAVE_OUT, LabelOptions
from stenella.text import clean_text, counted, format_list, text_key
from stenella.vocabulary import ANY, BACKGROUND, MIXED, UNKNOWN

_USUAL_COLUMNS = ("label", "species", "common name", "annotation", "class", "tags")
_REMARKS = re.compile("comment|note|remark|annotator|analyst|observer|quality|confidence")
_ADVICE = (
    "Name the column with `label_column`, or label whole tables with `table_labels` PATTERN=LABEL "
    "and single values with `label_map` VALUE=LABEL (LABEL can be background or skip)"
)


class LabelError(StenellaError):
    """The labels are unclear. The user must choose, so skipping the table would not help."""


class Labeller:
    """Applies `LabelOptions` to tables and folders, and collects notes on what it did."""

    def __init__(self, options: LabelOptions) -> None:
        self.options = options
        self._map = {text_key(value): label for value, label in options.label_map.items()}
        self._values_seen: set[str] = set()
        self._patterns_used: set[str] = set()
        self._columns_chosen: list[str] = []
        self._named_column_seen = False
        self._left_out: Counter[str] = Counter()
        self._labels_seen: set[str] = set()
        self._as_background: list[str] = []

    def cells(self, table: Table, custom_columns: Sequence[str]) -> list[str]:
        """A table's label cells. If no column has a usual name, `custom_columns` are tried."""
        has_table_label = self._table_label(table.path) is not None
        if named := self.options.label_column:
            optional = has_table_label or not table.rows
            self._named_column_seen |= table.find(named) is not None
            return table.texts(table.find(named) if optional else table.require(named))
        usual = (name for name in map(table.find, _USUAL_COLUMNS) if any(table.texts(name)))
        column = next(usual, None) or self._custom_column(table, custom_columns, has_table_label)
        if column and column_key(column) != "label":
            self._columns_chosen.append(column)
        return table.texts(column)

    def label(self, annotations: list[Annotation], table: Path | None = None) -> list[Annotation]:
        """Give the annotations of one table, or of a folder of clips, their final labels."""
        table_label = self._table_label(table) if table else None
        has_default = table_label or "" in self._map
        if annotations and not has_default and not any(each.label for each in annotations):
            raise LabelError(f"{table} has no label column, or an empty one. {_ADVICE}")
        examples = {each.label: each for each in reversed(annotations)}  # the first of each
        self._labels_seen.update(map(words_of, examples))
        labels = {
            cell: self._label(examples[cell], table_label, table)
            for cell in dict.fromkeys(each.label for each in annotations)
        }
        for each in annotations:
            if (label := labels[each.label]) in ("", UNKNOWN, LEAVE_OUT):
                self._left_out[f"labelled '{label}'" if label else "with no label"] += 1
        labels |= {cell: LEAVE_OUT for cell, label in labels.items() if label in ("", UNKNOWN)}
        return [replace(each, label=labels[each.label]) for each in annotations]

    def maps(self, value: str) -> bool:
        """Whether the user has said what a cell or a folder's name means."""
        return text_key(value) in self._map

    def notes(self) -> list[str]:
        """What was chosen or left out. An option that fitted no table is an error."""
        if unused := [p for p in self.options.table_labels if p not in self._patterns_used]:
            raise LabelError(f"`table_labels` {unused[0]!r} matches no table's name")
        if self.options.label_column and not self._named_column_seen:
            raise LabelError(f"No table has the label column {self.options.label_column!r}")
        notes = [f"Left out {counted(n, 'row')} {why}." for why, n in self._left_out.items()]
        if self._as_background:
            name = self._as_background[0]
            notes.append(
                f"Read as background: {format_list(map(repr, self._as_background))}. To learn one "
                f"as a label, give `label_map` {name}={name}."
            )
        if self._columns_chosen:
            notes.append(
                f"Labels were read from the column {format_list(map(repr, self._columns_chosen))}; "
                "`label_column` names another."
            )
        if unseen := [v for v in self.options.label_map if text_key(v) not in self._values_seen]:
            notes.append(
                f"`label_map` changed nothing: no row says {format_list(map(repr, unseen))}."
            )
        return notes

    def _custom_column(self, table: Table, columns: Sequence[str], optional: bool) -> str | None:
        """The one column that holds a mapped value, else the one column of plain words."""
        values = {name: set(map(text_key, table.texts(name))) - {""} for name in columns}
        filled = [name for name in columns if values[name]]
        fitting = [name for name in filled if values[name] & self._map.keys()]
        if not fitting and (optional or "" in self._map or not filled):
            return None
        fitting = fitting or [
            name
            for name in filled
            if not _REMARKS.search(column_key(name)) and not any(map(is_number, values[name]))
        ]
        if len(fitting) != 1:
            raise LabelError(
                f"{table.path}: cannot tell the labels from {format_list(map(repr, filled))}. "
                f"{_ADVICE}"
            )
        return fitting[0]

    def _table_label(self, table: Path) -> str | None:
        name = PurePosixPath(text_key(table.absolute().as_posix()))
        patterns = filter(text_key, self.options.table_labels)
        matching = [p for p in patterns if name.match(text_key(p).replace("\\", "/"))]
        self._patterns_used.update(matching)
        return self.options.table_labels[matching[0]] if matching else None

    def _label(self, annotation: Annotation, table_label: str | None, table: Path | None) -> str:
        value = text_key(annotation.label)
        self._values_seen.add(value)
        given = self._map.get(value, table_label)
        if given is None and table and is_number(value) and not value.lstrip("+-").isdigit():
            raise LabelError(
                f"{annotation.where}: {annotation.label!r} is a score, not a label. {_ADVICE}"
            )
        label = clean_text(annotation.label if given is None else given)
        key = text_key(label).removesuffix(".")
        if key in (ANY, MIXED):
            raise LabelError(
                f"{annotation.where}: the label {label!r} is reserved for results. "
                f"Rename it with `label_map` {label}=NAME, or leave it out with {label}=skip"
            )
        if key in ("", UNKNOWN, LEAVE_OUT, BACKGROUND):
            return key
        if given is None and means_background(label, self._labels_seen):
            self._as_background.append(label)
            return BACKGROUND
        return label
