import numpy as np
import pandas as pd
import pytest

from stenella import StenellaError
from stenella.formats.raven import write_raven
from stenella.labels import LabelOptions, load_dataset
from stenella.labels.labelling import Labeller
from stenella.labels.readers.raven import read_raven

REVIEWED = LabelOptions(
    table_labels={"*_allcalls.txt": "humpback", "*_allnoise.txt": "background"},
    label_map={"n": "background", "u": "skip"},
)
PLACED = "Begin Path|File Offset (s)|Species"


def test_a_selection_counts_once_for_all_its_views(wav, raven):
    wav("a.wav", channels=2)
    table = raven(
        "a.Table.1.selections.txt",
        "Selection|View|Channel|Low Freq (Hz)|High Freq (Hz)|Who",
        "1|2|1|Waveform 1|2|50|400|",
        "1|2|1|Spectrogram 1|2|50|400|orca",
    )
    dataset = load_dataset(table)
    rows = dataset.annotations[["channel", "low_hz", "high_hz", "label"]]
    assert rows.values.tolist() == [[2, 50, 400, "orca"]]
    assert dataset.left_out.empty


def test_tables_pair_with_the_longest_whole_stem(tmp_path, wav, raven):
    for name in ("rec1", "rec1_b", "x/same", "y/same"):
        wav(f"{name}.wav")
    for name in ("rec1_notes", "rec1_b_notes", "rec10", "y/same"):
        raven(f"{name}.txt", "Species", f"1|2|{name}")
    dataset = load_dataset(tmp_path)
    assert dict(dataset.annotations[["label", "file"]].values) == {
        "rec1_notes": "rec1.wav",
        "rec1_b_notes": "rec1_b.wav",
        "y/same": "y/same.wav",
    }
    assert [file for file, _ in dataset.failures] == ["rec10.txt"]


def test_paths_from_another_computer_find_their_recordings(wav, raven):
    wav("north/a.flac")
    wav("south/a.flac")
    table = raven("t.txt", PLACED, r"1|2|E:\Survey\South\A.WAV|1|orca")
    assert load_dataset(table).annotations["file"].tolist() == ["south/a.flac"]
    with pytest.raises(StenellaError, match="could belong to any of"):
        load_dataset(raven("t.txt", PLACED, r"1|2|E:\a.wav|1|orca"))


def test_a_map_beats_the_tables_label_which_beats_the_cell(tmp_path, wav, raven):
    wav("a.wav")
    wav("b.wav")
    raven("a_allcalls.txt", "Prediction/Comments", "0|1|0.99", "1|2|N", "2|3|u", "3|4|c")
    raven("b_allnoise.txt", "Prediction/Comments", "0|1|0.7")
    dataset = load_dataset(tmp_path, REVIEWED)
    assert dataset.annotations["label"].tolist() == ["humpback", "background"] * 2
    assert dataset.left_out["start_s"].tolist() == [2]
    for options in (LabelOptions(), LabelOptions(label_column="Prediction/Comments")):
        with pytest.raises(StenellaError, match="`table_labels`"):
            load_dataset(tmp_path, options)
    with pytest.raises(StenellaError, match="matches no table"):
        load_dataset(tmp_path, LabelOptions(table_labels={"*.txt": "x", "*.csv": "y"}))


def test_a_rounded_file_offset_costs_no_precision(wav, raven, spans):
    for name, duration_s in [("a", 2.5), ("b", 1.700125), ("c", 3)]:
        wav(f"{name}.wav", duration_s, sample_rate=8000)
    table = raven("t.txt", PLACED, "5.434692|6.200125|/old/c.wav|1.235|orca")
    assert spans(load_dataset(table).annotations) == [("c.wav", 1.234567, 2, "orca")]


def test_a_selection_that_crosses_files_is_cut_at_their_ends(wav, raven, spans):
    for name in "abcd":
        wav(f"{name}.wav")
    table = raven("t.txt", PLACED, "9|21|a.wav|9|orca", "28|32|c.wav|8|seal")
    assert spans(load_dataset(table).annotations) == [
        ("a.wav", 9, 10, "orca"),
        ("b.wav", 0, 10, "orca"),
        ("c.wav", 0, 1, "orca"),
        ("c.wav", 8, 10, "seal"),
        ("d.wav", 0, 2, "seal"),
    ]


