"""The whitened picture: how far each band stands above its own noise floor in the window.

It hides what identifies a recorder or a site, such as gain, frequency response and steady noise.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from stenella._typing import Floats, Ints
from stenella.features.bands import FilterBank
from stenella.features.settings import Picture
from stenella.features.stft import frame_count, remove_offset, stft_pieces

_SILENCE = np.float32(1e-30)
_PIECE_PIXELS = 1 << 17
_FLOOR_COLUMNS = 96  # enough for a steady quantile; sorting more only costs time
_DEPTH_DB = 90.0  # levels further than this below the loudest band are only rounding error


def band_levels(
    samples: Floats, picture: Picture, bank: FilterBank, *, shrink: Fraction | int = 1
) -> Floats:
    """Band levels in units of `range_db`, (columns, bank.rows), for any length of audio.

    `shrink` says by what factor the rate of `samples` is below the one that `picture` is set for.
    """
    n_fft, frame_hop = picture.n_fft // shrink, picture.frame_hop // shrink
    merged = picture.frames_per_column
    columns = frame_count(len(samples), n_fft=n_fft, frame_hop=frame_hop) // merged
    used = samples[: (columns * merged - 1) * frame_hop + n_fft]
    levels = np.empty((columns, bank.rows), np.float32)
    done = 0
    for spectra in stft_pieces(
        used, n_fft=n_fft, frame_hop=frame_hop, taper=picture.taper, multiple=merged
    ):
        remove_offset(spectra, picture.taper)
        power = np.abs(spectra)
        power *= power
        if merged > 1:
            power = power.reshape(-1, merged, power.shape[1]).sum(axis=1)
        piece = levels[done : done + len(power)]
        np.log(bank(power) + _SILENCE, out=piece)
        piece *= np.float32(10 / np.log(10) / picture.range_db)
        done += len(power)
    return levels


def whiten(levels: Floats, firsts: Ints, columns: int, picture: Picture) -> Iterator[Floats]:
    """Yield a picture of `columns` from each of the rising `firsts` in `band_levels`.

    Each runs from 0 to 1 and is (1, height, columns), high rows first. Rows that the recording's
    sample rate could not hold stay 0.
    """
    rows, step = levels.shape[1], 1 + _PIECE_PIXELS // (picture.height * columns)
    for batch in np.split(firsts, range(step, len(firsts), step)):
        images = np.zeros((len(batch), 1, picture.height, columns), np.float32)
        if rows:
            upright = np.ascontiguousarray(levels[batch[0] : batch[-1] + columns].T[::-1])
            recorded = images[:, 0, picture.height - rows :]
            np.stack([upright[:, at : at + columns] for at in batch - batch[0]], out=recorded)
            recorded -= _floors(recorded, picture)[:, :, None]
            np.clip(recorded, 0, 1, out=recorded)
        yield from images


def _floors(windows: Floats, picture: Picture) -> Floats:
    """The noise floor of each row: (windows, rows, columns) to (windows, rows)."""
    ranked = np.sort(windows[:, :, :: max(1, windows.shape[2] // _FLOOR_COLUMNS)])
    depth = np.float32(_DEPTH_DB / picture.range_db)
    # Skip the silent columns of padding and dropouts, which would make the floor far too low.
    loudest = ranked.max(axis=1)
    silent = np.count_nonzero(loudest < loudest[:, -1:] - depth, axis=1)
    ranks = silent + (picture.floor_quantile * (ranked.shape[2] - silent)).astype(int)
    floors = ranked[np.arange(len(ranked)), :, ranks]
    return np.maximum(floors, floors.max(axis=1, keepdims=True) - depth)
