"""A user's ONNX waveform encoder, named in a recipe."""

import numpy as np
import pytest
import soundfile

import stenella
from stenella import StenellaError
from stenella.model.network import run_network
from stenella.recipe import changed
from stenella.training.examples import plan as examples

onnx = pytest.importorskip("onnx")

RATE, SAMPLES = 8_000, 4_000
PITCHES_HZ = {"low": 800, "high": 2_600, "background": 0}
RECIPE = """
[windows]
sample_rate = 8000
length_s = 0.5
hop_s = 0.5

[picture]
kind = "waveform"
peak = 0.25

[network]
kind = "onnx"
file = "resonators.onnx"
output = "embedding"
"""


def resonators(shape=f"batch, {SAMPLES}"):
    """The log power in 19 bands, after a useless first output."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 17]>
        resonators (float[{shape}] samples) => (float peak, float[windows, 19] embedding)
        <int64[3] layout = {{-1, 1, {SAMPLES}}}, float least = {{1e-9}}> {{
            peak = ReduceMax <keepdims = 0> (samples)
            channel = Reshape(samples, layout)
            bands = Conv <strides = [8]> (channel, taps)
            power = ReduceSumSquare <axes = [2], keepdims = 0> (bands)
            raised = Add(power, least)
            embedding = Log(raised)
        }}""")
    taps = np.sin(2 * np.pi * np.arange(200, 4_000, 200)[:, None, None] * np.arange(40) / RATE)
    model.graph.initializer.append(onnx.numpy_helper.from_array(taps.astype(np.float32), "taps"))
    return model.SerializeToString()


def call(label, seed):
    """Two seconds at twice the encoder's rate."""
    times = np.arange(4 * RATE) / (2 * RATE)
    noise = np.random.default_rng(seed).standard_normal(len(times))
    return 0.01 * np.sin(2 * np.pi * PITCHES_HZ[label] * times) + 0.001 * noise


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "_SIMULATED_WINDOWS", 40)
    for number, label in enumerate(3 * list(PITCHES_HZ)):
        (tmp_path / "data" / label).mkdir(exist_ok=True, parents=True)
        soundfile.write(tmp_path / "data" / label / f"{number}.wav", call(label, number), 2 * RATE)
    (tmp_path / "resonators.onnx").write_bytes(resonators())
    (tmp_path / "mine.toml").write_text(RECIPE)
    return tmp_path


def test_it_trains_and_travels_in_the_model_to_classify_and_scan(folder):
    model = folder / "mine.stenella"
    stenella.train(folder / "data", model, recipe=folder / "mine.toml", workers=1)
    (folder / "resonators.onnx").unlink()

    for label in PITCHES_HZ:
        soundfile.write(folder / f"{label}.wav", call(label, 99), 2 * RATE)
    answers = stenella.classify([folder / f"{label}.wav" for label in PITCHES_HZ], model=model)
    assert dict(
        zip(answers["file"].str.extract(r"(\w+)\.wav")[0], answers["label"], strict=True)
    ) == {label: label for label in PITCHES_HZ}

    long = np.concatenate([call("background", 50), call("high", 51), call("background", 52)])
    soundfile.write(folder / "long.wav", long, 2 * RATE)
    found = stenella.scan(folder / "long.wav", folder / "scan", model=model, workers=1).detections
    assert (found["start_s"].tolist(), set(found["top_label"])) == ([2, 2.5, 3, 3.5], {"high"})


@pytest.mark.parametrize("shape", [f"1, {SAMPLES}", f"batch, 1, {SAMPLES}", "1, 1, any", "any"])
def test_any_layout_of_its_input_gives_the_same_embeddings(shape):
    batch = np.random.default_rng(0).standard_normal((3, SAMPLES), np.float32)
    found, expected = (
        run_network(network, batch, output="embedding")
        for network in (resonators(shape), resonators())
    )
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"windows.length_s": 1}, "does not run on windows of 8,000 samples"),
        ({"network.output": "logits"}, "logits"),
        ({"network.file": "none.onnx"}, "no such file"),
        ({"network.file": __file__}, "does not run"),
    ],
)
def test_one_that_does_not_fit_gets_one_line(folder, change, message):
    recipe = changed(stenella.load_recipe(folder / "mine.toml"), change)
    with pytest.raises(StenellaError, match=message) as raised:
        stenella.train(folder / "data", recipe=recipe)
    assert "\n" not in str(raised.value)
