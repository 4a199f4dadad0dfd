"""Turning the arguments that several functions share into checked inputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from pydantic import ValidationError

from stenella._typing import PathLike
from stenella.errors import StenellaError
from stenella.evaluation.noise import AddedNoise
from stenella.features import Settings
from stenella.labels import Dataset, LabelOptions, load_dataset
from stenella.paths import as_paths
from stenella.progress import log
from stenella.training.data import annotations_of, background_in

_Settings = TypeVar("_Settings", bound=Settings)
_DEFAULT_SNR_DB = 10.0


@dataclass(frozen=True, eq=False)
class Inputs:
    """Labelled data, with any background to train on and any noise to test in."""

    dataset: Dataset
    annotations: pd.DataFrame
    background: pd.DataFrame | None
    noise: AddedNoise | None
    failures: list[tuple[str, str]]


def load_inputs(
    data: PathLike | Sequence[PathLike],
    *,
    labels: LabelOptions | None,
    group: str | None,
    background: PathLike | None = None,
    noise: PathLike | None = None,
    snr_db: float | None = None,
) -> Inputs:
    """Read everything, and log what was left out."""
    if snr_db is not None and noise is None:
        raise StenellaError("`snr_db` needs `noise`, a folder of recordings to add")
    if snr_db is not None and not -100 <= snr_db <= 100:
        raise StenellaError("`snr_db` must be from -100 to 100 dB")
    options = labels or LabelOptions()
    dataset = load_dataset(as_paths(data), replace(options, group=group or options.group))
    failures = list(dataset.failures)
    annotations = annotations_of(dataset, failures)
    quiet = None if background is None else background_in(background, failures)
    added = None
    if noise is not None:
        ratio_db = _DEFAULT_SNR_DB if snr_db is None else snr_db
        added = AddedNoise(background_in(noise, failures), ratio_db)
    for note in dataset.notes:
        log.info(note)
    report_failures(failures)
    return Inputs(dataset, annotations, quiet, added, failures)


def report_failures(failures: Iterable[tuple[str, str]]) -> None:
    for file, message in failures:
        log.warning("Left out %s", message if Path(file).name in message else f"{file}: {message}")


def settings_from(record: type[_Settings], **values: Any) -> _Settings:
    """`record` made from the arguments that were given, with one plain line for a bad one."""
    try:
        return record(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise StenellaError(f"`{first['loc'][0]}`: {first['msg']}") from None
