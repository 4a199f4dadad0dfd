"""The recorded minutes in bins of time, and the calls in them: what presence is counted from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints
from stenella.analysis.effort import expand
from stenella.analysis.encounter_table import Encounter
from stenella.analysis.noise import SEGMENT_S
from stenella.analysis.recording_scores import RecordingScores
from stenella.model import Model
from stenella.survey.times import NO_CLOCK, bin_starts, to_text
from stenella.vocabulary import ANY

_TRACK_KEYS = 1 << 34  # more minutes than lie between the years 1 and 9999, twice over
NO_SPECIES = -1


@dataclass(frozen=True, eq=False)
class Tally:
    """Stored with a scan, so that a verdict changes presence without the recordings at hand.

    Attributes:
        bins: The effort and noise of each `bin` and label, and the label's `min_sample_rate`.
        minutes: The `seconds` recorded at each `sample_rate` in each `minute` that holds a call.
        calls: The `minute`, `species` and `call_type` of each `detection` in an encounter.
    """

    bins: pd.DataFrame
    minutes: pd.DataFrame
    calls: pd.DataFrame


def tally_presence(
    windows: pd.DataFrame,
    encounters: list[Encounter],
    effort: pd.DataFrame,
    heard: Mapping[int, RecordingScores],
    tracks: pd.DataFrame,
    model: Model,
    *,
    bin_minutes: int,
) -> Tally:
    pieces = _Pieces(effort, tracks["clock"].to_numpy(), bin_minutes)
    no_levels = np.empty((0, len(model.labels) + 1), np.float16)
    levels_db = np.concatenate([no_levels, *(record.noise_db for record in heard.values())])
    segments = pieces.segments(heard)
    inside = np.flatnonzero(windows["encounter"] >= 0)
    centres_s = (windows["time_s"] + (windows["end_s"] - windows["start_s"]) / 2).to_numpy()
    minutes = pieces.minute_of(windows["track"].to_numpy()[inside], centres_s[inside])
    calls = {
        "detection": inside,
        "minute": minutes,
        "species": _species(windows["label"].to_numpy(), encounters)[inside],
        "call_type": windows["call_type"].to_numpy()[inside],
    }

    own_tracks = tracks.loc[pieces.bin_track].reset_index()
    bins = own_tracks[["site", "recorder"]].assign(
        bin_start=to_text(pieces.bin_start_s, own_tracks["clock"]), bin=own_tracks.index
    )
    rates = [label.min_sample_rate for label in model.card.labels]
    parts = []
    for code, (name, rate) in enumerate(zip((*model.labels, ANY), (*rates, 0), strict=True)):
        seconds = pieces.seconds * (pieces.sample_rate >= rate)
        part = bins.assign(
            label=name,
            min_sample_rate=rate,
            minutes_recorded=(pieces.total(seconds) / 60).round(6),
            noise_db=pieces.mean(levels_db[segments, code], seconds).round(1),
        )
        parts.append(part[part["minutes_recorded"] > 0])
    return Tally(pd.concat(parts, ignore_index=True), pieces.within(minutes), pd.DataFrame(calls))


class _Pieces:
    """Effort, cut so that each piece lies in one clock minute and so in one bin."""

    def __init__(self, effort: pd.DataFrame, clocks: Ints, bin_minutes: int) -> None:
        from_s, to_s = effort["from_s"].to_numpy(), effort["to_s"].to_numpy()
        step_s = math.gcd(60, SEGMENT_S)  # so that every stored noise level is used
        firsts = np.floor(from_s / step_s)
        span, number = expand((np.ceil(to_s / step_s) - firsts).astype(int))
        marks_s = (firsts[span] + number) * step_s
        starts_s = np.maximum(marks_s, from_s[span])
        self.seconds = np.minimum(marks_s + step_s, to_s[span]) - starts_s
        self.sample_rate = effort["sample_rate"].to_numpy()[span]
        self._file = effort["file_id"].to_numpy()[span]
        self._offset_s = starts_s + self.seconds / 2 - effort["origin_s"].to_numpy()[span]

        track = effort["track"].to_numpy()[span]
        self._minutes, self._minute = np.unique(_key(track, marks_s), return_inverse=True)
        bins_s = np.where(clocks[track] == NO_CLOCK, 0, bin_starts(marks_s, bin_minutes))
        _, first, self._bin = np.unique(_key(track, bins_s), return_index=True, return_inverse=True)
        self.bin_track, self.bin_start_s = track[first], bins_s[first]

    def minute_of(self, tracks: Ints, times_s: Floats) -> Ints:
        """The recorded minute that holds each time."""
        return np.searchsorted(self._minutes, _key(tracks, times_s), "right") - 1

    def within(self, minutes: Ints) -> pd.DataFrame:
        """The pieces that lie in one of `minutes`."""
        columns = {"minute": self._minute, "bin": self._bin, "sample_rate": self.sample_rate}
        pieces = pd.DataFrame(columns | {"seconds": self.seconds})
        return pieces[np.isin(self._minute, minutes)].reset_index(drop=True)

    def total(self, values: Floats) -> Floats:
        """The sum of the pieces' values in each bin."""
        return np.bincount(self._bin, values, len(self.bin_track)).astype(float)

    def mean(self, values: Floats, weights: Floats) -> Floats:
        """Their weighted mean, without those that are NaN."""
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            return self.total(np.where(known, values, 0) * weights) / self.total(known * weights)

    def segments(self, heard: Mapping[int, RecordingScores]) -> Ints:
        """The row of each piece in the noise levels of all of `heard`, which is in file order."""
        counts = np.array([len(record.noise_db) for record in heard.values()], int)
        file = np.searchsorted(np.fromiter(heard, int), self._file)
        segment = np.minimum((self._offset_s // SEGMENT_S).astype(int), counts[file] - 1)
        return (np.cumsum(counts) - counts)[file] + segment


def _key(tracks: Ints, times_s: Floats) -> Ints:
    return tracks.astype(np.int64) * _TRACK_KEYS + (times_s // 60).astype(np.int64)


def _species(labels: Ints, encounters: list[Encounter]) -> Ints:
    """Whose presence each window shows: its encounter's species, so mistakes add no others.

    In a mixed encounter, each species has the windows that name it.
    """
    species = np.full(len(labels), NO_SPECIES, np.int32)
    for encounter in encounters:
        if len(encounter.species) == 1:
            species[encounter.rows] = encounter.species[0]
        else:
            named = encounter.rows[np.isin(labels[encounter.rows], encounter.species)]
            species[named] = labels[named]
    return species
