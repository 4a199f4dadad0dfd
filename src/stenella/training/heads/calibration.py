"""Turning raw outputs into probabilities, from predictions on held-out groups."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from stenella._typing import Bools, Floats, Ints
from stenella.model import Scores
from stenella.model.odds import expit, log_expit, softmax

_MAX_SLOPE = 25.0  # outputs run from about 0 to 1; a few right answers must not give certainty


def fit_sigmoid(raw: Floats, truth: Bools, weights: Floats) -> tuple[float, float]:
    """The slope and offset under which expit(slope * raw + offset) best predicts `truth`.

    A weight of 1 counts as one row. A weak prior, for a slope of 1 and no offset, keeps the fit
    finite when the rows are few or all of one kind.
    """
    signs = np.where(truth, 1.0, -1.0)

    def loss(line: Floats) -> tuple[float, Floats]:
        margins, drift = signs * (line[0] * raw + line[1]), (line - [1, 0]) * [0.1, 1]
        pull = -weights * signs * expit(-margins)
        slopes = np.array([pull @ raw, pull.sum()]) + drift * [0.1, 1]
        return float(drift @ drift / 2 - weights @ log_expit(margins)), slopes

    slope, offset = minimize(loss, [1.0, 0.0], jac=True, bounds=[(0.3, _MAX_SLOPE), (None, None)]).x
    return float(slope), float(offset)


def pooled_shares(logits: Floats, clips: Ints) -> Floats:
    """The probability of each class in each clip, pooled as `classify` pools windows."""
    present = np.ones(len(logits), np.float32)
    return Scores(present, softmax(logits), logits[:, :0]).pooled(clips).labels


def fit_slope(raw: Floats, clips: Ints, truth: Ints) -> float:
    """The factor on `raw` that makes pooled probabilities fit `truth`, one class for each clip."""

    def loss(slope: float) -> float:
        shares = pooled_shares(slope * raw, clips)
        return -np.log(shares[np.arange(len(truth)), truth] + 1e-3).mean()

    return float(minimize_scalar(loss, bounds=(0.5, _MAX_SLOPE), options={"xatol": 0.1}).x)
