"""Groups: the rows that must stay on one side of a split, because they are not independent."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from stenella.audio import Recording
from stenella.errors import StenellaError
from stenella.labels.options import LabelOptions
from stenella.labels.shared_source import recorder_of_piece, shared_sources
from stenella.paths import shared_start
from stenella.text import counted, format_list, one_spelling, printable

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
    groups, ways = default_groups(labels, recordings, by_file=options.group_by_file)
    phrases = [way for way in (_BY_DAY, _BY_SOURCE, _BY_FILE) if way in ways.values()]
    notes = []
    if named.notna().any():
        phrases.insert(0, f"the column {options.group or 'group'!r}")
        if labels:
            notes.append(
                f"No group is given for {counted(len(labels), 'file')}, so they are grouped by "
                f"{', else by '.join(phrases[1:])}. If they belong with a named group, a test "
                "will flatter the model; fill in their group."
            )
    if shared := [path for path, way in ways.items() if way == _BY_SOURCE]:
        sources = [groups[path] for path in shared]
        notes.append(
            f"By their names, {len(shared)} files were cut from "
            f"{counted(len(set(sources)), 'source')} ({format_list(sources)}), so each is kept "
            "whole in one group. If they are separate recordings, pass --group file."
        )
    given = iter(one_spelling(named.dropna()))
    names = [groups[path] if path in groups else next(given) for path in rows["path"]]
    return names, "by " + ", else by ".join(phrases), notes


def default_groups(
    labels: dict[str, str], recordings: Mapping[str, Recording], *, by_file: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """The group of each path in `labels`, and the rule that gave it."""
    groups = {path: printable(name) for path, name in _short_names(list(labels)).items()}
    ways = dict.fromkeys(labels, _BY_FILE)
    if by_file:
        return groups, ways
    every_label = set(labels.values())
    for path in labels:
        if start := recordings[path].start_time:
            recorder = recorder_of_piece(recordings[path].recorder, Path(path).stem, every_label)
            groups[path], ways[path] = f"{recorder} {start.date()}".strip(), _BY_DAY
    rest = [path for path in labels if ways[path] == _BY_FILE]
    sources = shared_sources([Path(path).stem for path in rest], [labels[path] for path in rest])
    for path, source in zip(rest, sources, strict=True):
        if source:
            groups[path], ways[path] = source, _BY_SOURCE
    return {path: printable(group) for path, group in groups.items()}, ways


def _short_names(paths: list[str]) -> dict[str, str]:
    """Paths without the folders that all of them share: short, yet distinct."""
    parts = [Path(path).parts for path in paths]
    shared = shared_start(min(parts, default=())[:-1], max(parts, default=())[:-1])
    return {path: "/".join(each[shared:]) for path, each in zip(paths, parts, strict=True)}
