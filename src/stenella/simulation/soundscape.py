"""Random soundscapes with no mammal in them."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from stenella._typing import Floats
from stenella.simulation import ambient, machines, pings
from stenella.simulation.synthesis import Range, amplitude, unit_rms


class Source(NamedTuple):
    """A kind of noise, the share of soundscapes that hold it, and its level against the wind."""

    make: Callable[[Generator, float, float], Floats]
    chance: float
    level_db: Range


AMBIENT = (
    Source(ambient.shrimp, 0.55, (-22, 15)),
    Source(ambient.rain, 0.12, (-15, 10)),
    Source(machines.ship, 0.2, (-5, 20)),
)
INTERFERENCE = (
    Source(ambient.fish, 0.15, (-10, 15)),
    Source(ambient.bubbles, 0.05, (-15, 10)),
    Source(machines.whine, 0.08, (-30, 5)),
    Source(machines.hum, 0.06, (-15, 10)),
    Source(machines.knocks, 0.08, (-15, 15)),
    Source(machines.self_noise, 0.04, (-25, 0)),
    Source(machines.calibration_tones, 0.02, (0, 30)),
    Source(pings.pinger, 0.06, (-25, 10)),
    Source(pings.echosounder, 0.08, (-25, 10)),
    Source(pings.modem, 0.02, (-25, 10)),
    Source(pings.sonar, 0.04, (-20, 15)),
)


def sea_noise(
    rng: Generator, duration_s: float, sample_rate: float, *, interference: bool = True
) -> Floats:
    """A random soundscape with no mammal: always wind, and often shrimp, rain or a ship.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    duration_s : float
        The length in seconds.
    sample_rate : float
        In Hz.
    interference : bool, default True
        Whether about half of the soundscapes also hold fish, knocks, pings or man-made tones.

    Returns
    -------
    float32 array of shape (n,)
        `duration_s` of samples at an RMS of 1.
    """
    samples = ambient.wind(rng, duration_s, sample_rate)
    for source in AMBIENT + INTERFERENCE if interference else AMBIENT:
        if rng.random() < source.chance:
            gain = amplitude(rng.uniform(*source.level_db))
            samples += gain * source.make(rng, duration_s, sample_rate)
    return unit_rms(samples)
