"""`stenella spectrogram`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="One column for each.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.png", help="The picture to write.")
    ],
    recipe: Annotated[
        list[str] | None,
        typer.Option(metavar="R", help="A preset's name or a TOML file. Repeat it for more rows."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="A row for a trained model.")
    ] = None,
    start_s: Annotated[
        float, typer.Option("--start", metavar="SECONDS", help="Where the window starts.")
    ] = 0,
    channel: Annotated[int, typer.Option(metavar="N", help="Counting from 1.")] = 1,
) -> None:
    """Draw one window as the network sees it."""
    from stenella.api.spectrogram import spectrogram

    spectrogram(files, output, recipe=recipe, model=model, start_s=start_s, channel=channel)
    typer.echo(f"Saved {output}")
