"""A labelled dataset, in the one shape that all its forms are read into."""

from dataclasses import dataclass

import pandas as pd

from stenella.audio import Recording


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled stretches of recordings, with what was left out and why.

    Attributes
    ----------
    annotations : pandas.DataFrame
        A row for each clip or annotation, with the columns of `stenella.schema.ANNOTATIONS`. Times
        are in seconds from the start of the file, and channels count from 1.
    left_out : pandas.DataFrame
        With the same columns, the rows that are neither a label nor background.
    recordings : dict of str to Recording
        The recording behind each value of the `path` column.
    failures : list of (str, str)
        Each file that could not be used, and why.
    notes : list of str
        What was chosen or passed over while reading.
    grouping : str
        How the groups were made, such as "by recorder and day".
    fully_annotated : bool
        Whether time outside the annotations became background.
    """

    annotations: pd.DataFrame
    left_out: pd.DataFrame
    recordings: dict[str, Recording]
    failures: list[tuple[str, str]]
    notes: list[str]
    grouping: str
    fully_annotated: bool
