"""The 85 cepstral and spectral features of Makropoulos et al., as librosa defines them."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from stenella._typing import Floats
from stenella.features.bands import slaney_weights
from stenella.features.settings import Picture
from stenella.features.stft import centred_stft, decibels

_COEFFICIENTS = 20
_MEL_BANDS = 128
_ROLL_OFF = 0.85
_ZERO = 1e-10


def mfcc_features(samples: Floats, picture: Picture, sample_rate: int) -> Floats:
    """The mean, deviation, least and greatest of 20 MFCCs, followed by the mean RMS, spectral
    bandwidth, centroid, roll-off and zero-crossing rate, (85,)."""
    magnitudes = np.abs(centred_stft(samples, picture))
    cepstra = _cepstra(magnitudes, picture, sample_rate)
    summaries = [summary(cepstra, axis=0) for summary in (np.mean, np.std, np.min, np.max)]
    by_frame = [
        _rms(samples, picture),
        *_spectral_shape(magnitudes, np.fft.rfftfreq(picture.n_fft, 1 / sample_rate)),
        _crossing_rate(samples, picture),
    ]
    return np.concatenate([*summaries, [part.mean() for part in by_frame]], dtype=np.float32)


def _cepstra(magnitudes: Floats, picture: Picture, sample_rate: int) -> Floats:
    power = np.square(magnitudes) @ slaney_weights(_MEL_BANDS, picture.n_fft, sample_rate)
    levels_db = decibels(power, range_db=picture.range_db)
    return scipy.fft.dct(levels_db, norm="ortho")[:, :_COEFFICIENTS]


def _spectral_shape(magnitudes: Floats, bins_hz: Floats) -> tuple[Floats, Floats, Floats]:
    """Each frame's bandwidth, centroid and roll-off."""
    running = np.cumsum(magnitudes, axis=1)
    shares = magnitudes / np.maximum(running[:, -1:], np.finfo(np.float32).tiny)
    centroid = shares @ bins_hz
    bandwidth = np.sqrt(np.maximum(0, shares @ bins_hz**2 - centroid**2))
    return bandwidth, centroid, bins_hz[(running >= _ROLL_OFF * running[:, -1:]).argmax(axis=1)]


def _rms(samples: Floats, picture: Picture) -> Floats:
    squares = np.pad(np.square(samples), picture.n_fft // 2)
    return np.sqrt(sliding_window_view(squares, picture.n_fft)[:: picture.frame_hop].mean(axis=1))


def _crossing_rate(samples: Floats, picture: Picture) -> Floats:
    crossings = np.diff(np.pad(samples < -_ZERO, picture.n_fft // 2, mode="edge"))
    frames = sliding_window_view(crossings, picture.n_fft - 1)[:: picture.frame_hop]
    return np.count_nonzero(frames, axis=1) / picture.n_fft
