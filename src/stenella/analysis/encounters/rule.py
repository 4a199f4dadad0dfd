"""From one recorder's detections to encounters. Pure functions of arrays."""

from dataclasses import dataclass

import numpy as np

from stenella._typing import Bools, Floats, Ints
from stenella.analysis.encounters.bouts import (
    count_fillable,
    fewest_to_fill,
    fills_recording,
    find_bouts,
    separate,
    slot_hops,
)
from stenella.analysis.encounters.false_rates import MAX_FALSE_RATE, stricter_thresholds
from stenella.errors import StenellaError
from stenella.intervals import merge_spans
from stenella.model.card import USUAL_FALSE_RATE

RULES = ("density", "cetusid")
DEFAULT_GAP_S = 900.0
DEFAULT_FALSE_RATE = USUAL_FALSE_RATE
_FALSE_RATES = (1e-6, MAX_FALSE_RATE)


@dataclass(frozen=True, kw_only=True)
class Rule:
    """How detections make encounters.

    Attributes
    ----------
    length_s, hop_s : float
        The length of the detector's windows, and the step between them, in seconds.
    gap_s : float
        The silence that ends an encounter, in seconds.
    name : str
        `density` wants more separate detections in a row than false ones would give. `cetusid` is
        the rule of Frainer et al. (2023): any two detections within the gap.
    false_rate : float
        The share of windows that may be false detections without making an encounter.
    threshold : float
        The presence at which `false_rate` holds.
    """

    length_s: float
    hop_s: float
    gap_s: float = DEFAULT_GAP_S
    name: str = "density"
    false_rate: float = DEFAULT_FALSE_RATE
    threshold: float = 0.5

    def __post_init__(self) -> None:
        low, high = _FALSE_RATES
        if self.name not in RULES:
            raise StenellaError(f"`rule` must be {' or '.join(RULES)}, not {self.name!r}")
        if not 0 <= self.gap_s < np.inf:
            raise StenellaError(f"`gap_minutes` must be 0 or more, not {self.gap_s / 60:g}")
        if not low <= self.false_rate <= high:
            raise StenellaError(f"`false_rate` must be from {low:g} to {high:g}")

    @property
    def slot(self) -> int:
        return slot_hops(self.length_s, self.hop_s)

    def windows_in(self, lengths_s: Floats) -> Floats:
        return (lengths_s - self.length_s) / self.hop_s + 1


def find_encounters(
    starts_s: Floats,
    effort_s: Floats,
    rule: Rule,
    *,
    channels: Ints | None = None,
    presence: Floats | None = None,
) -> Ints:
    """Group one recorder's detections into encounters.

    Parameters
    ----------
    starts_s : ndarray, shape (detections,)
        When the detections start, rising, in seconds on the recorder's clock.
    effort_s : ndarray, shape (stretches, 2)
        The start and end of each recorded stretch on that clock, rising and not overlapping.
    rule : Rule
        The windows' length and hop, the gap and the false rate.
    channels : ndarray, shape (detections,), optional
        Each detection's channel. Evidence on one channel does not add to another's.
    presence : ndarray, shape (detections,), optional
        Each detection's presence. Sure detections are seldom false, so fewer of them will do.

    Returns
    -------
    ndarray, shape (detections,)
        Each detection's encounter, counted from 0, or -1 if it is in none.
    """
    starts_s = np.asarray(starts_s, float)
    member, founder = np.ones((2, len(starts_s)), bool)
    if rule.name == "density":
        channels = np.ones(len(starts_s), int) if channels is None else channels
        stretches = merge_spans(np.asarray(effort_s, float), within_s=rule.length_s)
        for channel in np.unique(channels):
            own = channels == channel
            member[own], founder[own] = _in_bouts(starts_s[own], stretches, rule, rule.false_rate)
            for threshold, false_rate in stricter_thresholds(rule.threshold, rule.false_rate):
                if presence is not None and (sure := own & (presence >= threshold)).any():
                    bouts = _in_bouts(starts_s[sure], stretches, rule, false_rate)
                    member[sure] |= bouts[0]
                    founder[sure] |= bouts[1]
    if not member.any():
        return np.full(len(starts_s), -1)

    times_s = starts_s[member]
    groups = np.cumsum(np.diff(times_s, prepend=-np.inf) > rule.gap_s + rule.length_s) - 1
    firsts = times_s[np.flatnonzero(np.diff(groups, prepend=-1))]
    lasts = times_s[np.flatnonzero(np.diff(groups, append=-1))]
    real = (np.bincount(groups, founder[member]) > 0) & (lasts > firsts)
    # Every detection between an encounter's first and last belongs to it.
    begun = np.searchsorted(firsts[real], starts_s, "right")
    return np.where(begun > np.searchsorted(lasts[real], starts_s), begun - 1, -1)


def recorded_s(times_s: Floats, effort_s: Floats) -> Floats:
    """How much had been recorded by each time."""
    lengths_s = effort_s[:, 1] - effort_s[:, 0]
    span = np.maximum(0, np.searchsorted(effort_s[:, 0], times_s, "right") - 1)
    before_s = (np.cumsum(lengths_s) - lengths_s)[span]
    return before_s + np.clip(times_s - effort_s[span, 0], 0, lengths_s[span])


def _in_bouts(
    starts_s: Floats, stretches: Floats, rule: Rule, false_rate: float
) -> tuple[Bools, Bools]:
    """For the windows of one channel: whether each is in a bout, and in a founding one."""
    picked = separate((starts_s - starts_s[0]) / rule.hop_s, rule.slot)
    times_s = starts_s[picked]
    member, founder = find_bouts(
        recorded_s(times_s, stretches) / rule.hop_s,
        times_s,
        slot=rule.slot,
        hop_s=rule.hop_s,
        gap_s=rule.gap_s + rule.length_s + rule.slot * rule.hop_s,
        false_rate=false_rate,
    )
    stretch = np.maximum(0, np.searchsorted(stretches[:, 0], starts_s, "right") - 1)
    possible = rule.windows_in(stretches[:, 1] - stretches[:, 0])
    fewest = fewest_to_fill(count_fillable(possible, rule.slot), rule.false_rate)
    counts = (np.bincount(part, minlength=len(stretches)) for part in (stretch, stretch[picked]))
    full = fills_recording(next(counts), next(counts), possible, fewest=fewest)[stretch]
    owner = np.cumsum(picked) - 1
    founder = founder[owner] | full
    return member[owner] | (full & ~np.isin(stretch, stretch[member[owner]])), founder
