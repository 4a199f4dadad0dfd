from datetime import UTC, datetime, timedelta, timezone

import pytest

from stenella import StenellaError
from stenella.survey.deployments import Deployment, read_deployments


def test_a_spreadsheet_export_reads_like_the_clean_table(tmp_path, text):
    clean = text(
        "clean.csv",
        "path,site,start,end,latitude,longitude,timezone",
        "a/b,North,2024-03-01T10:30,2024-03-20,-34.125,18.5,UTC+2",
        "c,South,2024-03-02T00:00Z,,,,",
    )
    saved = text(
        "saved.csv",
        "\ufeffMoorings 2024;;;;;;\r",
        "Path;Site;Start;End;Latitude;Longitude;Time zone\r",
        "a\\b;North;01/03/2024 10:30;20/03/2024;-34,125;18,5;utc+2\r",
        ";;;;;;\r",
        "c;South;2 Mar 2024 00:00 UTC;;;;\r",
    )
    first, second = read_deployments(clean)
    assert [first, second] == read_deployments(saved)
    assert (first.start, first.end) == (datetime(2024, 3, 1, 10, 30), datetime(2024, 3, 21))
    assert (first.latitude, first.timezone.utcoffset(None)) == (-34.125, timedelta(hours=2))
    assert second == Deployment(tmp_path / "c", "South", datetime(2024, 3, 2, tzinfo=UTC))


@pytest.mark.parametrize(
    ("written", "recording", "covered"),
    [
        ("a", "a/deep/x.wav", True),
        ("a", "ab/x.wav", False),
        (".", "x.wav", True),
        ("a/x.wav", "a/x.wav", True),
        ("a/5441.*.wav", "a/5441.240301.WAV", True),
        ("a/5441.*.wav", "a/5442.240301.wav", False),
        ("bay [2024]", "bay [2024]/x.wav", True),
    ],
)
def test_a_path_is_a_folder_a_file_or_a_pattern(tmp_path, text, written, recording, covered):
    (deployment,) = read_deployments(text("d.csv", "path,site", f"{written},North"))
    assert deployment.covers(tmp_path / recording) is covered


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,,,,,", "site is empty"),
        ("a,x,01/02/2024,,,", "day or the month first"),
        ("a,x,2024-02-02,2024-02-01,,", "not after the start"),
        ("a,x,,,95,", "latitude is 95"),
        ("a,x,,,,Mars", "Unknown time zone"),
    ],
)
def test_a_bad_row_is_named(text, row, message):
    with pytest.raises(StenellaError, match=rf"d\.csv, row 2: .*{message}"):
        read_deployments(text("d.csv", "path,site,start,end,latitude,timezone", row))


@pytest.mark.parametrize(
    ("columns", "zone"),
    [
        ("deployed,recovered", None),
        ("Deployment date,Retrieval date", None),
        ("Start (UTC),End (UTC)", UTC),
        ("start_time_utc,end_time_utc", UTC),
        ("Start (UTC-3),End (UTC-3)", timezone(timedelta(hours=-3))),
    ],
)
def test_times_in_the_water_are_read_under_other_names_in_their_titles_zone(text, columns, zone):
    table = text("d.csv", f"path,site,{columns},timezone", "a,A,2024-03-01 10:30,2024-03-20,UTC+2")
    (row,) = read_deployments(table)
    assert row.start == datetime(2024, 3, 1, 10, 30, tzinfo=zone)
    assert row.end == datetime(2024, 3, 21, tzinfo=zone)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("wet,dry", "'wet', 'dry', but no column start or end"),
        ("start,hauled", "'hauled', but no column end"),
        ("Start (EST),End (EST)", "no column start or end"),
        ("Start (UTC),Start (local)", "could each be the start"),
    ],
)
def test_dates_that_may_bound_the_time_in_the_water_are_never_passed_over(text, columns, message):
    with pytest.raises(StenellaError, match=message):
        read_deployments(text("d.csv", f"path,site,{columns}", "a,A,1 Mar 2024,2024-03-20"))
