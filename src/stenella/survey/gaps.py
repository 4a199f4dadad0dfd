"""The pauses in a recorder's timeline: its duty cycle, and the gaps and overlaps beyond that."""

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.survey.times import to_text

SLACK_S = 2.0  # clocks that give whole seconds misplace back-to-back files by this much
_CYCLE_TOLERANCE = 0.02  # of the period


def duty_cycle(starts_s: Floats, ends_s: Floats) -> tuple[float, float]:
    """The seconds on and the period of recordings sorted by start, or NaNs if there is no cycle."""
    ends_s = np.maximum.accumulate(ends_s)
    after_pause = np.flatnonzero(starts_s[1:] - ends_s[:-1] > SLACK_S) + 1
    ons_s, offs_s = starts_s[np.r_[0, after_pause]], ends_s[np.r_[after_pause - 1, -1]]
    steps_s = np.diff(ons_s)
    if len(steps_s) >= 2:
        period_s = float(np.quantile(steps_s, 0.5, method="lower"))
        regular = np.abs(steps_s - period_s) <= max(SLACK_S, _CYCLE_TOLERANCE * period_s)
        # A continuous recorder with a few irregular pauses has no cycle.
        if regular.sum() >= max(2, len(steps_s) / 2):
            return float(np.median(offs_s - ons_s)), period_s
    return np.nan, np.nan


def list_gaps(spans: pd.DataFrame, timelines: pd.DataFrame, files: pd.Series) -> pd.DataFrame:
    """The overlaps, and the pauses that a duty cycle does not explain, each before its `file`."""
    reached_s = spans.groupby("timeline")["to_s"].cummax().groupby(spans["timeline"]).shift()
    pause_s = spans["from_s"] - reached_s
    cycle = timelines.loc[spans["timeline"]].reset_index()
    # A pause is a gap once the next recording is more than half a period late.
    allowed_s = (1.5 * cycle["period_s"] - cycle["on_s"]).fillna(SLACK_S)
    unexpected = (pause_s > allowed_s) | (pause_s < -SLACK_S)
    rows, reached_s, overlap = spans[unexpected], reached_s[unexpected], pause_s[unexpected] < 0
    start_s = np.minimum(rows["from_s"], reached_s)
    end_s = np.minimum(reached_s, rows["to_s"]).where(overlap, rows["from_s"])
    gaps = rows[["site", "recorder"]].assign(
        kind=np.where(overlap, "overlap", "gap"),
        start_time=to_text(start_s, rows["clock"]),
        end_time=to_text(end_s, rows["clock"]),
        duration_s=(end_s - start_s).round(3),
        file=files.loc[rows["file_id"]].to_numpy(),
    )
    return gaps.reset_index(drop=True)
