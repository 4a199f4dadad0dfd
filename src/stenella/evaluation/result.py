"""The outcome of an evaluation, and the record of its metrics."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from stenella.errors import StenellaError
from stenella.evaluation import metrics
from stenella.evaluation.predictions import Predictions
from stenella.model import Model
from stenella.training.embedding_store import Embeddings, blocks

METRICS_VERSION = 1


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` found.

    Attributes
    ----------
    metrics : dict
        The contents of metrics.json. docs/evaluation.md has its keys.
    predictions : pandas.DataFrame
        A row for each tested clip or annotation in each shuffle, with the columns of
        predictions.csv and `annotation`.
    windows : pandas.DataFrame
        The same for each tested window.
    annotations : pandas.DataFrame
        The data, indexed by the predictions' `annotation`.
    model : Model
        The model that was tested, or that of the first fold.
    embeddings : pandas.DataFrame
        The mean embedding, by `model`, of each tested annotation.
    failures : list of (str, str)
        Each file that was left out, and why.
    accuracy, macro_f1 : float
        From 0 to 1, for `top_label` by clip or annotation.
    """

    metrics: dict[str, Any]
    predictions: pd.DataFrame
    windows: pd.DataFrame
    annotations: pd.DataFrame
    model: Model
    embeddings: pd.DataFrame
    failures: list[tuple[str, str]] = field(default_factory=list)

    @property
    def accuracy(self) -> float:
        return self.metrics["accuracy"]

    @property
    def macro_f1(self) -> float:
        return self.metrics["macro_f1"]


def mean_embeddings(embeddings: Embeddings, windows: pd.DataFrame) -> pd.DataFrame:
    """The mean of the windows' `embeddings` for each annotation."""
    owners, annotations = pd.factorize(windows["annotation"].to_numpy(), sort=True)
    means = np.zeros((len(annotations), np.asarray(embeddings[:1]).shape[1]), np.float32)
    for rows, block in blocks(embeddings):
        sums = pd.DataFrame(block).groupby(owners[rows]).sum()
        means[sums.index] += sums.to_numpy()
    means /= np.bincount(owners)[:, None]
    return pd.DataFrame(means, annotations, copy=False)


def measure(predictions: Predictions, untestable: list[str]) -> dict[str, Any]:
    """All the figures that come from the predictions alone."""
    clips, windows = (
        table[~table["truth"].isin(untestable)]
        for table in (predictions.clips, predictions.windows)
    )
    if clips.empty:
        raise StenellaError("nothing could be tested: no label has windows on both sides")
    shuffles = metrics.by_part(windows, "shuffle")
    return {
        "format_version": METRICS_VERSION,
        **_level(clips),
        "untestable": untestable,
        "window": {
            **_level(windows),
            "shuffle_intervals": {
                name: metrics.mean_interval(values) for name, values in shuffles.items()
            },
        },
        "encounter": metrics.summary(metrics.encounter_votes(windows)),
        "calibration": metrics.calibration(clips),
        "answers": metrics.answers(predictions.clips, untestable),
        "window_answers": metrics.answers(predictions.windows, untestable),
    }


def _level(table: pd.DataFrame) -> dict[str, Any]:
    shuffles = table["shuffle"].nunique()
    classes = metrics.class_figures(table)
    classes["count"] = (classes["count"] / shuffles).round().astype(int)
    classes["groups"] = table.groupby("truth")["group"].nunique()
    folds = metrics.by_part(table, ["shuffle", "fold"])[["accuracy", "macro_f1"]]
    return {
        **metrics.summary(table),
        "count": round(len(table) / shuffles),
        "intervals": metrics.group_intervals(table),
        "per_class": classes.to_dict("index"),
        "confusion": metrics.confusion(table),
        "folds": folds.reset_index().to_dict("records"),
    }
