"""Sites, zones, overlaps and the time in the water."""

import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import stenella
from stenella import StenellaError
from stenella.model.builtins import choose_detectors
from stenella.scanning.engine.estimate import estimate_scan_s
from stenella.survey.survey import survey_recordings

# Midnight, and the moments at which New York's clocks go forward and back.
MOMENTS = [datetime(2025, *when, tzinfo=UTC) for when in ((1, 1, 0), (3, 9, 7), (11, 2, 6))]
FILES = st.tuples(st.integers(-150, 150), st.integers(1, 100), st.sampled_from([4000, 8000]))


@settings(max_examples=15)
@given(
    moment=st.sampled_from(MOMENTS),
    zone=st.sampled_from(["UTC", "America/New_York", "Asia/Kathmandu"]),
    files=st.lists(FILES, min_size=1, max_size=5, unique_by=lambda file: file[0]),
    water=st.tuples(st.integers(-200, 0), st.integers(1, 300)),
    skip_s=st.sampled_from([0, 3]),
    minutes=st.sampled_from([1, 60, 1440]),
)
def test_effort_is_the_audio_in_the_water(model, sea, moment, zone, files, water, skip_s, minutes):
    deployed = set(range(*(int(moment.timestamp()) + edge for edge in water)))
    heard = {"low": set(), "high": set(), "any": set()}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for offset_s, seconds, rate in files:
            clock = (moment + timedelta(seconds=offset_s)).astimezone(ZoneInfo(zone))
            samples = sea(seconds, rate=rate, low=range(seconds * (offset_s % 3 > 0)))
            soundfile.write(folder / f"A_{clock:%Y%m%d_%H%M%S}.wav", samples, rate)
            start = int(clock.replace(fold=0).timestamp())  # a repeated hour is read as its first
            for label in heard if rate == 8000 else ("low", "any"):
                heard[label] |= deployed & set(range(start + skip_s, start + seconds))
        start, end = ((moment + timedelta(seconds=edge)).isoformat() for edge in water)
        table = folder / "deployments.csv"
        table.write_text(f"path,site,start,end,timezone\n.,Reef,{start},{end},{zone}\n")
        result = stenella.scan(
            folder,
            folder / "out",
            model=model,
            deployments=table,
            skip_start_s=skip_s,
            bin=minutes,
            report=False,
        )
    expected = {}
    for label, seconds in heard.items():
        for second in seconds:
            bin_start = datetime.fromtimestamp(second - second % (60 * minutes), UTC)
            key = (f"{bin_start:%Y-%m-%dT%H:%M:%SZ}", label)
            expected[key] = expected.get(key, 0) + 1 / 60
    presence = result.presence.set_index(["bin_start", "label"])
    assert presence["minutes_recorded"].to_dict() == pytest.approx(expected, abs=1e-5)
    assert (presence["minutes_positive"] <= presence["minutes_recorded"]).all()
    assert result.files["effort_s"].sum() == len(heard["any"])
    assert {
        int(datetime.fromisoformat(t).timestamp()) for t in result.detections["start_time"]
    } <= deployed


@pytest.fixture
def table(tmp_path):
    def write(*lines):
        path = tmp_path / "deployments.csv"
        path.write_text("\n".join(["path,site,start,end,timezone", *lines]))
        return path

    return write


def test_a_recorder_that_moves_within_a_file_has_an_encounter_at_each_site(record, scan, table):
    record("A_20250601_060000.wav", 120, low=range(120))
    record("A_20250602_060000.wav", 10, low=range(10))
    moves = table(
        "audio,North,2025-06-01 06:00:10,2025-06-01 06:00:50,UTC+2",
        "audio,South,2025-06-01 06:01:00,2025-06-01 07:00:00,UTC+2",
    )
    result = scan(deployments=moves)
    assert result.encounters[["site", "start_time", "end_time"]].to_numpy().tolist() == [
        ["North", "2025-06-01T04:00:10Z", "2025-06-01T04:00:50Z"],
        ["South", "2025-06-01T04:01:00Z", "2025-06-01T04:02:00Z"],
    ]
    assert result.files["seconds_scanned"].tolist() == [100, 0]
    assert result.files["message"].tolist() == ["20 s out of the water", "out of the water"]


def test_folders_of_one_site_are_one_recorder_unless_they_ran_at_once(record, scan, table):
    # The folders bear the months in which their cards were formatted, which are no dates of theirs.
    record("jan/A_20250531T235940Z.wav", 20, low=range(20))
    record("feb/A_20250601T000000Z.wav", 20, seed=2, low=range(20))
    assert scan(deployments=table("audio,Reef,,,")).encounters["windows"].tolist() == [38]
    record("spare/A_20250601T000000Z.wav", 20, seed=1)
    recorders = scan(deployments=table("audio,Reef,,,")).recorders["recorder"]
    assert recorders.tolist() == ["feb/A", "jan/A", "spare/A"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["audio,North,,,", "audio,South,,,"], "row 3: puts A_.* at South while .*row 2"),
        (["audio,North,2025-06-01T00:00Z,,"], "row 2: its times have a zone"),
        (["elsewhere,North,,,"], "no row's path leads to these recordings"),
    ],
)
def test_a_table_that_cannot_place_a_file_is_refused(record, scan, table, lines, message):
    record("A_20250601_060000.wav", 1)
    with pytest.raises(StenellaError, match=message):
        scan(deployments=table(*lines))


def test_overlapping_files_count_once(record, scan):
    record("A_20250601T060000Z.wav", 40, low=range(40))
    record("A_20250601T060030Z.wav", 30, low=range(30))
    result = scan()
    assert result.files["effort_s"].tolist() == [40, 20]
    assert "10 s overlap" in result.files["message"][1]
    assert result.encounters["windows"].tolist() == [59]
    assert set(result.presence["minutes_positive"]) == {0, 1}


def test_a_survey_reports_cycle_gaps_overlaps_rates_and_bad_files(record, tmp_path, model):
    for time in ("0000", "1000", "2000", "2003", "5000"):
        path = record(f"A_20250601T06{time}Z.wav", 6, rate=4000 if time == "5000" else 8000)
    path.with_name("empty.wav").touch()
    survey = survey_recordings(tmp_path / "audio")
    [recorder] = survey.recorders.to_dict("records")
    assert (recorder["on_s"], recorder["period_s"], recorder["files"]) == (6, 600, 5)
    assert (recorder["sample_rates"], recorder["gaps"], recorder["overlaps"]) == ("4000 8000", 1, 1)
    assert survey.gaps[["kind", "start_time", "duration_s"]].to_numpy().tolist() == [
        ["overlap", "2025-06-01T06:20:03Z", 3],
        ["gap", "2025-06-01T06:20:09Z", 1791],
    ]
    assert survey.files["status"].tolist() == ["ok"] * 5 + ["failed"]
    assert estimate_scan_s(survey, choose_detectors(model)) > 0
