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

    place: Deployment
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Placed:
    """A recording with its zone, if one was given, and its time in the water."""

    recording: Recording
    deployed_spans: list[DeployedSpan]
    note: str = ""


class Sites:
    """Places recordings by the rows of a deployments table, or else by their folders."""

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

    def place(self, recording: Recording) -> Placed:
        rows = self._rows_for(recording.path)
        if not rows:
            stay = DeployedSpan(self._folders[recording.path.parent], 0, recording.duration_s)
            note = UNLISTED if self._rows else ""
            return Placed(recording.in_zone(self._zone), [stay], note)
        if recording.start_time is None:
            return self._place_untimed(recording, rows)
        # The clock's zone is that of the row in which the recording was made.
        timings = [(row, recording.in_zone(row.timezone or self._zone)) for row in rows]
        recording = next((timed for row, timed in timings if self._stay(timed, row)), timings[0][1])
        deployed_spans = [deployed for row in rows if (deployed := self._stay(recording, row))]
        deployed_spans = _without_clashes(
            sorted(deployed_spans, key=lambda stay: stay.start_s), recording.path
        )
        dry_s = recording.duration_s - sum(stay.end_s - stay.start_s for stay in deployed_spans)
        note = f"{dry_s:.6g} s out of the water" if dry_s > 1e-3 else ""
        return Placed(recording, deployed_spans, note if deployed_spans else "out of the water")

    @property
    def misses_all(self) -> bool:
        """Whether there is a table, and none of its rows has named a file so far."""
        return bool(self._rows) and not self._used

    def notes(self) -> list[str]:
        """What may be wrong with the table, judging by the files so far."""
        unused = [row for row in self._rows if row.where not in self._used]
        vague = [row for row in self._rows if row.where in self._read_as_utc]
        return [f"{row.where}: no recording is at {row.path}" for row in unused] + [
            f"{row.where}: its times have no zone, and were read as UTC like its recordings'"
            for row in vague
        ]

    def _rows_for(self, path: Path) -> list[Deployment]:
        """The rows that name the file most closely: a sub-folder's rows overrule its parent's."""
        depth = len(path.parts)
        rows = [row for row in self._rows if len(row.path.parts) == depth and row.covers(path)]
        rows += self._folder_rows[path.parent]
        self._used.update(row.where for row in rows)
        deepest = max((len(row.path.parts) for row in rows), default=0)
        return [row for row in rows if len(row.path.parts) == deepest]

    def _place_untimed(self, recording: Recording, rows: list[Deployment]) -> Placed:
        if not self.site_of(recording.path):
            raise StenellaError(
                f"{rows[0].where}: {recording.path.name} has no start time, so its site cannot be "
                "told by date; give --time-format, or a row of its own"
            )
        dated = any(row.start or row.end for row in rows)
        note = "no start time, so the deployment's start and end do not apply" if dated else ""
        return Placed(recording, [DeployedSpan(rows[0], 0, recording.duration_s)], note)

    def _stay(self, recording: Recording, row: Deployment) -> DeployedSpan | None:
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
                "none; fill in the timezone column or give --timezone"
            )
        return round(to_seconds(time) - to_seconds(recording.start_time), 6)


def _without_clashes(deployed_spans: list[DeployedSpan], path: Path) -> list[DeployedSpan]:
    merged = deployed_spans[:1]
    for stay in deployed_spans[1:]:
        last = merged[-1]
        if stay.place.site == last.place.site and stay.start_s <= last.end_s:
            merged[-1] = replace(last, end_s=max(last.end_s, stay.end_s))
        elif stay.start_s < last.end_s:
            raise StenellaError(
                f"{stay.place.where}: puts {path.name} at {stay.place.site} while "
                f"{last.place.where} has it at {last.place.site}"
            )
        else:
            merged.append(stay)
    return merged
