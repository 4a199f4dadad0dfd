"""Labelled recordings to one model file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stenella._typing import PathLike
from stenella.api.inputs import load_inputs
from stenella.api.outputs import check_output_file
from stenella.labels import LabelOptions
from stenella.model import Model, is_model_file, save_model
from stenella.progress import Progress, reporting_to
from stenella.recipe import Recipe, load_recipe
from stenella.training.data import covered, join_duplicates, with_background
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.false_rate import with_measured_false_rate
from stenella.training.fit import fit, plan
from stenella.writing import replacing_but_keeping


def train(
    data: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    *,
    recipe: Recipe | PathLike = "default",
    group: str | None = None,
    background: PathLike | None = None,
    labels: LabelOptions | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train a model on one or more labelled datasets.

    Parameters
    ----------
    data : path or sequence of paths
        Labelled recordings: a folder for each label, a table of files and labels, recordings with
        Raven, Audacity or CetusID tables, or a reviewed scan's folder.
    output : path, optional
        The model file to write. With the default recipe, the model is named after it. An earlier
        model there is kept as NAME.earlier-1.
    recipe : Recipe, str or path
        A recipe, a preset's name or a TOML file.
    group : str, optional
        The column whose values are never split between training and testing, or "file".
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
    Model
        Its `card.left_out` lists the files that could not be read.

    Raises
    ------
    StenellaError
        If the data holds no animal to learn, or `output` is a file other than a model.
    """
    recipe = load_recipe(recipe)
    if output is not None:
        check_output_file(Path(output), ours=is_model_file, kind="model")
    inputs = load_inputs(data, labels=labels, group=group, background=background)
    annotations, _ = join_duplicates(covered(inputs.annotations, recipe.examples.cover))
    with reporting_to(progress), EmbeddingCache(workers=workers, output=output) as cache:
        model = fit(plan(with_background(annotations, inputs.background), recipe), cache)
        model = with_measured_false_rate(model, annotations, cache)
        left_out = tuple(Path(file).name for file, _ in inputs.failures)
        name = Path(output).stem if output is not None and recipe.name == "default" else recipe.name
        card = model.card.model_copy(update={"name": name, "left_out": left_out})
        model = replace(model, card=card)
        if output is not None:
            with replacing_but_keeping(Path(output)) as scratch:
                save_model(model, scratch)
    return model
