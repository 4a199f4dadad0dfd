"""`stenella scan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from stenella.cli.options import Deployments, TimeFormat, Timezone, Workers
from stenella.errors import StenellaError
from stenella.progress import log

if TYPE_CHECKING:
    from stenella.scanning import ScanResult

_LISTED = 5


def command(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Recordings, or folders.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The results folder.")],
    model: Annotated[
        list[Path] | None, Option("--model", metavar="MODEL", help="A model file. Can be repeated.")
    ] = None,
    detect: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[,NAME...]",
            help="Built-in detectors: dolphin.  [default: all, or none with --model]",
        ),
    ] = None,
    threshold: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]P",
            help="The presence that makes a detection, for every detector or for one. Can be "
            "repeated.  [default: each detector's own]",
        ),
    ] = None,
    gap_minutes: Annotated[
        float | None,
        Option(
            "--gap",
            metavar="MINUTES",
            help="The silence that ends an encounter.  "
            "[default: 15, or a duty cycle of up to an hour]",
        ),
    ] = None,
    deployments: Deployments = None,
    timezone: Timezone = None,
    time_format: TimeFormat = None,
    skip_start_s: Annotated[
        float, Option("--skip-start", metavar="SECONDS", help="Leave out the start of each file.")
    ] = 0,
    rule: Annotated[
        str, Option(metavar="NAME", help="The encounter rule: density or cetusid.")
    ] = "density",
    false_rate: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]SHARE",
            help="False windows that make no encounter.  [default: each detector's own]",
        ),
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
        bool, Option("--overwrite", help="Drop the detectors in DIR that are not named.")
    ] = False,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Turn long recordings into detections, encounters and presence.

    Run it again to resume, to add files or detectors, or to try other settings on the stored
    scores.
    """
    from stenella.api.scan import scan

    result = scan(
        paths,
        output,
        model=model,
        detect=detect or None,
        threshold=_per_detector(threshold, "threshold"),
        gap_minutes=gap_minutes,
        deployments=deployments,
        timezone=timezone,
        time_format=time_format,
        skip_start_s=skip_start_s,
        rule=rule,
        false_rate=_per_detector(false_rate, "false_rate"),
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
        log.warning("%s", line)
    if not result.files["seconds_scanned"].any():
        raise typer.Exit(2)
    if len(result.failed):
        raise typer.Exit(1)


def _per_detector(texts: list[str] | None, argument: str) -> dict[str, float]:
    """Values written as `0.9` or `NAME=0.9`, in the form that the API takes."""
    values = {}
    for text in texts or []:
        name, _, number = text.rpartition("=")
        try:
            values[name.strip() or "*"] = float(number)
        except ValueError:
            raise StenellaError(
                f"`{argument}` takes a number or NAME=number, not {text!r}"
            ) from None
    return values


def describe(result: "ScanResult") -> list[str]:
    """A scan in a few lines."""
    from stenella.report.page import duration
    from stenella.text import counted

    files = result.files
    scanned = int((files["seconds_scanned"] > 0).sum())
    if not scanned:
        return [
            "Nothing could be listened to, so this scan says nothing about presence or absence.",
            f"The files are listed in {result.folder / 'files.csv'}",
        ]
    lines = [f"Scanned {duration(files['seconds_scanned'].sum())} in {counted(scanned, 'file')}."]
    for name in result.detectors:
        line = _found(result, name)
        lines.append(f"{name}: {line}" if len(result.detectors) > 1 else line)
    cycles = result.recorders[["on_s", "period_s"]].dropna().round().drop_duplicates()
    for on_s, period_s in cycles.head(_LISTED).itertuples(index=False):
        lines.append(f"Duty cycle: {duration(on_s)} in every {duration(period_s)}.")
    return [*lines, f"Results are in {result.folder}"]


def _found(result: "ScanResult", detector: str) -> str:
    from stenella.text import counted

    if result.effort_of(detector).empty:
        return "No recording has a sample rate that is high enough."
    detections = int((result.detections["detector"] == detector).sum())
    labels = result.encounters.loc[result.encounters["detector"] == detector, "label"]
    counts = f"{counted(detections, 'detection')}, {counted(len(labels), 'encounter')}"
    if len(labels):
        return (
            f"{counts}: {', '.join(f'{n:,} {name}' for name, n in labels.value_counts().items())}."
        )
    return (
        f"{counts}. They are too few or too scattered to tell from false ones."
        if detections
        else f"{counts}."
    )


def _warnings(result: "ScanResult") -> list[str]:
    lines = list(result.summary["notes"])
    for status in ("partial", "out_of_band", "failed"):
        rows = result.files[result.files["status"] == status]
        lines += [f"{status}: {row.file}: {row.message}" for row in rows.head(_LISTED).itertuples()]
        if len(rows) > _LISTED:
            lines.append(f"{status}: {len(rows) - _LISTED:,} more, listed in files.csv")
    return lines
