"""The settings that turn scores into tables."""

from dataclasses import dataclass

from stenella.analysis.encounters import DEFAULT_FALSE_RATE, DEFAULT_GAP_S, Rule
from stenella.errors import StenellaError
from stenella.model import Model
from stenella.survey.times import parse_bin


@dataclass(frozen=True, kw_only=True)
class Options:
    """`stenella.scan` says what each means. None of them changes a score."""

    threshold: float
    gap_minutes: float | None = None
    rule: str = "density"
    false_rate: float = DEFAULT_FALSE_RATE
    bin: str = "hour"
    skip_start_s: float = 0.0
    sample: float = 1.0

    def check(self, model: Model) -> None:
        if not 0 <= self.threshold <= 1:
            raise StenellaError(f"--threshold must be from 0 to 1, not {self.threshold:g}")
        if not 0 <= self.skip_start_s < float("inf"):
            raise StenellaError(f"--skip-start must be 0 s or more, not {self.skip_start_s:g}")
        if not 0 < self.sample <= 1:
            raise StenellaError(f"--sample is a share, above 0 and up to 1, not {self.sample:g}")
        parse_bin(self.bin)
        self.encounter_rule(model)

    def encounter_rule(self, model: Model) -> Rule:
        windows = model.front_end.windows
        return Rule(
            length_s=windows.length_s,
            hop_s=windows.hop_s,
            gap_s=DEFAULT_GAP_S if self.gap_minutes is None else 60 * self.gap_minutes,
            name=self.rule,
            false_rate=self.false_rate,
        )
