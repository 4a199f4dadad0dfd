"""`stenella inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stenella.cli import label_options as labels
from stenella.cli import options
from stenella.cli.flags import with_flags

if TYPE_CHECKING:
    from stenella.api.inspect import Inspection

_LISTED = 12
_RECORDER_COLUMNS = ["site", "recorder", "start_time", "end_time", "files", "hours"]
_RECORDER_COLUMNS += ["sample_rates", "channels", "on_s", "period_s"]


def command(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="Labelled data, recordings or a model file.")
    ],
    model: options.ModelFile = None,
    deployments: options.Deployments = None,
    timezone: options.Timezone = None,
    time_format: options.TimeFormat = None,
    group: labels.Group = None,
    label_column: labels.LabelColumn = None,
    call_type_column: labels.CallTypeColumn = None,
    label_map: labels.LabelMap = None,
    table_labels: labels.TableLabels = None,
    fully_annotated: labels.FullyAnnotated = False,
) -> None:
    """Show what data, recordings or a model hold, and what is wrong."""
    from stenella.api.inspect import inspect
    from stenella.cli import app  # which imports this module

    found = inspect(
        path,
        labels=labels.label_options(
            label_column,
            call_type_column,
            group,
            label_map,
            table_labels,
            fully_annotated,
            time_format,
        ),
        model=model,
        deployments=deployments,
        timezone=timezone,
        time_format=time_format,
    )
    typer.echo(with_flags(_describe(found), app))


def _describe(found: "Inspection") -> str:
    from stenella.report.page import duration
    from stenella.report.text import bullets, describe_model, paragraphs, table
    from stenella.text import counted

    if found.model:
        return describe_model(found.model)
    parts = []
    if found.dataset and found.labels is not None:
        groups = counted(found.dataset.annotations["group"].nunique(), "group")
        parts += [
            f"As labelled data: {counted(len(found.labels), 'label')} in {groups}, "
            f"made {found.dataset.grouping}.",
            table(found.labels),
            bullets(found.dataset.notes),
        ]
    if survey := found.survey:
        audio_s = survey.files["duration_s"].sum()
        parts += [
            f"As recordings to scan: {duration(audio_s)} in {counted(len(survey.files), 'file')}. "
            f"A scan would take about {duration(max(1, round(found.scan_s or 0)))}.",
            table(survey.recorders[_RECORDER_COLUMNS].round(2), most=_LISTED),
            table(survey.gaps.drop(columns="site"), most=_LISTED),
            bullets(survey.notes),
        ]
    problems = bullets(found.problems, most=4 * _LISTED)
    return paragraphs(*parts, f"Problems:\n{problems}" if problems else "No problems found.")
