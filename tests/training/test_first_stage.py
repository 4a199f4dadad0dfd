"""`train` adds a first stage where one saves work, and a scan's calls get through it."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from callers import RATE, chorus, write_training

import stenella
from stenella.audio import Sound


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Clear whistles in steady noise, which a cheap test can tell apart."""
    return stenella.train(write_training(tmp_path_factory.mktemp("whistles"), ["low_whistler"]))


def test_a_first_stage_is_chosen_and_stops_most_empty_windows(model):
    assert model.first_stage is not None
    assert any("first stage" in note for note in model.card.notes)
    noise = Sound(np.random.default_rng(0).standard_normal(60 * RATE, np.float32), RATE)
    scores = model.score(noise, model.front_end.starts_s(60))
    assert np.mean(scores.labels[:, 0] == 0) > 0.7


def test_a_scan_finds_the_same_calls_with_and_without_the_first_stage(model, tmp_path):
    rng, path = np.random.default_rng(4), tmp_path / "reef_20240613_120000.wav"
    calls, spans = chorus(rng, "low_whistler", 90, every_s=7)
    soundfile.write(path, (0.7 * calls + rng.standard_normal(len(calls))) / 20, RATE)
    with_stage, without = (
        stenella.scan(path, tmp_path / name, model=one, workers=1, report=False).detections
        for name, one in (("with", model), ("without", replace(model, first_stage=None)))
    )

    def calls_in(found):
        return [((found["start_s"] < end) & (found["end_s"] > start)).any() for start, end in spans]

    # These calls are as faint as any in training, so the main stage may miss one itself.
    assert sum(calls_in(without)) >= len(spans) - 1
    assert calls_in(with_stage) == calls_in(without)
    assert len(with_stage) >= 0.9 * len(without)
    assert set(with_stage["start_s"]) <= set(without["start_s"])
