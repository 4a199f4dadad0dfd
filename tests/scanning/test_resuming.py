import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from stenella import StenellaError
from stenella.scanning import load_scan
from stenella.scanning.storage.folder import opened
from stenella.scanning.storage.store import ScoreStore


@pytest.fixture
def three(record):
    return [
        record(f"{name}.wav", 20, seed=10 + i, low=range(0, 20, 2 + i))
        for i, name in enumerate("abc")
    ]


def test_only_new_and_changed_files_are_read_again(three, record, scan, reads):
    scan()
    reads.clear()
    record("b.wav", 20, seed=1)
    record("d.wav", 20)
    result = scan()
    assert reads == {"b.wav", "d.wav"}
    assert (result.files["detections"] > 0).tolist() == [True, False, True, False]


def test_new_settings_read_no_audio_and_match_a_fresh_scan(three, scan, reads, outputs):
    first = scan()
    reads.clear()
    settings = {"threshold": 0.99, "gap_minutes": 1, "skip_start_s": 2, "bin": "day"}
    again = scan(**settings)
    assert not reads
    assert 0 < len(again.detections) < len(first.detections)
    assert outputs(again.folder) == outputs(scan("fresh", **settings).folder)


def test_a_threshold_below_the_stored_scores_scans_again(three, scan, outputs):
    first = len(scan().detections)
    lower = scan(threshold=0.01)
    assert len(lower.detections) > first
    assert outputs(lower.folder) == outputs(scan("fresh", threshold=0.01).folder)


def test_moved_recordings_are_not_read_again(three, scan, reads, tmp_path):
    before = scan()
    reads.clear()
    after = scan(paths=(tmp_path / "audio").rename(tmp_path / "other_drive"))
    assert not reads
    assert after.detections["score"].equals(before.detections["score"])


def test_files_alike_in_name_size_time_and_ends_keep_their_own_scores(record, scan):
    for path in (record("x/a.wav", 60, low=range(5, 20)), record("y/a.wav", 60)):
        os.utime(path, (1e9, 1e9))
    assert scan().files["detections"].tolist() == [16, 0]


def test_a_pilot_scans_a_share_that_the_full_scan_keeps(record, scan, reads):
    for minute in range(20):
        record(f"A_20250601T06{minute:02}00Z.wav", 3)
    pilot = scan(sample=0.25)
    drawn = set(reads)
    assert len(pilot.files) == len(drawn) == 5
    assert pilot.recorders["period_s"].tolist() == [60]
    reads.clear()
    scan()
    assert len(reads) == 15 and not reads & drawn


def test_another_model_is_refused_unless_told_to_overwrite(three, scan, model, outputs):
    folder = scan().folder
    before = outputs(folder)
    other = replace(model, card=model.card.model_copy(update={"name": "other", "threshold": 1.0}))
    with pytest.raises(StenellaError, match="another model"):
        scan(model=other)
    assert outputs(folder) == before
    scan(model=other, overwrite=True)
    assert list(load_scan(folder).models) == ["other"]


@pytest.mark.parametrize("name", ["files.csv", "selections.txt", "report.html"])
def test_a_users_file_in_another_kind_of_folder_is_never_replaced(three, scan, name):
    own = three[0].with_name(name)
    own.write_text("mine")
    with pytest.raises(StenellaError, match=f"would replace its {name}"):
        scan("audio")
    assert own.read_text() == "mine"


def test_an_edited_output_is_kept(three, scan):
    folder = scan().folder
    (folder / "selections.txt").write_text("checked in Raven")
    scan(threshold=0.9)
    assert [path.name for path in folder.glob("*edited*")] == ["selections.edited-1.txt"]
    assert (folder / "selections.edited-1.txt").read_text() == "checked in Raven"


def test_a_report_is_not_left_beside_tables_that_it_does_not_describe(three, scan):
    report = scan(report=True).folder / "report.html"
    assert report.exists()
    scan(threshold=0.9)
    assert not report.exists()


