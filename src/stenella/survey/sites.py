"""Where each recording was made, and which part of it was in the water."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from pathlib import Path

from stenella.audio import Recording, to_utc
from stenella.audio.series.resets import CLOCK_RESET
from stenella.errors import StenellaError
from stenella.paths import folder_names
from stenella.survey.deployments import Deployment
from stenella.survey.row_index import RowIndex
from stenella.survey.times import UTC_CLOCK, clock_of, to_seconds

UNLISTED = "in no row of the deployments table"


@dataclass(frozen=True)
class DeployedSpan:
    """A continuous part of a recording, in seconds from its start, that was made at one site.

    `paused_s` is how long the recorder had paused within the file before it.
    """

    deployment: Deployment
    start_s: float
    end_s: float
    paused_s: float = 0.0


@dataclass(frozen=True)
class DeployedRecording:
    """A recording with its zone, if one was given, and its time in the water."""

    recording: Recording
    deployed_spans: list[DeployedSpan]
    note: str = ""


class Sites:
    """Gives each recording its site, from the deployments table or else from its folder."""

    def __init__(self, rows: Sequence[Deployment], zone: tzinfo | None) -> None:
        self._rows, self._zone = rows, zone
        self._index = RowIndex((row.path, number) for number, row in enumerate(rows))
        self._found: dict[Path, list[Deployment]] = {}
        self._folders: dict[tuple[str, ...], Deployment] = {}  # parts are quicker than Paths
        self._used: set[int] = set()
        self._read_as_utc: set[str] = set()

    def name_folders(self, places: Mapping[Path, Path]) -> None:
        """Name the sites of files in no row. `places` has the site's folder for each folder."""
        names = folder_names(set(places.values()))
        self._folders = {
            folder.parts: Deployment(place, names[place]) for folder, place in places.items()
        }

    def lists(self, path: Path) -> bool:
        """Whether a row of the table names this file or a folder above it."""
        return bool(self._rows_for(path))

    def expects(self, recording: Recording) -> bool:
        """Whether a row's start and end bear out the date of a recording."""
        time = recording.start_time
        return any(
            time and row.start and row.end and row.start.date() <= time.date() <= row.end.date()
            for row in self._rows_for(recording.path)
        )

    def site_of(self, path: Path) -> str:
        """The site of a file whose time is not known, or '' if it could be one of several."""
        if not (rows := self._rows_for(path)):  # a folder that could not be read is its own site
            return (self._folders.get(path.parts) or self._folders[path.parts[:-1]]).site
        sites = {row.site for row in rows}
        return sites.pop() if len(sites) == 1 else ""

    def locate(self, recording: Recording) -> DeployedRecording:
        rows = self._rows_for(recording.path)
        if not rows:
            whole = _whole(recording, self._folders[recording.path.parts[:-1]])
            note = UNLISTED if self._rows else ""
            return DeployedRecording(recording.in_zone(self._zone), whole, note)
        if recording.start_time is None:
            return self._locate_untimed(recording, rows)
        # The clock's zone is that of the row in which the recording was made.
        timings = [(row, recording.in_zone(row.timezone or self._zone)) for row in rows]
        recording = next(
            (timed for row, timed in timings if self._spans(timed, row)), timings[0][1]
        )
        deployed_spans = [span for row in rows for span in self._spans(recording, row)]
        deployed_spans = _merge_spans(
            sorted(deployed_spans, key=lambda span: span.start_s), recording.path
        )
        undeployed_s = recording.duration_s - sum(
            span.end_s - span.start_s for span in deployed_spans
        )
        note = f"{undeployed_s:.6g} s out of the water" if undeployed_s > 1e-3 else ""
        return DeployedRecording(
            recording, deployed_spans, note if deployed_spans else "out of the water"
        )

    @property
    def matches_nothing(self) -> bool:
        """Whether there is a table, and none of its rows has named a file so far."""
        return bool(self._rows) and not self._used

    def notes(self) -> list[str]:
        """What may be wrong with the table, judging by the files so far."""
        unused = [row for number, row in enumerate(self._rows) if number not in self._used]
        zoneless = [row for row in self._rows if row.where in self._read_as_utc]
        return [f"{row.where}: no recording is at {row.path}" for row in unused] + [
            f"{row.where}: its times have no zone, and were read as UTC like its recordings'"
            for row in zoneless
        ]

    def _rows_for(self, path: Path) -> list[Deployment]:
        """The rows that name the file most closely: a sub-folder's rows overrule its parent's."""
        if not self._rows:
            return []
        if path not in self._found:
            levels = self._index.rows_by_depth(path)
            self._used.update(*levels)
            self._found[path] = [self._rows[n] for level in levels[-1:] for n in sorted(level)]
        return self._found[path]

    def _locate_untimed(self, recording: Recording, rows: list[Deployment]) -> DeployedRecording:
        if not self.site_of(recording.path):
            fix = "give it" if recording.time_source == CLOCK_RESET else "give `time_format`, or"
            raise StenellaError(
                f"{rows[0].where}: {recording.path.name} has no start time that can be used, so "
                f"its site cannot be told by date; {fix} a row of its own"
            )
        dated = any(row.start or row.end for row in rows)
        note = "no start time, so the deployment's start and end do not apply" if dated else ""
        return DeployedRecording(recording, _whole(recording, rows[0]), note)

    def _spans(self, recording: Recording, row: Deployment) -> list[DeployedSpan]:
        from_s = self._offset_s(row.start, row, recording) if row.start else -math.inf
        to_s = self._offset_s(row.end, row, recording) if row.end else math.inf
        spans = (
            DeployedSpan(
                row, max(start_s, from_s - paused_s), min(end_s, to_s - paused_s), paused_s
            )
            for start_s, end_s, paused_s in recording.segments
        )
        return [span for span in spans if span.start_s < span.end_s]

    def _offset_s(self, time: datetime, row: Deployment, recording: Recording) -> float:
        time = to_utc(time, row.timezone or self._zone)
        in_utc = clock_of(recording.start_time) == UTC_CLOCK
        if in_utc and not time.tzinfo:
            self._read_as_utc.add(row.where)
        if time.tzinfo and not in_utc:
            raise StenellaError(
                f"{row.where}: its times have a zone, but the clock of {recording.path.name} has "
                "none; fill in the timezone column or give `timezone`"
            )
        return round(to_seconds(time) - to_seconds(recording.start_time), 6)


def _whole(recording: Recording, row: Deployment) -> list[DeployedSpan]:
    return [DeployedSpan(row, *segment) for segment in recording.segments]


def _merge_spans(deployed_spans: list[DeployedSpan], path: Path) -> list[DeployedSpan]:
    """Join the spans of one site that run on. Spans of two sites must not overlap."""
    merged = deployed_spans[:1]
    for span in deployed_spans[1:]:
        last = merged[-1]
        continues = (span.deployment.site, span.paused_s) == (last.deployment.site, last.paused_s)
        if continues and span.start_s <= last.end_s:
            merged[-1] = replace(last, end_s=max(last.end_s, span.end_s))
        elif span.start_s < last.end_s:
            raise StenellaError(
                f"{span.deployment.where}: puts {path.name} at {span.deployment.site} while "
                f"{last.deployment.where} has it at {last.deployment.site}"
            )
        else:
            merged.append(span)
    return merged
