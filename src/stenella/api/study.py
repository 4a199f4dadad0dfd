"""A grid of recipes, compared on the same folds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from stenella._typing import PathLike
from stenella.api.inputs import load_inputs
from stenella.api.outputs import check_output_folder
from stenella.errors import StenellaError
from stenella.evaluation.cross_validation import ready_to_divide
from stenella.formats.table import read_table
from stenella.labels import LabelOptions
from stenella.labels.readers.manifest import FILE_COLUMNS
from stenella.parallel.cluster import Cluster
from stenella.paths import as_paths
from stenella.progress import Progress, log, reporting_to, track
from stenella.recipe import recipe_toml
from stenella.report.page import duration
from stenella.report.study import write_study_report
from stenella.studies.estimate import estimate_s
from stenella.studies.result import StudyResult, summarise
from stenella.studies.runs import Run, StudyRunner, load_runs, save_run
from stenella.studies.study import Study, cells_of, load_study
from stenella.text import counted, format_list
from stenella.training.data import with_background
from stenella.training.embedding_cache import EmbeddingCache
from stenella.vocabulary import BACKGROUND
from stenella.writing import write_csv, write_json, write_text

_FORMAT_VERSION = 1
_TABLES = ("results", "differences", "runs", "labels")
_OUTPUTS = [*(f"{name}.csv" for name in _TABLES), "confusion.csv", "best.toml", "report.html"]


def study(
    study: PathLike,
    data: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    overrides: Mapping[str, Any] | None = None,
    only: Sequence[str] = (),
    group: str | None = None,
    background: PathLike | None = None,
    noise: PathLike | None = None,
    snr_db: float | None = None,
    labels: LabelOptions | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> StudyResult:
    """Compare a grid of recipes on the same folds.

    Parameters
    ----------
    study : str or path
        A study preset's name, or a TOML file.
    data : path or sequence of paths
        Labelled recordings: a folder for each label, a table of files and labels, recordings with
        Raven, Audacity or CetusID tables, or a reviewed scan's folder.
    output : path
        The folder for the results. Runs that it already holds are not repeated.
    overrides : mapping, optional
        Changes to the study, with the keys of a study file: `{"set": {"training.epochs": 5}}`.
    only : sequence of str
        Use only these labels, and background. The default is all.
    group : str, optional
        The column whose values are never split between training and testing, or "file".
    background : path, optional
        A folder of recordings with no animal of interest, to train on.
    noise : path, optional
        A folder of recordings to add to the test windows.
    snr_db : float, optional
        The signal-to-noise ratio at which `noise` is added, in dB. The default is 10.
    labels : LabelOptions, optional
        How to read the labels from the tables and folders.
    workers : int, optional
        How many cores to use. The default is all.
    scheduler : str, optional
        The address of a Dask scheduler to send the runs to.
    progress : callable, optional
        Called as `progress(step, done, total)` while the work goes on.

    Returns
    -------
    StudyResult
    """
    plan, folder = load_study(study, overrides), Path(output)
    cells = cells_of(plan)
    check_output_folder(folder, record="study.json", names=_OUTPUTS, kind="study")
    inputs = load_inputs(
        data, labels=labels, group=group, background=background, noise=noise, snr_db=snr_db
    )
    annotations, _ = ready_to_divide(_chosen(inputs.annotations, only), plan.protocol)
    categories = _categories(plan, as_paths(data), annotations)
    in_training = set(with_background(annotations, inputs.background)["audio_hash"])
    added = inputs.noise and inputs.noise.apart_from(in_training)
    runner = StudyRunner(annotations, plan.protocol, inputs.background, added, folder.resolve())
    runs = runner.runs(cells, plan.seeds)
    waiting = list({run.key: run for run in runs if not run.path(folder).is_file()}.values())

    with reporting_to(progress), EmbeddingCache(workers=workers, output=folder) as cache:
        if waiting:
            log.info("%s in %s", counted(len(runs), "run"), counted(len(cells), "cell"))
            finished = _on_cluster(runner, waiting, scheduler) if scheduler else None
            for number, (run, table) in enumerate(finished or _locally(runner, waiting, cache), 1):
                save_run(table, run.path(folder))
                log.info("Run %d of %d: %s", number, len(waiting), cells[run.cell].name)

    result = summarise(plan, cells, load_runs(runs, folder), annotations, categories)
    summary = {
        "format_version": _FORMAT_VERSION,
        **result.summary,
        "grouping": inputs.dataset.grouping,
        "noise_snr_db": added.snr_db if added else None,
        "study": plan.model_dump(mode="json"),
        "left_out": [{"file": file, "message": text} for file, text in inputs.failures],
        "stenella_version": version("stenella"),
    }
    result = replace(result, summary=summary, failures=inputs.failures)
    _write(result, folder)
    return result


def _locally(
    runner: StudyRunner, runs: list[Run], cache: EmbeddingCache
) -> Iterator[tuple[Run, pd.DataFrame]]:
    _log_estimate(len(runs), estimate_s(runner, runs, workers=cache.workers))
    return ((run, runner.train_and_test(run, cache)) for run in runs)


def _on_cluster(
    runner: StudyRunner, runs: list[Run], scheduler: str
) -> Iterator[tuple[Run, pd.DataFrame]]:
    with closing(Cluster(scheduler)) as cluster:
        _log_estimate(len(runs), estimate_s(runner, runs, workers=1) / min(cluster.size, len(runs)))
        lost = 0
        finished = cluster.run(runner, ([run] for run in runs))
        for (run,), tables in track(finished, "Running", total=len(runs)):
            if tables is None:
                lost += 1
            else:
                yield run, tables[0]
    if lost:
        raise StenellaError(
            f"workers died in {counted(lost, 'run')}, perhaps for want of memory. "
            "Run the same command again to resume."
        )


def _log_estimate(runs: int, seconds: float) -> None:
    log.info(
        "%s to do, in roughly %s. Stop at any time; the same command resumes.",
        counted(runs, "run"),
        duration(float(f"{seconds:.2g}")),
    )


def _chosen(annotations: pd.DataFrame, only: Sequence[str]) -> pd.DataFrame:
    known = sorted(set(annotations["label"]))
    if missing := [label for label in only if label not in known]:
        raise StenellaError(
            f"`only`: no label is {missing[0]!r}. The data has {format_list(known)}"
        )
    return annotations[annotations["label"].isin([*only, BACKGROUND])] if only else annotations


def _categories(plan: Study, data: list[Path], annotations: pd.DataFrame) -> dict[str, list[str]]:
    """The labels of each category: from a column of the data's tables, or as the study lists."""
    if not plan.category_column:
        return plan.categories
    of_file: dict[str, str] = {}
    for path in data:
        if not path.is_file():
            raise StenellaError(f"{path} is not a table, so it has no column of categories")
        table = read_table(path, FILE_COLUMNS)
        files, named = table.find(*FILE_COLUMNS), table.require(plan.category_column)
        of_file |= zip(table.texts(files), table.texts(named), strict=True)
    category = annotations["file"].map(of_file).fillna("")
    labels = annotations.loc[category != "", "label"].groupby(category)
    return {str(name): sorted(set(members)) for name, members in labels}


def _write(result: StudyResult, folder: Path) -> None:
    write_json(result.summary, folder / "study.json")
    for name in _TABLES:
        write_csv(getattr(result, name).round(6), folder / f"{name}.csv")
    shares = pd.concat(
        {cell: matrix.stack() for cell, matrix in result.confusions.items()},
        names=["cell", "truth", "top_label"],
    )
    write_csv(shares.round(6).reset_index(name="share"), folder / "confusion.csv")
    write_text(recipe_toml(result.best), folder / "best.toml")
    write_study_report(result, folder)
