"""Reading any form of labelled data into a `Dataset`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from stenella._typing import PathLike
from stenella.audio.finding import is_unsearched
from stenella.audio.series.folders import is_date
from stenella.errors import StenellaError
from stenella.formats.table import EncodingError
from stenella.labels.annotation import Annotation
from stenella.labels.background import background_folder
from stenella.labels.dataset import Dataset
from stenella.labels.groups import assign_groups
from stenella.labels.labelling import LabelError, Labeller
from stenella.labels.options import LEAVE_OUT, LabelOptions
from stenella.labels.readers.audacity import read_audacity
from stenella.labels.readers.cetusid import read_cetusid
from stenella.labels.readers.manifest import read_manifest
from stenella.labels.readers.raven import read_raven
from stenella.labels.readers.raven_sequence import place_selections
from stenella.labels.readers.reviewed import label_unnamed, read_reviewed
from stenella.labels.recording_index import RecordingIndex
from stenella.labels.rows import make_rows
from stenella.labels.sources import Format, Source, examine_source, recordings_in
from stenella.paths import as_paths
from stenella.text import counted, format_list

_DEFAULTS = LabelOptions()


def load_dataset(
    sources: PathLike | Iterable[PathLike], options: LabelOptions = _DEFAULTS
) -> Dataset:
    """Read labelled data in any of its forms.

    Parameters
    ----------
    sources : path or iterable of paths
        Label folders, manifests, folders of recordings with Raven, Audacity or CetusID tables,
        single tables, or the folders of reviewed scans.
    options : LabelOptions, optional
        Which columns hold the labels and groups, and how values map to labels.

    Returns
    -------
    Dataset
        Files that cannot be read are listed in its `failures`.

    Raises
    ------
    StenellaError
        If there is no usable row, or the labels are unclear.
    """
    paths = as_paths(sources)
    if not paths:
        raise StenellaError("No labelled data was given")
    reader = _SourceReader(options)
    reader.read([examine_source(path) for path in paths])
    complete = reader.covered if options.fully_annotated else {}
    rows, recordings, row_notes = make_rows(reader.annotations, complete, reader.index)
    failures = reader.index.failures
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
        notes=notes + group_notes,
        grouping=grouping,
        fully_annotated=options.fully_annotated,
    )


class _SourceReader:
    """Gathers the annotations of all sources, since one may hold the tables for another's audio."""

    def __init__(self, options: LabelOptions) -> None:
        self.options = options
        self.labeller = Labeller(options)
        self.index = RecordingIndex(options.time_format)
        self.annotations: list[Annotation] = []
        self.covered: dict[Path, None] = {}  # the recordings that have a table, in order
        self.notes: list[str] = []
        self._table_failed: set[Path] = set()  # the recordings whose table could not be read

    def read(self, sources: list[Source]) -> None:
        self._index_recordings(sources)
        annotated = [not source.is_scan and self._read_tables(source) for source in sources]
        for source in sources:
            if source.is_manifest:
                annotations, notes = read_manifest(source.given, self.index, self.labeller)
                self._keep(annotations, [annotation.path for annotation in annotations])
                self.notes += notes
        for source, has_tables in zip(sources, annotated, strict=True):
            if has_tables or any(path in self.covered for path in source.recordings):
                self._read_unannotated(source)
            elif not (source.is_manifest or source.is_scan):
                self._read_label_folders(source, alone=len(sources) == 1)
            elif source.is_scan and source.tables:
                self.notes.append(
                    f"Only the verdicts in {source.given} are read. To use its tables too, name "
                    f"them: {format_list(table.name for table in source.tables)}."
                )
        self._read_scans([source.root for source in sources if source.is_scan])

    def _read_scans(self, folders: list[Path]) -> None:
        """Time that has no verdict is unlabelled, even in fully annotated data."""
        unnamed = []
        for folder in folders:
            named, others = read_reviewed(folder, self.index)
            self.annotations += self.labeller.label(named)
            unnamed += others
        annotations, notes = label_unnamed(unnamed, self.annotations)
        self.annotations += annotations
        self.notes += notes

    def _index_recordings(self, sources: list[Source]) -> None:
        for source in sources:
            nearby = recordings_in(source.root) if source.tables and source.given.is_file() else []
            for path in source.recordings + nearby:
                self.index.add(path, path.relative_to(source.root).as_posix())
            for folder in filter(is_unsearched, source.recordings):
                self.index.open(folder)  # which lists it as a failure
            source.recordings = [path for path in source.recordings if not is_unsearched(path)]

    def _keep(self, annotations: list[Annotation], covered: list[Path]) -> None:
        self.annotations += annotations
        self.covered |= dict.fromkeys(covered)

    def _read_tables(self, source: Source) -> bool:
        """Read a source's annotation tables, and say whether it had any."""
        named = source.given.is_file()
        tables = {t: kind for t, kind in source.tables.items() if named or self._is_table(t, kind)}
        others = [path for path in source.tables if path not in tables]
        if not_utf8 := [path.name for path in others if source.tables[path] is Format.NOT_UTF8]:
            self.notes.append(
                f"Not read, since they are not UTF-8 text: {format_list(not_utf8)}. "
                "If they are tables of labels, save them as 'CSV UTF-8'."
            )
        for table, kind in tables.items():
            try:
                self._keep(*self._read_table(table, kind, source.root))
            except StenellaError as error:
                # In fully annotated data, a lost table would turn its calls into background.
                if named or isinstance(error, LabelError) or self.options.fully_annotated:
                    raise
                self._table_failed.update(self.index.stem_matches(table))
                self.index.failures.append((table.relative_to(source.root).as_posix(), str(error)))
        return bool(tables)

    def _is_table(self, table: Path, kind: Format) -> bool:
        """Whether a text file in a folder holds annotations. Where unclear, its name decides."""
        if kind is Format.NOT_UTF8:
            named_by_raven = "selections" in table.name.casefold()
            return named_by_raven or bool(self.index.stem_matches(table))
        if kind is Format.EMPTY:
            return self.options.fully_annotated and bool(self.index.stem_matches(table))
        return kind is not Format.CETUSID or bool(self.index.stem_matches(table))

    def _read_table(
        self, table: Path, kind: Format, root: Path
    ) -> tuple[list[Annotation], list[Path]]:
        if kind is Format.RAVEN:
            return place_selections(read_raven(table, self.labeller), table, self.index)
        if kind is Format.NOT_UTF8:
            raise EncodingError(table)
        cetusid = kind is Format.CETUSID
        annotations = read_cetusid(table, root, self.options) if cetusid else read_audacity(table)
        annotations = self.labeller.label(annotations, table)
        path = self.index.pair(table)
        return [replace(annotation, path=path) for annotation in annotations], [path]

    def _read_unannotated(self, source: Source) -> None:
        """Recordings with no table are unlabelled, unless they are in a background folder."""
        annotated = self.covered.keys() | self._table_failed | {a.path for a in self.annotations}
        unlabelled = []
        for path in source.recordings:
            if path in annotated:
                continue
            if name := background_folder(path, source.root):
                self.annotations += self.labeller.label([Annotation(str(path), name, path=path)])
            else:
                unlabelled.append(self.index.names[path])
        if unlabelled:
            self.notes.append(
                f"Not used, since they have no table: {counted(len(unlabelled), 'recording')} "
                f"({format_list(unlabelled)})."
            )

    def _read_label_folders(self, source: Source, *, alone: bool) -> None:
        if not source.recordings:
            causes = [cause for _, cause in self.index.failures[:1]]
            raise StenellaError(". ".join([f"No recordings in {source.given}", *causes]))
        labels = {p: p.relative_to(source.root).parts[0] for p in source.recordings}
        loose = [path for path in source.recordings if path.parent == source.root]
        folders = {label for path, label in labels.items() if path.parent != source.root}
        if all(is_date(name) and not self.labeller.maps(name) for name in folders):
            loose = source.recordings  # a recorder's folders for each day are no labels
        if len(loose) < len(labels):
            labels = {p: label for p, label in labels.items() if p.parent != source.root}
            if loose:
                names = format_list(path.name for path in loose)
                self.notes.append(f"Not used, since they are in no label's folder: {names}.")
        elif alone or source.given.is_file():
            advice = (
                f"No labels in {source.given}. Give a folder with a sub-folder for each label, a "
                "table with the columns file and label, or recordings with Raven or Audacity tables"
            )
            raise StenellaError(". ".join([advice, *self.notes]))
        else:
            labels = dict.fromkeys(loose, source.root.name)
        self.annotations += self.labeller.label(
            [Annotation(str(p), name, path=p) for p, name in labels.items()]
        )
