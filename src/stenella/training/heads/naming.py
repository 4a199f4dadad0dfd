"""Learning which label or call type a sound has, and how sure to be of it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from stenella._typing import Floats
from stenella.model import LinearHead
from stenella.recipe import Recipe
from stenella.training.heads import calibration
from stenella.training.heads.cross_fit import CrossFit, clips_of, cross_fit, cross_fit_ridge
from stenella.training.heads.svm import svm_fitter

_UNCALIBRATED_SLOPE = 6.0
_FAINTEST_SHARE = 0.01  # of rightly named calls may be too unlike their label to get its name


@dataclass(frozen=True, eq=False)
class Naming:
    """A head that names classes, with the card's `confidence` line and each class's threshold."""

    head: LinearHead
    confidence: tuple[float, float] = (1.0, 0.0)
    thresholds: Floats | float = 0.5


def naming_against_background(fitted: CrossFit, count: int) -> Naming:
    """The `count` label outputs of `fit_against_background`, and a constant one for `unknown`.

    A sound unlike any label leaves all their outputs low, and the constant then takes the vote.
    """
    labels = slice(1, count + 1)
    raw, classes = fitted.raw[:, labels], fitted.classes - 1
    fair = fitted.fair & (classes >= 0) & (classes < count)
    strengths = raw.max(axis=1)[fair & (raw.argmax(axis=1) == classes)]
    level = np.float32(np.quantile(strengths, _FAINTEST_SHARE) if len(strengths) else 0)
    weights, bias = fitted.head.weights[:, labels], fitted.head.bias[labels]
    head = replace(
        fitted.head, weights=np.pad(weights, ((0, 0), (0, 1))), bias=np.append(bias, level)
    )
    raw = np.pad(raw, ((0, 0), (0, 1)), constant_values=level)
    return _calibrated(CrossFit(head, fitted.lessons, classes, raw, fair), count)


def fit_naming(
    embeddings: Floats, lessons: pd.DataFrame, column: str, names: list[str], recipe: Recipe
) -> Naming:
    """Learn which of `names` stands in `column`, from the lessons that have one of them."""
    rows = (lessons["names"] & lessons[column].isin(names)).to_numpy()
    embeddings, lessons = embeddings[rows], lessons[rows]
    classes, count = pd.Index(names).get_indexer(lessons[column]), len(names)
    if recipe.head.kind == "svm":
        fit = svm_fitter(embeddings, lessons, classes, count, recipe)
        return _calibrated(cross_fit(fit, embeddings, lessons, classes), count)
    penalty = recipe.head.penalty
    fitted = cross_fit_ridge(embeddings, lessons, classes, count=count, penalty=penalty)
    return _calibrated(fitted, count)


def _calibrated(fitted: CrossFit, count: int) -> Naming:
    if not fitted.fair.any():
        return Naming(_sharpened(fitted.head, _UNCALIBRATED_SLOPE))
    raw, clips = fitted.raw[fitted.fair], clips_of(fitted.lessons[fitted.fair])
    truth = pd.Series(fitted.classes[fitted.fair]).groupby(clips).first().to_numpy()
    slope = calibration.fit_slope(raw, clips, truth)
    shares = calibration.pooled_shares(slope * raw, clips)[:, :count]
    answer, odds = shares.argmax(axis=1), logit(shares.max(axis=1).clip(1e-6, 1 - 1e-6))
    line = calibration.fit_sigmoid(odds, answer == truth, np.ones(len(truth)))
    confidence = expit(line[0] * odds + line[1])
    thresholds = calibration.label_thresholds(confidence, answer, answer == truth, count=count)
    return Naming(_sharpened(fitted.head, slope), line, thresholds)


def _sharpened(head: LinearHead, slope: float) -> LinearHead:
    return replace(head, weights=head.weights * slope, bias=head.bias * slope)
