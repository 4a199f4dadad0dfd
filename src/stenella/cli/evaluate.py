"""`stenella evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from stenella.cli import label_options as labels
from stenella.cli import options


def command(
    data: options.Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")
    ],
    recipe: options.RecipeName = None,
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Test this model instead of a recipe."),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="grouped|loro|random",
            help="Folds of whole groups, one group of each label at a time, or random windows, "
            "which leak.  [default: grouped]",
        ),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="N", help="Grouped folds.  [default: 5]")
    ] = None,
    shuffles: Annotated[
        int | None, typer.Option(metavar="N", help="Times to divide the data afresh.  [default: 1]")
    ] = None,
    test_share: Annotated[
        float | None,
        typer.Option(
            metavar="P", help="Share of windows that a random split tests.  [default: 0.4]"
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Seed of the first shuffle.")] = 0,
    noise: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Recordings of noise to add to test windows.")
    ] = None,
    snr_db: Annotated[
        float | None,
        typer.Option("--snr", metavar="DB", help="Signal-to-noise ratio.  [default: 10]"),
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
) -> None:
    """Score a recipe or a model on recordings that it was not trained on."""
    from stenella.api.evaluate import evaluate
    from stenella.report.text import describe_evaluation

    result = evaluate(
        data,
        output,
        recipe=recipe,
        model=model,
        split=split,
        folds=folds,
        shuffles=shuffles,
        test_share=test_share,
        seed=seed,
        noise=noise,
        snr_db=snr_db,
        background=background,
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
    )
    typer.echo(describe_evaluation(result.metrics))
    typer.echo(f"\nReport: {output / 'report.html'}")
    raise typer.Exit(1 if result.failures else 0)
