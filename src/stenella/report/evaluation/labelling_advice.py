"""Reading the learning curve: will more labelling pay?"""

from typing import Any

import numpy as np
import pandas as pd

from stenella.text import counted

_NEAR_PERFECT = 0.95
_WORTHWHILE = 0.03  # of macro-F1, for twice the clips
_APART = 1.5  # a size that is nearer than this factor to all the clips tells nothing new


def learning_curve(metrics: dict[str, Any]) -> pd.DataFrame:
    """The measured sizes, and last the whole training side, at its median clips for each label."""
    folds = len({fold["fold"] for fold in metrics["folds"]})
    tested = np.median([figures["count"] for figures in metrics["per_class"].values()])
    trained = max(1.0, tested * (1 - 1 / folds))
    sizes = [row for row in metrics["learning_curve"] if _APART * row["clips_per_label"] <= trained]
    whole = {key: metrics[key] for key in ("accuracy", "macro_f1")}
    return pd.DataFrame([*sizes, {"clips_per_label": trained, **whole}])


def advice(curve: pd.DataFrame) -> tuple[str, str]:
    """An answer in a few words, and the reason for it."""
    whole = curve.iloc[-1]
    if len(curve) < 2:
        return "It is too early to tell.", "There are too few clips for each label to draw a curve."
    last = curve.iloc[-2]
    doublings = np.log2(whole["clips_per_label"] / last["clips_per_label"])
    gain = (whole["macro_f1"] - last["macro_f1"]) / doublings
    facts = (
        f"Macro-F1 is {last['macro_f1']:.2f} with {counted(int(last['clips_per_label']), 'clip')} "
        f"for each label, and {whole['macro_f1']:.2f} with all of them (typically "
        f"{whole['clips_per_label']:,.0f})."
    )
    if whole["macro_f1"] >= _NEAR_PERFECT:
        course = "is still rising, but is" if gain >= _WORTHWHILE else "has levelled off"
        return (
            f"The curve {course} near the top.",
            f"{facts} Label other days, sites and recorders next, since this score holds only for "
            "recordings like these.",
        )
    if gain >= _WORTHWHILE:
        return "More labelling should pay.", f"{facts} That is {gain:.2f} for each doubling."
    return (
        "More clips from the same recordings will add little.",
        f"{facts} The curve has levelled off, so spend the effort on other days, sites and "
        "recorders, and on checking the labels that are confused.",
    )
