"""Scoring a recipe or a trained model on held-out recordings."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from stenella._typing import PathLike
from stenella.api.inputs import load_inputs, settings_from
from stenella.api.outputs import check_output_folder
from stenella.api.scan import scan
from stenella.errors import StenellaError
from stenella.evaluation.audit import findings
from stenella.evaluation.cross_validation import cross_validate
from stenella.evaluation.protocol import Protocol
from stenella.evaluation.result import Evaluation
from stenella.evaluation.scan_scores import score_scan
from stenella.evaluation.trained_model import evaluate_model
from stenella.labels import LabelOptions
from stenella.model import Model, resolve_model
from stenella.progress import Progress, reporting_to
from stenella.recipe import Recipe, load_recipe
from stenella.report.evaluation.page import write_evaluation_report
from stenella.schema import PREDICTIONS
from stenella.training.embedding_cache import EmbeddingCache
from stenella.writing import write_csv, write_json


def evaluate(
    data: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    *,
    recipe: Recipe | PathLike | None = None,
    model: Model | PathLike | None = None,
    group: str | None = None,
    split: str | None = None,
    folds: int | None = None,
    shuffles: int | None = None,
    test_share: float | None = None,
    seed: int = 0,
    noise: PathLike | None = None,
    snr_db: float | None = None,
    background: PathLike | None = None,
    labels: LabelOptions | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Cross-validate a recipe, or test a trained model on other recordings.

    Parameters
    ----------
    data : path or sequence of paths
        Labelled recordings: a folder for each label, a table of files and labels, recordings with
        Raven, Audacity or CetusID tables, or a reviewed scan's folder.
    output : path, optional
        A folder for metrics.json, predictions.csv and report.html.
    recipe : Recipe, str or path, optional
        The recipe to cross-validate. The default is "default".
    model : Model or path, optional
        A trained model to test instead. Recordings that it was trained on are left out.
    group : str, optional
        The column whose values are never split between training and testing, or "file".
    split : {"grouped", "loro", "random"}, optional
        Folds of whole groups (the default), one group of each label at a time, or random windows,
        which leak.
    folds : int, optional
        The number of grouped folds. The default is 5.
    shuffles : int, optional
        How many times to divide the data afresh. The default is 1.
    test_share : float, optional
        The share of windows, from 0 to 1, that a random split tests. The default is 0.4.
    seed : int
        The seed of the first shuffle, and of the added noise.
    noise : path, optional
        A folder of recordings to add to the test windows.
    snr_db : float, optional
        The signal-to-noise ratio at which `noise` is added, in dB. The default is 10.
    background : path, optional
        A folder of recordings with no animal of interest, to train on.
    labels : LabelOptions, optional
        How to read the labels from the tables and folders.
    workers : int, optional
        How many cores to use. The default is all.
    progress : callable, optional
        Called as `progress(step, done, total)` while the work goes on.

    Returns
    -------
    Evaluation

    Raises
    ------
    StenellaError
        If nothing can be tested, or `model` comes with an argument for cross-validation.
    """
    dividing = {"split": split, "folds": folds, "shuffles": shuffles, "test_share": test_share}
    protocol = settings_from(Protocol, seed=seed, **dividing)
    training = {"recipe": recipe, "background": background, **dividing}
    if model is not None and (given := [key for key in training if training[key] is not None]):
        raise StenellaError(f"`{given[0]}` is for cross-validation; `model` tests a finished model")
    subject = load_recipe(recipe or "default") if model is None else resolve_model(model)
    if output is not None:
        names = ["predictions.csv", "report.html"]
        check_output_folder(Path(output), record="metrics.json", names=names, kind="evaluation")
    inputs = load_inputs(
        data, labels=labels, group=group, background=background, noise=noise, snr_db=snr_db
    )

    annotations, added = inputs.annotations, inputs.noise
    with reporting_to(progress), EmbeddingCache(workers=workers, output=output) as cache:
        if isinstance(subject, Model):
            result = evaluate_model(annotations, subject, cache, noise=added, seed=seed)
        else:
            result = cross_validate(
                annotations, subject, protocol, cache, background=inputs.background, noise=added
            )
            result.metrics["audit"]["grouping"] = inputs.dataset.grouping
        metrics = result.metrics
        if model is not None and inputs.dataset.fully_annotated and noise is None:
            with TemporaryDirectory() as scratch:
                recordings = inputs.dataset.recordings
                paths = [recordings[key].path for key in result.annotations["path"].unique()]
                scanned = scan(
                    paths,
                    scratch,
                    model=result.model,
                    time_format=labels.time_format if labels else None,
                    workers=workers,
                    report=False,
                )
                metrics["scan"] = score_scan(scanned, result.annotations, inputs.dataset.left_out)
        metrics["audit"]["findings"] = findings(metrics)
        metrics["noise_snr_db"] = added.snr_db if added else None
        metrics["recipe"] = result.model.card.recipe
        metrics["left_out"] = [{"file": file, "message": text} for file, text in inputs.failures]
        metrics["stenella_version"] = version("stenella")
        result = replace(result, failures=inputs.failures)
        if output is not None:
            _write(result, Path(output))
    return result


def _write(result: Evaluation, folder: Path) -> None:
    write_json(result.metrics, folder / "metrics.json")
    write_csv(result.predictions[PREDICTIONS].round(6), folder / "predictions.csv")
    write_evaluation_report(result, folder)
