"""Fitting a head on all examples, and again with each fold of groups held out to calibrate it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats, Ints
from stenella.labels.folds import grouped_folds, untestable_labels
from stenella.model import LinearHead
from stenella.training.embedding_store import Embeddings, outputs_of
from stenella.training.examples.plan import balanced_weights
from stenella.training.heads.ridge import fit_ridge
from stenella.vocabulary import BACKGROUND

_INNER_FOLDS = 5
_MOST_BACKGROUND = 2 / 3
_SIMULATED_SHARE = 0.3  # of the background's weight, when there is real background too


@dataclass(frozen=True, eq=False)
class CrossFit:
    """A head fitted to all examples, and its outputs under cross-validation.

    Where `held_out` is true, `raw` has an example's outputs from a head that was trained on its
    class but not on its fold. `classes` has each example's class.
    """

    head: LinearHead
    examples: pd.DataFrame
    classes: Ints
    raw: Floats
    held_out: Bools


def inner_folds(examples: pd.DataFrame, seed: int) -> tuple[Ints, bool]:
    """Folds for calibration, and whether they hold out whole groups.

    If most labels have one group, annotations are held out instead, or failing that windows.
    """
    calls = examples[examples["label"] != BACKGROUND]
    for unit in ("group", "annotation", "window"):
        if 2 * len(untestable_labels(calls["label"], calls[unit])) <= calls["label"].nunique():
            break
    kinds = examples["label"].mask(examples["simulated"], "")
    units = examples[unit].astype(str)
    # Holding out most of the recorded background at once would calibrate a head trained on none.
    recorded = kinds == BACKGROUND
    if mostly_one(units[recorded]):
        places = examples.loc[recorded, "window"].rank(method="dense", pct=True)
        units[recorded] = "background part " + np.ceil(places * _INNER_FOLDS).astype(str)
    return grouped_folds(kinds, units, count=_INNER_FOLDS, seed=seed), unit == "group"


def mostly_one(units: pd.Series) -> bool:
    """Whether too much of the background is in one of its `units` to hold that out."""
    return bool(units.value_counts(normalize=True).max() > _MOST_BACKGROUND)


def cross_fit(
    fit: Callable[[Bools], LinearHead],
    embeddings: Embeddings,
    examples: pd.DataFrame,
    classes: Ints,
) -> CrossFit:
    """`fit` makes a head from some of the examples, which have a `fold` column."""
    head = fit(np.ones(len(examples), bool))
    raw, held_out = outputs_of(head, embeddings), np.zeros(len(examples), bool)
    folds = examples["fold"].to_numpy()
    for held in (folds == fold for fold in np.unique(folds)):
        learned = np.unique(classes[~held])
        if len(learned) > 1:
            raw[held] = outputs_of(fit(~held), embeddings[held])
            held_out[held] = np.isin(classes[held], learned)
    return CrossFit(head, examples, classes, raw, held_out)


def cross_fit_ridge(
    embeddings: Embeddings, examples: pd.DataFrame, classes: Ints, *, count: int, penalty: float
) -> CrossFit:
    """`cross_fit` with ridge regression."""

    def fit(rows: Bools) -> LinearHead:
        part, windows = examples[rows], examples["window"].to_numpy()[rows]
        weights = example_weights(part, classes[rows])
        return fit_ridge(
            embeddings[rows], classes[rows], weights, windows, count=count, penalty=penalty
        )

    return cross_fit(fit, embeddings, examples, classes)


def example_weights(examples: pd.DataFrame, classes: Ints) -> Floats:
    """Weights that sum to 1: half for any background, and the rest evenly for the classes."""
    animal = (examples["label"] != BACKGROUND).to_numpy(int)
    simulated = examples["simulated"].to_numpy()
    kinds = np.where(simulated, [-1 - view.smeared for view in examples["view"]], classes)
    weights = balanced_weights(examples, pd.Series(kinds, examples.index))
    weights[simulated] *= _SIMULATED_SHARE / (1 - _SIMULATED_SHARE)
    weights /= np.bincount(animal, weights)[animal]
    return weights / weights.sum()


def clips_of(examples: pd.DataFrame) -> Ints:
    """A number for each version of an annotation: the plain one, and each noise copy."""
    return examples.groupby(["annotation", "copy"]).ngroup().to_numpy()
