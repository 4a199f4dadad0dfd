"""Heads: the small, fitted functions from embeddings to logits. They are plain arrays."""

from dataclasses import dataclass

import numpy as np

from stenella._typing import Floats, Ints


@dataclass(frozen=True, eq=False)
class LinearHead:
    """`weights` is (inputs, outputs) and `bias` is (outputs,)."""

    weights: Floats
    bias: Floats

    def __call__(self, embeddings: Floats) -> Floats:
        """Logits, (windows, outputs)."""
        return self.inputs(embeddings) @ self.weights + self.bias

    def inputs(self, embeddings: Floats) -> Floats:
        """What the weights multiply."""
        return embeddings


@dataclass(frozen=True, eq=False)
class DirectionHead(LinearHead):
    """A linear head on the direction of the standardised embedding, which loudness barely moves."""

    centre: Floats
    scale: Floats

    def inputs(self, embeddings: Floats) -> Floats:
        return directions(embeddings, self.centre, self.scale)


@dataclass(frozen=True, eq=False)
class SvmHead(LinearHead):
    """One RBF support vector machine for each pair of classes. A class scores its worst margin.

    `vectors` are the support vectors, after `centre` and `scale`, and `owners` their classes.
    `weights[v, b]` is the weight of vector v in the machine for its class and class b, and
    `bias[a, b]` the offset of a's margin over b.
    """

    centre: Floats
    scale: Floats
    vectors: Floats
    owners: Ints

    def __call__(self, embeddings: Floats) -> Floats:
        kernel, count = self.inputs(embeddings), len(self.bias)
        owned = (self.owners == owner for owner in range(count))
        support = np.stack([kernel[:, own] @ self.weights[own] for own in owned], axis=1)
        margins = support - support.transpose(0, 2, 1) + self.bias
        return margins.min(axis=2, where=~np.eye(count, dtype=bool), initial=np.inf)

    def inputs(self, embeddings: Floats) -> Floats:
        return np.exp(-squared_distances((embeddings - self.centre) / self.scale, self.vectors))


HEAD_KINDS: dict[str, type[LinearHead]] = {
    "linear": LinearHead,
    "direction": DirectionHead,
    "svm": SvmHead,
}


def squared_distances(points: Floats, others: Floats) -> Floats:
    """Between each of `points` and each of `others`, (points, others)."""
    lengths = np.square(points).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return np.maximum(lengths - 2 * points @ others.T, 0)


def directions(embeddings: Floats, centre: Floats, scale: Floats) -> Floats:
    """Standardise each number, then bring each row to unit length."""
    standard = (embeddings - centre) / scale
    standard /= np.maximum(np.linalg.norm(standard, axis=1, keepdims=True), 1e-12)
    return standard
