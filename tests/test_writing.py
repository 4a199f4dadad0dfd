import csv
import json
from pathlib import PurePath

import pandas as pd
import pytest

from stenella.writing import replacing, write_csv, write_json, write_text


def test_text_that_a_spreadsheet_would_run_is_written_as_text(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", "-1", "orca", "a=b"]
    write_csv(pd.DataFrame({"label": cells, "level": -3.5}), tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = ["'=1+1", "'@SUM(A1)", "'+cmd|x", "'-2+3", "-1", "orca", "a=b"]
    assert [row["label"] for row in rows] == expected
    assert {row["level"] for row in rows} == {"-3.5"}


def test_a_failed_write_leaves_the_old_file_and_no_scraps(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(OSError, match="disk full"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError("disk full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result.txt", "old")]


def test_every_writer_spells_a_stray_byte_the_same_way(tmp_path):
    name, escaped = "caf\udce9 é.wav", r"caf\udce9 é.wav"
    write_text(name, tmp_path / "a.txt")
    write_json({name: [name]}, tmp_path / "a.json")
    write_csv(
        pd.DataFrame({"file": [name, PurePath(name), None]}, dtype=object), tmp_path / "a.csv"
    )
    assert (tmp_path / "a.txt").read_text("utf-8") == escaped
    assert json.loads((tmp_path / "a.json").read_text("utf-8")) == {escaped: [escaped]}
    assert pd.read_csv(tmp_path / "a.csv")["file"].dropna().tolist() == [escaped] * 2


def test_json_never_holds_nan(tmp_path):
    with pytest.raises(ValueError, match="JSON"):
        write_json({"score": float("nan")}, tmp_path / "metrics.json")
