"""A few numbers that say how much in a whitened picture is tonal or broadband, and where.

They cost almost nothing, so a first stage can use them in place of a network's embedding.
"""

import numpy as np

from stenella._typing import Floats

_ROWS_PER_BAND = 8
_TONE_ROWS = 3  # a tone stands above the rows this far to each side


def contrasts(pictures: Floats) -> Floats:
    """(batch, 1, height, columns) to six numbers for each band of rows, (batch, numbers)."""
    count, _, height, columns = pictures.shape
    rows, side = pictures[:, 0, height % _ROWS_PER_BAND :], _TONE_ROWS
    tonal = np.zeros_like(rows)
    beside = np.maximum(rows[:, : -2 * side], rows[:, 2 * side :])
    np.maximum(rows[:, side:-side] - beside, 0, out=tonal[:, side:-side])
    broadband = rows.reshape(count, -1, _ROWS_PER_BAND, columns).mean(axis=2)
    parts = []
    for cells in (broadband, tonal.reshape(count, -1, _ROWS_PER_BAND * columns)):
        rms = np.sqrt(np.vecdot(cells, cells) / cells.shape[2])
        parts += [cells.max(axis=2), cells.mean(axis=2), rms]
    return np.sqrt(np.concatenate(parts, axis=1))
