"""How data is divided for testing, and the partitions that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from stenella._typing import Ints
from stenella.features import FrontEnd, Settings
from stenella.labels.folds import grouped_folds, loro_folds, random_test_rows, untestable_labels
from stenella.recipe import Recipe
from stenella.training.data import with_background
from stenella.training.examples.windows import windows_of
from stenella.training.fit import TrainingSet, plan
from stenella.vocabulary import BACKGROUND

_SLIVER_S = 0.05  # what a cut leaves of an annotation is dropped if it is shorter


class Protocol(Settings):
    """`grouped` makes `folds` folds of whole groups, and `loro` holds out one group of each label
    at a time. `random` tests on `test_share` of the windows, wherever they come from, and leaks.
    Each of the `shuffles` divides the data afresh."""

    split: Literal["grouped", "loro", "random"] = "grouped"
    folds: int = Field(5, ge=2, le=100)
    shuffles: int = Field(1, ge=1, le=100)
    test_share: float = Field(0.4, gt=0, lt=1)
    seed: int = Field(0, ge=0)

    def folds_of(self, annotations: pd.DataFrame, shuffle: int) -> Ints:
        """Each annotation's fold, for the splits that keep groups whole."""
        labels, groups = annotations["label"], annotations["group"]
        if self.split == "loro":
            return loro_folds(labels, groups, seed=self.seed + shuffle)
        return grouped_folds(labels, groups, count=self.folds, seed=self.seed + shuffle)

    def numbers(self, annotations: pd.DataFrame) -> list[tuple[int, int]]:
        """The shuffle and fold of every partition, counting from 1."""
        return [
            (shuffle + 1, int(fold) + 1)
            for shuffle in range(self.shuffles)
            for fold in (
                [0] if self.split == "random" else np.unique(self.folds_of(annotations, shuffle))
            )
        ]

    def untestable(self, annotations: pd.DataFrame) -> list[str]:
        """The labels that this split cannot test."""
        if self.split == "random":
            return []
        return untestable_labels(annotations["label"], annotations["group"])


@dataclass(frozen=True, eq=False)
class Partition:
    """What one model learns from, and the windows that test it. Numbers count from 1."""

    shuffle: int
    fold: int
    training_set: TrainingSet
    test: pd.DataFrame


def partitions(
    annotations: pd.DataFrame,
    recipe: Recipe,
    protocol: Protocol,
    *,
    background: pd.DataFrame | None = None,
    folds_of: pd.DataFrame | None = None,
    only: tuple[int, int] | None = None,
) -> Iterator[Partition]:
    """Yield every partition, or `only` the one with that shuffle and fold.

    `background` joins the training sets, and is never tested; with `loro`, each fold leaves out its
    own part of it. Groups go to the folds that they have among the annotations `folds_of`.
    """
    folds_of = annotations if folds_of is None else folds_of
    numbers = [only] if only else protocol.numbers(folds_of)
    if protocol.split == "random":
        whole = plan(with_background(annotations, background), recipe)
        yield from _random(whole, annotations.index, protocol, [shuffle for shuffle, _ in numbers])
        return
    cut: dict[FrontEnd, pd.DataFrame] = {}
    for shuffle, fold in numbers:
        folds = protocol.folds_of(folds_of, shuffle - 1) + 1
        held = annotations["group"].isin(folds_of.loc[folds == fold, "group"])
        extra = background
        if extra is not None:
            extra = extra[~extra["group"].isin(annotations.loc[held, "group"])]
        if extra is not None and len(extra) and protocol.split == "loro":
            parts = in_parts(extra, folds.max())
            extra = parts[parts["part"] != fold].drop(columns="part")
        # Held rows are dropped last, so that no copy of them comes back as background.
        training = with_background(annotations, extra).drop(annotations.index[held])
        if (training["label"] == BACKGROUND).all():
            continue
        # The recipe adapts to the training side alone, so windows can differ between folds.
        training_set = plan(training, recipe)
        front_end = training_set.recipe.front_end
        if front_end not in cut:
            cut[front_end] = windows_of(annotations, front_end)
        test = cut[front_end]
        test = test[test["annotation"].isin(annotations.index[held])]
        if len(test):
            yield Partition(shuffle, fold, training_set, test)


def with_soundscape_split(annotations: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """For `loro`, background that is all one group of its own becomes one stretch for each fold."""
    quiet = annotations["label"] == BACKGROUND
    groups, calls = set(annotations.loc[quiet, "group"]), annotations[~quiet]
    if protocol.split != "loro" or len(groups) != 1 or calls.empty or groups & set(calls["group"]):
        return annotations
    parts = in_parts(annotations[quiet], protocol.folds_of(calls, 0).max() + 1)
    parts["group"] += " part " + parts.pop("part").astype(str)
    return pd.concat([calls, parts], ignore_index=True)


def in_parts(annotations: pd.DataFrame, count: int) -> pd.DataFrame:
    """`annotations`, laid end to end and cut into `count` equal stretches, numbered in `part`."""
    rows = annotations.sort_values(["path", "channel", "start_s"])
    lengths_s = rows["end_s"] - rows["start_s"]
    offsets_s = rows["end_s"] - lengths_s.cumsum()
    cuts_s = np.linspace(0, lengths_s.sum(), count + 1)
    parts = pd.concat(
        rows.assign(
            start_s=np.maximum(rows["start_s"], offsets_s + first_s),
            end_s=np.minimum(rows["end_s"], offsets_s + last_s),
            part=number,
        )
        for number, (first_s, last_s) in enumerate(pairwise(cuts_s), 1)
    )
    return parts[parts["end_s"] - parts["start_s"] > _SLIVER_S].reset_index(drop=True)


def _random(
    whole: TrainingSet, tested: pd.Index, protocol: Protocol, shuffles: list[int]
) -> Iterator[Partition]:
    windows = whole.windows
    for shuffle in shuffles:
        rows = windows["annotation"].isin(tested).to_numpy(copy=True)
        labels = windows.loc[rows, "label"]
        rows[rows] = random_test_rows(
            labels, share=protocol.test_share, seed=protocol.seed + shuffle - 1
        )
        if rows.any():
            yield Partition(shuffle, 1, replace(whole, windows=windows[~rows]), windows[rows])
