"""`stenella search`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from stenella.cli.options import ScanFolder, Workers


def command(
    clip: Annotated[Path, Argument(metavar="CLIP", help="A recording of the sound to look for.")],
    scan: ScanFolder,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.csv", help="Also write the table.")
    ] = None,
    detector: Annotated[
        str | None, Option(metavar="NAME", help="Whose band to search, if the scan has several.")
    ] = None,
    top: Annotated[int, Option(metavar="N", help="The number of windows.")] = 20,
    start_s: Annotated[
        float, Option("--start", metavar="SECONDS", help="Where the sound starts in CLIP.")
    ] = 0,
    end_s: Annotated[
        float | None, Option("--end", metavar="SECONDS", help="Where it ends.")
    ] = None,
    channel: Annotated[int, Option(metavar="N", help="Its channel in CLIP.")] = 1,
    workers: Workers = None,
) -> None:
    """List the windows of a scan that sound most like a clip.

    It covers the detections, or every window of a scan made with --keep-embeddings.
    """
    from stenella.api.search import search
    from stenella.text import clean_text

    matches = search(
        clip,
        scan,
        output,
        detector=detector,
        top=top,
        start_s=start_s,
        end_s=end_s,
        channel=channel,
        workers=workers,
    )
    shown = matches[["similarity", "start_time", "label", "encounter", "channel", "start_s"]]
    shown = shown.round({"start_s": 2}).dropna(axis=1, how="all")
    shown["similarity"] = shown["similarity"].map("{:.3f}".format)
    lines = shown.astype("string").fillna("-").map(clean_text).to_string(index=False).splitlines()
    for line, file in zip(lines, ["file", *matches["file"]], strict=True):
        typer.echo(f"{line}  {clean_text(file)}")
