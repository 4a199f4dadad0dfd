"""Ordinary ways to name, cut, copy and store recordings, which must give true times and places."""

import errno
import os
import shutil
import struct
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import soundfile

import stenella
from stenella import StenellaError
from stenella.audio import open_recording
from stenella.labels import LabelOptions, load_dataset
from stenella.reviewing.session import ReviewSession
from stenella.scanning.clock import clock_times
from stenella.survey.survey import survey_recordings
from stenella.web.responses import overview

NOON = datetime(2024, 6, 13, 12)
RATE = 8000


def stamp(seconds, pattern="%Y%m%d_%H%M%S"):
    return format(NOON + timedelta(seconds=seconds), pattern)


def rows(table, *columns):
    return list(table[list(columns)].itertuples(index=False, name=None))


def notes(result):
    return "\n".join(result.summary["notes"])


@pytest.fixture
def calls(record):
    """Writes a recording with a beep in each second, in noise of its own."""
    seeds = count(100)

    def write(name, seconds=20):
        return record(name, seconds, seed=next(seeds), low=range(seconds))

    return write


@pytest.mark.parametrize("folder", ["%Y%m%d", "%Y/%m/%d", "%Y-%m/%d", "%y%m%d", "%b/reef_%Y-%m-%d"])
def test_day_folders(calls, scan, folder):
    for seconds in (43_160, 43_180, 43_200, 43_220):
        calls(f"reef/{stamp(seconds, folder)}/A_{stamp(seconds)}.wav")
    assert rows(scan().encounters, "site", "recorder", "start_time", "end_time") == [
        ("reef", "A", "2024-06-13T23:59:20", "2024-06-14T00:00:40")
    ]


def test_dated_folders_that_ran_at_once_are_two_recorders(calls, scan):
    for folder in ("2024-06-01", "2024-06-02"):
        calls(f"reef/{folder}/{stamp(0)}.wav")
    assert scan().files["effort_s"].tolist() == [20, 20]


def test_battery_in_name(calls, scan):
    for n, volts in enumerate((4.4, 4.4, 4.3, 4.4, 4.3, 4.2)):
        calls(f"{stamp(120 * n, '%Y%m%dT%H%M%S')}_1234567890123_2.0dB_{volts}V_ver4.00.wav")
    result = scan()
    assert rows(result.recorders, "recorder", "on_s", "period_s") == [
        ("1234567890123_2.0dB_ver4.00", 20, 120)
    ]
    assert len(result.encounters) == 1


def test_drifting_names_and_day_folders_do_not_leak_across_groups(calls, tmp_path):
    for n, label in enumerate(["orca", "seal", "orca"]):
        calls(f"{label}/{stamp(120 * n)}_77_{4.4 - n / 10:.1f}V.wav", 2)
        calls(f"{label}/2024-06-20/take {'abc'[n]}.wav", 2)
    found = load_dataset(tmp_path / "audio").annotations
    assert set(rows(found, "group", "date")) == {
        ("77 2024-06-13", "2024-06-13"),
        ("2024-06-20", "2024-06-20"),
    }


@pytest.mark.parametrize(("zone", "hour"), [("UTC", 12), ("UTC+2", 10)])
def test_split_by_editor(sea, scan, tmp_path, zone, hour):
    (tmp_path / "audio").mkdir()
    for n in range(3):
        with soundfile.SoundFile(tmp_path / "audio" / f"{stamp(20 * n)}.wav", "w", RATE, 1) as file:
            file.comment = f"Recorded at 12:00:00 13/06/2024 ({zone}) by AudioMoth {'A1' * 8}."
            file.write(sea(20, seed=n, low=range(20 * (n == 2))))
    result = scan()
    assert result.files["effort_s"].sum() == 60 and "timed by their names" in notes(result)
    assert result.encounters["start_time"].tolist() == [f"2024-06-13T{hour}:00:40Z"]


def test_day_first(calls, scan, tmp_path):
    for day in range(3):
        calls(f"orca/reef_{stamp(day * 86_400, '%d%m%y_%H%M%S')}.wav", 10)
    days = ["2024-06-13", "2024-06-14", "2024-06-15"]
    result = scan(gap_minutes=15)
    assert result.encounters["start_time"].tolist() == [f"{day}T12:00:00" for day in days]
    assert "day first" in notes(result)
    assert load_dataset(tmp_path / "audio").annotations["date"].tolist() == days


