"""What a recording's headers say about it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import NamedTuple

from stenella.audio.start_times.zones import clock_change_note, parse_zone, to_utc
from stenella.errors import StenellaError

MIN_RATE_HZ, MAX_RATE_HZ = 100, 1_000_000


class AudioError(StenellaError):
    """A file that cannot be read as a recording. `cause` is the message without the path."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)  # Both, so that the error can be pickled by a worker.
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class Segment(NamedTuple):
    """A continuous part of a file. Its clock is `paused_s` ahead of its offsets."""

    start_s: float
    end_s: float
    paused_s: float


@dataclass(frozen=True)
class Recording:
    """One audio file, as its headers describe it.

    Attributes
    ----------
    path : pathlib.Path
        The file.
    sample_rate : int
        In Hz.
    channels : int
        How many there are.
    frames : int
        The samples in each channel. Of a truncated file, those that are there.
    duration_s : float
        The length in seconds.
    start_time : datetime.datetime or None
        In UTC if the zone is known, else naive and on the recorder's clock.
    time_source : str
        What gave the start time, such as `file_name`, or `none`. docs/recordings.md lists them.
    recorder : str
        The serial number in the header, else the file name without its time.
    damage : str
        Empty, or how the file is truncated or was never finalised.
    time_note : str
        Empty, or why the start time is in doubt.
    format : str
        libsndfile's name for the container, such as `WAV`.
    encoding : str
        libsndfile's name for the encoding, such as `PCM_16`.
    data_offset : int or None
        The byte at which the samples begin, in a file whose header understates their length.
    big_endian : bool
        Whether the samples from `data_offset` on have their high byte first.
    serial : str
        The serial number in the header, if there is one.
    stated_zone : datetime.tzinfo or None
        The zone in which the file gave its start time.
    restarts : tuple of (float, float)
        For each pause within the file: the offset at which recording went on, and the seconds of
        all the pauses up to there.
    """

    path: Path
    sample_rate: int
    channels: int
    frames: int
    start_time: datetime | None = None
    time_source: str = "none"
    recorder: str = ""
    damage: str = ""
    time_note: str = ""
    format: str = "WAV"
    encoding: str = "PCM_16"
    data_offset: int | None = None
    big_endian: bool = False
    serial: str = ""
    stated_zone: tzinfo | None = None
    restarts: tuple[tuple[float, float], ...] = ()

    @property
    def duration_s(self) -> float:
        return self.frames / self.sample_rate

    @property
    def segments(self) -> list[Segment]:
        """The continuous parts of the file. Most files have one."""
        if not self.restarts:
            return [Segment(0.0, self.duration_s, 0.0)]
        starts = [(0.0, 0.0), *(each for each in self.restarts if each[0] < self.duration_s)]
        ends_s = [*(start_s for start_s, _ in starts[1:]), self.duration_s]
        return [Segment(a, b, paused_s) for (a, paused_s), b in zip(starts, ends_s, strict=True)]

    def segment_at(self, offset_s: float) -> Segment:
        """The continuous part that holds an offset, or the nearest one."""
        *earlier, last = self.segments
        return next((segment for segment in earlier if offset_s < segment.end_s), last)

    def time_at(self, offset_s: float) -> datetime | None:
        """The clock time `offset_s` seconds into the file, allowing for any pauses in it."""
        elapsed = timedelta(seconds=offset_s + self.segment_at(offset_s).paused_s)
        return self.start_time and self.start_time + elapsed

    def with_time(self, time: datetime | None, source: str, note: str = "") -> "Recording":
        """This recording with another start time, and `note` added to its `time_note`."""
        notes = "; ".join(filter(None, [self.time_note, note]))
        return replace(self, start_time=time and to_utc(time), time_source=source, time_note=notes)

    @property
    def seekable(self) -> bool:
        """False if reaching a sample exactly means decoding all those before it, as in MP3."""
        stateless = self.encoding.startswith(("PCM_", "FLOAT", "DOUBLE", "ULAW", "ALAW"))
        return stateless and self.format not in ("PAF", "SDS")  # These two pack PCM in blocks.

    def in_zone(self, timezone: str | tzinfo | None) -> "Recording":
        """This recording with its clock read in `timezone`, unless its zone is already known."""
        zone = parse_zone(timezone) if isinstance(timezone, str) else timezone
        clock = self.start_time
        if zone is None or clock is None or clock.tzinfo:
            return self
        return self.with_time(to_utc(clock, zone), self.time_source, clock_change_note(clock, zone))


def checked_rate(sample_rate: float | None) -> int:
    """The sample rate that a caller gave with an array."""
    if sample_rate is None or sample_rate % 1 or not MIN_RATE_HZ <= sample_rate <= MAX_RATE_HZ:
        raise StenellaError(f"`sample_rate` must be whole, from 100 Hz to 1 MHz, not {sample_rate}")
    return int(sample_rate)
