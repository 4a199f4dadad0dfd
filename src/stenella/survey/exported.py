"""Clips from `export` among recordings, which must not add to the effort."""

import re
from collections.abc import Iterable
from pathlib import Path

from stenella._typing import PathLike
from stenella.audio import find_recordings
from stenella.paths import as_paths
from stenella.text import format_list

_CLIP_NAME = re.compile(r"\d+_.*_ch\d+_\d+\.\d\ds\.wav")  # as every release's `export` names them


def find_originals(paths: PathLike | Iterable[PathLike]) -> tuple[list[Path], list[str]]:
    """As `find_recordings`, less exported clips, with a note if any were left out."""
    named = as_paths(paths)
    files = find_recordings(named)
    clips = _exported_clips(files, set(named))
    if not 0 < len(clips) < len(files):
        return files, []
    folders = format_list(sorted(clip.parent for clip in clips))
    note = f"Clips from `export`, passed over unless named ({folders}): {len(clips):,}"
    return [file for file in files if file not in clips], [note]


def _exported_clips(files: list[Path], named: set[Path]) -> set[Path]:
    clips = [file for file in files if _CLIP_NAME.fullmatch(file.name) and file not in named]
    folders = {clip.parent for clip in clips} - named
    exports = {folder for folder in folders if (folder / "clips.csv").is_file()}
    return {clip for clip in clips if clip.parent in exports}
