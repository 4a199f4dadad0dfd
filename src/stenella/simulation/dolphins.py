"""Whistles, click trains and burst pulses of delphinids.

Each call draws its features from the ranges given, so a set of ranges describes a species. One seed
gives the same call at every sample rate.
"""

import numpy as np
from numpy.random import Generator

from stenella._typing import Floats
from stenella.simulation.synthesis import (
    Range,
    amplitude,
    count_samples,
    filtered,
    impulses,
    log_uniform,
    peak,
    ramps,
    rippled,
    stretch,
    tone,
    unit_rms,
    wander,
)

_POINTS = 600  # in a call's contour and envelope


def whistle(
    rng: Generator,
    sample_rate: float,
    *,
    duration_s: Range = (0.2, 2.0),
    centre_hz: Range = (5_000, 18_000),
    span_octaves: Range = (0.1, 1.5),
    turns: tuple[int, int] = (0, 5),
    harmonic_fall_db: Range = (2, 35),
    step_chance: float = 0.25,
) -> Floats:
    """A frequency-modulated tone with harmonics.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    sample_rate : float
        In Hz.
    duration_s : (float, float), optional
        The range of its length in seconds.
    centre_hz : (float, float), optional
        The range of the fundamental's centre frequency in Hz.
    span_octaves : (float, float), optional
        The range of its lowest-to-highest frequency span, in octaves.
    turns : (int, int), optional
        The range of about how often the contour changes direction.
    harmonic_fall_db : (float, float), optional
        The range of how much weaker each harmonic is than the one below, in dB.
    step_chance : float, optional
        The share of whistles with sudden jumps in frequency, from 0 to 1.

    Returns
    -------
    float32 array of shape (n,)
        The call without echoes, at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    seconds = log_uniform(rng, *duration_s)
    shape = _shape(rng, min(int(rng.integers(turns[0], turns[1] + 1)), int(seconds * 14)))
    octaves = (shape - 0.5) * rng.uniform(*span_octaves) + _ornaments(rng, seconds, step_chance)
    contour_hz = log_uniform(rng, *centre_hz) * 2**octaves
    harmonics_db = -rng.uniform(*harmonic_fall_db) * np.arange(6) + rng.normal(0, 2, 6)
    envelope = _loudness(rng, seconds) * amplitude(rng.uniform(-12, 4) * octaves)
    if rng.random() < 0.1:
        envelope *= 1 + np.sin(np.linspace(0, 2 * np.pi * seconds * rng.uniform(15, 50), _POINTS))
    audible_db = harmonics_db[harmonics_db > -60]
    return unit_rms(tone(contour_hz, envelope, seconds, sample_rate, harmonics_db=audible_db))


def click_train(
    rng: Generator,
    sample_rate: float,
    *,
    duration_s: Range = (1.0, 4.0),
    interval_s: Range = (0.015, 0.25),
    peak_hz: Range = (10_000, 80_000),
) -> Floats:
    """Echolocation: broadband clicks whose spacing drifts and whose level follows the beam.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    sample_rate : float
        In Hz.
    duration_s : (float, float), optional
        The range of its length in seconds.
    interval_s : (float, float), optional
        The range of the time between clicks, in seconds.
    peak_hz : (float, float), optional
        The range of the clicks' peak frequency in Hz.

    Returns
    -------
    float32 array of shape (n,)
        The call without echoes, at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    seconds = log_uniform(rng, *duration_s)
    drift = log_uniform(rng, 0.02, 0.35) * wander(rng, seconds * rng.uniform(0.3, 1.2), _POINTS)
    rate_hz = np.exp(drift) / log_uniform(rng, *interval_s)
    return _pulses(rng, rate_hz, rng.uniform(0, 0.04), peak_hz, seconds, sample_rate)


def burst_pulse(
    rng: Generator,
    sample_rate: float,
    *,
    duration_s: Range = (0.15, 2.0),
    rate_hz: Range = (250, 1_500),
    peak_hz: Range = (5_000, 50_000),
) -> Floats:
    """Clicks so fast that they show as a stack of sidebands: squawks and squeals.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    sample_rate : float
        In Hz.
    duration_s : (float, float), optional
        The range of its length in seconds.
    rate_hz : (float, float), optional
        The range of the clicks per second.
    peak_hz : (float, float), optional
        The range of the clicks' peak frequency in Hz.

    Returns
    -------
    float32 array of shape (n,)
        The call without echoes, at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    seconds = log_uniform(rng, *duration_s)
    octaves = (_shape(rng, int(rng.integers(0, 4))) - 0.5) * rng.uniform(0.15, 1.0)
    contour_hz = log_uniform(rng, *rate_hz) * 2**octaves
    return _pulses(rng, contour_hz, log_uniform(rng, 1e-4, 0.01), peak_hz, seconds, sample_rate)


def buzz(
    rng: Generator,
    sample_rate: float,
    *,
    duration_s: Range = (0.6, 2.5),
    rate_hz: Range = (150, 600),
    peak_hz: Range = (15_000, 80_000),
) -> Floats:
    """A click train that speeds up to `rate_hz` as the animal closes on prey.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    sample_rate : float
        In Hz.
    duration_s : (float, float), optional
        The range of its length in seconds.
    rate_hz : (float, float), optional
        The range of the clicks per second at its fastest.
    peak_hz : (float, float), optional
        The range of the clicks' peak frequency in Hz.

    Returns
    -------
    float32 array of shape (n,)
        The call without echoes, at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    seconds = log_uniform(rng, *duration_s)
    approach = ramps(_POINTS, rng.uniform(0.3, 0.9), log_uniform(rng, 0.002, 0.4))
    octaves = rng.uniform(2, 4) * (approach - 1) + 0.1 * wander(rng, 4 * seconds, _POINTS)
    contour_hz = log_uniform(rng, *rate_hz) * 2**octaves
    return _pulses(rng, contour_hz, log_uniform(rng, 1e-4, 0.01), peak_hz, seconds, sample_rate)


