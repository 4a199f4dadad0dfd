import numpy as np
import pandas as pd
import pytest
import soundfile
from callers import write_training

from stenella import simulation
from stenella.labels import load_dataset
from stenella.model import Label
from stenella.recipe import changed, load_recipe
from stenella.training.adapt import adapted
from stenella.training.call_bands import labels_with_bands
from stenella.training.data import annotations_of


def windows_for(band, rates, recipe=None):
    label = Label(name="x", low_hz=band[0], high_hz=band[1], min_sample_rate=band[0] + band[1])
    table = pd.DataFrame({"label": "x", "sample_rate": rates})
    windows = adapted(recipe or load_recipe(), [label], table).windows
    return windows.sample_rate, windows.length_s


@pytest.mark.parametrize(
    ("band", "rates", "expected"),
    [
        ((15, 30), [48_000], (250, 10)),
        ((50, 1_000), [2_000], (2_000, 4)),
        ((4_000, 16_000), [44_100, 192_000], (48_000, 2)),
        ((4_000, 40_000), [96_000, 192_000], (96_000, 2)),
        ((4_000, 40_000), [48_000, 192_000], (48_000, 2)),
        ((110_000, 150_000), [384_000], (384_000, 2)),
    ],
    ids=["fin", "humpback", "whistles", "clicks", "clicks on some recorders", "porpoise"],
)
def test_the_rate_and_window_suit_the_calls(band, rates, expected):
    assert windows_for(band, rates) == expected


def test_a_rate_that_the_user_chose_is_kept():
    recipe = changed(load_recipe(), {"windows.sample_rate": 24_000})
    assert windows_for((15, 30), [48_000], recipe) == (24_000, 2)


def test_a_low_band_is_measured_in_short_clips(tmp_path):
    (label,) = labels_with_bands(
        annotations_of(load_dataset(write_training(tmp_path, ["fin"], clips=True)), [])
    )
    assert 10 < label.low_hz < 20 < label.high_hz < 50


@pytest.mark.parametrize("centre_hz", [25, 400, 9_000, 70_000])
def test_a_labels_band_is_measured_from_its_calls(tmp_path, centre_hz):
    rng, rate = np.random.default_rng(0), 192_000
    times_s = np.arange(2 * rate) / rate
    call = np.sin(2 * np.pi * centre_hz * times_s * (0.9 + 0.05 * times_s)) * np.hanning(2 * rate)
    (tmp_path / "whale").mkdir()
    for number in range(3):
        track = simulation.mix(np.pad(call, 3 * rate), simulation.wind(rng, 8, rate), 0)
        soundfile.write(tmp_path / "whale" / f"{number}.wav", track / 10, rate)
    (label,) = labels_with_bands(annotations_of(load_dataset(tmp_path), []))
    assert centre_hz / 4 < label.low_hz < centre_hz < label.high_hz < 3 * centre_hz
