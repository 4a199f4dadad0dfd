"""A hand-built model that hears beeps of two pitches, and recordings of them."""

import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import soundfile
from onnx import TensorProto, helper

from stenella.audio import Reader
from stenella.features import FrontEnd, Picture, Windows
from stenella.model import Card, Label, LinearHead, Model, Stage, save_model

PITCH_HZ = {"low": 889, "high": 3111, "whale": 41}


def passing_on():
    """A network whose embedding is the picture itself."""
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "xy"]
    graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "same", *ends)
    versions = {"ir_version": 8, "opset_imports": [helper.make_opsetid("", 17)]}
    return helper.make_model(graph, **versions).SerializeToString()


@pytest.fixture(scope="session")
def model():
    front_end = FrontEnd(
        windows=Windows(sample_rate=8000), picture=Picture(n_fft=256, height=8, knee_hz=1e6)
    )
    weights = np.zeros((8, front_end.columns, 2), np.float32)
    weights[6, :, 0] = weights[1, :, 1] = 40 / front_end.columns  # high rows come first
    head = LinearHead(weights.reshape(-1, 2), np.full(2, -4, np.float32))
    labels = (
        Label(name="low", low_hz=500, high_hz=1500, min_sample_rate=3000, threshold=0.6),
        Label(name="high", low_hz=2000, high_hz=4000, min_sample_rate=7000, threshold=0.6),
    )
    card = Card(name="beeps", labels=labels, call_types=("boop", "beep"))
    return Model(card, Stage(front_end, passing_on(), presence=head, label=head, call_type=head))


@pytest.fixture(scope="session")
def whale_model():
    """A model that works at 250 Hz, in longer windows."""
    front_end = FrontEnd(
        windows=Windows(sample_rate=250, length_s=4, hop_s=2),
        picture=Picture(n_fft=64, frame_hop=25, height=8, knee_hz=1e6),
    )
    weights = np.zeros((8, front_end.columns, 1), np.float32)
    weights[5] = 80 / front_end.columns
    head = LinearHead(weights.reshape(-1, 1), np.full(1, -9, np.float32))
    label = Label(name="whale", low_hz=20, high_hz=60, min_sample_rate=120)
    return Model(Card(name="whale", labels=(label,)), Stage(front_end, passing_on(), presence=head))


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "beeps.stenella"
    save_model(model, path)
    return path


@pytest.fixture(scope="session")
def sea():
    """White noise of RMS 0.01, with a beep in the middle of each second that is named."""

    def make(seconds, *, rate=8000, seed=0, **beeps):
        samples = np.random.default_rng(seed).normal(0, 0.01, round(seconds * rate))
        phase = 2 * np.pi * np.arange(round(0.4 * rate)) / rate
        for name, times in beeps.items():
            for time in times:
                first = round((time + 0.3) * rate)
                samples[first : first + len(phase)] += 0.2 * np.sin(PITCH_HZ[name] * phase)
        return samples

    return make


@pytest.fixture
def record(tmp_path, sea):
    """Writes `sea`, or samples, to a file under tmp_path / "audio"."""

    def write(name, audio, *, rate=8000, subtype="PCM_16", **options):
        path = tmp_path / "audio" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        samples = sea(audio, rate=rate, **options) if np.isscalar(audio) else audio
        soundfile.write(path, samples, rate, subtype)
        return path

    return write


@pytest.fixture
def scan(tmp_path, model):
    """Scans what `record` wrote, with the beep model."""
    import stenella

    def run(output="out", paths=tmp_path / "audio", **options):
        return stenella.scan(
            paths, tmp_path / output, **{"model": model, "report": False, **options}
        )

    return run


@pytest.fixture
def reads(monkeypatch):
    """The names of the files whose audio has been read."""
    names, read = set(), Reader.read

    def watched(reader, *span):
        names.add(reader.recording.path.name)
        return read(reader, *span)

    monkeypatch.setattr(Reader, "read", watched)
    return names


@pytest.fixture
def mishaps(monkeypatch):
    """The module of models that misbehave, on the path so that workers can import it too."""
    monkeypatch.setattr(sys, "path", [str(Path(__file__).parent), *sys.path])
    return import_module("mishaps")


@pytest.fixture(scope="session")
def outputs():
    """The bytes of a scan folder's tables, by name."""

    def read(folder):
        return {
            path.name: path.read_bytes() for path in [*folder.glob("*.csv"), *folder.glob("*.txt")]
        }

    return read
