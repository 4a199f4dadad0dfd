"""A labelled dataset, in the one shape that all its forms are read into."""

from dataclasses import dataclass

import pandas as pd

from stenella.audio import Recording


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled stretches of recordings, with what was left out and why."""

    annotations: pd.DataFrame  # schema.ANNOTATIONS; one row for each clip or annotation
    left_out: pd.DataFrame  # schema.ANNOTATIONS; rows that are neither a label nor background
    recordings: dict[str, Recording]  # by `path`
    failures: list[tuple[str, str]]  # file and message
    notes: list[str]
    grouping: str  # completes "Groups were made ..."
    fully_annotated: bool
