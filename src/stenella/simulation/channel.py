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
    """`samples` as heard from afar, at unit RMS and longer by the echoes' tail.

    `reverberation_s` is the time to fall by 60 dB, `reverberation_db` the tail's energy against the
    direct sound's, and `tilt_db` the gain for each octave above 1 kHz.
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
    heard = fft.rfft(samples, size) * fft.rfft(response, size) * slope
    return unit_rms(fft.irfft(heard, size)[:total])


def band_limit(
    samples: Floats,
    sample_rate: float,
    *,
    low_hz: float = 0,
    high_hz: float = np.inf,
    order: int = 8,
) -> Floats:
    """`samples` through a zero-phase filter with the magnitude of a Butterworth band-pass."""

    def spectrum(hz: Floats) -> Floats:
        beyond = np.maximum(low_hz / hz, hz / high_hz).clip(1e-9)
        return -10 / np.log(10) * np.logaddexp(0, 2 * order * np.log(beyond))

    return filtered(samples, spectrum, sample_rate)


def mix(signal: Floats, noise: Floats, snr_db: float) -> Floats:
    """`signal` with `noise`, of the same length, added `snr_db` below it.

    Levels are full-band RMS after removing each one's mean, and the sum has no mean. The signal
    keeps its level; if it is silent, the noise keeps its own.
    """
    signal_rms, noise_rms = rms(signal), rms(noise)
    gain = signal_rms / noise_rms * 10 ** (-snr_db / 20) if signal_rms and noise_rms else 1.0
    return (signal - signal.mean() + gain * (noise - noise.mean())).astype(np.float32, copy=False)
