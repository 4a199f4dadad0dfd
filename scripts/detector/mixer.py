"""A window of noise to which sounds are added at a chosen prominence.

A full-band signal-to-noise ratio says little about whether a call can be seen, because most sea
noise lies far below a dolphin's band. Training examples are therefore set by how far a sound stands
above the noise in its own bands, which keeps the faint ones visible and the labels true.
"""

from typing import NamedTuple

import numpy as np

from detector.front_end import FRONT_END
from stenella._typing import Floats
from stenella.audio import resample
from stenella.features.bands import filter_bank
from stenella.features.whitened import band_levels

_FULL_RATE = FRONT_END.windows.sample_rate
_DEPTH_DB = 45  # a sound this far below its own peak is leakage or the end of an echo


class Footprint(NamedTuple):
    """How many bands, in how many columns, a sound must fill to be recognised."""

    bands: int
    columns: int


class Mixer:
    """One window's samples, at the rate of the file that they stand for."""

    def __init__(self, noise: Floats, sample_rate: int) -> None:
        self.samples = noise.copy()
        self.sample_rate = sample_rate
        self._noise_db = self._levels_db(noise).mean(axis=0)

    def add(self, track: Floats, footprint: Footprint, prominence_db: float) -> bool:
        """Add `track` so that its footprint is `prominence_db` above the noise, if it has one."""
        levels_db = self._levels_db(track)
        levels_db[levels_db < levels_db.max() - _DEPTH_DB] = -np.inf
        excess_db = np.sort(levels_db - self._noise_db, axis=1)
        by_column = np.sort(excess_db[:, -min(footprint.bands, excess_db.shape[1] // 3)])
        present_db = by_column[-min(footprint.columns, len(by_column))]
        if present_db < -150 or track.std() < 1e-3:
            return False
        self.samples += track * np.float32(10 ** ((prominence_db - present_db) / 20))
        return True

    def _levels_db(self, samples: Floats) -> Floats:
        """(columns, bands) as the front end has them before whitening."""
        picture = FRONT_END.picture
        rate = FRONT_END.working_rate(self.sample_rate)
        samples = resample(samples, self.sample_rate, rate)
        bank = filter_bank(picture, _FULL_RATE, 0.47 * self.sample_rate)
        return band_levels(samples, picture, bank, shrink=_FULL_RATE // rate) * picture.range_db