def test_a_second_scan_into_the_same_folder_is_refused(three, scan, tmp_path):
    with opened(tmp_path / "out"), pytest.raises(StenellaError, match="Another scan is running"):
        scan()
    assert len(scan().files) == 3


def test_ctrl_c_keeps_finished_files(three, record, scan, model, mishaps, reads, tmp_path):
    record("d.wav", 20, rate=mishaps.CURSED_RATE)
    with pytest.raises(KeyboardInterrupt):
        scan(model=mishaps.like(model, "interrupt"))
    with pytest.raises(StenellaError, match="not finished"):
        load_scan(tmp_path / "out")
    reads.clear()
    scan()
    assert reads == {"d.wav"}


def test_a_full_disk_stops_the_scan_and_keeps_finished_files(record, scan, reads, monkeypatch):
    for number in range(40):
        record(f"{number}.wav", 7, seed=number, low=range(7))
    start = ScoreStore.__init__

    def cramped(journal, path):
        start(journal, path)
        pages = journal._db.execute("PRAGMA page_count").fetchone()[0]
        journal._db.execute(f"PRAGMA max_page_count = {pages}")

    with monkeypatch.context() as patch, pytest.raises(StenellaError, match="disk is full"):
        patch.setattr(ScoreStore, "__init__", cramped)
        scan()
    reads.clear()
    assert scan().files["detections"].tolist() == [6] * 40
    assert 0 < len(reads) < 40


def test_an_unplugged_disk_stops_the_scan_but_a_deleted_file_does_not(three, scan, monkeypatch):
    add, folder = ScoreStore.add, three[0].parent

    def after_a_file(action):
        monkeypatch.setattr(ScoreStore, "add", lambda *given: (add(*given), action()))

    after_a_file(lambda: folder.exists() and folder.rename(folder.with_name("away")))
    with pytest.raises(StenellaError, match="unplugged"):
        scan()
    folder.with_name("away").rename(folder)
    after_a_file(lambda: three[2].unlink(missing_ok=True))
    assert scan().files["status"].tolist() == ["ok", "ok", "failed"]


def test_a_scan_stopped_while_publishing_resumes_to_the_same_tables(
    three, scan, outputs, monkeypatch
):
    expected, move = outputs(scan("whole", threshold=0.9).folder), Path.replace
    scan()

    def stopping(path, target):
        if path.name == "files.csv":
            raise KeyboardInterrupt
        return move(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stopping)
        scan(threshold=0.9)
    assert outputs(scan(threshold=0.9).folder) == expected


SCRIPT = """
import sys, mishaps, stenella
model = mishaps.like(stenella.load_model(sys.argv[3]), "dawdle")
stenella.scan(sys.argv[1], sys.argv[2], model=model, workers=2, report=False)
"""


def stored(folder):
    try:
        address = f"{(folder / 'store' / 'scores.sqlite').as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as db:
            return db.execute("SELECT count(*) FROM recordings").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_a_plain_script_killed_at_random_resumes_to_identical_tables(
    record, scan, model_file, outputs, tmp_path
):
    for minute in range(40):
        record(f"A_20250601T06{minute:02}00Z.wav", 20, seed=minute, low=range(minute % 20))
    script = tmp_path / "script.py"  # with no `if __name__ == "__main__"`
    script.write_text(SCRIPT)
    command = [sys.executable, script, tmp_path / "audio", tmp_path / "out", model_file]
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    for target in np.sort(np.random.default_rng(0).choice(30, 2, replace=False)) + 1:
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as process:
            while stored(tmp_path / "out") < target and process.poll() is None:
                time.sleep(0.005)
            process.kill()
            # The pipe closes only once the workers have noticed, and gone too.
            assert process.communicate(timeout=60)[1] == b""
    assert stored(tmp_path / "out") >= target
    assert outputs(scan().folder) == outputs(scan("unbroken", workers=1).folder)
