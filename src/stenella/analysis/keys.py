"""Joining a scan's tables to its files, whose key is `file_id`."""

import pandas as pd

from stenella._typing import Ints


def file_ids(rows: pd.DataFrame, files: pd.DataFrame, *, column: str = "file") -> Ints:
    """The `file_id` of the recording that each row names in `column`."""
    names = pd.Categorical(rows[column])
    return pd.Index(files["file"]).get_indexer(names.categories)[names.codes]


def with_file_id(rows: pd.DataFrame, files: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(file_id=file_ids(rows, files))


def fingerprints_of(rows: pd.DataFrame, files: pd.DataFrame) -> pd.Series:
    """The fingerprint of each row's `file`."""
    return pd.Series(pd.Categorical(files["fingerprint"])[file_ids(rows, files)], rows.index)
