"""Tracks: the recordings of one recorder at one site on one clock, and their rhythm."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.escaping import escaped_table
from stenella.paths import folder_names
from stenella.survey.sites import DeployedRecording
from stenella.survey.times import NO_CLOCK, clock_of, to_seconds, to_text

SLACK_S = 2.0  # clocks that give whole seconds misplace back-to-back files by this much
_HEADER_SOURCES = ("soundtrap_log", "guano", "audiomoth_comment")  # which go with a serial
_CYCLE_TOLERANCE = 0.02
_SPAN_COLUMNS = {
    **dict.fromkeys(("file_id", "clock", "sample_rate", "channels"), int),
    **dict.fromkeys(("origin_s", "start_s", "end_s", "latitude", "longitude"), float),
    **dict.fromkeys(("site", "recorder", "folder", "timezone"), object),
}


def list_deployed_spans(deployed: Mapping[int, DeployedRecording]) -> pd.DataFrame:
    """The deployed spans by track and time. `file_id` is the file's, and `origin_s` its start."""
    rows = []
    for file_id, item in deployed.items():
        recording, time = item.recording, item.recording.start_time
        folder = None if recording.time_source in _HEADER_SOURCES else recording.path.parent
        rows += [
            {
                "file_id": file_id,
                "clock": clock_of(time),
                "sample_rate": recording.sample_rate,
                "channels": recording.channels,
                "origin_s": to_seconds(time),
                "start_s": span.start_s,
                "end_s": span.end_s,
                "latitude": span.deployment.latitude,
                "longitude": span.deployment.longitude,
                "site": span.deployment.site,
                "recorder": recording.recorder,
                "folder": folder,
                "timezone": str(span.deployment.timezone or ""),
            }
            for span in item.deployed_spans
        ]
    deployed_spans = escaped_table(rows, list(_SPAN_COLUMNS)).astype(_SPAN_COLUMNS)
    deployed_spans["from_s"] = deployed_spans["origin_s"] + deployed_spans["start_s"]
    deployed_spans["to_s"] = deployed_spans["origin_s"] + deployed_spans["end_s"]
    deployed_spans["recorder"] = _distinct_recorders(deployed_spans)
    alone = deployed_spans["file_id"].where(deployed_spans["clock"] == NO_CLOCK, -1)
    deployed_spans["track"] = deployed_spans.groupby(["site", "recorder", "clock", alone]).ngroup()
    return deployed_spans.sort_values(["track", "from_s"], kind="stable", ignore_index=True)


def list_tracks(deployed_spans: pd.DataFrame) -> pd.DataFrame:
    """One row for each track, with its duty cycle (`on_s` in every `period_s`), if it has one."""
    firsts = dict.fromkeys(("site", "recorder", "clock", "latitude", "longitude"), "first")
    tracks = deployed_spans.groupby("track").agg(
        {**firsts, "timezone": "first", "from_s": "min", "to_s": "max", "file_id": "nunique"}
    )
    tracks = tracks.rename(columns={"file_id": "files"}).assign(on_s=np.nan, period_s=np.nan)
    for track, rows in deployed_spans[deployed_spans["clock"] != NO_CLOCK].groupby("track"):
        cycle = duty_cycle(rows["from_s"].to_numpy(), rows["to_s"].to_numpy())
        tracks.loc[track, ["on_s", "period_s"]] = cycle
    return tracks


def duty_cycle(starts_s: Floats, ends_s: Floats) -> tuple[float, float]:
    """The seconds on and the period of recordings sorted by start, or NaNs if there is no cycle."""
    ends_s = np.maximum.accumulate(ends_s)
    after_pause = np.flatnonzero(starts_s[1:] - ends_s[:-1] > SLACK_S) + 1
    wakes_s, sleeps_s = starts_s[np.r_[0, after_pause]], ends_s[np.r_[after_pause - 1, -1]]
    steps_s = np.diff(wakes_s)
    if len(steps_s) >= 2:
        period_s = float(np.quantile(steps_s, 0.5, method="lower"))
        regular = np.abs(steps_s - period_s) <= max(SLACK_S, _CYCLE_TOLERANCE * period_s)
        # A recorder that runs on with a few chance pauses has no cycle.
        if regular.sum() >= max(2, len(steps_s) / 2):
            return float(np.median(sleeps_s - wakes_s)), period_s
    return np.nan, np.nan