def test_dates_that_fit_two_orders_ask_for_the_format(calls, scan):
    for day in (1, 2, 3):
        calls(f"reef_0{day}0624_120000.wav", 2)
    with pytest.raises(StenellaError, match=r"1 June 2024 or 6 January 2024.*`time_format`"):
        scan()
    assert scan(time_format="%d%m%y_%H%M%S").files["start_time"][2] == "2024-06-03T12:00:00"


def test_labelled_dates_that_fit_two_orders_are_blank_but_still_make_groups(calls, tmp_path):
    for name in ("orca/r_01062024_120000", "seal/r_01062024_130000", "seal/r_02062024_120000"):
        calls(f"{name}.wav", 2)
    dataset = stenella.inspect(tmp_path / "audio").dataset
    assert dataset.annotations["group"].factorize()[0].tolist() == [0, 0, 1]
    assert set(dataset.annotations["date"]) == {""} and "`time_format`" in dataset.notes[0]


@pytest.mark.parametrize("ending", ["-{:02}", "-{}", "_{:03}", "_part{}"])
def test_piece_numbers(calls, scan, ending):
    for piece in (1, 2, 3):
        calls(f"reef_{stamp(0)}{ending.format(piece)}.wav")
    result = scan()
    assert result.files["start_time"].tolist() == [f"2024-06-13T12:00:{s:02}" for s in (0, 20, 40)]
    assert rows(result.encounters, "recorder", "duration_s") == [("reef", 60)]


def test_copied_folder(calls, record, scan):
    folder = calls(f"mooring/A_{stamp(0)}.wav", 60).parent
    record(f"mooring/A_{stamp(600)}.wav", np.zeros(RATE))
    (folder / "broken.wav").write_text("not audio")
    shutil.copytree(folder, folder.with_name("mooring - Copy"))
    result = scan()
    assert result.files["effort_s"].sum() == 60 and len(result.encounters) == 1
    assert set(result.files["site"]) == {"mooring"} and "copies" in notes(result)


def test_a_copy_that_was_interrupted_counts_once(calls, scan):
    calls(f"mooring/A_{stamp(0)}.wav")
    last = calls(f"mooring/A_{stamp(600)}.wav")
    os.truncate(shutil.copytree(last.parent, last.parents[1] / "backup") / last.name, 100_000)
    assert rows(scan().files, "site", "effort_s") == [("mooring", 20)] * 2


def test_a_copy_counts_once_under_any_name_and_in_any_format(calls, scan):
    path = calls(f"mooring/A_{stamp(0)}.wav")
    samples, _ = soundfile.read(path, dtype="int16")
    soundfile.write(path.with_suffix(".flac"), samples, RATE)
    soundfile.write(path.parents[1] / "x.aiff", samples, RATE)
    shutil.copy(path, path.parents[1] / "best.wav")
    shutil.copy(path, path.with_stem(f"{path.stem}-1"))
    assert scan().files["path"].tolist() == [str(path)]


def test_the_copy_in_the_deployments_table_is_kept(calls, scan, text):
    path = calls(f"a/A_{stamp(0)}.wav")
    shutil.copytree(path.parent, path.parents[1] / "card one")
    table = text("deployments.csv", "path,site", "audio/card one,Reef")
    assert scan(deployments=table).files["site"].tolist() == ["Reef"]


def test_files_that_differ_by_one_call_are_no_copies(record, scan):
    record(f"north/A_{stamp(0)}.wav", 60)
    record(f"south/A_{stamp(0)}.wav", 60, low=[11])
    assert scan().files["effort_s"].tolist() == [60, 60]


def test_a_stuck_recorder_counts_and_ordinary_folders_cost_no_reads(record, reads, tmp_path):
    for n in range(3):
        record(f"stuck/A_{stamp(600 * n)}.wav", 5)
        for site, suffix in enumerate(["wav", "wav", "flac", "flac"]):
            record(f"{suffix}/site {site}/A_{stamp(600 * n)}.{suffix}", 5, seed=[1, n, site])

    surveys = [survey_recordings(tmp_path / "audio" / name) for name in ("stuck", "wav", "flac")]
    assert [len(survey.files) for survey in surveys] == [3, 6, 6] and not reads
    assert ["stuck" in " ".join(survey.notes) for survey in surveys] == [True, False, False]


@pytest.mark.parametrize("reset", ["19700101_000012", "20000101_000012"])
def test_clock_reset(calls, scan, reset):
    for name in (stamp(0), stamp(600), stamp(1200), reset):
        calls(f"A_{name}.wav", 10)
    result = scan()
    assert result.files["time_source"].tolist() == ["clock_reset", *["file_name"] * 3]
    assert "was reset" in result.files["message"][0] and "was reset" in notes(result)
    assert set(result.presence["bin_start"].dropna()) == {"2024-06-13T12:00:00"}
    assert "no start time" not in notes(result)


