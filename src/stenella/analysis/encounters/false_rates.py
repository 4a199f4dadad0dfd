"""How the share of false detections changes with the threshold.

Presence is a probability, so background reaches ten times the odds at most a tenth as often. One
measured false rate therefore gives the rate at any threshold.
"""

from collections.abc import Iterator

import numpy as np

MIN_FALSE_RATE = 1e-4  # real seas hold sounds that fool a detector however sure it is
MAX_FALSE_RATE = 0.2
_STEP = 10
_CERTAINTY = 1e-7  # float32 cannot tell scores closer than this to 0 or 1


def false_rate_at(threshold: float, *, known_threshold: float, known_rate: float) -> float:
    """The false rate at `threshold`, for a detector that has `known_rate` at `known_threshold`."""
    rate = known_rate * (_odds(known_threshold) / _odds(threshold))
    return float(np.clip(rate, min(known_rate, MIN_FALSE_RATE), MAX_FALSE_RATE))


def stricter_thresholds(threshold: float, false_rate: float) -> Iterator[tuple[float, float]]:
    """Higher thresholds with their false rates, each a tenth of the last, down to the lowest."""
    odds = _odds(threshold)
    while false_rate > MIN_FALSE_RATE:
        step = min(_STEP, false_rate / MIN_FALSE_RATE)
        odds, false_rate = odds * step, max(false_rate / _STEP, MIN_FALSE_RATE)
        yield odds / (1 + odds), false_rate


def _odds(probability: float) -> float:
    probability = min(max(probability, _CERTAINTY), 1 - _CERTAINTY)
    return probability / (1 - probability)
