"""Placing a Raven table's selections in their files, when its times run through several."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from statistics import median

from stenella.errors import StenellaError
from stenella.labels.annotation import Annotation
from stenella.labels.recording_index import RecordingIndex

_ADD_COLUMNS = "In Raven, add the measurements Begin File and File Offset (s), and save again"
_SAME_TIME_S = 0.002  # Raven rounds File Offset to milliseconds


@dataclass(frozen=True, slots=True)
class Selection:
    """An annotation whose times are still the table's, with what the table says of its file."""

    annotation: Annotation
    file: str
    offset_s: float
    end_file: str


def place_selections(
    selections: list[Selection], table: Path, index: RecordingIndex
) -> tuple[list[Annotation], list[Path]]:
    """Annotations timed within their files, and the recordings that the table covers."""
    if not any(row.file for row in selections):
        if any(abs(row.annotation.start_s - row.offset_s) > 1 for row in selections):
            raise StenellaError(f"{table} spans several files but names none. {_ADD_COLUMNS}")
        path = index.pair(table)
        return [replace(row.annotation, path=path) for row in selections], [path]
    by_path = _by_recording(selections, table, index)
    if any(math.isnan(row.offset_s) for row in selections):
        by_path = _with_offsets(by_path, table, index)
    rounding_s = _rounding_s([row.offset_s for rows in by_path.values() for row in rows])
    origins = _origins(by_path, index, rounding_s)
    following = _following(origins, index)
    if origins and (len(by_path) > 1 or index.by_stem(table) not in by_path):
        reach_s = max(row.annotation.end_s for row in selections)
        _continue_into_folder(following, origins, reach_s, index)
    annotations = []
    for path, rows in by_path.items():
        for row in rows:
            start_s = max(row.annotation.start_s - origins[path], min(row.offset_s, 0.0))
            if abs(start_s - row.offset_s) > rounding_s:
                start_s = row.offset_s
            end_s = start_s + (row.annotation.end_s - row.annotation.start_s)
            annotation = replace(row.annotation, path=path, start_s=start_s, end_s=end_s)
            last = index.named(row.end_file, table) if row.end_file else None
            annotations += _split_at_file_ends(annotation, following, last, index)
    return annotations, list(origins)


def _by_recording(
    selections: list[Selection], table: Path, index: RecordingIndex
) -> dict[Path, list[Selection]]:
    """The rows of each readable recording. The others are listed as failures."""
    by_name = defaultdict(list)
    for row in selections:
        if not row.file:
            raise StenellaError(f"{row.annotation.where}: Begin File is empty")
        by_name[row.file].append(row)
    by_path: dict[Path, list[Selection]] = defaultdict(list)
    for name, rows in by_name.items():
        path = index.named(name, table)
        if path is None and len(by_name) == 1:  # renamed together with its table
            path = index.by_stem(table)
        if path is None:
            where = rows[0].annotation.where
            index.failures.append((name, f"{where}: cannot find the recording {name}"))
        elif index.open(path):
            by_path[path] += rows
    return dict(by_path)


def _with_offsets(
    by_path: dict[Path, list[Selection]], table: Path, index: RecordingIndex
) -> dict[Path, list[Selection]]:
    """With no File Offset, times either restart in each file or run through the folder."""
    if not by_path:
        return by_path
    readings = [dict.fromkeys(by_path, 0.0)]
    if len(by_path) > 1 or index.by_stem(table) not in by_path:
        starts = index.starts_s(next(iter(by_path)).parent)
        readings.append({path: starts.get(path, math.nan) for path in by_path})
    fitting = [
        origins
        for origins in readings
        if all(
            0 <= row.annotation.start_s - origins[path] <= index.duration_s(path)
            for path, rows in by_path.items()
            for row in rows
        )
    ]
    if len(readings) > 1 and (not fitting or fitting[0] != fitting[-1]):
        raise StenellaError(f"{table} does not say where in its files rows lie. {_ADD_COLUMNS}")
    origins = (fitting or readings)[0]
    return {
        path: [replace(row, offset_s=row.annotation.start_s - origins[path]) for row in rows]
        for path, rows in by_path.items()
    }


def _rounding_s(offsets_s: list[float]) -> float:
    """How far rounding may have moved File Offset, judged by the decimals that it shows."""
    decimals = next((d for d in range(3, 9) if all(round(s, d) == s for s in offsets_s)), 9)
    return 0.51 * 10.0**-decimals + 1e-8


def _origins(
    by_path: dict[Path, list[Selection]], index: RecordingIndex, rounding_s: float
) -> dict[Path, float]:
    """Where each file starts in the table's time, in order, with the files that have no rows.

    Begin Time less File Offset gives that roughly. Where the files before it add up to the same
    time, their sum is exact, and shows that they belong to the sequence.
    """
    rough = {
        path: median(row.annotation.start_s - row.offset_s for row in rows)
        for path, rows in by_path.items()
    }
    origins: dict[Path, float] = {}
    end_s = 0.0
    for path in sorted(rough, key=rough.__getitem__):
        for unannotated in _files_filling(rough[path] - end_s, path, by_path, index):
            origins[unannotated] = end_s
            end_s += index.duration_s(unannotated)
        origins[path] = end_s if abs(rough[path] - end_s) <= rounding_s else rough[path]
        end_s = origins[path] + index.duration_s(path)
    return origins


def _files_filling(
    gap_s: float, path: Path, named: Container[Path], index: RecordingIndex
) -> list[Path]:
    """The files just before `path` in its folder, if together they last `gap_s`."""
    folder = index.neighbours(path)
    start = stop = bisect_left(folder, path)
    while gap_s > _SAME_TIME_S and start and folder[start - 1] not in named:
        start -= 1
        gap_s -= index.duration_s(folder[start])
    return folder[start:stop] if abs(gap_s) <= _SAME_TIME_S else []


def _following(origins: dict[Path, float], index: RecordingIndex) -> dict[Path, Path]:
    """For each file, the one that starts where it ends."""
    return {
        path: after
        for path, after in pairwise(origins)
        if abs(origins[path] + index.duration_s(path) - origins[after]) <= _SAME_TIME_S
    }


def _continue_into_folder(
    following: dict[Path, Path], origins: dict[Path, float], reach_s: float, index: RecordingIndex
) -> None:
    """A selection that runs off the last named file goes on in the next one in its folder.

    `reach_s` is where the last selection ends, in the table's time.
    """
    path, end_s = next(reversed(origins.items()))
    folder = index.neighbours(path)
    for position in range(bisect_left(folder, path) + 1, len(folder)):
        end_s += index.duration_s(path)
        if folder[position] in origins or not end_s < reach_s + _SAME_TIME_S:
            break
        following[path] = folder[position]
        path = folder[position]


def _split_at_file_ends(
    annotation: Annotation, following: dict[Path, Path], last: Path | None, index: RecordingIndex
) -> list[Annotation]:
    """Cut an annotation at the ends of the files that it crosses, up to `last` if that is known."""
    pieces = [annotation]
    while annotation.path != last and (after := following.get(annotation.path, last)):
        duration_s = index.duration_s(annotation.path)
        if not annotation.end_s - duration_s > _SAME_TIME_S:
            break
        if annotation.start_s >= duration_s:
            pieces.pop()
        start_s, end_s = max(annotation.start_s - duration_s, 0.0), annotation.end_s - duration_s
        annotation = replace(annotation, path=after, start_s=start_s, end_s=end_s)
        pieces.append(annotation)
    return pieces
