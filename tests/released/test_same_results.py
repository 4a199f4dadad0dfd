"""The models of 0.1.0 give the tables today that they gave then."""

import io

import pandas as pd
import pytest

import stenella


def assert_same(table, path, *, without=()):
    """Every column of the CSV file at `path` is in `table`, with the same values."""
    expected = pd.read_csv(path).drop(columns=list(without), errors="ignore")
    found = pd.read_csv(io.StringIO(table.to_csv(index=False)))[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-3, obj=path.name)


@pytest.mark.parametrize("name", ["dolphin", "whales", "whistlers"])
def test_a_new_scan_gives_the_tables_of_the_old_one(name, old_scan, mooring, tmp_path):
    old = old_scan(name)
    model = old / "store" / "model.stenella"
    scan = stenella.scan(mooring, tmp_path / "new", model=model, gap_minutes=15, report=False)
    reviewed = ["verdict", "reviewed_label", "reviewer", "review_time"]
    for table in ("files", "detections", "encounters", "recorders", "gaps"):
        assert_same(getattr(scan, table), old / f"{table}.csv", without=["path", *reviewed])
    key = ["site", "recorder", "bin_start", "label"]
    expected = pd.read_csv(old / "presence.csv").query("label != 'spinner'").set_index(key)
    found = pd.read_csv(scan.folder / "presence.csv").set_index(key)
    assert found["minutes_positive"].equals(expected["minutes_model"])
    assert found["minutes_recorded"].equals(expected["minutes_recorded"])
    assert found["noise_db"].tolist() == pytest.approx(expected["noise_db"].tolist(), abs=0.5)


def test_a_model_is_evaluated_as_it_was(stored, recordings, tmp_path):
    data = recordings.write_labelled(tmp_path, ["hummer", "moaner"], 250, seed=200)
    result = stenella.evaluate(data, model=stored / "whales.stenella")
    assert_same(result.predictions, stored / "tested.csv")


@pytest.mark.slow
def test_a_papers_recipe_is_cross_validated_as_it_was(stored, recordings, tmp_path):
    data = recordings.write_labelled(tmp_path, ["piper", "looper"], recordings.RATE)
    result = stenella.evaluate(data, recipe="mfcc-svm", folds=2)
    # Presence is learned against simulated noise, which changes with the simulator.
    assert_same(result.predictions, stored / "cross-validated.csv", without=["score", "presence"])
