"""`stenella study`."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from stenella.cli import label_options as labels
from stenella.cli import options
from stenella.errors import StenellaError


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def command(
    study: Annotated[str, typer.Argument(metavar="STUDY", help="A preset's name or a TOML file.")],
    data: options.Data,
    output: Annotated[Path, _option("DIR", "The folder for the results.", "--output", "-o")],
    fixed: Annotated[
        list[str] | None,
        _option("KEY=VALUE", "Fix a recipe field in every cell: training.epochs=5.", "--set"),
    ] = None,
    grid: Annotated[
        list[str] | None,
        _option("KEY=A,B", "Add or replace an axis: recipe=mobilenet,swin."),
    ] = None,
    only: Annotated[list[str] | None, _option("LABEL", "Use this label; repeat for more.")] = None,
    split: Annotated[str | None, _option("grouped|loro|random", "As in evaluate.")] = None,
    folds: Annotated[int | None, _option("N", "Grouped folds.")] = None,
    shuffles: Annotated[int | None, _option("N", "Times to divide the data afresh.")] = None,
    test_share: Annotated[float | None, _option("P", "Share that a random split tests.")] = None,
    seeds: Annotated[int | None, _option("N", "Times to train each model afresh.")] = None,
    category_column: Annotated[
        str | None, _option("COLUMN", "Also give F1 for each category in this column.")
    ] = None,
    noise: Annotated[Path | None, _option("DIR", "Recordings to add to test windows.")] = None,
    snr_db: Annotated[
        float | None, _option("DB", "Signal-to-noise ratio.  [default: 10]", "--snr")
    ] = None,
    background: options.Background = None,
    group: labels.Group = None,
    label_column: labels.LabelColumn = None,
    call_type_column: labels.CallTypeColumn = None,
    label_map: labels.LabelMap = None,
    table_labels: labels.TableLabels = None,
    fully_annotated: labels.FullyAnnotated = False,
    time_format: options.TimeFormat = None,
    workers: options.Workers = None,
    scheduler: Annotated[str | None, _option("ADDRESS", "Run on this Dask scheduler.")] = None,
) -> None:
    """Compare a grid of recipes on the same folds. Options change what STUDY says."""
    from stenella.api.study import study as run_study
    from stenella.report.study import describe_study

    protocol = _given(split=split, folds=folds, shuffles=shuffles, test_share=test_share)
    overrides = _given(seeds=seeds, category_column=category_column, protocol=protocol)
    overrides["set"] = {key: _value(text) for key, text in _pairs(fixed, "--set")}
    overrides["grid"] = {key: _values(text) for key, text in _pairs(grid, "--grid")}
    result = run_study(
        study,
        data,
        output,
        overrides=overrides,
        only=only or (),
        background=background,
        noise=noise,
        snr_db=snr_db,
        labels=labels.label_options(
            label_column,
            call_type_column,
            group,
            label_map,
            table_labels,
            fully_annotated,
            time_format,
        ),
        workers=workers,
        scheduler=scheduler,
    )
    typer.echo(describe_study(result))
    typer.echo(f"\nBest recipe: {output / 'best.toml'}\nReport: {output / 'report.html'}")
    raise typer.Exit(1 if result.failures else 0)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _pairs(texts: list[str] | None, flag: str) -> list[tuple[str, str]]:
    parts = [text.partition("=") for text in texts or []]
    for key, sign, _ in parts:
        if not sign:
            raise StenellaError(f"{flag} {key}: write it as KEY=VALUE")
    return [(key.strip(), value.strip()) for key, _, value in parts]


def _value(text: str) -> Any:
    """A TOML value. Text needs no quotes, which shells would eat."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _values(text: str) -> list[Any]:
    whole = _value(text)
    return whole if isinstance(whole, list) else [_value(part.strip()) for part in text.split(",")]