def test_a_table_that_overruns_its_one_recording_stays_in_it(wav, raven, spans):
    wav("a.wav")
    wav("b.wav")
    table = raven("a.txt", PLACED, "9|11|a.wav|9|orca")
    assert spans(load_dataset(table).annotations) == [("a.wav", 9, 10, "orca")]


def test_files_that_the_times_run_through_count_as_annotated(wav, raven):
    for name in "abcd":
        wav(f"{name}.wav")
    table = raven("t.txt", PLACED, "0|10|a.wav|0|orca", "20|30|c.wav|0|orca")
    rows = load_dataset(table, LabelOptions(fully_annotated=True)).annotations
    assert rows[rows["implied"]]["file"].tolist() == ["b.wav"]


@pytest.mark.parametrize("times", ["3|4", "13|14"])
def test_without_offsets_times_restart_or_run_on(wav, raven, spans, times):
    wav("a.wav")
    wav("b.wav")
    table = raven("t.txt", "Begin File|Species", "1|2|a.wav|x", f"{times}|b.wav|x")
    assert spans(load_dataset(table).annotations) == [("a.wav", 1, 2, "x"), ("b.wav", 3, 4, "x")]


def test_times_that_fit_both_readings_are_refused(wav, raven):
    wav("a.wav", 5)
    wav("b.wav", 20)
    with pytest.raises(StenellaError, match="File Offset"):
        load_dataset(raven("t.txt", "Begin File|Species", "1|2|a.wav|x", "7|8|b.wav|x"))


def test_a_written_table_reads_back_to_the_sample_over_a_thousand_files(tmp_path, wav):
    rng, rate = np.random.default_rng(0), 44_100
    files, rows, origin_s = [], [], 0.0
    for i in range(1000):
        frames, count = int(rng.integers(50, 3000)), rng.integers(3)
        path = wav(f"{i % 2}/{i // 2:03}.wav", frames / rate, sample_rate=rate)
        files.append({"path": path, "duration_s": frames / rate, "sample_rate": rate})
        for _ in range(count):
            first, last = np.sort(rng.choice(frames + 1, 2, replace=False))
            rows.append((i, str(path), first / rate, last / rate, origin_s + first / rate))
        origin_s += frames / rate if count else 0
    written = pd.DataFrame(rows, columns=["file_id", "path", "start_s", "end_s", "running_s"])
    selections = written.drop(columns="path").assign(channel=1, low_hz=0, high_hz=100)
    write_raven(selections.assign(label="=orca\tcalf"), pd.DataFrame(files), tmp_path / "t.txt")

    table = pd.read_csv(tmp_path / "t.txt", sep="\t")
    np.testing.assert_allclose(table["Begin Time (s)"], table["running_s"], rtol=0, atol=1e-8)
    assert set(table["label"]) == {"'=orca calf"}
    read = load_dataset(tmp_path / "t.txt").annotations
    assert read["path"].tolist() == written["path"].tolist()
    assert set(read["label"]) == {"=orca calf"}
    for column in ("start_s", "end_s"):
        assert ((read[column] - written[column]).abs() * read["sample_rate"]).max() < 0.01


def test_no_selections_make_a_header_alone(tmp_path):
    selections = pd.DataFrame(
        columns=["file_id", "channel", "start_s", "end_s", "low_hz", "high_hz", "label"]
    )
    files = pd.DataFrame(columns=["path", "duration_s", "sample_rate"])
    write_raven(selections, files, tmp_path / "t.txt")
    assert read_raven(tmp_path / "t.txt", Labeller(LabelOptions())) == []


def test_every_real_table_reads(real_data):
    for path in (real_data / "formats" / "raven").iterdir():
        expected = pd.read_csv(path, sep="\t", index_col=False).drop_duplicates("Selection")
        rows = read_raven(path, Labeller(LabelOptions(table_labels={"*": "x"})))
        assert [row.annotation.end_s for row in rows] == pytest.approx(
            list(expected["End Time (s)"])
        )


def test_the_reviewed_humpback_tables(real_data):
    dataset = load_dataset(real_data / "humpback", REVIEWED)
    # Counted in the tables themselves, which list each selection for two views.
    counts = dataset.annotations["label"].value_counts().to_dict()
    assert (counts, len(dataset.left_out)) == ({"humpback": 593, "background": 174}, 11)
    assert dataset.annotations["group"].nunique() == 5
