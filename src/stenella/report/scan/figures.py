"""A site's presence in figures. Axes are placed by hand, since every scan waits for them."""

from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from stenella._typing import Floats
from stenella.report.page import Page
from stenella.report.scan.site_series import SiteSeries
from stenella.report.style import BLUE, COLOURS, GREY, INK, shorten
from stenella.vocabulary import ANY

# White is kept for zero, so that a single positive minute shows.
_SHADES = {
    "0": "#ffffff",
    "to 10": "#9ecae1",
    "to 25": "#5ba3d0",
    "to 50": "#2271b5",
    "to 100%": "#08306b",
}
_SHADE_EDGES = (0, 1e-9, 0.1, 0.25, 0.5, 1.001)
_NO_EFFORT: dict[str, Any] = {
    "facecolor": "#e4e4e4",
    "edgecolor": "#a8a8a8",
    "hatch": "/////",
    "linewidth": 0,
}
_SUN: tuple[dict[str, Any], ...] = (
    {"color": "#d55e00", "ls": "-", "lw": 1},
    {"color": "#d55e00", "ls": "--", "lw": 1},
)
_TOP_IN, _BETWEEN_IN, _BOTTOM_IN = 0.42, 0.3, 0.54
_PANEL_PX = 1_200  # with more days than this, each still keeps a pixel of its own
_MOST_PARTED = 100  # bars; more are too thin for a line between them
_MOST_NOISE_LINES = 4  # named in a legend


def draw_day_by_hour(page: Page, name: str, series: SiteSeries, labels: list[str]) -> None:
    """A panel for each of `labels`, with days across and hours up."""
    heights_in = [2.1 if len(labels) == 1 else 1.35] * len(labels)
    days, sun_hours = series.days, series.sun_hours()
    shades = ListedColormap(list(_SHADES.values()))
    with page.figure(name, height_in=_height_in(heights_in), arrange=False) as figure:
        panels = _stack(figure, heights_in)
        for axes, label in zip(panels, labels, strict=True):
            axes.add_patch(
                Rectangle((0, 0), 1, 1, transform=axes.transAxes, zorder=0, **_NO_EFFORT)
            )
            axes.imshow(
                series.day_by_hour(label),
                cmap=shades,
                norm=BoundaryNorm(_SHADE_EDGES, shades.N),
                extent=(_dates(days)[0], _dates(days)[-1] + 1, 0, 24),
                origin="lower",
                aspect="auto",
                # Blending would invent shades, and make the page several times as large.
                interpolation="nearest" if len(days) <= _PANEL_PX else "none",
                zorder=1,
            )
            for hours, style in zip(sun_hours, _SUN, strict=True):
                line = _sun_line(days, hours)
                axes.plot(*line, color="white", lw=2.2)  # so that it shows on dark blue
                axes.plot(*line, **style)
            axes.set(ylim=(0, 24), yticks=range(0, 25, 6), ylabel=f"Hour ({series.clock})")
            axes.spines[:].set_visible(True)
            _title(axes, label)
        _date_axis(panels, days[0], days[-1] + 1, whole_days=True)
        keys = [Patch(fc=shade, ec=GREY, lw=0.4, label=text) for text, shade in _SHADES.items()]
        _legend(figure, [*keys, Patch(label="no effort", **_NO_EFFORT), *_sun_keys(sun_hours)])


def draw_presence(
    page: Page, name: str, series: SiteSeries, labels: list[str], noise: dict[str, str]
) -> None:
    """A panel for each of `labels` through time, and the noise levels below them.

    `noise` has, by each detector's name, the label whose rows hold the level in its band.
    """
    heights_in = [1.2 if len(labels) == 1 else 0.7] * len(labels) + [0.75]
    with page.figure(name, height_in=_height_in(heights_in), arrange=False) as figure:
        panels = _stack(figure, heights_in)
        for axes, label in zip(panels, labels, strict=False):
            edges, shares = series.steps(label)
            _draw_bars(axes, _dates(edges), 100 * shares)
            _title(axes, label)
        keys: list[Patch | Line2D] = [Patch(label="no effort", **_NO_EFFORT)]
        keys += _draw_noise(panels[-1], series, _dates(edges), noise)
        if series.within_days and not series.daily:
            keys += _mark_sun(panels, series, edges)
        _date_axis(panels, edges[0], edges[-1], whole_days=series.daily or not series.within_days)
        panels[-1].set_xlabel(f"{'Date' if series.daily else 'Time'} ({series.clock})", labelpad=3)
        _legend(figure, keys)


def _draw_bars(axes: Axes, edges: Floats, percents: Floats) -> None:
    top = np.clip(1.2 * np.nanmax(percents), 2, 100)
    axes.stairs(top * np.isnan(percents), edges, fill=True, **_NO_EFFORT)
    axes.stairs(np.nan_to_num(percents), edges, fill=True, color=BLUE, lw=0)
    if len(edges) <= _MOST_PARTED:
        positive = percents > 0
        between = np.flatnonzero(positive[1:] & positive[:-1])
        axes.vlines(edges[between + 1], 0, top, color="white", lw=0.7)
    axes.set(ylim=(0, top), ylabel="Positive\nminutes (%)")
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))


