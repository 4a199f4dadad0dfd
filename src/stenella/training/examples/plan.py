"""Training examples: the views that a model learns from, with their labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.recipe import Recipe
from stenella.training.examples.mixing import balancing_copies
from stenella.training.examples.views import Excerpt, View, degraded, excerpts_of
from stenella.vocabulary import BACKGROUND

_SIMULATED_WINDOWS = 1_200
_SMEARED_WINDOWS = 400
_SIMULATED_GROUPS = 10
_FIRST_MIXED_COPY = 100  # past any noise copy
_KEPT = ["annotation", "label", "call_type", "group", "other_labels", "key"]


def plan_examples(windows: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """One row for each `view`, with its window's `annotation, label, call_type, group` and so on.

    Views of one `window` differ in `copy`, which is 0 for the plain one. A row that does not have
    `trains_label` trains presence but not the softmax over labels. `simulated` marks sea noise.
    """
    chosen = _within_budget(windows, recipe.examples.budget).reset_index(drop=True)
    excerpts = excerpts_of(chosen)
    noise = _NoisePool(chosen[chosen["label"] == BACKGROUND])
    # Background mixed into other background would be on both sides of a calibration fold.
    none = _NoisePool(chosen[:0])
    pools = [none if label == BACKGROUND else noise for label in chosen["label"]]
    plain = chosen[_KEPT].assign(window=chosen.index, simulated=False)
    parts = [plain.assign(copy=0, view=[View(excerpt) for excerpt in excerpts])]
    # A recipe without noise copies still gets one: telling calls from sea noise takes both.
    for copy in range(1, max(1, recipe.augment.noise_copies) + 1):
        rows = zip(excerpts, chosen["slack_s"], chosen["key"], pools, strict=True)
        views = [_noisy(*row, copy, recipe) for row in rows]
        parts.append(plain.assign(copy=copy, view=views))
    if recipe.augment.mix_copies:
        parts.append(_mixed(chosen, noise, recipe))
    calls = chosen[chosen["label"] != BACKGROUND]
    # Smeared background lowers accuracy with several labels, and with clips as training data.
    if recipe.whitened and calls["label"].nunique() == 1 and not calls["whole_file"].any():
        parts.append(_smeared(calls))
    examples = pd.concat([*parts, _simulated(chosen, recipe)], ignore_index=True)
    asked = ~examples["copy"].between(recipe.augment.noise_copies + 1, _FIRST_MIXED_COPY - 1)
    trains_label = (
        asked & (examples["label"] != BACKGROUND) & (examples["other_labels"].map(len) == 0)
    )
    return examples.assign(
        trains_label=trains_label, view=degraded(examples["view"], recipe.augment.gaussian_sigma)
    )


def balanced_weights(examples: pd.DataFrame, classes: pd.Series) -> Floats:
    """Weights that sum to 1, with the same total for each class.

    Annotations count alike however long they are, and a group counts as the square root of its
    annotations, since calls of one day say less than calls of many. A plain view counts as much as
    all its noise copies.
    """
    weights = 1 / classes.groupby([examples["annotation"], examples["copy"] > 0]).transform("size")
    # On held-out Watkins tapes in noise, this gains 0.016 of macro-F1.
    weights /= np.sqrt(weights.groupby([classes, examples["group"]]).transform("sum"))
    weights /= weights.groupby(classes).transform("sum")
    return (weights / weights.sum()).to_numpy(np.float32)


def _within_budget(windows: pd.DataFrame, budget: int) -> pd.DataFrame:
    """One window of each annotation, then a second and so on, until each label has its share."""
    if not budget:
        return windows
    turn = windows.groupby("annotation")["key"].rank(method="first")
    ranked = windows.assign(turn=turn).sort_values(["turn", "key"])
    share = budget // windows["label"].nunique()
    within = ranked.groupby("label").cumcount() < share
    return ranked[within | ((ranked["turn"] == 1) & ~ranked["implied"])].sort_index()


class _NoisePool:
    """The training set's own background, to mix into copies."""

    def __init__(self, windows: pd.DataFrame) -> None:
        ranked = windows.sort_values("key")
        self._places = ranked["key"].to_numpy(float) / 2**64
        self._excerpts = excerpts_of(ranked)

    def nearest(self, place: float) -> Excerpt | None:
        """Chosen by key and not by position, so that most choices hold from fold to fold."""
        if not self._excerpts:
            return None
        return self._excerpts[np.searchsorted(self._places, place) % len(self._excerpts)]


