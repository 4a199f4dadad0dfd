"""Running detectors over stretches of recordings, block by block. This is what workers run.

Each block is decoded once for all detectors. A detector needs sound after the boxes that it finds,
so it works that many seconds behind the decoder, and catches up at the end of the recording. Blocks
and these lags depend on no other detector, so neither do a detector's scores.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from stenella._typing import Bools, Floats
from stenella.audio import Reader, Recording, Sound, check_quality, zero_invalid
from stenella.audio.step_down import STEP_MARGIN_S, StepDownReader, step_rates
from stenella.model.detector import Block, Detector
from stenella.scanning.engine.noise import band_powers, noise_bands
from stenella.scanning.storage.records import BlockScores
from stenella.schema import BOX
from stenella.survey.failures import describe_failure

_MAX_BLOCK_SAMPLES = 1 << 22  # bounds a worker's memory
_MIN_BLOCK_SAMPLES = 1 << 19  # fewer would cost more in calls than in arithmetic
_USUAL_BLOCK_S = 44  # long beside a window, so that little is computed twice at the edges
_MIN_BLOCK_S = 6


@dataclass(frozen=True)
class Stretch:
    """Whole blocks of a recording, and the digests of the detectors to run on them."""

    file_id: int
    recording: Recording
    digests: tuple[str, ...]
    first_s: int
    end_s: int  # may lie past the recording's end


@dataclass(frozen=True, eq=False)
class BlockScorer:
    """Keeps each detector's boxes whose presence reaches its floor. Both are keyed by digest."""

    detectors: Mapping[str, Detector]
    floors: Mapping[str, float]
    fixed_block_s: int | None = None

    def __call__(self, stretches: list[Stretch]) -> list[list[BlockScores] | str]:
        """The blocks of each stretch, or why it failed."""
        return [self._try(stretch) for stretch in stretches]

    def block_s(self, recording: Recording) -> int:
        """The seconds to decode at a time."""
        rate = recording.sample_rate * recording.channels
        samples = min(max(_USUAL_BLOCK_S * rate, _MIN_BLOCK_SAMPLES), _MAX_BLOCK_SAMPLES)
        return self.fixed_block_s or max(_MIN_BLOCK_S, math.ceil(samples / rate))

    def _try(self, stretch: Stretch) -> list[BlockScores] | str:
        rate = stretch.recording.sample_rate
        feeds = [_Feed(self.detectors[key], self.floors[key], rate) for key in stretch.digests]
        try:
            with Reader(stretch.recording) as reader:
                return list(_Pass(reader, stretch, feeds).blocks(self.block_s(stretch.recording)))
        except Exception as error:  # whatever is wrong with one file must not end the scan
            return describe_failure(stretch.recording.path, error)


class _Feed:
    """How one detector is fed from a recording: at which rate, and how far behind the decoder."""

    def __init__(self, detector: Detector, floor: float, sample_rate: int) -> None:
        *above, self.rate = step_rates(sample_rate, detector.sample_rate)
        self.detector, self.floor = detector, floor
        self.before_s, self.after_s = detector.context_s(self.rate)
        steps_s = STEP_MARGIN_S * len(above)
        self.lag_s = self.after_s + steps_s
        # How far before a block's start it needs sound. Lower rates keep theirs from the last
        # block, so after the first block less has to be read again.
        self.history_s = self.lag_s + self.before_s + steps_s
        self.overlap_s = 2 * STEP_MARGIN_S if above else self.history_s


class _Pass:
    """One pass of some detectors over one stretch."""

    def __init__(self, reader: Reader, stretch: Stretch, feeds: list[_Feed]) -> None:
        self._reader, self._stretch, self._feeds = reader, stretch, feeds
        self._rate = reader.recording.sample_rate
        history_s = max(feed.history_s for feed in feeds)
        self._audio = StepDownReader(reader, history_s=history_s)
        self._from_s = max(0, stretch.first_s - history_s)
        shape = (2, reader.recording.channels, stretch.end_s - self._from_s)
        self._silent, self._invalid = np.zeros(shape, bool)  # for each second from `_from_s` on

    def blocks(self, block_s: int) -> Iterator[BlockScores]:
        from_s, overlap_s = self._from_s, max(feed.overlap_s for feed in self._feeds)
        for first_s in range(self._stretch.first_s, self._stretch.end_s, block_s):
            end_s = min(first_s + block_s, self._stretch.end_s)
            yield self._block(from_s, first_s, end_s)
            if self._ends_by(end_s):
                return
            from_s = max(0, end_s - overlap_s)

    def _ends_by(self, time_s: int) -> bool:
        return self._reader.frames <= time_s * self._rate

    def _block(self, from_s: int, first_s: int, end_s: int) -> BlockScores:
        samples = self._audio.decode(from_s, end_s)
        quality = check_quality(samples, self._rate)
        if quality.invalid.any():
            zero_invalid(samples)
        seconds = self._columns(from_s, from_s + len(quality.frames))
        self._silent[seconds], self._invalid[seconds] = quality.silent, quality.invalid
        boxes, powers = {}, {}
        for feed in self._feeds:
            digest = feed.detector.info.digest
            boxes[digest], powers[digest] = self._detect(feed, first_s, end_s)
        own = np.s_[..., first_s - from_s :]
        return BlockScores(
            first_s,
            boxes,
            powers,
            quality.silent[own],
            quality.invalid[own],
            quality.clipped[own].sum(axis=1),
            (quality.mean * quality.frames)[own].sum(axis=1),
            self._reader.frames,
            self._reader.damage,
        )

    def _detect(self, feed: _Feed, first_s: int, end_s: int) -> tuple[NDArray[np.void], Floats]:
        """A detector's boxes and noise powers, for the seconds that this block completes."""
        duration_s, bands = self._reader.frames / self._rate, noise_bands(feed.detector.info)
        first_s = max(0, first_s - feed.lag_s)
        end_s = math.ceil(duration_s) if self._ends_by(end_s) else end_s - feed.lag_s
        if end_s <= first_s:
            return np.empty(0, BOX), np.empty((0, len(bands)), np.float32)
        from_s = max(0, first_s - feed.before_s)
        samples = self._audio.read(feed.rate, from_s, end_s + feed.after_s)
        parts = []
        for channel, row in enumerate(samples):
            sound, usable = (
                Sound(row, feed.rate, from_s * feed.rate),
                partial(self._usable, channel),
            )
            block = Block(sound, first_s, end_s, duration_s, self._rate, usable)
            parts.append(feed.detector.detect(block, floor=feed.floor))
            parts[-1]["channel"] = channel + 1
        seconds = self._columns(first_s, end_s)
        sounding = ~(self._silent[seconds] | self._invalid[seconds])
        own = samples[:, (first_s - from_s) * feed.rate :]
        return np.concatenate(parts), band_powers(own, feed.rate, bands, sounding)

    def _usable(self, channel: int, starts_s: Floats, ends_s: Floats) -> Bools:
        """The spans with sound at their centre and no invalid samples, which pass for clicks."""
        starts_s, ends_s = starts_s - self._from_s, ends_s - self._from_s
        invalid_before = np.append(0, np.cumsum(self._invalid[channel]))
        clean = invalid_before[np.ceil(ends_s).astype(int)] == invalid_before[starts_s.astype(int)]
        return clean & ~self._silent[channel, ((starts_s + ends_s) / 2).astype(int)]

    def _columns(self, first_s: int, end_s: int) -> tuple[slice, slice]:
        return np.s_[:, first_s - self._from_s : end_s - self._from_s]
