"""Giving each label its own score, so that several can be present in one window."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats
from stenella.model import LinearHead
from stenella.model.odds import expit
from stenella.recipe import Recipe
from stenella.training.embedding_store import Embeddings, blocks, outputs_of
from stenella.training.heads.calibration import fit_sigmoid
from stenella.training.heads.cross_fit import example_weights
from stenella.training.heads.ridge import Sums, centre_and_scale

# These three trade overlaps found against false second labels. docs/accuracy.md has both rates.
_OVERLAP_WEIGHT = 0.25  # of all examples; more gives more false second labels
_DEVIATIONS = 3.0  # a threshold's distance above what the other label's calls give
_LOWEST_OUTPUT = 0.4  # at 0.3, three in 100 Watkins windows get a false second label


@dataclass(frozen=True, eq=False)
class MultiLabel:
    """A head with a logit for each label, and the card's `pair_thresholds`."""

    head: LinearHead
    pair_thresholds: Floats


def fit_multi_label(
    embeddings: Embeddings,
    examples: pd.DataFrame,
    overlaps: pd.DataFrame,
    names: list[str],
    recipe: Recipe,
) -> MultiLabel:
    """One-against-rest ridge regression on `examples` and on the `overlaps` made from them.

    `embeddings` are those of the examples and then of the overlaps. Unlike the other heads, it does
    not scale them to unit length: a loud animal would then lower the score of a quiet one.
    """
    classes = pd.Index(names).get_indexer(examples["label"])
    own = classes[:, None] == np.arange(len(names))
    own |= np.array([[name in others for name in names] for others in examples["other_labels"]])
    # Each row is the sum of two examples, which for a row of `examples` are both itself.
    rows = np.arange(len(examples))
    first, second = (np.append(rows, overlaps[part]) for part in ("first", "second"))
    targets = own[first] | own[second]
    weights = np.append(
        example_weights(examples, classes) * (1 - _OVERLAP_WEIGHT),
        np.full(len(overlaps), _OVERLAP_WEIGHT / len(overlaps)),
    ).astype(np.float32)
    centre, scale = centre_and_scale(embeddings, weights)
    scale *= np.float32(len(scale) ** 0.5)

    def sums_of(used: Bools) -> Sums:
        wanted, shares = targets[used], weights[used]
        parts = blocks(embeddings[used])
        return Sums.of(((block - centre) / scale, wanted[at], shares[at]) for at, block in parts)

    def fit(sums: Sums) -> LinearHead:
        slopes, intercept = sums.solve(recipe.head.penalty)
        slopes /= scale[:, None]
        return LinearHead(slopes, intercept - centre @ slopes)

    whole = sums_of(np.ones(len(embeddings), bool))
    head = fit(whole)
    outputs, folds = outputs_of(head, embeddings), examples["fold"].to_numpy()
    for fold in np.unique(folds):
        used = (folds[first] != fold) & (folds[second] != fold)
        if used.any():
            # A label that lies wholly in this fold keeps the outputs of the head that learned it.
            held = (folds[first] == fold) & ~targets[:, ~targets[used].any(axis=0)].any(axis=1)
            outputs[held] = outputs_of(fit(whole - sums_of(~used)), embeddings[held])

    calls = targets.any(axis=1)
    counts = np.repeat(weights[calls] * len(embeddings), len(names))
    slope, offset = fit_sigmoid(outputs[calls].ravel(), targets[calls].ravel(), counts)
    lowest = _lowest_outputs(outputs[rows], own)
    return MultiLabel(
        LinearHead(slope * head.weights, slope * head.bias + offset), expit(slope * lowest + offset)
    )


def _lowest_outputs(outputs: Floats, targets: Bools) -> Floats:
    """At [a, b], an output for label b that calls of label a alone seldom reach."""
    count = targets.shape[1]
    lowest = np.full((count, count), _LOWEST_OUTPUT)
    alone = targets & (targets.sum(axis=1, keepdims=True) == 1)
    for label in np.flatnonzero(alone.any(axis=0)):
        some = outputs[alone[:, label]]
        lowest[label] = np.maximum(lowest[label], some.mean(0) + _DEVIATIONS * some.std(0))
    return lowest
