import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import stenella
from stenella import StenellaError
from stenella.labels import load_dataset
from stenella.labels.sources import examine_source


def as_raven_opens(table):
    """Each selection's file, offsets and row, from the running times and the named files alone."""
    with table.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    files = [soundfile.info(path) for path in dict.fromkeys(row["Begin Path"] for row in rows)]
    assert len({(file.samplerate, file.channels) for file in files}) == 1
    origins_s = np.cumsum([0, *(file.frames for file in files)]) / files[0].samplerate
    for row in rows:
        begin_s, end_s = float(row["Begin Time (s)"]), float(row["End Time (s)"])
        number = np.searchsorted(origins_s, begin_s + 1e-6) - 1
        offsets_s = (round(time_s - origins_s[number], 6) for time_s in (begin_s, end_s))
        yield Path(files[number].name).name, *offsets_s, row


def test_raven_times_run_through_the_named_files_to_the_sample(record, scan):
    frames = np.random.default_rng(0).integers(6 * 11_025, 8 * 11_025, 40)
    for i, count in enumerate(frames):
        record(f"{i:02}.wav", count / 11_025, rate=11_025, low=[2] * (i % 3 == 1))
    found = list(as_raven_opens(scan().folder / "selections.txt"))
    assert [place[:3] for place in found] == [(f"{i:02}.wav", 1, 4) for i in range(1, 40, 3)]
    assert {float(row["File Offset (s)"]) for *_, row in found} == {1}


def test_each_sample_rate_and_channel_count_has_a_raven_table_of_its_own(record, scan, sea):
    record("a.wav", 30, low=[4, 5, 20], high=[10])
    record("b.wav", 10, rate=11_025, high=[2])
    record("c.wav", np.column_stack([sea(10), sea(10, low=[6])]))
    record("d.wav", 30, low=[3])
    record("quiet.wav", 5, rate=16_000)
    folder = scan().folder
    columns = ("Channel", "Low Freq (Hz)", "High Freq (Hz)", "label")
    found = {
        table.name: [(*place, *map(row.get, columns)) for *place, row in as_raven_opens(table)]
        for table in folder.glob("selections*")
    }
    low, high = ("500.0", "1500.0", "low"), ("2000.0", "4000.0", "high")
    assert found == {
        "selections.txt": [
            *[("a.wav", 3, 7, "1", *low), ("a.wav", 9, 12, "1", *high)],
            *[("a.wav", 19, 22, "1", *low), ("d.wav", 2, 5, "1", *low)],
        ],
        "selections.11025Hz-1ch.txt": [("b.wav", 1, 4, "1", *high)],
        "selections.8000Hz-2ch.txt": [("c.wav", 5, 8, "2", *low)],
    }
    assert not examine_source(folder.parent).tables  # they must not pass for labels
    scan(paths=record("a.wav", 30))
    assert [table.name for table in folder.glob("selections*")] == ["selections.txt"]


def test_exports_stay_in_step_with_later_runs(record, scan, sea):
    record("x/a.wav", 10, low=[4])
    record("y/a.wav", np.column_stack([sea(10), sea(10, high=[0])]))
    folder = scan(export=["audacity", "parquet"]).folder
    tracks = folder / "audacity"
    assert (tracks / "x" / "a.txt").read_text().splitlines() == [
        "3.000000\t6.000000\tlow",
        "\\\t500.000000\t1500.000000",
    ]
    assert (tracks / "y" / "a.channel1.txt").read_text() == ""
    assert "high" in (tracks / "y" / "a.channel2.txt").read_text()
    assert len(pd.read_parquet(folder / "detections.parquet")) == 3
    scan(threshold=1)
    assert (tracks / "x" / "a.txt").read_text() == ""
    assert pd.read_parquet(folder / "detections.parquet").empty


def test_a_name_like_a_formula_stays_text(record, scan):
    record("=cmd.wav", 2)
    assert pd.read_csv(scan().folder / "files.csv")["recorder"].tolist() == ["'=cmd"]


def test_clips_hold_the_samples_of_the_chosen_detections(record, scan, tmp_path):
    path = record("a.wav", 30, low=[5], high=[20])
    clips = stenella.export(scan().folder, tmp_path / "clips", labels="high", pad_s=0.5)
    assert clips["source_start_s"].tolist() == [19, 20]
    clip, _ = soundfile.read(tmp_path / "clips" / clips["file"][0])
    np.testing.assert_array_equal(clip, soundfile.read(path)[0][148_000:172_000])
    rows = load_dataset(tmp_path / "clips" / "clips.csv").annotations
    assert rows[["label", "whole_file"]].to_numpy().tolist() == [["high", True]] * 2


def test_clips_are_refused_for_a_used_folder_a_wrong_choice_or_a_changed_file(
    record, scan, tmp_path
):
    record("a.wav", 30, low=[5])
    result = scan()
    with pytest.raises(StenellaError, match="new or empty"):
        stenella.export(result, tmp_path / "audio")
    with pytest.raises(StenellaError, match="encounter 7"):
        stenella.export(result, tmp_path / "clips", encounters=[7])
    record("a.wav", 30, seed=1)
    with pytest.raises(StenellaError, match="moved or changed"):
        stenella.export(result, tmp_path / "clips")
