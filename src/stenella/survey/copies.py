"""Copies of recordings, which must not add to the effort whatever their name, folder or format."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from stenella.audio import Recording
from stenella.audio.likeness import ByteKey, glimpse, sample_hash
from stenella.audio.series.reading import Reading
from stenella.parallel.workers import Workers, run_safely
from stenella.progress import track
from stenella.survey.headers import Header
from stenella.survey.sites import Sites

_Item = TypeVar("_Item")
_COPY_WORD = re.compile(r"(?<![a-z])(?:[ck]op(?:y|ie|ia)|backups?|bak|old|dup\w*)(?![a-z])", re.I)
_MAX_BATCH = 50


@dataclass(frozen=True, eq=False)
class _File:
    recording: Recording
    key: ByteKey
    series: tuple[str, str, str]  # its site, its recorder and the source of its time
    time: datetime | None  # even if its clock was reset


def find_copies(
    headers: Mapping[Path, Header], reading: Reading, sites: Sites, workers: Workers
) -> tuple[set[Path], list[Path]]:
    """The copies, and the files in which one recorder seems to repeat itself at other times.

    Audio is read only where lengths and a few bytes leave it open whether files are copies.
    """
    files = []
    for path, header in headers.items():
        alone, key = header.recording, header.byte_key
        if alone and key:
            recording = reading.recordings[path]
            timed = recording if recording.start_time else alone
            series = sites.site_of(path), recording.recorder, timed.time_source
            files.append(_File(recording, key, series, timed.start_time))

    candidates, unlike = [], []
    for group in _alike(files, lambda file: _shape(file.recording)):
        if _in_turn(group) or len({file.key.layout for file in group}) == 1:
            candidates += _alike(group, lambda file: file.key)
        else:  # such as WAV and FLAC. Lossy files are slow to search, and equal no other format.
            unlike += [file for file in group if file.recording.seekable]
            candidates += _alike((f for f in group if not f.recording.seekable), lambda f: f.key)
    candidates += _alike_by(glimpse, unlike, workers)
    repeats = [file for group in candidates if _in_turn(group) for file in group]
    unsure = [file for group in candidates if not _in_turn(group) for file in group]

    originals: dict[Path, Path] = {}
    rank = partial(
        _rank, sites=sites, sizes=Counter(path.parent for path in headers) if unsure else {}
    )
    for group in _alike_by(sample_hash, unsure, workers):
        kept = _one_series(sorted(group, key=rank))
        by_time = {file.time: file.recording.path for file in kept}
        first = kept[0].recording.path
        originals |= {f.recording.path: by_time.get(f.time, first) for f in set(group) - set(kept)}
        repeats += kept if len(kept) > 1 else []
    stuck = sorted(file.recording.path for file in repeats if not file.key.silent)
    return {*originals, *_copied_along(originals, headers)}, stuck


def _shape(recording: Recording) -> tuple[int, int, int]:
    return recording.frames, recording.sample_rate, recording.channels


def _alike(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> list[list[_Item]]:
    """The groups of two or more with one `key`."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return [group for group in groups.values() if len(group) > 1]


def _alike_by(
    measure: Callable[[Recording], bytes | None], files: list[_File], workers: Workers
) -> list[list[_File]]:
    """The groups of one shape for which `measure`, which reads audio, gives the same."""
    if not files:
        return []
    recordings = [file.recording for file in files]
    step = min(_MAX_BATCH, 1 + len(files) // (4 * workers.size))
    batches = (recordings[first : first + step] for first in range(0, len(files), step))
    results = run_safely(workers, partial(_measure_batch, measure), batches)
    pairs = ((each.path, value) for batch in results for each, value in batch)
    values = dict(track(pairs, "Looking for copies", total=len(files)))
    measured = (file for file in files if values[file.recording.path])
    return _alike(measured, lambda file: (_shape(file.recording), values[file.recording.path]))


def _measure_batch(
    measure: Callable[[Recording], bytes | None], recordings: list[Recording]
) -> list[bytes | None]:
    return [measure(recording) for recording in recordings]


def _in_turn(files: list[_File]) -> bool:
    """Whether one recorder at one site made all of these, each at another time."""
    return len(_one_series(files)) == len(files)


def _one_series(files: list[_File]) -> list[_File]:
    """The first file, and those that its recorder made at other times."""
    first = files[0]
    by_time: dict[datetime | None, _File] = {}
    for file in files:
        if file is first or (first.time and file.series == first.series):
            by_time.setdefault(file.time, file)
    return list(by_time.values())


def _rank(file: _File, *, sites: Sites, sizes: Mapping[Path, int]) -> tuple[object, ...]:
    """Lowest for the copy to keep. A few files picked out of a folder do not take its place."""
    recording, path = file.recording, file.recording.path
    return (
        recording.start_time is None,
        not sites.lists(path),
        recording.time_source in ("file_name", "bext"),
        len(_COPY_WORD.findall(str(path))),
        -sizes[path.parent],
        len(path.parts),
        len(str(path)),
        str(path),
    )


def _copied_along(originals: Mapping[Path, Path], headers: Mapping[Path, Header]) -> list[Path]:
    """The files of a copied folder that are silent, unreadable or cut short by the copying."""
    sources = {copy.parent: original.parent for copy, original in originals.items()}
    found = []
    for path in headers if sources else ():
        twin = sources.get(path.parent, path.parent) / path.name
        if twin != path and path not in originals and twin in headers and twin not in originals:
            key, recording = headers[path].byte_key, headers[path].recording
            sound = key and recording and not (key.silent or recording.damage)
            if not sound and _begins(path, twin):
                found.append(path)
    return found


def _begins(part: Path, whole: Path) -> bool:
    """Whether the bytes of one file are the first, or all, of another's."""
    with suppress(OSError), part.open("rb") as first, whole.open("rb") as second:
        blocks = iter(partial(first.read, 1 << 20), b"")
        return all(block == second.read(len(block)) for block in blocks)
    return False
