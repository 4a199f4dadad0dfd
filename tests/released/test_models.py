"""The models of 0.1.0 keep the digests by which their scans know them."""

import json

import pytest

from stenella import load_model
from stenella.model import model_digest, save_model


@pytest.mark.parametrize("name", ["dolphin", "whales", "whistlers"])
def test_a_stored_model_keeps_its_digest_and_its_bytes(name, old_scan, tmp_path):
    folder = old_scan(name)
    path = folder / "store" / "model.stenella"
    model = load_model(path)
    assert model_digest(model) == json.loads((folder / "scan.json").read_bytes())["model"]["digest"]
    assert not model.multi_label
    save_model(model, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == path.read_bytes()
