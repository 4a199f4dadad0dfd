"""Ridge regression from embeddings to classes."""

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse

from stenella._typing import Bools, Floats, Ints
from stenella.model.heads import DirectionHead, directions

# Without it, 2% fewer held-out Watkins clips are detected, and a fifth more real background.
_EXAGGERATION = 2.0


def fit_ridge(
    embeddings: Floats, classes: Ints, weights: Floats, windows: Ints, *, count: int, penalty: float
) -> DirectionHead:
    """A head whose `count` outputs approach 1 for the row's class and 0 for the others.

    Rows with the same number in `windows` are copies of one window. Their differences are
    exaggerated, which steers the head away from whatever noise can change.
    """
    centre = weights @ embeddings
    scale = standard_scale(embeddings)
    points = directions(embeddings, centre, scale)
    middle = weights @ points
    points -= middle
    means = _window_means(points, windows)
    points -= means
    points *= _EXAGGERATION
    points += means
    slopes, prior = solve_ridge(points, np.eye(count, dtype=bool)[classes], weights, penalty)
    return DirectionHead(slopes, prior - middle @ slopes, centre, scale)


def standard_scale(embeddings: Floats) -> Floats:
    """What to divide each column by: its standard deviation, and a little more."""
    deviation = embeddings.std(axis=0)
    # Otherwise a column that hardly varies in training could dominate on other recordings.
    return deviation + 0.02 * deviation.mean() + 1e-12


def solve_ridge(
    points: Floats, targets: Bools, weights: Floats, penalty: float
) -> tuple[Floats, Floats]:
    """The slopes and the intercept, for centred `points`, which this overwrites."""
    roots = np.sqrt(weights)[:, None]
    points *= roots
    prior = weights @ targets
    gram = points.T @ points
    gram[np.diag_indices_from(gram)] += penalty
    factor = scipy.linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
    return scipy.linalg.cho_solve(factor, points.T @ ((targets - prior) * roots)), prior


def _window_means(points: Floats, windows: Ints) -> Floats:
    window, _ = pd.factorize(windows)
    member = scipy.sparse.csr_array(
        (np.ones(len(window), np.float32), (window, np.arange(len(window))))
    )
    return (member @ points / member.sum(axis=1)[:, None])[window]
