"""Checking each second of audio for invalid samples, digital silence, clipping and DC offset."""

from dataclasses import dataclass

import numpy as np

from stenella._typing import Bools, Floats, Ints

# Floats beyond this are corrupt bytes, not sound, and their power would overflow float32.
_MAX_SAMPLE = 1e12
_FULL_SCALE = 0.99


@dataclass(frozen=True, eq=False)
class Quality:
    """Checks of each second of each channel: (channels, seconds), or (seconds,) for one channel.

    Attributes
    ----------
    frames : int array of shape (seconds,)
        The samples in each second. The last may be short.
    invalid : bool array
        Whether the second holds NaN, infinite or absurdly large samples.
    silent : bool array
        Whether all its samples are the same.
    clipped : int array
        How many of its samples are at full scale.
    mean : float array
        Its mean, or 0 if it is invalid.
    """

    frames: Ints
    invalid: Bools
    silent: Bools
    clipped: Ints
    mean: Floats


def check_quality(samples: Floats, sample_rate: int) -> Quality:
    """Check a block of shape (channels, n) or (n,) that starts on a whole second.

    Each second is checked by its own samples alone, so the size of the block does not matter.
    """
    length = samples.shape[-1]
    seconds = np.arange(0, length, sample_rate)
    frames = np.diff(seconds, append=length)
    with np.errstate(invalid="ignore", over="ignore"):
        low = np.minimum.reduceat(samples, seconds, axis=-1)
        high = np.maximum.reduceat(samples, seconds, axis=-1)
        total = np.add.reduceat(samples, seconds, axis=-1)
    peak = np.maximum(high, -low)
    invalid = ~(peak <= _MAX_SAMPLE)
    silent = (low == high) & ~invalid
    clipped = np.zeros(peak.shape, np.int64)
    # A float file that goes past full scale has not been clipped there.
    for *channel, second in np.argwhere((peak >= _FULL_SCALE) & (peak <= 1)):
        loud = samples[*channel, seconds[second] : seconds[second] + sample_rate]
        clipped[*channel, second] = np.count_nonzero(np.abs(loud) >= _FULL_SCALE)
    return Quality(frames, invalid, silent, clipped, np.where(invalid, 0, total) / frames)


def zero_invalid(samples: Floats) -> Floats:
    """Set NaN, infinite and absurdly large samples to 0, in place, and return `samples`."""
    if not -_MAX_SAMPLE <= samples.min(initial=0) <= samples.max(initial=0) <= _MAX_SAMPLE:
        samples[~(np.abs(samples) <= _MAX_SAMPLE)] = 0
    return samples
