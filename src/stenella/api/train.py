"""Labelled recordings to one model file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stenella._typing import PathLike
from stenella.api.inputs import load_inputs
from stenella.api.outputs import check_output_file
from stenella.labels import LabelOptions
from stenella.model import Model, is_model_file, save_model
from stenella.recipe import Recipe, load_recipe
from stenella.training.data import covered, join_duplicates, with_background
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.fit import fit, plan


def train(
    data: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    *,
    recipe: Recipe | PathLike = "default",
    group: str | None = None,
    background: PathLike | None = None,
    labels: LabelOptions | None = None,
    workers: int | None = None,
) -> Model:
    """Train a model on one or more datasets, and save it to `output` if that is given.

    `background` is a folder of recordings with no animal of interest. Files that cannot be read
    are left out, and listed in the model's `card.left_out`.
    """
    recipe = load_recipe(recipe)
    if output is not None:
        check_output_file(Path(output), ours=is_model_file, kind="model")
    inputs = load_inputs(data, labels=labels, group=group, background=background)
    annotations, _ = join_duplicates(covered(inputs.annotations, recipe.examples.cover))
    with EmbeddingCache(workers=workers, output=output) as bench:
        model = fit(plan(with_background(annotations, inputs.background), recipe), bench)
        left_out = tuple(Path(file).name for file, _ in inputs.failures)
        name = Path(output).stem if output is not None and recipe.name == "default" else recipe.name
        card = model.card.model_copy(update={"name": name, "left_out": left_out})
        model = replace(model, card=card)
        if output is not None:
            save_model(model, output)
    return model
