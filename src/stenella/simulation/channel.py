"""What happens to a sound between the animal and the file."""

import numpy as np
from numpy.random import Generator
from scipy import fft

from stenella._typing import Floats
from stenella.simulation.synthesis import (
    Range,
    amplitude,
    count_samples,
    filtered,
    gains,
    log_uniform,
    rms,
    unit_rms,
    white,
)


def propagate(
    rng: Generator,
    samples: Floats,
    sample_rate: float,
    *,
    echoes: tuple[int, int] = (0, 4),
    delay_s: Range = (0.0005, 0.12),
    reverberation_s: Range = (0.02, 0.8),
    reverberation_db: Range = (-30, 0),
    tilt_db: Range = (-5, 2),
) -> Floats:
    """Add the echoes, reverberation and spectral tilt of a distant source.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    samples : array of shape (n,)
        One channel.
    sample_rate : float
        In Hz.
    echoes : (int, int), optional
        The range of how many discrete echoes there are.
    delay_s : (float, float), optional
        The range of each echo's delay in seconds.
    reverberation_s : (float, float), optional
        The range of the seconds that the reverberation takes to fall by 60 dB.
    reverberation_db : (float, float), optional
        The range of its energy relative to the direct sound's, in dB.
    tilt_db : (float, float), optional
        The range of the gain for each octave above 1 kHz, in dB.

    Returns
    -------
    float32 array of shape (n + tail,)
        At an RMS of 1, and longer than `samples` by the echoes and reverberation.
    """
    count = rng.integers(echoes[0], echoes[1] + 1)
    delays_s = np.array([0.0, *(log_uniform(rng, *delay_s) for _ in range(count))])
    heights = np.append(1, rng.choice([-1, 1], count) * amplitude(rng.uniform(-22, -2, count)))
    decay_s, tilt = log_uniform(rng, *reverberation_s), rng.uniform(*tilt_db)
    tail_gain = amplitude(rng.uniform(*reverberation_db))

    length = count_samples(max(decay_s, delays_s.max()), sample_rate) + 1
    fading = np.exp(np.arange(length, dtype=np.float32) * (-6.9 / (decay_s * sample_rate)))
    tail = white(rng, length) * fading
    response = tail * (tail_gain / np.linalg.norm(tail))
    np.add.at(response, (delays_s * sample_rate).astype(int), heights)

    total = len(samples) + length - 1
    size = fft.next_fast_len(total, real=True)
    slope = gains(lambda hz: tilt * np.log2(1 + hz / 1_000), size, sample_rate)
    received = fft.rfft(samples, size) * fft.rfft(response, size) * slope
    return unit_rms(fft.irfft(received, size)[:total])


def band_limit(
    samples: Floats,
    sample_rate: float,
    *,
    low_hz: float = 0,
    high_hz: float = np.inf,
    order: int = 8,
) -> Floats:
    """Apply a zero-phase filter with the magnitude of a Butterworth band-pass.

    Parameters
    ----------
    samples : array of shape (n,)
        One channel.
    sample_rate : float
        In Hz.
    low_hz, high_hz : float, optional
        The cut-off frequencies in Hz. By default, neither side is cut.
    order : int, default 8
        The filter's order. Each adds 6 dB per octave to its slopes.

    Returns
    -------
    array of shape (n,)
        The filtered samples, with the filter's highest gain at 1.
    """

    def spectrum(hz: Floats) -> Floats:
        beyond = np.maximum(low_hz / hz, hz / high_hz).clip(1e-9)
        return -10 / np.log(10) * np.logaddexp(0, 2 * order * np.log(beyond))

    return filtered(samples, spectrum, sample_rate)


def mix(signal: Floats, noise: Floats, snr_db: float) -> Floats:
    """Add noise to a signal at a given signal-to-noise ratio.

    Parameters
    ----------
    signal, noise : arrays of shape (n,)
        The two sounds, at one sample rate.
    snr_db : float
        The ratio of their full-band RMS levels in dB, after removing each one's mean.

    Returns
    -------
    float32 array of shape (n,)
        The sum, with no mean. The signal keeps its level; if it is silent, the noise keeps its own.
    """
    signal_rms, noise_rms = rms(signal), rms(noise)
    gain = signal_rms / noise_rms * 10 ** (-snr_db / 20) if signal_rms and noise_rms else 1.0
    return (signal - signal.mean() + gain * (noise - noise.mean())).astype(np.float32, copy=False)
