import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd
import pytest

import stenella
from stenella import StenellaError
from stenella.labels import load_dataset
from stenella.reviewing.session import ReviewSession

pytestmark = pytest.mark.usefixtures("visits")


def published(folder, name):
    stenella.review(folder, serve=False)
    return pd.read_csv(folder / f"{name}.csv", keep_default_na=False)


def hourly(presence, label, column="minutes_positive"):
    return presence.loc[presence["label"] == label, column].tolist()


def judged(result, *verdicts):
    session = ReviewSession(result, "Ada")
    for number, (verdict, *species) in enumerate(map(str.split, verdicts), 1):
        session.judge_encounter(number, verdict, species)
    return session


def test_verdicts_stand_beside_the_models_labels_with_reviewer_and_time(scan):
    folder = judged(scan(), "rejected", "confirmed LOW").scan.folder
    table = published(folder, "encounters")
    assert table["label"].tolist() == ["low", "high", "low"]
    assert table["verdict"].tolist() == ["rejected", "confirmed", ""]
    assert table["reviewed_label"].tolist() == ["", "low", ""]
    assert table["reviewer"].tolist() == ["Ada", "Ada", ""]
    age = datetime.now(UTC) - datetime.fromisoformat(table["review_time"][0])
    assert 0 <= age.total_seconds() < 600


def test_presence_loses_what_is_rejected_and_follows_what_is_relabelled(scan):
    folder = judged(scan(export="parquet"), "rejected", "confirmed low", "accepted").scan.folder
    presence = published(folder, "presence")
    assert hourly(presence, "any") == hourly(presence, "low") == [0, 1, 1, 0]
    assert hourly(presence, "high") == [0, 0, 0, 0]
    assert hourly(presence, "low", "minutes_model") == [1, 0, 1, 0]
    assert hourly(presence, "low", "minutes_accepted") == [0, 1, 1, 0]
    assert hourly(presence, "low", "minutes_confirmed") == [0, 1, 0, 0]
    assert hourly(presence, "low", "minutes_recorded") == [1, 1, 1, 1]
    assert hourly(pd.read_parquet(folder / "presence.parquet"), "any") == [0, 1, 1, 0]


def test_a_species_that_the_model_does_not_know_gets_no_zeros(scan):
    presence = published(judged(scan(), "confirmed orca").scan.folder, "presence")
    assert (hourly(presence, "orca"), hourly(presence, "low")) == ([1], [0, 0, 1, 0])


def test_undo_brings_back_the_verdict_before_and_only_takes_ones_own(scan):
    session = judged(scan(), "accepted")
    session.judge_encounter(1, "rejected")
    assert not ReviewSession(session.scan, "Bo").undo("encounter")
    for left in ("accepted", ""):
        assert session.undo("encounter")
        assert published(session.scan.folder, "encounters")["verdict"][0] == left
    assert not session.undo("encounter")


@pytest.mark.parametrize("name", ["background", "Unknown", "any", " "])
def test_words_that_are_no_species_cannot_be_confirmed(scan, name):
    with pytest.raises(StenellaError, match="species"):
        ReviewSession(scan(), "Ada").judge_encounter(1, "confirmed", [name])


def test_verdicts_survive_new_files_a_new_threshold_and_a_new_model(scan, record, model):
    judged(scan(), "rejected", "confirmed high")
    record("a_20250531T000000Z.wav", 60, seed=9, high=range(10, 40, 2))  # it renumbers them all
    other = replace(model, card=model.card.model_copy(update={"name": "other"}))
    folder = scan(threshold=0.3, model=other, overwrite=True).folder
    table = pd.read_csv(folder / "encounters.csv", keep_default_na=False)
    assert table["verdict"].tolist() == ["", "rejected", "confirmed", ""]
    assert hourly(pd.read_csv(folder / "presence.csv"), "any") == [1, 0, 1, 1, 0]


def test_encounters_that_merge_or_split_keep_their_verdicts_where_they_were_given(scan):
    judged(scan(), "rejected", "accepted")
    merged = scan(gap_minutes=120)
    assert merged.encounters["verdict"].tolist() == ["partial"]
    assert hourly(merged.presence, "any") == [0, 1, 1, 0]
    judged(merged, "rejected")
    assert scan().encounters["verdict"].tolist() == ["rejected"] * 3


