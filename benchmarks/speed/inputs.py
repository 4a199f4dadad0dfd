"""Simulated inputs for the speed benchmark. Each is made once and kept in the work folder."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import soundfile

from stenella import simulation as sim
from stenella._typing import Bools, Floats

RATE = 96_000
_NAME = "SIM_20250101T000000Z"
_SCENES = 20  # distinct minutes; longer files repeat them
_BOUT_START_S = 20
_BOUT_S = 11  # with 2 s windows, once in four minutes, it reaches 5% of them


def made(path: Path, write: Callable[[Path], object]) -> Path:
    """The folder `path`, filled by `write` unless an earlier run finished it."""
    if not path.exists():
        scratch = path.with_name(f"{path.name}.part")
        scratch.mkdir(parents=True, exist_ok=True)
        write(scratch)
        scratch.rename(path)
    return path


def minute(number: int, rate: int, *, throughout: bool) -> Floats:
    """A minute of sea noise with calls throughout, or with a bout in every fourth minute."""
    rng = np.random.default_rng([900, number])
    samples = sim.sea_noise(rng, 60, rate, interference=False)
    if rate >= 48_000 and (throughout or number % 4 == 0):
        seconds = 60 if throughout else _BOUT_S
        calls = sim.calling(rng, sim.SPECIES[number // 4 % len(sim.SPECIES)], seconds, rate)
        start = 0 if throughout else _BOUT_START_S * rate
        sim.add_at(samples, calls * 10 ** (rng.uniform(0, 10) / 20), start)
    return samples / np.abs(samples).max() / 2


def recording(
    minutes: int,
    *,
    rate: int = RATE,
    channels: int = 1,
    throughout: bool = False,
    kind: str = "wav",
) -> Callable[[Path], None]:
    """What writes one long 16-bit file."""

    def write(folder: Path) -> None:
        count = min(minutes, _SCENES)
        scenes = [minute(number, rate, throughout=throughout) for number in range(count)]
        with soundfile.SoundFile(folder / f"{_NAME}.{kind}", "w", rate, channels, "PCM_16") as file:
            for number in range(minutes):
                file.write(np.column_stack([scenes[(number + c) % count] for c in range(channels)]))

    return write


def short_files(count: int) -> Callable[[Path], None]:
    """What writes `count` files of 2 s at 48 kHz, one every minute."""

    def write(folder: Path) -> None:
        clips = np.concatenate([minute(n, 48_000, throughout=False) for n in range(4)])
        clips = clips.reshape(-1, 2 * 48_000)
        for number, stamp in enumerate(_minutes(count)):
            soundfile.write(folder / f"SIM_{stamp}Z.wav", clips[number % len(clips)], 48_000)

    return write


def labelled(recordings: int) -> Callable[[Path], object]:
    """What writes that many labelled recordings of each simulated species."""
    return lambda folder: sim.write_labelled(folder, recordings=recordings, sample_rate=RATE)


def moans(folder: Path) -> None:
    """Write a label folder of low calls at 2 kHz."""
    _write_moans(folder, rate=2_000, centre_hz=(150, 400), seconds=4)


def in_bout(starts_s: Floats, ends_s: Floats) -> Bools:
    """Which windows of a file with sparse calls reach into a bout."""
    offsets_s = starts_s // 240 * 240
    return (ends_s - offsets_s > _BOUT_START_S) & (starts_s - offsets_s < _BOUT_START_S + _BOUT_S)


def _minutes(count: int) -> Iterable[str]:
    stamps = np.datetime64("2025-01-01T00:00:00") + np.arange(count) * np.timedelta64(60, "s")
    return (str(stamp).replace("-", "").replace(":", "") for stamp in stamps)


def low_moans(folder: Path) -> None:
    """Write a label folder of calls so low that their model works at 250 Hz."""
    _write_moans(folder, rate=250, centre_hz=(25, 45), seconds=12)


def with_low_moans(write: Callable[[Path], None]) -> Callable[[Path], None]:
    """What writes as `write` does, then adds five minutes of `low_moans` to the one file."""

    def write_both(folder: Path) -> None:
        write(folder)
        with soundfile.SoundFile(next(folder.iterdir()), "r+") as file:
            for number, start_s in enumerate(range(600, 900, 12)):
                rng = np.random.default_rng([902, number])
                call = sim.moan(rng, file.samplerate, centre_hz=(25, 45), duration_s=(1, 2))
                file.seek(start_s * file.samplerate)
                samples = file.read(len(call)) + 0.1 * call
                file.seek(start_s * file.samplerate)
                file.write(samples.clip(-1, 1))

    return write_both


def _write_moans(folder: Path, *, rate: int, centre_hz: tuple[int, int], seconds: int) -> None:
    (folder / "whale").mkdir()
    for number in range(40):
        rng, track = np.random.default_rng([901, number]), np.zeros(seconds * rate, np.float32)
        sim.add_at(track, sim.moan(rng, rate, centre_hz=centre_hz, duration_s=(1, 2)), rate)
        samples = sim.mix(track, sim.sea_noise(rng, seconds, rate, interference=False), 6)
        soundfile.write(folder / "whale" / f"{number}.wav", samples / 20, rate)
