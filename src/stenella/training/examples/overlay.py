"""Adding two recordings so that the calls of both stay audible."""

import numpy as np
from scipy import fft

from stenella._typing import Floats

_FRAMES = 64  # in one window, to measure its noise floor
_FLOOR_QUANTILE = 0.3
_DYNAMIC_RANGE = 1e-4  # 80 dB: an empty band is not amplified without limit


def overlaid(first: Floats, second: Floats, *, gain_db: float, bandwidth: float) -> Floats:
    """The sum of two windows of one length, with `second` filtered to the noise floor of `first`.

    In a plain sum, one recorder's noise would often bury the other's calls. Here each call keeps
    its signal-to-noise ratio less 3 dB, and `gain_db` then favours `second`. `bandwidth` is the
    share of the spectrum that `second` was recorded with.
    """
    gains = _noise_floor(first) / _noise_floor(second) * 10 ** (gain_db / 20)
    frequencies = np.linspace(0, 1, len(gains))
    spectrum = fft.rfft(second - second.mean())
    fine = np.linspace(0, 1, len(spectrum))
    spectrum *= np.interp(fine, frequencies, gains) * (fine <= bandwidth)
    return first + fft.irfft(spectrum, len(first))


def _noise_floor(samples: Floats) -> Floats:
    """The amplitude spectrum of the quieter frames."""
    size = max(2, len(samples) // _FRAMES)
    frames = np.resize(samples - samples.mean(), (_FRAMES, size))
    amplitudes = np.abs(fft.rfft(frames * np.hanning(size).astype(np.float32)))
    floor = np.sort(amplitudes, axis=0)[int(_FLOOR_QUANTILE * _FRAMES)]
    # Smoothing takes out the scatter of the estimate, which would show as stripes.
    floor = np.convolve(np.pad(floor, 2, mode="edge"), np.ones(5) / 5, mode="valid")
    return np.maximum(floor, _DYNAMIC_RANGE * floor.max() + 1e-20)
