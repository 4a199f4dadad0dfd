from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from stenella.report.scan.site_series import site_series


def series_of(bins, *, latitude=np.nan, longitude=np.nan, zone="", bin="hour"):
    """`bins` are (bin_start, minutes recorded, minutes positive)."""
    presence = pd.DataFrame(bins, columns=["bin_start", "minutes_recorded", "minutes_positive"])
    place = {"site": "bay", "latitude": latitude, "longitude": longitude, "timezone": zone}
    result = SimpleNamespace(
        presence=presence.assign(site="bay", recorder="a", label="any", noise_db=-60.0),
        recorders=pd.DataFrame([place]),
        summary={"options": {"bin": bin, "timezone": None}},
    )
    return list(site_series(result))


def test_an_hour_without_effort_is_missing_and_a_silent_one_is_zero():
    (series,) = series_of([("2025-06-01T03:00:00Z", 60, 15), ("2025-06-02T05:00:00Z", 10, 0)])
    expected = np.full((24, 2), np.nan)
    expected[3, 0], expected[5, 1] = 0.25, 0
    np.testing.assert_array_equal(series.day_by_hour("any"), np.repeat(expected, 4, axis=0))


def test_an_hour_lands_on_the_local_day_and_half_hour():
    (series,) = series_of([("2025-06-01T20:00:00Z", 60, 60)], zone="Asia/Kolkata")
    assert series.days.astype(int).astype("datetime64[D]").astype(str).tolist() == ["2025-06-02"]
    hours = np.flatnonzero(series.day_by_hour("any") == 1) / 4
    assert hours.tolist() == [1.5, 1.75, 2, 2.25]


@pytest.mark.parametrize(
    ("suffix", "longitude", "zone", "clock"),
    [
        ("Z", np.nan, "", "UTC"),
        ("Z", -122, "", "UTC-08:00"),
        ("Z", 25, "UTC", "UTC+02:00"),
        ("Z", -122, "Europe/Paris", "UTC-08:00"),
        ("Z", -3, "Europe/Madrid", "UTC+01:00"),
        ("Z", -172, "Pacific/Apia", "UTC+13:00"),
        ("", -122, "", "recorder's clock"),
    ],
)
def test_local_time_is_the_sites_standard_time_and_is_never_guessed(suffix, longitude, zone, clock):
    bins = [(f"2025-06-01T00:00:00{suffix}", 60, 0)]
    (series,) = series_of(bins, latitude=10, longitude=longitude, zone=zone)
    assert series.clock == clock
    assert np.isfinite(series.sun_hours()).all() == (suffix == "Z" and not np.isnan(longitude))


def test_the_sun_keeps_almanac_times_at_greenwich_and_never_sets_in_an_arctic_summer():
    bins = [("2025-06-21T10:00:00Z", 60, 0)]
    (greenwich,) = series_of(bins, latitude=51.48, longitude=0)
    assert greenwich.sun_hours().ravel() == pytest.approx([3 + 43 / 60, 20 + 21 / 60], abs=0.05)
    (svalbard,) = series_of(bins, latitude=78, longitude=15)
    assert np.isnan(svalbard.sun_hours()).all()


def test_a_days_share_weighs_its_hours_by_their_effort():
    bins = [("2025-06-01T01:00:00", 10, 10), ("2025-06-01T23:00:00", 30, 0)]
    (series,) = series_of([*bins, ("2025-06-04T00:00:00", 60, 0)])
    np.testing.assert_array_equal(series.steps("any")[1], [0.25, np.nan, np.nan, 0])


def test_months_keep_their_own_lengths():
    bins = [("2025-01-01T00:00:00Z", 100, 50), ("2025-03-01T00:00:00Z", 100, 10)]
    (series,) = series_of(bins, latitude=0, longitude=-120, bin="month")
    edges, shares = series.steps("any")
    assert (np.diff(edges).tolist(), series.clock) == ([31, 28, 31], "UTC")
    np.testing.assert_array_equal(shares, [0.5, np.nan, 0.1])


def test_a_reset_clock_gets_a_plot_of_its_own():
    found = series_of([("1970-01-01T00:00:00Z", 60, 0), ("2025-06-01T00:00:00Z", 60, 0)])
    assert [len(series.days) for series in found] == [1, 1]
