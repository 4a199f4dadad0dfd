"""Learning which label or call type a sound has, and how sure to be of it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stenella.model import LinearHead
from stenella.model.odds import logit
from stenella.recipe import Recipe
from stenella.training.embedding_store import Embeddings
from stenella.training.heads import calibration
from stenella.training.heads.cross_fit import CrossFit, clips_of, cross_fit, cross_fit_ridge
from stenella.training.heads.svm import svm_fitter

_UNCALIBRATED_SLOPE = 6.0  # for data too small to hold any out


@dataclass(frozen=True, eq=False)
class Classifier:
    """A softmax head over classes, with the card's `confidence` line."""

    head: LinearHead
    confidence: tuple[float, float] = (1.0, 0.0)


def classifier_against_background(fitted: CrossFit, count: int) -> Classifier:
    """The `count` label outputs of `fit_against_background`, and a constant one for `unknown`.

    The constant is the lowest output that a rightly classified held-out call had. It wins for a
    sound unlike any label, which leaves all their outputs low.
    """
    labels = slice(1, count + 1)
    raw, classes = fitted.raw[:, labels], fitted.classes - 1
    held_out = fitted.held_out & (classes >= 0) & (classes < count)
    strengths = raw.max(axis=1)[held_out & (raw.argmax(axis=1) == classes)]
    level = np.float32(strengths.min() if len(strengths) else 0)
    weights, bias = fitted.head.weights[:, labels], fitted.head.bias[labels]
    head = replace(
        fitted.head, weights=np.pad(weights, ((0, 0), (0, 1))), bias=np.append(bias, level)
    )
    raw = np.pad(raw, ((0, 0), (0, 1)), constant_values=level)
    return _calibrated(CrossFit(head, fitted.examples, classes, raw, held_out), count)


def fit_classifier(
    embeddings: Embeddings, examples: pd.DataFrame, column: str, names: list[str], recipe: Recipe
) -> Classifier:
    """Learn to tell the values `names` of `column` apart, from the examples that have one."""
    rows = (examples["trains_label"] & examples[column].isin(names)).to_numpy()
    embeddings, examples = embeddings[rows], examples[rows]
    classes, count = pd.Index(names).get_indexer(examples[column]), len(names)
    if recipe.head.kind == "svm":
        fit = svm_fitter(np.asarray(embeddings), examples, classes, count, recipe)
        return _calibrated(cross_fit(fit, embeddings, examples, classes), count)
    penalty = recipe.head.penalty
    fitted = cross_fit_ridge(embeddings, examples, classes, count=count, penalty=penalty)
    return _calibrated(fitted, count)


def _calibrated(fitted: CrossFit, count: int) -> Classifier:
    if not fitted.held_out.any():
        return Classifier(_scaled(fitted.head, _UNCALIBRATED_SLOPE))
    raw, clips = fitted.raw[fitted.held_out], clips_of(fitted.examples[fitted.held_out])
    truth = pd.Series(fitted.classes[fitted.held_out]).groupby(clips).first().to_numpy()
    slope = calibration.fit_slope(raw, clips, truth)
    shares = calibration.pooled_shares(slope * raw, clips)[:, :count]
    answer, odds = shares.argmax(axis=1), logit(shares.max(axis=1).clip(1e-6, 1 - 1e-6))
    line = calibration.fit_sigmoid(odds, answer == truth, np.ones(len(truth)))
    return Classifier(_scaled(fitted.head, slope), line)


def _scaled(head: LinearHead, slope: float) -> LinearHead:
    return replace(head, weights=head.weights * slope, bias=head.bias * slope)
