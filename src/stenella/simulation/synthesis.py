"""The few ways of making a waveform, from which every simulated sound is built.

Frequencies are absolute, so a sound loses what lies above the Nyquist frequency and nothing is
aliased. Slow curves, such as a contour or an envelope, are short arrays spread over the sound.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from scipy import fft

from stenella._typing import Floats

Range: TypeAlias = tuple[float, float]
Spectrum: TypeAlias = Callable[[Floats], Floats]  # gain in dB at each frequency in Hz

_SINC_TAPS = np.arange(-11, 13)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """A number between `low` and `high`, each octave as likely as the next."""
    return float(low * (high / low) ** rng.random())


def count_samples(duration_s: float, sample_rate: float) -> int:
    """The length of a sound, which is never empty."""
    return max(1, round(duration_s * sample_rate))


def amplitude(level_db: Floats | float) -> Floats:
    """Decibels as a float32 factor."""
    return np.asarray(10 ** (np.asarray(level_db) / 20), dtype=np.float32)


def rms(samples: Floats) -> float:
    """Root mean square about the mean."""
    centred = samples - samples.mean()
    return float(np.sqrt(np.mean(centred * centred)))


def unit_rms(samples: Floats) -> Floats:
    """float32 samples at an RMS of 1. Silence stays silent."""
    return (samples / (rms(samples) or 1.0)).astype(np.float32, copy=False)


def stretch(curve: Floats, length: int) -> Floats:
    """`curve` drawn through `length` evenly spaced points, as float32."""
    knots = np.linspace(0, length - 1, len(curve))
    return np.interp(np.arange(length, dtype=float), knots, curve).astype(np.float32)


def wander(rng: Generator, turns: float, points: int) -> Floats:
    """A smooth random curve of about unit deviation that changes course about `turns` times."""
    knots = rng.standard_normal(int(turns) + 4)
    position = rng.random() + np.linspace(0, turns, points)
    index, t = position.astype(int), position % 1
    a, b, c, d = (knots[np.minimum(index + k, len(knots) - 1)] for k in range(4))
    # Catmull-Rom spline
    return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))


def swell(rng: Generator, duration_s: float, rate_hz: float, depth_db: float) -> Floats:
    """An envelope that drifts by about `depth_db`, turning about `rate_hz` times a second."""
    turns = duration_s * rate_hz
    return amplitude(depth_db * wander(rng, turns, int(8 * turns) + 16))


def ramps(points: int, rise: float, fall: float) -> Floats:
    """An envelope that rises over the first share `rise` of a sound and falls over the last."""
    position = np.linspace(0, 1, points)
    return (
        np.sin(np.pi / 2 * np.minimum(1, np.minimum(position / rise, position[::-1] / fall))) ** 2
    )


def tone(
    contour_hz: Floats,
    envelope: Floats,
    duration_s: float,
    sample_rate: float,
    *,
    harmonics_db: Sequence[float] | Floats = (0.0,),
) -> Floats:
    """A sound that follows `contour_hz`, with a level for each harmonic from the fundamental up."""
    length = count_samples(duration_s, sample_rate)
    cycles_per_sample = stretch(contour_hz / sample_rate, length)
    cycles = np.cumsum(cycles_per_sample, dtype=np.float64)
    phase = (2 * np.pi * (cycles - np.floor(cycles))).astype(np.float32)
    lowest, highest = contour_hz.min() / sample_rate, contour_hz.max() / sample_rate
    samples = np.zeros(length, np.float32)
    for order, gain in enumerate(amplitude(np.asarray(harmonics_db)), start=1):
        if order * lowest >= 0.49:
            break
        # Phases that grow with the square of the order keep a rich tone from being one sharp spike.
        partial = gain * np.sin(order * phase + 0.3 * order**2)
        if order * highest > 0.46:
            partial *= np.clip((0.49 - order * cycles_per_sample) / 0.03, 0, 1)
        samples += partial
    return samples * stretch(envelope, length)


def impulses(times_s: Floats, heights: Floats, length: int, sample_rate: float) -> Floats:
    """Band-limited impulses, which may fall between samples."""
    position = np.asarray(times_s)[:, None] * sample_rate
    index = np.floor(position).astype(int) + _SINC_TAPS
    offset = index - position
    taps = np.asarray(heights)[:, None] * np.sinc(0.9 * offset) * np.cos(np.pi * offset / 24) ** 2
    inside = (index >= 0) & (index < length)
    samples = np.zeros(length, np.float32)
    np.add.at(samples, index[inside], taps[inside].astype(np.float32))
    return samples


def white(rng: Generator, length: int) -> Floats:
    """Flat noise of unit RMS. It is uniform, which is quick to draw; filters make it Gaussian."""
    return (rng.random(length, dtype=np.float32) - 0.5) * 12**0.5


def bursts(
    rng: Generator,
    times_s: Floats,
    heights: Floats,
    decay_s: float,
    length: int,
    sample_rate: float,
) -> Floats:
    """Bursts of noise that start at once and whose power falls by a factor e every `decay_s`."""
    step = max(1, round(decay_s * sample_rate / 3))
    steps = -(-length // step)
    onsets = np.bincount((times_s * sample_rate / step).astype(int), heights**2, minlength=steps)
    power = np.convolve(onsets, np.exp(-np.arange(36) / 3))[:steps]
    return white(rng, length) * np.repeat(np.sqrt(power).astype(np.float32), step)[:length]


def gains(spectrum: Spectrum, size: int, sample_rate: float) -> Floats:
    """`spectrum` as factors for a real FFT of `size` samples, with the greatest at 1."""
    nyquist = sample_rate / 2
    # Knots are dense in octaves at the bottom and in hertz at the top.
    knots_hz = np.union1d(np.geomspace(1, nyquist, 160), np.linspace(0, nyquist, 256)[1:])
    level_db = spectrum(knots_hz)
    factors = amplitude(np.maximum(level_db - level_db.max(), -140))
    bins = np.arange(size // 2 + 1, dtype=float)
    return np.interp(bins, knots_hz * size / sample_rate, factors).astype(np.float32)


def filtered(samples: Floats, spectrum: Spectrum, sample_rate: float) -> Floats:
    """`samples` through a zero-phase filter."""
    size = fft.next_fast_len(len(samples), real=True)
    shaped = fft.rfft(samples, size) * gains(spectrum, size, sample_rate)
    return fft.irfft(shaped, size)[: len(samples)]


def coloured(rng: Generator, spectrum: Spectrum, length: int, sample_rate: float) -> Floats:
    """Steady noise of unit RMS with the given spectrum."""
    size = fft.next_fast_len(length, real=True)
    shaped = white(rng, 2 * (size // 2 + 1)).view(np.complex64) * gains(spectrum, size, sample_rate)
    shaped[0] = 0
    return unit_rms(fft.irfft(shaped, size)[:length])


def peak(centre_hz: float, rise_db: float, fall_db: float) -> Spectrum:
    """A hump that climbs by `rise_db` an octave up to about `centre_hz` and falls by `fall_db`."""

    def spectrum(hz: Floats) -> Floats:
        octaves = np.log2(hz / centre_hz)
        return (
            -(rise_db * np.logaddexp(0, -4 * octaves) + fall_db * np.logaddexp(0, 4 * octaves)) / 4
        )

    return spectrum


def rippled(rng: Generator, spectrum: Spectrum, depth_db: float, *, turns: float = 20) -> Spectrum:
    """`spectrum` with random peaks and notches of about `depth_db`, from 10 Hz to 500 kHz."""
    ripple_db = depth_db * wander(rng, turns, 512)
    knots = np.linspace(np.log(10), np.log(500e3), len(ripple_db))
    return lambda hz: spectrum(hz) + np.interp(np.log(hz), knots, ripple_db)


def poisson_times(rng: Generator, rate_hz: float, duration_s: float) -> Floats:
    """The times of at least one random event."""
    return rng.uniform(0, duration_s, max(1, rng.poisson(rate_hz * duration_s)))


def add_at(track: Floats, sound: Floats, start: int) -> None:
    """Add one sound into another, in place.

    Parameters
    ----------
    track : array of shape (n,)
        The longer sound, which is changed in place.
    sound : array of shape (m,)
        What to add. Any part that falls outside `track` is dropped.
    start : int
        The sample of `track` at which `sound` begins. It may be negative.
    """
    first, last = max(start, 0), min(start + len(sound), len(track))
    if first < last:
        track[first:last] += sound[first - start : last - start]


def repeated(
    rng: Generator,
    sound: Floats,
    period_s: float,
    duration_s: float,
    sample_rate: float,
    *,
    jitter: float = 0.0,
    spread_db: float = 1.0,
) -> Floats:
    """`duration_s` of samples at unit RMS, in which `sound` occurs once or more."""
    samples = np.zeros(count_samples(duration_s, sample_rate), np.float32)
    shortest_s = period_s * (1 - jitter)
    before, after = int(len(sound) / sample_rate / shortest_s) + 1, int(duration_s / shortest_s) + 1
    times_s = np.cumsum(period_s * (1 + jitter * rng.uniform(-1, 1, before + after)))
    times_s += rng.uniform(0, min(period_s, duration_s)) - times_s[before]
    for time_s, gain in zip(
        times_s, amplitude(rng.normal(0, spread_db, len(times_s))), strict=True
    ):
        add_at(samples, sound * gain, int(time_s * sample_rate))
    return unit_rms(samples)
