"""What a dataset, a folder of recordings or a model holds, and what is wrong with it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from stenella._typing import PathLike
from stenella.audio import SUFFIXES
from stenella.audio.series.reading import AmbiguousTimeError
from stenella.errors import StenellaError
from stenella.escaping import escape
from stenella.labels import Dataset, LabelOptions, load_dataset
from stenella.labels.folds import untestable_labels
from stenella.labels.labelling import LabelError
from stenella.labels.readers.reviewed import is_scan_folder
from stenella.labels.sources import recordings_in
from stenella.model import Model, is_model_file, resolve_model
from stenella.model.builtins import choose_detectors
from stenella.progress import Progress, reporting_to
from stenella.scanning.engine.estimate import estimate_scan_s
from stenella.survey.survey import Survey, survey_recordings

_CLIP_S = 30  # undated files that are no longer than this are taken for labelled clips


@dataclass(frozen=True, eq=False)
class Inspection:
    """What `inspect` found. A part that does not apply to the path is None.

    A folder can be both labelled data and recordings to scan.

    Attributes
    ----------
    model : Model or None
        The model, if the path is a model file.
    dataset : Dataset or None
        The path read as labelled data.
    labels : pandas.DataFrame or None
        A row for each label of `dataset`: `label, annotations, files, groups, seconds`, and
        `lowest_rate, highest_rate` in Hz.
    survey : Survey or None
        The path read as recordings to scan.
    scan_s : float or None
        About how many seconds a scan of `survey` would take on this computer.
    problems : tuple of str
        Files that failed, copies, and labels that cannot be tested.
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
    progress: Progress | None = None,
) -> Inspection:
    """Describe labelled data, recordings or a model file, reading little more than headers.

    Parameters
    ----------
    path : path
        Labelled data in any form that `train` takes, a recording or a folder of them, a model file,
        or `dolphin` for the built-in detector.
    labels : LabelOptions, optional
        How to read the labels.
    model : Model or path, optional
        The model whose scan time is estimated. The default is the built-in dolphin detector.
    deployments : path, optional
        A table of sites and times in the water. With it, `path` is read only as recordings.
    timezone : str, optional
        The zone of clocks that state none, such as `UTC+2` or `Africa/Johannesburg`.
    time_format : str, optional
        A strptime pattern for the time in file names.
    progress : callable, optional
        Called as `progress(step, done, total)` while the work goes on.

    Returns
    -------
    Inspection
    """
    path = Path(path)
    if not path.exists() and str(path) != "dolphin":
        raise StenellaError(f"{path}: no such file or folder")
    if not path.exists() or is_model_file(path) or path.suffix == ".stenella":
        return Inspection(model=resolve_model(path))
    is_table = path.suffix.lower() not in SUFFIXES
    if path.is_dir():
        is_table = is_scan_folder(path, has_recordings=False) and not recordings_in(path)

    dataset, survey, scan_s, problems = None, None, None, []
    with reporting_to(progress):
        try:
            if not deployments:
                dataset = load_dataset(path, labels or LabelOptions())
        except StenellaError as error:
            if is_table:
                raise
            # Recordings need no labels, but tables with unclear labels are reported.
            problems += [str(error)] if isinstance(error, LabelError) else []
        asked = model or timezone or time_format
        if not is_table and (asked or dataset is None or _could_be_deployment(dataset.annotations)):
            try:
                survey = survey_recordings(
                    path, deployments=deployments, timezone=timezone, time_format=time_format
                )
            except AmbiguousTimeError as error:
                if dataset is None:
                    raise
                problems.append(str(error))
    if survey is not None:
        bad = survey.files[survey.files["status"] != "ok"]
        problems += [f"{row.file}: {row.message}" for row in bad.itertuples()]
        if not survey.recordings:
            raise StenellaError(problems[0])
        problems += survey.copies
        model = resolve_model(model)
        scan_s = estimate_scan_s(survey, choose_detectors(model))
        rates = [recording.sample_rate for recording in survey.recordings.values()]
        if dataset is None and (low := sum(not model.audible_labels(rate) for rate in rates)):
            problems.append(
                f"{low:,} of the files have too low a sample rate for the {model.card.name} model."
            )
    if dataset is None:
        return Inspection(survey=survey, scan_s=scan_s, problems=tuple(problems))
    table = dataset.annotations
    listed = escape("\n".join(problems))
    problems += [text for file, text in dataset.failures if escape(file) not in listed]
    if untestable := untestable_labels(table["label"], table["group"]):
        problems.append(f"One group only, so they cannot be tested: {', '.join(untestable)}.")
    return Inspection(None, dataset, _by_label(table), survey, scan_s, tuple(problems))


def _could_be_deployment(annotations: pd.DataFrame) -> bool:
    """Sub-folders can be labels or memory cards. Only short, undated clips rule out cards."""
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
