"""What training writes on a model's card."""

from collections.abc import Iterator
from importlib.metadata import version

import numpy as np
import pandas as pd

from stenella.model import Card, Label
from stenella.model.card import USUAL_FALSE_RATE
from stenella.recipe import Recipe
from stenella.training.gate import PASSED_SHARE, Gate
from stenella.training.heads.naming import Naming
from stenella.training.heads.presence import Presence
from stenella.vocabulary import BACKGROUND

_SIMULATED_FALSE_RATE = 0.02  # real seas fool a model more often than the simulated ones it knows
_MAX_FALSE_RATE = 0.1
_POOR_RECALL = 0.5


def write_card(
    recipe: Recipe,
    labels: list[Label],
    windows: pd.DataFrame,
    *,
    presence: Presence | None,
    naming: Naming | None,
    gate: Gate | None,
    by_group: bool,
) -> Card:
    """The labels, thresholds and cautions of a model that learned from `windows`."""
    taught_background = bool((windows["label"] == BACKGROUND).any())
    nyquist_hz = recipe.windows.sample_rate / 2
    needed = np.broadcast_to(naming.thresholds if naming else 0.0, len(labels))
    recall = presence.recall if presence else {}
    finished = [
        Label(
            name=label.name,
            low_hz=min(label.low_hz, nyquist_hz / 2),
            high_hz=min(label.high_hz, nyquist_hz),
            min_sample_rate=label.min_sample_rate,
            threshold=round(float(threshold), 3),
            recall=round(recall[label.name], 2) if label.name in recall else None,
        )
        for label, threshold in zip(labels, needed, strict=True)
    ]
    least_false_rate = USUAL_FALSE_RATE if taught_background else _SIMULATED_FALSE_RATE
    false_rate = presence.false_rate if presence else 0
    return Card(
        name=recipe.name,
        labels=tuple(finished),
        threshold=presence.threshold if presence else recipe.detector.threshold,
        false_rate=round(float(np.clip(false_rate, least_false_rate, _MAX_FALSE_RATE)), 3),
        confidence=naming.confidence if naming else (1, 0),
        gate_threshold=gate.threshold if gate else 0.0,
        taught_background=taught_background,
        recipe=recipe.model_dump(mode="json"),
        fingerprints=tuple(sorted(set(windows["fingerprint"]))),
        groups=tuple(sorted(set(windows["group"]))),
        notes=tuple(_notes(recipe, recall, false_rate, gate, by_group, taught_background)),
        stenella_version=version("stenella"),
    )


def _notes(
    recipe: Recipe,
    recall: dict[str, float],
    false_rate: float,
    gate: Gate | None,
    by_group: bool,
    taught_background: bool,
) -> Iterator[str]:
    if not by_group:
        yield (
            "Most labels come from one group, so scores could not be set on other recordings "
            "and are likely too confident."
        )
    elif recipe.network.learns or recipe.head.kind == "softmax":
        yield "Its scores were not set on held-out recordings, and are likely too confident."
    if poor := [name for name, share in recall.items() if share < _POOR_RECALL]:
        yield (
            f"It misses most held-out calls of {', '.join(poor)}, so their absence from a scan "
            "means little. More groups of them would help, as would a model for fewer labels."
            if len(recall) > 1
            else "It misses most held-out calls, so absence from a scan means little."
        )
    if false_rate > _MAX_FALSE_RATE:
        yield (
            f"It takes {false_rate:.0%} of held-out background for an animal, which is enough to "
            "make false encounters. Background from more days and sites would help."
        )
    if not taught_background:
        yield (
            "The only background that it has heard is simulated. Recordings from your own site, "
            "given with --background, cut false detections."
        )
    if gate and gate.stopped:
        yield (
            f"Its first stage is {gate.name}, which passes at least {PASSED_SHARE:.0%} of each "
            f"label's held-out calls and stops {gate.stopped:.0%} of background."
        )
