"""The options that every command which reads labelled data shares."""

from typing import TYPE_CHECKING, Annotated

import typer

from stenella.errors import StenellaError

if TYPE_CHECKING:
    from stenella.labels import LabelOptions

LabelColumn = Annotated[
    str | None,
    typer.Option("--label-column", metavar="COLUMN", help="The column that holds the labels."),
]
CallTypeColumn = Annotated[
    str | None,
    typer.Option("--call-type-column", metavar="COLUMN", help="The column that holds call types."),
]
Group = Annotated[
    str | None,
    typer.Option(
        "--group",
        metavar="COLUMN",
        help="The column whose values are never split between training and testing, or 'file'.",
    ),
]
LabelMap = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="VALUE=LABEL",
        help="Read a cell or folder name as a label, 'background' or 'skip'. Repeatable.",
    ),
]
TableLabels = Annotated[
    list[str] | None,
    typer.Option(
        "--table-label",
        metavar="PATTERN=LABEL",
        help="Label the rows of matching tables, as in '*_noise.txt=background'. Repeatable.",
    ),
]
FullyAnnotated = Annotated[
    bool,
    typer.Option(
        "--fully-annotated", help="Every call is annotated: all other time is background."
    ),
]


def label_options(
    label_column: str | None = None,
    call_type_column: str | None = None,
    group: str | None = None,
    label_map: list[str] | None = None,
    table_labels: list[str] | None = None,
    fully_annotated: bool = False,
    time_format: str | None = None,
) -> "LabelOptions":
    """Turn the values of the options above into the record that the API takes."""
    from stenella.labels import LabelOptions

    return LabelOptions(
        label_column=label_column,
        call_type_column=call_type_column,
        group=group,
        label_map=_pairs(label_map, "--map", "VALUE"),
        table_labels=_pairs(table_labels, "--table-label", "PATTERN"),
        fully_annotated=fully_annotated,
        time_format=time_format,
    )


def _pairs(texts: list[str] | None, flag: str, left: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts or []:
        key, equals, label = (part.strip() for part in text.rpartition("="))
        if not equals or not label:
            raise StenellaError(f"{flag} takes {left}=LABEL, not {text!r}")
        if pairs.setdefault(key, label) != label:
            raise StenellaError(f"{flag} gives {key!r} two labels: {pairs[key]!r} and {label!r}")
    return pairs
