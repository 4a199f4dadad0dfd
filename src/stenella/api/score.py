"""Scoring audio that is already in memory."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stenella._typing import PathLike
from stenella.audio import Sound, zero_invalid
from stenella.audio.recording import checked_rate
from stenella.errors import StenellaError
from stenella.model import Model, Scores, decide, resolve_model

_BLOCK_WINDOWS = 64


def score(
    samples: ArrayLike,
    sample_rate: int,
    *,
    model: Model | PathLike | None = None,
    threshold: float | None = None,
) -> pd.DataFrame:
    """One row for every window of one channel, (n,), with the scores that `scan` would give it.

    The columns are `start_s, end_s, label, top_label, score, presence, call_type`. Windows whose
    presence is below `threshold` have the label `background`.
    """
    audio = zero_invalid(np.array(samples, np.float32, ndmin=1))
    if audio.ndim != 1 or not audio.size:
        raise StenellaError(f"Give the samples of one channel, of shape (n,), not {audio.shape}")
    model, rate = resolve_model(model), checked_rate(sample_rate)
    duration_s, length_s = len(audio) / rate, model.front_end.windows.length_s
    starts_s, margin_s = model.front_end.starts_s(duration_s), model.margin_s(rate)
    parts = []
    for run in np.array_split(starts_s, math.ceil(len(starts_s) / _BLOCK_WINDOWS)):
        sound = Sound(audio, rate).excerpt(run[0], run[-1] + length_s, margin_s=margin_s)
        parts.append(model.score(sound, run, name_all=True))
    answers = decide(Scores.join(parts), model.card, sample_rate=rate, threshold=threshold)
    times = pd.DataFrame(
        {"start_s": starts_s, "end_s": np.minimum(starts_s + length_s, duration_s)}
    )
    return times.assign(**answers)
