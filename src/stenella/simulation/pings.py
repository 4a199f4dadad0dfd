"""Instruments that transmit. Each gives `duration_s` of float32 samples at unit RMS.

An instrument above the Nyquist frequency is silent.
"""

import numpy as np
from numpy.random import Generator

from stenella._typing import Floats
from stenella.simulation.channel import band_limit, propagate
from stenella.simulation.synthesis import (
    count_samples,
    log_uniform,
    ramps,
    repeated,
    tone,
    unit_rms,
    white,
)

_SOUNDER_HZ = (3_500, 12_000, 15_000, 18_000, 24_000, 28_000, 33_000, 38_000, 50_000, 120_000)


def pinger(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """A net pinger, beacon or seal scarer: beeps of one pitch, or of a few fixed ones.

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
        `duration_s` of samples at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    beep_s, pitch_hz = log_uniform(rng, 0.01, 0.6), log_uniform(rng, 2_500, 40_000)
    if rng.random() < 0.7:
        # A small transducer's pitch settles a little during the beep.
        contour_hz = pitch_hz * (1 + rng.normal(0, 0.005) * np.exp(-np.linspace(0, 4, 64)))
    else:
        hops = rng.uniform(0.85, 1.15, int(beep_s / rng.uniform(0.008, 0.05)) + 2)
        contour_hz = pitch_hz * np.repeat(hops, 16)
    beep = _ping(rng, contour_hz, beep_s, sample_rate)
    period_s = beep_s + log_uniform(rng, 0.03, 4)
    return repeated(rng, beep, period_s, duration_s, sample_rate, jitter=rng.choice([0, 0, 0.3]))


def echosounder(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """Short pings or chirps at a fixed rate, from a depth sounder or a sub-bottom profiler.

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
        `duration_s` of samples at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    if rng.random() < 0.5:
        ping_s = log_uniform(rng, 5e-4, 0.02)
        contour_hz = np.full(2, rng.choice(_SOUNDER_HZ) * rng.uniform(0.95, 1.05))
    else:
        ping_s = log_uniform(rng, 0.004, 0.1)
        low_hz = log_uniform(rng, 1_500, 30_000)
        contour_hz = np.array([low_hz, low_hz * log_uniform(rng, 1.15, 4)])[
            :: rng.choice([1, 1, -1])
        ]
    ping = _ping(rng, contour_hz, ping_s, sample_rate)
    return repeated(rng, ping, ping_s + log_uniform(rng, 0.05, 3), duration_s, sample_rate)


def sonar(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """Naval sonar between 1 and 8 kHz: a few steady tones and straight sweeps, end to end.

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
        `duration_s` of samples at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    centre_hz, parts = log_uniform(rng, 1_000, 8_000), int(rng.integers(1, 4))
    sweep = np.linspace(-0.5, 0.5, 100)
    width = rng.choice([0, 1, 1, -1], parts) * rng.uniform(0.02, 0.25, parts)
    contour_hz = centre_hz * (rng.uniform(0.9, 1.1, (parts, 1)) + width[:, None] * sweep).ravel()
    ping_s = parts * log_uniform(rng, 0.2, 1.2)
    ping = _ping(rng, contour_hz, ping_s, sample_rate)
    return repeated(rng, ping, ping_s + log_uniform(rng, 1, 25), duration_s, sample_rate)


def modem(rng: Generator, duration_s: float, sample_rate: float) -> Floats:
    """An acoustic modem or release: packets of chirps, chords and noise-like data in one band.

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
        `duration_s` of samples at an RMS of 1, or silence if it is above the Nyquist frequency.
    """
    low_hz = log_uniform(rng, 6_000, 26_000)
    band_hz = np.array([low_hz, low_hz * rng.uniform(1.2, 2)])
    if low_hz > 0.45 * sample_rate:
        return np.zeros(count_samples(duration_s, sample_rate), np.float32)
    parts = []
    for index in rng.choice(3, int(rng.integers(2, 6))):
        kind = (_chirps, _chords, _spread)[index]
        gap = np.zeros(count_samples(log_uniform(rng, 0.002, 0.1), sample_rate), np.float32)
        parts += [unit_rms(kind(rng, band_hz, sample_rate)), gap]
    packet = propagate(rng, np.concatenate(parts), sample_rate)
    period_s = len(packet) / sample_rate + log_uniform(rng, 0.1, 10)
    return repeated(rng, packet, period_s, duration_s, sample_rate)


def _chirps(rng: Generator, band_hz: Floats, sample_rate: float) -> Floats:
    edge, chirp_s = rng.uniform(0.02, 0.5), log_uniform(rng, 0.01, 0.12)
    chirp = tone(band_hz[:: rng.choice([1, -1])], ramps(64, edge, edge), chirp_s, sample_rate)
    return np.tile(chirp, rng.integers(1, 6))


def _chords(rng: Generator, band_hz: Floats, sample_rate: float) -> Floats:
    symbol_s, voices = log_uniform(rng, 0.02, 0.25), rng.integers(1, 12)
    symbols = []
    for _ in range(rng.integers(1, int(0.5 / symbol_s) + 1)):
        pitches_hz = rng.choice(np.linspace(band_hz[0], band_hz[1], 16), voices, replace=False)
        notes = [
            tone(np.full(2, hz), ramps(64, 0.05, 0.05), symbol_s, sample_rate) for hz in pitches_hz
        ]
        symbols.append(np.sum(notes, axis=0))
    return np.concatenate(symbols)


def _spread(rng: Generator, band_hz: Floats, sample_rate: float) -> Floats:
    data = white(rng, count_samples(log_uniform(rng, 0.1, 1.5), sample_rate))
    return band_limit(
        data, sample_rate, low_hz=band_hz[0], high_hz=band_hz[1], order=int(rng.integers(8, 40))
    )


def _ping(rng: Generator, contour_hz: Floats, ping_s: float, sample_rate: float) -> Floats:
    """One transmission, with a transducer's distortion and the sea's echoes."""
    edge = log_uniform(rng, 0.01, 0.4)
    levels_db = np.arange(rng.integers(1, 5)) * -rng.uniform(8, 40)
    ping = tone(contour_hz, ramps(200, edge, edge), ping_s, sample_rate, harmonics_db=levels_db)
    return propagate(rng, ping, sample_rate)
