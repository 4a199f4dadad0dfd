"""A row of any table format, before it is checked against its recording."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stenella.formats.numbers import is_missing
from stenella.formats.table import Table
from stenella.labels.options import LabelOptions
from stenella.paths import absolute
from stenella.text import clean_text


@dataclass(frozen=True, slots=True)
class Annotation:
    """A labelled stretch of a recording. With no times, it is the whole recording."""

    where: str  # the table and row, for messages
    label: str  # as written, until `Labeller` maps it
    start_s: float = math.nan
    end_s: float = math.nan
    path: Path = Path()  # unset until the table is paired with its recordings
    channel: int | None = None
    call_type: str = ""
    group: str = ""
    low_hz: float = math.nan
    high_hz: float = math.nan
    date: str = ""
    source: str = ""  # the table's absolute path
    source_row: int | None = None


def read_annotations(
    table: Table,
    labels: Sequence[str],
    times: tuple[str | None, str | None],
    options: LabelOptions,
    *,
    times_required: bool = True,
    per_second: int = 1,
) -> list[Annotation]:
    """One annotation for each row, from the columns that all table formats share."""
    starts, ends = (
        [time / per_second for time in table.numbers(column, required=times_required)]
        for column in times
    )
    channels = table.numbers(table.find("channel"))
    lows = table.numbers(table.find("low_hz", "Low Freq (Hz)"))
    highs = table.numbers(table.find("high_hz", "High Freq (Hz)"))
    call_types = _column_texts(table, options.call_type_column, "call_type", "sound type")
    groups = (
        table.texts(None) if options.group_by_file else _column_texts(table, options.group, "group")
    )
    annotations, source = [], str(absolute(table.path))
    for i, (start_s, end_s, channel) in enumerate(zip(starts, ends, channels, strict=True)):
        if problem := _problem(start_s, end_s, channel):
            raise table.error(i, problem)
        annotations.append(
            Annotation(
                table.where(i),
                labels[i],
                start_s,
                end_s,
                channel=None if math.isnan(channel) else int(channel),
                call_type="" if is_missing(call_types[i]) else clean_text(call_types[i]),
                group=clean_text(groups[i]),
                low_hz=lows[i] if lows[i] >= 0 else math.nan,
                high_hz=highs[i] if highs[i] >= 0 else math.nan,
                source=source,
                source_row=table.lines[i],
            )
        )
    return annotations


def _column_texts(table: Table, named: str | None, *usual: str) -> list[str]:
    return table.texts(table.require(named) if named and table.rows else table.find(*usual))


def _problem(start_s: float, end_s: float, channel: float) -> str | None:
    if math.isnan(start_s) != math.isnan(end_s):
        return "give both a start and an end, or neither for the whole recording"
    if end_s < start_s:
        return f"it ends at {end_s:g} s, before it starts at {start_s:g} s"
    if not math.isnan(channel) and (channel < 1 or channel % 1):
        return f"there is no channel {channel:g}; channels count from 1"
    return None
