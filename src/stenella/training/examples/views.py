"""Views: windows of audio as a network receives them, plain or augmented.

A view is a small description that always renders to the same samples, so it can be a cache key.
"""

import math
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.audio import Recording, Sound, margin_s, read_sound, with_margins
from stenella.features import FrontEnd
from stenella.simulation import calibration_tones, mix, rough_sea
from stenella.training.examples.overlay import overlaid

_WHOLE_FILE_FRAMES = 1 << 22  # shorter files are decoded once and kept while their views render
_TONES_CHANCE = 0.05  # some recorders start every file with calibration tones
_PIECE_S = 4
_SMEARED_BINS = 4
_NOISE_BANK_SAMPLES = 1 << 24


@dataclass(frozen=True)
class Excerpt:
    """At most one window of one channel."""

    recording: Recording
    channel: int
    start_s: float
    end_s: float


@dataclass(frozen=True)
class View:
    """An excerpt, and the changes to make to it.

    Attributes
    ----------
    excerpt : Excerpt or None
        None stands for simulated sea noise, `duration_s` long and with an RMS of `level`.
    seed : int
        Decides everything that is random.
    snr_db : float or None
        Add `noise`, or else simulated sea noise, at this signal-to-noise ratio.
    placed : bool
        Put a short excerpt once into that noise, as a scan meets it, instead of padding it.
    recorded_hz : float
        Remove the frequencies above this, as a slower recorder would.
    noise_share : float
        Blend in this share of `noise`, with both at their recorded levels.
    sigma : float
        Add white noise of this standard deviation.
    smeared : bool
        Keep only what is steady.
    overlap : Excerpt or None
        Add this second call, with its noise floor `overlap_db` above that of `excerpt`.
    """

    excerpt: Excerpt | None
    seed: int = 0
    snr_db: float | None = None
    noise: Excerpt | None = None
    placed: bool = False
    recorded_hz: float = math.inf
    duration_s: float = math.inf
    noise_share: float = 0.0
    sigma: float = 0.0
    level: float = 1.0
    smeared: bool = False
    overlap: Excerpt | None = None
    overlap_db: float = 0.0


def excerpts_of(windows: pd.DataFrame) -> list[Excerpt]:
    columns = (windows[name] for name in ("recording", "channel", "start_s", "end_s"))
    return [Excerpt(*values) for values in zip(*columns, strict=True)]


def view_features(view: View, front_end: FrontEnd) -> Floats:
    """What `front_end` makes of `view`. A plain view gets what a scan of those samples gets."""
    rng = np.random.default_rng(view.seed)
    rate, length = front_end.windows.sample_rate, front_end.window_samples
    recorded_hz = math.inf
    if view.excerpt is None:
        samples = rough_sea(rng, min(view.duration_s, front_end.windows.length_s), rate)
        if rng.random() < _TONES_CHANCE:
            tones = calibration_tones(rng, len(samples) / rate + 2, rate)
            samples = mix(
                tones[rng.integers(2 * rate) :][: len(samples)], samples, rng.uniform(10, 40)
            )
        samples = samples * np.float32(view.level)
    else:
        source_rate = view.excerpt.recording.sample_rate
        recorded_hz = source_rate / 2
        if view.snr_db is None and not (view.noise_share or view.sigma):
            rate = front_end.working_rate(source_rate)
        samples = _filled(view.excerpt, rate, front_end.windows.length_s)
    if view.overlap:
        size = round(front_end.windows.length_s * rate)
        added = _filled(view.overlap, rate, front_end.windows.length_s)
        first, second = (front_end.pad(part, size)[:size] for part in (samples, added))
        bandwidth = view.overlap.recording.sample_rate / rate
        samples = overlaid(first, second, gain_db=view.overlap_db, bandwidth=bandwidth)
    if view.smeared:
        samples = _smeared(samples, rng)
    if view.sigma:
        samples, recorded_hz = samples + view.sigma * _white(view, len(samples), rate), math.inf
    if view.snr_db is not None:
        noise = _noise(view.noise, rng, rate, length)
        samples = _in_noise(samples, noise, view.snr_db, rng if view.placed else None, front_end)
    elif view.noise_share:
        samples = front_end.pad(samples, length)[:length]
        # Simulated noise has no level of its own, so it takes the call's.
        noise = _noise(view.noise, rng, rate, length) * (1 if view.noise else samples.std())
        samples = (1 - view.noise_share) * samples + view.noise_share * noise
    if view.snr_db is not None or view.noise_share:
        recorded_hz = max(
            recorded_hz, view.noise.recording.sample_rate / 2 if view.noise else math.inf
        )
    sound = Sound(samples, rate)
    if 2 * view.recorded_hz < rate and not (front_end.whitened or view.sigma):
        sound = sound.at_rate(round(2 * view.recorded_hz))
    return front_end.first_features(sound, recorded_hz=min(recorded_hz, view.recorded_hz))


