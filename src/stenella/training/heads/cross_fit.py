"""Fitting a head on all lessons, and again with each fold of groups held out to calibrate it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats, Ints
from stenella.labels.folds import grouped_folds, untestable_labels
from stenella.model import LinearHead
from stenella.training.examples.plan import balanced_weights
from stenella.training.heads.ridge import fit_ridge
from stenella.vocabulary import BACKGROUND

_INNER_FOLDS = 5
_MOST_BACKGROUND = 2 / 3
_SIMULATED_SHARE = 0.3  # of the background's weight, when there is real background too


@dataclass(frozen=True, eq=False)
class CrossFit:
    """`raw` has each lesson's outputs from a head that never heard its fold, where there was one.

    `fair` marks the lessons for which there was, and whose class that head had been taught.
    """

    head: LinearHead
    lessons: pd.DataFrame
    classes: Ints
    raw: Floats
    fair: Bools


def inner_folds(lessons: pd.DataFrame, seed: int) -> tuple[Ints, bool]:
    """Folds for calibration, and whether they hold out whole groups.

    Where most labels have one group, the next best thing is held out: annotations, else windows.
    """
    calls = lessons[lessons["label"] != BACKGROUND]
    for unit in ("group", "annotation", "window"):
        if 2 * len(untestable_labels(calls["label"], calls[unit])) <= calls["label"].nunique():
            break
    kinds = lessons["label"].mask(lessons["simulated"], "")
    units = lessons[unit].astype(str)
    # Holding out most of the recorded background at once would calibrate a head that knew none.
    recorded = kinds == BACKGROUND
    if units[recorded].value_counts(normalize=True).max() > _MOST_BACKGROUND:
        places = lessons.loc[recorded, "window"].rank(method="dense", pct=True)
        units[recorded] = "background part " + np.ceil(places * _INNER_FOLDS).astype(str)
    return grouped_folds(kinds, units, count=_INNER_FOLDS, seed=seed), unit == "group"


def cross_fit(
    fit: Callable[[Bools], LinearHead], embeddings: Floats, lessons: pd.DataFrame, classes: Ints
) -> CrossFit:
    """`fit` makes a head from some of the lessons, which have a `fold` column."""
    head = fit(np.ones(len(lessons), bool))
    raw, fair = head(embeddings), np.zeros(len(lessons), bool)
    folds = lessons["fold"].to_numpy()
    for held in (folds == fold for fold in np.unique(folds)):
        taught = np.unique(classes[~held])
        if len(taught) > 1:
            raw[held] = fit(~held)(embeddings[held])
            fair[held] = np.isin(classes[held], taught)
    return CrossFit(head, lessons, classes, raw, fair)


def cross_fit_ridge(
    embeddings: Floats, lessons: pd.DataFrame, classes: Ints, *, count: int, penalty: float
) -> CrossFit:
    """`cross_fit` with ridge regression."""

    def fit(rows: Bools) -> LinearHead:
        part, windows = lessons[rows], lessons["window"].to_numpy()[rows]
        weights = lesson_weights(part, classes[rows])
        return fit_ridge(
            embeddings[rows], classes[rows], weights, windows, count=count, penalty=penalty
        )

    return cross_fit(fit, embeddings, lessons, classes)


def lesson_weights(lessons: pd.DataFrame, classes: Ints) -> Floats:
    """Weights that sum to 1: half for any background, and the rest evenly for the classes."""
    animal = (lessons["label"] != BACKGROUND).to_numpy(int)
    simulated = lessons["simulated"].to_numpy()
    kinds = np.where(simulated, [-1 - view.smeared for view in lessons["view"]], classes)
    weights = balanced_weights(lessons, pd.Series(kinds, lessons.index))
    weights[simulated] *= _SIMULATED_SHARE / (1 - _SIMULATED_SHARE)
    weights /= np.bincount(animal, weights)[animal]
    return weights / weights.sum()


def clips_of(lessons: pd.DataFrame) -> Ints:
    """A number for each hearing of an annotation: plain, or as one of its noise copies."""
    return lessons.groupby(["annotation", "copy"]).ngroup().to_numpy()
