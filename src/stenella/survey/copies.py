"""Copies and exported clips among recordings, which must not add to the effort."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from stenella._typing import PathLike
from stenella.audio import find_recordings
from stenella.paths import as_paths
from stenella.text import format_list

# What browsers and file managers add to a copy's name, in any language.
_COPY_AFFIX = re.compile(
    r"^copy of |(?: ?\([\w ]+\)| - [^\W\d]+|[ _-]copy(?: \d+)?| [2-9])+$", re.IGNORECASE
)
_CLIP_NAME = re.compile(r"\d+_.*_ch\d+_\d+\.\d\ds\.wav")  # as `export` names them
_PROBE_BYTES = 4096


def find_originals(paths: PathLike | Iterable[PathLike]) -> tuple[list[Path], list[str]]:
    """As `find_recordings`, less exported clips and copies, with a note on each kind left out."""
    named = as_paths(paths)
    files, notes = find_recordings(named), []
    clips = _exported_clips(files, set(named))
    if 0 < len(clips) < len(files):
        files = [file for file in files if file not in clips]
        folders = format_list(sorted(clip.parent for clip in clips))
        notes.append(f"Clips from `export`, passed over unless named ({folders}): {len(clips):,}")
    if copies := _copies(files):
        files = [file for file in files if file not in copies]
        names = format_list(copy.name for copy in sorted(copies))
        notes.append(f"Exact copies of other files, passed over ({names}): {len(copies):,}")
    return files, notes


def _exported_clips(files: list[Path], named: set[Path]) -> set[Path]:
    clips = [file for file in files if _CLIP_NAME.fullmatch(file.name) and file not in named]
    folders = {clip.parent for clip in clips} - named
    exports = {folder for folder in folders if (folder / "clips.csv").is_file()}
    return {clip for clip in clips if clip.parent in exports}


def _copies(files: list[Path]) -> set[Path]:
    """Names must match as well as bytes, since a broken recorder can write identical files."""
    plain = {file: stem for file in files if (stem := _COPY_AFFIX.sub("", file.stem)) != file.stem}
    stems = set(plain.values())
    plain |= {file: file.stem for file in files if stems and file.stem in stems}
    same_name = defaultdict(list)
    for file in sorted(plain, key=lambda file: (len(file.name), file.name)):
        same_name[file.parent, plain[file]].append(file)
    copies = set()
    for group in (group for group in same_name.values() if len(group) > 1):
        firsts: dict[tuple[int, bytes], Path] = {}
        for file in group:
            with suppress(OSError):  # the scan will list it as failed
                first = firsts.setdefault(_size_and_middle(file), file)
                if first != file and filecmp.cmp(first, file, shallow=False):
                    copies.add(file)
    return copies


def _size_and_middle(path: Path) -> tuple[int, bytes]:
    """The size and the middle, which tell most files apart without reading them."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(size // 2)
        return size, file.read(_PROBE_BYTES)
