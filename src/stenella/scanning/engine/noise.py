"""The background noise level in each label's band."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stenella._typing import Bools, Floats
from stenella.features.stft import spectra_of
from stenella.model.detector import DetectorInfo
from stenella.schema import NOISE_SEGMENT_S

Bands = tuple[tuple[float, float], ...]

_BINS_PER_BAND = 16
_MIN_FRAME = 2048
_DC_BINS = 2  # a constant offset leaks this far through a Hann taper


def noise_bands(detector: DetectorInfo) -> Bands:
    """The band of each label, and last the band that holds them all."""
    return (*((label.low_hz, label.high_hz) for label in detector.labels), detector.band_hz)


def band_powers(samples: Floats, sample_rate: int, bands: Bands, usable: Bools) -> Floats:
    """Mean squares, (seconds, bands), from one frame at the start of each second.

    `samples` is (channels, n) and `usable` (channels, seconds). Usable channels are averaged, and
    a second that has none, or no room for a frame, is NaN.
    """
    narrowest_hz = max(1.0, min(high - low for low, high in bands))
    wanted = max(_MIN_FRAME, 1 << int(_BINS_PER_BAND * sample_rate / narrowest_hz).bit_length())
    length = min(wanted, sample_rate, samples.shape[1])
    taper, weights = _analysis(length, sample_rate, bands)
    frames = sliding_window_view(samples, length, axis=1)[:, ::sample_rate][:, : usable.shape[1]]
    count = frames.shape[1]
    powers = np.square(np.abs(spectra_of(frames, taper))) @ weights
    result = np.full((usable.shape[1], len(bands)), np.nan, np.float32)
    counted = usable[:, :count, None]
    total, channels = (powers * counted).sum(axis=0), counted.sum(axis=0)
    np.divide(total, channels, out=result[:count], where=(channels > 0) & (total > 0))
    return result


def segment_levels(powers: Floats) -> Floats:
    """The median of `band_powers` in each segment, in dB re full scale, (segments, bands).

    A median, since calls and knocks are not background.
    """
    seconds, bands = powers.shape
    padded = np.full((-(-seconds // NOISE_SEGMENT_S) * NOISE_SEGMENT_S, bands), np.nan, np.float32)
    padded[:seconds] = powers
    ranked = np.sort(padded.reshape(-1, NOISE_SEGMENT_S, bands), axis=1)  # NaN sorts last
    middle = np.isfinite(ranked).sum(axis=1, keepdims=True) // 2
    return (10 * np.log10(np.take_along_axis(ranked, middle, axis=1)[:, 0])).astype(np.float16)


@lru_cache(maxsize=16)
def _analysis(length: int, sample_rate: int, bands: Bands) -> tuple[Floats, Floats]:
    """A taper, and the weights, (bins, bands), that sum squared spectra into mean squares."""
    taper = np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 2
    bins = np.arange(length // 2 + 1)[:, None]
    low, high = np.array(bands).T * length / sample_rate
    inside = np.clip(np.minimum(bins + 0.5, high) - np.maximum(bins - 0.5, low), 0, 1)
    inside[:_DC_BINS] = 0
    weights = inside * 2 / (length * np.square(taper).sum())
    return taper.astype(np.float32), weights.astype(np.float32)
