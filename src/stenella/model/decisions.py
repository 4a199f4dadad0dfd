"""From scores to answers."""

from typing import NamedTuple

import numpy as np

from stenella._typing import Bools, Floats, Ints
from stenella.model.card import Card
from stenella.model.odds import expit, logit
from stenella.model.scores import Scores
from stenella.vocabulary import BACKGROUND, UNKNOWN

_SEPARATOR = " + "


class PresentLabels(NamedTuple):
    """One row for each label in each window, by window and then by falling score.

    `window` is a row of the scores, and `label` a position in the card's labels. A row that is not
    `sure` is an animal that the model cannot name.
    """

    window: Ints
    label: Ints
    sure: Bools
    score: Floats


def present_labels(scores: Scores, card: Card, *, sample_rate: int | Ints) -> PresentLabels:
    """The labels in windows that hold an animal: at least one row for each window.

    Where the labels' own scores show two or more, each has a row with its own score. Any other
    window has one row, for the likeliest label.
    """
    min_rates = np.array([label.min_sample_rate for label in card.labels])
    audible = np.broadcast_to(np.reshape(sample_rate, (-1, 1)) >= min_rates, scores.labels.shape)
    best = scores.labels.argmax(axis=1, keepdims=True)
    slope, offset = card.confidence
    share = expit(slope * logit(scores.labels.max(axis=1, keepdims=True).clip(0, 1)) + offset)
    listed = best == np.arange(len(card.labels))
    confidence = np.broadcast_to(share, listed.shape)
    sure = confidence >= np.array([label.threshold for label in card.labels])
    if card.pair_thresholds and scores.label_presence.size:
        overlapping = _overlapping(scores.label_presence, card, audible)
        several = overlapping.any(axis=1, keepdims=True)
        listed, sure = np.where(several, overlapping, listed), sure | several
        confidence = np.where(several, scores.label_presence, confidence)
    window, label = np.nonzero(listed)
    order = np.lexsort((-confidence[window, label], window))
    rows = window[order], label[order]
    return PresentLabels(*rows, (sure & audible)[rows], scores.presence[rows[0]] * confidence[rows])


def _overlapping(label_presence: Floats, card: Card, audible: Bools) -> Bools:
    """(windows, labels): the labels of each pair in which both reach their pair's thresholds."""
    reached = (label_presence[:, None] >= np.array(card.pair_thresholds)) & audible[:, None]
    pairs = reached & reached.transpose(0, 2, 1) & ~np.eye(len(card.labels), dtype=bool)
    return np.asarray(pairs.any(axis=1))


def decide(
    scores: Scores, card: Card, *, sample_rate: int | Ints, threshold: float | None = None
) -> dict[str, np.ndarray]:
    """One answer for each window or clip.

    Parameters
    ----------
    scores : Scores
        A row for each window or clip.
    card : Card
        The card of the model that made the scores.
    sample_rate : int or array of int
        The recording's, in Hz, for all rows or for each.
    threshold : float, optional
        The presence, from 0 to 1, below which a row is background. The default is the card's.

    Returns
    -------
    dict of arrays
        The columns `label, top_label, score, presence, call_type, species`. `top_label` is the
        likeliest label of the training data, and `score` its probability. `label` is the answer:
        `background` when presence is below `threshold`, and `unknown` when the model is not sure
        enough of `top_label` or a recording at `sample_rate` cannot hold it. `species` has all the
        labels present, strongest first and joined by " + ".
    """
    threshold = card.threshold if threshold is None else threshold
    found = present_labels(scores, card, sample_rate=sample_rate)
    names = np.array([label.name for label in card.labels], object)[found.label]
    strongest = np.flatnonzero(np.diff(found.window, prepend=-1))
    top_label, score = names[strongest], found.score[strongest]
    present = scores.presence >= np.float32(threshold)

    label = np.where(found.sure[strongest], top_label, UNKNOWN)
    lowest_rate = min(label.min_sample_rate for label in card.labels)
    label[~present & (sample_rate >= lowest_rate)] = BACKGROUND
    if card.background_is_label:
        empty = ~present & (scores.presence < 0.5)
        top_label[empty] = BACKGROUND
        score = np.where(empty, 1 - scores.presence, score)
    call_type, species = np.full((2, len(scores)), "", object)
    if card.call_types:
        types = np.array(card.call_types, object)
        call_type[present] = types[scores.call_types[present].argmax(axis=1)]
    named = found.sure & present[found.window]
    for window, name in zip(found.window[named], names[named], strict=True):
        species[window] += _SEPARATOR + name if species[window] else name
    return {
        "label": label,
        "top_label": top_label,
        "score": score,
        "presence": scores.presence,
        "call_type": call_type,
        "species": species,
    }
