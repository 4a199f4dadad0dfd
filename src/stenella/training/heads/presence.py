"""Learning whether an animal is there."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats
from stenella.model import LinearHead
from stenella.model.card import USUAL_FALSE_RATE
from stenella.model.odds import expit
from stenella.recipe import Recipe
from stenella.training.embedding_store import Embeddings
from stenella.training.heads.calibration import fit_sigmoid
from stenella.training.heads.cross_fit import CrossFit, cross_fit_ridge, example_weights
from stenella.vocabulary import BACKGROUND

_LEAST_RECALL = 0.8  # keeps a few calls in the background from raising the threshold


@dataclass(frozen=True, eq=False)
class Presence:
    """A presence head and its threshold, with its results on held-out groups.

    `held_out` has each example's presence, `recall` the share of each label's calls that reached
    the threshold, and `false_rate` that of background windows.
    """

    head: LinearHead
    threshold: float
    held_out: Floats
    recall: dict[str, float]
    false_rate: float


def fit_against_background(
    embeddings: Embeddings, examples: pd.DataFrame, names: list[str], recipe: Recipe
) -> CrossFit:
    """A ridge head with an output for background, one for each of `names`, and one for the rest.

    The last is for examples that hold an animal but do not train its label.
    """
    classes = pd.Index(names).get_indexer(examples["label"]) + 1
    if recipe.head.kind == "ridge":
        classes[(classes > 0) & ~examples["trains_label"].to_numpy()] = len(names) + 1
    count, penalty = len(names) + 2, recipe.head.penalty
    return cross_fit_ridge(embeddings, examples, classes, count=count, penalty=penalty)


def presence_of(fitted: CrossFit) -> Presence:
    """Calibrate presence: how far the highest animal output exceeds the one for background.

    One output for all animals together would miss the labels that are least like the others.
    """
    head, examples, animal = fitted.head, fitted.examples, fitted.classes > 0
    outputs = np.unique(fitted.classes[animal])
    lead = fitted.raw[:, outputs].max(axis=1) - fitted.raw[:, 0]
    slope, offset = fit_sigmoid(lead, animal, len(lead) * example_weights(examples, fitted.classes))
    held_out = expit(slope * lead + offset)

    calls, background = plain_calls(examples, held_out), held_out[background_rows(examples)]
    # High enough for few false windows, unless that would lose many calls.
    quiet = np.quantile(background, 1 - USUAL_FALSE_RATE)
    threshold = round(float(np.clip(min(quiet, calls.quantile(1 - _LEAST_RECALL)), 0.5, 0.99)), 3)
    calibrated = replace(
        head,
        weights=slope * (head.weights[:, outputs] - head.weights[:, :1]),
        bias=slope * (head.bias[outputs] - head.bias[0]) + offset,
    )
    recall = (calls >= threshold).groupby("label").mean().to_dict()
    return Presence(
        calibrated, threshold, held_out, recall, float(np.mean(background >= threshold))
    )


def plain_calls(examples: pd.DataFrame, presence: Floats) -> pd.Series:
    """The highest presence in each call as it was recorded, by `label` and `annotation`."""
    plain = (examples["label"] != BACKGROUND) & (examples["copy"] == 0)
    rows = examples.assign(presence=presence)[plain]
    return rows.groupby(["label", "annotation"])["presence"].max()


def background_rows(examples: pd.DataFrame) -> Bools:
    """The examples that best stand for background in the field: recorded ones, if there are any."""
    simulated = examples["simulated"].to_numpy()
    recorded = (examples["label"] == BACKGROUND).to_numpy() & ~simulated
    return recorded if recorded.any() else simulated
