"""Naming an encounter from the labels of its windows."""

import numpy as np

from stenella._typing import Floats, Ints
from stenella.analysis.encounters.rule import Rule

_BYSTANDER = 0.25  # what a window of a third label, or an unknown one, counts against a label
_ODDS = 20  # against scattered mistakes passing for a label's own stretch
_LEAST_SUPPORT = 0.25  # half of the chance that names a single window
_ABOVE_GUESSING = 0.1
_EVEN_SHARE = 0.4
_EVEN_DETECTIONS = 10


def vote(labels: Ints, rule: Rule, *, weights: Floats | None = None) -> list[int]:
    """Name an encounter from the labels of its windows.

    Parameters
    ----------
    labels : ndarray, shape (windows,)
        Each window's label as a number from 0, in order of time, with -1 for `unknown`.
    rule : Rule
        The rule that found the encounter. `cetusid` takes the plain majority.
    weights : ndarray, shape (windows,), optional
        Each window's vote, which is less than 1 where channels share a time.

    Returns
    -------
    list of int
        The labels that it holds, strongest first: none if it is unknown, several if mixed.
    """
    weights = np.ones(len(labels)) if weights is None else weights
    totals = np.bincount(labels + 1, weights, minlength=2)
    ranked = [int(label) for label in np.argsort(-totals[1:], kind="stable") if totals[label + 1]]
    if not ranked:
        return []
    leader, *others = ranked
    outvoted = totals[0] > totals[leader + 1]
    if rule.name == "cetusid":
        return [] if outvoted else [leader]
    detections = weights / rule.slot  # overlapping windows make the same mistake together
    if outvoted and not _has_own_evidence(leader, -1, labels, detections):
        return []
    return [leader, *(one for one in others if _has_own_evidence(one, leader, labels, detections))]


def pooled_vote(top_labels: Ints, chances: Floats, *, labels: int) -> list[int]:
    """The label that doubtful windows agree on, if there is one.

    `chances` are those of each window's `top_labels` being right. Windows of one encounter make the
    same mistakes, so their number is no evidence: only their agreement is.
    """
    support = np.bincount(top_labels, chances) / len(chances)
    leader = int(support.argmax())
    needed = max(support.sum() / 2, _LEAST_SUPPORT, 1 / labels + _ABOVE_GUESSING)
    return [leader] if support[leader] > needed else []


def _has_own_evidence(label: int, rival: int, labels: Ints, detections: Floats) -> bool:
    """Whether `label` has a stretch to itself, or keeps up with `rival` throughout.

    Mistakes that are at most half as common as the rival's windows gain a lead of n on it with a
    chance of one in 2 ** n, from each of their detections.
    """
    own = labels == label
    total = detections[own].sum()
    if total >= max(_EVEN_DETECTIONS, _EVEN_SHARE * detections.sum()):
        return True
    needed = np.log2(_ODDS * max(total, 1))
    if total < needed:
        return False
    lead = np.cumsum(detections * np.where(own, 1, np.where(labels == rival, -1, -_BYSTANDER)))
    return bool((lead - np.minimum.accumulate(np.minimum(lead, 0))).max() >= needed)
