import shutil
import struct
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stenella.audio import find_recordings, open_recording, parse_zone
from stenella.audio.start_times.headers import audiomoth_stamp, guano_stamp
from stenella.errors import StenellaError

SERIAL = "24A04F085FDF2799"
COMMENT = "Recorded at 12:00:00 03/04/2021 ({}) by AudioMoth " + SERIAL + " at medium gain."
NAME = "5678.210403140000"


def log(start):
    return f"""<ST>
    <CFG ID="4" FTYPE="wav"><SRC ID="3" /><SUFFIX> wav </SUFFIX></CFG>
    <CFG ID="12" FTYPE="wav"><SUFFIX> dwv </SUFFIX></CFG>
    <PROC_EVENT ID="12"><WavFileHandler SamplingStartTimeUTC="2021-04-03T01:02:03"/></PROC_EVENT>
    <PROC_EVENT ID="4"><WavFileHandler SamplingStartTimeUTC="{start}"/></PROC_EVENT>
    </ST>""".encode()


def origin(path, **options):
    recording = open_recording(path, **options)
    time = recording.start_time
    return time and time.isoformat(), recording.time_source, recording.recorder


def test_sources_are_trusted_in_order(save, wav_bytes):
    path = save(f"{NAME}.wav", wav_bytes())
    assert origin(path) == ("2021-04-03T14:00:00", "file_name", "5678")
    comment = COMMENT.format("UTC-3:30")
    save(path.name, wav_bytes(comment=comment))
    assert origin(path) == ("2021-04-03T15:30:00+00:00", "audiomoth_comment", SERIAL)
    guano = "GUANO|Version: 1.0\nSerial: S4U1\nTimestamp: 2021-04-03 12:00:01-4:00\n"
    save(path.name, wav_bytes(comment=comment, guano=guano))
    assert origin(path) == ("2021-04-03T16:00:01+00:00", "guano", "S4U1")
    save(f"{NAME}.log.xml", log("2021-04-03T12:00:02"))
    assert origin(path, timezone="UTC+9") == ("2021-04-03T12:00:02+00:00", "soundtrap_log", "S4U1")


def test_a_clock_without_a_zone_borrows_one_only_from_the_same_clock(save, wav_bytes):
    data = wav_bytes(guano="Timestamp:2021-04-03T12:00:00")
    assert origin(save("20210403_120000+0200.wav", data))[0] == "2021-04-03T10:00:00+00:00"
    assert origin(save("20210403_100000Z.wav", data))[0] == "2021-04-03T12:00:00"


def test_a_hexadecimal_name_is_a_time_only_with_an_audiomoth_header(save, wav_bytes):
    assert origin(save("5B07DEA0.WAV", wav_bytes()), timezone="UTC") == (None, "none", "5B07DEA0")
    path = save("5B07DEA0.WAV", wav_bytes(artist=f"AudioMoth {SERIAL}"))
    assert origin(path) == ("2018-05-25T10:00:00+00:00", "file_name", SERIAL)


@pytest.mark.parametrize(
    "text", ["3/04/2021 12:05:00 p.m.", "4/3/2021 12:05:00 PM", "03.04.2021 12:05:00"]
)
def test_an_old_logs_date_is_settled_by_the_file_name(save, wav_bytes, text):
    for stem in (NAME, "renamed"):
        save(f"{stem}.log.xml", log(text))
    assert origin(save(f"{NAME}.wav", wav_bytes()))[0] == "2021-04-03T12:05:00+00:00"
    renamed = open_recording(save("renamed.wav", wav_bytes()))
    assert renamed.start_time is None and "no clear start time" in renamed.time_note


@pytest.mark.parametrize("text", ["2021-04-03 12:05:00 GMT", "2021-04-03 14:05:00 GMT+02:00"])
def test_a_log_in_capitals_is_read(save, wav_bytes, text):
    save(f"{NAME}.log.xml", log(text).upper())
    assert origin(save(f"{NAME}.wav", wav_bytes()))[0] == "2021-04-03T12:05:00+00:00"


def with_chunk(data, name, body):
    return data[:36] + name + struct.pack("<I", len(body)) + body + data[36:]


def test_a_broadcast_wav_gives_the_time_that_its_name_does_not(save, wav_bytes):
    data = with_chunk(wav_bytes(), b"bext", bytes(320) + b"2021:04:0312-05-00" + bytes(264))
    assert origin(save("take.wav", data)) == ("2021-04-03T12:05:00", "bext", "take")
    assert origin(save(f"{NAME}.wav", data))[1] == "file_name"
    assert origin(save("unset.wav", with_chunk(wav_bytes(), b"bext", bytes(602))))[0] is None


