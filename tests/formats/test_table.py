from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pytest

from stenella import StenellaError
from stenella.formats.dates import read_dates
from stenella.formats.table import MAX_TABLE_MB, read_table
from stenella.writing import write_csv


@pytest.mark.parametrize(
    "content",
    [
        "file,start_s\na b.wav,1.5\nc.wav,1234.25\n",
        "\ufeffFile;Start (s)\r\na b.wav;1,5\r\n;\r\nc.wav;1.234,25\r\n;\r\n",
        "sep=;\nSurvey, 2024\n\nFILE ;START_S ;\na b.wav;1,500;\nc.wav;1234,25;",
        "file;start_s\na b.wav;1,5\nc.wav;1\u00a0234,25",
        "start_s\tfile\r15e-1\ta b.wav\r1234.25\tc.wav",
        '"file", "start_s"\n"a b.wav", "1.5"\n  \n"c.wav", "1,234.25"',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, content):
    table = read_table(text("t.csv", content), ["file"])
    assert table.texts(table.find("file")) == ["a b.wav", "c.wav"]
    assert table.numbers(table.find("start_s")) == [1.5, 1234.25]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('file,x\na,1\n\nb,"1,234"', r"t\.csv, row 4: x is '1,234'.*decimal or thousands"),
        ("file;x\na;0,5\nb;1.234", "row 3.*decimal or thousands"),
        ("title\nfile,x\na,#REF!", "row 3.*not a number"),
        ("file,x\na,1e999", "row 2.*not a number"),
        ("file,x\na,1,5", "row 2: more cells"),
        ('file,x\n"a,1\nb,2', "row 2: check the quotation marks"),
        ("file,x,X\na,1,2", "row 2: two columns"),
        ("name,x\na,1", "no header row with 'file'"),
        ("", "empty"),
    ],
)
def test_an_unclear_table_is_refused_with_its_row(text, content, message):
    with pytest.raises(StenellaError, match=message):
        read_table(text("t.csv", content), ["file"]).numbers("x")


def test_a_lone_quotation_mark_in_a_tabbed_table_swallows_no_row(text):
    table = read_table(text("t.txt", "file\tnote", 'a\t"faint', 'b\tloud"'), ["file"])
    assert table.texts("file") == ["a", "b"]


def test_other_encodings_and_huge_files_are_refused(tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes("file\né".encode("cp1252"))
    with pytest.raises(StenellaError, match="UTF-8"):
        read_table(path, ["file"])
    with path.open("wb") as file:
        file.truncate(MAX_TABLE_MB * 1_000_000 + 1)
    with pytest.raises(StenellaError, match="100 MB"):
        read_table(path, ["file"])


def test_text_guarded_against_spreadsheets_reads_back(tmp_path):
    names = ["=1+1", "-a.wav", "@home", "'quoted'", "NA", "007"]
    write_csv(pd.DataFrame({"file": names}), tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv", ["file"]).texts("file") == names


def dates(text, *cells):
    return read_dates(read_table(text("t.csv", "when;x", *cells), ["when"]), "when")[0]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-02-01", date(2024, 2, 1)),
        ("2024/02/01", date(2024, 2, 1)),
        ("20240201", date(2024, 2, 1)),
        ("01.02.2024", date(2024, 2, 1)),
        ("1 Feb 2024", date(2024, 2, 1)),
        ("1/31/2024 12:05 AM", datetime(2024, 1, 31, 0, 5)),
        ("31-01-2024 00:00", datetime(2024, 1, 31)),
        ("2024-02-01T10:30:15.5Z", datetime(2024, 2, 1, 10, 30, 15, 500_000, UTC)),
        ("20240201T103000Z", datetime(2024, 2, 1, 10, 30, tzinfo=UTC)),
        ("2024-02-01 10:30 UTC+2", datetime(2024, 2, 1, 8, 30, tzinfo=UTC)),
        ("2024-02-01 10:30-03:30", datetime(2024, 2, 1, 15, tzinfo=timezone(timedelta(hours=1)))),
    ],
)
def test_date_spellings(text, cell, expected):
    assert dates(text, cell) == [expected]


def test_one_clear_date_settles_the_order_of_the_others(text):
    assert dates(text, "01/02/2024", "13/02/2024")[0] == date(2024, 2, 1)
    assert dates(text, "01/02/2024", "02/13/2024")[0] == date(2024, 1, 2)


@pytest.mark.parametrize(
    "cell",
    ["01/02/2024", "01/02/24", "45323", "Feb 2024", "10:30", "2024-13-01", "2024-02-01 10:30 EST"],
)
def test_an_unclear_date_is_never_guessed(text, cell):
    with pytest.raises(StenellaError, match=r"row 2: when is .*write it as"):
        dates(text, cell)