def test_a_verdict_survives_the_server_being_killed(scan, connect):
    folder = scan().folder
    command = [sys.executable, "-m", "stenella", "review", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            ask = connect(server.stdout.readline().strip())
            request = {"subject": "encounter", "number": 2, "verdict": "rejected"}
            assert ask("/api/verdict", request).status == 200
        finally:
            server.kill()
    assert published(folder, "encounters")["verdict"].tolist() == ["", "rejected", ""]


def test_a_table_that_somebody_edited_is_kept(scan):
    folder = judged(scan(), "accepted").scan.folder
    (folder / "encounters.csv").write_text("my notes")
    assert published(folder, "encounters")["verdict"][0] == "accepted"
    assert (folder / "encounters.edited-1.csv").read_text() == "my notes"


def test_verdicts_of_a_newer_format_are_refused(scan):
    folder = judged(scan(), "accepted").scan.folder
    with closing(sqlite3.connect(folder / "verdicts.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(StenellaError, match="newer Stenella"):
        stenella.load_scan(folder)


def test_the_report_says_at_which_sites_species_have_been_checked(scan, record):
    record("bay/b_20250601T000000Z.wav", 60, seed=7, low=range(10, 40, 2))
    session = judged(scan(report=True), "rejected", "confirmed orca", "accepted", "accepted")
    first, second = session.scan.encounters["site"].unique()
    stenella.review(session.scan.folder, serve=False)
    text = " ".join((session.scan.folder / "report.html").read_text(encoding="utf-8").split())
    assert f"have been checked at {first} in 1 of 2 encounters" in text
    assert f"have not been checked at {second}." in text
    assert "found 3 encounters" in text
    assert "leaves out 1 encounter rejected" in text


def taught(*sources):
    rows = load_dataset(sources).annotations
    return {name[-11:-9]: set(own) for name, own in rows.groupby("file")["label"]}


def test_only_confirmed_species_teach_and_rejections_teach_background(scan):
    folder = judged(scan(), "rejected", "confirmed orca", "accepted").scan.folder
    assert taught(folder) == {"00": {"background"}, "01": {"orca"}}
    rows = load_dataset(folder).annotations
    assert len(rows) > 10
    assert rows["start_s"].between(8, 40).all()


def test_acceptance_alone_teaches_a_detector_but_never_a_species(scan, record, tmp_path):
    folder = judged(scan(), "rejected", "accepted").scan.folder
    assert taught(folder) == {"00": {"background"}, "01": {"animal"}}
    record("../clips/seal/c_20250601T090000Z.wav", 4, seed=5, high=[1])
    assert taught(folder, tmp_path / "clips") == {"00": {"background"}, "09": {"seal"}}


def test_a_later_verdict_overrules_what_an_earlier_one_taught(scan):
    session = judged(scan(), "confirmed low", "confirmed high")
    session.judge_encounter(1, "rejected")
    assert taught(session.scan.folder) == {"00": {"background"}, "01": {"high"}}


def test_a_scan_with_no_verdicts_is_not_training_data(scan):
    with pytest.raises(StenellaError, match="no verdicts yet"):
        load_dataset(scan().folder)


def test_moved_recordings_are_asked_for_and_then_found_by_all_commands(scan, record, tmp_path):
    folder = judged(scan(), "confirmed low").scan.folder
    (tmp_path / "disk").mkdir()
    (tmp_path / "audio").rename(tmp_path / "disk/elsewhere")
    impostor = record("a_20250601T000000Z.wav", 60, seed=99)  # the old path, with other audio
    needs_audio = (
        lambda: load_dataset(folder),
        lambda: stenella.export(folder, tmp_path / "clips", limit=50),
        lambda: stenella.search(impostor, folder),
    )
    for work in needs_audio:
        with pytest.raises(StenellaError, match=r"has moved.*--recordings"):
            work()
    with pytest.raises(StenellaError, match="holds none"):
        stenella.review(folder, recordings=tmp_path / "audio", serve=False)
    stenella.review(folder, recordings=tmp_path / "disk", serve=False)
    dataset, clips, matches = (work() for work in needs_audio)
    assert (set(dataset.annotations["label"]), len(clips), len(matches)) == ({"low"}, 50, 20)


def test_a_scan_whose_effort_leaves_out_accepted_encounters_says_how_many(scan):
    session = judged(scan(), "accepted", "accepted", "accepted")
    session.judge_encounter(2, "confirmed", ["low"])
    session.judge_encounter(3, "rejected")
    assert scan().summary["notes"] == []
    missed = scan(skip_start_s=45, report=True)
    assert "effort: 2 " in missed.summary["notes"][0]
    assert "effort: 2 " in (missed.folder / "report.html").read_text(encoding="utf-8")
    assert scan().encounters["verdict"].tolist() == ["accepted", "confirmed", "rejected"]
