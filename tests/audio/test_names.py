import csv
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stenella.audio.start_times.names import time_in_name
from stenella.errors import StenellaError


@pytest.mark.parametrize(
    ("stem", "time", "rest"),
    [
        ("AMAR173.4.20190916T061248Z", "2019-09-16T06:12:48+00:00", "AMAR173.4"),
        ("ICLISTEN1266_20230313T024000.084Z", "2023-03-13T02:40:00.084000+00:00", "ICLISTEN1266"),
        ("PAM_20171108_094819_000", "2017-11-08T09:48:19", "PAM"),
        ("S4A03895_20190522_000000", "2019-05-22T00:00:00", "S4A03895"),
        ("NRS08-140523-001620", "2014-05-23T00:16:20", "NRS08"),
        ("CINMS03J_sitJ_080801_203300.d100.x", "2008-08-01T20:33:00", "CINMS03J_sitJ_d100.x"),
        ("67416073.210610033655", "2021-06-10T03:36:55", "67416073"),
        ("a_2021-03-04_12-30-00+0530_b", "2021-03-04T12:30:00+05:30", "a_b"),
        ("a_20210304_123000_UTC-5", "2021-03-04T12:30:00-05:00", "a"),
        ("a_20210304_123000-0001", "2021-03-04T12:30:00", "a_0001"),
        ("a_20210304_123000.5-0001", "2021-03-04T12:30:00.500000", "a_0001"),
        ("20210304_123000Zebra", "2021-03-04T12:30:00", "Zebra"),
        ("20210304_123000_AMAR", "2021-03-04T12:30:00", "AMAR"),
        ("a_20210304_1230", "2021-03-04T12:30:00", "a"),
        ("a_20211231_240000", "2022-01-01T00:00:00", "a"),
        ("a_20210304T120000_20210304T130000", "2021-03-04T12:00:00", "a"),
        ("SM010203_140331_053200", "2014-03-31T05:32:00", "SM010203"),
        ("PAM_21.03.04_12.30.05", "2021-03-04T12:30:05", "PAM"),
        ("PAM_21.03.04-12.30", "2021-03-04T12:30:00", "PAM"),
        ("PAM_2021.03.04_12.30", "2021-03-04T12:30:00", "PAM"),
        ("PAM_21063_123005", "2021-03-04T12:30:05", "PAM"),
        ("PAM_21.063-12.30.05", "2021-03-04T12:30:05", "PAM"),
        ("123005_20210304_site", "2021-03-04T12:30:05", "site"),
    ],
)
def test_known_names_give_their_time_and_recorder(stem, time, rest):
    found = time_in_name(stem)
    assert (found.time.isoformat(), found.rest) == (time, rest)


@pytest.mark.parametrize(
    "stem",
    [
        "61025001",
        "5B07C752",
        "20210304",
        "a_20210230_120000",
        "a_20210304_250000",
        "a_20210304_126000",
        "120210304_120000",
        "clip_210304120000",
        "2021-03-04 01-02-03 PM",
        "2021-03-04_12-30-99",
        "a_2359-01022015",
        "a_21366_120000",
    ],
)
def test_a_name_that_only_looks_like_a_time_gives_none(stem):
    assert time_in_name(stem) == (None, stem)


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2049, 1, 1)),
    st.sampled_from(
        ["%d%m%y_%H%M%S", "%Y.%j.%H%M%S", "%b %d %Y (%I-%M-%S %p)", "%m-%d-%Y+%Hh%M%S"]
    ),
)
def test_a_time_format_is_found_anywhere_and_outranks_known_patterns(time, pattern):
    time = time.replace(microsecond=0)
    assert time_in_name(f"st7_{time:{pattern}}_1", time_format=pattern) == (time, "st7_1")


@pytest.mark.parametrize("pattern", ["", "%H%M%S", "%Y%m%d%I", "%Y%m%d%Q", "%Y%m%d%m", "%Y%m%d%"])
def test_a_time_format_that_cannot_give_a_sure_date_is_refused(pattern):
    with pytest.raises(StenellaError, match="Cannot use `time_format`"):
        time_in_name("a", time_format=pattern)


@given(st.lists(st.sampled_from([*"_-.TZ+ ٣", "20", "2020", "0229", "24", "0000", "99", "UTC"])))
def test_any_name_gives_a_plausible_time_or_none(pieces):
    time = time_in_name("".join(pieces), time_format="%y%j").time
    assert time is None or 1950 <= time.year <= 2100


def test_the_published_names_give_their_published_times(real_data):
    table = real_data / "formats" / "recorder_names" / "FileNameParsingFixtures.csv"
    for row in csv.DictReader(table.read_text("utf-8-sig").splitlines()):
        stem, text = Path(row["Filename"]).stem, row["ExpectedDateTime"]
        # Eight hexadecimal digits are a time only with an AudioMoth's header.
        known = text and len(stem) != 8
        expected = (
            datetime.fromisoformat(text.replace("01T24", "02T00") + row["ExpectedTzOffset"])
            if known
            else None
        )
        assert time_in_name(stem).time == expected, stem
