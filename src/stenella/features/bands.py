"""Mel filter banks: the rows of whitened and mel pictures, and the bands behind MFCCs."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from stenella._typing import Floats
from stenella.features.settings import Picture

_ROWS_PER_BLOCK = 16
_DC_BINS = 1
# Slaney's mel scale: 15 even steps up to 1 kHz, then 27 for each factor of 6.4.
_BREAK_HZ, _BREAK_MEL, _LOG_STEP = 1000.0, 15.0, np.log(6.4) / 27


def band_edges_hz(picture: Picture, sample_rate: int) -> Floats:
    """The lowest band's lower edge, the `height` centres, and the highest band's upper edge.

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
def filter_bank(picture: Picture, sample_rate: int, recorded_hz: float) -> FilterBank:
    """The bands of `picture` whose centres lie below `recorded_hz`, lowest first."""
    edges = band_edges_hz(picture, sample_rate)
    bin_hz = sample_rate / picture.n_fft
    bins_hz = np.arange(picture.n_fft // 2 + 1) * bin_hz
    rows = int(np.count_nonzero(edges[1:-1] < recorded_hz))
    # A band narrower than a bin interpolates between the two bins beside it.
    centres = np.maximum(edges[1:-1], _DC_BINS * bin_hz)[:rows]
    widths = np.maximum(np.diff(edges), bin_hz)
    weights = _triangles(bins_hz, centres, widths[: rows + 1])
    weights[:_DC_BINS] = 0
    weights = (weights / weights.sum(axis=0)).astype(np.float32)
    top_bin = max(int(np.ceil(recorded_hz / bin_hz)), _DC_BINS)
    blocks = []
    for first in range(0, rows, _ROWS_PER_BLOCK):
        block = slice(first, first + _ROWS_PER_BLOCK)
        used = np.flatnonzero(weights[: top_bin + 1, block].any(axis=1))
        bins = slice(used[0], used[-1] + 1)
        blocks.append((block, bins, np.ascontiguousarray(weights[bins, block])))
    return FilterBank(rows, tuple(blocks))


@cache
def slaney_weights(bands: int, n_fft: int, sample_rate: int) -> Floats:
    """librosa's default mel bank, whose triangles have equal areas, (bins, bands)."""
    top = sample_rate / 2 / _BREAK_HZ
    top_mel = _BREAK_MEL * top if top < 1 else _BREAK_MEL + np.log(top) / _LOG_STEP
    mels = np.linspace(0, top_mel, bands + 2)
    ratios = np.where(mels < _BREAK_MEL, mels / _BREAK_MEL, np.exp(_LOG_STEP * (mels - _BREAK_MEL)))
    edges_hz = _BREAK_HZ * ratios
    weights = _triangles(np.fft.rfftfreq(n_fft, 1 / sample_rate), edges_hz[1:-1], np.diff(edges_hz))
    return (weights * 2 / (edges_hz[2:] - edges_hz[:-2])).astype(np.float32)


def _triangles(bins_hz: Floats, centres_hz: Floats, widths_hz: Floats) -> Floats:
    """Filters of height 1, (bins, bands). Band i rises over width i and falls over width i + 1."""
    offsets_hz = bins_hz[:, None] - centres_hz
    rising, falling = 1 + offsets_hz / widths_hz[:-1], 1 - offsets_hz / widths_hz[1:]
    return np.maximum(0, np.minimum(rising, falling))
