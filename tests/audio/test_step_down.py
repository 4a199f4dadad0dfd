import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from stenella.audio import Reader, open_recording
from stenella.audio.step_down import StepDownReader, step_rates


def stepped(path, rate, *spans_s):
    with Reader(open_recording(path)) as reader:
        audio = StepDownReader(reader, history_s=2)
        return [audio.read(rate, *span_s) for span_s in spans_s]


@pytest.mark.parametrize(
    ("rate", "wanted", "steps"),
    [
        (96_000, 250, [96_000, 1_500]),
        (96_000, 4_000, [96_000, 12_000]),
        (384_000, 250, [384_000, 6_000, 750]),
        (96_000, 16_000, [96_000]),
        (44_100, 250, [44_100, 900]),
        (1_009, 100, [1_009]),
        (2_000, 48_000, [2_000]),
    ],
)
def test_steps_stop_while_they_still_hold_the_wanted_band(rate, wanted, steps):
    assert step_rates(rate, wanted) == steps


@pytest.mark.parametrize("rate", [96_000, 44_100, 11_025, 2_500])
def test_the_wanted_band_is_unchanged_and_nothing_aliases_into_it(tmp_path, rate):
    lowest = step_rates(rate, 100)[-1]
    t, top_hz = np.arange(6 * rate) / rate, lowest / 6
    aliasing_hz = [step - top_hz for step in step_rates(rate, 100)[1:]]
    tones = sum(np.sin(2 * np.pi * hz * t) for hz in [top_hz, *aliasing_hz])
    soundfile.write(tmp_path / "a.wav", tones, rate, "FLOAT")
    (found,) = stepped(tmp_path / "a.wav", lowest, (1, 5))
    expected = np.sin(2 * np.pi * top_hz * np.arange(lowest, 5 * lowest) / lowest)
    np.testing.assert_allclose(found[0], expected, atol=1e-5)


@pytest.fixture(scope="module")
def stereo(tmp_path_factory):
    path = tmp_path_factory.mktemp("steps") / "stereo.wav"
    soundfile.write(path, np.random.default_rng(0).normal(0, 0.1, (9 * 16_000 + 3, 2)), 16_000)
    return path


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)).map(sorted), max_size=4))
def test_samples_do_not_depend_on_what_is_read_or_in_which_order(stereo, spans_s):
    (whole,) = stepped(stereo, 250, (0, 10))
    assert whole.shape == (2, 9 * 250 + 1)
    for (first_s, end_s), part in zip(spans_s, stepped(stereo, 250, *spans_s), strict=True):
        np.testing.assert_array_equal(part, whole[:, 250 * first_s : 250 * end_s])
