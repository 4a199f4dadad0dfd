"""What a set of recordings holds, from their headers alone."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from stenella._typing import PathLike
from stenella.audio import Recording, check_time_format, parse_zone
from stenella.audio.finding import is_unsearched
from stenella.audio.series.reading import AmbiguousTimeError, Reading
from stenella.audio.series.resets import CLOCK_RESET
from stenella.audio.series.together import read_together
from stenella.errors import StenellaError
from stenella.parallel.pool import WorkerPool
from stenella.paths import absolute
from stenella.survey.copies import find_copies
from stenella.survey.deployments import read_deployments
from stenella.survey.exported import find_originals
from stenella.survey.file_table import list_files
from stenella.survey.gaps import list_gaps
from stenella.survey.headers import Header, read_headers
from stenella.survey.sites import UNLISTED, DeployedRecording, Sites
from stenella.survey.timelines import describe_timelines, list_deployed_spans, list_timelines
from stenella.survey.times import LOCAL_CLOCK, NO_CLOCK
from stenella.text import format_list

_COPIES = "Exact copies of other recordings, passed over"
_STUCK = "Files that seem to repeat other audio of their recorder, as if it was stuck; each counts"


@dataclass(frozen=True, eq=False)
class Survey:
    """What a set of recordings holds. docs/outputs.md lists the columns of the first three tables.

    Attributes
    ----------
    files : pandas.DataFrame
        A row for each file, readable or not. Its index, `file_id`, is the key of a recording.
    recorders : pandas.DataFrame
        A row for each timeline: its dates, hours, sample rates and duty cycle.
    gaps : pandas.DataFrame
        The overlaps between files, and the pauses that a duty cycle does not explain.
    notes : tuple of str
        Doubts about start times, zones and the deployments table.
    recordings : dict of int to Recording
        The readable files, by `file_id`.
    keys : dict of int to str
        By `file_id`, what each file's scores are stored under. It changes when the file does.
    deployed_spans : pandas.DataFrame
        The parts of files that were recorded in the water, each with its `file_id` and `timeline`.
        `start_s` and `end_s` count from the file's start, and `from_s` and `to_s` from 1970.
    timelines : pandas.DataFrame
        A row for each recorder at each site, with times as numbers and the index of `recorders`.
    copies : tuple of str
        Notes on the copies and exported clips that were passed over.
    """

    files: pd.DataFrame
    recorders: pd.DataFrame
    gaps: pd.DataFrame
    notes: tuple[str, ...]
    recordings: dict[int, Recording]
    keys: dict[int, str]
    deployed_spans: pd.DataFrame
    timelines: pd.DataFrame
    copies: tuple[str, ...] = ()


def survey_recordings(
    paths: PathLike | Iterable[PathLike],
    *,
    deployments: PathLike | None = None,
    timezone: str | None = None,
    time_format: str | None = None,
    workers: int | None = None,
) -> Survey:
    """Recorders, dates, duty cycles, gaps, overlaps, sample rates and bad files."""
    files, clips = find_originals(paths)
    with WorkerPool(files, workers=workers, preload=[Header.__module__]) as pool:
        survey = survey_files(
            files, pool, deployments=deployments, timezone=timezone, time_format=time_format
        )
    return replace(survey, copies=(*clips, *survey.copies))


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
    named = {absolute(file): file for file in files}
    rows = read_deployments(deployments) if deployments else []
    sites = Sites(rows, parse_zone(timezone) if timezone else None)
    found = read_headers(list(named), pool.workers(), time_format=time_format)
    by_path = dict(zip(named, found, strict=True))
    reading = _read(by_path, sites, time_format)
    copies, stuck = find_copies(by_path, reading, sites, pool.workers())
    if copies:  # they may have passed for other recorders, or for other sites
        by_path = {path: header for path, header in by_path.items() if path not in copies}
        reading = _read(by_path, sites, time_format)
    if reading.doubts:
        raise AmbiguousTimeError(reading.doubts[0])

    paths, headers = list(by_path), list(by_path.values())
    deployed = {
        file_id: sites.locate(reading.recordings[path])
        for file_id, path in enumerate(paths)
        if headers[file_id].recording
    }
    deployed_spans = list_deployed_spans(deployed, reading.places)
    table = list_files([named[path] for path in paths], paths, headers, deployed, sites)
    if sites.matches_nothing:
        raise StenellaError(
            f"{deployments}: no row's path leads to these recordings; "
            "paths are absolute or relative to the table"
        )
    firsts = deployed_spans.sort_values("start_s").drop_duplicates("file_id").set_index("file_id")
    table.loc[firsts.index, ["site", "recorder"]] = firsts[["site", "recorder"]]
    timelines = list_timelines(deployed_spans)
    gaps = list_gaps(deployed_spans, timelines, table["file"])
    return Survey(
        table,
        describe_timelines(deployed_spans, timelines, gaps),
        gaps,
        (*reading.notes, *_notes(deployed_spans, gaps, deployed, sites), *_listed(_STUCK, stuck)),
        {file_id: each.recording for file_id, each in deployed.items()},
        _score_keys(table["path"], headers),
        deployed_spans,
        timelines,
        _listed(_COPIES, sorted(copies)),
    )


def _read(headers: Mapping[Path, Header], sites: Sites, time_format: str | None) -> Reading:
    """Judge the files' times and recorders together, and name the sites of their folders."""
    failed = (path for path, header in headers.items() if not header.recording)
    reading = read_together(
        (header.recording for header in headers.values() if header.recording),
        time_format=time_format,
        folders=[path if is_unsearched(path) else path.parent for path in failed],
        vouched=sites.expects,
    )
    sites.name_folders(reading.places)
    return reading


def _listed(text: str, paths: list[Path]) -> tuple[str, ...]:
    names = format_list("/".join(path.parts[-2:]) for path in paths)
    return (f"{text} ({names}): {len(paths):,}",) if paths else ()


def _score_keys(paths: pd.Series, headers: list[Header]) -> dict[int, str]:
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
    reset = sum(
        each.recording.time_source == CLOCK_RESET
        for each in deployed.values()
        if each.deployed_spans
    )
    untimed = (clocks == NO_CLOCK).sum() - reset
    counts = {
        "Files with no start time, so offsets only (see `time_format`)": untimed,
        "Files whose clock has no known zone (see `timezone`)": (clocks == LOCAL_CLOCK).sum(),
        f"Files {UNLISTED}": sum(each.note == UNLISTED for each in deployed.values()),
        "Files recorded out of the water": sum(
            not each.deployed_spans for each in deployed.values()
        ),
        "Overlaps between files, which count once": (gaps["kind"] == "overlap").sum(),
    }
    notes = [f"{text}: {count:,}" for text, count in counts.items() if count]
    return tuple(notes + sites.notes())
