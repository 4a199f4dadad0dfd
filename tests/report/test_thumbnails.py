import io

import numpy as np
import pytest
import soundfile
from PIL import Image

from stenella.audio import open_recording
from stenella.report.thumbnails import thumbnail, thumbnail_if_readable


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(picture.jpeg)), float)


@pytest.mark.parametrize(
    ("rate", "tone_hz", "high_hz"),
    [(96_000, 6_000, 24_000), (96_000, 30, 120), (44_100, 30, 120), (600, 75, 1e9)],
)
def test_a_tone_is_drawn_at_its_frequency_and_time_from_its_own_channel(
    tmp_path, rate, tone_hz, high_hz
):
    times_s = np.arange(12 * rate) / rate
    sound = np.random.default_rng(0).normal(0, 0.003, (len(times_s), 2))
    sound[:, 1] += 0.3 * np.sin(2 * np.pi * tone_hz * times_s) * (times_s > 8)
    soundfile.write(tmp_path / "a.wav", sound, rate)
    recording = open_recording(tmp_path / "a.wav")
    picture = thumbnail(recording, start_s=2, end_s=10, channel=2, high_hz=high_hz)
    assert (picture.duration_s, picture.high_hz) == (8, 4 * tone_hz)
    grey = pixels(picture)
    row = grey.mean(axis=1).argmin()
    assert row / len(grey) == pytest.approx(0.75, abs=0.02)
    assert (grey[row] < 80).argmax() / grey.shape[1] == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize("frames", [16, 100, 8_000])
def test_silence_of_any_length_is_white(tmp_path, frames):
    soundfile.write(tmp_path / "a.wav", np.zeros(frames), 8_000)
    assert pixels(thumbnail(open_recording(tmp_path / "a.wav"), start_s=0, end_s=2)).min() > 250


@pytest.mark.parametrize(("name", "start_s"), [("gone.wav", 0), ("short.wav", 5)])
def test_audio_that_is_not_there_has_no_picture(tmp_path, name, start_s):
    soundfile.write(tmp_path / "short.wav", np.zeros(8_000), 8_000)
    span = {"start_s": start_s, "end_s": start_s + 2, "channel": 1, "high_hz": 4_000}
    assert thumbnail_if_readable(tmp_path / name, **span) is None


def test_a_loud_sound_above_a_low_band_leaves_no_alias_in_it(tmp_path):
    rate = 96_000
    times_s = np.arange(10 * rate) / rate
    sound = np.random.default_rng(0).normal(0, 0.003, len(times_s))
    for hz in (1_450, 11_950):  # each would fold to 50 Hz at one of the steps
        sound += 0.4 * np.sin(2 * np.pi * hz * times_s)
    soundfile.write(tmp_path / "a.wav", sound, rate)
    picture = thumbnail(open_recording(tmp_path / "a.wav"), start_s=0, end_s=10, high_hz=120)
    assert pixels(picture).mean(axis=1).min() > 220
