"""The papers' recipes from labelled recordings to a model file that runs."""

import subprocess
import sys

import numpy as np
import pytest
import soundfile

import stenella
from stenella import StenellaError
from stenella.audio import Sound
from stenella.recipe import changed, load_recipe
from stenella.training.examples import plan as examples

pytest.importorskip("torch")
pytest.importorskip("timm")

from stenella.training.deep import loop as descent

RATE = 8_000
PITCHES_HZ = {"low": 900, "high": 2_700, "background": 0}
BRIEF = {"windows": {"sample_rate": RATE, "length_s": 0.5, "hop_s": 0.5}, "picture.n_fft": 256}
BRIEF |= {"picture.frame_hop": 128, "training.device": "cpu"}
TINY = {"network": {"name": "test_resnet", "pretrained": False}, "picture.height": 32}
TINY |= {"picture.width": 32, "training": {"epochs": 8, "batch_size": 8, "learning_rate": 3e-3}}


def call(label, seed, seconds=2):
    rng, times = np.random.default_rng(seed), np.arange(seconds * RATE) / RATE
    tone = np.sin(2 * np.pi * PITCHES_HZ[label] * times + 30 * np.sin(rng.uniform(8, 14) * times))
    tone *= (times * 8 % 1 < 0.4) if label == "high" else 1
    noise = rng.standard_normal(len(times))
    return (0.01 * tone * (label != "background") + 0.001 * noise).astype(np.float32)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tones")
    for number, label in enumerate(3 * list(PITCHES_HZ)):
        (folder / label).mkdir(exist_ok=True)
        soundfile.write(folder / label / f"{number}.wav", call(label, number), RATE)
    return folder


@pytest.fixture(autouse=True)
def little_sea_noise(monkeypatch):
    monkeypatch.setattr(examples, "_SIMULATED_WINDOWS", 40)


def recipe(preset, *changes):
    return changed(
        load_recipe(preset), {k: v for each in (BRIEF, *changes) for k, v in each.items()}
    )


def answers(model):
    """The presence and the likeliest label of a fresh window of each label."""
    scores = {
        label: model.score(Sound(call(label, 99), RATE), np.zeros(1), name_all=True)
        for label in PITCHES_HZ
    }
    return (
        {label: bool(each.presence[0] >= model.card.threshold) for label, each in scores.items()},
        [model.labels[scores[label].labels.argmax()] for label in ("low", "high")],
    )


RIGHT = ({"low": True, "high": True, "background": False}, ["low", "high"])


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("mfcc-svm", {}),
        ("mobilenet-phase", TINY),
        ("mobilenet-svm", TINY),
        ("efficientnet-frozen", TINY | {"training": {"epochs": 150, "learning_rate": 0.05}}),
    ],
)
@pytest.mark.slow
def test_a_preset_learns_and_its_file_runs(data, tmp_path, preset, changes):
    stenella.train(data, tmp_path / "a.stenella", recipe=recipe(preset, changes), workers=1)
    assert answers(stenella.load_model(tmp_path / "a.stenella")) == RIGHT
    assert [path.name for path in tmp_path.iterdir()] == ["a.stenella"]


@pytest.mark.slow
def test_cetusids_two_networks_scan_together_without_pytorch(data, tmp_path):
    small = {"picture.height": 127, "picture.width": 127, "detector.size_px": 128}
    small |= {"training.epochs": 12, "training.batch_size": 8, "training.learning_rate": 2e-3}
    model = stenella.train(
        data, tmp_path / "m.stenella", recipe=recipe("cetusid", small), workers=1
    )
    assert (model.first_stage.front_end.picture.width, model.card.threshold) == (128, 0.7)
    assert model.main.presence is None
    long = np.concatenate([call("background", 50), call("high", 51), call("background", 52)])
    soundfile.write(tmp_path / "long.wav", long, RATE)
    program = (
        "import sys, stenella; "
        "found = stenella.scan('long.wav', 'scan', model='m.stenella', workers=1).detections; "
        "print(*found.start_s, *set(found.top_label), 'torch' in sys.modules)"
    )
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["2.0", "2.5", "3.0", "3.5", "high", "False"]


@pytest.mark.slow
def test_a_network_with_one_species_learns_to_detect_it(data):
    labels = stenella.LabelOptions(label_map={"low": "skip"})
    model = stenella.train(data, recipe=recipe("mobilenet", TINY), labels=labels, workers=1)
    present, _ = answers(model)
    assert (present["high"], present["background"]) == (True, False)


@pytest.mark.slow
def test_interrupted_training_resumes(data, tmp_path, monkeypatch):
    epochs, run_epoch = [], descent._Learner.run_epoch

    def fails_once(self, epoch, rng):
        epochs.append(epoch)
        if epochs == [0, 1, 2]:
            raise KeyboardInterrupt
        return run_epoch(self, epoch, rng)

    monkeypatch.setattr(descent._Learner, "run_epoch", fails_once)
    options = {"recipe": recipe("mobilenet", TINY, {"training.epochs": 3}), "workers": 1}
    with pytest.raises(KeyboardInterrupt):
        stenella.train(data, tmp_path / "a.stenella", **options)
    stenella.train(data, tmp_path / "a.stenella", **options)
    assert epochs == [0, 1, 2, 2]


def test_a_missing_weights_file_leaves_no_model(data, tmp_path):
    missing = recipe("mobilenet", {"network.file": str(tmp_path / "none.safetensors")})
    with pytest.raises(StenellaError, match="could not be loaded"):
        stenella.train(data, tmp_path / "a.stenella", recipe=missing)
    assert not list(tmp_path.iterdir())
