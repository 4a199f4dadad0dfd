"""Timelines: the recordings of one recorder at one site, on one clock."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from stenella.escaping import escaped_table
from stenella.paths import folder_names
from stenella.survey.gaps import SLACK_S, duty_cycle
from stenella.survey.sites import DeployedRecording
from stenella.survey.times import NO_CLOCK, clock_of, to_seconds, to_text
from stenella.text import format_list

_SPAN_COLUMNS = {
    **dict.fromkeys(("file_id", "clock", "sample_rate", "channels"), int),
    **dict.fromkeys(("origin_s", "start_s", "end_s", "latitude", "longitude"), float),
    **dict.fromkeys(("site", "recorder", "place", "folder", "timezone"), object),
}


def list_deployed_spans(
    deployed: Mapping[int, DeployedRecording], places: Mapping[Path, Path]
) -> pd.DataFrame:
    """The deployed spans by timeline and time. An offset plus `origin_s` is a time on the clock.

    `places` has each folder without its dates.
    """
    rows, place_names = [], {str(folder): str(place) for folder, place in places.items()}
    for file_id, located in deployed.items():
        recording, time = located.recording, located.recording.start_time
        identified = recording.serial or recording.time_source == "soundtrap_log"
        folder = None if identified else os.path.dirname(recording.path)  # noqa: PTH120
        rows += [
            {
                "file_id": file_id,
                "clock": clock_of(time),
                "sample_rate": recording.sample_rate,
                "channels": recording.channels,
                "origin_s": to_seconds(time) + (span.paused_s if time else 0),
                "start_s": span.start_s,
                "end_s": span.end_s,
                "latitude": span.deployment.latitude,
                "longitude": span.deployment.longitude,
                "site": span.deployment.site,
                "recorder": recording.recorder,
                "place": folder and place_names[folder],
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
    cycles, timed = np.full((len(timelines), 2), np.nan), spans[spans["clock"] != NO_CLOCK]
    from_s, to_s = timed["from_s"].to_numpy(), timed["to_s"].to_numpy()
    for timeline, rows in timed.groupby("timeline").indices.items():
        cycles[timeline] = duty_cycle(from_s[rows], to_s[rows])
    return timelines.rename(columns={"file_id": "files"}).assign(
        on_s=cycles[:, 0], period_s=cycles[:, 1]
    )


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
    keys = ["site", "recorder"]
    named = named[named.groupby(keys)["folder"].transform("nunique") > 1]
    for _, rows in named.groupby(keys):
        # The last file of one day's folder may well reach a little into the next day's.
        if any(_at_once(own, "folder", share=0.5) for _, own in rows.groupby("place")):
            folders = rows["folder"].map(Path)
        elif _at_once(rows, "place", share=0):
            folders = rows["place"].map(Path)
        else:
            continue
        names[rows.index] = folders.map(folder_names(set(folders))) + "/" + rows["recorder"]
    return names


def _at_once(spans: pd.DataFrame, folder: str, *, share: float) -> bool:
    """Whether the stretch of time of any folder shares more than `share` with an earlier one's."""
    runs = spans.groupby(folder).agg({"from_s": "min", "to_s": "max"}).sort_values("from_s")
    shared_s = np.minimum(runs["to_s"].cummax().shift(), runs["to_s"]) - runs["from_s"]
    return bool((shared_s > np.maximum(SLACK_S, share * (runs["to_s"] - runs["from_s"]))).any())


def with_failed_sites(
    recorders: pd.DataFrame, files: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """`recorders` with no hours at each site whose files all failed, and a note on those sites."""
    failed = (files["status"] == "failed").groupby(files["site"]).agg(["all", "size"])
    counts = failed.loc[failed["all"] & (failed.index != ""), "size"]
    if counts.empty:
        return recorders, []
    absent = counts.drop(recorders["site"], errors="ignore").rename("files").reset_index()
    absent = absent.assign(recorder="", sample_rates="", timezone="", gaps=0, overlaps=0)
    table = pd.concat([recorders, absent], ignore_index=True).astype({"channels": "Int64"})
    table.loc[table["site"].isin(counts.index), "hours"] = 0.0
    note = f"Sites with no effort, since all their files failed ({format_list(counts.index)})"
    return table, [f"{note}: {len(counts):,}"]
