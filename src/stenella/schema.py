"""The columns of Stenella's tables, each defined once.

docs/outputs.md says what the columns of a scan's tables mean. Inside Stenella, tables name a
recording by `file_id`, its key in the table of files.
"""

import numpy as np

# What a detector returns, and a scan stores. `top_label` and `call_type` are positions in the
# detector's lists, with -1 for no call type. A box that is not `sure` has the label `unknown`.
BOX = np.dtype(
    [
        ("channel", "<u2"),
        ("start_s", "<f8"),
        ("end_s", "<f8"),
        ("low_hz", "<f4"),
        ("high_hz", "<f4"),
        ("top_label", "<u2"),
        ("sure", "?"),
        ("call_type", "<i2"),
        ("score", "<f4"),
        ("presence", "<f4"),
    ]
)
NOISE_SEGMENT_S = 30  # a scan stores one noise level for each band and stretch of this length

FILES = [
    *("file", "site", "recorder", "status", "start_time", "time_source"),
    *("seconds_scanned", "effort_s", "detections"),
    *("duration_s", "sample_rate", "channels", "message", "path", "fingerprint"),
]
DETECTIONS = [
    *("file", "channel", "start_s", "end_s", "start_time", "low_hz", "high_hz", "detector"),
    *("label", "call_type", "score", "top_label", "presence", "encounter", "verdict", "restored"),
]
# Each label's `share_LABEL` goes before `reviewer`.
ENCOUNTERS = [
    *("encounter", "site", "recorder", "start_time", "end_time", "detector", "label"),
    *("verdict", "reviewed_label", "windows", "effort_s", "duration_s", "species"),
    *("cut_start", "cut_end", "file", "start_s", "end_file", "end_s", "restored"),
    *("reviewer", "review_time"),
]
# Each call type's `minutes_positive_CALLTYPE` goes before `minutes_model`.
PRESENCE = [
    *("site", "recorder", "bin_start", "label", "minutes_recorded", "minutes_positive", "noise_db"),
    *("minutes_model", "minutes_accepted", "minutes_confirmed"),
]
# The table of `search`.
MATCHES = [
    *("file", "channel", "start_s", "end_s", "start_time", "similarity", "site"),
    *("label", "call_type", "score", "presence", "encounter", "detector", "low_hz", "high_hz"),
]

# What a reviewer's verdict adds to an encounter.
VERDICT = ["verdict", "reviewed_label", "reviewer", "review_time"]
# A stretch of a recording that a verdict speaks for. Channel 0 means every channel.
STRETCH = {"fingerprint": str, "channel": int, "start_s": float, "end_s": float}
# A detection that a verdict keeps. `species` is the label that it counted for, or "".
KEPT_CALL = {
    **STRETCH,
    **dict.fromkeys(("low_hz", "high_hz", "score", "presence"), float),
    **dict.fromkeys(("label", "top_label", "call_type", "species"), str),
}

ANNOTATIONS = {
    "path": str,  # absolute
    "file": str,  # as the user would name it
    "channel": int,  # from 1
    "start_s": float,
    "end_s": float,  # equal to start_s for a point label
    "whole_file": bool,
    "label": str,
    "call_type": str,  # "" if none
    "group": str,
    "low_hz": float,  # NaN if none
    "high_hz": float,
    "sample_rate": int,
    "duration_s": float,  # of the file
    "date": str,  # ISO, "" if unknown
    "implied": bool,  # background only because the recording is fully annotated
    "source": str,  # the absolute path of the table that it came from, "" if none
    "source_row": "Int64",  # the line of that table, from 1; missing if none
}


def with_extra(columns: list[str], extra: list[str], *, before: str) -> list[str]:
    """`columns` with the `extra` ones, which depend on the detectors, in their place."""
    place = columns.index(before)
    return [*columns[:place], *extra, *columns[place:]]


# An evaluation's predictions.csv: one row for each tested clip or annotation in each shuffle.
PREDICTIONS = [
    *("file", "fold", "group", "truth", "label", "top_label", "score", "presence", "call_type"),
    *("channel", "start_s", "end_s", "shuffle", "species", "source", "source_row"),
]
