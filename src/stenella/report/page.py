"""One self-contained HTML page, and its figures as files beside it."""

import base64
import hashlib
import io
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from stenella.report.style import SETTINGS, WIDTH_IN
from stenella.text import counted, format_list
from stenella.writing import set_aside, write_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = "figures"


class Page:
    """Collects figures, then writes `folder`/report.html and `folder`/figures/NAME.svg."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._figures: dict[str, str] = {}

    @contextmanager
    def figure(
        self, name: str, *, height_in: float, width_in: float = WIDTH_IN, arrange: bool = True
    ) -> Iterator["Figure"]:
        """Yield an empty figure to draw on. Templates show it with `figure(name)`.

        Without `arrange` the caller places the axes, which takes half the time.
        """
        import matplotlib
        from matplotlib.figure import Figure

        # The caller's own Matplotlib settings neither reach the figure nor change.
        defaults: Any = {k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"}
        with matplotlib.rc_context(defaults | SETTINGS), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has the font
            figure = Figure((width_in, height_in), layout="constrained" if arrange else None)
            yield figure
            svg = io.StringIO()
            figure.savefig(svg, format="svg", metadata={"Date": None})
        self._figures[name] = svg.getvalue()

    def write(self, template: str, **context: Any) -> Path:
        """Fill `template`, a file in templates/, and return the path of the page."""
        figures = {
            name: data_uri(svg.encode(), "image/svg+xml") for name, svg in self._figures.items()
        }
        html = (
            _environment()
            .get_template(template)
            .render(figures=figures, version=version("stenella"), **context)
        )
        remove_figures(self._folder)
        for name, svg in self._figures.items():
            sealed = f"{svg}\n{_seal(name, svg.encode())}\n"
            path = self._folder / _FIGURES / f"{name}.svg"
            if path.exists():
                set_aside(path, "edited")
            write_text(sealed, path)
        write_text(html, self._folder / "report.html")
        return self._folder / "report.html"


def remove_figures(folder: Path) -> None:
    """Remove an earlier report's figures, which would pass for results of the next one.

    A figure that somebody has edited or renamed no longer fits its seal, and stays.
    """
    for path in (folder / _FIGURES).glob("*.svg"):
        svg, _, last_line = path.read_bytes().removesuffix(b"\n").rpartition(b"\n")
        if last_line == _seal(path.stem, svg).encode():
            path.unlink()


def _seal(name: str, svg: bytes) -> str:
    return f"<!-- {hashlib.sha256(os.fsencode(name) + svg).hexdigest()[:16]} -->"


def data_uri(content: bytes, media_type: str) -> str:
    """`content` as an address that a page can hold."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def compile_templates(*names: str) -> None:
    for name in (*names, "layout.html", "parts.html"):
        _environment().get_template(name)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("stenella.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _number
    environment.filters["percent"] = lambda share, digits=0: _number(share, digits, "%")
    environment.filters.update(counted=counted, duration=duration, format_list=format_list)
    environment.filters["with_flags"] = _with_flags
    return environment


def _with_flags(note: str) -> str:
    """A note with `skip_start_s` written as --skip-start, since most readers used the command."""
    return re.sub(r"`(\w+?)(?:_s)?`", lambda match: "--" + match[1].replace("_", "-"), note)


def duration(seconds: float) -> str:
    """A length of time in the unit that suits it."""
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{round(seconds / size, 1):,.10g} {unit}"
    return f"{round(seconds, 1):g} s"


def _number(value: float | None, digits: int = 0, kind: str = "f") -> str:
    return "\N{EN DASH}" if pd.isna(value) else f"{value:,.{digits}{kind}}"
