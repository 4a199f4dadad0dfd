"""Sounds that a recorder makes itself, such as a whine when it wakes or a disk that spins up.

They come at the same offset in most of its files, which no animal does.
"""

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats, Ints
from stenella.analysis.encounters.rule import Rule

_MIN_FILES = 5
_BY_CHANCE = 0.01  # that calls at random offsets pass for one of a recorder's sounds
_MOST_OF_A_FILE = 1 / 3  # a sound that fills more is calling, or noise, that goes on and on


def find_recorder_sounds(boxes: pd.DataFrame, files: pd.DataFrame, rule: Rule) -> Bools:
    """Which of one detector's `boxes` are the recorder's own sound.

    `files` are those that the detector scanned, by `file_id`. Offsets count from a file's start,
    and again from its end.
    """
    own_sound = np.zeros(len(boxes), bool)
    # Files with no start time are named after nothing but themselves, so their site stands in.
    recorders = files.groupby(["site", files["recorder"].where(files["start_time"].notna(), "")])
    recorder = recorders.ngroup().where(recorders["site"].transform("size") >= _MIN_FILES)
    file_ids, starts_s = boxes["file_id"].to_numpy(), boxes["start_s"].to_numpy()
    for number, rows in boxes.groupby(recorder.reindex(file_ids).to_numpy()).indices.items():
        durations_s = files.loc[recorder == number, "duration_s"]
        to_end_s = durations_s[file_ids[rows]].to_numpy() - starts_s[rows] - rule.length_s
        windows = np.maximum(1, rule.windows_in(durations_s.to_numpy())).astype(int)
        for offsets_s in (starts_s[rows], np.maximum(to_end_s, 0)):
            hops = np.rint(offsets_s / rule.hop_s).astype(int)
            own_sound[rows] |= _repeating(file_ids[rows], hops, windows, rule.slot)
    return own_sound


def _repeating(file_ids: Ints, hops: Ints, windows: Ints, slot: int) -> Bools:
    """Which boxes lie at an offset at which too many files have one. Each has some `windows`."""
    size = max(windows.max(), hops.max() + 1)
    hits = np.bincount(np.unique(file_ids.astype(np.int64) * size + hops) % size, minlength=size)
    files = len(windows) - np.searchsorted(np.sort(windows), np.arange(size), "right")
    shares, usual = np.minimum(hits / np.maximum(files, 1), 1), hits.sum() / windows.sum()
    repeating = (2 * files > len(windows)) & (shares > usual)
    repeating[repeating] = size * _chance(shares[repeating], files[repeating], usual) < _BY_CHANCE
    # A detector may catch a brief sound in only some files. A longer one must be in most.
    if repeating.sum() > 2 * slot:
        repeating &= shares > 0.5
    if repeating.sum() > max(slot, _MOST_OF_A_FILE * np.median(windows)):
        return np.zeros(len(hops), bool)
    # The windows at a sound's edges catch it less often.
    return np.convolve(repeating, np.ones(2 * slot - 1))[slot - 1 :][hops] > 0


def _chance(shares: Floats, trials: Ints, usual: float) -> Floats:
    """Chernoff's bound on the chance of such `shares` of hits, where `usual` is expected."""
    return (
        (usual / shares) ** shares * ((1 - usual) / (1 - shares + 1e-12)) ** (1 - shares)
    ) ** trials
