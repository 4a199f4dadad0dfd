"""Unsteady soundscapes, which a model trained only on calm ones would mistake for animals."""

import numpy as np
from numpy.random import Generator
from scipy import fft

from stenella._typing import Floats
from stenella.simulation.soundscape import sea_noise
from stenella.simulation.synthesis import (
    Spectrum,
    amplitude,
    bursts,
    filtered,
    log_uniform,
    peak,
    poisson_times,
    stretch,
    swell,
    unit_rms,
)


def rough_sea(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """`sea_noise`, often with a reef's crackle, surges of flow noise, gusts or a bang on top.

    Each is made from the soundscape's own hiss, so it stands out whatever the hiss's colour.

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
    samples = sea_noise(rng, duration_s, sample_rate)
    # Random signs in the spectrum keep its colour and spread any snaps and pings evenly in time.
    spectrum = fft.rfft(samples)
    hiss = fft.irfft(
        spectrum * rng.choice(np.array([-1, 1], np.float32), len(spectrum)), len(samples)
    )
    for chance, disturbance in ((0.45, _crackle), (0.35, _flow), (0.25, _gust), (0.05, _bang)):
        if rng.random() < chance:
            band, envelope = disturbance(rng, duration_s, len(samples), sample_rate)
            samples += filtered(
                np.roll(hiss, rng.integers(len(hiss))) * envelope, band, sample_rate
            )
    return unit_rms(samples)


def _crackle(rng: Generator, seconds: float, length: int, rate: float) -> tuple[Spectrum, Floats]:
    times_s = poisson_times(rng, log_uniform(rng, 15, 400), seconds)
    heights = amplitude(np.minimum(rng.exponential(rng.uniform(3, 7), len(times_s)), 30))
    snaps = bursts(rng, times_s, heights, log_uniform(rng, 5e-4, 8e-3), length, rate)
    band = peak(log_uniform(rng, 200, 4_000), rng.uniform(4, 14), rng.uniform(0, 2))
    return band, unit_rms(snaps) * amplitude(rng.uniform(-6, 15))


def _flow(rng: Generator, seconds: float, length: int, rate: float) -> tuple[Spectrum, Floats]:
    surges = swell(rng, seconds, log_uniform(rng, 1, 12), rng.uniform(5, 14))
    band = peak(log_uniform(rng, 20, 400), rng.uniform(0, 12), rng.uniform(6, 24))
    return band, stretch(surges / surges.max(), length) * amplitude(rng.uniform(5, 30))


def _gust(rng: Generator, seconds: float, length: int, rate: float) -> tuple[Spectrum, Floats]:
    gusts = swell(rng, seconds, log_uniform(rng, 0.5, 30), rng.uniform(2, 8))
    band = peak(log_uniform(rng, 100, 15_000), rng.uniform(0, 6), rng.uniform(0, 6))
    return band, stretch(gusts / gusts.max(), length) * amplitude(rng.uniform(3, 18))


def _bang(rng: Generator, seconds: float, length: int, rate: float) -> tuple[Spectrum, Floats]:
    since_s = np.linspace(0, seconds, 2_000) - rng.uniform(-0.2, 0.9) * seconds
    dying = (since_s > 0) * (1 + np.abs(since_s) / log_uniform(rng, 0.02, 0.3)) ** -2
    band = peak(log_uniform(rng, 50, 2_000), rng.uniform(0, 3), rng.uniform(1, 9))
    return band, stretch(dying, length) * amplitude(rng.uniform(20, 50))
