"""Natural noise. Each source gives `duration_s` of float32 samples at unit RMS."""

import numpy as np
from numpy.random import Generator

from stenella._typing import Floats
from stenella.simulation.synthesis import (
    amplitude,
    bursts,
    coloured,
    count_samples,
    filtered,
    impulses,
    log_uniform,
    peak,
    poisson_times,
    ramps,
    repeated,
    rippled,
    stretch,
    swell,
    tone,
    unit_rms,
    wander,
)


def wind(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """The sea's steady hiss, which falls with frequency and swells with the waves.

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
    hump = peak(log_uniform(rng, 20, 1_500), rng.uniform(0, 6), rng.uniform(1.5, 8))
    hiss = coloured(rng, rippled(rng, hump, rng.uniform(0, 4)), length, sample_rate)
    waves = swell(rng, duration_s, log_uniform(rng, 0.2, 2), log_uniform(rng, 0.1, 3))
    return unit_rms(hiss * stretch(waves, length))


def rain(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """A hiss that peaks near 15 kHz, where the bubbles of small drops ring, with louder drops.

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
    times_s = poisson_times(rng, log_uniform(rng, 200, 5_000), duration_s)
    heights = amplitude(rng.normal(0, rng.uniform(1, 6), len(times_s)))
    drops = bursts(rng, times_s, heights, 0.002, length, sample_rate)
    spectrum = peak(rng.uniform(12_000, 17_000), rng.uniform(1, 14), rng.uniform(6, 12))
    return unit_rms(filtered(drops, spectrum, sample_rate))


def shrimp(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """Snapping shrimp, from a lone snap to a reef's crackle: broadband, and at random times.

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
    times_s = poisson_times(rng, log_uniform(rng, 2, 1_500), duration_s)
    # Most shrimp are far away and a few are close, so the levels have a long upper tail.
    heights = amplitude(np.minimum(rng.exponential(rng.uniform(3, 8), len(times_s)), 45))
    snaps = unit_rms(impulses(times_s, heights, length, sample_rate))
    tails = bursts(rng, times_s, heights, log_uniform(rng, 3e-4, 8e-3), length, sample_rate)
    snaps += unit_rms(tails) * amplitude(rng.uniform(-15, 8))
    hump = peak(log_uniform(rng, 2_000, 16_000), rng.uniform(5, 16), rng.uniform(0, 8))
    return unit_rms(filtered(snaps, rippled(rng, hump, rng.uniform(0, 3)), sample_rate))


def fish(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """Drumming, grunts or the long hum of a toadfish, mostly below 2 kHz.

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
    if rng.random() < 0.5:
        beat_s = log_uniform(rng, 0.02, 0.3)
        sound_s, count = rng.uniform(0.1, 0.5) * beat_s, 1
        contour_hz = log_uniform(rng, 100, 1_500) * np.linspace(1.2, 0.8, 16)
    else:
        sound_s, count = log_uniform(rng, 0.1, 3), int(rng.integers(3, 14))
        beat_s = sound_s * rng.uniform(1.2, 4)
        contour_hz = log_uniform(rng, 40, 300) * 2 ** (0.04 * wander(rng, 2, 16))
    levels_db = -rng.uniform(2, 6) * np.arange(count)
    sound = tone(contour_hz, ramps(32, 0.1, 0.6), sound_s, sample_rate, harmonics_db=levels_db)
    samples = repeated(rng, sound, beat_s, duration_s, sample_rate, jitter=0.1)
    return unit_rms(samples * stretch(swell(rng, duration_s, 1, 6), len(samples)))


def bubbles(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """Gusts of hiss with sharp or soft edges: breaking waves, a diver's breath, moving sand.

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
    hump = peak(log_uniform(rng, 1_000, 45_000), rng.uniform(0, 18), rng.uniform(0, 18))
    spectrum = rippled(rng, hump, rng.uniform(0, 7), turns=log_uniform(rng, 20, 200))
    gust_s = log_uniform(rng, 0.05, 2)
    gust = ramps(64, log_uniform(rng, 0.02, 0.5), log_uniform(rng, 0.02, 0.9))
    gust = stretch(gust, count_samples(gust_s, sample_rate))
    gusts = repeated(
        rng, gust, gust_s * rng.uniform(1.5, 8), duration_s, sample_rate, jitter=0.6, spread_db=4
    )
    gusts *= stretch(swell(rng, duration_s, log_uniform(rng, 5, 150), rng.uniform(0, 5)), length)
    return unit_rms(coloured(rng, spectrum, length, sample_rate) * gusts)