def test_an_rtsys_is_named_by_its_serial(save, wav_bytes):
    data = with_chunk(wav_bytes(), b"conf", bytes(72) + b"SDA14_2003001".ljust(40, b"\0"))
    path = save("channelA_2021-04-03_12-05-00.wav", data)
    assert origin(path) == ("2021-04-03T12:05:00", "file_name", "SDA14_2003001")


def test_a_log_with_entities_is_not_expanded(save, wav_bytes):
    save(f"{NAME}.log.xml", b'<!DOCTYPE ST [<!ENTITY t "2021-04-03T12:00:02">]>' + log("&t;"))
    assert origin(save(f"{NAME}.wav", wav_bytes()))[1] == "file_name"


def test_a_log_cut_anywhere_gives_the_audios_time_or_none(save, wav_bytes):
    path, text = save("a.wav", wav_bytes()), log("2021-04-03T12:00:02")
    times = set()
    for length in range(len(text)):
        save("a.log.xml", text[:length])
        times.add(origin(path)[0])
    assert times == {None, "2021-04-03T12:00:02+00:00"}


def test_mangled_logs_and_tags_never_crash(save, wav_bytes):
    rng = np.random.default_rng(0)
    header = wav_bytes(comment=COMMENT.format("UTC"), guano="Timestamp: 2021-04-03T12:00:00Z")
    sources = set()
    for _ in range(300):
        for name, data, first in [
            ("a.log.xml", log("4/13/2021 1:05:00"), 0),
            ("a.wav", header, 56),
        ]:
            mangled = np.frombuffer(data, np.uint8).copy()
            mangled[rng.integers(first, len(data), 3)] = rng.choice(list(b"019<&:/\0\xff"), 3)
            path = save(name, mangled.tobytes())
        try:
            sources.add(origin(path)[1])
        except StenellaError:
            sources.add("refused")
    assert {"soundtrap_log", "guano", "audiomoth_comment"} <= sources


@given(st.datetimes(datetime(1970, 1, 1), datetime(2099, 1, 1)), st.integers(-12, 14))
def test_stamps_read_back_in_any_zone(clock, hours):
    clock = clock.replace(microsecond=0)
    moth = audiomoth_stamp(f"Recorded at {clock:%H:%M:%S %d/%m/%Y} (UTC{hours:+}) by").time
    guano = guano_stamp(f"Timestamp: {clock.isoformat()}{hours:+03}:00\r\n".encode()).time
    for time in (moth, guano):
        assert (time.replace(tzinfo=None), time.utcoffset()) == (clock, timedelta(hours=hours))


@pytest.mark.parametrize(
    ("stem", "utc", "note"),
    [
        ("20210701_120000", "2021-07-01T11:00", ""),
        ("20210101_120000", "2021-01-01T12:00", ""),
        ("20210701_120000Z", "2021-07-01T12:00", ""),
        ("20211031_013000", "2021-10-31T00:30", "comes twice"),
        ("20210328_013000", "2021-03-28T01:30", "does not exist"),
    ],
)
def test_a_named_zone_follows_daylight_saving_and_flags_doubt(save, wav_bytes, stem, utc, note):
    recording = open_recording(save(f"{stem}.wav", wav_bytes()), timezone="europe/london")
    assert recording.start_time.isoformat() == f"{utc}:00+00:00"
    assert note in recording.time_note and bool(note) == bool(recording.time_note)


@pytest.mark.parametrize(
    ("text", "hours"), [("utc", 0), ("+2", 2), ("UTC-03:30", -3.5), ("+0545", 5.75), ("GMT+1", 1)]
)
def test_offsets_count_east_as_positive(text, hours):
    assert parse_zone(text).utcoffset(None) == timedelta(hours=hours)


@pytest.mark.parametrize("text", ["", "Mars/Olympus", "UTC+15", "+2:75", "../UTC", "Europe", "CET"])
def test_an_unknown_or_ambiguous_zone_is_refused(text):
    with pytest.raises(StenellaError, match="time zone"):
        parse_zone(text)


def test_real_soundtrap_files_get_their_logs_times_even_when_renamed(real_data, tmp_path):
    for path in (real_data / "soundtrap").iterdir():
        shutil.copyfile(path, tmp_path / path.name.replace(".21061003", ".21061005"))
    expected = [
        (f"2021-06-10T03:{time}+00:00", "soundtrap_log", "67416073")
        for time in ("36:54", "41:54", "46:55")
    ]
    for folder in (real_data / "soundtrap", tmp_path):
        assert [origin(path) for path in find_recordings(folder)] == expected


def test_no_watkins_clip_gets_a_time_or_is_called_damaged(real_data):
    recordings = map(open_recording, find_recordings(real_data / "watkins"))
    assert {(recording.start_time, recording.damage) for recording in recordings} == {(None, "")}
