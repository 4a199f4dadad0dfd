"""Choosing a first stage: a cheap test that lets the main network skip empty windows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats
from stenella.model import Label, Stage, builtin_detector, builtin_encoder
from stenella.model.odds import expit
from stenella.recipe import Recipe, changed
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.embedding_store import outputs_of
from stenella.training.heads.presence import (
    background_rows,
    fit_against_background,
    plain_calls,
    presence_of,
)
from stenella.vocabulary import BACKGROUND

PASSED_SHARE = 0.98
_WORTHWHILE_WORK = 0.7  # of the main stage's; among many calls, a first stage only adds work
_SAFETY = 0.5  # the threshold is this share of the score of the weakest call that must pass
_HIGHEST_THRESHOLD = 0.1  # calls at sea are fainter than those that people label
_HEIGHT = 128
_COLUMNS = 48


@dataclass(frozen=True, eq=False)
class FirstStage:
    """A first stage, its threshold, and the share of held-out background that it stops."""

    name: str
    stage: Stage
    threshold: float
    stopped: float = 0.0


def choose_first_stage(
    examples: pd.DataFrame,
    detected: Bools,
    labels: list[Label],
    recipe: Recipe,
    cache: EmbeddingCache,
) -> FirstStage | None:
    """The first stage that leaves a scan of background the least work, if any saves enough.

    `detected` says which examples the main stage finds when their group is held out.
    """
    if recipe.first_stage == "none" or not recipe.whitened:
        return None
    used = (examples["copy"] <= 1).to_numpy()
    examples, detected = examples[used], detected[used]
    views, names = examples["view"].tolist(), [label.name for label in labels]
    best, least_work = None, _WORTHWHILE_WORK
    for name, stage, work in _candidates(labels, recipe):
        if work >= least_work:
            break
        embeddings = cache.embed(stage, views)
        if stage.presence:
            presence = expit(outputs_of(stage.presence, embeddings).max(axis=1))
        else:
            fitted = presence_of(fit_against_background(embeddings, examples, names, recipe))
            stage, presence = replace(stage, presence=fitted.head), fitted.held_out
        candidate = _with_threshold(name, stage, presence, examples, detected)
        if work + 1 - candidate.stopped < least_work:
            best, least_work = candidate, work + 1 - candidate.stopped
    return best


def _candidates(labels: list[Label], recipe: Recipe) -> Iterator[tuple[str, Stage, float]]:
    """First stages, cheapest first, each with its work as a share of the built-in encoder's."""
    small = _small(recipe).front_end
    pixels = small.picture.height * small.columns / (recipe.picture.height * recipe.columns)
    yield "a test of contrasts fitted to these calls", Stage(small), 0.55 * pixels
    yield "a detector fitted to these calls", Stage(small, builtin_encoder()), 1.4 * pixels
    builtin = builtin_detector()
    in_band = all(label.high_hz > 2 * builtin.card.labels[0].low_hz for label in labels)
    if in_band and builtin.front_end.windows.length_s == recipe.windows.length_s:
        yield "the built-in dolphin detector", replace(builtin.main, call_type=None), 0.24


def _small(recipe: Recipe) -> Recipe:
    """The recipe's picture with fewer pixels, from frames that barely overlap."""
    picture = recipe.picture
    frame_hop = max(picture.frame_hop, picture.n_fft // picture.frame_hop * picture.frame_hop)
    merged = int(np.clip(round(recipe.window_samples / frame_hop / _COLUMNS), 1, 64))
    small = {
        "height": min(_HEIGHT, picture.height),
        "frame_hop": frame_hop,
        "frames_per_column": merged,
    }
    # A Hamming taper still catches a click at the edge of a frame.
    return changed(recipe, {"picture": {**small, "taper": "hamming"}})


def _with_threshold(
    name: str, stage: Stage, presence: Floats, examples: pd.DataFrame, detected: Bools
) -> FirstStage:
    """Set a threshold that passes 98% of each label's calls, and of those `detected` in noise."""
    calls = plain_calls(examples, presence).groupby("label")
    weakest = calls.quantile(1 - PASSED_SHARE, interpolation="lower").min()
    found = presence[(examples["label"] != BACKGROUND).to_numpy() & detected]
    threshold = _SAFETY * float(min(weakest, np.quantile(np.append(found, 1), 1 - PASSED_SHARE)))
    threshold = min(threshold, _HIGHEST_THRESHOLD)
    stopped = float(np.mean(presence[background_rows(examples)] < threshold))
    return FirstStage(name, stage, threshold, stopped)
