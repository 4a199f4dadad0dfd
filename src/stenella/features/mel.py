"""The plain mel picture, which keeps the recorder's response and the steady noise."""

import numpy as np

from stenella._typing import Floats
from stenella.features.bands import filter_bank
from stenella.features.settings import Picture
from stenella.features.whitened import band_levels


def mel_picture(samples: Floats, picture: Picture, sample_rate: int) -> Floats:
    """1 at the loudest point and 0 at `range_db` below, (1, height, columns), high rows first."""
    levels = band_levels(samples, picture, filter_bank(picture, sample_rate, sample_rate / 2))
    shares = np.maximum(levels - levels.max() + 1, 0) * bool(np.ptp(levels))  # silence is dark
    return np.ascontiguousarray(shares.T[None, ::-1])
