"""Pieces cut from one recording, which keep its header or its name."""

import filecmp
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

from stenella.audio.recording import Recording
from stenella.audio.series.reading import Reading
from stenella.audio.start_times.names import possible_times, time_in_name
from stenella.audio.start_times.origin import UNNAMED
from stenella.text import format_list

_SLACK_S = 2.0  # names give whole seconds
_IN_HEADER = ("guano", "audiomoth_comment", "bext")  # what editors copy into each piece
_WORD = r"[-_. ]*(?:part|piece|pt|seg|segment|chunk|split)[-_. ]?"
_NUMBERED = re.compile(rf"(.*?)({_WORD}|[-_.]|(?<=[a-z]))(\d{{1,4}})", re.IGNORECASE | re.ASCII)
_ENDS_IN_NUMBER = re.compile(r"\D\d{1,4}$", re.ASCII)
_CHANNEL = re.compile(r"(?<![a-z])(?:ch|chan|channel|tr|track|hyd|mic)[-_. ]?\d+$", re.IGNORECASE)
_ZONE_DIGITS = re.compile(r"(?:0\d|1[0-4])(?:00|30|45)?")


@dataclass(frozen=True)
class _Piece:
    """A file whose name ends in a number. `time` and `recorder` are as if it did not."""

    recording: Recording
    base: str
    mark: str  # what comes between the base and the number
    digits: str
    time: datetime
    recorder: str

    @property
    def number(self) -> int:
        return int(self.digits)


def use_advancing_names(reading: Reading, time_format: str | None) -> None:
    """Where headers repeat one time and the names advance, the names are right."""

    def header(each: Recording) -> object:
        return (each.serial, each.start_time) if each.time_source in _IN_HEADER else None

    changed: list[Path] = []
    for series in (series for series in reading.series(header) if len(series) > 1):
        named = {
            each.path: time.replace(tzinfo=time.tzinfo or each.stated_zone)
            for each in series
            if (time := time_in_name(each.path.stem, time_format=time_format).time)
        }
        clocks = [time.replace(tzinfo=None) for time in named.values()]
        shortest_s = min(_SLACK_S, *(each.duration_s / 2 for each in series))
        if clocks and (max(clocks) - min(clocks)).total_seconds() > shortest_s:
            for path, time in named.items():
                note = "its header repeats another file's time, so its name's was used"
                reading.update(reading.recordings[path].with_time(time, "file_name", note))
            changed += named
    if changed:
        reading.notes.append(
            "Files whose headers repeat one time, as pieces cut by an editor do, and which were "
            f"timed by their names ({format_list(path.name for path in changed)}): {len(changed):,}"
        )


def join_numbered_pieces(reading: Reading, time_format: str | None, *, ask: bool) -> None:
    """Lay numbered files that share a start time end to end, unless they ran at once.

    Where nothing tells, they ran at once; with `ask`, that is recorded as a doubt.
    """
    kinds = defaultdict(list)
    for recording in reading.recordings.values():
        if piece := _as_piece(recording, time_format):
            kinds[recording.path.parent, piece.recorder, piece.mark].append(piece)
    if not kinds:
        return
    wholes = {(path.parent, path.stem): each for path, each in reading.recordings.items()}
    joined: list[Path] = []
    for pieces in kinds.values():
        runs = defaultdict(list)
        for piece in sorted(pieces, key=lambda piece: (_clock(piece.time), piece.number)):
            runs[piece.time].append(piece)
        shared = len(runs) < len(pieces)
        if pieces[0].mark == "-":
            if _are_zones(pieces, several=shared):
                continue
            _read_without_zones(pieces, reading, keep_numbers=shared)
        verdict = _in_turn(list(runs.values())) if shared else False
        if verdict is None and ask:
            first = next(run for run in runs.values() if len(run) > 1)[0]
            reading.doubts.append(
                f"{first.recording.path}: the numbered files with this start time could be pieces "
                "in turn, or channels. If they ran at once, give `time_format`; if not, number "
                f"them like {first.base}_part{first.digits}"
            )
        for first, *others in runs.values():
            whole = wholes.get((first.recording.path.parent, first.base))
            follows = whole and not others and (len(first.mark) > 1 or first.digits[0] == "0")
            if verdict or follows:
                joined += _lay_out([first, *others], whole, reading)
    if joined:
        reading.notes.append(
            "Numbered files that share a start time, read as consecutive pieces "
            f"({format_list(path.name for path in joined)}): {len(joined):,}"
        )


