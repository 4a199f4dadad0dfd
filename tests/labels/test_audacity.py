import numpy as np
import pandas as pd
import pytest

from stenella import StenellaError
from stenella.formats.audacity import write_audacity
from stenella.labels import LabelOptions, load_dataset
from stenella.labels.readers.audacity import read_audacity


def test_points_frequencies_and_decimal_commas(tmp_path, wav, text, spans):
    wav("a.wav")
    text("a.txt", "1,5\t2,5\tfin whale", "\\\t15,0\t-1,0", "4\t4\torca", "5\t6")
    dataset = load_dataset(tmp_path)
    assert spans(dataset.annotations) == [("a.wav", 1.5, 2.5, "fin whale"), ("a.wav", 4, 4, "orca")]
    np.testing.assert_equal(dataset.annotations[["low_hz", "high_hz"]].values[0], [15, np.nan])
    assert len(dataset.left_out) == 1


def test_an_empty_track_is_background_when_fully_annotated(tmp_path, wav, text, spans):
    wav("a.wav")
    text("a.txt")
    rows = load_dataset(tmp_path, LabelOptions(fully_annotated=True)).annotations
    assert spans(rows) == [("a.wav", 0, 10, "background")]


def test_a_bad_line_is_named(text):
    with pytest.raises(StenellaError, match=r"a\.txt, row 3"):
        read_audacity(text("a.txt", "1\t2\tx", "\\\t1\t2", "three\t4\tx"))


def test_a_track_with_a_bad_first_line_is_not_passed_over(tmp_path, wav, text):
    wav("site/a.wav")
    text("site/a.txt", "My labels", "1\t2\torca")
    with pytest.raises(StenellaError, match=r"a\.txt, row 1"):
        load_dataset(tmp_path)


def test_writing(tmp_path):
    rows = {"start_s": [1, 3], "end_s": [2.5, 3], "label": ["a\nb", "é"], "low_hz": [20, None]}
    write_audacity(pd.DataFrame(rows), tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_bytes().decode() == (
        "1.000000\t2.500000\ta b\n\\\t20.000000\t-1.000000\n3.000000\t3.000000\té\n"
    )


def test_every_real_track_reads(real_data):
    for path in (real_data / "formats" / "audacity").iterdir():
        lines = path.read_text(encoding="utf-8").splitlines()
        labels = [line.split("\t")[2] for line in lines if line[0] != "\\"]
        assert [row.label for row in read_audacity(path)] == labels
