"""Learning whether an animal is there."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from stenella._typing import Bools, Floats
from stenella.model import LinearHead
from stenella.recipe import Recipe
from stenella.training.heads.calibration import fit_sigmoid
from stenella.training.heads.cross_fit import CrossFit, cross_fit_ridge, lesson_weights
from stenella.vocabulary import BACKGROUND

_FALSE_SHARE = 0.005
_LEAST_RECALL = 0.8


@dataclass(frozen=True, eq=False)
class Presence:
    """A presence head and its threshold, with what it made of groups that were held out.

    `held_out` has each lesson's presence, `recall` the share of each label's calls that reached
    the threshold, and `false_rate` that of background windows.
    """

    head: LinearHead
    threshold: float
    held_out: Floats
    recall: dict[str, float]
    false_rate: float


def fit_against_background(
    embeddings: Floats, lessons: pd.DataFrame, names: list[str], recipe: Recipe
) -> CrossFit:
    """A ridge head with an output for background, one for each of `names`, and one for the rest.

    The last is taught by the lessons that show an animal without saying which.
    """
    classes = pd.Index(names).get_indexer(lessons["label"]) + 1
    if recipe.head.kind == "ridge":
        classes[(classes > 0) & ~lessons["names"].to_numpy()] = len(names) + 1
    count, penalty = len(names) + 2, recipe.head.penalty
    return cross_fit_ridge(embeddings, lessons, classes, count=count, penalty=penalty)


def presence_of(fitted: CrossFit) -> Presence:
    """Presence is the lead of the strongest animal output over the output for background.

    One output for all animals together would miss the labels that are least like the others.
    """
    head, lessons, animal = fitted.head, fitted.lessons, fitted.classes > 0
    outputs = np.unique(fitted.classes[animal])
    lead = fitted.raw[:, outputs].max(axis=1) - fitted.raw[:, 0]
    slope, offset = fit_sigmoid(lead, animal, len(lead) * lesson_weights(lessons, fitted.classes))
    held_out = expit(slope * lead + offset)

    calls, background = plain_calls(lessons, held_out), held_out[background_rows(lessons)]
    # High enough for few false windows, unless that would lose many calls.
    quiet = np.quantile(background, 1 - _FALSE_SHARE)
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


def plain_calls(lessons: pd.DataFrame, presence: Floats) -> pd.Series:
    """The highest presence in each call as it was recorded, by `label` and `annotation`."""
    plain = (lessons["label"] != BACKGROUND) & (lessons["copy"] == 0)
    rows = lessons.assign(presence=presence)[plain]
    return rows.groupby(["label", "annotation"])["presence"].max()


def background_rows(lessons: pd.DataFrame) -> Bools:
    """The lessons that best stand for background in the field: recorded ones, if there are any."""
    simulated = lessons["simulated"].to_numpy()
    recorded = (lessons["label"] == BACKGROUND).to_numpy() & ~simulated
    return recorded if recorded.any() else simulated
