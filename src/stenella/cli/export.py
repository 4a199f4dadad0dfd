"""`stenella export`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from stenella.cli.options import ScanFolder


def command(
    scan: ScanFolder,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new or empty folder.")],
    encounter: Annotated[
        list[int] | None, Option(metavar="N", help="Only this encounter. Can be repeated.")
    ] = None,
    label: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this label. Can be repeated.")
    ] = None,
    min_score: Annotated[float, Option(metavar="P", help="Only scores of this or more.")] = 0,
    limit: Annotated[int, Option(metavar="N", help="At most this many, the best first.")] = 100,
    pad_s: Annotated[
        float, Option("--pad", metavar="SECONDS", help="Audio to add on each side.")
    ] = 0,
) -> None:
    """Cut a scan's detections out as audio clips."""
    from stenella.api.export import export
    from stenella.text import counted

    clips = export(
        scan,
        output,
        encounters=encounter or (),
        labels=label or (),
        min_score=min_score,
        limit=limit,
        pad_s=pad_s,
    )
    typer.echo(f"Wrote {counted(len(clips), 'clip')} and clips.csv to {output}")
