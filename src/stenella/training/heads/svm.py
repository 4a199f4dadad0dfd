"""The RBF support vector machine, with its search for C and gamma."""

from collections.abc import Callable
from itertools import combinations, product

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats, Ints
from stenella.labels.folds import grouped_folds
from stenella.model.heads import SvmHead, squared_distances
from stenella.progress import log
from stenella.recipe import Recipe

_SEARCH_FOLDS = 5
_SEARCH_ROWS = 3_000  # the search keeps a square matrix of them
_CONSTANT = 1e-6  # a number that varies less is left unscaled, or its rounding would count
_NO_CONTEST = 10.0  # the margin of a class with training rows over one with none


def svm_fitter(
    embeddings: Floats, examples: pd.DataFrame, classes: Ints, count: int, recipe: Recipe
) -> Callable[[Bools], SvmHead]:
    """Search the recipe's grid within `examples`, and return what fits a head to some of them."""
    folds = examples["fold"].to_numpy()
    if recipe.head.svm_search == "windows":
        folds = grouped_folds(
            pd.Series(classes), examples["window"], count=_SEARCH_FOLDS, seed=recipe.seed
        )
    c, gamma = search_grid(embeddings, classes, folds, recipe)
    log.debug("The SVM's search chose C = %g and gamma = %g", c, gamma)
    return lambda rows: fit_svm(embeddings[rows], classes[rows], count=count, c=c, gamma=gamma)


def search_grid(
    embeddings: Floats, classes: Ints, folds: Ints, recipe: Recipe
) -> tuple[float, float]:
    """The C and gamma that name most rows rightly when each of `folds` is held out in turn."""
    from sklearn.svm import SVC

    some = np.random.default_rng(recipe.seed).permutation(len(classes))[:_SEARCH_ROWS]
    centre, scale = _standard(embeddings)
    points, classes, folds = (embeddings[some] - centre) / scale, classes[some], folds[some]
    distances = squared_distances(points, points).astype(float)
    tests = [folds == fold for fold in np.unique(folds)]
    tests = [test for test in tests if len(np.unique(classes[~test])) > 1]
    right = dict.fromkeys(product(recipe.head.svm_c, recipe.head.svm_gamma), 0)
    for gamma, test in product(recipe.head.svm_gamma, tests):
        kernel = np.exp(-gamma * distances[:, ~test])
        for c in recipe.head.svm_c:
            machine = SVC(C=c, kernel="precomputed").fit(kernel[~test], classes[~test])
            right[c, gamma] += int(np.sum(machine.predict(kernel[test]) == classes[test]))
    return max(right, key=right.__getitem__)


def fit_svm(embeddings: Floats, classes: Ints, *, count: int, c: float, gamma: float) -> SvmHead:
    """A head for `count` classes, on standardised embeddings.

    `gamma` is in units of one over their length, so that 1 is scikit-learn's "scale".
    """
    from sklearn.svm import SVC

    centre, scale = _standard(embeddings)
    scale /= np.float32(gamma**0.5)
    points = (embeddings - centre) / scale
    learned = np.unique(classes)
    bias = np.zeros((count, count), np.float32)
    bias[learned] += _NO_CONTEST
    bias[:, learned] -= _NO_CONTEST
    if len(learned) < 2:
        return SvmHead(np.zeros((1, count), np.float32), bias, centre, scale, points[:1], learned)
    machine = SVC(C=c, gamma=1.0).fit(points, classes)
    owners = classes[machine.support_]
    weights = np.zeros((len(owners), count), np.float32)
    for own, owner in enumerate(learned):
        # libsvm keeps a signed weight for each other class, in order.
        rows = owners == owner
        weights[np.ix_(rows, np.delete(learned, own))] = np.abs(machine.dual_coef_[:, rows].T)
    # With two classes, scikit-learn turns the sign round to favour the second.
    offsets = machine.intercept_ * (-1 if len(learned) == 2 else 1)
    for (first, second), offset in zip(combinations(learned, 2), offsets, strict=True):
        bias[first, second], bias[second, first] = offset, -offset
    return SvmHead(weights, bias, centre, scale, points[machine.support_], owners)


def _standard(embeddings: Floats) -> tuple[Floats, Floats]:
    """The centre and scale that give rows a mean square length of about 1."""
    centre, deviation = embeddings.mean(axis=0), embeddings.std(axis=0)
    deviation[deviation < _CONSTANT] = 1
    return centre, deviation * np.float32(len(centre) ** 0.5)