def list_gaps(deployed_spans: pd.DataFrame, tracks: pd.DataFrame, files: pd.Series) -> pd.DataFrame:
    """The overlaps, and the pauses that a duty cycle does not explain, each before its `file`."""
    reached_s = (
        deployed_spans.groupby("track")["to_s"].cummax().groupby(deployed_spans["track"]).shift()
    )
    pause_s = deployed_spans["from_s"] - reached_s
    cycle = tracks.loc[deployed_spans["track"]].reset_index()
    allowed_s = (1.5 * cycle["period_s"] - cycle["on_s"]).fillna(SLACK_S)
    odd = (pause_s > allowed_s) | (pause_s < -SLACK_S)
    rows, reached_s, overlap = deployed_spans[odd], reached_s[odd], pause_s[odd] < 0
    start_s = np.minimum(rows["from_s"], reached_s)
    end_s = np.minimum(reached_s, rows["to_s"]).where(overlap, rows["from_s"])
    gaps = rows[["site", "recorder"]].assign(
        kind=np.where(overlap, "overlap", "gap"),
        start_time=to_text(start_s, rows["clock"]),
        end_time=to_text(end_s, rows["clock"]),
        duration_s=(end_s - start_s).round(3),
        file=files.loc[rows["file_id"]].to_numpy(),
    )
    return gaps.reset_index(drop=True)


def describe_tracks(
    deployed_spans: pd.DataFrame, tracks: pd.DataFrame, gaps: pd.DataFrame
) -> pd.DataFrame:
    """The tracks as people read them, with the index of `tracks`."""
    by_track = deployed_spans.assign(
        seconds=deployed_spans["end_s"] - deployed_spans["start_s"]
    ).groupby("track")
    rates = deployed_spans[["track", "sample_rate"]].drop_duplicates().sort_values("sample_rate")
    table = tracks[["site", "recorder"]].assign(
        start_time=to_text(tracks["from_s"], tracks["clock"]),
        end_time=to_text(tracks["to_s"], tracks["clock"]),
        files=tracks["files"],
        hours=(by_track["seconds"].sum() / 3600).round(6),
        sample_rates=(rates["sample_rate"].astype(str) + " ").groupby(rates["track"]).sum(),
        channels=by_track["channels"].max(),
        on_s=tracks["on_s"].round(3),
        period_s=tracks["period_s"].round(3),
    )
    table["sample_rates"] = table["sample_rates"].astype(str).str.strip()
    for kind in ("gap", "overlap"):
        counts = gaps[gaps["kind"] == kind].groupby(["site", "recorder"]).size()
        keys = pd.MultiIndex.from_frame(table[["site", "recorder"]])
        table[f"{kind}s"] = counts.reindex(keys, fill_value=0).to_numpy()
    return table.join(tracks[["latitude", "longitude", "timezone"]])


def _distinct_recorders(deployed_spans: pd.DataFrame) -> pd.Series:
    """Folders of one site whose files are named alike, but ran at once, are different recorders."""
    names = deployed_spans["recorder"].copy()
    named = deployed_spans[deployed_spans["folder"].notna() & (deployed_spans["clock"] != NO_CLOCK)]
    for _, rows in named.groupby(["site", "recorder"]):
        runs = rows.groupby("folder").agg({"from_s": "min", "to_s": "max"}).sort_values("from_s")
        if (runs["from_s"] < runs["to_s"].cummax().shift() - SLACK_S).any():
            prefixes = rows["folder"].map(Path).map(folder_names(set(map(Path, runs.index))))
            names[rows.index] = prefixes + "/" + rows["recorder"]
    return names
