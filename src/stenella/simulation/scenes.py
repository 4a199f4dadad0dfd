"""Whole simulated datasets on disk, with their truth, for the demo and for tests."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from stenella._typing import Floats, PathLike
from stenella.simulation.channel import mix
from stenella.simulation.soundscape import sea_noise
from stenella.simulation.species import SPECIES, Species, calling
from stenella.simulation.synthesis import Range, count_samples
from stenella.vocabulary import BACKGROUND
from stenella.writing import replacing, write_csv

_START = datetime(2025, 6, 1, 6, tzinfo=UTC)
_QUIET_FILES = 3  # between two visits in a deployment
_VISIT_FILES = 3


def write_labelled(
    folder: PathLike,
    *,
    species: Sequence[Species] = SPECIES,
    recordings: int = 4,
    bouts: int = 4,
    bout_s: float = 3.0,
    sample_rate: int = 48_000,
    snr_db: Range = (0, 12),
    seed: int = 0,
) -> Path:
    """Write labelled WAV files and their manifest. Each file is its own group, with its own noise.

    Parameters
    ----------
    folder : path
        Where to write. It is created if need be.
    species : sequence of Species, optional
        The default is the three in `SPECIES`.
    recordings : int, default 4
        How many files to write for each species.
    bouts : int, default 4
        The stretches of calling in each file. One stretch of background follows them.
    bout_s : float, default 3
        The length of each stretch in seconds.
    sample_rate : int, default 48000
        In Hz.
    snr_db : (float, float), optional
        The range of each file's signal-to-noise ratio in dB.
    seed : int, default 0
        The same seed gives the same files.

    Returns
    -------
    pathlib.Path
        The manifest, with a row of `file, label, start_s, end_s, group` for each stretch.
    """
    rng = np.random.default_rng([seed, 0])
    rows = []
    for animal in species:
        for number in range(1, recordings + 1):
            name = f"{animal.name}_{number:02d}"
            calls = [calling(rng, animal, bout_s, sample_rate) for _ in range(bouts)]
            signal = np.concatenate([*calls, np.zeros_like(calls[0])])
            noise = sea_noise(rng, len(signal) / sample_rate, sample_rate)
            _write(
                mix(signal, noise, rng.uniform(*snr_db)), sample_rate, Path(folder, f"{name}.wav")
            )
            for index, label in enumerate([animal.name] * bouts + [BACKGROUND]):
                rows.append((f"{name}.wav", label, index * bout_s, (index + 1) * bout_s, name))
    table = Path(folder, "simulated_labels.csv")
    write_csv(pd.DataFrame(rows, columns=["file", "label", "start_s", "end_s", "group"]), table)
    return table


def write_deployment(
    folder: PathLike,
    *,
    species: Sequence[Species] = SPECIES,
    file_s: float = 30.0,
    period_s: float = 600.0,
    start_time: datetime = _START,
    sample_rate: int = 48_000,
    snr_db: Range = (3, 12),
    seed: int = 0,
) -> pd.DataFrame:
    """Write a recorder's duty-cycled WAV files.

    Each species in turn calls throughout three files, with three quiet files before and after.

    Parameters
    ----------
    folder : path
        Where to write. It is created if need be.
    species : sequence of Species, optional
        The default is the three in `SPECIES`.
    file_s : float, default 30
        The length of each file in seconds.
    period_s : float, default 600
        The seconds from one file's start to the next's.
    start_time : datetime.datetime, optional
        When the first file starts, with a zone. The files' names hold UTC times.
    sample_rate : int, default 48000
        In Hz.
    snr_db : (float, float), optional
        The range of each file's signal-to-noise ratio in dB.
    seed : int, default 0
        The same seed gives the same files.

    Returns
    -------
    pandas.DataFrame
        The true encounters: `label, start_time, end_time`.
    """
    rng = np.random.default_rng([seed, 1])
    schedule: list[Species | None] = [None] * _QUIET_FILES
    encounters = []
    for animal in species:
        first = start_time + timedelta(seconds=len(schedule) * period_s)
        last = first + timedelta(seconds=(_VISIT_FILES - 1) * period_s + file_s)
        encounters.append((animal.name, first, last))
        schedule += [animal] * _VISIT_FILES + [None] * _QUIET_FILES
    for index, visitor in enumerate(schedule):
        signal = np.zeros(count_samples(file_s, sample_rate), np.float32)
        if visitor:
            signal += calling(rng, visitor, file_s, sample_rate)
        samples = mix(signal, sea_noise(rng, file_s, sample_rate), rng.uniform(*snr_db))
        time = (start_time + timedelta(seconds=index * period_s)).astimezone(UTC)
        _write(samples, sample_rate, Path(folder, f"SIMULATED_{time:%Y%m%dT%H%M%S}Z.wav"))
    return pd.DataFrame(encounters, columns=["label", "start_time", "end_time"])


def _write(samples: Floats, sample_rate: int, path: Path) -> None:
    with replacing(path) as scratch:
        level = 0.9 / np.abs(samples).max()
        soundfile.write(scratch, samples * level, sample_rate, subtype="PCM_16", format="WAV")
