"""The frequency band in which each label's calls lie."""

from functools import lru_cache

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.audio import Recording, read_sound
from stenella.features.stft import stft_pieces
from stenella.model import Label
from stenella.vocabulary import BACKGROUND

_EDGES_HZ = 8 * 2 ** (np.arange(49) / 3)  # third octaves up to 524 kHz
_MEASURED_CALLS = 12
_MEASURED_S = 8.0
_N_FFT = 256
_LEAST_FRAMES = 8
_BAND_BINS = 3  # a band with fewer bins is left to the next, slower rate
_NOISE_CONTRAST_DB = 6.0  # what steady noise shows between its loud and its quiet frames


def labels_with_bands(annotations: pd.DataFrame) -> list[Label]:
    """Each animal label, by name, with its band: from the annotations' boxes, else measured."""
    calls = annotations[annotations["label"] != BACKGROUND]
    return [_label(str(name), ones) for name, ones in calls.groupby("label")]


def _label(name: str, calls: pd.DataFrame) -> Label:
    nyquist_hz = calls["sample_rate"] / 2
    # A box over the full height marks a time, not a band.
    boxes = calls[(calls["low_hz"] > 0) | (calls["high_hz"] < 0.95 * nyquist_hz)]
    boxes = boxes[boxes["high_hz"] > boxes["low_hz"]]
    if 2 * len(boxes) >= len(calls):
        low_hz, high_hz = boxes["low_hz"].quantile(0.1), boxes["high_hz"].quantile(0.9)
        usual_hz = np.sqrt(boxes["low_hz"] * boxes["high_hz"]).median()
    else:
        low_hz, usual_hz, high_hz = _measured_band(calls)
    high_hz = min(high_hz, nyquist_hz.max())
    low_hz = min(low_hz, high_hz / 2)
    # A recorder must reach the middle of the calls, or as far as one that recorded them.
    middle_hz = max(usual_hz, np.sqrt(max(low_hz, high_hz / 8) * high_hz))
    min_sample_rate = min(round(2 * middle_hz), calls["sample_rate"][nyquist_hz > low_hz].min())
    return Label(
        name=name, low_hz=round(low_hz), high_hz=round(high_hz), min_sample_rate=min_sample_rate
    )


def _measured_band(calls: pd.DataFrame) -> tuple[float, float, float]:
    """The bottom, first third and top of where the calls rise above the noise."""
    keys = pd.util.hash_pandas_object(calls[["file", "start_s"]], index=False).to_numpy()
    some = calls.iloc[np.argsort(keys)[:_MEASURED_CALLS]]
    middles_s = (some["start_s"] + some["end_s"]) / 2
    halves_s = ((some["end_s"] - some["start_s"]) / 2 + 0.5).clip(1, _MEASURED_S / 2)
    spans = zip(some["recording"], some["channel"], middles_s - halves_s, middles_s + halves_s)  # noqa: B905
    contrast = np.sum([_contrast(*span) for span in spans], axis=0)
    if not contrast.any():
        return 0.0, 0.0, np.inf
    low, middle, high = np.searchsorted(np.cumsum(contrast) / contrast.sum(), [0.1, 1 / 3, 0.95])
    return _EDGES_HZ[low], _EDGES_HZ[middle], _EDGES_HZ[high + 1]


@lru_cache(maxsize=4096)
def _contrast(recording: Recording, channel: int, start_s: float, end_s: float) -> Floats:
    """How much each third octave rises and falls, as shares that favour the strongest."""
    sound = read_sound(recording, channel=channel, start_s=start_s, end_s=end_s)
    rises_db = np.zeros(len(_EDGES_HZ) - 1)
    # Three octaves at a time from the top, each at an eighth of the rate before.
    while sound.sample_rate > 4 * _EDGES_HZ[0] and len(sound.samples) >= _N_FFT:
        n_fft = min(_N_FFT, len(sound.samples) // _LEAST_FRAMES // 2 * 2)
        pieces = stft_pieces(sound.samples, n_fft=n_fft, frame_hop=n_fft // 2, taper="hann")
        power = np.abs(np.concatenate(list(pieces))) ** 2
        bins_hz = np.fft.rfftfreq(n_fft, 1 / sound.sample_rate)[:, None]
        within = (bins_hz >= _EDGES_HZ[:-1]) & (bins_hz < _EDGES_HZ[1:])
        if n_fft < _N_FFT:
            # A short clip's lowest bands are measured roughly, and often hold rumble, so they count
            # only if no call was found above. Each is widened to a few bins.
            if rises_db.max() > 2 * _NOISE_CONTRAST_DB:
                break
            within |= np.abs(bins_hz - _EDGES_HZ[:-1] * 2 ** (1 / 6)) < bins_hz[1] * _BAND_BINS / 2
            within[:2] = False
        bands = (within.sum(axis=0) >= _BAND_BINS) & (_EDGES_HZ[1:] < 0.55 * sound.sample_rate)
        bands &= rises_db == 0
        levels_db = 10 * np.log10(power @ within[:, bands].astype(np.float32) + 1e-20)
        quiet_db, loud_db = np.quantile(levels_db, [0.3, 0.97], axis=0)
        rises_db[bands] = loud_db - quiet_db
        sound = sound.at_rate(sound.sample_rate // 8)
    weights = np.maximum(rises_db - _NOISE_CONTRAST_DB, 0) ** 3
    return weights / max(weights.sum(), 1e-9)
