"""Where each recording was made, and which part of it was in the water."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from pathlib import Path

from stenella.audio import Recording, to_utc
from stenella.errors import StenellaError
from stenella.paths import folder_names
from stenella.survey.deployments import Deployment
from stenella.survey.times import UTC_CLOCK, clock_of, to_seconds

UNLISTED = "in no row of the deployments table"


@dataclass(frozen=True)
class DeployedSpan:
    """The part of a recording, in seconds from its start, that was made at one site."""

    deployment: Deployment
    start_s: float
    end_s: float


@dataclass(frozen=True)
class DeployedRecording:
    """A recording with its zone, if one was given, and its time in the water."""

    recording: Recording
    deployed_spans: list[DeployedSpan]
    note: str = ""


class Sites:
    """Gives each recording its site, from the deployments table or else from its folder."""

    def __init__(
        self, paths: Iterable[Path], rows: Sequence[Deployment], zone: tzinfo | None
    ) -> None:
        self._rows, self._zone = rows, zone
        names = folder_names({path.parent for path in paths})
        self._folders = {folder: Deployment(folder, name) for folder, name in names.items()}
        self._folder_rows = {folder: [r for r in rows if r.covers(folder)] for folder in names}
        self._used: set[str] = set()
        self._read_as_utc: set[str] = set()

    def site_of(self, path: Path) -> str:
        """The site of a file whose time is not known, or '' if it could be one of several."""
        sites = {row.site for row in self._rows_for(path) or [self._folders[path.parent]]}
        return sites.pop() if len(sites) == 1 else ""

    def locate(self, recording: Recording) -> DeployedRecording:
        rows = self._rows_for(recording.path)
        if not rows:
            whole = DeployedSpan(self._folders[recording.path.parent], 0, recording.duration_s)
            note = UNLISTED if self._rows else ""
            return DeployedRecording(recording.in_zone(self._zone), [whole], note)
        if recording.start_time is None:
            return self._locate_untimed(recording, rows)
        # The clock's zone is that of the row in which the recording was made.
        timings = [(row, recording.in_zone(row.timezone or self._zone)) for row in rows]
        recording = next((timed for row, timed in timings if self._span(timed, row)), timings[0][1])
        deployed_spans = [span for row in rows if (span := self._span(recording, row))]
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
        unused = [row for row in self._rows if row.where not in self._used]
        zoneless = [row for row in self._rows if row.where in self._read_as_utc]
        return [f"{row.where}: no recording is at {row.path}" for row in unused] + [
            f"{row.where}: its times have no zone, and were read as UTC like its recordings'"
            for row in zoneless
        ]

    def _rows_for(self, path: Path) -> list[Deployment]:
        """The rows that name the file most closely: a sub-folder's rows overrule its parent's."""
        depth = len(path.parts)
        rows = [row for row in self._rows if len(row.path.parts) == depth and row.covers(path)]
        rows += self._folder_rows[path.parent]
        self._used.update(row.where for row in rows)
        deepest = max((len(row.path.parts) for row in rows), default=0)
        return [row for row in rows if len(row.path.parts) == deepest]

    def _locate_untimed(self, recording: Recording, rows: list[Deployment]) -> DeployedRecording:
        if not self.site_of(recording.path):
            raise StenellaError(
                f"{rows[0].where}: {recording.path.name} has no start time, so its site cannot be "
                "told by date; give `time_format`, or a row of its own"
            )
        dated = any(row.start or row.end for row in rows)
        note = "no start time, so the deployment's start and end do not apply" if dated else ""
        return DeployedRecording(recording, [DeployedSpan(rows[0], 0, recording.duration_s)], note)

    def _span(self, recording: Recording, row: Deployment) -> DeployedSpan | None:
        start_s = max(0, self._offset_s(row.start, row, recording)) if row.start else 0
        end_s = self._offset_s(row.end, row, recording) if row.end else math.inf
        end_s = min(end_s, recording.duration_s)
        return DeployedSpan(row, start_s, end_s) if start_s < end_s else None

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


def _merge_spans(deployed_spans: list[DeployedSpan], path: Path) -> list[DeployedSpan]:
    """Join the spans of one site that touch. Spans of two sites must not overlap."""
    merged = deployed_spans[:1]
    for span in deployed_spans[1:]:
        last = merged[-1]
        if span.deployment.site == last.deployment.site and span.start_s <= last.end_s:
            merged[-1] = replace(last, end_s=max(last.end_s, span.end_s))
        elif span.start_s < last.end_s:
            raise StenellaError(
                f"{span.deployment.where}: puts {path.name} at {span.deployment.site} while "
                f"{last.deployment.where} has it at {last.deployment.site}"
            )
        else:
            merged.append(span)
    return merged
