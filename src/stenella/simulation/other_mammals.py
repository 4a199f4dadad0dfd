"""Calls in the manner of baleen whales and seals. None copies a particular species.

As with the dolphins' calls, each draws its features from the ranges given.
"""

import numpy as np
from numpy.random import Generator

from stenella._typing import Floats
from stenella.simulation.synthesis import (
    Range,
    amplitude,
    log_uniform,
    peak,
    ramps,
    repeated,
    rippled,
    stretch,
    tone,
    unit_rms,
    wander,
)

_POINTS = 400


def moan(
    rng: Generator,
    sample_rate: float,
    *,
    duration_s: Range = (0.4, 3.0),
    centre_hz: Range = (40, 1_200),
    span_octaves: Range = (0.1, 1.4),
    harmonics: tuple[int, int] = (1, 20),
) -> Floats:
    """A low gliding tone with harmonics, sometimes rough: an upcall, a moan or a unit of song.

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
    harmonics : (int, int), optional
        The range of how many harmonics it has, counting the fundamental.

    Returns
    -------
    float32 array of shape (n,)
        The call without echoes, at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    seconds = log_uniform(rng, *duration_s)
    shape = wander(rng, rng.uniform(0.5, 4), _POINTS)
    octaves = (shape - shape.mean()) / np.ptp(shape) * rng.uniform(*span_octaves)
    octaves += log_uniform(rng, 0.001, 0.03) * wander(rng, 20 * seconds, _POINTS)
    contour_hz = log_uniform(rng, *centre_hz) * 2**octaves
    envelope = ramps(_POINTS, rng.uniform(0.03, 0.4), rng.uniform(0.03, 0.4))
    envelope *= amplitude(
        rng.uniform(1, 5) * wander(rng, seconds * log_uniform(rng, 2, 40), _POINTS)
    )
    count = int(rng.integers(harmonics[0], harmonics[1] + 1))
    return _voiced(rng, contour_hz, envelope, count, seconds, sample_rate)


def low_pulses(
    rng: Generator,
    sample_rate: float,
    *,
    duration_s: Range = (2.0, 5.0),
    centre_hz: Range = (18, 300),
    cycles: Range = (5, 25),
) -> Floats:
    """Evenly spaced downsweeps of a few cycles each, like a fin whale's pulses or a minke's.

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
    cycles : (float, float), optional
        The range of the cycles in each pulse.

    Returns
    -------
    float32 array of shape (n,)
        The call without echoes, at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    seconds, hz = log_uniform(rng, *duration_s), log_uniform(rng, *centre_hz)
    pulse_s = rng.uniform(*cycles) / hz
    contour_hz = hz * 2 ** (rng.uniform(0.1, 0.8) * np.linspace(0.5, -0.5, 32))
    pulse = tone(contour_hz, ramps(32, 0.3, 0.6), pulse_s, sample_rate, harmonics_db=(0, -20))
    return repeated(rng, pulse, pulse_s * rng.uniform(2, 8), seconds, sample_rate, jitter=0.03)


def barks(
    rng: Generator,
    sample_rate: float,
    *,
    duration_s: Range = (1.0, 4.0),
    centre_hz: Range = (120, 600),
    interval_s: Range = (0.25, 0.7),
) -> Floats:
    """A run of short, harsh calls like a sea lion's.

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
    interval_s : (float, float), optional
        The range of the time from one bark's start to the next's, in seconds.

    Returns
    -------
    float32 array of shape (n,)
        The call without echoes, at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    seconds, period_s = log_uniform(rng, *duration_s), log_uniform(rng, *interval_s)
    arch = rng.uniform(0.1, 0.6) * np.sin(np.linspace(0, np.pi, 64)) + rng.normal(0, 0.03, 64)
    contour_hz = log_uniform(rng, *centre_hz) * 2**arch
    bark_s = period_s * rng.uniform(0.3, 0.6)
    bark = _voiced(rng, contour_hz, ramps(64, 0.1, 0.5), 16, bark_s, sample_rate)
    return repeated(rng, bark, period_s, seconds, sample_rate, jitter=0.08)


def trill(
    rng: Generator,
    sample_rate: float,
    *,
    duration_s: Range = (1.5, 5.0),
    centre_hz: Range = (400, 2_500),
    span_octaves: Range = (0.5, 2.0),
) -> Floats:
    """The long siren or warbling glide of an ice seal.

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

    Returns
    -------
    float32 array of shape (n,)
        The call without echoes, at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    seconds = log_uniform(rng, *duration_s)
    position = np.linspace(0, 1, _POINTS)
    glide = 0.5 * np.cos(np.pi * rng.uniform(0.8, 4) * position + rng.uniform(-1, 1))
    warble = log_uniform(rng, 0.003, 0.15) * np.sin(
        2 * np.pi * rng.uniform(3, 14) * seconds * position
    )
    contour_hz = log_uniform(rng, *centre_hz) * 2 ** (rng.uniform(*span_octaves) * glide + warble)
    envelope = ramps(_POINTS, 0.1, 0.2) * amplitude(3 * wander(rng, 3 * seconds, _POINTS))
    call = _voiced(rng, contour_hz, envelope, int(rng.integers(1, 6)), seconds, sample_rate)
    if rng.random() < 0.4:
        # A second, lower voice modulates the first and gives it sidebands.
        pulse_hz = stretch(contour_hz, 8) * rng.uniform(0.08, 0.3)
        if contour_hz.max() * 5 + pulse_hz.max() < sample_rate / 2:
            call *= 1 + tone(pulse_hz, np.ones(2), seconds, sample_rate)
    return unit_rms(call)


def _voiced(
    rng: Generator,
    contour_hz: Floats,
    envelope: Floats,
    harmonics: int,
    seconds: float,
    sample_rate: float,
) -> Floats:
    """Harmonics that fall away above a formant near the fundamental."""
    pitch_hz = float(contour_hz.mean())
    formant = peak(min(pitch_hz * log_uniform(rng, 0.7, 4), 2_000), 6, rng.uniform(8, 24))
    levels_db = rippled(rng, formant, 4, turns=40)(pitch_hz * np.arange(1.0, harmonics + 1))
    return unit_rms(tone(contour_hz, envelope, seconds, sample_rate, harmonics_db=levels_db))
