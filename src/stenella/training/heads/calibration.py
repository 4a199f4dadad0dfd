"""Turning raw outputs into probabilities and thresholds, from predictions on held-out groups."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_expit, softmax

from stenella._typing import Bools, Floats, Ints
from stenella.model import Scores

_MAX_SLOPE = 25.0  # outputs run from about 0 to 1; a perfect few must not give certainty
_WANTED_PRECISION = 0.8
_THRESHOLDS = np.linspace(0.5, 0.55, 6)
_PRIOR_ANSWERS = 30


def fit_sigmoid(raw: Floats, truth: Bools, weights: Floats) -> tuple[float, float]:
    """The slope and offset under which expit(slope * raw + offset) best predicts `truth`.

    `weights` count rows. A pull worth a fraction of a row, towards a slope of 1 and no offset,
    keeps the line in bounds when the rows are few or all of one kind.
    """
    signs = np.where(truth, 1.0, -1.0)

    def loss(line: Floats) -> tuple[float, Floats]:
        margins, drift = signs * (line[0] * raw + line[1]), (line - [1, 0]) * [0.1, 1]
        pull = -weights * signs * expit(-margins)
        slopes = np.array([pull @ raw, pull.sum()]) + drift * [0.1, 1]
        return drift @ drift / 2 - weights @ log_expit(margins), slopes

    slope, offset = minimize(loss, [1.0, 0.0], jac=True, bounds=[(0.3, _MAX_SLOPE), (None, None)]).x
    return float(slope), float(offset)


def pooled_shares(logits: Floats, clips: Ints) -> Floats:
    """The probability of each class in each clip, pooled as `classify` pools windows."""
    present = np.ones(len(logits), np.float32)
    return Scores(present, softmax(logits, axis=1), logits[:, :0]).pooled(clips).labels


def fit_slope(raw: Floats, clips: Ints, truth: Ints) -> float:
    """The factor on `raw` that makes pooled probabilities fit `truth`, one class for each clip."""

    def loss(slope: float) -> float:
        shares = pooled_shares(slope * raw, clips)
        return -np.log(shares[np.arange(len(truth)), truth] + 1e-3).mean()

    return float(minimize_scalar(loss, bounds=(0.5, _MAX_SLOPE), options={"xatol": 0.1}).x)


def label_thresholds(confidence: Floats, answer: Ints, right: Bools, *, count: int) -> Floats:
    """For each of `count` classes, the lowest threshold at which its answers were mostly right.

    The range is narrow, and a class with few answers borrows the precision of all together: with a
    few groups to a label, one held-out group says little about the next.
    """
    given, by_class = confidence[:, None] >= _THRESHOLDS, np.eye(count)[answer].T
    answers, hits = by_class @ given, by_class @ (given & right[:, None])
    overall = hits.sum(axis=0) / np.maximum(answers.sum(axis=0), 1)
    enough = (hits + _PRIOR_ANSWERS * overall) / (answers + _PRIOR_ANSWERS) >= _WANTED_PRECISION
    enough[:, -1] = True
    return _THRESHOLDS[enough.argmax(axis=1)]
