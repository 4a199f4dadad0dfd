"""The `stenella` command: each module here parses, calls the API and prints.

Modules import the API inside their command, so that `--help` loads no numerical library.
"""

import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from stenella.cli.flags import FlagFormatter, with_flags
from stenella.errors import StenellaError

_COMMANDS = (
    "demo",
    "inspect",
    "train",
    "evaluate",
    "classify",
    "scan",
    "review",
    "search",
    "study",
    "spectrogram",
    "export",
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _name in _COMMANDS:
    app.command(_name)(import_module(f"stenella.cli.{_name}").command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"stenella {version('stenella')}")
        raise typer.Exit


@app.callback()
def _start(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Detect and identify marine mammals in hydrophone recordings."""


def main() -> None:
    """Run the command line. Exit status: 0 done, 1 some files failed, 2 nothing done."""
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own pool holds on to 15 MB
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows' code pages lack most letters
    log = logging.getLogger("stenella")
    handler = logging.StreamHandler()
    handler.setFormatter(FlagFormatter(app))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        app(prog_name="stenella")
    except (StenellaError, OSError) as error:
        typer.echo(f"Error: {with_flags(str(error), app)}", err=True)
        sys.exit(2)
    finally:
        gc.freeze()  # or leaving would search them all once more