def _noisy(
    excerpt: Excerpt, slack_s: float, key: int, noise: _NoisePool, copy: int, recipe: Recipe
) -> View:
    augment = recipe.augment
    rng = np.random.default_rng([recipe.seed, key, copy])
    shift_s = rng.uniform(-slack_s, slack_s)
    place = rng.random()
    return View(
        replace(excerpt, start_s=excerpt.start_s + shift_s, end_s=excerpt.end_s + shift_s),
        seed=int(rng.integers(2**63)),
        snr_db=rng.uniform(augment.low_snr_db, augment.high_snr_db),
        noise=noise.nearest(place) if rng.random() < 0.5 else None,
        placed=copy % 2 == 1,
    )


def _mixed(windows: pd.DataFrame, noise: _NoisePool, recipe: Recipe) -> pd.DataFrame:
    """Copies of calls with a share of background, in numbers that balance labels and groups."""
    augment = recipe.augment
    copied = balancing_copies(windows[windows["label"] != BACKGROUND], augment.mix_copies)
    copies = _FIRST_MIXED_COPY + copied["turn"].to_numpy()
    views = []
    for excerpt, key, copy in zip(excerpts_of(copied), copied["key"], copies, strict=True):
        rng = np.random.default_rng([recipe.seed, key, copy])
        seed, background = int(rng.integers(2**63)), noise.nearest(rng.random())
        views.append(View(excerpt, seed, noise=background, noise_share=augment.mix_share))
    return copied[_KEPT].assign(window=copied.index, simulated=False, copy=copies, view=views)


def _smeared(calls: pd.DataFrame) -> pd.DataFrame:
    """Background made from the calls' own windows, so that a recorder's hum is not learned."""
    calls = calls.nsmallest(_SMEARED_WINDOWS, "key")
    pairs = zip(excerpts_of(calls), calls["key"], strict=True)
    numbers = -1 - _SIMULATED_WINDOWS - np.arange(len(calls))
    return calls[_KEPT].assign(
        view=[View(excerpt, seed=int(key), smeared=True) for excerpt, key in pairs],
        annotation=numbers,
        window=numbers,
        label=BACKGROUND,
        call_type="",
        simulated=True,
        copy=0,
    )


def _simulated(windows: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """Sea noise, some of it as short or as narrow in band as the calls' recordings.

    Otherwise a loop or an empty band would be taken for a sign of an animal.
    """
    count = int(np.clip(2 * len(windows), _SIMULATED_WINDOWS // 2, _SIMULATED_WINDOWS))
    rates = np.unique(windows["sample_rate"]) / 2
    length_s = recipe.windows.length_s
    some_short = (windows["end_s"] - windows["start_s"] < 0.9 * length_s).any()
    views = []
    for number in range(count):
        rng = np.random.default_rng([recipe.seed, number])
        view = View(None, seed=int(rng.integers(2**63)))
        narrow, short, wanted_hz = rng.random(3)
        if narrow < 0.3:
            wanted_hz = recipe.windows.sample_rate / 2 * 0.02**wanted_hz
            view = replace(view, recorded_hz=rates[np.abs(np.log(rates / wanted_hz)).argmin()])
        if short < 0.2 and some_short:
            view = replace(view, duration_s=length_s * rng.uniform(0.2, 1))
        if not recipe.whitened:
            # Other features depend on loudness, and would take anything quieter for an animal.
            view = replace(view, level=10 ** rng.uniform(-3.5, -0.5))
        views.append(view)
    numbers = np.arange(count)
    return pd.DataFrame({"view": views, "annotation": -1 - numbers, "window": -1 - numbers}).assign(
        group=[f"simulated {number % _SIMULATED_GROUPS}" for number in numbers],
        label=BACKGROUND,
        call_type="",
        other_labels=[()] * count,
        key=np.uint64(0),
        simulated=True,
        copy=0,
    )
