"""Work done a block at a time, and from disk, gives what plain arithmetic on everything gives."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from stenella.errors import StenellaError
from stenella.evaluation.result import mean_embeddings
from stenella.training import embedding_store
from stenella.training.data import join_duplicates
from stenella.training.embedding_store import EmbeddingStore, StoredRows, outputs_of
from stenella.training.heads.ridge import Sums, fit_ridge

POINTS = np.float32(np.random.default_rng(0).normal(7, np.arange(1, 9), (300, 8)))


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(embedding_store, "BLOCK_ROWS", 23)
    monkeypatch.setattr(embedding_store, "_MEMORY_BYTES", POINTS[:50].nbytes)


@pytest.fixture
def stored(tmp_path):
    store = EmbeddingStore(lambda: tmp_path / "work")
    numbers = [number for part in np.array_split(POINTS, 9) for number in store.add(part)]
    yield StoredRows(store, np.array(numbers))
    store.close()


def test_rows_come_back_from_memory_and_from_disk_in_any_order(stored, tmp_path):
    rows = np.random.default_rng(1).integers(len(POINTS), size=500)
    np.testing.assert_array_equal(np.asarray(stored[rows]), POINTS[rows])
    later = stored.store.add(-POINTS[:3])
    np.testing.assert_array_equal(stored.store.read(np.array(later)), -POINTS[:3])
    np.testing.assert_array_equal(np.asarray(stored), POINTS)
    stored.store.close()
    assert list((tmp_path / "work").iterdir()) == []


def test_a_folder_that_cannot_take_them_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StenellaError, match=r"cannot keep embeddings in .*work"):
        EmbeddingStore(lambda: tmp_path / "file" / "work").add(POINTS)


def test_ridge_in_blocks_is_ridge_on_all_the_copies_at_once(stored):
    rng = np.random.default_rng(1)
    classes, windows = rng.integers(3, size=300), rng.integers(-20, 50, size=300)
    weights = np.float32(rng.dirichlet(np.ones(300)))
    head = fit_ridge(stored, classes, weights, windows, count=3, penalty=0.01)

    deviation = POINTS.std(axis=0)
    unit = normalize((POINTS - weights @ POINTS) / (deviation + 0.02 * deviation.mean()))
    unit -= weights @ unit
    means = pd.DataFrame(unit).groupby(windows).transform("mean").to_numpy()
    targets = np.eye(3)[classes]
    prior = weights @ targets
    oracle = Ridge(0.01, fit_intercept=False).fit(2 * unit - means, targets - prior, weights)
    np.testing.assert_allclose(outputs_of(head, stored), oracle.predict(unit) + prior, atol=1e-4)


def test_sums_less_a_fold_give_the_ridge_of_the_other_rows():
    rng = np.random.default_rng(1)
    points, targets = POINTS - 6, rng.random((300, 2)) < 0.4
    weights, held = np.float32(rng.random(300)), rng.random(300) < 0.3
    parts = [(points[rows], targets[rows], weights[rows]) for rows in (held, ~held, held)]
    slopes, intercept = (Sums.of(parts[:2]) - Sums.of(parts[2:])).solve(0.1)
    oracle = Ridge(0.1).fit(points[~held], targets[~held], weights[~held] / weights[~held].sum())
    np.testing.assert_allclose(points @ slopes + intercept, oracle.predict(points), atol=1e-4)


def test_an_annotation_s_mean_embedding_spans_blocks(stored):
    owners = np.random.default_rng(1).choice([40, 3, 17, 900], size=300)
    means = mean_embeddings(stored, pd.DataFrame({"annotation": owners}))
    pd.testing.assert_frame_equal(means, pd.DataFrame(POINTS).groupby(owners).mean(), rtol=1e-5)


def test_a_chain_of_copies_joins_all_its_groups():
    rows = {"group": "dcbcaeff", "audio_hash": "xxyyzwvv", "path": "12345678", "file": "12345678"}
    table = pd.DataFrame({name: list(values) for name, values in rows.items()})
    joined, files = join_duplicates(table)
    assert "".join(joined["group"]) == "bbbbaeff"
    assert files == [["1", "2"], ["3", "4"]]
