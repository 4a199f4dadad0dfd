"""The kinds of features that are made from each window on its own, sharing no frames."""

import numpy as np

from stenella._typing import Floats
from stenella.features.drawn import cetusid_picture, magnitude_picture, phase_picture
from stenella.features.mel import mel_picture
from stenella.features.mfcc import mfcc_features
from stenella.features.settings import Picture

DRAWN = {"magnitude": magnitude_picture, "phase": phase_picture, "cetusid": cetusid_picture}


def window_features(samples: Floats, picture: Picture, sample_rate: int) -> Floats:
    """The features of one whole window, for any kind but `whitened`."""
    if picture.kind in DRAWN:
        return DRAWN[picture.kind](samples, picture)
    if picture.kind == "mel":
        return mel_picture(samples, picture, sample_rate)
    if picture.kind == "mfcc":
        return mfcc_features(samples, picture, sample_rate)
    return _waveform(samples, picture.peak)


def _waveform(samples: Floats, peak: float) -> Floats:
    if not peak:
        return samples
    centred = samples - samples.mean()
    return centred * np.float32(peak / max(np.abs(centred).max(), 1e-12))
