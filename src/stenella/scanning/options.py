"""The settings that turn scores into tables. None of them changes a score."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from stenella._typing import Floats
from stenella.analysis.bins import parse_bin
from stenella.analysis.encounters.false_rates import false_rate_at
from stenella.analysis.encounters.rule import DEFAULT_GAP_S, Rule
from stenella.errors import StenellaError
from stenella.model.detector import DetectorInfo

EVERY_DETECTOR = "*"
# Calls in files further apart than this do not show that the animals stayed in between.
_LONGEST_BRIDGED_CYCLE_S = 65 * 60

# One value for every detector, or values by a detector's name.
PerDetector: TypeAlias = float | Mapping[str, float] | None


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings that all detectors share. `stenella.scan` says what each means."""

    gap_minutes: float | None = None
    rule: str = "density"
    bin: str = "hour"
    skip_start_s: float = 0.0
    sample: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.skip_start_s < math.inf:
            raise StenellaError(f"`skip_start_s` must be 0 s or more, not {self.skip_start_s:g}")
        if not 0 < self.sample <= 1:
            raise StenellaError(f"`sample` is a share, above 0 and up to 1, not {self.sample:g}")
        parse_bin(self.bin)

    @property
    def gap_s(self) -> float:
        return DEFAULT_GAP_S if self.gap_minutes is None else 60 * self.gap_minutes

    def gaps_s(self, periods_s: Floats) -> Floats:
        """The gap for recorders with these duty cycles, which are NaN where there is none."""
        bridged = (self.gap_minutes is None) & (periods_s <= _LONGEST_BRIDGED_CYCLE_S)
        return np.where(bridged, np.fmax(self.gap_s, periods_s), self.gap_s)

    def encounter_rule(self, detector: DetectorInfo) -> Rule:
        return Rule(
            length_s=detector.length_s,
            hop_s=detector.hop_s,
            gap_s=self.gap_s,
            name=self.rule,
            false_rate=detector.false_rate,
            threshold=detector.threshold,
        )


def configure(
    detectors: Sequence[DetectorInfo],
    options: Options,
    *,
    threshold: PerDetector,
    false_rate: PerDetector,
) -> list[DetectorInfo]:
    """The detectors with the user's settings in place of their own, checked."""
    names = [detector.name for detector in detectors]
    thresholds = _by_name(threshold, names, "threshold")
    false_rates = _by_name(false_rate, names, "false_rate")
    configured = []
    for own in detectors:
        used = thresholds.get(own.name, own.threshold)
        if not 0 <= used <= 1:
            raise StenellaError(f"`threshold` must be from 0 to 1, not {used:g}")
        rate = false_rate_at(used, known_threshold=own.threshold, known_rate=own.false_rate)
        settings = {"threshold": used, "false_rate": false_rates.get(own.name, rate)}
        configured.append(own.model_copy(update=settings))
        options.encounter_rule(configured[-1])
    return configured


def _by_name(given: PerDetector, names: list[str], argument: str) -> dict[str, float]:
    if given is None:
        return {}
    values = dict(given) if isinstance(given, Mapping) else {EVERY_DETECTOR: given}
    if EVERY_DETECTOR in values:
        values = dict.fromkeys(names, values.pop(EVERY_DETECTOR)) | values
    for name in values:
        if name not in names:
            raise StenellaError(
                f"`{argument}`: this scan has no detector {name!r}. It has {', '.join(names)}"
            )
    return {name: float(value) for name, value in values.items()}
