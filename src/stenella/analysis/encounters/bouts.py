"""Telling bouts of calling from stray false windows.

One false event fires a few overlapping windows, so only *separate* detections are evidence. They
are chained when they follow within a *link*, and a chain is a bout if it is longer than chance
would make it. Several link lengths are tried: a few calls in quick succession are as convincing as
many slow ones. All distances are in hops of recorded time, so duty cycles need no special case.
"""

import math
from collections.abc import Iterator

import numpy as np

from stenella._typing import Bools, Floats, Ints

_CERTAIN = 3e-4  # chance bouts a day, for each link, that could found an encounter
_LIKELY = 0.05  # likewise for bouts that may only join one
_BESIDE = 0.002  # the chance, for each link, that strays prolong a bout that they lie beside
_BESIDE_SLOTS = 8  # over longer links, a rare mistake of that kind would add minutes
_LOOSEST_LINK = 0.5  # the chance of a stray within a link; beyond this, strays chain easily
_REACH_SLOTS = 4  # a bout takes in detections that are this near, however tight its own link
_EDGE_SPACINGS = 4
_MIN_BOUT = 3
_NEARLY_ALL = 0.75
_FILLED_BY_CHANCE = 0.0025  # roughly, that two false events fill any short recording of a scan
_EPSILON = 0.25  # of a hop: window starts snap to frames, so they are not exactly a hop apart


def slot_hops(length_s: float, hop_s: float) -> int:
    """How many hops apart two windows must start for one brief event not to fire both."""
    return math.ceil(length_s / hop_s - 1e-9) + 1


def separate(hops: Floats, slot: int) -> Bools:
    """From rising `hops`, pick the first and then each next one that is at least `slot` later."""
    count = len(hops)
    jump = np.append(np.searchsorted(hops, hops + slot - _EPSILON), count)
    picked = np.append(np.diff(hops, prepend=-np.inf) >= slot - _EPSILON, True)
    # Each round doubles the length of the jumps, so that an unbroken year takes 25 rounds.
    while not picked[reached := jump[picked]].all():
        picked[reached] = True
        jump = jump[jump]
    return picked[:count]


def find_bouts(
    hops: Floats, times_s: Floats, *, slot: int, hop_s: float, gap_s: float, false_rate: float
) -> tuple[Bools, Bools]:
    """Which separate detections lie in a bout, and which in one that can found an encounter.

    `hops` places them in recorded time and `times_s` on the clock. No bout spans `gap_s`.
    """
    member, founder = np.zeros((2, len(hops)), bool)
    strays_a_day = false_rate * 86_400 / hop_s
    for link, chance in _links(slot, false_rate):
        certain, likely = (_needed(odds / strays_a_day, chance) for odds in (_CERTAIN, _LIKELY))
        chains = _chains(hops, times_s, link, gap_s)
        founder |= np.bincount(chains)[chains] >= certain
        # Earlier bouts are set aside, or they would lend their weight to strays near them.
        free = np.flatnonzero(~member)
        beside = (np.bincount(chains, member) > 0)[chains[free]] & (link <= _BESIDE_SLOTS * slot)
        needed = np.where(beside, _needed(_BESIDE, chance) - 1, likely)
        chains = _chains(hops[free], times_s[free], link, gap_s)
        in_bout = np.bincount(chains)[chains] >= needed
        wider = _chains(hops[free], times_s[free], max(link, _REACH_SLOTS * slot), gap_s)
        taken = np.isin(wider, wider[in_bout])
        member[free[taken]] = ~_stragglers(times_s[free[taken]], wider[taken])
    return member, founder & member


def fills_recording(windows: Ints, separates: Ints, possible: Floats, *, fewest: int) -> Bools:
    """Whether stretches of recording, too short for a long chain, are full of calls.

    Those that are nearly all detections need only the `fewest` separate ones.
    """
    nearly_all = windows >= _NEARLY_ALL * np.floor(possible + _EPSILON)
    return (separates >= np.where(nearly_all, fewest, _MIN_BOUT)) & (windows >= possible / 2)


def count_fillable(possible: Floats, slot: int) -> int:
    """How many stretches, of `possible` windows each, two false events could nearly fill."""
    whole = np.floor(possible + _EPSILON)
    return int(((whole > slot) & (_NEARLY_ALL * whole <= 2 * slot)).sum())


def fewest_to_fill(fillable: int, false_rate: float) -> int:
    """Two separate detections will do, unless so many stretches would give chance its turn."""
    return 2 if fillable * false_rate**2 <= _FILLED_BY_CHANCE else _MIN_BOUT


def _links(slot: int, false_rate: float) -> Iterator[tuple[int, float]]:
    """Link lengths, each with the chance that a stray follows a detection within it."""
    link = slot
    while (chance := 1 - (1 - false_rate) ** (link - slot + 1)) < _LOOSEST_LINK or link == slot:
        yield link, chance
        link *= 2


def _needed(odds: float, chance: float) -> int:
    """The shortest chain that a stray starts with no more than these `odds`."""
    return max(_MIN_BOUT, 1 + math.ceil(math.log(odds) / math.log(chance)))


def _chains(hops: Floats, times_s: Floats, link: int, gap_s: float) -> Ints:
    broken = np.diff(hops, prepend=-np.inf) > link + _EPSILON
    return np.cumsum(broken | (np.diff(times_s, prepend=-np.inf) > gap_s)) - 1


def _stragglers(times_s: Floats, bouts: Ints) -> Bools:
    """A first or last detection that is far from its bout on the clock, as in another file."""
    straggling = np.zeros(len(times_s), bool)
    firsts = np.flatnonzero(np.diff(bouts, prepend=-1))
    if len(firsts):
        lasts = np.append(firsts[1:], len(bouts)) - 1
        steps_s = np.diff(times_s, append=np.inf)  # from each detection to the next
        steps_s[lasts] = np.inf
        usual_s = steps_s[np.lexsort((steps_s, bouts))][(firsts + lasts) // 2]
        straggling[firsts] = steps_s[firsts] > _EDGE_SPACINGS * usual_s
        straggling[lasts] = steps_s[lasts - 1] > _EDGE_SPACINGS * usual_s
    return straggling
