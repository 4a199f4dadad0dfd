"""The shipped detector detects dolphins and not the sea."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from stenella import simulation as sim
from stenella.audio import Sound, open_recording, read_sound
from stenella.features import FrontEnd
from stenella.model import builtin_detector, decide

CALLS = {"whistle": sim.whistle, "click": sim.click_train, "burst_pulse": sim.burst_pulse}
NOISES = [
    sim.shrimp,
    sim.rain,
    sim.ship,
    sim.whine,
    sim.hum,
    sim.knocks,
    sim.self_noise,
    sim.calibration_tones,
    sim.pinger,
    sim.echosounder,
    sim.sonar,
    sim.modem,
]


def answers(samples, rate, model=None):
    model = model or builtin_detector()
    sound = Sound(np.asarray(samples, np.float32), rate)
    scores = model.score(sound, model.front_end.starts_s(sound.duration_s))
    return pd.DataFrame(decide(scores, model.card, sample_rate=rate))


def real_answers(path):
    sound = read_sound(open_recording(path))
    return answers(sound.samples, sound.sample_rate)


def looping_whistle(rate, duration_s):
    """A whistle that owes nothing to the simulator, in white noise."""
    time_s = np.arange(round(duration_s * rate)) / rate
    phase = 2 * np.pi * np.cumsum(7_500 + 2_500 * np.sin(2 * np.pi * 1.3 * time_s)) / rate
    return np.sin(phase) * np.hanning(len(time_s)) + np.random.default_rng(0).normal(
        0, 1, len(time_s)
    )


@pytest.mark.parametrize("rate", [22_050, 44_100, 96_000, 192_000])
def test_a_whistle_is_detected_at_any_rate_that_holds_it(rate):
    found = answers(looping_whistle(rate, 2), rate)
    assert found[["label", "call_type"]].to_numpy().tolist() == [["dolphin", "whistle"]]


@pytest.mark.parametrize("call_type", CALLS)
def test_clear_calls_are_detected_and_named(call_type):
    rng, named = np.random.default_rng(7), []
    for _ in range(30):
        track = np.zeros(2 * 96_000, np.float32)
        sim.add_at(track, CALLS[call_type](rng, 96_000), 10_000)
        named += answers(sim.mix(track, sim.wind(rng, 2, 96_000), 0), 96_000).call_type.tolist()
    assert named.count(call_type) >= 23


def test_clicks_above_the_range_of_a_48_khz_recorder_are_detected():
    rng = np.random.default_rng(7)
    train = sim.click_train(
        rng, 96_000, duration_s=(2, 2), interval_s=(0.07, 0.07), peak_hz=(45e3, 45e3)
    )
    ultrasound = sim.band_limit(train, 96_000, low_hz=27_000, order=20)
    found = answers(sim.mix(ultrasound, sim.wind(rng, 2, 96_000), -5), 96_000)
    assert found.call_type.tolist() == ["click"]


@pytest.mark.parametrize("noise", NOISES)
def test_loud_noise_is_seldom_a_dolphin(noise):
    rng = np.random.default_rng(7)
    scenes = [sim.mix(noise(rng, 6, 48_000), sim.wind(rng, 6, 48_000), 5) for _ in range(12)]
    labels = pd.concat([answers(scene, 48_000) for scene in scenes]).label
    assert (labels == "dolphin").sum() <= 1


@pytest.mark.parametrize("level", [0, 0.3])
def test_digital_silence_is_background(level):
    assert answers(np.full(96_000, level), 48_000).label.tolist() == ["background"]


def test_gain_does_not_change_the_score():
    noise = sim.sea_noise(np.random.default_rng(7), 4, 48_000)
    np.testing.assert_allclose(
        answers(noise * 1e-4, 48_000).presence, answers(noise, 48_000).presence, atol=1e-3
    )


@pytest.mark.parametrize("length_s", [1, 5])
def test_the_network_takes_windows_of_other_lengths(length_s):
    model = builtin_detector()
    windows = model.front_end.windows.model_copy(update={"length_s": length_s})
    front_end = FrontEnd(windows=windows, picture=model.front_end.picture)
    other = replace(model, main=replace(model.main, front_end=front_end))
    assert answers(looping_whistle(48_000, length_s), 48_000, other).label.tolist() == ["dolphin"]


def test_most_field_clips_of_dolphins_are_flagged(real_data):
    clips = sorted((real_data / "sanctsound" / "dolphin").iterdir())
    assert sum((real_answers(clip).label == "dolphin").any() for clip in clips) >= 9


@pytest.mark.slow
def test_most_watkins_dolphins_are_flagged(real_data):
    table = pd.read_csv(real_data / "watkins" / "benchmark.csv")
    clips = table.file[table.label.str.contains("Dolphin")]
    flags = [
        (real_answers(real_data / "watkins" / clip).label == "dolphin").any() for clip in clips
    ]
    assert np.mean(flags) >= 0.85


@pytest.mark.parametrize(("stamp", "second"), [("223520", 0), ("223520", 6), ("223620", 0)])
def test_the_clear_annotated_whistles_are_found(real_data, stamp, second):
    found = real_answers(real_data / "whistles" / f"sample_220925_{stamp}.flac")
    assert found.call_type[second] == "whistle"
