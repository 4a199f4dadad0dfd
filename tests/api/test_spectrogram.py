import numpy as np
import pytest
import soundfile
from PIL import Image

import stenella
from stenella import StenellaError
from stenella.report import spectrogram as drawing


@pytest.fixture
def tone(tmp_path):
    """6 kHz in the second half of the second channel's third second."""
    samples = 1e-3 * np.random.default_rng(0).standard_normal((8 * 48_000, 2))
    samples[120_000:144_000, 1] += 0.3 * np.sin(2 * np.pi * 6_000 * np.arange(24_000) / 48_000)
    soundfile.write(tmp_path / "tone.wav", samples, 48_000)
    return tmp_path / "tone.wav"


@pytest.mark.parametrize("recipe", ["default", "mobilenet"])
def test_a_tone_is_drawn_at_its_time_and_frequency(tone, tmp_path, monkeypatch, recipe):
    drawn, draw = [], drawing._draw_picture
    monkeypatch.setattr(
        drawing, "_draw_picture", lambda *both: (draw(*both), drawn.append(both[0]))
    )
    (picture,) = stenella.spectrogram(tone, tmp_path / "a.png", recipe=recipe, start_s=2, channel=2)
    (axes,), grey = drawn, picture.sum(axis=0)
    row = grey.sum(axis=1).argmax()
    ticks_khz = [float(label.get_text()) for label in axes.get_yticklabels()]
    khz = np.interp(1 - (row + 0.5) / len(grey), axes.get_yticks(), ticks_khz)
    assert khz == pytest.approx(6, rel=0.08)
    times_s = np.linspace(*axes.get_xlim(), grey.shape[1])[grey[row] > 0.8 * grey[row].max()]
    assert [times_s.min(), times_s.max()] == pytest.approx([2.5, 3], abs=0.04)


def test_files_make_columns_and_recipes_rows(tone, tmp_path, cli):
    recipes = ["--recipe", "mobilenet-phase", "--recipe", "mfcc-svm"]
    done = cli("spectrogram", tone, tone, tone, "-o", tmp_path / "a.png", *recipes)
    assert done.returncode == 0, done.stderr
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.size == (3 * 700, 2 * 580)
    assert drawing.is_spectrogram_file(tmp_path / "a.png")


def test_somebody_elses_picture_is_not_overwritten(tone, tmp_path):
    Image.new("L", (2, 2)).save(tmp_path / "mine.png")
    with pytest.raises(StenellaError, match="exists"):
        stenella.spectrogram(tone, tmp_path / "mine.png")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"start_s": 9}, "lasts 8 s"), ({"channel": 3}, "no channel 3"), ({"output": "a.wav"}, "png")],
)
def test_bad_arguments_are_named(tone, options, message):
    with pytest.raises(StenellaError, match=message):
        stenella.spectrogram(tone, **options)
