"""Figures from tables of predictions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from stenella._typing import Floats
from stenella.vocabulary import BACKGROUND, UNKNOWN

_RESAMPLES = 2_000
_BATCHES = 20  # the weights of all resamples at once would take 16 kB for each group
_RELIABILITY_BINS = 10


def class_figures(table: pd.DataFrame) -> pd.DataFrame:
    """`precision, recall, f1, count` by `top_label`, for each label that is some row's `truth`."""
    hits, given, count = (part.sum(axis=0) for part in _counts(table))
    figures = {
        "precision": hits / np.maximum(given, 1),
        "recall": hits / count,
        "f1": 2 * hits / (given + count),
        "count": count.astype(int),
    }
    return pd.DataFrame(figures, index=sorted(set(table["truth"])))


def summary(table: pd.DataFrame) -> dict[str, float]:
    """Accuracy, and macro and weighted precision, recall and F1, each a mean over the shuffles."""
    return by_part(table, "shuffle").mean().to_dict()


def by_part(table: pd.DataFrame, keys: str | list[str]) -> pd.DataFrame:
    """The figures of `summary` for each shuffle or fold on its own."""
    return table.groupby(keys)[["truth", "top_label", "group"]].apply(_summary)


def group_intervals(table: pd.DataFrame, *, seed: int = 0) -> dict[str, list[float]]:
    """95% intervals of accuracy and macro-F1, from resampling whole groups.

    Each resample weighs the groups afresh (the Bayesian bootstrap), so none loses a rare label.
    """
    counts = _counts(table)
    rng, shape = np.random.default_rng(seed), (_RESAMPLES // _BATCHES, len(counts[0]))
    batches = (rng.exponential(size=shape) for _ in range(_BATCHES))
    hits, given, count = np.hstack([[weights @ part for part in counts] for weights in batches])
    draws = {
        "accuracy": hits.sum(axis=1) / count.sum(axis=1),
        "macro_f1": (2 * hits / (given + count)).mean(axis=1),
    }
    return {name: np.quantile(values, [0.025, 0.975]).tolist() for name, values in draws.items()}


def mean_interval(values: pd.Series) -> list[float] | None:
    """The 95% Student interval of a mean, if there are two values or more."""
    if len(values) < 2:
        return None
    half = stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return [float(values.mean() - half), float(values.mean() + half)]


def confusion(table: pd.DataFrame) -> dict[str, Any]:
    """Mean counts over the shuffles, with a row for each truth and a column for each answer."""
    rows = sorted(set(table["truth"]))
    columns = rows + sorted(set(table["top_label"]) - set(rows))
    counts = pd.crosstab(table["truth"], table["top_label"]).reindex(columns=columns, fill_value=0)
    counts = counts.loc[rows] / table["shuffle"].nunique()
    shares = counts.div(counts.sum(axis=1), axis=0)
    return {
        "truth": rows,
        "predicted": columns,
        "counts": counts.to_numpy().tolist(),
        "shares": shares.to_numpy().tolist(),
    }


def calibration(table: pd.DataFrame) -> dict[str, Any]:
    """How well `score` gives the chance that `top_label` is right."""
    scored = pd.DataFrame({"score": table["score"].astype(float), "right": _right(table)})
    bins = np.minimum(scored["score"] * _RELIABILITY_BINS // 1, _RELIABILITY_BINS - 1)
    reliability = scored.groupby(bins).agg(
        score=("score", "mean"), accuracy=("right", "mean"), count=("right", "size")
    )
    gaps = (reliability["score"] - reliability["accuracy"]).abs()
    running = scored.sort_values("score", ascending=False)["right"].expanding().mean().to_numpy()
    sizes = np.unique(np.ceil(np.linspace(0.05, 1, 20) * len(running)).astype(int))
    return {
        "expected_error": float(np.average(gaps, weights=reliability["count"])),
        "reliability": reliability.to_dict("records"),
        "accuracy_by_share_answered": [
            {"share": size / len(running), "accuracy": float(running[size - 1])}
            for size in sizes.tolist()
        ],
    }


def answers(table: pd.DataFrame, untestable: list[str]) -> dict[str, float | None]:
    """Rates of the model's own answers, in `label`. A rate with no rows to count is None."""
    empty = table["truth"] == BACKGROUND
    untrained = table["truth"].isin(untestable) & ~empty
    animal = ~empty & ~untrained
    detected = table["label"] != BACKGROUND
    named = detected & (table["label"] != UNKNOWN)
    return {
        "calls_detected": _share(detected[animal]),
        "calls_named": _share(named[animal]),
        "named_right": _share((table["label"] == table["truth"])[animal & named]),
        "background_detected": _share(detected[empty]),
        "background_named": _share(named[empty]),
        "untaught_called_unknown": _share((table["label"] == UNKNOWN)[untrained]),
    }


def encounter_votes(windows: pd.DataFrame) -> pd.DataFrame:
    """One row for each label in each group, named by the majority of its windows."""
    keys = ["shuffle", "fold", "group", "truth"]
    votes = windows.groupby([*keys, "top_label"])["score"].agg(["size", "sum"]).reset_index()
    return votes.sort_values(["size", "sum"]).drop_duplicates(keys, keep="last")


def _summary(table: pd.DataFrame) -> pd.Series:
    figures = class_figures(table)
    count = figures.pop("count")
    macro = figures.mean().add_prefix("macro_")
    weighted = (count @ figures / count.sum()).add_prefix("weighted_")
    return pd.concat([pd.Series({"accuracy": _right(table).mean()}), macro, weighted])


def _counts(table: pd.DataFrame) -> tuple[Floats, Floats, Floats]:
    """Right answers, answers and truths, each (groups, labels that are some row's truth)."""
    truth, labels = pd.factorize(table["truth"], sort=True)
    answer = labels.get_indexer(table["top_label"])
    group, groups = pd.factorize(table["group"])
    hits, given, count = np.zeros((3, len(groups), len(labels)))
    np.add.at(hits, (group, truth), truth == answer)
    np.add.at(given, (group, answer), answer >= 0)
    np.add.at(count, (group, truth), 1)
    return hits, given, count


def _right(table: pd.DataFrame) -> pd.Series:
    return table["truth"] == table["top_label"]


def _share(flags: pd.Series) -> float | None:
    return float(flags.mean()) if len(flags) else None