def _as_piece(recording: Recording, time_format: str | None) -> _Piece | None:
    stem = recording.path.stem
    if not _ENDS_IN_NUMBER.search(stem) or _CHANNEL.search(stem):
        return None
    if not (match := _NUMBERED.fullmatch(stem)):
        return None
    base, mark, digits = match.groups()
    time, rest = time_in_name(base, time_format=time_format)
    own = recording.start_time
    if recording.time_source in _IN_HEADER:
        time = own
    elif recording.time_source not in ("file_name", "none") or not mark:
        return None
    elif own and not (time and _same_start(time, recording)):
        # The date was read in another order, or else the number is a part of the time.
        others = possible_times(base, time_format=time_format).values()
        fitting = (name for name in others if name.time and _same_start(name.time, recording))
        time, rest = next(fitting, (None, ""))
    if time is None:
        return None
    return _Piece(recording, base, mark.lower(), digits, time, recording.serial or rest or UNNAMED)


def _same_start(time: datetime, recording: Recording) -> bool:
    assert recording.start_time
    own = recording.start_time
    clock = own.astimezone(recording.stated_zone) if own.tzinfo else own
    return abs((_clock(clock) - _clock(time)).total_seconds()) < 1


def _are_zones(pieces: list[_Piece], *, several: bool) -> bool:
    """Whether endings such as `-04` are offsets from UTC. `several` share one start time."""
    endings = {piece.digits for piece in pieces}
    if several or not all(map(_ZONE_DIGITS.fullmatch, endings)) or "00" in endings:
        return False
    # Summer time gives a recorder two offsets, each for many files.
    short = [ending for ending in endings if len(ending) == 2]
    return len(short) < 3 and not (len(pieces) == 2 and endings == {"01", "02"})


def _read_without_zones(pieces: list[_Piece], reading: Reading, *, keep_numbers: bool) -> None:
    """Time again the files whose ending passed for a zone, or for half of one."""
    named = [piece for piece in pieces if piece.recording.time_source in ("file_name", "none")]
    if any(piece.recording.start_time != piece.time for piece in named):
        for piece in named:
            timed = _timed(piece, 0)
            numbered = replace(timed, recorder=f"{piece.recorder}_{piece.digits}")
            reading.update(numbered if keep_numbers and not timed.serial else timed)


def _in_turn(runs: list[list[_Piece]]) -> bool | None:
    """Whether files that share a start follow one another, or None if nothing tells."""
    first, long = runs[0][0], [run for run in runs if len(run) > 1]
    if len(first.mark) > 1:  # a word says so
        return True
    counted = first.mark == "-" and len(first.digits) == 2
    if not (counted or all(run[0].number <= 1 for run in long)):
        return False
    spare_s = [
        (_clock(after[0].time) - _clock(run[0].time)).total_seconds() - sum(_lengths_s(run))
        for run, after in pairwise(runs)
        if len(run) > 1
    ]
    if any(each < -_SLACK_S for each in spare_s):
        return False
    fit = any(each <= _SLACK_S for each in spare_s)
    shorter_last = any(_lengths_s(run)[-1] < _lengths_s(run)[0] - _SLACK_S for run in long)
    padded = len(first.digits) > 2 or (len(first.digits) == 2 and len(runs) == 1)
    if fit or shorter_last or padded or first.mark == "-" or first.recording.serial:
        return True
    return False if max(map(len, long)) == 2 else None


def _lay_out(run: list[_Piece], whole: Recording | None, reading: Reading) -> list[Path]:
    """Time one recording's pieces. `whole` has no number: their parent, or else the first piece."""
    first = run[0].recording
    if whole and _same_bytes(whole.path, first.path):  # numbered copies
        return []
    starts_s: dict[int, float] = {}
    longest_s = max(_lengths_s(run))  # as long as any piece that is missing
    end_s, due = 0.0, min(1, run[0].number)
    # The last piece may be shorter than the first, but a parent is as long as all of them.
    if whole and (len(run) == 1 or abs(whole.duration_s - longest_s) <= _SLACK_S):
        end_s, due = whole.duration_s, run[0].number
    for piece in run:
        if piece.number not in starts_s:  # or it is the same piece in another format
            starts_s[piece.number] = end_s + (piece.number - due) * longest_s
            end_s, due = starts_s[piece.number] + piece.recording.duration_s, piece.number + 1
        reading.update(_timed(piece, starts_s[piece.number]))
    return [piece.recording.path for piece in run] if any(starts_s.values()) else []


def _timed(piece: _Piece, after_s: float) -> Recording:
    source = piece.recording.time_source
    note = f"a piece, taken to begin {after_s:.6g} s after its parent" if after_s else ""
    time = piece.time + timedelta(seconds=after_s)
    timed = piece.recording.with_time(time, "file_name" if source == "none" else source, note)
    return replace(timed, recorder=piece.recorder)


def _lengths_s(run: list[_Piece]) -> list[float]:
    return list({piece.number: piece.recording.duration_s for piece in run}.values())


def _clock(time: datetime) -> datetime:
    return time.replace(tzinfo=None)


def _same_bytes(first: Path, second: Path) -> bool:
    with suppress(OSError):
        return filecmp.cmp(first, second, shallow=False)
    return False
