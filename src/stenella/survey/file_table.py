"""A survey's table of files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from stenella.escaping import escaped_table
from stenella.survey.headers import Header
from stenella.survey.sites import DeployedRecording, Sites
from stenella.survey.times import clock_of, to_seconds, to_text


def list_files(
    files: Sequence[Path],
    paths: list[Path],
    headers: list[Header],
    deployed: dict[int, DeployedRecording],
    sites: Sites,
) -> pd.DataFrame:
    """A row for each file, by `file_id`. `files` are as the user named them, `paths` absolute."""
    rows, times = [], []
    for file_id, (file, path, header) in enumerate(zip(files, paths, headers, strict=True)):
        located = deployed.get(file_id)
        spans = located.deployed_spans if located else []
        site = spans[0].deployment.site if spans else sites.site_of(path)
        row = {"file": file, "site": site, "path": path}
        row |= _describe(located) if located else {"status": "failed", "message": header.problem}
        rows.append(row | {"fingerprint": header.fingerprint})
        times.append(located.recording.start_time if located else None)
    columns = ["file", "site", "recorder", "status", "start_time", "time_source", "duration_s"]
    columns += ["sample_rate", "channels", "message", "path", "fingerprint"]
    table = escaped_table(rows, columns).rename_axis("file_id")
    table["start_time"] = to_text(np.array([*map(to_seconds, times)]), [*map(clock_of, times)])
    table = table.astype({"sample_rate": "Int64", "channels": "Int64", "recorder": "string"})
    return table.assign(time_source=table["time_source"].astype("string").fillna("none"))


def _describe(located: DeployedRecording) -> dict:
    recording = located.recording
    remarks = filter(None, (recording.damage, recording.time_note, located.note))
    return {
        "recorder": recording.recorder,
        "status": "partial" if recording.damage else "ok",
        "time_source": recording.time_source,
        "duration_s": recording.duration_s,
        "sample_rate": recording.sample_rate,
        "channels": recording.channels,
        "message": "; ".join(remarks),
    }
