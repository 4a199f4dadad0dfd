"""Reading a recording at several sample rates: decode once, and make each rate from one above.

A step divides the rate by up to 8, or by two such factors at once. Its short filter keeps only the
lowest third of the new band clean. That is several times quicker than full resampling, which is
left for the last step.
"""

import math
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

from stenella._typing import Floats
from stenella.audio.quality import zero_invalid
from stenella.audio.reader import Reader
from stenella.audio.sound import Sound

STEP_MARGIN_S = 1  # each step reads this much of the rate above on each side
_MAX_FACTOR = 8
_OVERSAMPLING = 3  # a step serves detectors of up to a third of its rate
_TAPS = 12  # for each output sample's share of the input; with this window, aliases are 120 dB down
_KAISER_BETA = 12.3


def step_rates(sample_rate: int, wanted_rate: int) -> list[int]:
    """The rates from `sample_rate` down to the lowest step that can serve `wanted_rate`."""
    rates = [sample_rate]
    while (lower := _step_below(rates[-1])) and lower >= _OVERSAMPLING * wanted_rate:
        rates.append(lower)
    return [*rates[:-1:2], rates[-1]]  # a double step takes half the time of the first single one


def step_down(sound: Sound, wanted_rate: int) -> Sound:
    """A sound in memory at the last of its `step_rates`. Its ends are mirrored for the filters."""
    for rate in step_rates(sound.sample_rate, wanted_rate)[1:]:
        samples = _decimate(sound.samples, sound.sample_rate, rate, 0, math.ceil(sound.duration_s))
        sound = Sound(samples, rate, round(sound.first * rate / sound.sample_rate))
    return sound


class StepDownReader:
    """Reads whole seconds of a recording at any of its `step_rates`.

    Each lower rate keeps its last `history_s` seconds, so that reads which move forward compute
    every sample once. The samples do not depend on where a read starts or ends.
    """

    def __init__(self, reader: Reader, *, history_s: int) -> None:
        self._reader, self._history_s = reader, history_s
        self._rate = reader.recording.sample_rate
        self._held: dict[int, tuple[int, int, Floats]] = {}  # by rate: first, end and samples

    def decode(self, first_s: int, end_s: int) -> Floats:
        """Decode the seconds that the next reads draw on, (channels, n).

        The caller sees invalid samples as they are, and must zero them in place before reading.
        """
        self._held.pop(self._rate, None)
        for rate, (held_s, held_end_s, samples) in self._held.items():
            kept_s = min(max(held_s, first_s - self._history_s), held_end_s)
            self._held[rate] = kept_s, held_end_s, samples[:, (kept_s - held_s) * rate :]
        samples = self._reader.read(first_s * self._rate, (end_s - first_s) * self._rate)
        self._held[self._rate] = first_s, end_s, samples
        return samples

    def read(self, rate: int, first_s: int, end_s: int) -> Floats:
        """The samples from `first_s` to `end_s`, (channels, n), or fewer at the recording's end."""
        end_s = max(first_s, min(end_s, -(-self._reader.frames // self._rate)))
        held_s, held_end_s, samples = self._held.get(rate, (-1, -1, np.empty(0, np.float32)))
        if not held_s <= first_s <= held_end_s:
            held_s, held_end_s, samples = first_s, end_s, self._make(rate, first_s, end_s)
        elif end_s > held_end_s:
            held_end_s, samples = end_s, np.hstack([samples, self._make(rate, held_end_s, end_s)])
        self._held[rate] = held_s, held_end_s, samples
        return samples[:, (first_s - held_s) * rate : (end_s - held_s) * rate]

    def _make(self, rate: int, first_s: int, end_s: int) -> Floats:
        if rate == self._rate:
            return zero_invalid(self._reader.read(first_s * rate, (end_s - first_s) * rate))
        above = step_rates(self._rate, rate // _OVERSAMPLING)[-2]
        from_s = max(0, first_s - STEP_MARGIN_S)
        samples = self.read(above, from_s, end_s + STEP_MARGIN_S)
        lead = (first_s - from_s) * above
        return np.stack([_decimate(row, above, rate, lead, end_s - first_s) for row in samples])


def _step_below(rate: int) -> int:
    """The next step, or 0 for a rate that has no small factor."""
    return next((rate // n for n in range(_MAX_FACTOR, 1, -1) if rate % n == 0), 0)


def _decimate(samples: Floats, rate: int, new_rate: int, first: int, seconds: int) -> Floats:
    """Filter and thin `seconds` of `samples` from index `first` on. Missing margins are mirrored.

    Each second is one matrix product, which fits in the CPU's cache and always rounds alike.
    """
    factor = rate // new_rate
    count = min(seconds * new_rate, -((first - len(samples)) // factor))
    if count <= 0:
        return np.empty(0, np.float32)
    out = np.empty((-(-count // new_rate), new_rate), np.float32)
    products = np.empty((_TAPS, new_rate + _TAPS - 1), np.float32)
    # Output n is the sum over k of products[k, n + k].
    diagonals = as_strided(products, (_TAPS, new_rate), (sum(products.strides), products.itemsize))
    for second, row in enumerate(out):
        start = first + second * rate - _TAPS * factor // 2
        end = start + products.shape[1] * factor
        chunk = samples[max(0, start) : end]
        if len(chunk) < end - start:
            chunk = np.pad(chunk, (max(0, -start), max(0, end - len(samples))), "reflect")
        np.matmul(_taps(factor), chunk.reshape(-1, factor).T, out=products)
        np.add.reduce(diagonals, out=row)
    return out.ravel()[:count]


@cache
def _taps(factor: int) -> Floats:
    """A windowed sinc that halves at the new Nyquist frequency, in rows of `factor` taps."""
    length = _TAPS * factor
    taps = np.sinc((np.arange(length) - length // 2) / factor)
    taps[0] = 0  # which leaves the rest symmetric
    taps[1:] *= np.kaiser(length - 1, _KAISER_BETA)
    return (taps / taps.sum()).astype(np.float32).reshape(_TAPS, factor)
