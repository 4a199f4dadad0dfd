"""Simulated scenes for the encoder: the same calls rendered clearly, and faintly."""

from functools import cache, partial

import numpy as np
from numpy.random import Generator

from stenella import simulation as sim
from stenella._typing import Floats
from stenella.audio import Sound
from stenella.recipe import changed, load_recipe
from stenella.simulation.synthesis import log_uniform

SCENE_S = 1.0  # half the default window: the encoder averages over time, and this trains faster
FRONT_END = changed(load_recipe("default"), {"windows.length_s": SCENE_S}).front_end
_RATE = FRONT_END.windows.sample_rate
_LENGTH = FRONT_END.window_samples
_NOISES = 600

# Each kind of call, with its share of the scenes. Ranges are wider than any one species'.
_CALLS = (
    (0.26, partial(sim.whistle, centre_hz=(4_000, 18_000), duration_s=(0.15, 1.5))),
    (0.14, partial(sim.whistle, centre_hz=(800, 6_000), harmonic_fall_db=(1, 20))),
    (0.12, partial(sim.click_train, peak_hz=(8_000, 60_000), interval_s=(0.01, 0.2))),
    (0.05, partial(sim.click_train, peak_hz=(2_000, 15_000), interval_s=(0.1, 0.7))),
    (0.12, partial(sim.burst_pulse, peak_hz=(1_500, 30_000), rate_hz=(150, 3_000))),
    (0.04, partial(sim.buzz, peak_hz=(5_000, 50_000))),
    (0.16, partial(sim.moan, duration_s=(0.3, 1.5))),
    (0.04, partial(sim.low_pulses, centre_hz=(50, 400), duration_s=(1.0, 2.0))),
    (0.03, partial(sim.barks, duration_s=(1.0, 2.0))),
    (0.04, partial(sim.trill, duration_s=(1.0, 2.5))),
)


def scene_pictures(seed: int) -> np.ndarray:
    """uint8 (2, rows, columns): a scene rendered clearly, then faintly by another recorder."""
    rng = np.random.default_rng([1, seed])
    calls, top_hz = _calls(rng)
    clear = _propagated(rng, calls, 0.8)
    hiss = sim.wind(rng, SCENE_S, _RATE) if rng.random() < 0.7 else _noise(rng)
    clear = sim.mix(clear, hiss, rng.uniform(12, 35))
    faint = sim.mix(_propagated(rng, clear, 0.3), _noise(rng), rng.uniform(3, 20))
    clear_hz = _recorded_hz(rng, top_hz, 0.3)
    faint_hz = min(clear_hz, _recorded_hz(rng, top_hz, 0.1))
    pictures = [
        FRONT_END.first_features(Sound(clear, _RATE), recorded_hz=clear_hz),
        FRONT_END.first_features(Sound(faint, _RATE), recorded_hz=faint_hz),
    ]
    return np.rint(np.concatenate(pictures) * 255).astype(np.uint8)


def _calls(rng: Generator) -> tuple[Floats, float]:
    """One to five calls, mostly of one kind, and the frequency below which most energy lies."""
    shares = [share for share, _ in _CALLS]
    kind = rng.choice(len(_CALLS), p=shares)
    track = np.zeros(_LENGTH, np.float32)
    for number in range(rng.choice([1, 1, 1, 2, 2, 3, 5])):
        other = number > 0 and rng.random() < 0.35
        call = _CALLS[rng.choice(len(_CALLS), p=shares) if other else kind][1](rng, _RATE)
        gain = np.float32(10 ** (-rng.uniform(0, 12) / 20) if number else 1)
        sim.add_at(track, gain * call, int(rng.uniform(0.25, 0.75) * _LENGTH) - len(call) // 2)
    if not track.any():
        return _calls(rng)
    energy = np.cumsum(np.abs(np.fft.rfft(track)) ** 2)
    return track, float(np.searchsorted(energy, 0.95 * energy[-1]) / SCENE_S)


def _propagated(rng: Generator, samples: Floats, chance: float) -> Floats:
    return sim.propagate(rng, samples, _RATE)[:_LENGTH] if rng.random() < chance else samples


def _recorded_hz(rng: Generator, top_hz: float, chance: float) -> float:
    """By `chance`, the limit of a slower recorder, though never one that would lose the calls."""
    slowest_hz = min(max(1.3 * top_hz, 600), _RATE / 2)
    return round(log_uniform(rng, slowest_hz, _RATE / 2) if rng.random() < chance else _RATE, -2)


def _noise(rng: Generator) -> Floats:
    return np.roll(_banked_noise(int(rng.integers(_NOISES))), rng.integers(_LENGTH))


@cache
def _banked_noise(number: int) -> Floats:
    return sim.rough_sea(np.random.default_rng([2, number]), SCENE_S, _RATE)
