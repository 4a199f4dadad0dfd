"""The outcome of a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from stenella.errors import StenellaError
from stenella.evaluation.baselines import no_audio_scores
from stenella.recipe import Recipe
from stenella.studies import tables
from stenella.studies.differences import axis_differences, cell_intervals, compare
from stenella.studies.study import Cell, Study
from stenella.vocabulary import BACKGROUND


@dataclass(frozen=True, eq=False)
class StudyResult:
    """What `study` found.

    Attributes
    ----------
    study : Study
        The settings that were run.
    results, differences, runs, labels : pandas.DataFrame
        The CSV files of the same names: a row for each cell, for each level of each axis, for each
        run, and for each label in each cell.
    confusions : dict of str to pandas.DataFrame
        Each cell's confusion matrix by window, with rows that sum to 1.
    best : Recipe
        The recipe with the highest score.
    summary : dict
        The contents of study.json.
    failures : list of (str, str)
        Each file that was left out, and why.
    """

    study: Study
    results: pd.DataFrame
    differences: pd.DataFrame
    runs: pd.DataFrame
    labels: pd.DataFrame
    confusions: dict[str, pd.DataFrame]
    best: Recipe
    summary: dict[str, Any]
    failures: list[tuple[str, str]] = field(default_factory=list)


def summarise(
    study: Study,
    cells: list[Cell],
    predictions: pd.DataFrame,
    annotations: pd.DataFrame,
    categories: Mapping[str, list[str]],
) -> StudyResult:
    """All of a study's figures. Labels that its split cannot test are in none of them."""
    untestable = study.protocol.untestable(annotations)
    predictions = predictions[~predictions["truth"].isin(untestable)]
    if tables.at_level(predictions, "clip")["cell"].nunique() < len(cells):
        raise StenellaError("nothing could be tested: no label has windows on both sides")
    comparison = compare(predictions, study.metric)
    animals = len(set(annotations["label"]) - {BACKGROUND})
    rows, confusions = [], {}
    for cell, (_, own) in zip(cells, predictions.groupby("cell"), strict=True):
        figures = tables.cell_figures(own, categories)
        rows.append(figures | tables.network_figures(cell.recipe, max(2, animals)))
        confusions[cell.name] = tables.mean_confusion(own)
    names = pd.Series([cell.name for cell in cells], name="cell")
    levels = pd.DataFrame([cell.levels for cell in cells])
    figures = cell_intervals(comparison).join(pd.DataFrame(rows))
    levels = levels.rename(columns=lambda axis: f"{axis} " if axis in [*figures, "cell"] else axis)
    best = cells[comparison.scores.argmax()]
    summary = {
        "best": best.name,
        "groups": comparison.groups,
        "untestable": untestable,
        "no_audio": no_audio_scores(annotations, study.protocol),
    }

    def named(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(cell=table["cell"].map(names))

    return StudyResult(
        study,
        pd.concat([names, levels, figures], axis=1),
        axis_differences(comparison, cells),
        named(tables.run_figures(predictions)),
        named(tables.label_figures(predictions)),
        confusions,
        best.recipe,
        summary,
    )
