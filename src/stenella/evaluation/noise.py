"""Real noise, added to test windows only."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from stenella.errors import StenellaError
from stenella.features import FrontEnd
from stenella.training.examples.views import Excerpt, View, excerpts_of

_FULL_BAND_RATE = 44_100


@dataclass(frozen=True, eq=False)
class AddedNoise:
    """Recordings of noise, as annotations, and the ratio at which they are added."""

    clips: pd.DataFrame
    snr_db: float

    def apart_from(self, audio_hashes: set[str]) -> Self:
        """Without the recordings that a model learns from, or that are themselves under test."""
        clips = self.clips[~self.clips["audio_hash"].isin(audio_hashes)]
        if clips.empty:
            raise StenellaError(
                "every noise recording is also training data; test noise must be other recordings"
            )
        return type(self)(clips, self.snr_db)

    def views(self, windows: pd.DataFrame, front_end: FrontEnd, seed: int) -> list[View]:
        """Each window with a random stretch of a random clip added.

        Clips too narrow in band to cover the calls are passed over, if there are wider ones.
        """
        rates = self.clips["sample_rate"]
        wide = self.clips[rates >= min(_FULL_BAND_RATE, front_end.windows.sample_rate, rates.max())]
        clips, length_s = excerpts_of(wide), front_end.windows.length_s
        views = []
        for excerpt, key in zip(excerpts_of(windows), windows["key"], strict=True):
            rng = np.random.default_rng([key, seed, 1])
            clip = clips[rng.integers(len(clips))]
            start_s = rng.uniform(0, max(0, clip.end_s - length_s))
            noise = Excerpt(clip.recording, clip.channel, start_s, start_s + length_s)
            views.append(View(excerpt, snr_db=self.snr_db, noise=noise))
        return views
