"""The whole path, from labelled recordings to encounters, on simulated audio."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from stenella._typing import PathLike
from stenella.api.evaluate import evaluate
from stenella.api.outputs import check_output_folder
from stenella.api.scan import scan
from stenella.api.train import train
from stenella.evaluation.result import Evaluation
from stenella.model import Model
from stenella.progress import Progress, log, reporting_to
from stenella.scanning import ScanResult
from stenella.simulation import write_deployment, write_labelled
from stenella.writing import write_csv, write_json

_RECORD = "demo.json"
_PARTS = ("labelled", "deployment", "truth.csv", "simulated.stenella", "evaluation", "scan")
_NOTICE = "All audio here is simulated. Its species are made up, and far easier than real ones."


@dataclass(frozen=True, eq=False)
class Demo:
    """What `demo` made.

    Attributes
    ----------
    notice : str
        A reminder that the audio is simulated.
    model : Model
        Trained on the labelled recordings.
    evaluation : Evaluation
        A three-fold cross-validation on them.
    scan : ScanResult
        The model's scan of the deployment.
    truth : pandas.DataFrame
        The encounters that were put into the deployment: `label, start_time, end_time`.
    """

    notice: str
    model: Model
    evaluation: Evaluation
    scan: ScanResult
    truth: pd.DataFrame


def demo(folder: PathLike = "stenella-demo", *, progress: Progress | None = None) -> Demo:
    """Simulate labelled recordings and a deployment, then train, evaluate and scan.

    Parameters
    ----------
    folder : path
        Where to write the audio and the results.
    progress : callable, optional
        Called as `progress(step, done, total)` while the work goes on.

    Returns
    -------
    Demo
    """
    folder = Path(folder)
    check_output_folder(folder, record=_RECORD, names=_PARTS, kind="demo")
    labelled, deployment, truth_file, model_file, evaluated, scanned = map(folder.joinpath, _PARTS)
    write_json({"format_version": 1, "notice": _NOTICE}, folder / _RECORD)

    log.info("Simulating recordings in %s", folder)
    labels = write_labelled(labelled)
    truth = write_deployment(deployment)
    write_csv(truth, truth_file)
    with reporting_to(progress):
        log.info("stenella train %s -o %s", labels, model_file)
        model = train(labels, model_file)
        log.info("stenella evaluate %s -o %s --folds 3", labels, evaluated)
        evaluation = evaluate(labels, evaluated, folds=3)
        log.info("stenella scan %s -o %s --model %s", deployment, scanned, model_file)
        result = scan(deployment, scanned, model=model, overwrite=True)
    return Demo(_NOTICE, model, evaluation, result, truth)
