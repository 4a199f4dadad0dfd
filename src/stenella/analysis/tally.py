"""The recorded minutes in bins of time, and the calls in them: what presence is counted from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints
from stenella.analysis.bins import bin_starts
from stenella.analysis.detections import named
from stenella.analysis.encounters.table import Encounter, species_of
from stenella.intervals import clock_centres_s
from stenella.model.detector import DetectorInfo
from stenella.schema import NOISE_SEGMENT_S
from stenella.survey.times import NO_CLOCK, to_text
from stenella.vocabulary import ANY, any_of

_TIMELINE_KEYS = 1 << 34  # more minutes than lie between the years 1 and 9999, twice over


@dataclass(frozen=True, eq=False)
class Tally:
    """Stored with a scan, so that a verdict changes presence without the recordings at hand.

    Attributes
    ----------
    bins : DataFrame
        The effort and noise of each `bin` and `label`, and the label's `min_sample_rate`.
    minutes : DataFrame
        The `seconds` recorded at each `sample_rate` in each `minute` that holds a call.
    calls : DataFrame
        The `minute` of each `detection` in an encounter, the `species` that it counts for, and the
        `verdict_id` of any verdict that was given on that minute in an earlier scan.
    """

    bins: pd.DataFrame
    minutes: pd.DataFrame
    calls: pd.DataFrame


@dataclass(frozen=True, eq=False)
class NoiseLevels:
    """One detector's noise levels, file after file, with `segments[file_id]` rows for each file.

    `levels_db` has a column for each label, and last one for the band that holds them all.
    """

    segments: Ints
    levels_db: Floats


def tally_presence(
    boxes: pd.DataFrame,
    encounters: list[Encounter],
    effort: pd.DataFrame,
    timelines: pd.DataFrame,
    detectors: Sequence[DetectorInfo],
    noise: Sequence[NoiseLevels],
    *,
    bin_minutes: int,
) -> Tally:
    pieces = _Pieces(effort, timelines["clock"].to_numpy(), bin_minutes)
    inside = np.flatnonzero(boxes["encounter"] >= 0)
    centres_s = clock_centres_s(boxes)
    minutes = pieces.minute_of(boxes["timeline"].to_numpy()[inside], centres_s[inside])
    species = named(
        species_of(boxes, encounters)[inside],
        boxes["detector"].to_numpy()[inside],
        [detector.label_names for detector in detectors],
    )
    calls = pd.DataFrame({"detection": inside, "minute": minutes, "species": species})
    calls["verdict_id"] = boxes["verdict_id"].to_numpy()[inside]
    running = [detector for detector in detectors if not detector.earlier]

    own_timelines = timelines.loc[pieces.bin_timeline].reset_index()
    bins = own_timelines[["site", "recorder"]].assign(
        bin_start=to_text(pieces.bin_start_s, own_timelines["clock"]), bin=own_timelines.index
    )
    parts: dict[str, pd.DataFrame] = {}
    rates: dict[str, float] = {}
    for label, rate, levels_db in _listened_for(running, noise, pieces):
        if rate < rates.get(label, math.inf):  # detectors that share a label add up their effort
            rates[label], seconds = rate, pieces.seconds * (pieces.sample_rate >= rate)
            parts[label] = bins.assign(
                label=label,
                min_sample_rate=rate,
                minutes_recorded=(pieces.total(seconds) / 60).round(6),
                noise_db=pieces.mean(levels_db, seconds).round(1),
            ).query("minutes_recorded > 0")
    return Tally(pd.concat(parts.values(), ignore_index=True), pieces.within(minutes), calls)


def totals(detectors: Sequence[DetectorInfo]) -> dict[str, DetectorInfo]:
    """The labels that count all of one detector's encounters, where `any` cannot."""
    if len(detectors) == 1:
        return {}
    return {any_of(one.name): one for one in detectors if one.finds_several_species}


