"""What a dataset, a folder of recordings or a model holds, and what is wrong with it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from stenella._typing import PathLike
from stenella.audio import SUFFIXES
from stenella.errors import StenellaError
from stenella.labels import Dataset, LabelOptions, load_dataset
from stenella.labels.folds import untestable_labels
from stenella.labels.labelling import LabelError
from stenella.labels.readers.reviewed import is_scan_folder
from stenella.labels.sources import recordings_in
from stenella.model import Model, is_model_file, resolve_model
from stenella.scanning.scoring import estimate_scan_s
from stenella.survey.survey import Survey, survey_recordings
from stenella.text import printable

_CLIP_S = 30


@dataclass(frozen=True, eq=False)
class Inspection:
    """The parts that apply to the path; a folder can be both a dataset and a deployment.

    `labels` sums up `dataset` for each label, and `scan_s` estimates the time to scan `survey`.
    """

    model: Model | None = None
    dataset: Dataset | None = None
    labels: pd.DataFrame | None = None
    survey: Survey | None = None
    scan_s: float | None = None
    problems: tuple[str, ...] = ()


def inspect(
    path: PathLike,
    *,
    labels: LabelOptions | None = None,
    model: Model | PathLike | None = None,
    deployments: PathLike | None = None,
    timezone: str | None = None,
    time_format: str | None = None,
) -> Inspection:
    """Look into a model file, labelled data or recordings, reading little more than headers.

    `model` is the one whose scan time is estimated; the default is the dolphin detector.
    """
    path = Path(path)
    if not path.exists() and str(path) != "dolphin":
        raise StenellaError(f"{path}: no such file or folder")
    if not path.exists() or is_model_file(path) or path.suffix == ".stenella":
        return Inspection(model=resolve_model(path))
    is_table = path.suffix.lower() not in SUFFIXES
    if path.is_dir():
        is_table = is_scan_folder(path, has_recordings=False) and not recordings_in(path)

    dataset, problems = None, []
    try:
        if not deployments:
            dataset = load_dataset(path, labels or LabelOptions())
    except StenellaError as error:
        if is_table:
            raise
        # Recordings need no labels, but tables that could not be understood are worth a word.
        problems += [printable(str(error))] if isinstance(error, LabelError) else []
    survey = scan_s = None
    asked = model or timezone or time_format
    if not is_table and (asked or dataset is None or _could_be_deployment(dataset.annotations)):
        survey = survey_recordings(
            path, deployments=deployments, timezone=timezone, time_format=time_format
        )
        bad = survey.files[survey.files["status"] != "ok"]
        problems += [f"{row.file}: {row.message}" for row in bad.itertuples()]
        if not survey.recordings:
            raise StenellaError(problems[0])
        problems += survey.repeats
        model = resolve_model(model)
        scan_s = estimate_scan_s(survey, model)
        rates = [recording.sample_rate for recording in survey.recordings.values()]
        if dataset is None and (deaf := sum(not model.audible_labels(rate) for rate in rates)):
            problems.append(
                f"{deaf:,} of the files have too low a sample rate for the {model.card.name} model."
            )
    if dataset is None:
        return Inspection(survey=survey, scan_s=scan_s, problems=tuple(problems))
    table = dataset.annotations
    problems += [text for file, text in dataset.failures if all(file not in p for p in problems)]
    if untestable := untestable_labels(table["label"], table["group"]):
        problems.append(f"One group only, so they cannot be tested: {', '.join(untestable)}.")
    return Inspection(None, dataset, _by_label(table), survey, scan_s, tuple(problems))


def _could_be_deployment(annotations: pd.DataFrame) -> bool:
    """Sub-folders can be labels or memory cards. Only undated clips are plainly the first."""
    return (annotations["date"] != "").any() or annotations["duration_s"].median() > _CLIP_S


def _by_label(annotations: pd.DataFrame) -> pd.DataFrame:
    seconds = annotations["end_s"] - annotations["start_s"]
    by_label = annotations.assign(seconds=seconds).groupby("label", as_index=False)
    return by_label.agg(
        annotations=("path", "size"),
        files=("path", "nunique"),
        groups=("group", "nunique"),
        seconds=("seconds", "sum"),
        lowest_rate=("sample_rate", "min"),
        highest_rate=("sample_rate", "max"),
    ).round(1)
