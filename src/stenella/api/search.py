"""Finding the windows of a scan that sound like a clip."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from stenella._typing import Floats, PathLike
from stenella.api.outputs import check_output_file
from stenella.api.tables import write_keeping_earlier
from stenella.audio import Recording, open_recording, read_sound
from stenella.errors import StenellaError
from stenella.model import Stage
from stenella.progress import log
from stenella.scanning import ScanResult, load_scan
from stenella.similarity.indexing import Indexer
from stenella.similarity.matches import list_matches, most_similar
from stenella.text import counted

_MOST_HOPS = 120
_HEADER = b"file,channel,start_s,end_s,start_time,similarity,"


def search(
    clip: PathLike,
    scan: ScanResult | PathLike,
    output: PathLike | None = None,
    *,
    top: int = 20,
    start_s: float = 0.0,
    end_s: float | None = None,
    channel: int = 1,
    workers: int | None = None,
) -> pd.DataFrame:
    """The windows of a scan that sound most like `clip`, best first and none overlapping.

    It covers the detections, or every window of a scan made with `keep_embeddings`. The first
    search of a scan reads its detections' audio.

    Args:
        scan: A scan, or its folder.
        output: A CSV file for the table.
        top: The number of windows.
        start_s, end_s, channel: The part of `clip` to look for. Its windows are averaged.
        workers: The number of processes that embed. The default is one for each core.
    """
    if top < 1:
        raise StenellaError(f"--top must be 1 or more, not {top}")
    if output is not None:
        check_output_file(Path(output), ours=_is_search_table, kind="search table")
    recording = open_recording(clip)
    scan = scan if isinstance(scan, ScanResult) else load_scan(scan)
    indexer = Indexer(scan)
    query = _embed_clip(indexer.embedder.stage, recording, channel, start_s, end_s)
    if indexer.is_behind():
        with indexer.pool(workers) as pool:
            indexer.finish(pool)
    matches = list_matches(most_similar(indexer, query, top), scan)
    if indexer.moved:
        problem = indexer.locator.moved(min(indexer.moved))
        if matches.empty:
            raise problem
        log.warning("Not searched: %s. %s", counted(len(indexer.moved), "recording"), problem)
    if matches.empty:
        raise StenellaError(
            f"{scan.folder} has no detections. To search all its windows, scan again with "
            "--keep-embeddings"
        )
    if output is not None:
        write_keeping_earlier(matches, Path(output))
    return matches


def _embed_clip(
    stage: Stage, recording: Recording, channel: int, start_s: float, end_s: float | None
) -> Floats:
    end_s = recording.duration_s if end_s is None else min(end_s, recording.duration_s)
    if not 0 <= start_s < end_s:
        raise StenellaError(
            f"{recording.path} lasts {recording.duration_s:g} s; --start and --end must rise "
            "within it"
        )
    most_s = math.ceil(_MOST_HOPS * stage.front_end.windows.hop_s)
    if end_s - start_s > most_s:
        raise StenellaError(
            f"{recording.path} is longer than {most_s} s; pick out the call with --start and --end"
        )
    sound = read_sound(recording, channel=channel, start_s=start_s, end_s=end_s)
    if not len(sound.samples) or not np.ptp(sound.samples):
        which = f" on channel {channel} of {recording.channels}; --channel picks another"
        raise StenellaError(
            f"{recording.path} is silent from {start_s:g} to {end_s:g} s"
            + (which if recording.channels > 1 else "")
        )
    sound = replace(sound, first=0)
    return stage.embed(sound, stage.front_end.starts_s(sound.duration_s))


def _is_search_table(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER
