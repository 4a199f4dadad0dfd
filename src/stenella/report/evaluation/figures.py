"""The figures that an evaluation's metrics make."""

from typing import Any

import numpy as np
import pandas as pd

from stenella.report.page import Page
from stenella.report.style import BLUE, GREY, HALF_WIDTH_IN, INK, WIDTH_IN, look, shorten

_LETTER_IN = 0.062
_MOST_NUMBERED = 26  # labels; with more, a cell has no room for its number
_CLASS_FIGURES = {"recall": "Recall", "precision": "Precision", "f1": "F1"}


def draw_confusion(page: Page, confusion: dict[str, Any]) -> None:
    """Each row is a true label, and adds up to 100%."""
    shares = 100 * np.array(confusion["shares"])
    rows, columns = ([shorten(name) for name in confusion[key]] for key in ("truth", "predicted"))
    names_in = _LETTER_IN * max(map(len, columns))
    cell_in = np.clip((WIDTH_IN - 1.1 - names_in) / len(columns), 0.11, 0.55)
    size = {
        "width_in": cell_in * len(columns) + names_in + 1.1,
        "height_in": max(cell_in * len(rows), 1.2) + 0.72 * names_in + 0.55,
    }
    with page.figure("confusion", **size) as figure:
        axes = figure.subplots()
        cells = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
        axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right")
        axes.set_yticks(range(len(rows)), rows)
        for name in axes.get_xticklabels():
            name.set_rotation_mode("anchor")
        axes.tick_params(labelsize=min(8, 55 * cell_in))
        axes.set(xlabel="Likeliest label", ylabel="True label")
        axes.spines[:].set_visible(True)
        bar = figure.colorbar(cells, label="% of true label", aspect=max(10, 1.6 * len(rows)))
        bar.outline.set_visible(False)
        numbered = np.argwhere(shares >= 0.5) if len(columns) <= _MOST_NUMBERED else ()
        for row, column in numbered:
            share = shares[row, column]
            style = {"color": "white" if share > 55 else INK, "size": min(9, 32 * cell_in)}
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", **style)


def draw_class_scores(page: Page, classes: pd.DataFrame) -> None:
    """Recall, precision and F1 of each label, the best first."""
    classes = classes.sort_values("f1", kind="stable")
    places = np.arange(len(classes))
    with page.figure("scores-by-label", height_in=0.8 + 0.19 * max(3, len(classes))) as figure:
        panels = figure.subplots(1, len(_CLASS_FIGURES))
        for axes, (key, title) in zip(panels, _CLASS_FIGURES.items(), strict=True):
            axes.barh(places, classes[key], height=0.65, color=BLUE)
            axes.set(xlim=(0, 1), ylim=(-0.7, len(classes) - 0.3), yticks=[], title=title)
            axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "0.25", "0.5", "0.75", "1"])
            axes.grid(axis="x")
        panels[0].set_yticks(places, [shorten(name) for name in classes.index])


def draw_reliability(page: Page, calibration: dict[str, Any]) -> None:
    bins = pd.DataFrame(calibration["reliability"])
    with page.figure("reliability", width_in=HALF_WIDTH_IN, height_in=2.7) as figure:
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], color=GREY, ls="--", lw=0.8)
        areas = 6 + 110 * bins["count"] / bins["count"].max()
        axes.scatter(bins["score"], bins["accuracy"], areas, BLUE, lw=0, clip_on=False, zorder=3)
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Score", ylabel="Share right")
        axes.grid()


def draw_coverage(page: Page, calibration: dict[str, Any]) -> None:
    steps = pd.DataFrame(calibration["accuracy_by_share_answered"])
    with page.figure("coverage", width_in=HALF_WIDTH_IN, height_in=2.7) as figure:
        axes = figure.subplots()
        axes.plot(steps["share"], steps["accuracy"], ms=3, clip_on=False, zorder=3, **look(0))
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Share answered, surest first", ylabel="Accuracy")
        axes.grid()


def draw_learning_curve(page: Page, curve: pd.DataFrame) -> None:
    """`curve` has `clips_per_label, accuracy, macro_f1`, and its last row is for all the clips."""
    places = np.log(curve["clips_per_label"])
    names = [*(f"{size:.0f}" for size in curve["clips_per_label"].iloc[:-1]), "all"]
    with page.figure("learning-curve", width_in=HALF_WIDTH_IN, height_in=2.2) as figure:
        axes = figure.subplots()
        for number, (key, name) in enumerate(
            {"macro_f1": "Macro-F1", "accuracy": "Accuracy"}.items()
        ):
            axes.plot(
                places, curve[key], label=name, clip_on=False, zorder=4 - number, **look(number)
            )
        axes.set_xticks(places, names)
        axes.set(ylim=(0, 1), xlabel="Training clips for each label", ylabel="Held-out score")
        axes.grid(axis="y")
        axes.legend()
