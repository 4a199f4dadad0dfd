"""Reading any form of labelled data into a `Dataset`."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from stenella._typing import PathLike
from stenella.errors import StenellaError
from stenella.labels.annotation import Annotation
from stenella.labels.dataset import Dataset
from stenella.labels.groups import assign_groups
from stenella.labels.labelling import LabelError, Labeller
from stenella.labels.options import LEAVE_OUT, LabelOptions
from stenella.labels.readers.audacity import read_audacity
from stenella.labels.readers.cetusid import in_background_folder, read_cetusid
from stenella.labels.readers.manifest import read_manifest
from stenella.labels.readers.raven import read_raven
from stenella.labels.readers.raven_sequence import place
from stenella.labels.readers.reviewed import read_reviewed, settle_unnamed
from stenella.labels.recording_index import RecordingIndex
from stenella.labels.rows import make_rows
from stenella.labels.sources import Format, Source, recordings_in, survey
from stenella.text import counted, format_list, printable
from stenella.vocabulary import BACKGROUND

_DEFAULTS = LabelOptions()


def load_dataset(
    sources: PathLike | Iterable[PathLike], options: LabelOptions = _DEFAULTS
) -> Dataset:
    """Read label folders, manifests, Raven, Audacity or CetusID tables, or reviewed scans.

    Files that cannot be read are listed in `failures`. No usable row at all is an error.
    """
    paths = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not paths:
        raise StenellaError("No labelled data was given")
    reader = _Reader(options)
    reader.read([survey(Path(path)) for path in paths])
    complete = reader.covered if options.fully_annotated else {}
    rows, recordings, row_notes = make_rows(reader.marks, complete, reader.shelf)
    failures = [(printable(file), printable(text)) for file, text in reader.shelf.failures]
    if (rows["label"] == LEAVE_OUT).all():
        more = f" ({counted(len(failures) - 1, 'more file')} failed too)" if failures[1:] else ""
        why = "every row is left out" if len(rows) else "the tables are empty"
        raise StenellaError(
            failures[0][1] + more if failures else f"No usable rows in {format_list(paths)}: {why}"
        )
    notes = reader.notes + reader.labeller.notes() + row_notes
    rows["group"], grouping, group_notes = assign_groups(rows, recordings, options)
    skipped = rows["label"] == LEAVE_OUT
    return Dataset(
        annotations=rows[~skipped].reset_index(drop=True),
        left_out=rows[skipped].reset_index(drop=True),
        recordings=recordings,
        failures=failures,
        notes=[*map(printable, notes + group_notes)],
        grouping=grouping,
        fully_annotated=options.fully_annotated,
    )


class _Reader:
    """Gathers the marks of all sources, since one may hold the tables for another's audio."""

    def __init__(self, options: LabelOptions) -> None:
        self.options = options
        self.labeller = Labeller(options)
        self.shelf = RecordingIndex(options.time_format)
        self.marks: list[Annotation] = []
        self.covered: dict[Path, None] = {}  # the recordings that a table speaks for, in order
        self.notes: list[str] = []
        self._table_failed: set[Path] = set()  # recordings

    def read(self, sources: list[Source]) -> None:
        self._shelve(sources)
        annotated = [not source.is_scan and self._read_tables(source) for source in sources]
        for source in sources:
            if source.is_manifest:
                marks, notes = read_manifest(source.given, self.shelf, self.labeller)
                self._keep(marks, [mark.path for mark in marks])
                self.notes += notes
        for source, has_tables in zip(sources, annotated, strict=True):
            if has_tables or any(path in self.covered for path in source.recordings):
                self._read_leftovers(source)
            elif not (source.is_manifest or source.is_scan):
                self._read_label_folders(source, alone=len(sources) == 1)
            elif source.is_scan and source.tables:
                self.notes.append(
                    f"Only the verdicts in {source.given} are read. To use its tables too, name "
                    f"them: {format_list(table.name for table in source.tables)}."
                )
        self._read_scans([source.root for source in sources if source.is_scan])

    def _read_scans(self, folders: list[Path]) -> None:
        """Time that no verdict speaks for is unlabelled, even in fully annotated data."""
        unnamed = []
        for folder in folders:
            named, others = read_reviewed(folder, self.shelf)
            self.marks += self.labeller.label(named)
            unnamed += others
        marks, notes = settle_unnamed(unnamed, self.marks)
        self.marks += marks
        self.notes += notes

    def _shelve(self, sources: list[Source]) -> None:
        for source in sources:
            nearby = recordings_in(source.root) if source.tables and source.given.is_file() else []
            for path in source.recordings + nearby:
                self.shelf.add(path, path.relative_to(source.root).as_posix())

    def _keep(self, marks: list[Annotation], covered: list[Path]) -> None:
        self.marks += marks
        self.covered |= dict.fromkeys(covered)

    def _read_tables(self, source: Source) -> bool:
        """Read a source's annotation tables, and say whether it had any."""
        named = source.given.is_file()
        tables = {t: kind for t, kind in source.tables.items() if named or self._counts(t, kind)}
        for table, kind in tables.items():
            try:
                self._keep(*self._read_table(table, kind, source.root))
            except StenellaError as error:
                # In fully annotated data, a lost table would turn its calls into background.
                if named or isinstance(error, LabelError) or self.options.fully_annotated:
                    raise
                self._table_failed.update(self.shelf.namesakes(table))
                self.shelf.failures.append((table.relative_to(source.root).as_posix(), str(error)))
        return bool(tables)

    def _counts(self, table: Path, kind: Format) -> bool:
        """Many files look like the plainer formats, so those need a recording of their name."""
        if kind is Format.EMPTY:
            return self.options.fully_annotated and bool(self.shelf.namesakes(table))
        return kind is not Format.CETUSID or bool(self.shelf.namesakes(table))

    def _read_table(
        self, table: Path, kind: Format, root: Path
    ) -> tuple[list[Annotation], list[Path]]:
        if kind is Format.RAVEN:
            return place(read_raven(table, self.labeller), table, self.shelf)
        cetusid = kind is Format.CETUSID
        marks = read_cetusid(table, root, self.options) if cetusid else read_audacity(table)
        marks = self.labeller.label(marks, table)
        path = self.shelf.pair(table)
        return [replace(mark, path=path) for mark in marks], [path]

    def _read_leftovers(self, source: Source) -> None:
        """Recordings that no table speaks for are unlabelled, unless filed as background."""
        marked = self.covered.keys() | self._table_failed | {mark.path for mark in self.marks}
        unlabelled = []
        for path in source.recordings:
            if path in marked:
                continue
            if in_background_folder(path, source.root):
                self.marks.append(Annotation(str(path), BACKGROUND, path=path))
            else:
                unlabelled.append(self.shelf.names[path])
        if unlabelled:
            self.notes.append(
                f"Not used, for want of a table: {counted(len(unlabelled), 'recording')} "
                f"({format_list(unlabelled)})."
            )

    def _read_label_folders(self, source: Source, *, alone: bool) -> None:
        if not source.recordings:
            raise StenellaError(f"No recordings in {source.given}")
        labels = {p: p.relative_to(source.root).parts[0] for p in source.recordings}
        loose = [path for path in source.recordings if path.parent == source.root]
        if len(loose) < len(labels):
            labels = {p: label for p, label in labels.items() if p.parent != source.root}
            if loose:
                names = format_list(path.name for path in loose)
                self.notes.append(f"Not used, since they are in no label's folder: {names}.")
        elif alone or source.given.is_file():
            raise StenellaError(
                f"No labels in {source.given}. Give a folder with a sub-folder for each label, a "
                "table with the columns file and label, or recordings with Raven or Audacity tables"
            )
        else:
            labels = dict.fromkeys(loose, source.root.name)
        self.marks += self.labeller.label(
            [Annotation(str(p), name, path=p) for p, name in labels.items()]
        )
