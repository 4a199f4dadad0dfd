"""Groups: the rows that must stay on one side of a split, because they are not independent."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

import pandas as pd

from stenella.audio import Recording
from stenella.audio.series.folders import day_of_folder
from stenella.audio.series.resets import CLOCK_RESET
from stenella.errors import StenellaError
from stenella.escaping import escape
from stenella.labels.options import LabelOptions
from stenella.labels.shared_source import recorder_of_piece, shared_sources
from stenella.paths import common_prefix_length
from stenella.text import counted, format_list, one_spelling

_BY_DAY, _BY_SOURCE, _BY_FILE = "recorder and day", "the source that file names share", "file"


def assign_groups(
    rows: pd.DataFrame, recordings: Mapping[str, Recording], options: LabelOptions
) -> tuple[list[str], str, list[str]]:
    """Each row's group, a phrase that says how they were made, and notes for the user."""
    named = rows["group"].mask(rows["group"] == "")
    named = named.fillna(named.groupby(rows["path"]).transform("first"))
    if options.group and not options.group_by_file and named.isna().all():
        raise StenellaError(f"No table has values in the group column {options.group!r}")
    labels = rows[named.isna()].groupby("path", sort=False)["label"].first().to_dict()
    groups, rules = default_groups(labels, recordings, by_file=options.group_by_file)
    phrases = [rule for rule in (_BY_DAY, _BY_SOURCE, _BY_FILE) if rule in rules.values()]
    notes = []
    if named.notna().any():
        phrases.insert(0, f"the column {options.group or 'group'!r}")
        if labels:
            notes.append(
                f"No group is given for {counted(len(labels), 'file')}, so they are grouped by "
                f"{', else by '.join(phrases[1:])}. If they belong with a named group, test "
                "scores will be too high; fill in their group."
            )
    if shared := [path for path, rule in rules.items() if rule == _BY_SOURCE]:
        sources = [groups[path] for path in shared]
        notes.append(
            f"By their names, {len(shared)} files were cut from "
            f"{counted(len(set(sources)), 'source')} ({format_list(sources)}), so each is kept "
            "whole in one group. If they are separate recordings, set `group` to file."
        )
    given = iter(one_spelling(named.dropna()))
    names = [groups[path] if path in groups else next(given) for path in rows["path"]]
    return names, "by " + ", else by ".join(phrases), notes


def default_groups(
    labels: dict[str, str], recordings: Mapping[str, Recording], *, by_file: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """The group of each path in `labels`, and the rule that gave it."""
    groups = _short_names(list(labels))
    rules = dict.fromkeys(labels, _BY_FILE)
    if by_file:
        return groups, rules
    every_label = set(labels.values())
    for path in labels:
        recording = recordings[path]
        recorder = escape(recording.recorder)  # as its path and label are
        if recording.start_time or recording.time_source == CLOCK_RESET:
            recorder = recorder_of_piece(recorder, Path(path).stem, every_label)
            when = day_of(recording) or "reset clock"
            groups[path], rules[path] = f"{recorder} {when}".strip(), _BY_DAY
        elif day := day_of(recording):
            groups[path], rules[path] = f"{recording.serial} {day}".strip(), _BY_DAY
    # An editor may have put the day of cutting in a clip's `bext`, so its name outranks that.
    rest = [p for p in labels if rules[p] == _BY_FILE or recordings[p].time_source == "bext"]
    sources = shared_sources([Path(path).stem for path in rest], [labels[path] for path in rest])
    for path, source in zip(rest, sources, strict=True):
        if source:
            groups[path], rules[path] = source, _BY_SOURCE
    return groups, rules


def day_of(recording: Recording, offset_s: float = 0.0) -> date | None:
    """The day of an offset in a recording or, with no start time, the day of its folder."""
    if recording.start_time is None:
        reset = recording.time_source == CLOCK_RESET
        return None if reset else day_of_folder(recording.path.parent)
    time = recording.time_at(offset_s) if recording.restarts else recording.start_time
    return time and time.date()


def _short_names(paths: list[str]) -> dict[str, str]:
    """Paths without the folders that all of them share: short, yet distinct."""
    parts = [Path(path).parts for path in paths]
    shared = common_prefix_length(min(parts, default=())[:-1], max(parts, default=())[:-1])
    return {path: "/".join(each[shared:]) for path, each in zip(paths, parts, strict=True)}
