"""Training examples: one window of noise, with or without dolphins, through a random recorder."""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
import soundfile
from numpy.random import Generator

from detector.front_end import CALL_TYPES, FRONT_END
from detector.mixer import Footprint, Mixer
from stenella import simulation as sim
from stenella._typing import Floats
from stenella.audio import Sound, resample
from stenella.simulation.synthesis import amplitude, log_uniform

WINDOW_S = FRONT_END.windows.length_s
RATES = {
    96_000: 20,
    80_000: 4,
    64_000: 3,
    48_000: 47,
    44_100: 6,
    32_000: 5,
    24_000: 6,
    20_000: 3,
    16_000: 2,
    12_000: 2,
    8_000: 2,
}
_BROADBAND_RATE = 24_000  # below this, too little of a click is left to know it by
_MP3_RATES = (24_000, 32_000, 44_100, 48_000)

_LINE, _STACK, _TRAIN, _BLIP = (
    Footprint(1, 28),
    Footprint(10, 24),
    Footprint(16, 9),
    Footprint(2, 6),
)
# In the manner of a sperm whale.
_slow_clicks = partial(
    sim.click_train, duration_s=(4, 6), interval_s=(0.55, 1.5), peak_hz=(3e3, 15e3)
)
_IMPOSTORS = {
    sim.echosounder: 16,
    sim.sonar: 10,
    sim.pinger: 10,
    sim.whine: 12,
    sim.shrimp: 10,
    sim.ship: 10,
    sim.knocks: 8,
    sim.bubbles: 14,
    sim.self_noise: 5,
    sim.calibration_tones: 3,
    sim.fish: 2,
    sim.hum: 1,
    sim.rain: 2,
    sim.moan: 10,
    sim.trill: 8,
    sim.barks: 3,
    sim.modem: 7,
    _slow_clicks: 3,
}
_MAMMALS = (sim.moan, sim.trill, sim.barks, _slow_clicks)


def draw(rng: Generator, weights: dict):
    """One key, with a chance in proportion to its weight."""
    chances = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(weights), p=chances / chances.sum())]


def simulated_noise(rng: Generator) -> Sound:
    """A window of a simulated soundscape, at a random sample rate."""
    rate = draw(rng, RATES)
    return Sound(sim.sea_noise(rng, WINDOW_S, rate, interference=rng.random() < 0.25), rate)


def example(
    rng: Generator, noise: Sound, *, dolphin_chance: float, impostor_chance: float
) -> tuple[Floats, Floats]:
    """A uint8 picture (bands, columns) made from `noise`, and which of CALL_TYPES it holds."""
    rate, samples = noise.sample_rate, noise.samples
    if rng.random() < 0.12:
        samples = samples[: round(rng.uniform(0.2, WINDOW_S) * rate)]
    mixer = Mixer(samples, rate)
    truth = np.zeros(len(CALL_TYPES), np.float32)
    if rng.random() < dolphin_chance:
        # Mostly one kind of call, so that the network cannot lean on another beside it.
        kinds = (rng.random(3) < 0.12) | (np.arange(3) == rng.choice(3, p=[0.53, 0.17, 0.3]))
        truth[:] = [kind and add(rng, mixer) for kind, add in zip(kinds, _DOLPHINS, strict=True)]
        impostor_chance *= 0.4
    if rng.random() < impostor_chance:
        _add_impostor(rng, mixer, loudest_db=25 if truth.any() else 60)
    picture = FRONT_END.first_features(_record(rng, mixer.samples, rate))[0]
    return np.rint(picture * 255).astype(np.uint8), truth


def _prominence_db(rng: Generator, faintest_db: float, loudest_db: float = 52) -> float:
    """Mostly faint, as calls at sea are."""
    return faintest_db + (loudest_db - faintest_db) * rng.random() ** 1.7


