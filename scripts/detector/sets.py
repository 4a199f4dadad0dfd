"""Sets of examples, made in shards so that an interrupted build resumes."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from detector.examples import WINDOW_S, example, simulated_noise
from stenella import simulation as sim
from stenella._typing import Floats
from stenella.audio import Sound, open_recording, read_sound, resample
from stenella.writing import replacing

SHARD = 1_000
_LOWEST_RATE = 8_000


class Examples(NamedTuple):
    """uint8 `pictures` (examples, bands, columns) and their `truth` (examples, call types)."""

    pictures: Floats
    truth: Floats

    def take(self, rows) -> "Examples":
        return Examples(self.pictures[rows], self.truth[rows])


def join(parts: Iterable[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def cached(path: Path, make: Callable[[], Examples]) -> Examples:
    """The examples in `path`, which are made first if it is missing."""
    if not path.exists():
        with replacing(path) as scratch, scratch.open("wb") as stream:
            np.savez(stream, **make()._asdict())
    with np.load(path) as arrays:
        return Examples(**arrays)


def simulated(seed: Sequence[int], *, dolphin_chance: float) -> Examples:
    """A shard of examples over simulated noise."""
    return _examples(np.random.default_rng(seed), simulated_noise, SHARD, dolphin_chance, 0.8)


def over_real_noise(seed: Sequence[int], clips: Sequence[Sound], count: int) -> Examples:
    """Examples over one site's background clips."""

    def noise(rng: Generator) -> Sound:
        return _excerpt(rng, clips[rng.integers(len(clips))])

    return _examples(np.random.default_rng(seed), noise, count, 0.45, 0.1)


def background_by_site(data: Path) -> dict[str, list[Sound]]:
    """The SanctSound background clips that reach into the picture's band."""
    table = pd.read_csv(data / "sanctsound" / "clips.csv").query("label == 'background'")
    sites: dict[str, list[Sound]] = {}
    for clip in table.itertuples():
        sound = read_sound(open_recording(data / "sanctsound" / clip.file))
        if sound.sample_rate >= _LOWEST_RATE:
            sites.setdefault(clip.group, []).append(sound)
    return sites


def _examples(
    rng: Generator,
    noise: Callable[[Generator], Sound],
    count: int,
    dolphin_chance: float,
    impostor_chance: float,
) -> Examples:
    pairs = [
        example(rng, noise(rng), dolphin_chance=dolphin_chance, impostor_chance=impostor_chance)
        for _ in range(count)
    ]
    return Examples(*map(np.stack, zip(*pairs, strict=True)))


def _excerpt(rng: Generator, clip: Sound) -> Sound:
    """A window of `clip`, often played faster or slower, since there is so little real noise."""
    rate = clip.sample_rate
    length = round(WINDOW_S * rate)
    played_rate = rate * int(rng.choice([6, 7, 8, 8, 8, 9, 10, 12])) // 8
    needed = round(WINDOW_S * played_rate)
    start = rng.integers(len(clip.samples) - needed + 1)
    samples = resample(clip.samples[start : start + needed], played_rate, rate)[:length]
    # Slowed noise leaves its top bands empty, so a little hiss goes under all of it.
    return Sound(sim.mix(samples, sim.wind(rng, WINDOW_S, rate), rng.uniform(15, 60)), rate)
