"""Finding the windows of a scan that sound like a clip."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from stenella import schema
from stenella._typing import Floats, PathLike
from stenella.api.outputs import check_output_file
from stenella.audio import Recording, open_recording, read_sound
from stenella.errors import StenellaError
from stenella.model import Stage
from stenella.progress import Progress, log, reporting_to
from stenella.scanning import ScanResult, load_scan
from stenella.similarity.indexing import open_indexers
from stenella.similarity.matches import list_matches, most_similar
from stenella.text import counted
from stenella.writing import replacing_but_keeping, write_csv

_MAX_HOPS = 120
# The search tables of every version start with these columns.
_HEADER = ",".join(schema.MATCHES[: schema.MATCHES.index("site")]).encode() + b","


def search(
    clip: PathLike,
    scan: ScanResult | PathLike,
    output: PathLike | None = None,
    *,
    detector: str | None = None,
    top: int = 20,
    start_s: float = 0.0,
    end_s: float | None = None,
    channel: int = 1,
    workers: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Find the windows of a scan that sound most like a clip.

    It covers one detector's detections, or all its windows if the scan was made with
    `keep_embeddings`. The first search reads the audio of those detections.

    Parameters
    ----------
    clip : str or Path
        A recording of the sound to look for.
    scan : ScanResult, str or Path
        A scan, or its folder.
    output : str or Path, optional
        A CSV file for the table.
    detector : str, optional
        The detector whose band and windows are searched. It is needed only if several of the
        scan's detectors can hear at the clip's sample rate.
    top : int, default 20
        The number of windows to return.
    start_s, end_s : float, optional
        The part of `clip` to look for, in seconds. Its windows are averaged. The default is all.
    channel : int, default 1
        The channel of `clip`, counted from 1.
    workers : int, optional
        The number of processes that embed. The default is one for each core.
    progress : callable, optional
        Called with a step's name, the parts of it that are done, and the parts in all.

    Returns
    -------
    DataFrame
        The windows, best first and none overlapping. docs/search.md lists the columns.
    """
    if top < 1:
        raise StenellaError(f"`top` must be 1 or more, not {top}")
    if output is not None:
        check_output_file(Path(output), ours=_is_search_table, kind="search table")
    recording = open_recording(clip)
    scan = scan if isinstance(scan, ScanResult) else load_scan(scan)
    detector = _choose_detector(scan, detector, recording)
    indexer = open_indexers(scan)[detector]
    query = _embed_clip(indexer.embedder.stage, recording, channel, start_s, end_s)
    if indexer.is_behind():
        with reporting_to(progress), indexer.pool(workers) as pool:
            indexer.finish(pool)
    matches = list_matches(most_similar(indexer, detector, query, top), scan)
    if indexer.moved:
        problem = indexer.locator.moved_error(min(indexer.moved))
        if matches.empty:
            raise problem
        log.warning("Not searched: %s. %s", counted(len(indexer.moved), "recording"), problem)
    if matches.empty:
        raise StenellaError(
            f"{scan.folder} has no detections by {detector}. To search all its windows, scan "
            "again with `keep_embeddings`"
        )
    if output is not None:
        with replacing_but_keeping(Path(output)) as scratch:
            write_csv(matches, scratch)
    return matches


def _choose_detector(scan: ScanResult, name: str | None, clip: Recording) -> str:
    """The named detector, or else the only one that can hear at the clip's sample rate."""
    rate, names = clip.sample_rate, list(scan.detectors)
    able = [one.name for one in scan.detectors.values() if rate >= one.min_sample_rate]
    if name is None:
        choices = able or names
        if len(choices) > 1:
            raise StenellaError(
                f"Each detector searches its own band. Choose one with `detector`: "
                f"{', '.join(choices)}"
            )
        (name,) = choices
        if len(names) > 1:
            log.info("Searching with %s, the only detector that can hear at %d Hz.", name, rate)
    elif name not in names:
        raise StenellaError(
            f"`detector`: this scan has no detector {name!r}. It has {', '.join(names)}"
        )
    if name not in able:
        log.warning("%s is sampled at %d Hz, too slowly for the band of %s.", clip.path, rate, name)
    return name


def _embed_clip(
    stage: Stage, recording: Recording, channel: int, start_s: float, end_s: float | None
) -> Floats:
    end_s = recording.duration_s if end_s is None else min(end_s, recording.duration_s)
    if not 0 <= start_s < end_s:
        raise StenellaError(
            f"{recording.path} lasts {recording.duration_s:g} s; `start_s` and `end_s` must rise "
            "within it"
        )
    longest_s = math.ceil(_MAX_HOPS * stage.front_end.windows.hop_s)
    if end_s - start_s > longest_s:
        raise StenellaError(
            f"{recording.path} is longer than {longest_s} s; pick out the call with "
            "`start_s` and `end_s`"
        )
    sound = read_sound(recording, channel=channel, start_s=start_s, end_s=end_s)
    if not len(sound.samples) or not np.ptp(sound.samples):
        which = f" on channel {channel} of {recording.channels}; `channel` picks another"
        raise StenellaError(
            f"{recording.path} is silent from {start_s:g} to {end_s:g} s"
            + (which if recording.channels > 1 else "")
        )
    sound = replace(sound, first=0)
    return stage.embed(sound, stage.front_end.starts_s(sound.duration_s))


def _is_search_table(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER
