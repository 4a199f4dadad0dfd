"""Noise from vessels, moorings and the recorder itself: `duration_s` of float32 at unit RMS."""

import numpy as np
from numpy.random import Generator
from scipy import fft

from stenella._typing import Floats
from stenella.simulation.synthesis import (
    add_at,
    amplitude,
    bursts,
    coloured,
    count_samples,
    filtered,
    log_uniform,
    peak,
    poisson_times,
    ramps,
    rippled,
    stretch,
    swell,
    tone,
    unit_rms,
    wander,
)


def ship(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """A passing vessel: engine tonals, and cavitation that throbs at the blade rate.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    duration_s : float
        The length in seconds.
    sample_rate : float
        In Hz.

    Returns
    -------
    float32 array of shape (n,)
        `duration_s` of samples at an RMS of 1.
    """
    length = count_samples(duration_s, sample_rate)
    hump = peak(log_uniform(rng, 40, 3_000), 6, rng.uniform(1, 8))
    spectrum = rippled(rng, hump, rng.uniform(0, 4), turns=log_uniform(rng, 20, 200))
    cavitation = coloured(rng, spectrum, length, sample_rate)
    if rng.random() < 0.4:
        cavitation = _lloyd_mirror(rng, cavitation, sample_rate)
    cavitation *= stretch(_throb(rng, duration_s), length)
    tonals = _comb(rng, log_uniform(rng, 8, 200), log_uniform(rng, 200, 8_000), length, sample_rate)
    return unit_rms(unit_rms(cavitation) + tonals * amplitude(rng.uniform(-20, 5)))


def whine(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """Gears, pumps or a singing propeller: lasting tones that drift, flutter or come and go.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    duration_s : float
        The length in seconds.
    sample_rate : float
        In Hz.

    Returns
    -------
    float32 array of shape (n,)
        `duration_s` of samples at an RMS of 1.
    """
    points = int(200 * duration_s) + 16
    turning = np.sin(np.linspace(0, 2 * np.pi * duration_s * log_uniform(rng, 1, 15), points))
    octaves = log_uniform(rng, 0.001, 0.04) * wander(
        rng, duration_s * rng.uniform(0.1, 0.8), points
    )
    octaves += log_uniform(rng, 1e-4, 0.008) * turning
    envelope = stretch(swell(rng, duration_s, log_uniform(rng, 0.5, 20), rng.uniform(0, 7)), points)
    if rng.random() < 0.3:
        envelope *= np.maximum(turning + rng.uniform(-0.5, 1), 0)
    samples = np.zeros(count_samples(duration_s, sample_rate), np.float32)
    for _ in range(rng.integers(1, 4)):
        levels_db = rng.normal(0, 6, rng.integers(1, 6))
        contour_hz = log_uniform(rng, 400, 25_000) * 2**octaves
        samples += tone(contour_hz, envelope, duration_s, sample_rate, harmonics_db=levels_db)
    return unit_rms(samples)


def hum(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """Mains hum at 50 or 60 Hz with its harmonics.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    duration_s : float
        The length in seconds.
    sample_rate : float
        In Hz.

    Returns
    -------
    float32 array of shape (n,)
        `duration_s` of samples at an RMS of 1.
    """
    mains_hz, length = float(rng.choice([50, 60])), count_samples(duration_s, sample_rate)
    return _comb(rng, mains_hz, log_uniform(rng, 60, 6_000), length, sample_rate)


def knocks(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """Chains, bumps and blasts: sudden sounds at odd times that ring or rumble away.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    duration_s : float
        The length in seconds.
    sample_rate : float
        In Hz.

    Returns
    -------
    float32 array of shape (n,)
        `duration_s` of samples at an RMS of 1.
    """
    times_s = poisson_times(rng, log_uniform(rng, 0.3, 8), duration_s)
    heights = amplitude(rng.normal(0, 6, len(times_s)))
    length = count_samples(duration_s, sample_rate)
    blows = bursts(rng, times_s, heights, log_uniform(rng, 0.001, 0.15), length, sample_rate)
    hump = peak(log_uniform(rng, 50, 10_000), rng.uniform(3, 15), rng.uniform(2, 15))
    spectrum = rippled(rng, hump, rng.uniform(1, 12), turns=log_uniform(rng, 30, 250))
    return unit_rms(filtered(blows, spectrum, sample_rate))


def self_noise(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """A recorder's electronics: a buzz of steady pitch, perhaps only as a card is written.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    duration_s : float
        The length in seconds.
    sample_rate : float
        In Hz.

    Returns
    -------
    float32 array of shape (n,)
        `duration_s` of samples at an RMS of 1.
    """
    length = count_samples(duration_s, sample_rate)
    buzz = _comb(
        rng, log_uniform(rng, 100, 4_000), log_uniform(rng, 3e3, 50e3), length, sample_rate
    )
    if rng.random() < 0.3:
        return buzz
    period_s, duty = log_uniform(rng, 0.2, 3), rng.uniform(0.05, 0.6)
    time_s = np.linspace(0, duration_s, int(500 * duration_s) + 2)
    writing = (time_s - rng.uniform(0, min(period_s, duration_s))) / period_s % 1 < duty
    return unit_rms(buzz * stretch(writing + 0.01, length))


def calibration_tones(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """Steady tones that step in frequency, as at the start of a SoundTrap recording.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    duration_s : float
        The length in seconds.
    sample_rate : float
        In Hz.

    Returns
    -------
    float32 array of shape (n,)
        `duration_s` of samples at an RMS of 1.
    """
    samples = np.zeros(count_samples(duration_s, sample_rate), np.float32)
    step_s, first_hz = log_uniform(rng, 0.1, 1), log_uniform(rng, 250, 2_000)
    count = int(rng.integers(4, 14))
    multiples = 2.0 ** np.arange(min(count, 7)) if rng.random() < 0.5 else np.arange(1.0, count + 1)
    levels_db = np.arange(5) * -rng.uniform(10, 40)
    envelope, sounding_s = ramps(200, 0.01, 0.01), step_s * rng.choice([1, rng.uniform(0.5, 1)])
    for index, multiple in enumerate(multiples[:: rng.choice([1, -1])]):
        contour_hz = np.full(2, first_hz * multiple)
        if index * step_s < duration_s:
            step = tone(contour_hz, envelope, sounding_s, sample_rate, harmonics_db=levels_db)
            add_at(samples, step, round(index * step_s * sample_rate))
    return unit_rms(samples)


def _comb(
    rng: Generator, pitch_hz: float, knee_hz: float, length: int, sample_rate: float
) -> Floats:
    """Steady harmonics of uneven level, which fall away above `knee_hz`."""
    size = fft.next_fast_len(length, real=True)
    lines_hz = np.arange(pitch_hz, min(0.49 * sample_rate, 600 * pitch_hz), pitch_hz)
    levels_db = peak(knee_hz, 0, 14)(lines_hz) + rng.normal(0, rng.uniform(1, 7), len(lines_hz))
    lines = amplitude(levels_db) * np.exp(2j * np.pi * rng.random(len(lines_hz)))
    spectrum = np.zeros(size // 2 + 1, np.complex64)
    spectrum[np.rint(lines_hz * size / sample_rate).astype(int)] = lines
    spectrum[0] = 0
    return unit_rms(fft.irfft(spectrum, size)[:length])


def _throb(rng: Generator, duration_s: float) -> Floats:
    """The envelope of cavitation: one uneven surge as each blade passes."""
    points = int(1_000 * duration_s) + 16
    blades = np.linspace(0, duration_s * log_uniform(rng, 2, 40), points) + rng.random()
    blades += rng.uniform(0, 0.1) * wander(rng, blades[-1], points)
    surge = (0.5 + 0.5 * np.cos(2 * np.pi * blades)) ** log_uniform(rng, 1, 6)
    surge *= amplitude(rng.uniform(1, 5) * wander(rng, 2 * blades[-1], points))
    crackle = amplitude(rng.uniform(0, 6) * wander(rng, points / 4, points))
    return 1 + log_uniform(rng, 0.1, 8) * surge * crackle


def _lloyd_mirror(rng: Generator, samples: Floats, sample_rate: float) -> Floats:
    """The surface's echo, whose delay changes as the vessel moves and so draws curved stripes."""
    turns = len(samples) / sample_rate * rng.uniform(0.1, 0.5)
    delay_s = log_uniform(rng, 2e-4, 3e-3) * 2 ** (rng.uniform(0, 0.25) * wander(rng, turns, 64))
    index = np.arange(len(samples))
    echo = np.interp(index - stretch(delay_s * sample_rate, len(samples)), index, samples)
    return samples - rng.uniform(0.4, 0.95) * echo.astype(np.float32)
