"""What training writes on a model's card."""

from collections.abc import Iterator
from importlib.metadata import version

import numpy as np
import pandas as pd

from stenella.model import Card, Label
from stenella.model.card import USUAL_FALSE_RATE
from stenella.recipe import Recipe
from stenella.training.first_stage import PASSED_SHARE, FirstStage
from stenella.training.heads.classifier import Classifier
from stenella.training.heads.cross_fit import mostly_one
from stenella.training.heads.presence import Presence
from stenella.vocabulary import BACKGROUND

# Models of two to five labels trained without background detect 0 to 4% of SanctSound windows.
_SIMULATED_FALSE_RATE = 0.02
_MAX_FALSE_RATE = 0.1
_POOR_RECALL = 0.5
_LABEL_THRESHOLD = 0.5  # a label is the answer when it is more likely right than wrong


def write_card(
    recipe: Recipe,
    labels: list[Label],
    windows: pd.DataFrame,
    *,
    presence: Presence | None,
    classifier: Classifier | None,
    first_stage: FirstStage | None,
    by_group: bool,
) -> Card:
    """The labels, thresholds and notes of a model that learned from `windows`."""
    quiet_groups = windows.loc[windows["label"] == BACKGROUND, "group"]
    nyquist_hz = recipe.windows.sample_rate / 2
    recall = presence.recall if presence else {}
    finished = [
        Label(
            name=label.name,
            low_hz=min(label.low_hz, nyquist_hz / 2),
            high_hz=min(label.high_hz, nyquist_hz),
            min_sample_rate=label.min_sample_rate,
            threshold=_LABEL_THRESHOLD if classifier else 0.0,
            recall=round(recall[label.name], 2) if label.name in recall else None,
        )
        for label in labels
    ]
    least_false_rate = USUAL_FALSE_RATE if len(quiet_groups) else _SIMULATED_FALSE_RATE
    false_rate = presence.false_rate if presence else 0
    return Card(
        name=recipe.name,
        labels=tuple(finished),
        threshold=presence.threshold if presence else recipe.detector.threshold,
        false_rate=round(float(np.clip(false_rate, least_false_rate, _MAX_FALSE_RATE)), 3),
        confidence=classifier.confidence if classifier else (1, 0),
        first_stage_threshold=first_stage.threshold if first_stage else 0.0,
        background_is_label=not quiet_groups.empty,
        recipe=recipe.model_dump(mode="json"),
        audio_hashes=tuple(sorted(set(windows["audio_hash"]))),
        groups=tuple(sorted(set(windows["group"]))),
        notes=tuple(_notes(recipe, recall, false_rate, first_stage, by_group, quiet_groups)),
        stenella_version=version("stenella"),
    )


def _notes(
    recipe: Recipe,
    recall: dict[str, float],
    false_rate: float,
    first_stage: FirstStage | None,
    by_group: bool,
    quiet_groups: pd.Series,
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
    if quiet_groups.empty:
        yield (
            "It was trained on simulated background only. Recordings from your own site, "
            "given with --background, cut false detections."
        )
    elif by_group and mostly_one(quiet_groups):
        yield (
            "Most of its background comes from one group, so other days and sites may give more "
            "false detections than it allows for. Background from more of them would help."
        )
    if first_stage and first_stage.stopped:
        yield (
            f"Its first stage is {first_stage.name}, which passes at least {PASSED_SHARE:.0%} "
            f"of each label's held-out calls and stops {first_stage.stopped:.0%} of background."
        )
