"""The papers' pictures: a spectrogram drawn through a colour map, then resized."""

from functools import cache, lru_cache

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from stenella._typing import Floats
from stenella.features.settings import Picture
from stenella.features.stft import centred_stft, decibels, phase_derivative

_OUTLYING_PERCENT = (2, 98)


def magnitude_picture(samples: Floats, picture: Picture) -> Floats:
    """Log magnitude in viridis, (3, height, width), high rows first."""
    levels_db = _levels_db(centred_stft(samples, picture), picture)
    return _resized(_coloured(_brightness(levels_db, picture), "viridis"), picture)


def phase_picture(samples: Floats, picture: Picture) -> Floats:
    """The phase derivative in twilight, as bright as the log magnitude, (3, height, width).

    It is coloured before it is resized, since averaging angles near -pi and pi would give 0.
    """
    spectra = centred_stft(samples, picture)
    colours = _coloured(phase_derivative(spectra) / (2 * np.pi) + 0.5, "twilight")
    colours *= _brightness(_levels_db(spectra, picture), picture)[..., None]
    return _resized(colours, picture)


def cetusid_picture(samples: Floats, picture: Picture) -> Floats:
    """The red channel of what librosa's `specshow` draws by default, (1, height, width).

    As in CetusID, that is coolwarm when the levels straddle 0 dB, and magma otherwise.
    """
    levels_db = _levels_db(centred_stft(samples, picture), picture)
    low_db, high_db = np.percentile(levels_db, _OUTLYING_PERCENT)
    shares = (levels_db - levels_db.min()) / max(np.ptp(levels_db), 1e-6)
    name = "coolwarm" if low_db < 0 < high_db else "magma"
    return _resized(_coloured(shares, name, channels=1), picture)


def _levels_db(spectra: NDArray[np.complexfloating], picture: Picture) -> Floats:
    return decibels(np.square(np.abs(spectra)), range_db=picture.range_db)


def _brightness(levels_db: Floats, picture: Picture) -> Floats:
    """1 at the loudest point and 0 at `range_db` below it. Digital silence is dark."""
    if not np.ptp(levels_db):
        return np.zeros_like(levels_db)
    return (levels_db - levels_db.max()) / np.float32(picture.range_db) + 1


def _coloured(shares: Floats, name: str, *, channels: int = 3) -> Floats:
    table = _colour_table(name)[:, :channels]
    return table.take((shares * len(table)).astype(np.int16), axis=0, mode="clip")


@cache
def _colour_table(name: str) -> Floats:
    from matplotlib import colormaps  # slow to import, and the default recipe draws nothing

    return colormaps[name](np.arange(colormaps[name].N))[:, :3].astype(np.float32)


def _resized(colours: Floats, picture: Picture) -> Floats:
    """(frames, bins, channels) to an 8-bit (channels, height, width), from 0 to 1."""
    frames, bins, channels = colours.shape
    narrow = _resizer(frames, picture.width) @ colours.reshape(frames, -1)
    by_bin = narrow.reshape(picture.width, bins, channels).transpose(1, 2, 0).reshape(bins, -1)
    small = (_resizer(bins, picture.height) @ by_bin).reshape(picture.height, channels, -1)
    return np.rint(np.ascontiguousarray(small[::-1].transpose(1, 0, 2)) * 255) / np.float32(255)


@lru_cache(maxsize=32)
def _resizer(old: int, new: int) -> scipy.sparse.csr_array:
    """Linear interpolation, widened when shrinking so that no thin line drops out."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    weights = np.maximum(0, 1 - np.abs(np.arange(old) - centres[:, None]) / max(1, old / new))
    return scipy.sparse.csr_array((weights / weights.sum(axis=1)[:, None]).astype(np.float32))
