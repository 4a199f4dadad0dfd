"""Samples in memory, and resampling that does not depend on where an excerpt starts."""

import math
from dataclasses import dataclass

import numpy as np
import soxr

from stenella._typing import Floats

# soxr's filters reach about 100 samples of the lower rate to each side.
_REACH = 160
# With more filter phases than this, soxr may follow the ratio with a rounded clock, which drifts.
_MAX_EXACT_PHASES = 512


@dataclass(frozen=True, eq=False)
class Sound:
    """One channel of audio in memory.

    Attributes
    ----------
    samples : float32 array of shape (n,)
        With full scale at 1.0.
    sample_rate : int
        In Hz.
    first : int, default 0
        The position of `samples[0]` in the recording, in samples at `sample_rate`.
    duration_s : float
        The length in seconds.
    """

    samples: Floats
    sample_rate: int
    first: int = 0

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate

    def excerpt(self, start_s: float, end_s: float, *, margin_s: int = 0) -> "Sound":
        """The part of this sound that `with_margins` gives, for times in the recording."""
        first, last = (s * self.sample_rate for s in with_margins(start_s, end_s, margin_s))
        first = max(first, self.first)
        samples = self.samples[first - self.first : max(0, last - self.first)]
        return Sound(samples, self.sample_rate, first)

    def at_rate(self, rate: int) -> "Sound":
        """Resample this sound, with an anti-aliasing filter.

        Parameters
        ----------
        rate : int
            The new sample rate in Hz.

        Returns
        -------
        Sound
            If it starts on a whole second, the samples more than `margin_s` from its cut ends are
            those that resampling the whole recording would give.
        """
        if rate == self.sample_rate:
            return self
        first = _rescale(self.first, self.sample_rate, rate)
        return Sound(resample(self.samples, self.sample_rate, rate), rate, first)


def with_margins(start_s: float, end_s: float, margin_s: int) -> tuple[int, int]:
    """The whole seconds that hold a span and `margin_s` on each side, starting at 0 or later."""
    return max(0, math.floor(start_s) - margin_s), math.ceil(end_s) + margin_s


def margin_s(source_rate: int, target_rate: int) -> int:
    """How much audio on each side of an excerpt its resampling depends on.

    Parameters
    ----------
    source_rate, target_rate : int
        The sample rates before and after, in Hz.

    Returns
    -------
    int
        Whole seconds; 0 if the rates are equal.
    """
    if source_rate == target_rate:
        return 0
    return math.ceil(_REACH / min(source_rate, target_rate))


def resample(samples: Floats, rate: int, new_rate: int) -> Floats:
    """Anti-aliased resampling from shape (n,) to float32 (round(n * new_rate / rate),)."""
    samples = np.asarray(samples, np.float32)
    length = _rescale(len(samples), rate, new_rate)
    if rate == new_rate or length == 0:
        return samples[:length]
    # The two sample grids meet every `period` samples, so the lead-in is a multiple of that.
    period = rate // math.gcd(rate, new_rate)
    reach = math.ceil(_REACH * rate / min(rate, new_rate))
    lead = math.ceil(reach / period) * period
    skip = lead * new_rate // rate
    # Pad by mirroring, since zeros would turn a DC offset into a step.
    padded = np.pad(samples, (lead, reach), mode="reflect")
    if new_rate * period // rate <= _MAX_EXACT_PHASES:
        return soxr.resample(padded, rate, new_rate)[skip : skip + length]
    # Restarting the clock on each second keeps its drift small, and the same in every excerpt.
    stream = soxr.ResampleStream(rate, new_rate, 1)
    seconds = []
    for start in range(0, len(samples), rate):
        second = stream.resample_chunk(padded[start : start + lead + rate + reach], last=True)
        seconds.append(second[skip : skip + new_rate])
        stream.clear()
    return np.concatenate(seconds)[:length]


def _rescale(count: int, rate: int, new_rate: int) -> int:
    """Rounds halves up, so that whole seconds more or less do not change the rounding."""
    return (2 * count * new_rate + rate) // (2 * rate)
