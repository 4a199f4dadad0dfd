"""The frequency bands that make a whitened picture's rows."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from stenella._typing import Floats
from stenella.features.settings import Picture

_ROWS_PER_BLOCK = 16
_DC_BINS = 1


def band_edges_hz(picture: Picture, sample_rate: int) -> Floats:
    """The lower foot, the `height` centres and the upper foot of the bands, rising.

    Bands are evenly spaced well below `knee_hz` and in equal ratios well above it: a knee of
    700 Hz gives the HTK mel scale. Any `coarse_rows` share the range above `coarse_hz` evenly.
    """
    high_hz = picture.high_hz or sample_rate / 2
    fine_hz = picture.coarse_hz or high_hz
    low, high = np.log1p(np.array([picture.low_hz, fine_hz]) / picture.knee_hz)
    fine = picture.knee_hz * np.expm1(
        np.linspace(low, high, picture.height - picture.coarse_rows + 2)
    )
    return np.concatenate([fine, np.linspace(fine_hz, high_hz, picture.coarse_rows + 1)[1:]])


@dataclass(frozen=True)
class FilterBank:
    """Triangular bands, kept as the few blocks of the weight matrix that are not zero."""

    rows: int
    blocks: tuple[tuple[slice, slice, Floats], ...]

    def __call__(self, power: Floats) -> Floats:
        """Mean power in each band, (frames, bins) to (frames, rows)."""
        bands = np.empty((len(power), self.rows), np.float32)
        for rows, bins, weights in self.blocks:
            np.matmul(power[:, bins], weights, out=bands[:, rows])
        return bands


@lru_cache(maxsize=256)
def filter_bank(picture: Picture, sample_rate: int, heard_hz: float) -> FilterBank:
    """The bands of `picture` whose centres lie below `heard_hz`, which come first."""
    edges = band_edges_hz(picture, sample_rate)
    bin_hz = sample_rate / picture.n_fft
    bins_hz = np.arange(picture.n_fft // 2 + 1)[:, None] * bin_hz
    rows = int(np.count_nonzero(edges[1:-1] < heard_hz))
    # A band narrower than a bin interpolates between the two bins beside it.
    centres = np.maximum(edges[1:-1], _DC_BINS * bin_hz)[:rows]
    widths = np.maximum(np.diff(edges), bin_hz)
    rising = 1 + (bins_hz - centres) / widths[:rows]
    falling = 1 - (bins_hz - centres) / widths[1 : rows + 1]
    weights = np.maximum(0, np.minimum(rising, falling))
    weights[:_DC_BINS] = 0
    weights = (weights / weights.sum(axis=0)).astype(np.float32)
    top_bin = max(int(np.ceil(heard_hz / bin_hz)), _DC_BINS)
    blocks = []
    for first in range(0, rows, _ROWS_PER_BLOCK):
        block = slice(first, first + _ROWS_PER_BLOCK)
        used = np.flatnonzero(weights[: top_bin + 1, block].any(axis=1))
        bins = slice(used[0], used[-1] + 1)
        blocks.append((block, bins, np.ascontiguousarray(weights[bins, block])))
    return FilterBank(rows, tuple(blocks))
