"""From marks to a dataset's rows: fitted to the audio, with background between them if asked."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from stenella.audio import Recording
from stenella.labels.annotation import Annotation
from stenella.labels.recording_index import RecordingIndex
from stenella.progress import track
from stenella.schema import ANNOTATIONS
from stenella.text import counted, format_list, one_spelling, printable
from stenella.vocabulary import BACKGROUND

_CLEAR_OF_POINTS_S = 1.0  # a point label stands for a call that lasts a while


def make_rows(
    marks: list[Annotation], complete: Iterable[Path], shelf: RecordingIndex
) -> tuple[pd.DataFrame, dict[str, Recording], list[str]]:
    """Rows, their recordings and notes. Unmarked time in `complete` recordings is background."""
    complete = dict.fromkeys(complete)
    paths = dict.fromkeys([*(mark.path for mark in marks), *complete])
    opened = {p: r for p in track(list(paths), "Reading headers") if (r := shelf.open(p))}
    marks, doubtful = _inside_the_audio([m for m in marks if m.path in opened], opened, shelf)
    by_path = defaultdict(list)
    for mark in marks:
        by_path[mark.path].append(mark)
    gaps = [
        gap
        for path in complete
        if path in opened and path not in doubtful  # a misplaced call is somewhere in the gaps
        for gap in _gaps(path, by_path[path], opened[path])
    ]
    records = [_row(mark, opened[mark.path], shelf.names[mark.path]) for mark in marks + gaps]
    rows = pd.DataFrame(records, columns=list(ANNOTATIONS))
    rows["implied"] = rows.index >= len(marks)
    rows["label"], rows["call_type"] = one_spelling(rows["label"]), one_spelling(rows["call_type"])
    repeated = rows.drop(columns=["group", "date"]).duplicated()
    notes = [f"Dropped {counted(repeated.sum(), 'repeated row')}."] if repeated.any() else []
    if unsaid := {m.path: None for m in marks if m.channel is None and opened[m.path].channels > 1}:
        notes.append(
            f"Only channel 1 is used of {counted(len(unsaid), 'file')} with several channels "
            f"({format_list(shelf.names[path] for path in unsaid)}). A channel column picks others."
        )
    used = set(rows["path"])
    recordings = {printable(path): one for path, one in opened.items() if printable(path) in used}
    return rows[~repeated].astype(ANNOTATIONS).reset_index(drop=True), recordings, notes


def _inside_the_audio(
    marks: list[Annotation], opened: dict[Path, Recording], shelf: RecordingIndex
) -> tuple[list[Annotation], set[Path]]:
    """The marks that touch their recording, and the files with others, which are failures."""
    kept, problems = [], defaultdict(list)
    for mark in marks:
        if problem := _misfit(mark, opened[mark.path], shelf.names[mark.path]):
            problems[mark.path].append(f"{mark.where}: {problem}")
        else:
            kept.append(mark)
    for path, (first, *others) in problems.items():
        more = f" (and {counted(len(others), 'more row')})" if others else ""
        shelf.failures.append((shelf.names[path], first + more))
    return kept, set(problems)


def _misfit(mark: Annotation, recording: Recording, file: str) -> str | None:
    if (mark.channel or 1) > recording.channels:
        return f"{file} has no channel {mark.channel}"
    touching = mark.start_s < recording.duration_s and mark.end_s > 0
    point_inside = 0 <= mark.start_s == mark.end_s <= recording.duration_s
    if math.isnan(mark.start_s) or touching or point_inside:
        return None
    return (
        f"{mark.start_s:g} to {mark.end_s:g} s lies outside {file}, "
        f"which lasts {recording.duration_s:g} s"
    )


def _gaps(path: Path, marks: list[Annotation], recording: Recording) -> Iterator[Annotation]:
    """Time that no mark covers on any channel, for each channel that was annotated."""
    if any(math.isnan(mark.start_s) for mark in marks):
        return
    spans = sorted(
        (mark.start_s - margin_s, mark.end_s + margin_s)
        for mark in marks
        for margin_s in [_CLEAR_OF_POINTS_S if mark.start_s == mark.end_s else 0.0]
    )
    channels = sorted({mark.channel or 1 for mark in marks}) or [1]
    free_s = 0.0
    for start_s, end_s in [*spans, (recording.duration_s, recording.duration_s)]:
        if (start_s - free_s) * recording.sample_rate >= 1:
            gap = Annotation(str(path), BACKGROUND, free_s, start_s, path)
            yield from (replace(gap, channel=channel) for channel in channels)
        free_s = max(free_s, end_s)


def _row(mark: Annotation, recording: Recording, file: str) -> dict[str, object]:
    whole = math.isnan(mark.start_s)
    day = recording.start_time.date().isoformat() if recording.start_time else ""
    return {
        "path": printable(mark.path),
        "file": file,
        "channel": mark.channel or 1,
        "start_s": 0.0 if whole else max(mark.start_s, 0.0),
        "end_s": recording.duration_s if whole else min(mark.end_s, recording.duration_s),
        "whole_file": whole,
        "label": mark.label,
        "call_type": mark.call_type,
        "group": mark.group,
        "low_hz": mark.low_hz,
        "high_hz": mark.high_hz,
        "sample_rate": recording.sample_rate,
        "duration_s": recording.duration_s,
        "date": mark.date or day,
    }
