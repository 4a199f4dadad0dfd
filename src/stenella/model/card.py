"""What a model says about itself: its labels, thresholds and origin."""

from typing import Any, Self

from pydantic import Field, model_validator

from stenella.features import Settings

USUAL_FALSE_RATE = 0.005


class Label(Settings):
    """A label, its band, and how sure the model must be to answer with it.

    Recordings below `min_sample_rate` cannot hear the label, and add no effort for it. `recall` is
    the share of its held-out calls that were detected in training.
    """

    name: str = Field(min_length=1)
    low_hz: float = Field(ge=0)
    high_hz: float = Field(gt=0)
    min_sample_rate: int = Field(ge=0)
    threshold: float = Field(0.0, ge=0, le=1)
    recall: float | None = None


class Card(Settings):
    """A model's labels, thresholds and origin.

    Attributes:
        threshold: The presence that makes a window a detection.
        gate_threshold: The first stage's presence below which the second does not listen.
        false_rate: The share of background windows that a scan should expect to be detected.
        confidence: The slope and offset from the log-odds of the best label's share to those of
            its being right.
        taught_background: Whether `background` was a label of the training data.
        recipe: A record of how the model was made; running it does not read this.
        groups: The names of the groups that it learned from.
        left_out: The training files that could not be read.
    """

    name: str
    description: str = ""
    labels: tuple[Label, ...] = Field(min_length=1)
    call_types: tuple[str, ...] = ()
    threshold: float = Field(0.5, ge=0, le=1)
    gate_threshold: float = Field(0.0, ge=0, le=1)
    false_rate: float = Field(USUAL_FALSE_RATE, ge=1e-6, le=0.2)
    confidence: tuple[float, float] = (1.0, 0.0)
    taught_background: bool = False
    recipe: dict[str, Any] = Field(default_factory=dict)
    fingerprints: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    stenella_version: str = ""
    pair_thresholds: tuple[tuple[float, ...], ...] = ()

    @model_validator(mode="after")
    def _check_pairs(self) -> Self:
        sizes = {len(self.pair_thresholds), *map(len, self.pair_thresholds)}
        if self.pair_thresholds and sizes != {len(self.labels)}:
            raise ValueError("pair_thresholds needs a row and a column for each label")
        return self
