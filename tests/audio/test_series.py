"""What names show when they are judged together. No audio is needed."""

from datetime import date
from pathlib import Path

import pytest

from stenella.audio import Recording
from stenella.audio.series.folders import place_folders
from stenella.audio.series.together import read_together
from stenella.audio.start_times.origin import find_origin

T = ["20240613_120000", "20240613_121000", "20240613_122000", "20240613_123000"]


def read(stems, tags="", **options):
    """Each stem is a file of 20 s."""
    paths = [Path("nowhere", f"{stem}.wav") for stem in stems]
    origins = [find_origin(path, {}, tags, None, time_format=None) for path in paths]
    recordings = [
        Recording(p, 100, 1, 2000, **o._asdict()) for p, o in zip(paths, origins, strict=True)
    ]
    return read_together(recordings, **options)


def times(reading, pattern):
    return [
        one.start_time and format(one.start_time, pattern) for one in reading.recordings.values()
    ]


def recorders(reading):
    return sorted({one.recorder for one in reading.recordings.values()})


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ("130624 140624 150624", "240613 240614 240615"),
        ("300624 010724", "240630 240701"),
        ("061324 061424", "240613 240614"),
        ("13062024 01072024", "240613 240701"),
        ("13-06-2024 14-06-2024", "240613 240614"),
        ("13.06.24 14.06.24", "240613 240614"),
        ("24.06.13 24.06.14", "240613 240614"),
        ("140523 140524 140601", "140523 140524 140601"),
        ("080801 090315 120704", "080801 090315 120704"),
        ("991130 991201", "991130 991201"),
        ("140523", "140523"),
    ],
)
def test_the_order_of_a_date_is_that_which_fits_the_series(dates, expected):
    reading = read([f"a_{each}_120000" for each in dates.split()])
    assert times(reading, "%y%m%d") == expected.split()
    assert not reading.doubts and recorders(reading) == ["a"]


@pytest.mark.parametrize("dates", ["010624 020624", "01062024", "100524 150623"])
def test_an_order_that_the_series_leaves_open_is_a_doubt(dates):
    (doubt,) = read([f"a_{each}_120000" for each in dates.split()]).doubts
    assert "`time_format`" in doubt


@pytest.mark.parametrize(
    ("stems", "expected"),
    [
        ([f"a_{T[0]}-02", f"a_{T[0]}-03"], ["12:00:20", "12:00:40"]),
        ([f"a_{T[0]}-00", f"a_{T[0]}-01"], ["12:00:00", "12:00:20"]),
        ([f"a_{T[0]}", f"a_{T[0]}_001"], ["12:00:00", "12:00:20"]),
        ([f"a_{T[0]}Z-01", f"a_{T[0]}Z-02"], ["12:00:00+0000", "12:00:20+0000"]),
        ([f"a_{T[n]}-0{n + 1}" for n in range(3)], ["12:00:00", "12:10:00", "12:20:00"]),
        (
            [f"a_{T[n]}-0{4 + n // 2}" for n in (0, 1, 2)],
            ["16:00:00+0000", "16:10:00+0000", "17:20:00+0000"],
        ),
        ([f"a_{T[n]}_part{n + 1}" for n in range(3)], ["12:00:00", "12:10:00", "12:20:00"]),
        ([f"a_{T[0]}_ch{n}" for n in (1, 2, 3)], ["12:00:00"] * 3),
        ([f"{T[0]}_{n}" for n in (1, 2)], ["12:00:00"] * 2),
        ([f"{T[0]}_{n}" for n in (5678, 5679)], ["12:00:00"] * 2),
        ([f"a_2024-06-13_12-00-0{n}" for n in (1, 2, 3)], ["12:00:01", "12:00:02", "12:00:03"]),
    ],
)
def test_piece_numbers_are_told_from_zones_channels_and_serials(stems, expected):
    reading = read(stems)
    assert times(reading, "%H:%M:%S%z") == expected and not reading.doubts


def test_day_first_pieces():
    reading = read([f"a_{day}0624_120000-0{n}" for day in (13, 14) for n in (1, 2)])
    assert times(reading, "%y%m%d %S%z") == ["240613 00", "240613 20", "240614 00", "240614 20"]


