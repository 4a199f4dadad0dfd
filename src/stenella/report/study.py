"""A study's report, and its summary for the terminal."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from stenella.recipe import recipe_toml
from stenella.report.page import Page
from stenella.report.recipe_prose import recipe_sentences
from stenella.report.style import BLUE, GREY, INK, ORANGE, WIDTH_IN, shorten
from stenella.report.text import bullets, paragraphs, table, wrapped
from stenella.studies.result import StudyResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_METRICS = {
    "macro_f1": "macro-F1 by clip",
    "accuracy": "accuracy by clip",
    "window_macro_f1": "macro-F1 by window",
    "window_accuracy": "accuracy by window",
}
_VERDICT_COLOURS = {"better": BLUE, "worse": ORANGE, "unclear": GREY}
_MOST_CELLS = 40  # in a figure or a table; the CSV files have them all
_MOST_MATRICES = 8
_FEW_LABELS = 8  # with more, a small matrix has no room for numbers


def describe_study(result: StudyResult) -> str:
    """The cells from best to worst, and what mattered."""
    columns = ["score", "score_low", "score_high", "from_best"]
    ranked = _ranked(result)[["cell", *columns]].round(3)
    return paragraphs(
        wrapped(_verdict(result)), table(ranked, most=_MOST_CELLS), bullets(_findings(result))
    )


def write_study_report(result: StudyResult, folder: Path) -> Path:
    page, metric = Page(folder), _METRICS[result.study.metric]
    shown = _ranked(result).head(_MOST_CELLS)
    shown = shown.assign(short=_short_names(result))
    _draw_scores(page, shown, metric[0].upper() + metric[1:])
    if len(result.differences):
        _draw_differences(page, result.differences.head(_MOST_CELLS), metric)
    pictured = shown.head(_MOST_MATRICES).sort_index()
    _draw_confusions(
        page, {row.short: result.confusions[row.cell] for row in pictured.itertuples()}
    )
    labels = result.labels.groupby("cell")
    return page.write(
        "study.html",
        study=result.study,
        summary=result.summary,
        metric=metric,
        verdict=_verdict(result),
        findings=_findings(result),
        cells=shown.sort_index().to_dict("records"),
        cell_count=len(result.results),
        categories=[name for name in _category_names(result) if f"window_f1_{name}" in shown],
        labels={cell: labels.get_group(cell).to_dict("records") for cell in shown["cell"]},
        sentences=recipe_sentences(result.best),
        recipe=recipe_toml(result.best),
    )


def _verdict(result: StudyResult) -> str:
    ranked = _ranked(result)
    best = ranked.iloc[0]
    sentence = (
        f"The best {_METRICS[result.study.metric]} is {best['score']:.3f}, by {best['cell']}."
    )
    if len(ranked) > 1:
        ties = int((~(ranked["from_best_high"].iloc[1:] < 0)).sum())
        if not ties:
            sentence += " It is clearly ahead."
        elif ties == len(ranked) - 1:
            sentence += " These data cannot tell it from any other cell."
        else:
            sentence += f" These data cannot tell it from {ties} of the other {len(ranked) - 1}."
        sentence += " The best of several scores flatters, so test its recipe on other recordings."
    return sentence


def _findings(result: StudyResult) -> list[str]:
    sentences = []
    if result.study.protocol.split == "random":
        sentences.append(
            "This split is leaky: windows of one recording are on both sides, so these scores "
            "cannot rank recipes for new recordings. Use the grouped split for that."
        )
    for row in result.differences.head(_MOST_CELLS).itertuples():
        outcome = "made no clear difference" if row.verdict == "unclear" else f"was {row.verdict}"
        interval = "" if np.isnan(row.low) else f" ({row.low:+.3f} to {row.high:+.3f})"
        sentences.append(
            f"{row.axis}: {row.level} in place of {row.against} {outcome}, "
            f"{row.difference:+.3f}{interval}."
        )
    if result.study.seeds == 1 and (result.differences["verdict"] != "unclear").any():
        sentences.append(
            "With one seed, these intervals leave out the luck of training. Check a narrow one "
            "with --seeds 3."
        )
    if guess := result.summary["no_audio"].get("sample_rate"):
        sentences.append(
            f"The sample rate alone, with no audio, scores an accuracy of {guess['accuracy']:.3f} "
            f"and a macro-F1 of {guess['macro_f1']:.3f} by clip."
        )
    if untestable := result.summary["untestable"]:
        sentences.append(f"Not tested, as they have one group each: {', '.join(untestable)}.")
    return sentences


def _ranked(result: StudyResult) -> pd.DataFrame:
    return result.results.sort_values("score", ascending=False, kind="stable")


def _short_names(result: StudyResult) -> pd.Series:
    """Cell names without the axes that have only one level."""
    results = result.results
    levels = results.iloc[:, 1 : results.columns.get_loc("score")]
    varied = levels.loc[:, levels.nunique() > 1]
    if varied.empty:
        return results["cell"]
    return varied.apply(lambda row: ", ".join(map("=".join, row.items())), axis=1)


def _category_names(result: StudyResult) -> list[str]:
    names = result.results.filter(regex="^window_f1_").columns[::2]
    return [name.removeprefix("window_f1_") for name in names]


def _draw_scores(page: Page, cells: pd.DataFrame, title: str) -> None:
    with page.figure("scores", height_in=0.7 + 0.24 * max(2, len(cells))) as figure:
        axes = figure.subplots()
        spans = cells[["score", "score_low", "score_high"]].to_numpy()
        _dots(axes, cells["short"].tolist(), spans, [BLUE] + [GREY] * (len(cells) - 1))
        axes.set_xlabel(title)


def _draw_differences(page: Page, rows: pd.DataFrame, metric: str) -> None:
    names = [f"{row.axis}: {row.level} against {row.against}" for row in rows.itertuples()]
    with page.figure("differences", height_in=0.7 + 0.24 * max(2, len(rows))) as figure:
        axes = figure.subplots()
        axes.axvline(0, color=INK, linewidth=0.7)
        colours = rows["verdict"].map(_VERDICT_COLOURS).tolist()
        _dots(axes, names, rows[["difference", "low", "high"]].to_numpy(), colours)
        axes.set_xlabel(f"Difference in {metric}")


def _dots(axes: "Axes", names: list[str], spans: np.ndarray, colours: list[str]) -> None:
    places = np.arange(len(names))
    axes.hlines(places, spans[:, 1], spans[:, 2], colours)
    axes.scatter(spans[:, 0], places, c=colours, zorder=3)
    axes.set_yticks(places, [shorten(name, 72) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="x")


def _draw_confusions(page: Page, matrices: dict[str, pd.DataFrame]) -> None:
    labels = max(len(matrix.columns) for matrix in matrices.values())
    few = labels <= _FEW_LABELS
    across = min(len(matrices), 4 if labels <= 4 else 2)
    down = math.ceil(len(matrices) / across)
    side_in = min((WIDTH_IN - 1.4) / across, 1.5 if few else 4)
    width_in, height_in = 1.4 + across * side_in, 1.0 + down * (side_in + 0.3)
    with page.figure("confusions", width_in=width_in, height_in=height_in) as figure:
        panels = figure.subplots(down, across, squeeze=False).ravel()
        for number, (axes, (name, matrix)) in enumerate(
            zip(panels, matrices.items(), strict=False)
        ):
            axes.imshow(matrix, cmap="Blues", vmin=0, vmax=1, aspect="auto")
            title = "\n".join(shorten(part, 30) for part in name.split(", "))
            axes.set_title(title, size=6.5, weight="normal")
            rows, columns = ([shorten(label, 24) for label in each] for each in matrix.axes)
            lowest = number + across >= len(matrices)
            axes.set_xticks(range(len(columns)), columns if lowest else [], rotation=90)
            axes.set_yticks(range(len(rows)), [] if number % across else rows)
            axes.tick_params(labelsize=min(7, 60 * side_in / labels))
            axes.spines[:].set_visible(True)
            for (row, column), share in np.ndenumerate(matrix if few else []):
                style = {"color": "white" if share > 0.55 else INK, "size": 7}
                axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", **style)
        for axes in panels[len(matrices) :]:
            axes.remove()
