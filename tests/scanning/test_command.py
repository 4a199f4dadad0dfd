import pandas as pd
import pytest

import stenella
from stenella import StenellaError
from stenella.simulation import SPECIES, write_deployment


def test_the_built_in_detector_finds_a_simulated_visit(tmp_path):
    truth = write_deployment(tmp_path / "sea", species=SPECIES[:1], file_s=15)
    encounters = stenella.scan(tmp_path / "sea", tmp_path / "out", report=False).encounters
    assert encounters["label"].tolist() == ["dolphin"]
    for edge in ("start_time", "end_time"):
        assert abs(pd.Timestamp(encounters[edge][0]) - truth[edge][0]).total_seconds() <= 5


def test_one_bad_file_is_listed_and_the_rest_are_scanned(cli, record, model_file, tmp_path):
    good = record("A_01062025-0600.wav", 30, low=range(30))
    good.with_name("bad.wav").write_text("not audio")
    timing = ["--time-format", "%d%m%Y-%H%M", "--timezone", "UTC+2"]
    done = cli("scan", good.parent, "-o", tmp_path / "out", "--model", model_file, *timing)
    assert done.returncode == 1
    assert "1 encounter: 1 low" in done.stdout and "bad.wav: not audio" in done.stderr
    encounters = pd.read_csv(tmp_path / "out" / "encounters.csv")
    assert encounters["start_time"].tolist() == ["2025-06-01T04:00:00Z"]
    assert cli("export", tmp_path / "out", "-o", tmp_path / "clips", "--limit", 2).returncode == 0
    assert len(list((tmp_path / "clips").glob("*.wav"))) == 2


def test_a_file_that_is_not_audio_gets_one_line_and_no_output(cli, tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    done = cli("scan", tmp_path / "notes.wav", "-o", tmp_path / "out")
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1 and "notes.wav: not audio" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("threshold", 70, "`threshold`"),
        ("threshold", float("nan"), "`threshold`"),
        ("gap_minutes", -1, "`gap_minutes`"),
        ("rule", "majority", "`rule`"),
        ("bin", "30s", "`bin`"),
        ("bin", "0", "`bin`"),
        ("sample", 5, "`sample`"),
        ("skip_start_s", -1, "`skip_start_s`"),
        ("false_rate", 0, "`false_rate`"),
        ("export", "xlsx", "`export`"),
        ("workers", 0, "`workers`"),
        ("timezone", "Atlantis", "time zone"),
        ("paths", "nowhere", "no such file"),
        ("paths", [], "No recordings"),
    ],
)
def test_a_bad_option_is_refused_before_any_work(record, scan, tmp_path, option, value, message):
    record("a.wav", 1)
    with pytest.raises(StenellaError, match=message):
        scan(**{option: value})
    assert not (tmp_path / "out").exists()
