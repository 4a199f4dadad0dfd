"""A study's figures, from the predictions of all its runs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stenella.evaluation import metrics
from stenella.recipe import Recipe
from stenella.training.stages import pytorch
from stenella.vocabulary import BACKGROUND

_RUN = ["cell", "seed", "shuffle", "fold"]


def cell_figures(predictions: pd.DataFrame, categories: Mapping[str, list[str]]) -> dict[str, Any]:
    """The columns of results.csv that one cell's predictions give.

    Each is a mean over the repeats, one for each seed and shuffle. Its `_ci95` is half the width of
    the Student interval over the shuffles.
    """
    clips, windows = at_level(predictions, "clip"), at_level(predictions, "window")
    figures = metrics.by_part(clips, ["shuffle", "seed"])[["accuracy", "macro_f1"]]
    figures = figures.join(metrics.by_part(windows, ["shuffle", "seed"]).add_prefix("window_"))
    f1 = _class_figures(windows, ["shuffle", "seed"])["f1"].unstack()
    for name, labels in categories.items():
        if tested := f1.columns.intersection(labels).tolist():
            figures[f"window_f1_{name}"] = f1[tested].mean(axis=1)
    if (windows["truth"] == BACKGROUND).any():
        figures = figures.join(_detection_figures(windows))
    row = {}
    for name, values in figures.groupby("shuffle").mean().items():
        interval = metrics.mean_interval(values)
        row[name] = values.mean()
        row[f"{name}_ci95"] = (interval[1] - interval[0]) / 2 if interval else np.nan
    folds = run_figures(predictions)
    for name in ("training_accuracy", "validation_accuracy"):
        row[name], row[f"{name}_sd"] = folds[name].mean(), folds[name].std()
    encounters = [metrics.encounter_votes(rows) for _, rows in windows.groupby("seed")]
    row["encounter_accuracy"] = metrics.summary(pd.concat(encounters))["accuracy"]
    return row | {"fit_s": folds["fit_s"].mean(), "runs": len(folds)}


def run_figures(predictions: pd.DataFrame) -> pd.DataFrame:
    """One row for each run: its accuracy by window on both sides, and its training time."""
    right = predictions["truth"] == predictions["top_label"]
    accuracy = right.groupby([predictions[key] for key in [*_RUN, "level"]]).mean().unstack()
    table = accuracy.reindex(columns=["training", "window"]).dropna(subset="window")
    table.columns = ["training_accuracy", "validation_accuracy"]
    return table.join(predictions.groupby(_RUN)["fit_s"].first()).reset_index()


def label_figures(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each cell's recall and F1 by window for each label: mean and sample deviation over runs."""
    figures = _class_figures(at_level(predictions, "window"), _RUN)[["recall", "f1"]]
    by_label = figures.groupby(["cell", "label"])
    table = by_label.mean().join(by_label.std().add_suffix("_sd"))
    return table[["recall", "recall_sd", "f1", "f1_sd"]].reset_index()


def mean_confusion(predictions: pd.DataFrame) -> pd.DataFrame:
    """One cell's confusion matrix by window: the mean over its runs, with rows that sum to 1."""
    matrix = metrics.confusion(at_level(predictions, "window"))
    return pd.DataFrame(matrix["shares"], matrix["truth"], matrix["predicted"])


def network_figures(recipe: Recipe, labels: int) -> dict[str, float]:
    """The size and cost of a recipe's network, if it is one that PyTorch builds."""
    if recipe.network.kind not in ("timm", "cetusid"):
        return {}
    parameters, gflops = pytorch().network_cost(recipe, labels)
    return {"parameters": parameters, "gflops": gflops}


def at_level(predictions: pd.DataFrame, level: str) -> pd.DataFrame:
    return predictions[predictions["level"] == level]


def _detection_figures(windows: pd.DataFrame) -> pd.DataFrame:
    """How well animals of any label are told from background, for each shuffle and seed."""
    present, detected = windows["truth"] != BACKGROUND, windows["detected"]
    flags = {
        "detection_accuracy": present == detected,
        "detection_precision": present.where(detected),
        "detection_recall": detected.where(present),
    }
    return pd.DataFrame(flags).astype(float).groupby([windows["shuffle"], windows["seed"]]).mean()


def _class_figures(windows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    parts = {key: metrics.class_figures(rows) for key, rows in windows.groupby(keys)}
    return pd.concat(parts, names=[*keys, "label"])
