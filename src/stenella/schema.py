"""The columns of Stenella's tables, each defined once."""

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
}
