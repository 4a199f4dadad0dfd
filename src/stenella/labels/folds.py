"""Dividing labelled rows into training and test sets."""

import numpy as np
import pandas as pd

from stenella._typing import Bools, Ints


def grouped_folds(labels: pd.Series, groups: pd.Series, *, count: int = 5, seed: int = 0) -> Ints:
    """A fold number for each row. Groups stay whole, and each label's are spread over the folds.

    There are fewer than `count` folds when there are fewer groups.
    """
    group_of, _ = pd.factorize(groups, sort=True)
    label_of, _ = pd.factorize(labels, sort=True)
    rows = np.zeros((group_of.max() + 1, label_of.max() + 1))
    np.add.at(rows, (group_of, label_of), 1)
    shares = rows / rows.sum(axis=0)
    in_fold = np.zeros((min(count, len(rows)), rows.shape[1]))
    fold_of = np.zeros(len(rows), int)
    for group in np.random.default_rng(seed).permutation(len(rows)):
        # The fold with the least of this group's labels, and of those the emptiest.
        fold = np.lexsort((in_fold.sum(axis=1), in_fold @ shares[group]))[0]
        fold_of[group] = fold
        in_fold[fold] += shares[group]
    return fold_of[group_of]


def loro_folds(labels: pd.Series, groups: pd.Series, *, seed: int = 0) -> Ints:
    """A fold number for each row, such that a fold holds at most one group of each label.

    Every group is held out once, so there are at least as many folds as a label has groups.
    """
    labels_of = labels.groupby(groups.to_numpy()).agg(set)
    shuffled = labels_of.sample(frac=1, random_state=seed)
    in_fold: list[set[str]] = []
    fold_of = {}
    for group, own in sorted(shuffled.items(), key=lambda item: -len(item[1])):
        fold = next((at for at, taken in enumerate(in_fold) if not taken & own), len(in_fold))
        if fold == len(in_fold):
            in_fold.append(set())
        in_fold[fold] |= own
        fold_of[group] = fold
    return groups.map(fold_of).to_numpy(int)


def random_test_rows(labels: pd.Series, *, share: float, seed: int = 0) -> Bools:
    """A random `share` of each label's rows, whatever their groups. One is left to train."""
    order = pd.Series(np.random.default_rng(seed).random(len(labels))).groupby(labels.to_numpy())
    sizes = order.transform("size")
    return (order.rank() <= np.minimum(np.rint(sizes * share), sizes - 1)).to_numpy()


def untestable_labels(labels: pd.Series, groups: pd.Series) -> list[str]:
    """The labels with one group: holding it out leaves nothing to learn them from."""
    counts = groups.groupby(labels.to_numpy()).nunique()
    return sorted(counts.index[counts < 2])
