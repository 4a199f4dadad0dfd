"""A scan's presence as a series in local time for each site, with NaN where there was no effort."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
from astral import Observer, sun

from stenella._typing import Floats
from stenella.analysis.bins import bin_starts, parse_bin
from stenella.audio import parse_zone
from stenella.scanning import ScanResult
from stenella.survey.times import parse_times

DAY_S = 86_400
_SLOT_S = 900  # every zone lies a whole number of these from UTC
_FEW_DAYS = 3  # up to here the time series keeps the scan's bins
_LONG_PAUSE_S = 366 * DAY_S  # a reset clock must not squeeze a season into a sliver
_NEAR_SUN_H = 2.5


@dataclass(frozen=True, eq=False)
class SiteSeries:
    """`rows` are the site's rows of presence.csv, with `time_s`, their start in the file's clock.

    Local time is `offset_s` later. That is None if the clock's zone is not known.
    """

    site: str
    rows: pd.DataFrame
    bin_minutes: int
    offset_s: float | None
    position: Observer | None

    @property
    def clock(self) -> str:
        """The name of local time."""
        return "recorder's clock" if self.offset_s is None else str(self._zone)

    @property
    def within_days(self) -> bool:
        """Whether the bins tell the time of day."""
        return 0 < self.bin_minutes <= 720

    @property
    def days(self) -> Floats:
        """Each local day that the bins touch, counted from 1970."""
        first_s = self.rows["time_s"].min() + self._shift_s
        last_s = self.rows["time_s"].max() + self._shift_s + max(0, 60 * self.bin_minutes - 1)
        return np.arange(first_s // DAY_S, last_s // DAY_S + 1)

    @property
    def daily(self) -> bool:
        """Whether `steps` are days, and not the scan's bins."""
        return self.within_days and len(self.days) > _FEW_DAYS

    def day_by_hour(self, label: str) -> Floats:
        """The positive share of the recorded minutes, (quarters of an hour, `days`)."""
        minutes = 60 if 60 % self.bin_minutes == 0 else self.bin_minutes
        rows = self.rows[self.rows["label"] == label]
        shares = _shares(rows, bin_starts(rows["time_s"].to_numpy(), minutes))
        slots_s = np.arange(_SLOT_S / 2, DAY_S, _SLOT_S)[:, None] + DAY_S * self.days
        found = shares.reindex(bin_starts(slots_s.ravel() - self._shift_s, minutes))
        return found.to_numpy().reshape(slots_s.shape)

    def steps(self, label: str) -> tuple[Floats, Floats]:
        """The edges of days or bins, in local days from 1970, and the positive share of each."""
        rows = self.rows[self.rows["label"] == label]
        edges = self._edges()
        shares = _shares(rows, self._step_of(rows, edges)).reindex(range(len(edges) - 1))
        return edges, shares.to_numpy()

    def noise_db(self, label: str) -> Iterator[tuple[str, Floats]]:
        """Each recorder, with its median level in the label's band in each of the `steps`."""
        edges = self._edges()
        for recorder, rows in self.rows[self.rows["label"] == label].groupby("recorder"):
            levels = rows["noise_db"].groupby(self._step_of(rows, edges)).median()
            yield str(recorder), levels.reindex(range(len(edges) - 1)).to_numpy(float)

    def sun_hours(self) -> Floats:
        """Sunrise and sunset, (2, `days`), in local hours. NaN if unknown, or if there is none."""
        hours = np.full((2, len(self.days)), np.nan)
        if self.position is None or self.offset_s is None:
            return hours
        for column, day in enumerate(self.days.astype(int).astype("datetime64[D]").tolist()):
            for row, event in enumerate((sun.sunrise, sun.sunset)):
                with suppress(ValueError):  # polar day or night
                    time = event(self.position, day, self._zone)
                    hours[row, column] = time.hour + time.minute / 60
        return hours

    @property
    def _shift_s(self) -> float:
        """Bins of a day or more stay on the clock that they were cut by."""
        return (self.offset_s or 0) if self.within_days else 0

    @property
    def _zone(self) -> timezone:
        return timezone(timedelta(seconds=self._shift_s))

    def _edges(self) -> Floats:
        if self.daily:
            return np.append(self.days, self.days[-1] + 1)
        first_s, last_s = self.rows["time_s"].min(), self.rows["time_s"].max()
        step_s = 60 * self.bin_minutes or DAY_S
        beyond_s = last_s + (60 * self.bin_minutes or 31 * DAY_S)
        starts_s = bin_starts(np.arange(first_s, beyond_s + 1, step_s), self.bin_minutes)
        return (np.unique(starts_s) + self._shift_s) / DAY_S

    def _step_of(self, rows: pd.DataFrame, edges: Floats) -> Floats:
        middles_s = rows["time_s"].to_numpy() + self._shift_s + 30 * max(1, self.bin_minutes)
        return np.searchsorted(edges, middles_s / DAY_S, "right") - 1


def site_series(result: ScanResult) -> Iterator[SiteSeries]:
    """One series for each site and kind of clock. Recordings with no clock time are in none."""
    options = result.summary["options"]
    rows = result.presence.dropna(subset="bin_start")
    rows = rows.assign(
        time_s=(parse_times(rows["bin_start"]) - pd.Timestamp("1970")).dt.total_seconds(),
        zoned=rows["bin_start"].str.endswith("Z"),
    ).sort_values("time_s", kind="stable")
    places = result.recorders.groupby("site")[["latitude", "longitude", "timezone"]].first()
    for (site, zoned), own in rows.groupby(["site", "zoned"]):
        latitude, longitude, zone = places.loc[site]
        known = pd.notna(latitude) and pd.notna(longitude)
        position = Observer(float(latitude), float(longitude)) if known else None
        zone = zone or str(options["timezone"] or "UTC")
        for _, run in own.groupby((own["time_s"].diff() > _LONG_PAUSE_S).cumsum()):
            offset_s = _offset_s(zone, position, run["time_s"].iloc[0]) if zoned else None
            yield SiteSeries(site, run, parse_bin(options["bin"]), offset_s, position)


def _offset_s(zone: str, position: Observer | None, time_s: float) -> float:
    """The zone's standard time, since animals keep no summer time.

    Recorders are often set to UTC, or to the time at home. Then the longitude gives local time.
    """
    time = pd.Timestamp(time_s, unit="s", tz="UTC").to_pydatetime().astimezone(parse_zone(zone))
    hours = ((time.utcoffset() or timedelta()) - (time.dst() or timedelta())) / timedelta(hours=1)
    if position:
        sun_h = position.longitude / 15
        if zone == "UTC" or abs((hours - sun_h + 12) % 24 - 12) > _NEAR_SUN_H:
            hours = round(sun_h)
    return 3600 * hours


def _shares(rows: pd.DataFrame, keys: Floats) -> pd.Series:
    minutes = rows[["minutes_positive", "minutes_recorded"]].groupby(keys).sum()
    return minutes["minutes_positive"] / minutes["minutes_recorded"]
