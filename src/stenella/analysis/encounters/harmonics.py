"""The harmonics of a loud caller, which a model may take for a higher one that calls with it."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from stenella._typing import Bools
from stenella.analysis.encounters.rule import Rule, find_encounters
from stenella.model.detector import DetectorInfo

_HIGHEST_HARMONIC = 4
_FALSE_RATE = 0.05  # allowed for in the windows of a lower caller, however sure the model is
_WINDOW = ["file_id", "channel", "start_s"]


def find_harmonics(
    boxes: pd.DataFrame, effort: pd.DataFrame, detector: DetectorInfo, rule: Rule
) -> Bools:
    """Which of one detector's placed `boxes` may be only the harmonics of another label.

    They share their window with that label, and are too few to show a second animal.
    """
    harmonic = np.zeros(len(boxes), bool)
    rule = replace(rule, false_rate=max(rule.false_rate, _FALSE_RATE))
    for lower, higher in combinations(detector.scopes, 2):
        if higher.low_hz >= _HIGHEST_HARMONIC * lower.high_hz:
            continue
        below, above = (
            np.isin(detector.label_names, scope.labels)[boxes["top_label"]]
            for scope in (lower, higher)
        )
        windows = boxes.groupby(_WINDOW).ngroup().to_numpy()
        shared, rows = np.isin(windows, windows[below]), np.flatnonzero(above & boxes["counted"])
        for timeline, part in boxes.iloc[rows].groupby("timeline").indices.items():
            own = boxes.iloc[rows[part]]
            effort_s = effort.loc[effort["timeline"] == timeline, ["from_s", "to_s"]].to_numpy()
            found = find_encounters(
                own["time_s"], effort_s, rule, channels=own["channel"].to_numpy()
            )
            harmonic[rows[part]] |= shared[rows[part]] & (found < 0)
    return harmonic
