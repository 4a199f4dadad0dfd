"""`stenella review`."""

import signal
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from stenella.cli.options import ScanFolder


def command(
    folder: ScanFolder,
    port: Annotated[
        int, Option(metavar="N", show_default=False, help="The port.  [default: any free one]")
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    summary: Annotated[
        bool, Option("--summary", help="Only update the tables and print the results so far.")
    ] = False,
    reviewer: Annotated[
        str | None, Option(metavar="NAME", help="Saved with each verdict.  [default: your login]")
    ] = None,
    recordings: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the recordings have moved to.")
    ] = None,
    precision: Annotated[
        float | None, Option(metavar="P", help="Find the threshold for this precision, as in 0.9.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Draw another random sample.")] = None,
) -> None:
    """Look at, listen to and judge a scan's encounters on a local page.

    Prints the page's address, and runs until you press Ctrl+C.
    """
    from stenella.report.scan.review_summary import describe_review
    from stenella.web.review import review

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    done = review(
        folder,
        port=port,
        browser=browser,
        serve=not summary,
        reviewer=reviewer,
        recordings=recordings,
        precision=precision,
        seed=seed,
    )
    typer.echo("\n".join(describe_review(done.scan, done.accuracies)))
