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
    """Score every window of audio in memory, as `scan` would score it in a file.

    Parameters
    ----------
    samples : array of shape (n,)
        One channel, with full scale at 1.0.
    sample_rate : int
        In Hz, from 100 Hz to 1 MHz.
    model : Model or path, optional
        A trained model or its file. The default is the built-in dolphin detector.
    threshold : float, optional
        Windows whose presence, from 0 to 1, is below this have the label `background`. The default
        is the model's own.

    Returns
    -------
    pandas.DataFrame
        A row for each window: `start_s, end_s, label, top_label, score, presence, call_type,
        species`. `label` is the strongest label, and `species` has all that are present, joined by
        " + ".
    """
    audio = zero_invalid(np.array(samples, np.float32, ndmin=1))
    if audio.ndim != 1 or not audio.size:
        raise StenellaError(f"`samples` must be one channel, of shape (n,), not {audio.shape}")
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