def test_a_deployment_vouches_for_a_date_that_looks_reset(calls, scan, text):
    calls("A_20000101_000000.wav", 2)
    table = text("deployments.csv", "path,site,start,end", "audio,Reef,1999-12-01,2000-03-01")
    assert scan(deployments=table).files["start_time"].tolist() == ["2000-01-01T00:00:00"]


def write_harp(path, parts, starts_s, version=1):
    """An x.wav with one raw file for each of `parts`."""
    raws = [(part * 32_767).astype("<i2").tobytes() for part in parts]
    extra = bytes(4 * (version == 2))
    head = bytes([version]) + bytes(35) + struct.pack("<H", len(raws)) + bytes(18) + extra
    place = 44 + len(head) + len(raws) * (32 + len(extra)) + 8
    for raw, start_s in zip(raws, starts_s, strict=True):
        year, *rest = (NOON + timedelta(seconds=start_s)).timetuple()[:6]
        head += struct.pack("<6BH4I8x", year - 2000, *rest, 0, place, len(raw), 1, RATE) + extra
        place += len(raw)
    fmt = struct.pack("<HHIIHH", 1, 1, RATE, 2 * RATE, 2, 16)
    chunks = {b"fmt ": fmt, b"harp": head, b"data": b"".join(raws)}
    body = b"".join(name + struct.pack("<I", len(data)) + data for name, data in chunks.items())
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body) + 4) + b"WAVE" + body)
    return chunks


@pytest.fixture(params=[1, 2])
def harp(request, sea, tmp_path):
    """20 s in each of three hours, each as two raw files, with beeps in the last hour."""
    parts = [sea(10, seed=n, low=range(10 * (n > 3))) for n in range(6)]
    path = tmp_path / "audio" / "SITE01_240613_120000.x.wav"
    return path, write_harp(path, parts, [0, 10, 3600, 3610, 7200, 7210], request.param)


def test_harp(harp, scan):
    result = scan()
    assert rows(result.encounters, "start_time", "end_time", "windows") == [
        ("2024-06-13T14:00:00", "2024-06-13T14:00:20", 19)
    ]
    assert result.detections["start_s"].min() == 40  # the window across the pause does not count
    assert rows(result.recorders, "on_s", "period_s", "gaps") == [(20, 3600, 0)]
    presence = result.presence.query("label == 'low'")
    assert (60 * presence["minutes_recorded"]).round().tolist() == [20, 20, 20]
    assert (presence["minutes_positive"] > 0).tolist() == [False, False, True]
    times = [f"2024-06-13T{time}" for time in ("12:00:05", "13:00:00", "14:00:05")]
    assert clock_times(result, [0, 0, 0], [5, 20, 45]).tolist() == times
    (shown,) = overview(ReviewSession(result, "me"))["encounters"]
    assert (shown["from_s"] % 86_400, shown["to_s"] % 86_400) == (14 * 3600, 14 * 3600 + 20)
    assert [open_recording(harp[0]).time_at(s).isoformat() for s in (5, 20, 45)] == times


def test_a_harp_recovered_within_a_file(harp, scan, text):
    table = text("deployments.csv", "path,site,start,end", "audio,Reef,,2024-06-13 13:00:05")
    assert scan(deployments=table).files["effort_s"].tolist() == [25]


def test_a_flac_that_kept_its_harp_header(harp):
    path, chunks = harp
    flac = path.with_suffix(".flac")
    soundfile.write(flac, *soundfile.read(path, dtype="int16"))
    kept = [b"riff" + n + struct.pack("<I", len(chunks[n])) + chunks[n] for n in (b"fmt ", b"harp")]
    blocks = b"".join(b"\2" + len(block).to_bytes(3, "big") + block for block in kept)
    data = flac.read_bytes()
    flac.write_bytes(data[:42] + blocks + data[42:])
    assert open_recording(flac).time_at(45) == datetime(2024, 6, 13, 14, 0, 5)


def test_a_real_harp_file(real_data):
    recording = open_recording(next((real_data / "formats" / "harp").iterdir()))
    assert recording.start_time == datetime(2013, 6, 17, 9, 48, 35, 500_000)
    assert (recording.time_source, recording.sample_rate) == ("harp_header", 200_000)


