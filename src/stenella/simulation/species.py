"""Invented dolphin species, and the sound of a group of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from stenella._typing import Floats
from stenella.simulation.channel import propagate
from stenella.simulation.dolphins import burst_pulse, click_train, whistle
from stenella.simulation.synthesis import add_at, amplitude, count_samples, unit_rms


@dataclass(frozen=True)
class Species:
    """An invented dolphin species: the ranges from which its calls are drawn.

    Attributes
    ----------
    name : str
        Its label.
    whistle, click_train, burst_pulse : mapping
        The keyword arguments for the function of the same name, such as `centre_hz=(8e3, 12e3)`.
    """

    name: str
    whistle: Mapping[str, Any]
    click_train: Mapping[str, Any]
    burst_pulse: Mapping[str, Any]


# The ranges overlap, so that a classifier makes a few mistakes, as it does at sea.
SPECIES = (
    Species(
        "simulated_looper",
        {
            "centre_hz": (8e3, 12e3),
            "duration_s": (0.7, 1.4),
            "turns": (3, 7),
            "span_octaves": (0.6, 1.2),
        },
        {"interval_s": (0.06, 0.15), "peak_hz": (20e3, 40e3)},
        {"rate_hz": (250, 600)},
    ),
    Species(
        "simulated_piper",
        {
            "centre_hz": (11e3, 16e3),
            "duration_s": (0.3, 0.7),
            "turns": (0, 1),
            "span_octaves": (0.3, 0.7),
        },
        {"interval_s": (0.02, 0.07), "peak_hz": (30e3, 60e3)},
        {"rate_hz": (500, 1_000)},
    ),
    Species(
        "simulated_crooner",
        {
            "centre_hz": (5e3, 8.5e3),
            "duration_s": (0.5, 1.2),
            "turns": (0, 2),
            "span_octaves": (0.3, 0.7),
            "harmonic_fall_db": (4, 12),
        },
        {"interval_s": (0.1, 0.2), "peak_hz": (15e3, 25e3)},
        {"rate_hz": (800, 1_500)},
    ),
)


def calling(rng: Generator, species: Species, duration_s: float, sample_rate: float) -> Floats:
    """A group of dolphins that whistles about once a second, with some clicks and burst pulses.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    species : Species
        Whose calls to make.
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
    time_s = rng.uniform(0, min(0.3, duration_s / 2))
    while time_s < duration_s:
        start = round(time_s * sample_rate)
        call = whistle(rng, sample_rate, **species.whistle)
        add_at(samples, call * amplitude(rng.normal(0, 2)), start)
        if rng.random() < 0.2:
            add_at(samples, 0.3 * click_train(rng, sample_rate, **species.click_train), start)
        if rng.random() < 0.08:
            add_at(samples, 0.6 * burst_pulse(rng, sample_rate, **species.burst_pulse), start)
        time_s += rng.uniform(0.5, 1.4)
    received = propagate(rng, samples, sample_rate, reverberation_db=(-30, -10), tilt_db=(-3, 0))
    return unit_rms(received[: len(samples)])