def test_numbered_pieces_with_their_parents_header_follow_each_other():
    tags = f"Recorded at 12:00:00 13/06/2024 (UTC) by AudioMoth {'A1' * 8}"
    assert times(read(["out000", "out001", "out002"], tags), "%S") == ["00", "20", "40"]


def test_numbers_that_could_be_pieces_or_channels_are_a_doubt_until_the_format_is_given():
    stems = [f"a_{T[0]}_{n}" for n in (1, 2, 3)]
    assert "`time_format`" in read(stems).doubts[0]
    settled = read(stems, time_format="%Y%m%d_%H%M%S")
    assert not settled.doubts and len(recorders(settled)) == 3


@pytest.mark.parametrize(
    ("rests", "expected"),
    [
        ("a_4.4V a_4.3V a_4.4V a_4.2V", "a"),
        ("a_4.4V a_4.4V", "a"),
        ("a_4412mV_21.5C a_4400mV_-1.5C", "a"),
        ("a_bat87_T12.5 a_bat86_T12.1", "a"),
        ("a_0001 a_0002 a_0003", "a"),
        ("rec0007 rec0008", "rec"),
        ("a_0007 a_0031 a_0090", "a"),
        ("a_B4.4 a_B4.3 a_B4.2", "a_B"),
        ("a_[-39.53_131.27] a_[-39.54_131.26]", "a"),
        ("HYD1 HYD2 HYD1 HYD2", "HYD1 HYD2"),
        ("5678 5678 5679 5679", "5678 5679"),
        ("AMAR173.4 AMAR200.4", "AMAR173.4 AMAR200.4"),
        ("7_4.4V 7_4.3V 9_4.3V 9_4.2V", "7 9"),
    ],
)
def test_measurements_and_counters_make_no_new_recorder(rests, expected):
    stems = [f"{rest}_{time}" for rest, time in zip(rests.split(), T, strict=False)]
    assert recorders(read(stems)) == expected.split()


def test_recorders_that_run_at_once_stay_two():
    assert recorders(read([f"{T[0]}-5678", f"{T[0]}-5679"])) == ["5678", "5679"]
    stems = [f"{T[n]}_{gain}dB_4.{4 - n}V" for n in range(3) for gain in (2, 12)]
    assert recorders(read(stems)) == ["12dB", "2dB"]


@pytest.mark.parametrize(
    ("days", "reset"),
    [
        ("19700101 19700102 19700210 20240613", 3),
        ("19700101", 1),
        ("20000101", 1),
        ("20000105 20240613", 1),
        ("20150101 20240613", 1),
        ("19991130 20000101", 0),
        ("20240101 20250613", 0),
        ("20160101 20200101 20240101", 0),
        ("19700815", 0),
        ("19991231 20000101", 0),
    ],
)
def test_only_a_stretch_that_begins_like_an_unset_clock_is_reset(days, reset):
    found = times(read([f"a_{day}_000012" for day in days.split()]), "%Y")
    assert [time is None for time in found] == [n < reset for n in range(len(found))]


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        ("reef/20240613 reef/2024-06-14 reef/15.06.2024 reef/day3", "reef"),
        ("reef/2024/06/13", "reef"),
        ("reef/2024/June reef/2024-07 reef/Aug2024", "reef"),
        ("reef/202406", "reef"),
        ("2024-06-13/north 2024-06-14/north 2024-06-14/south", "north south"),
        ("a/reef_20240613 a/reef_20240614", "a/reef"),
        ("a/north_20240613 a/south_20240613", "a/north_20240613 a/south_20240613"),
        ("a/05 a/06", "a/05 a/06"),
        ("a/2024 a/2031", "a/2024 a/2031"),
        ("a/Jun13 a/14-June a/06_June", "a"),
        ("a/MAR01 a/MAR02", "a/MAR01 a/MAR02"),
        ("a/May a/Tay", "a/May a/Tay"),
        ("a/67416073 a/5678", "a/5678 a/67416073"),
    ],
)
def test_folders_named_for_dates_are_no_sites(folders, expected):
    places = place_folders({Path(folder): [date(2024, 6, 13)] for folder in folders.split()})
    assert sorted({place.as_posix() for place in places.values()}) == expected.split()
