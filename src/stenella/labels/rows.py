"""A dataset's rows: annotations clipped to their audio, and any background between them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from stenella.audio import Recording
from stenella.audio.series.together import read_together
from stenella.escaping import escaped_table
from stenella.labels.annotation import Annotation
from stenella.labels.groups import day_of
from stenella.labels.recording_index import RecordingIndex
from stenella.progress import track
from stenella.schema import ANNOTATIONS
from stenella.text import counted, format_list, one_spelling
from stenella.vocabulary import BACKGROUND

_CLEAR_OF_POINTS_S = 1.0  # a point label stands for a call that lasts a while


def make_rows(
    annotations: list[Annotation], complete: Iterable[Path], index: RecordingIndex
) -> tuple[pd.DataFrame, dict[str, Recording], list[str]]:
    """Rows, their recordings and notes. The rest of each `complete` recording is background."""
    complete = dict.fromkeys(complete)
    paths = dict.fromkeys([*(annotation.path for annotation in annotations), *complete])
    opened = {p: r for p in track(list(paths), "Reading headers") if (r := index.open(p))}
    reading = read_together(opened.values(), time_format=index.time_format, clips=True)
    opened = reading.recordings
    annotations, doubtful = _inside_the_audio(
        [a for a in annotations if a.path in opened], opened, index
    )
    by_path = defaultdict(list)
    for annotation in annotations:
        by_path[annotation.path].append(annotation)
    gaps = [
        gap
        for path in complete
        if path in opened and path not in doubtful  # a misplaced call is somewhere in the gaps
        for gap in _gaps(path, by_path[path], opened[path])
    ]
    sources = [opened[annotation.path] for annotation in annotations + gaps]
    records = (
        _row(
            each, source, index.names[source.path], dated=source.path not in reading.dates_in_doubt
        )
        for each, source in zip(annotations + gaps, sources, strict=True)
    )
    rows = escaped_table(records, list(ANNOTATIONS))
    recordings = dict(zip(rows["path"].tolist(), sources, strict=True))
    rows["implied"] = rows.index >= len(annotations)
    rows["label"], rows["call_type"] = one_spelling(rows["label"]), one_spelling(rows["call_type"])
    repeated = rows.drop(columns=["group", "date", "source", "source_row"]).duplicated()
    notes = [*reading.notes, *reading.doubts]
    notes += [f"Dropped {counted(repeated.sum(), 'repeated row')}."] if repeated.any() else []
    no_channel = dict.fromkeys(a.path for a in annotations if a.channel is None)
    if several := [path for path in no_channel if opened[path].channels > 1]:
        notes.append(
            f"Only channel 1 is used of {counted(len(several), 'file')} with several channels "
            f"({format_list(index.names[path] for path in several)}). "
            "A channel column picks others."
        )
    return rows[~repeated].astype(ANNOTATIONS).reset_index(drop=True), recordings, notes


def _inside_the_audio(
    annotations: list[Annotation], opened: dict[Path, Recording], index: RecordingIndex
) -> tuple[list[Annotation], set[Path]]:
    """The annotations that overlap their audio, and the files with any that do not (failures)."""
    kept, problems = [], defaultdict(list)
    for annotation in annotations:
        if problem := _problem(annotation, opened[annotation.path], index.names[annotation.path]):
            problems[annotation.path].append(f"{annotation.where}: {problem}")
        else:
            kept.append(annotation)
    for path, (first, *others) in problems.items():
        more = f" (and {counted(len(others), 'more row')})" if others else ""
        index.failures.append((index.names[path], first + more))
    return kept, set(problems)


def _problem(annotation: Annotation, recording: Recording, file: str) -> str | None:
    if (annotation.channel or 1) > recording.channels:
        return f"{file} has no channel {annotation.channel}"
    overlaps = annotation.start_s < recording.duration_s and annotation.end_s > 0
    point_inside = 0 <= annotation.start_s == annotation.end_s <= recording.duration_s
    if math.isnan(annotation.start_s) or overlaps or point_inside:
        return None
    return (
        f"{annotation.start_s:g} to {annotation.end_s:g} s lies outside {file}, "
        f"which lasts {recording.duration_s:g} s"
    )


def _gaps(path: Path, annotations: list[Annotation], recording: Recording) -> Iterator[Annotation]:
    """Time that no annotation covers on any channel, for each channel that was annotated."""
    if any(math.isnan(annotation.start_s) for annotation in annotations):
        return
    spans = sorted(
        (annotation.start_s - margin_s, annotation.end_s + margin_s)
        for annotation in annotations
        for margin_s in [_CLEAR_OF_POINTS_S if annotation.start_s == annotation.end_s else 0.0]
    )
    channels = sorted({annotation.channel or 1 for annotation in annotations}) or [1]
    free_s = 0.0
    for start_s, end_s in [*spans, (recording.duration_s, recording.duration_s)]:
        if (start_s - free_s) * recording.sample_rate >= 1:
            gap = Annotation(str(path), BACKGROUND, free_s, start_s, path)
            yield from (replace(gap, channel=channel) for channel in channels)
        free_s = max(free_s, end_s)


def _row(
    annotation: Annotation, recording: Recording, file: str, *, dated: bool
) -> dict[str, object]:
    whole = math.isnan(annotation.start_s)
    day = day_of(recording, 0.0 if whole else annotation.start_s) if dated else None
    return {
        "path": annotation.path,
        "file": file,
        "channel": annotation.channel or 1,
        "start_s": 0.0 if whole else max(annotation.start_s, 0.0),
        "end_s": recording.duration_s if whole else min(annotation.end_s, recording.duration_s),
        "whole_file": whole,
        "label": annotation.label,
        "call_type": annotation.call_type,
        "group": annotation.group,
        "low_hz": annotation.low_hz,
        "high_hz": annotation.high_hz,
        "sample_rate": recording.sample_rate,
        "duration_s": recording.duration_s,
        "date": annotation.date or (day.isoformat() if day else ""),
        "source": annotation.source,
        "source_row": annotation.source_row,
    }
