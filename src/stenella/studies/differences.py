"""Paired differences between the cells of a study, with intervals that say if a choice mattered."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from stenella._typing import Floats
from stenella.studies.study import Cell
from stenella.studies.tables import at_level

_RESAMPLES = 1_000
_COLUMNS = ["axis", "level", "against", "difference", "low", "high", "verdict"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each cell's `scores`, (cells,), and its scores in the same resamples, (cells, resamples)."""

    scores: Floats
    draws: Floats
    groups: int

    def contrast(self, weights: Floats) -> tuple[float, float, float]:
        """A weighted sum of the cells' scores, and the ends of its 95% interval."""
        value, count = float(weights @ self.scores), self.groups
        if count < 2:
            return value, np.nan, np.nan
        # With few groups, the bootstrap's own spread is too narrow by this factor.
        error = (weights @ self.draws).std() * np.sqrt((count + 1) / (count - 1))
        half = float(stats.t.ppf(0.975, count - 1) * error)
        return value, value - half, value + half


def compare(predictions: pd.DataFrame, metric: str) -> Comparison:
    """Resample the groups and the shuffles alike for all cells, and each cell's seeds apart."""
    table = at_level(predictions, "window" if metric.startswith("window_") else "clip")
    rng = np.random.default_rng(0)
    groups, labels = (pd.Index(table[name].unique()) for name in ("group", "truth"))
    group_weights = _weights(rng, len(groups))
    shuffle_weights = _weights(rng, table["shuffle"].max())
    cells = []
    for _, rows in table.groupby("cell"):
        seed_weights = _weights(rng, rows["seed"].max() + 1)
        scores, weights = [], []
        for (seed, shuffle), repeat in rows.groupby(["seed", "shuffle"]):
            scores.append(_score(group_weights @ _counts(repeat, groups, labels), metric))
            weights.append(seed_weights[:, seed] * shuffle_weights[:, shuffle - 1])
        cells.append(np.average(scores, axis=0, weights=weights))
    return Comparison(np.array(cells)[:, 0], np.array(cells)[:, 1:], len(groups))


def axis_differences(comparison: Comparison, cells: list[Cell]) -> pd.DataFrame:
    """Each level of each axis against the axis's first, as a mean over the other axes."""
    rows = []
    for axis, levels in pd.DataFrame([cell.levels for cell in cells]).items():
        first, *others = levels.unique()
        for level in others:
            weights = (levels == level).to_numpy(float) - (levels == first).to_numpy(float)
            difference, low, high = comparison.contrast(weights / (weights > 0).sum())
            verdict = "better" if low > 0 else "worse" if high < 0 else "unclear"
            rows.append((axis, level, first, difference, low, high, verdict))
    return pd.DataFrame(rows, columns=_COLUMNS)


def cell_intervals(comparison: Comparison) -> pd.DataFrame:
    """Each cell's `score` and its difference from the best, both with intervals."""
    each = np.eye(len(comparison.scores))
    best = each[comparison.scores.argmax()]
    rows = [(*comparison.contrast(own), *comparison.contrast(own - best)) for own in each]
    names = [f"{name}{end}" for name in ("score", "from_best") for end in ("", "_low", "_high")]
    table = pd.DataFrame(rows, columns=names)
    table[names[:3]] = table[names[:3]].clip(0, 1)
    return table


def _weights(rng: np.random.Generator, count: int) -> Floats:
    """Even weights, and then those of the Bayesian bootstrap, (1 + resamples, count)."""
    return np.vstack([np.ones(count), rng.exponential(size=(_RESAMPLES, count))])


def _counts(table: pd.DataFrame, groups: pd.Index, labels: pd.Index) -> Floats:
    """Right answers, answers and truths, (3, groups, labels)."""
    group = groups.get_indexer(table["group"])
    truth, answer = labels.get_indexer(table["truth"]), labels.get_indexer(table["top_label"])
    counts = np.zeros((3, len(groups), len(labels)))
    for count, label, step in zip(
        counts, (truth, answer, truth), (truth == answer, answer >= 0, 1), strict=True
    ):
        np.add.at(count, (group, label), step)
    return counts


def _score(counts: Floats, metric: str) -> Floats:
    hits, given, true = counts[:, :, counts[2, 0] > 0]
    if metric.endswith("accuracy"):
        return hits.sum(axis=1) / true.sum(axis=1)
    return (2 * hits / (given + true)).mean(axis=1)
