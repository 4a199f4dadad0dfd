"""The Detector interface: anything that turns audio into boxes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from stenella._typing import Bools, Floats
from stenella.audio import Sound
from stenella.features import Settings
from stenella.model.card import Label
from stenella.scope import Scope
from stenella.vocabulary import BROAD_LABELS


class DetectorInfo(Settings):
    """All that a scan's tables need to know of a detector.

    Attributes
    ----------
    name : str
        What the tables and the `threshold` argument call it.
    digest : str
        A hash of all that decides its scores, which are stored under it.
    labels : tuple of Label
        Each with its band in Hz, and the lowest sample rate that can hear it.
    call_types : tuple of str
    threshold : float
        The presence that makes a box a detection.
    false_rate : float
        The share of background windows that may be false detections.
    length_s, hop_s : float
        The length of its windows, and the step between them, in seconds.
    windowed : bool
        Whether its boxes are windows, of which one call fills several, and not single calls.
    multi_label : bool
        Whether each label has its own score, so that several can be present at once.
    description : str
    recipe : dict
        How it was trained, if by a recipe.
    training_recordings : int
        How many real recordings it learned from.
    notes : tuple of str
        What it says of itself.
    warnings : tuple of str
        Those of its notes that should make a reader doubt its results.
    earlier : bool
        Whether it ran only in an earlier scan, whose reviewed calls have been restored.
    """

    name: str
    digest: str
    labels: tuple[Label, ...]
    call_types: tuple[str, ...]
    threshold: float
    false_rate: float
    length_s: float
    hop_s: float
    windowed: bool
    multi_label: bool
    description: str
    recipe: dict[str, Any]
    training_recordings: int
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    earlier: bool = False

    @property
    def label_names(self) -> list[str]:
        return [label.name for label in self.labels]

    @property
    def min_sample_rate(self) -> int:
        """Slower recordings can hear none of its labels."""
        return min(label.min_sample_rate for label in self.labels)

    @property
    def finds_several_species(self) -> bool:
        return len(self.labels) > 1 or self.labels[0].name in BROAD_LABELS

    @property
    def band_hz(self) -> tuple[float, float]:
        """The band that holds all its labels."""
        return _band_hz(self.labels)

    @property
    def scopes(self) -> list[Scope]:
        """Its labels in the sets that share encounters, from the lowest band to the highest.

        Labels with scores of their own are kept apart wherever their bands are.
        """
        sets: list[list[Label]] = []
        for label in sorted(self.labels, key=lambda label: label.low_hz):
            if not sets or (self.multi_label and label.low_hz >= _band_hz(sets[-1])[1]):
                sets.append([])
            sets[-1].append(label)
        return [
            Scope(
                tuple(sorted(label.name for label in own)),
                *_band_hz(own),
                bands_hz=tuple((label.low_hz, label.high_hz) for label in own),
            )
            for own in sets
        ]


def scopes_of(detectors: Iterable[DetectorInfo]) -> dict[tuple[str, str], Scope]:
    """The scope of each label of a scan, by the names of its detector and itself."""
    detectors = list(detectors)
    own = [(detector.name, scope) for detector in detectors for scope in detector.scopes]
    labels = {label for one in detectors if not one.earlier for label in one.label_names}
    return {
        (name, label): replace(scope, other_labels=tuple(sorted(labels.difference(scope.labels))))
        for name, scope in own
        for label in scope.labels
    }


@dataclass(frozen=True, eq=False)
class Block:
    """One channel of the stretch of a recording in which a detector is to find boxes.

    Attributes
    ----------
    sound : Sound
        The stretch and the detector's context, at the recording's rate or a step below it.
    first_s, end_s : int
        The boxes that start in these seconds belong to this block.
    duration_s : float
        The length of the whole recording.
    sample_rate : int
        The recording's own rate, in Hz.
    usable : callable
        Takes the starts and ends of spans in seconds, and says which of them hold real sound.
    """

    sound: Sound
    first_s: int
    end_s: int
    duration_s: float
    sample_rate: int
    usable: Callable[[Floats, Floats], Bools]


class Detector(Protocol):
    """What a scan runs. It must be picklable, since it travels to the workers."""

    @property
    def info(self) -> DetectorInfo: ...

    @property
    def sample_rate(self) -> int:
        """The highest rate at which it works, in Hz. Faster recordings are stepped down for it."""

    def context_s(self, sample_rate: int) -> tuple[int, int]:
        """The seconds of sound at this rate that it needs before and after a block."""

    def detect(self, block: Block, *, floor: float) -> NDArray[np.void]:
        """The block's boxes whose presence is `floor` or more, as `schema.BOX` without channels."""

    def save(self, path: Path) -> None:
        """Write a file from which it can be loaded again."""


def _band_hz(labels: Iterable[Label]) -> tuple[float, float]:
    lows, highs = zip(*((label.low_hz, label.high_hz) for label in labels), strict=True)
    return min(lows), max(highs)
