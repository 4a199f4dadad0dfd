"""`stenella scan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from stenella.cli.options import Deployments, ModelFile, TimeFormat, Timezone, Workers

if TYPE_CHECKING:
    from stenella.scanning import ScanResult

_LISTED = 5


def command(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Recordings, or folders.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The results folder.")],
    model: ModelFile = None,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="The presence that makes a detection.  [default: the model's]"),
    ] = None,
    gap: Annotated[
        float | None,
        Option(
            metavar="MINUTES",
            help="The silence that ends an encounter.  [default: 15, or one duty cycle]",
        ),
    ] = None,
    deployments: Deployments = None,
    timezone: Timezone = None,
    time_format: TimeFormat = None,
    skip_start: Annotated[
        float, Option(metavar="SECONDS", help="Leave out the start of each file.")
    ] = 0,
    rule: Annotated[
        str, Option(metavar="NAME", help="The encounter rule: density or cetusid.")
    ] = "density",
    false_rate: Annotated[
        float | None,
        Option(metavar="SHARE", help="False windows that make no encounter. Default: the model's."),
    ] = None,
    bin: Annotated[
        str, Option(metavar="LENGTH", help="Presence bins: hour, day, week, month, 10min, 6h...")
    ] = "hour",
    sample: Annotated[
        float, Option(metavar="SHARE", help="Pilot the scan on this share of the files.")
    ] = 1,
    export: Annotated[
        list[str] | None,
        Option(metavar="FORMAT", help="Also write audacity or parquet. Can be repeated."),
    ] = None,
    keep_embeddings: Annotated[
        bool,
        Option("--keep-embeddings", help="Let search cover every window, detected or not. Slow."),
    ] = False,
    report: Annotated[bool, Option(help="Write report.html.")] = True,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a scan by another model in DIR.")
    ] = False,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Turn long recordings into detections, encounters and presence.

    Run it again to resume, to add new files, or to try other settings on the stored scores.
    """
    from stenella.api.scan import scan

    result = scan(
        paths,
        output,
        model=model,
        threshold=threshold,
        gap_minutes=gap,
        deployments=deployments,
        timezone=timezone,
        time_format=time_format,
        skip_start_s=skip_start,
        rule=rule,
        false_rate=false_rate,
        bin=bin,
        sample=sample,
        export=export or (),
        keep_embeddings=keep_embeddings,
        report=report,
        overwrite=overwrite,
        workers=workers,
        scheduler=scheduler,
    )
    typer.echo("\n".join(describe(result)))
    for line in _warnings(result):
        typer.echo(line, err=True)
    if len(result.failed):
        raise typer.Exit(1)


def describe(result: "ScanResult") -> list[str]:
    """A scan in a few lines."""
    from stenella.report.page import duration
    from stenella.text import counted

    files, detections, encounters = result.files, result.detections, result.encounters
    scanned = int((files["seconds_scanned"] > 0).sum())
    if not scanned:
        return [
            "Nothing could be listened to, so this scan says nothing about presence or absence.",
            f"The files are listed in {result.folder / 'files.csv'}",
        ]
    labels = ", ".join(f"{n:,} {name}" for name, n in encounters["label"].value_counts().items())
    lines = [
        f"Scanned {duration(files['seconds_scanned'].sum())} in {counted(scanned, 'file')}.",
        f"{counted(len(detections), 'detection')}, {counted(len(encounters), 'encounter')}"
        + (f": {labels}." if labels else "."),
    ]
    if len(detections) and not len(encounters):
        lines.append("The detections are too few or too scattered to tell from false ones.")
    cycles = result.recorders[["on_s", "period_s"]].dropna().round().drop_duplicates()
    for on_s, period_s in cycles.head(_LISTED).itertuples(index=False):
        lines.append(f"Duty cycle: {duration(on_s)} in every {duration(period_s)}.")
    return [*lines, f"Results are in {result.folder}"]


def _warnings(result: "ScanResult") -> list[str]:
    lines = list(result.summary["notes"])
    for status in ("partial", "out_of_band", "failed"):
        rows = result.files[result.files["status"] == status]
        lines += [f"{status}: {row.file}: {row.message}" for row in rows.head(_LISTED).itertuples()]
        if len(rows) > _LISTED:
            lines.append(f"{status}: {len(rows) - _LISTED:,} more, listed in files.csv")
    return lines
