"""An honest score for a recipe or a trained model."""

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
from stenella.evaluation.trained_model import try_model
from stenella.labels import LabelOptions
from stenella.model import Model, resolve_model
from stenella.recipe import Recipe, load_recipe
from stenella.report.evaluation.page import write_evaluation_report
from stenella.training.embedding_cache import EmbeddingCache
from stenella.writing import write_csv, write_json

_COLUMNS = ["file", "fold", "group", "truth", "label", "top_label", "score", "presence"]
_COLUMNS += ["call_type", "channel", "start_s", "end_s", "shuffle"]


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
) -> Evaluation:
    """Cross-validate `recipe` or, with `model`, test that model on `data`.

    By default there are five folds that keep groups whole. `noise` is a folder of recordings to add
    to the test windows, at `snr_db` or else 10 dB. With `output`, writes metrics.json,
    predictions.csv and report.html there.
    """
    dividing = {"split": split, "folds": folds, "shuffles": shuffles, "test_share": test_share}
    protocol = settings_from(Protocol, seed=seed, **dividing)
    training = {"recipe": recipe, "background": background, **dividing}
    if model is not None and (given := [key for key in training if training[key] is not None]):
        flag = given[0].replace("_", "-")
        raise StenellaError(f"--{flag} is for cross-validation; --model tests a finished model")
    subject = load_recipe(recipe or "default") if model is None else resolve_model(model)
    if output is not None:
        names = ["predictions.csv", "report.html"]
        check_output_folder(Path(output), record="metrics.json", names=names, kind="evaluation")
    inputs = load_inputs(
        data, labels=labels, group=group, background=background, noise=noise, snr_db=snr_db
    )

    annotations, added = inputs.annotations, inputs.noise
    with EmbeddingCache(workers=workers, output=output) as bench:
        if isinstance(subject, Model):
            result = try_model(annotations, subject, bench, noise=added, seed=seed)
        else:
            result = cross_validate(
                annotations, subject, protocol, bench, background=inputs.background, noise=added
            )
            result.metrics["audit"]["grouping"] = inputs.dataset.grouping
        metrics = result.metrics
        if model is not None and inputs.dataset.fully_annotated and noise is None:
            with TemporaryDirectory() as scratch:
                recordings = inputs.dataset.recordings
                paths = [recordings[key].path for key in result.annotations["path"].unique()]
                scanned = scan(paths, scratch, model=result.model, workers=workers, report=False)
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
    write_csv(result.predictions[_COLUMNS].round(6), folder / "predictions.csv")
    write_evaluation_report(result, folder)
