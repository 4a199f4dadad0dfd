"""Joining a scan's tables to its files, whose key is `file_id`."""

import numpy as np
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


def match_fingerprints(rows: pd.DataFrame, files: pd.DataFrame) -> pd.DataFrame:
    """The rows whose `fingerprint` is that of a scanned file, with the first such `file_id`."""
    scanned = files.loc[files["seconds_scanned"] > 0, "fingerprint"].drop_duplicates()
    names = pd.Categorical(rows["fingerprint"])
    ids = np.append(scanned.index, -1)[pd.Index(scanned).get_indexer(names.categories)][names.codes]
    return rows.assign(file_id=ids)[ids >= 0]