def _draw_noise(
    axes: Axes, series: SiteSeries, edges: Floats, noise: dict[str, str]
) -> list[Line2D]:
    """A line for each detector's band and each recorder, since recorders differ in gain."""
    several = series.rows["recorder"].nunique() > 1
    lines = [
        (number + turn * len(noise), detector, recorder, levels_db)
        for number, (detector, label) in enumerate(noise.items())
        for turn, (recorder, levels_db) in enumerate(series.noise_db(label))
    ]
    keys = []
    for number, detector, recorder, levels_db in lines:
        name = " ".join([recorder] * several + [f"{detector} band"] * (len(noise) > 1))
        colour = COLOURS[(number + 1) % len(COLOURS)] if len(lines) > 1 else INK
        steps = np.repeat(edges, 2)[1:-1], np.repeat(levels_db, 2)
        keys += axes.plot(*steps, color=colour, lw=0.9, label=f" {shorten(name, 18)}")
    low_db, high_db = axes.get_ylim()
    spare_db = max(0, 3 - (high_db - low_db) / 2)  # a tenth of a decibel is no event
    axes.set(ylim=(low_db - spare_db, high_db + spare_db), ylabel="Noise\n(dB re FS)")
    axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    axes.grid(axis="y")
    return keys if 1 < len(keys) <= _MOST_NOISE_LINES else []


def _mark_sun(panels: list[Axes], series: SiteSeries, edges: Floats) -> list[Line2D]:
    hours = series.sun_hours()
    times = series.days + hours / 24
    hours[~((edges[0] <= times) & (times <= edges[-1]))] = np.nan
    for own, shown, style in zip(times, np.isfinite(hours), _SUN, strict=True):
        for place in _dates(own[shown]):
            for axes in panels:
                axes.axvline(place, **style)
    return _sun_keys(hours)


def _sun_line(days: Floats, hours: Floats) -> tuple[Floats, Floats]:
    """A line through the days' middles to the plot's edges, broken where it passes midnight."""
    hours = np.where(np.abs(np.diff(hours, prepend=np.nan)) > 12, np.nan, hours)
    return _dates(np.r_[days[0], days + 0.5, days[-1] + 1]), np.pad(hours, 1, mode="edge")


def _sun_keys(hours: Floats) -> list[Line2D]:
    events = zip(("sunrise", "sunset"), _SUN, np.isfinite(hours), strict=True)
    return [Line2D([], [], label=event, **style) for event, style, seen in events if seen.any()]


def _height_in(heights_in: list[float]) -> float:
    return _TOP_IN + sum(heights_in) + _BETWEEN_IN * (len(heights_in) - 1) + _BOTTOM_IN


def _stack(figure: Figure, heights_in: list[float]) -> list[Axes]:
    whole_in = figure.get_figheight()
    bottoms_in = whole_in - _TOP_IN + _BETWEEN_IN - np.cumsum(np.add(heights_in, _BETWEEN_IN))
    return [
        figure.add_axes((0.095, bottom_in / whole_in, 0.875, height_in / whole_in))
        for bottom_in, height_in in zip(bottoms_in, heights_in, strict=True)
    ]


def _title(axes: Axes, label: str) -> None:
    # A stated height spares Matplotlib measuring every tick to place the title.
    axes.set_title("Any label" if label == ANY else shorten(label, 60), y=1, pad=4)


def _dates(days: Floats) -> Floats:
    """Days from 1970 on Matplotlib's scale, whose epoch a caller may have moved."""
    return days + dates.date2num(np.datetime64("1970-01-01"))


def _date_axis(panels: list[Axes], first: float, last: float, *, whole_days: bool) -> None:
    ends = _dates(np.array([first, last]))
    days = last - first
    locator: dates.DateLocator = dates.AutoDateLocator(minticks=4, maxticks=13)
    if 12 < days <= 130:  # the automatic ticks would stumble at each month's end
        locator = dates.WeekdayLocator(dates.MO, interval=1 if days <= 84 else 2)
    elif whole_days and days <= 12:
        locator = dates.DayLocator()
    ticks = np.asarray(locator.tick_values(*dates.num2date(ends)))
    ticks = ticks[(ends[0] - 1e-6 <= ticks) & (ticks <= ends[1] + 1e-6)]
    times = dates.num2date(ticks)
    # Each tick names its time, and below it the larger unit where that has changed.
    small, large = "%H:%M", "%Y-%m-%d"
    if all((time.hour, time.minute) == (0, 0) for time in times):
        small, large = ("%b" if all(time.day == 1 for time in times) else "%d %b"), "%Y"
    names, before = [], ""
    for time in times:
        unit = time.strftime(large)
        names.append(time.strftime(small) + ("" if unit == before else f"\n{unit}"))
        before = unit
    for axes in panels:
        axes.set_xticks(ticks, names if axes is panels[-1] else [""] * len(ticks))
        axes.set_xlim(*ends)


def _legend(figure: Figure, keys: list[Patch | Line2D]) -> None:
    figure.legend(
        handles=keys,
        loc="upper right",
        bbox_to_anchor=(0.98, 1),
        ncols=len(keys),
        borderaxespad=0.1,
        handlelength=1.5,
        handletextpad=0.45,
        columnspacing=1.2,
    )
