"""The Butterworth band-pass filter."""

from functools import cache

import numpy as np

from stenella._typing import Floats
from stenella.features.settings import BandPass


def band_pass(samples: Floats, settings: BandPass, sample_rate: int) -> Floats:
    """Filter forwards and backwards. An upper edge at or above Nyquist leaves a high-pass."""
    from scipy.signal import sosfiltfilt  # slow to import, and most recipes never filter

    return sosfiltfilt(_sections(settings, sample_rate), samples).astype(np.float32)


@cache
def _sections(settings: BandPass, sample_rate: int) -> Floats:
    from scipy.signal import butter

    if settings.high_hz >= sample_rate / 2:
        return butter(settings.order, settings.low_hz, "highpass", fs=sample_rate, output="sos")
    band = (settings.low_hz, settings.high_hz)
    return butter(settings.order, band, "bandpass", fs=sample_rate, output="sos")
