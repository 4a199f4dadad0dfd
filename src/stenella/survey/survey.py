"""What a set of recordings holds, from their headers alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from stenella._typing import PathLike
from stenella.audio import Recording, check_time_format, parse_zone
from stenella.errors import StenellaError
from stenella.escaping import escaped_table
from stenella.parallel.pool import WorkerPool
from stenella.paths import absolute
from stenella.survey.copies import find_originals
from stenella.survey.deployments import read_deployments
from stenella.survey.headers import Header, read_headers
from stenella.survey.sites import UNLISTED, DeployedRecording, Sites
from stenella.survey.times import LOCAL_CLOCK, NO_CLOCK, clock_of, to_seconds, to_text
from stenella.survey.tracks import describe_tracks, list_deployed_spans, list_gaps, list_tracks


@dataclass(frozen=True, eq=False)
class Survey:
    """`files`, `recorders`, `gaps` and `notes` are for people; docs/outputs.md has their columns.

    Attributes:
        recordings: The readable files, by their row in `files`.
        keys: What the scores of each are stored under. It changes when the file does.
        stays: The part of each file that was in the water, with its track.
        tracks: One row for each recorder at each site, with the index of `recorders`.
        repeats: Notes on the copies and exported clips that were passed over.
    """

    files: pd.DataFrame
    recorders: pd.DataFrame
    gaps: pd.DataFrame
    notes: tuple[str, ...]
    recordings: dict[int, Recording]
    keys: dict[int, str]
    deployed_spans: pd.DataFrame
    tracks: pd.DataFrame
    repeats: tuple[str, ...] = ()


def survey_recordings(
    paths: PathLike | Iterable[PathLike],
    *,
    deployments: PathLike | None = None,
    timezone: str | None = None,
    time_format: str | None = None,
    workers: int | None = None,
) -> Survey:
    """Recorders, dates, duty cycles, gaps, overlaps, sample rates and bad files."""
    files, repeats = find_originals(paths)
    with WorkerPool(files, workers=workers) as pool:
        survey = survey_files(
            files, pool, deployments=deployments, timezone=timezone, time_format=time_format
        )
    return replace(survey, repeats=tuple(repeats))


def survey_files(
    files: Sequence[Path],
    pool: WorkerPool,
    *,
    deployments: PathLike | None,
    timezone: str | None,
    time_format: str | None,
) -> Survey:
    """As `survey_recordings`, for files that have been found and workers that have been chosen."""
    if time_format:
        check_time_format(time_format)
    paths = [absolute(file) for file in files]
    rows = read_deployments(deployments) if deployments else []
    sites = Sites(paths, rows, parse_zone(timezone) if timezone else None)
    headers = read_headers(paths, pool.workers(), time_format=time_format)
    deployed = {
        file_id: sites.locate(header.recording)
        for file_id, header in enumerate(headers)
        if header.recording
    }
    deployed_spans = list_deployed_spans(deployed)
    table = _list_files(files, paths, headers, deployed, sites)
    if sites.matches_nothing:
        raise StenellaError(
            f"{deployments}: no row's path leads to these recordings; "
            "paths are absolute or relative to the table"
        )
    firsts = deployed_spans.sort_values("start_s").drop_duplicates("file_id").set_index("file_id")
    table.loc[firsts.index, ["site", "recorder"]] = firsts[["site", "recorder"]]
    tracks = list_tracks(deployed_spans)
    gaps = list_gaps(deployed_spans, tracks, table["file"])
    return Survey(
        table,
        describe_tracks(deployed_spans, tracks, gaps),
        gaps,
        _notes(deployed_spans, gaps, deployed, sites),
        {file_id: item.recording for file_id, item in deployed.items()},
        _keys(table["path"], headers),
        deployed_spans,
        tracks,
    )


def _list_files(
    files: Sequence[Path],
    paths: list[Path],
    headers: list[Header],
    deployed: dict[int, DeployedRecording],
    sites: Sites,
) -> pd.DataFrame:
    rows, times = [], []
    for file_id, (file, path, header) in enumerate(zip(files, paths, headers, strict=True)):
        item = deployed.get(file_id)
        site = (
            item.deployed_spans[0].deployment.site
            if item and item.deployed_spans
            else sites.site_of(path)
        )
        row = {"file": file, "site": site, "path": path}
        row |= _describe(item) if item else {"status": "failed", "message": header.problem}
        rows.append(row | {"fingerprint": header.fingerprint})
        times.append(item.recording.start_time if item else None)
    columns = ["file", "site", "recorder", "status", "start_time", "time_source", "duration_s"]
    columns += ["sample_rate", "channels", "message", "path", "fingerprint"]
    table = escaped_table(rows, columns).rename_axis("file_id")
    table["start_time"] = to_text(np.array([*map(to_seconds, times)]), [*map(clock_of, times)])
    table = table.astype({"sample_rate": "Int64", "channels": "Int64", "recorder": "string"})
    return table.assign(time_source=table["time_source"].astype("string").fillna("none"))


def _describe(item: DeployedRecording) -> dict:
    recording = item.recording
    remarks = filter(None, (recording.damage, recording.time_note, item.note))
    return {
        "recorder": recording.recorder,
        "status": "partial" if recording.damage else "ok",
        "time_source": recording.time_source,
        "duration_s": recording.duration_s,
        "sample_rate": recording.sample_rate,
        "channels": recording.channels,
        "message": "; ".join(remarks),
    }


def _keys(paths: pd.Series, headers: list[Header]) -> dict[int, str]:
    keys = {
        file_id: f"{header.fingerprint} {header.modified_ns}"
        for file_id, header in enumerate(headers)
        if header.recording
    }
    # A fingerprint samples a file, so files that share one are also told apart by their paths.
    uses = Counter(keys.values())
    return {
        file_id: key if uses[key] == 1 else f"{key} {paths.loc[file_id]}"
        for file_id, key in keys.items()
    }


def _notes(
    deployed_spans: pd.DataFrame,
    gaps: pd.DataFrame,
    deployed: dict[int, DeployedRecording],
    sites: Sites,
) -> tuple[str, ...]:
    clocks = deployed_spans.drop_duplicates("file_id")["clock"]
    counts = {
        "Files with no start time, so offsets only (see `time_format`)": (clocks == NO_CLOCK).sum(),
        "Files whose clock has no known zone (see `timezone`)": (clocks == LOCAL_CLOCK).sum(),
        f"Files {UNLISTED}": sum(item.note == UNLISTED for item in deployed.values()),
        "Files recorded out of the water": sum(
            not item.deployed_spans for item in deployed.values()
        ),
        "Overlaps between files, which count once": (gaps["kind"] == "overlap").sum(),
    }
    notes = [f"{text}: {count:,}" for text, count in counts.items() if count]
    return tuple(notes + sites.notes())
