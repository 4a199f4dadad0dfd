"""What a network is given, drawn on true axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator

from stenella._typing import Floats
from stenella.features import FrontEnd, Picture
from stenella.report.page import Page
from stenella.report.style import BLUE, HALF_WIDTH_IN, shorten
from stenella.writing import replacing

_MAKER = "Stenella spectrogram"
_HEADER_BYTES = 512
_ROW_IN = 2.9
_TICK_GAP = 0.07  # of the axis
_SUMMARIES = ("mean", "deviation", "least", "greatest")


@dataclass(frozen=True, eq=False)
class Panel:
    """The `features` that `front_end` makes of the window at `start_s` of a file."""

    file: str
    recipe: str
    start_s: float
    front_end: FrontEnd
    features: Floats


def write_panels(rows: Sequence[Sequence[Panel]], path: Path) -> None:
    """Write a PNG with the panels side by side, row by row."""
    width_in, height_in = HALF_WIDTH_IN * len(rows[0]), _ROW_IN * len(rows)
    drawing = Page(path.parent).figure(path.stem, width_in=width_in, height_in=height_in)
    with drawing as figure, replacing(path) as scratch:
        grid = figure.subplots(len(rows), len(rows[0]), squeeze=False)
        for axes, panel in zip(grid.ravel(), [panel for row in rows for panel in row], strict=True):
            draw = {"mfcc": _draw_features, "waveform": _draw_waveform}
            draw.get(panel.front_end.picture.kind, _draw_picture)(axes, panel)
            axes.set_title(f"{shorten(panel.file, 38)}\n{shorten(panel.recipe, 38)}")
        figure.savefig(scratch, format="png", metadata={"Software": _MAKER})


def is_spectrogram_file(path: Path) -> bool:
    """Whether `write_panels` made the file."""
    with path.open("rb") as file:
        return _MAKER.encode() in file.read(_HEADER_BYTES)


def _draw_picture(axes: Axes, panel: Panel) -> None:
    front_end, pixels = panel.front_end, panel.features.transpose(1, 2, 0)
    rate, picture = front_end.windows.sample_rate, front_end.picture
    if picture.banded:
        first_s = (picture.n_fft - picture.frame_hop) / 2 / rate
        span_s = front_end.columns * picture.frames_per_column * picture.frame_hop / rate
        rows_hz = front_end.band_edges_hz
        places = (np.arange(len(rows_hz)) - 0.5) / picture.height
    else:
        first_s, span_s = 0.0, front_end.windows.length_s
        rows_hz, places = np.array([0, rate / 2]), np.array([0.0, 1.0])
    extent = (panel.start_s + first_s, panel.start_s + first_s + span_s, 0, 1)
    axes.imshow(pixels, cmap="gray", vmin=0, vmax=1, extent=extent, aspect="auto")
    ticks_hz = _ticks_hz(rows_hz, places)
    unit_hz, unit = (1000, "kHz") if rows_hz[-1] >= 2000 else (1, "Hz")
    axes.set_yticks(np.interp(ticks_hz, rows_hz, places), [f"{hz / unit_hz:g}" for hz in ticks_hz])
    axes.set(xlabel="Time (s)", ylabel=f"Frequency ({unit})")
    _draw_colour_bar(axes, picture)


def _draw_colour_bar(axes: Axes, picture: Picture) -> None:
    """CetusID's picture gets none, since the red of its colour maps does not rise with level."""
    keys = {
        "whitened": ("gray", 0, picture.range_db, "dB above the band's floor"),
        "mel": ("gray", -picture.range_db, 0, "dB from the loudest point"),
        "magnitude": ("viridis", -picture.range_db, 0, "dB from the loudest point"),
        "phase": ("twilight", -np.pi, np.pi, "Phase step (rad), dimmer where quiet"),
    }
    if picture.kind in keys:
        name, low, high, label = keys[picture.kind]
        colours = ScalarMappable(Normalize(low, high), name)
        axes.figure.colorbar(colours, axes.inset_axes((1.03, 0, 0.035, 1)), label=label)


def _ticks_hz(rows_hz: Floats, places: Floats) -> list[float]:
    """Round frequencies that stand apart, however uneven the scale."""
    ticks: dict[float, float] = {}
    for top_hz in (rows_hz[-1], rows_hz[-1] / 5, rows_hz[-1] / 25):
        for hz in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, top_hz):
            place = float(np.interp(hz, rows_hz, places, left=-1, right=-1))
            apart = all(abs(place - other) > _TICK_GAP for other in ticks.values())
            if 0 <= place <= 1 and apart and (len(places) > 2 or top_hz == rows_hz[-1]):
                ticks[hz] = place
    return sorted(ticks)


def _draw_features(axes: Axes, panel: Panel) -> None:
    cepstra, (rms, bandwidth, centroid, roll_off, crossings) = np.split(panel.features, [-5])
    for name, values in zip(_SUMMARIES, cepstra.reshape(len(_SUMMARIES), -1), strict=True):
        axes.plot(values, marker=".", label=name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower right", ncols=2)
    axes.set_xlabel(
        f"MFCC\nRMS {rms:.2g}, zero crossings {crossings:.2g}, centroid {centroid:,.0f} Hz,\n"
        f"bandwidth {bandwidth:,.0f} Hz, roll-off {roll_off:,.0f} Hz"
    )


def _draw_waveform(axes: Axes, panel: Panel) -> None:
    times_s = panel.start_s + np.arange(len(panel.features)) / panel.front_end.windows.sample_rate
    axes.plot(times_s, panel.features, color=BLUE, linewidth=0.3)
    axes.set(xlabel="Time (s)", ylabel="Sample value", xlim=times_s[[0, -1]])
