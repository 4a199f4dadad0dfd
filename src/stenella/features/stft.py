"""The short-time Fourier transform, in float32 and in pieces that stay in the CPU's cache."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from stenella._typing import Floats
from stenella.features.settings import Picture

_PIECE_SAMPLES = 1 << 17
_COSINE_WEIGHT = {"hann": 0.5, "hamming": 0.46}
_LEAST_POWER = np.float32(1e-10)


def frame_count(samples: int, *, n_fft: int, frame_hop: int) -> int:
    """How many whole frames fit in `samples`."""
    return (samples - n_fft) // frame_hop + 1


def stft_pieces(
    samples: Floats, *, n_fft: int, frame_hop: int, taper: str, multiple: int = 1
) -> Iterator[NDArray[np.complexfloating]]:
    """Yield the spectra of all whole frames in order, each piece (frames, n_fft // 2 + 1).

    Every piece but the last holds a whole `multiple` of frames.
    """
    frames = sliding_window_view(samples, n_fft)[::frame_hop]
    step = max(1, _PIECE_SAMPLES // (n_fft * multiple)) * multiple
    for first in range(0, len(frames), step):
        yield spectra_of(frames[first : first + step], _taper(taper, n_fft))


def spectra_of(frames: Floats, taper: Floats) -> NDArray[np.complexfloating]:
    """The plain DFT of each tapered frame."""
    # NumPy keeps to float32, which is several times faster, only when it has a norm to apply.
    return np.fft.rfft(frames * (taper * len(taper)), norm="forward")


def centred_stft(samples: Floats, picture: Picture) -> NDArray[np.complexfloating]:
    """Spectra of frames centred on each hop, with zeros beyond the ends, (frames, bins)."""
    padded = np.pad(samples, picture.n_fft // 2)
    frames = {"n_fft": picture.n_fft, "frame_hop": picture.frame_hop}
    return np.concatenate(list(stft_pieces(padded, taper=picture.taper, **frames)))


def decibels(power: Floats, *, range_db: float) -> Floats:
    """`power` in dB, raised where need be to `range_db` below its greatest value."""
    levels_db = 10 * np.log10(np.maximum(power, _LEAST_POWER))
    return np.maximum(levels_db, levels_db.max() - np.float32(range_db))


def remove_offset(spectra: NDArray[np.complexfloating], taper: str) -> None:
    """Take each frame's mean out of bin 1, in place. A DC offset reaches no higher bin."""
    weight = _COSINE_WEIGHT[taper]
    spectra[:, 1] += spectra[:, 0] * (weight / 2 / (1 - weight))


@cache
def _taper(name: str, length: int) -> Floats:
    # The periodic form, as scipy.signal.get_window gives, without that module's import time.
    weight = _COSINE_WEIGHT[name]
    return (1 - weight - weight * np.cos(2 * np.pi * np.arange(length) / length)).astype(np.float32)


def phase_derivative(spectra: NDArray[np.complexfloating]) -> Floats:
    """The step in unwrapped phase from each frame to the next, from -pi to pi, (frames, bins).

    The first frame, which has no step, is 0.
    """
    steps = np.zeros(spectra.shape, np.float32)
    # Unwrapping and then differencing gives the angle of this product, without rounding drift.
    steps[1:] = np.angle(spectra[1:] * spectra[:-1].conj())
    return steps
