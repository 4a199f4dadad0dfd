"""Timelines: the recordings of one recorder at one site, on one clock."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from stenella.escaping import escaped_table
from stenella.paths import folder_names
from stenella.survey.gaps import SLACK_S, duty_cycle
from stenella.survey.sites import DeployedRecording
from stenella.survey.times import NO_CLOCK, clock_of, to_seconds, to_text

_HEADER_SOURCES = ("soundtrap_log", "guano", "audiomoth_comment")  # these give a serial too
_SPAN_COLUMNS = {
    **dict.fromkeys(("file_id", "clock", "sample_rate", "channels"), int),
    **dict.fromkeys(("origin_s", "start_s", "end_s", "latitude", "longitude"), float),
    **dict.fromkeys(("site", "recorder", "folder", "timezone"), object),
}


def list_deployed_spans(deployed: Mapping[int, DeployedRecording]) -> pd.DataFrame:
    """The deployed spans by timeline and time. `origin_s` is when the span's file starts."""
    rows = []
    for file_id, located in deployed.items():
        recording, time = located.recording, located.recording.start_time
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
            for span in located.deployed_spans
        ]
    spans = escaped_table(rows, list(_SPAN_COLUMNS)).astype(_SPAN_COLUMNS)
    spans["from_s"] = spans["origin_s"] + spans["start_s"]
    spans["to_s"] = spans["origin_s"] + spans["end_s"]
    spans["recorder"] = _distinct_recorders(spans)
    # A file with no start time is a timeline of its own.
    untimed_file = spans["file_id"].where(spans["clock"] == NO_CLOCK, -1)
    spans["timeline"] = spans.groupby(["site", "recorder", "clock", untimed_file]).ngroup()
    return spans.sort_values(["timeline", "from_s"], kind="stable", ignore_index=True)


def list_timelines(spans: pd.DataFrame) -> pd.DataFrame:
    """One row for each timeline, with any duty cycle: `on_s` in every `period_s`."""
    firsts = dict.fromkeys(("site", "recorder", "clock", "latitude", "longitude"), "first")
    timelines = spans.groupby("timeline").agg(
        {**firsts, "timezone": "first", "from_s": "min", "to_s": "max", "file_id": "nunique"}
    )
    timelines = timelines.rename(columns={"file_id": "files"}).assign(on_s=np.nan, period_s=np.nan)
    for timeline, rows in spans[spans["clock"] != NO_CLOCK].groupby("timeline"):
        cycle = duty_cycle(rows["from_s"].to_numpy(), rows["to_s"].to_numpy())
        timelines.loc[timeline, ["on_s", "period_s"]] = cycle
    return timelines


def describe_timelines(
    spans: pd.DataFrame, timelines: pd.DataFrame, gaps: pd.DataFrame
) -> pd.DataFrame:
    """The timelines as people read them, with the index of `timelines`."""
    by_timeline = spans.assign(seconds=spans["end_s"] - spans["start_s"]).groupby("timeline")
    rates = spans[["timeline", "sample_rate"]].drop_duplicates().sort_values("sample_rate")
    table = timelines[["site", "recorder"]].assign(
        start_time=to_text(timelines["from_s"], timelines["clock"]),
        end_time=to_text(timelines["to_s"], timelines["clock"]),
        files=timelines["files"],
        hours=(by_timeline["seconds"].sum() / 3600).round(6),
        sample_rates=(rates["sample_rate"].astype(str) + " ").groupby(rates["timeline"]).sum(),
        channels=by_timeline["channels"].max(),
        on_s=timelines["on_s"].round(3),
        period_s=timelines["period_s"].round(3),
    )
    table["sample_rates"] = table["sample_rates"].astype(str).str.strip()
    for kind in ("gap", "overlap"):
        counts = gaps[gaps["kind"] == kind].groupby(["site", "recorder"]).size()
        keys = pd.MultiIndex.from_frame(table[["site", "recorder"]])
        table[f"{kind}s"] = counts.reindex(keys, fill_value=0).to_numpy()
    return table.join(timelines[["latitude", "longitude", "timezone"]])


def _distinct_recorders(spans: pd.DataFrame) -> pd.Series:
    """Folders of one site whose files are named alike, but ran at once, are different recorders."""
    names = spans["recorder"].copy()
    named = spans[spans["folder"].notna() & (spans["clock"] != NO_CLOCK)]
    for _, rows in named.groupby(["site", "recorder"]):
        runs = rows.groupby("folder").agg({"from_s": "min", "to_s": "max"}).sort_values("from_s")
        if (runs["from_s"] < runs["to_s"].cummax().shift() - SLACK_S).any():
            prefixes = rows["folder"].map(Path).map(folder_names(set(map(Path, runs.index))))
            names[rows.index] = prefixes + "/" + rows["recorder"]
    return names