def degraded(views: Iterable[View], sigma: float) -> list[View]:
    return [replace(view, sigma=sigma) if sigma else view for view in views]


def _smeared(samples: Floats, rng: np.random.Generator) -> Floats:
    """The same spectrum, with each narrow band moved in time by chance.

    Calls dissolve into noise, while hiss, hum and a recorder's own tones stay as they were.
    """
    if not len(samples):
        return samples
    spectrum = np.fft.rfft(samples)
    delays = rng.random(len(spectrum) // _SMEARED_BINS + 1).repeat(_SMEARED_BINS)
    turns = np.cumsum(delays[: len(spectrum)]) - delays[0]
    return np.fft.irfft(spectrum * np.exp(-2j * np.pi * turns), len(samples)).astype(np.float32)


def _white(view: View, count: int, rate: int) -> Floats:
    """Noise of unit deviation that belongs to the recording, so overlapping windows share it."""
    first, owner = 0, [view.seed]
    if excerpt := view.excerpt:
        first = round(excerpt.start_s * rate)
        owner = [zlib.crc32(os.fsencode(excerpt.recording.path.name)), excerpt.channel]
    seconds = [
        np.random.default_rng([*owner, second]).standard_normal(rate, np.float32)
        for second in range(first // rate, (first + count) // rate + 1)
    ]
    return np.concatenate(seconds)[first % rate :][:count]


def _in_noise(
    samples: Floats,
    noise: Floats,
    snr_db: float,
    placing: np.random.Generator | None,
    front_end: FrontEnd,
) -> Floats:
    spare = len(noise) - len(samples)
    if placing is None or spare <= 0 or not len(samples):
        return mix(front_end.pad(samples, len(noise))[: len(noise)], noise, snr_db)
    before = int(placing.integers(spare + 1))
    placed = np.pad(samples - samples.mean(), (before, spare - before))
    # The ratio is that while the excerpt lasts, not that of the whole window.
    return mix(placed, noise, snr_db + 10 * math.log10(len(samples) / len(noise)))


def _noise(excerpt: Excerpt | None, rng: np.random.Generator, rate: int, length: int) -> Floats:
    if excerpt is not None:
        return np.resize(_filled(excerpt, rate, length / rate), length)
    number = int(rng.integers(np.clip(_NOISE_BANK_SAMPLES // length, 8, 256)))
    return np.roll(_banked_noise(number, rate, length), rng.integers(length))


@lru_cache(maxsize=256)
def _banked_noise(number: int, rate: int, length: int) -> Floats:
    return np.resize(rough_sea(np.random.default_rng([1, number]), length / rate, rate), length)


def _filled(excerpt: Excerpt, rate: int, length_s: float) -> Floats:
    """The excerpt's samples, mirrored to fill a window if they are a short cut from a long file.

    Only background is cut so short. Looping it would leave seams, which a head would take for the
    sign of background, and then miss in a scan.
    """
    samples = _read(excerpt, rate)
    if excerpt.recording.duration_s < length_s or not len(samples):
        return samples
    return np.pad(samples, (0, max(0, round(length_s * rate) - len(samples))), mode="reflect")


def _read(excerpt: Excerpt, rate: int) -> Floats:
    recording = excerpt.recording
    first_s, last_s = 0, math.ceil(recording.duration_s)
    if recording.frames * max(1, rate / recording.sample_rate) > _WHOLE_FILE_FRAMES:
        # Pieces of a few seconds, so that a window's copies and neighbours find it decoded.
        first_s, last_s = with_margins(
            excerpt.start_s // _PIECE_S * _PIECE_S,
            math.ceil(excerpt.end_s / _PIECE_S) * _PIECE_S,
            margin_s(recording.sample_rate, rate),
        )
    sound = _decoded(recording, excerpt.channel, first_s, last_s, rate)
    start, end = (round(time_s * rate) - sound.first for time_s in (excerpt.start_s, excerpt.end_s))
    return sound.samples[start:end]


@lru_cache(maxsize=48)
def _decoded(recording: Recording, channel: int, first_s: int, last_s: int, rate: int) -> Sound:
    return read_sound(recording, channel=channel, start_s=first_s, end_s=last_s).at_rate(rate)


def forget_audio() -> None:
    """Free decoded audio, which may also be out of date by the next run."""
    _decoded.cache_clear()
    _banked_noise.cache_clear()