def _shape(rng: Generator, turns: int) -> Floats:
    """A contour between 0 and 1: a sweep, ledges, a run of similar loops, or a free meander."""
    position = np.linspace(0, 1, _POINTS) ** log_uniform(rng, 0.7, 1.4)
    if turns == 0:
        shape = position ** log_uniform(rng, 0.4, 2.5) + rng.uniform(0, 0.1) * wander(
            rng, 3, _POINTS
        )
    elif turns < 5 and rng.random() < 0.3:
        edges = (position[:, None] - rng.random(turns)) / rng.uniform(0.015, 0.12, turns)
        shape = np.tanh(edges) @ rng.standard_normal(turns) + rng.normal(0, 0.3) * position
    elif rng.random() < 0.5:
        loops = 0.5 + 0.5 * np.cos(np.pi * ((turns + rng.random()) * position + 2 * rng.random()))
        shape = loops ** log_uniform(rng, 0.5, 3) + rng.normal(0, 0.4) * position
    else:
        shape = wander(rng, 1.3 * turns + 1, _POINTS)
    shape = (shape - shape.min()) / np.ptp(shape)
    return shape if rng.random() < 0.55 else 1 - shape


def _ornaments(rng: Generator, seconds: float, step_chance: float) -> Floats:
    """Small departures from a contour, in octaves: wobble, hooks at the ends, steps and trills."""
    time_s = np.linspace(0, seconds, _POINTS)
    octaves = log_uniform(rng, 0.001, 0.015) * wander(rng, seconds * rng.uniform(8, 30), _POINTS)
    for from_end_s in (time_s, time_s[::-1]):
        if rng.random() < 0.35:
            octaves += rng.normal(-0.05, 0.3) * np.exp(-from_end_s / rng.uniform(0.015, 0.08))
    if rng.random() < step_chance:
        for step_s in rng.uniform(0, seconds, rng.integers(1, 6)):
            octaves += rng.normal(0, 0.08) * np.tanh((time_s - step_s) / 0.005)
    if rng.random() < 0.1:
        octaves += rng.uniform(0.01, 0.06) * np.sin(2 * np.pi * rng.uniform(8, 35) * time_s)
    return octaves


def _loudness(rng: Generator, seconds: float) -> Floats:
    """An envelope that fades in and out and wavers as the animal turns."""
    waver_db = rng.uniform(1, 6) * wander(rng, seconds * log_uniform(rng, 1.5, 15), _POINTS)
    edges = ramps(_POINTS, log_uniform(rng, 0.02, 0.35), log_uniform(rng, 0.02, 0.35))
    return amplitude(waver_db) * edges


def _pulses(
    rng: Generator,
    rate_hz: Floats,
    jitter: float,
    peak_hz: Range,
    seconds: float,
    sample_rate: float,
) -> Floats:
    """Identical clicks at a changing rate, each early or late by about `jitter` of an interval."""
    elapsed = np.cumsum(rate_hz) * seconds / _POINTS
    counts = np.arange(0.5, max(elapsed[-1], 1))
    counts += rng.normal(0, jitter, len(counts))
    times_s = np.interp(counts, elapsed, np.linspace(0, seconds, _POINTS))
    beam_db = rng.uniform(0.5, 6) * wander(rng, seconds * rng.uniform(0.7, 4), _POINTS)
    envelope = amplitude(beam_db) * ramps(_POINTS, rng.uniform(0.02, 0.3), rng.uniform(0.02, 0.3))
    heights = stretch(envelope, len(times_s) + 2)[1:-1]
    heights *= amplitude(rng.normal(0, rng.uniform(0, 1.5), len(times_s)))
    hump = peak(log_uniform(rng, *peak_hz), rng.uniform(3, 20), rng.uniform(4, 24))
    spectrum = rippled(rng, hump, rng.uniform(0, 4), turns=rng.uniform(15, 70))
    train = impulses(times_s, heights, count_samples(seconds, sample_rate), sample_rate)
    return unit_rms(filtered(train, spectrum, sample_rate))
