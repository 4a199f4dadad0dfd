"""Files that a scan passes over or cannot do justice to, and what it says of them."""

import os
import shutil
import sys

import numpy as np
import pytest

import stenella
from stenella import StenellaError
from stenella.analysis.encounters import bouts
from stenella.cli.scan import describe
from stenella.labels import load_dataset


def notes(result):
    return "\n".join(result.summary["notes"])


def test_exact_copies_count_once(record, scan, model):
    first = record("a_20250601T000000Z.wav", 30, low=range(30))
    for mark in (" (1)", " - Copy", " - Copy (2)"):
        shutil.copy(first, first.with_stem(first.stem + mark))
    shutil.copy(first, first.with_stem("a_20250602T000000Z"))
    record("b.wav", 30)
    record("b (1).wav", 30, seed=1)
    result = scan()
    assert (result.files["effort_s"].sum(), len(result.encounters)) == (120, 2)
    assert notes(result).splitlines()[0].endswith("): 3")
    assert "Exact copies" in stenella.inspect(first.parent, model=model).problems[0]


def test_exported_clips_are_scanned_only_when_named(record, scan):
    clips = record("a.wav", 30, low=range(30)).with_name("clips")
    stenella.export(scan(), clips, limit=3)
    again = scan()
    assert len(again.files) == 1 and "Clips from `export`" in notes(again)
    assert len(scan("both", [clips.parent, clips]).files) == 4


def test_short_files_are_present_or_else_said_to_be_too_short(record, scan, monkeypatch):
    record("A_20250601T000000Z.wav", 5, low=range(5))
    record("A_20250601T010000Z.wav", 5, seed=1, low=range(5))
    record("A_20250601T020000Z.wav", 5, low=[2])
    record("A_20250601T030000Z.wav", 3, low=range(3))
    result = scan(gap_minutes=15)
    assert len(result.encounters) == 2
    assert "(under 5 s): 1." in notes(result) and "too few for an encounter: 1." in notes(result)
    monkeypatch.setattr(bouts, "_FILLED_BY_CHANCE", 2.5 * 0.005**2)  # as if three were thousands
    result = scan(gap_minutes=15)
    assert result.encounters.empty and "(under 8 s): 4." in notes(result)

    record("B_20250601T000000Z.wav", 5, seed=2, low=range(5))  # other recorders do not count
    assert scan(gap_minutes=15).encounters["recorder"].tolist() == ["B"]


def test_a_last_second_of_one_sample_is_not_silence(record, scan):
    record("a.wav", 5 + 1 / 8000)
    record("dead.wav", np.zeros(5 * 8000 + 1))
    for block_s in (1, 100):
        assert scan(str(block_s), block_s=block_s).files["status"].tolist() == ["ok", "failed"]


@pytest.mark.parametrize(
    ("rate", "skip_s", "why"), [(2000, 0, "3,000 Hz or more"), (8000, 60, "first 60 s")]
)
def test_a_scan_that_heard_nothing_says_why(record, scan, tmp_path, rate, skip_s, why):
    record("a.wav", 10, rate=rate)
    result = scan(skip_start_s=skip_s, report=True)
    page = (result.folder / "report.html").read_text(encoding="utf-8")
    assert why in notes(result) and why in page and "0 sites" not in page
    assert describe(result)[0].startswith("Nothing could be listened to")
    with pytest.raises(StenellaError, match="has no detections"):
        stenella.export(result, tmp_path / "clips")
    with pytest.raises(StenellaError, match=r"report\.html"):
        stenella.inspect(result.folder)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_works_everywhere(record, scan, model, tmp_path):
    path = record("low/a.wav", 30, low=range(30))
    path.rename(path.with_name(os.fsdecode(b"caf\xe9.wav")))
    assert len(stenella.export(scan(), tmp_path / "clips", limit=2)) == 2
    stenella.classify(path.parent, tmp_path / "answers.csv", model=model)
    for source in (tmp_path / "audio", tmp_path / "answers.csv"):
        dataset = load_dataset(source)
        (name,) = dataset.annotations["path"]
        assert dataset.recordings[name].path.exists()
    assert stenella.inspect(tmp_path / "audio", model=model).labels["files"].tolist() == [1]
