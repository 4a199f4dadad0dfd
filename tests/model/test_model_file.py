import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stenella import StenellaError, load_model
from stenella.audio import Sound
from stenella.features import FrontEnd, Picture, Windows
from stenella.model import Card, Label, LinearHead, Model, Stage, file, model_digest, save_model


@pytest.fixture
def tiny(tmp_path):
    front_end = FrontEnd(
        windows=Windows(sample_rate=1_000), picture=Picture(n_fft=64, frame_hop=200, height=8)
    )
    head = LinearHead(np.ones((6, 1), np.float32), np.zeros(1, np.float32))
    label = Label(name="fin", low_hz=10, high_hz=40, min_sample_rate=100)
    path = tmp_path / "tiny.stenella"
    save_model(Model(Card(name="tiny", labels=(label,)), Stage(front_end, presence=head)), path)
    return path


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members.get(name))
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)


def test_a_saved_model_gives_the_same_scores_and_the_same_bytes(model_file, tmp_path):
    model = load_model(model_file)
    save_model(model, tmp_path / "again")
    again = load_model(tmp_path / "again")
    sound = Sound(np.random.default_rng(0).standard_normal(96_000, np.float32), 48_000)
    first, second = (one.score(sound, np.zeros(1), name_all=True) for one in (model, again))
    np.testing.assert_array_equal(first.labels, second.labels)
    assert (tmp_path / "again").read_bytes() == model_file.read_bytes()
    assert model_digest(model) == model_digest(again)


def test_a_model_from_a_newer_release_asks_for_an_upgrade(tiny):
    rewrite(tiny, "model.json", lambda text: json.dumps({**json.loads(text), "format_version": 99}))
    with pytest.raises(StenellaError, match="newer Stenella"):
        load_model(tiny)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickle_in_a_model_is_refused_and_never_run(tiny, tmp_path):
    buffer = io.BytesIO()
    np.save(buffer, np.array([Touch(tmp_path / "ran")], object))
    for payload in buffer.getvalue(), pickle.dumps(Touch(tmp_path / "ran")):
        rewrite(tiny, "main/presence/bias.npy", lambda _, payload=payload: payload)
        with pytest.raises(StenellaError, match="damaged"):
            load_model(tiny)
    assert not (tmp_path / "ran").exists()


def test_a_broken_network_is_refused_on_opening(tiny):
    rewrite(tiny, "main/network.onnx", lambda _: b"not a network")
    with pytest.raises(StenellaError, match="damaged"):
        load_model(tiny)


def test_a_model_that_unpacks_past_the_limit_is_refused(tiny, monkeypatch):
    monkeypatch.setattr(file, "MAX_MODEL_BYTES", 100)
    with pytest.raises(StenellaError, match="limit"):
        load_model(tiny)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 0.999), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_changes_nothing(tiny, place, flip):
    content = bytearray(tiny.read_bytes())
    content[int(place * len(content))] ^= flip
    damaged = tiny.with_name("damaged")
    damaged.write_bytes(content)
    try:
        assert model_digest(load_model(damaged)) == model_digest(load_model(tiny))
    except StenellaError as error:
        assert "\n" not in str(error)


def test_only_a_multi_label_model_needs_format_2(tiny, model_file):
    def version(path):
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read("model.json"))["format_version"]

    assert load_model(model_file).multi_label
    assert (version(tiny), version(model_file)) == (1, 2)
