"""Ridge regression from embeddings to classes, from sums taken a block of rows at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse

from stenella._typing import Bools, Floats, Ints
from stenella.model.heads import DirectionHead, directions
from stenella.training.embedding_store import Embeddings, block_slices, blocks

# Without it, 2% fewer held-out Watkins clips are detected, and a fifth more real background.
_EXAGGERATION = 2.0


@dataclass(frozen=True, eq=False)
class Sums:
    """All that ridge regression needs of its rows, each as a weighted sum.

    Points must be roughly centred already, or their products lose precision.
    """

    weight: float
    points: Floats
    targets: Floats
    squares: Floats
    products: Floats

    @classmethod
    def of(cls, parts: Iterable[tuple[Floats, Bools, Floats]]) -> Self:
        """From one or more blocks of points, which this overwrites, targets and weights."""
        totals: list = [np.float64(0)] * 5
        for points, targets, weights in parts:
            roots = np.sqrt(weights)
            points *= roots[:, None]
            products = points.T @ (targets * roots[:, None])
            terms = weights.sum(), roots @ points, weights @ targets, points.T @ points, products
            for number, term in enumerate(terms):
                totals[number] += term
        return cls(*totals)

    def __sub__(self, part: Self) -> Self:
        return type(self)(*(value - getattr(part, name) for name, value in vars(self).items()))

    def solve(self, penalty: float, middle: Floats | None = None) -> tuple[Floats, Floats]:
        """The slopes and the intercept, with the points taken about `middle` or else their mean."""
        mean, prior = self.points / self.weight, self.targets / self.weight
        middle = mean if middle is None else middle
        gram = np.divide(self.squares, self.weight, dtype=np.float32)
        about = np.array([mean - middle, mean], np.float32)
        gram += about.T @ (about * np.array([[1], [-1]], np.float32))
        gram[np.diag_indices_from(gram)] += penalty
        factor = scipy.linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
        products = self.products / self.weight - np.outer(mean, prior)
        slopes = scipy.linalg.cho_solve(factor, products.astype(np.float32), check_finite=False)
        return slopes, (prior - middle @ slopes).astype(np.float32)


def fit_ridge(
    embeddings: Embeddings,
    classes: Ints,
    weights: Floats,
    windows: Ints,
    *,
    count: int,
    penalty: float,
) -> DirectionHead:
    """A head whose `count` outputs approach 1 for the row's class and 0 for the others.

    Rows with the same number in `windows` are copies of one window. Their differences are
    exaggerated, which steers the head away from whatever noise can change.
    """
    centre, scale = centre_and_scale(embeddings, weights)
    middle = np.zeros(len(centre))

    def exaggerated(rows: Ints) -> tuple[Floats, Bools, Floats]:
        points = directions(np.asarray(embeddings[rows]), centre, scale)
        middle[:] += weights[rows] @ points
        means = _window_means(points, windows[rows])
        points -= means
        points *= _EXAGGERATION
        points += means
        return points, classes[rows, None] == np.arange(count), weights[rows]

    sums = Sums.of(map(exaggerated, _whole_windows(windows)))
    return DirectionHead(*sums.solve(penalty, middle), centre, scale)


def centre_and_scale(embeddings: Embeddings, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's weighted mean, and its standard deviation and a little more to divide it by."""
    origin = np.asarray(embeddings[:1])[0]
    centre, total, squares = np.zeros((3, len(origin)))
    for rows, block in blocks(embeddings):
        moved = block - origin
        centre += weights[rows] @ moved
        mean = moved.mean(axis=0)
        moved -= mean
        total += len(block) * mean.astype(float)
        squares += np.einsum("ij,ij->j", moved, moved) + len(block) * mean.astype(float) ** 2
    deviation = np.sqrt(np.maximum(squares / len(embeddings) - (total / len(embeddings)) ** 2, 0))
    # Otherwise a column that hardly varies in training could dominate on other recordings.
    scale = deviation + 0.02 * deviation.mean() + 1e-12
    return (origin + centre).astype(np.float32), scale.astype(np.float32)


def _whole_windows(windows: Ints) -> Iterator[Ints]:
    """Blocks of rows that keep the copies of each window together."""
    order = np.argsort(windows, kind="stable")
    ranked = windows[order]
    cuts = np.searchsorted(ranked, [ranked[rows.start] for rows in block_slices(len(order))])
    return iter(np.split(order, np.unique(cuts)[1:]))


def _window_means(points: Floats, windows: Ints) -> Floats:
    window, _ = pd.factorize(windows)
    member = scipy.sparse.csr_array(
        (np.ones(len(window), np.float32), (window, np.arange(len(window))))
    )
    return (member @ points / member.sum(axis=1)[:, None])[window]