def test_exported_clips_carry_their_own_time(harp, scan, tmp_path):
    folder = tmp_path / "clips"
    clips = stenella.export(scan(timezone="UTC+2"), folder, pad_s=1.5)
    starts_s = [max(0, second - 1.5) for second in range(19)]  # padding stops at the pause
    expected = [f"2024-06-13T12:00:{start_s:06.3f}Z" for start_s in starts_s]
    again = scan("again", folder)
    assert again.files["start_time"].tolist() == expected
    assert set(again.files["recorder"]) == {"SITE01_x"}
    assert again.files["effort_s"].sum() == pytest.approx(20)
    bare = folder / clips["file"][5]
    soundfile.write(bare, np.ones(RATE), RATE)
    assert open_recording(bare).start_time.isoformat() == "2024-06-13T12:00:03.500000+00:00"


def test_a_site_whose_files_all_failed_appears(calls, record, scan, text):
    calls(f"reef/A_{stamp(0)}.wav")
    record(f"dead/A_{stamp(0)}.wav", np.zeros(5 * RATE))
    text(f"audio/flooded/20240613/A_{stamp(0)}.wav", "not audio")
    result = scan(report=True)
    hours = dict(rows(result.recorders, "site", "hours"))
    assert hours == {"dead": 0, "flooded": 0, "reef": pytest.approx(20 / 3600, abs=1e-6)}
    assert "all their files failed (dead, flooded): 2" in notes(result)
    assert set(result.presence["site"]) == {"reef"}
    page = (result.folder / "report.html").read_text(encoding="utf-8")
    assert all(f'<td class="path">{site}</td>' in page for site in hours)
    assert "nan" not in page.split("<th>Site</th>")[1].split("</table>")[0]
    assert len(stenella.load_scan(result.folder).recorders) == 3


@pytest.mark.parametrize("name", ["noise", "Ambient", "negatives", "boat_noise", "not_dolphin"])
def test_noise_folder(wav, tmp_path, name):
    wav("dolphin/a.wav")
    wav(f"{name}/b.wav")
    wav("north_atlantic_right_whale/c.wav")
    dataset = stenella.inspect(tmp_path).dataset
    labels = dict(rows(dataset.annotations, "file", "label"))
    assert [file for file in labels if labels[file] == "background"] == [f"{name}/b.wav"]
    assert f"Read as background: {name!r}" in dataset.notes[0]
    mapped = load_dataset(tmp_path, LabelOptions(label_map={name: name}))
    assert name in set(mapped.annotations["label"])


def test_an_unreadable_folder_fails_alone(calls, scan, monkeypatch, tmp_path):
    calls(f"reef/A_{stamp(0)}.wav")
    locked, scandir = calls(f"locked/A_{stamp(0)}.wav").parent, os.scandir

    def refuse(folder):
        if folder in (locked, str(locked)):
            raise PermissionError(errno.EACCES, "Permission denied", str(folder))
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refuse)
    result = scan()
    assert rows(result.files, "site", "status", "message") == [
        ("locked", "failed", "a folder that cannot be read (Permission denied)"),
        ("reef", "ok", ""),
    ]
    ((name, cause),) = load_dataset(tmp_path / "audio").failures
    assert name == "locked" and "Permission denied" in cause


def test_a_full_disk_during_export_is_one_error_and_leaves_nothing(calls, scan, monkeypatch):
    calls("a.wav")
    result, room, write_bytes = scan(), count(2, -1), Path.write_bytes

    def write(path, data):
        if next(room) <= 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", write)
    with pytest.raises(StenellaError, match="No space left on device"):
        stenella.export(result, result.folder / "clips")
    assert not any((result.folder / "clips").iterdir())


@pytest.mark.skipif(os.name == "nt", reason="long paths need a system setting")
def test_very_long_names_and_paths_are_scanned_and_exported(calls, scan, tmp_path):
    path = calls("a.wav")
    folder = path.parent.joinpath(*["deep" * 50] * (6 if os.uname().sysname == "Linux" else 1))
    folder.mkdir(parents=True)
    path.rename(folder / f"{'n' * 251}.wav")
    result = scan(export="audacity")
    assert result.files["status"].tolist() == ["ok"]
    assert len(stenella.export(result, tmp_path / "clips", limit=2)) == 2


def test_a_drive_that_cannot_resolve_paths(calls, scan, monkeypatch, tmp_path):
    calls(f"orca/A_{stamp(0)}.wav")
    realpath = os.path.realpath

    def virtual(path, *, strict=False):
        if strict:
            raise OSError(errno.EINVAL, "Incorrect function", str(path))
        return realpath(path)

    monkeypatch.setattr(os.path, "realpath", virtual)
    assert len(scan().encounters) == 1
    assert len(load_dataset(tmp_path / "audio").annotations) == 1
