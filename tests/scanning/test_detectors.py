"""Several detectors in one scan."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stenella
from stenella import StenellaError
from stenella.audio.decoders import Decoder
from stenella.labels import load_dataset
from stenella.model import Model, save_model
from stenella.parallel.pool import WorkerPool
from stenella.parallel.workers import ThisProcess
from stenella.reviewing.session import ReviewSession


@pytest.fixture
def both(model, whale_model):
    return [model, whale_model]


@pytest.fixture
def mooring(record, sea):
    """A whale that calls all the time, two visits by others, and a file only it can be heard in."""
    always = range(0, 176, 3)
    record("A_20250601T000000Z.wav", 180, whale=always, low=range(20, 50))
    record("A_20250601T000300Z.wav", 180, seed=1, whale=always)
    stereo = np.column_stack([sea(100, seed=2, whale=always[:30]), sea(100, high=range(70, 95))])
    stereo[60 * 8000 : 63 * 8000] = 0
    record("A_20250601T000600Z.flac", stereo)
    record("A_20250601T000740Z.wav", 80, rate=1000, whale=always[:20])


@pytest.fixture
def in_this_process(monkeypatch):
    """So that a test can watch the work."""
    monkeypatch.setattr(WorkerPool, "workers", lambda *_, **__: ThisProcess())


def minutes(result, column="minutes_positive"):
    return result.presence.groupby("label")[column].sum().round(2).to_dict()


def test_a_joint_scan_has_the_tables_of_the_separate_ones(mooring, scan, both):
    joint = scan("joint", model=both, gap_minutes=2, bin="2min")
    for name, model, total in zip(joint.detectors, both, ["any_beeps", "whale"], strict=True):
        alone = scan(name, model=model, gap_minutes=2, bin="2min")
        encounters = joint.encounters.query("detector == @name")
        numbers = dict(zip(encounters["encounter"], alone.encounters["encounter"], strict=True))
        assert numbers
        for table in ("detections", "encounters"):
            own, expected = getattr(joint, table).query("detector == @name"), getattr(alone, table)
            own = own.assign(encounter=own["encounter"].map(numbers).astype("Int64"))
            assert own[expected.columns].to_csv(index=False) == expected.to_csv(index=False)
        for label, expected in alone.presence.groupby("label"):
            own = joint.presence[joint.presence["label"] == (total if label == "any" else label)]
            columns = expected.columns.drop("label")
            assert own[columns].to_csv(index=False) == expected[columns].to_csv(index=False)


def test_each_detector_has_its_own_encounters_effort_and_band(mooring, scan, both):
    result = scan(model=both, gap_minutes=2)
    found = result.encounters[["detector", "label", "duration_s"]].to_numpy().tolist()
    assert [row[:2] for row in found] == [["whale"] * 2, ["beeps", "low"], ["beeps", "high"]]
    assert found[0][2] > 500 and found[1][2] == 32
    # The visit by `high` is in the minute 00:07, of which 37 s could have held its calls.
    beeps = {"low": 1, "high": 0.62, "any_beeps": 1.62}
    assert minutes(result) == beeps | {"whale": 8.95, "any": 8.95}
    effort = dict.fromkeys(["low", "high", "any_beeps"], 7.62) | {"whale": 8.95, "any": 8.95}
    assert minutes(result, "minutes_recorded") == effort
    bands = result.detections.groupby("label", observed=True)[["low_hz", "high_hz"]].first()
    assert bands.T.to_dict("list") == {"whale": [20, 60], "low": [500, 1500], "high": [2e3, 4e3]}
    assert result.files["status"].tolist() == ["ok", "ok", "partial", "ok"]
    assert result.summary["notes"][0].startswith("Not scanned by beeps: 1 file sampled at 1,000")


def test_two_animals_that_call_over_each_other_both_have_their_minutes(record, scan, both):
    record("A_20250601T000000Z.wav", 120, whale=range(0, 118, 3), high=range(120))
    assert minutes(scan(model=both)) == {"whale": 2, "high": 2, "low": 0, "any_beeps": 2, "any": 2}


@pytest.mark.usefixtures("in_this_process")
def test_audio_is_decoded_once_for_all_detectors(record, scan, both, monkeypatch):
    record("a.wav", 200)
    decoded, fill = [], Decoder.fill
    monkeypatch.setattr(Decoder, "fill", lambda *a: decoded.append(fill(*a)) or decoded[-1])
    monkeypatch.setattr("stenella.scanning.engine.schedule._BATCHES_PER_WORKER", 0.01)
    scan(model=both, workers=1)
    assert len(decoded) > 1 and sum(decoded) == 200 * 8000


@pytest.mark.usefixtures("in_this_process")
def test_adding_a_detector_runs_only_that_one(mooring, scan, both, outputs, monkeypatch):
    expected = outputs(scan("at once", model=both).folder)
    scan(model=both[0])
    runs, score = Counter(), Model.score

    def counted(model, *arguments, **options):
        runs[model.card.name] += 1
        return score(model, *arguments, **options)

    monkeypatch.setattr(Model, "score", counted)
    assert outputs(scan(model=both, workers=1).folder) == expected
    assert list(runs) == ["whale"]


@pytest.mark.usefixtures("in_this_process")
def test_leaving_a_detector_out_takes_overwrite_and_keeps_the_others(mooring, scan, both, reads):
    scan(model=both)
    with pytest.raises(StenellaError, match="name its detectors too"):
        scan(model=both[1])
    reads.clear()
    result = scan(model=both[1], overwrite=True)
    assert not reads and set(result.presence["label"]) == {"whale", "any"}
    assert len(list(result.folder.rglob("*.stenella"))) == 1


@pytest.mark.parametrize("rate", [8000, 11_025, 48_000])
def test_stepping_down_gives_the_scores_of_the_whole_file(record, scan, sea, whale_model, rate):
    samples = np.round(sea(41.6, rate=rate, whale=range(0, 40, 7)) * 2**15) / 2**15
    record("a.wav", samples, rate=rate)
    whole = stenella.score(samples, rate, model=whale_model, threshold=0)
    for block_s in (1, 7, 100):
        found = scan(f"{block_s}", model=whale_model, block_s=block_s, threshold=0).detections
        assert found["start_s"].tolist() == whole["start_s"].tolist()
        np.testing.assert_allclose(found["presence"], whole["presence"], atol=1e-4)


def test_workers_change_no_table(mooring, scan, both, outputs):
    one, two = (scan(f"{n}", model=both, workers=n, block_s=20).folder for n in (1, 2))
    assert outputs(one) == outputs(two)


def test_a_verdict_covers_its_own_detector_and_the_total_keeps_relabelled_minutes(
    mooring, scan, both
):
    before = scan(model=both, gap_minutes=2)
    session = ReviewSession(before, "Ada")
    session.judge_encounter(2, "confirmed", ["spinner"])
    session.judge_encounter(1, "rejected")  # the whale, through the same minutes
    after = stenella.review(before.folder, serve=False).scan
    assert after.encounters["verdict"].fillna("").tolist() == ["rejected", "confirmed", ""]
    expected = {"whale": 0, "low": 0, "spinner": 1, "any": 1.95}
    assert minutes(after) == minutes(before) | expected
    written = pd.read_csv(before.folder / "detections.csv").groupby("label")["verdict"].unique()
    assert [*written["low"], *written["whale"]] == ["confirmed", "rejected"]
    taught = load_dataset(before.folder).annotations
    visit = taught[taught["file"].str.contains("T000000Z") & taught["start_s"].between(20, 45)]
    assert set(visit["label"]) == {"spinner"} and "background" in set(taught["label"])


def test_a_verdict_leaves_alone_another_animal_that_is_listened_for_later(mooring, scan, both):
    ReviewSession(scan(model=both[0]), "Ada").judge_encounter(1, "rejected")
    for models, options in ((both, {}), (both[1], {"overwrite": True})):
        assert minutes(scan(model=models, **options))["whale"] == 8.95


def test_detectors_that_share_a_label_count_its_minutes_once(record, scan, model):
    record("A_20250601T000000Z.wav", 120, low=range(120))
    other = replace(model, card=model.card.model_copy(update={"threshold": 0.6}))
    result = scan(model=[model, other, model])
    assert result.encounters["detector"].tolist() == ["beeps", "beeps_2"]
    assert minutes(result)["low"] == minutes(result, "minutes_recorded")["low"] == 2


def test_the_command_names_detectors_and_sets_each_ones_threshold(
    cli, record, model_file, whale_model, tmp_path
):
    path = record("A_20250601T000000Z.wav", 60, rate=16_000, whale=range(0, 58, 3), low=range(60))
    save_model(whale_model, tmp_path / "fin.stenella")
    models = ["--model", model_file, "--model", tmp_path / "fin.stenella", "--detect", "Dolphin"]
    command = ["scan", path, "-o", tmp_path / "out", *models]
    done = cli(*command, "--threshold", "fin=0.7", "--threshold", "0.99")
    assert "fin: 29 detections, 1 encounter: 1 whale." in done.stdout, done.stdout + done.stderr
    used = {name: one.threshold for name, one in stenella.load_scan(command[3]).detectors.items()}
    assert used == {"dolphin": 0.99, "beeps": 0.99, "fin": 0.7}
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "s, 0\N{EN DASH}75 Hz" in page and "s, 0\N{EN DASH}1.88 kHz" in page

    for bad, message in [
        (["--threshold", "blue=0.5"], "--threshold: this scan has no detector 'blue'"),
        (["--threshold", "high"], "--threshold takes a number or NAME=number"),
        (["--detect", "kraken"], "--detect: no built-in detector is called 'kraken'"),
        (["--gap", "-1"], "--gap must be 0 or more"),
    ]:
        done = cli(*command, *bad)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_progress_goes_to_the_callback(mooring, scan, both):
    calls = []
    scan(model=both, progress=lambda *call: calls.append(call))
    done, totals = zip(*(call[1:] for call in calls if call[0] == "Scanning"), strict=True)
    assert done == tuple(range(totals[0] + 1)) and totals[0] > 1
