import pytest

from stenella import StenellaError
from stenella.cli.label_options import label_options
from stenella.formats.table import MAX_TABLE_MB
from stenella.labels import LabelOptions, load_dataset


def test_sub_folders_are_labels_and_a_manifest_among_them_is_not_used(tmp_path, wav, text, spans):
    wav("orca/2019/a.wav", 2)
    wav("Background/b.wav", 3, channels=2)
    wav("loose.wav")
    text("orca/bad.wav", "x")
    text("m.csv", "file,label,start,end", "loose.wav,seal,0,1")
    dataset = load_dataset(tmp_path)
    assert spans(dataset.annotations) == [
        ("Background/b.wav", 0, 3, "background"),
        ("orca/2019/a.wav", 0, 2, "orca"),
    ]
    assert [file for file, _ in dataset.failures] == ["orca/bad.wav"]
    assert set(dataset.recordings) == set(dataset.annotations["path"])
    assert "loose.wav" in dataset.notes[0]
    assert "Only channel 1" in dataset.notes[1]


def test_several_flat_folders_are_labels_with_groups_of_their_own(tmp_path, wav):
    wav("orca/a.wav")
    wav("seal/a.wav")
    folders = [tmp_path / "orca", tmp_path / "seal", tmp_path / "seal"]
    rows = load_dataset(folders, LabelOptions(label_map={"SEAL": "background"})).annotations
    assert rows["label"].tolist() == ["orca", "background"]
    assert rows["group"].is_unique


def test_tables_can_lie_apart_from_their_recordings(tmp_path, wav, raven, spans):
    wav("audio/site/a.wav")
    wav("audio/site/b.wav")
    raven("tables/a.txt", "Species", "1|2|orca")
    dataset = load_dataset([tmp_path / "audio", tmp_path / "tables"])
    assert spans(dataset.annotations) == [("site/a.wav", 1, 2, "orca")]
    assert "site/b.wav" in dataset.notes[0]


def test_a_scans_own_detections_are_not_taken_for_labels(tmp_path, wav, text, raven):
    wav("orca/a.wav")
    raven("out/selections.txt", "Begin File|label", "1|2|a.wav|dolphin")
    text("out/detections.csv", "file")
    assert load_dataset(tmp_path).annotations["label"].tolist() == ["orca"]


def test_unannotated_time_is_background_only_if_fully_annotated(tmp_path, wav, raven, spans):
    for name in ("a", "quiet", "unseen"):
        wav(f"{name}.wav")
    raven("a.txt", "Species", "1|3|orca", "2|4|orca", "5|6|unknown", "8|8|orca")
    raven("quiet.txt", "Species")
    assert set(load_dataset(tmp_path).annotations["label"]) == {"orca"}
    rows = load_dataset(tmp_path, LabelOptions(fully_annotated=True)).annotations
    assert spans(rows[rows["implied"]]) == [
        *(("a.wav", *span, "background") for span in [(0, 1), (4, 5), (6, 7), (9, 10)]),
        ("quiet.wav", 0, 10, "background"),
    ]


def test_a_broken_table_fails_alone_but_never_becomes_background(tmp_path, wav, raven, spans):
    for name in ("a", "background/b"):
        wav(f"{name}.wav")
    raven("a.txt", "Species", "1|2|orca")
    raven("background/b.txt", "Species", "1|x|orca")
    dataset = load_dataset(tmp_path)
    assert spans(dataset.annotations) == [("a.wav", 1, 2, "orca")]
    assert [file for file, _ in dataset.failures] == ["background/b.txt"]
    with pytest.raises(StenellaError, match=r"b\.txt, row 2"):
        load_dataset(tmp_path, LabelOptions(fully_annotated=True))


def test_a_file_with_a_misplaced_call_gives_no_implied_background(wav, raven, spans):
    wav("a.wav")
    table = raven("a.txt", "Species", "1|2|orca", "50|51|orca")
    dataset = load_dataset(table, LabelOptions(fully_annotated=True))
    assert spans(dataset.annotations) == [("a.wav", 1, 2, "orca")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["b.txt", "season.selections.txt"])
def test_a_table_that_is_not_utf8_is_refused_by_name(tmp_path, wav, raven, name, encoding):
    wav("a.wav")
    wav("b.wav")
    raven("a.txt", "Species", "1|2|orca")
    table = raven(name, "Begin File|Species", "1|2|b.wav|béluga")
    table.write_text(table.read_text("utf-8"), encoding)
    ((file, message),) = load_dataset(tmp_path).failures
    assert file == name and "not UTF-8" in message
    for source, complete in [(table, False), (tmp_path, True)]:
        with pytest.raises(StenellaError, match=f"{name} is not UTF-8"):
            load_dataset(source, LabelOptions(fully_annotated=complete))


def test_other_text_that_is_not_utf8_gets_a_note(tmp_path, wav):
    wav("orca/a.wav")
    (tmp_path / "orca/README.txt").write_text("Baie des bélugas", "cp1252")
    dataset = load_dataset(tmp_path)
    assert dataset.annotations["label"].tolist() == ["orca"] and not dataset.failures
    assert "not UTF-8 text: README.txt" in dataset.notes[0]
    with pytest.raises(StenellaError, match=r"No labels in .* not UTF-8 text: README\.txt"):
        load_dataset(tmp_path / "orca")


def test_a_text_file_too_large_for_a_table_is_passed_over(tmp_path, wav, text):
    wav("orca/a.wav")
    with text("orca/a.accel.csv", "unix time,x,y,z", "1,0,0,1\n").open("ab") as log:
        log.truncate(MAX_TABLE_MB * 1_000_000 + 1)
    assert load_dataset(tmp_path).annotations["label"].tolist() == ["orca"]


def test_paths_without_labels_get_one_line(tmp_path, wav, text):
    with pytest.raises(StenellaError, match="No recordings"):
        load_dataset(tmp_path)
    for source, message in [
        (tmp_path / "gone", "No such file"),
        (wav("a.wav"), "No labels"),
        (tmp_path, "sub-folder for each label"),
        (text("book.xlsx", "PK"), "CSV UTF-8"),
    ]:
        with pytest.raises(StenellaError, match=message):
            load_dataset(source)


def test_pairs_on_the_command_line():
    options = label_options(label_map=["n = background", "a=b=orca"], table_labels=["*.txt=skip"])
    assert options.label_map == {"n": "background", "a=b": "orca"}
    assert options.table_labels == {"*.txt": "skip"}
    for bad in (["n"], ["n="], ["n=a", "n=b"]):
        with pytest.raises(StenellaError, match="--map"):
            label_options(label_map=bad)


def test_annotations_name_their_table_and_row(tmp_path, wav, text):
    wav("a.wav")
    table = text("m.csv", "file,label,start_s,end_s", "", "a.wav,orca,0,2", "a.wav,seal,2,3")
    rows = load_dataset(table, LabelOptions(fully_annotated=True)).annotations
    assert rows["source"].tolist() == [str(table), str(table), ""]
    assert rows["source_row"].fillna(0).tolist() == [3, 4, 0]


def test_a_recorders_day_folders_are_no_labels(tmp_path, wav):
    wav("20240613/a.wav")
    wav("20240614/a.wav")
    with pytest.raises(StenellaError, match="No labels in"):
        load_dataset(tmp_path)