class _Pieces:
    """Effort, cut so that each piece lies in one clock minute and so in one bin."""

    def __init__(self, effort: pd.DataFrame, clocks: Ints, bin_minutes: int) -> None:
        from_s, to_s = effort["from_s"].to_numpy(), effort["to_s"].to_numpy()
        step_s = math.gcd(60, NOISE_SEGMENT_S)  # so that every stored noise level is used
        firsts = np.floor(from_s / step_s)
        counts = (np.ceil(to_s / step_s) - firsts).astype(int)
        span = np.repeat(np.arange(len(counts)), counts)
        marks_s = (firsts[span] + np.arange(len(span)) - _offsets(counts)[span]) * step_s
        starts_s = np.maximum(marks_s, from_s[span])
        self.seconds = np.minimum(marks_s + step_s, to_s[span]) - starts_s
        self.sample_rate = effort["sample_rate"].to_numpy()[span]
        self._file_id = effort["file_id"].to_numpy()[span]
        self._offset_s = starts_s + self.seconds / 2 - effort["origin_s"].to_numpy()[span]
        timeline = effort["timeline"].to_numpy()[span]
        self._minutes, self._minute = np.unique(_key(timeline, marks_s), return_inverse=True)
        bins_s = np.where(clocks[timeline] == NO_CLOCK, 0, bin_starts(marks_s, bin_minutes))
        _, first, self._bin = np.unique(
            _key(timeline, bins_s), return_index=True, return_inverse=True
        )
        self.bin_timeline, self.bin_start_s = timeline[first], bins_s[first]

    def minute_of(self, timelines: Ints, times_s: Floats) -> Ints:
        """The recorded minute that holds each time."""
        return np.searchsorted(self._minutes, _key(timelines, times_s), "right") - 1

    def within(self, minutes: Ints) -> pd.DataFrame:
        """The pieces that lie in one of `minutes`."""
        columns = {"minute": self._minute, "bin": self._bin, "sample_rate": self.sample_rate}
        pieces = pd.DataFrame(columns | {"seconds": self.seconds})
        return pieces[np.isin(self._minute, minutes)].reset_index(drop=True)

    def total(self, values: Floats) -> Floats:
        """The sum of the pieces' values in each bin."""
        return np.bincount(self._bin, values, len(self.bin_timeline)).astype(float)

    def mean(self, values: Floats, weights: Floats) -> Floats:
        """Their weighted mean, without those that are NaN."""
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            return self.total(np.where(known, values, 0) * weights) / self.total(known * weights)

    def levels_db(self, noise: NoiseLevels, band: int) -> Floats:
        """The noise level of each piece in one band, or NaN where the detector did not listen."""
        counts = noise.segments[self._file_id]
        segment = np.minimum((self._offset_s // NOISE_SEGMENT_S).astype(int), counts - 1)
        rows = np.where(counts > 0, _offsets(noise.segments)[self._file_id] + segment, -1)
        return np.append(noise.levels_db[:, band], np.float16("nan"))[rows]


def _listened_for(
    detectors: Sequence[DetectorInfo], noise: Sequence[NoiseLevels], pieces: _Pieces
) -> Iterator[tuple[str, int, Floats]]:
    """Each label of presence.csv, the sample rate that it needs, and each piece's noise level."""
    for detector, levels in zip(detectors, noise, strict=True):
        for band, label in enumerate(detector.labels):
            yield label.name, label.min_sample_rate, pieces.levels_db(levels, band)
    for name, detector in totals(detectors).items():
        yield name, detector.min_sample_rate, pieces.levels_db(noise[detectors.index(detector)], -1)
    # Several detectors have no band in common in which to give a level.
    unmeasured = np.full(len(pieces.seconds), np.nan)
    yield ANY, 0, pieces.levels_db(noise[0], -1) if len(detectors) == 1 else unmeasured


def _offsets(counts: Ints) -> Ints:
    return np.cumsum(counts) - counts


def _key(timelines: Ints, times_s: Floats) -> Ints:
    return timelines.astype(np.int64) * _TIMELINE_KEYS + (times_s // 60).astype(np.int64)
