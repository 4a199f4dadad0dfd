"""Ridge regression from embeddings to classes."""

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse

from stenella._typing import Floats, Ints
from stenella.model.heads import DirectionHead, directions

_EXAGGERATION = 2.0


def fit_ridge(
    embeddings: Floats, classes: Ints, weights: Floats, windows: Ints, *, count: int, penalty: float
) -> DirectionHead:
    """A head whose `count` outputs approach 1 for the row's class and 0 for the others.

    Rows with the same number in `windows` are copies of one window. Their differences are
    exaggerated, which steers the head away from whatever noise can change.
    """
    centre = weights @ embeddings
    # The small term keeps a number that hardly varies in training from ruling in the field.
    deviation = embeddings.std(axis=0)
    scale = deviation + 0.02 * deviation.mean() + 1e-12
    points = directions(embeddings, centre, scale)
    middle = weights @ points
    points -= middle
    means = _window_means(points, windows)
    points -= means
    points *= _EXAGGERATION
    points += means
    roots = np.sqrt(weights)[:, None]
    points *= roots
    targets = np.eye(count, dtype=np.float32)[classes]
    prior = weights @ targets
    gram = points.T @ points
    gram[np.diag_indices_from(gram)] += penalty
    factor = scipy.linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
    slopes = scipy.linalg.cho_solve(factor, points.T @ ((targets - prior) * roots))
    return DirectionHead(slopes, prior - middle @ slopes, centre, scale)


def _window_means(points: Floats, windows: Ints) -> Floats:
    window, _ = pd.factorize(windows)
    member = scipy.sparse.csr_array(
        (np.ones(len(window), np.float32), (window, np.arange(len(window))))
    )
    return (member @ points / member.sum(axis=1)[:, None])[window]
