"""From scores to answers."""

from typing import NamedTuple

import numpy as np

from stenella._typing import Bools, Floats, Ints
from stenella.model.card import Card
from stenella.model.odds import expit, logit
from stenella.model.scores import Scores
from stenella.vocabulary import BACKGROUND, UNKNOWN


def decide(
    scores: Scores, card: Card, *, sample_rate: int | Ints, threshold: float | None = None
) -> dict[str, np.ndarray]:
    """Columns with a row for each row of `scores`: `label, top_label, score, presence, call_type`.

    `top_label` is the likeliest label of the training data, and `score` its probability. `label` is
    the answer: `background` when presence is below `threshold`, and `unknown` when the model is not
    sure enough of `top_label`, or when a recording at `sample_rate` could not have heard it.
    """
    threshold = card.threshold if threshold is None else threshold
    best = scores.labels.argmax(axis=1)
    slope, offset = card.confidence
    share = expit(slope * logit(scores.labels.max(axis=1).clip(0, 1)) + offset)
    top_label = np.array([label.name for label in card.labels], object)[best]
    min_rates = np.array([label.min_sample_rate for label in card.labels])
    sure = share >= np.array([label.threshold for label in card.labels])[best]
    present = scores.presence >= np.float32(threshold)

    label = np.where(sure & (sample_rate >= min_rates[best]), top_label, UNKNOWN)
    label[~present & (sample_rate >= min_rates.min())] = BACKGROUND
    score = scores.presence * share
    if card.taught_background:
        empty = ~present & (scores.presence < 0.5)
        top_label[empty] = BACKGROUND
        score = np.where(empty, 1 - scores.presence, score)
    call_type = np.full(len(scores), "", object)
    if card.call_types:
        names = np.array(card.call_types, object)
        call_type[present] = names[scores.call_types[present].argmax(axis=1)]
    return {
        "label": label,
        "top_label": top_label,
        "score": score,
        "presence": scores.presence,
        "call_type": call_type,
    }


class PresentLabels(NamedTuple):
    """One row for each label in each window, by window and then by falling score.

    `window` is a row of the scores, and `label` a position in the card's labels. A row that is not
    `sure` is an animal that the model cannot name.
    """

    window: Ints
    label: Ints
    sure: Bools
    score: Floats


def present_labels(scores: Scores, card: Card, *, sample_rate: int) -> PresentLabels:
    """The labels in windows that hold an animal: at least one row for each window."""
    answers = decide(scores, card, sample_rate=sample_rate, threshold=0)
    best = scores.labels.argmax(axis=1)
    return PresentLabels(
        np.arange(len(scores)), best, answers["label"] != UNKNOWN, answers["score"]
    )