def _track(rng: Generator, mixer: Mixer, call: Callable[[], Floats], count: int = 1) -> Floats:
    """`count` calls through one channel. At least half of the first falls within the window."""
    rate, length = mixer.sample_rate, len(mixer.samples)
    lead = rate // 4
    track = np.zeros(lead + length, np.float32)
    for index in range(count):
        sound = call() * amplitude(rng.uniform(-14, 0) if index else 0)
        inside = 0 if index else min(len(sound) * 2 // 3, length)
        sim.add_at(track, sound, lead + int(rng.integers(inside - len(sound), length - inside + 1)))
    if rng.random() < 0.15:
        return track[lead:]
    return sim.propagate(rng, track, rate, reverberation_db=(-30, 5))[lead : lead + length]


def _add_whistles(rng: Generator, mixer: Mixer) -> bool:
    rate = mixer.sample_rate
    top_hz = min(max(0.42 * rate, 4_500), 22_000)
    centre_hz = (min(3_200 if rng.random() < 0.3 else 6_500, 0.8 * top_hz), top_hz)
    count = int(log_uniform(rng, 2, 16)) if rng.random() < 0.35 else 1
    turns = (5, 20) if rng.random() < 0.07 else (0, 5)
    call = partial(sim.whistle, rng, rate, centre_hz=centre_hz, turns=turns)
    track = _track(rng, mixer, call, count)
    return mixer.add(track, _LINE, _prominence_db(rng, 5.5))


def _add_burst_pulses(rng: Generator, mixer: Mixer) -> bool:
    call = sim.burst_pulse if rng.random() < 0.6 else sim.buzz
    track = _track(rng, mixer, lambda: call(rng, mixer.sample_rate), rng.choice([1, 1, 2, 3]))
    return mixer.sample_rate >= _BROADBAND_RATE and mixer.add(
        track, _STACK, _prominence_db(rng, 9, 40)
    )


def _add_clicks(rng: Generator, mixer: Mixer) -> bool:
    rate, count = mixer.sample_rate, rng.choice([1, 1, 1, 1, 2, 2, 3])
    track = _track(rng, mixer, lambda: sim.click_train(rng, rate, duration_s=(1.2, 5)), count)
    return rate >= _BROADBAND_RATE and mixer.add(track, _TRAIN, _prominence_db(rng, 6, 40))


_DOLPHINS = (_add_whistles, _add_burst_pulses, _add_clicks)


def _add_impostor(rng: Generator, mixer: Mixer, *, loudest_db: float) -> None:
    """Something else that stands out from the noise."""
    rate, source = mixer.sample_rate, draw(rng, _IMPOSTORS)
    if source in _MAMMALS:
        track = _track(
            rng,
            mixer,
            lambda: source(rng, rate),
            1 if source is _slow_clicks else rng.choice([1, 1, 2, 4]),
        )
    else:
        # The window is cut from a longer sound, so that it may open in the middle of a ping.
        length = len(mixer.samples)
        track = source(rng, length / rate + 0.5, rate)[-length:]
    mixer.add(track, _BLIP, _prominence_db(rng, 5, loudest_db))


def _record(rng: Generator, samples: Floats, rate: int) -> Sound:
    """The harm that recorders and archives do: clipping, dropouts, compression and upsampling."""
    samples = samples / np.abs(samples).max()
    if rng.random() < 0.08:
        driven = samples * log_uniform(rng, 1, 8)
        samples = np.tanh(driven) if rng.random() < 0.5 else driven.clip(-1, 1)
    if rng.random() < 0.02:
        start = rng.integers(len(samples))
        samples[start : start + round(log_uniform(rng, 0.002, 0.15) * rate)] = 0
    if rate in _MP3_RATES and rng.random() < 0.07:
        samples = _through_mp3(rng, 0.5 * samples, rate)
    elif rate < 48_000 and rng.random() < 0.2:
        new_rate = int(rng.choice([48_000, 96_000]))
        samples, rate = np.rint(resample(samples, rate, new_rate) * 2**14), new_rate
    return Sound(samples, rate)


def _through_mp3(rng: Generator, samples: Floats, rate: int) -> Floats:
    stream = io.BytesIO()
    soundfile.write(stream, samples, rate, format="MP3", compression_level=rng.uniform(0.1, 0.8))
    stream.seek(0)
    return soundfile.read(stream, dtype="float32")[0]
