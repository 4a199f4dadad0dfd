"""A model's description of itself: its labels, thresholds and origin."""

from typing import Any, Self

from pydantic import Field, model_validator

from stenella.features import Settings

USUAL_FALSE_RATE = 0.005


class Label(Settings):
    """A label, its band, and how sure the model must be to answer with it.

    Attributes
    ----------
    name : str
        As it appears in tables.
    low_hz, high_hz : float
        The band of its calls, in Hz.
    min_sample_rate : int
        In Hz. A recording at a lower rate cannot hold its calls, and adds no effort for it.
    threshold : float
        The probability, from 0 to 1, below which the answer is `unknown` and not this label.
    recall : float or None
        The share of its held-out calls that were detected in training, if that was measured.
    """

    name: str = Field(min_length=1)
    low_hz: float = Field(ge=0)
    high_hz: float = Field(gt=0)
    min_sample_rate: int = Field(ge=0)
    threshold: float = Field(0.0, ge=0, le=1)
    recall: float | None = None


class Card(Settings):
    """A model's labels, thresholds and origin.

    Attributes
    ----------
    name, description : str
        Scans and reports call the model by its name.
    labels : tuple of Label
        In the order of the model's scores.
    call_types : tuple of str
        The kinds of call that it tells apart, if any.
    threshold : float
        The presence, from 0 to 1, that makes a window a detection.
    first_stage_threshold : float
        The first stage's presence below which the main stage is not run.
    false_rate : float
        The share of background windows that a scan should expect to be detected.
    confidence : (float, float)
        The slope and offset that turn the log-odds of the likeliest label into the log-odds that
        it is right.
    background_is_label : bool
        Whether `background` was a label of the training data.
    recipe : dict
        A record of how the model was made. Running the model does not read it.
    audio_hashes : tuple of str
        A hash of the samples of each training recording.
    groups : tuple of str
        The names of the groups in the training data.
    left_out : tuple of str
        The training files that could not be read.
    notes : tuple of str
        Warnings and remarks for the user.
    stenella_version : str
        The version that trained it.
    pair_thresholds : tuple of tuples of float
        At [a][b], the score of its own that label b needs in order to count beside label a. Two
        labels are both present if each reaches its threshold. Empty unless the model is
        multi-label.
    """

    name: str
    description: str = ""
    labels: tuple[Label, ...] = Field(min_length=1)
    call_types: tuple[str, ...] = ()
    threshold: float = Field(0.5, ge=0, le=1)
    first_stage_threshold: float = Field(0.0, ge=0, le=1)
    false_rate: float = Field(USUAL_FALSE_RATE, ge=1e-6, le=0.2)
    confidence: tuple[float, float] = (1.0, 0.0)
    background_is_label: bool = False
    recipe: dict[str, Any] = Field(default_factory=dict)
    audio_hashes: tuple[str, ...] = ()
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
