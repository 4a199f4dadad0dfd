"""The random samples and the search index of 0.1.0 still count."""

import sqlite3
from contextlib import closing

import pytest

import stenella
from stenella.reviewing.session import ReviewSession
from stenella.similarity.embedding import Embedder

# What `Embedder.digest` was in 0.1.0, which stored its index under it.
EMBEDDERS = {
    "dolphin": "b64ca142e8fb2cf0db835a2e23df553577177cc33253406ffe9a13b593dc36d2",
    "whales": "781bf3a62bc6dbc1b959f7eb404b382329fa01b861813d0beb4ac31de364151b",
}
INDEX_AS_FORMAT_1 = """
CREATE TABLE whole (fingerprint TEXT PRIMARY KEY, done INTEGER);
INSERT INTO whole SELECT fingerprint, 1 FROM complete;
DROP TABLE complete;
DROP TABLE wanted;
DROP INDEX windows_by_digest;
ALTER TABLE windows DROP COLUMN digest;
PRAGMA user_version = 1;
"""


def recorded_accuracy(stored, name):
    return (stored / f"{name}-accuracy.txt").read_text().strip()


@pytest.mark.parametrize("name", ["dolphin", "whales"])
def test_an_opened_scan_has_the_accuracy_that_it_had(name, old_scan, stored, mooring):
    folder = old_scan(name)
    assert str(stenella.review(folder, serve=False).accuracy) == recorded_accuracy(stored, name)
    sample = ReviewSession(stenella.load_scan(folder), "Bo").sample()
    assert sample.index[sample["verdict"].notna()].tolist() == list(range(40))


@pytest.mark.parametrize(
    ("name", "added"), [("dolphin", "whales"), ("whales", "dolphin"), ("dolphin", "whistlers")]
)
def test_a_second_detector_leaves_that_accuracy_and_gets_its_own_sample(
    name, added, old_scan, stored, mooring
):
    folder = old_scan(name)
    models = [stored / f"{one}.stenella" for one in (name, added) if one != "dolphin"]
    options = {"gap_minutes": 15, "report": False, "workers": 1}
    scan = stenella.scan(mooring, folder, model=models, detect="dolphin", **options)
    session = ReviewSession(scan, "Bo")
    assert session.sample(added)["verdict"].isna().all()
    session.judge_sampled(1, "rejected", scope=added)
    accuracies = stenella.review(folder, serve=False).accuracies
    assert str(accuracies[name]) == recorded_accuracy(stored, name)
    assert (accuracies[added].judged, accuracies[added].other_model) == (1, False)


@pytest.mark.parametrize("name", EMBEDDERS)
def test_a_model_embeds_under_the_digest_that_it_had(name, old_scan):
    (model,) = stenella.load_scan(old_scan(name)).models.values()
    assert Embedder.of(model).digest == EMBEDDERS[name]


def test_an_index_and_a_search_table_of_format_1_are_used(stored, mooring, tmp_path, monkeypatch):
    options = {"keep_embeddings": True, "report": False, "workers": 1}
    scan = stenella.scan(mooring, tmp_path / "scan", model=stored / "whales.stenella", **options)
    clip, table = mooring / "bay" / "B_20250602_120000.wav", tmp_path / "found.csv"
    expected = stenella.search(clip, scan, start_s=0, end_s=10)
    assert expected["label"].isna().any()
    expected.drop(columns=["detector", "low_hz", "high_hz"]).to_csv(table, index=False)
    with closing(sqlite3.connect(scan.folder / "store" / "embeddings.sqlite")) as db:
        db.executescript(INDEX_AS_FORMAT_1)
    monkeypatch.delattr(Embedder, "embed")  # no recording may be read again
    assert stenella.search(clip, scan, table, start_s=0, end_s=10, workers=1).equals(expected)
    assert "detector,low_hz,high_hz" in table.read_text()
