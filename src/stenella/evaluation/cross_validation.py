"""Testing a recipe: train on one part of the data, test on the rest, and so on in turn."""

from typing import Any

import pandas as pd

from stenella.errors import StenellaError
from stenella.evaluation import metrics
from stenella.evaluation.baselines import no_audio_scores
from stenella.evaluation.learning_curve import few_label_answers
from stenella.evaluation.noise import AddedNoise
from stenella.evaluation.predictions import Predictions, held_out_views, predict
from stenella.evaluation.protocol import Protocol, partitions, with_soundscape_split
from stenella.evaluation.result import Evaluation, mean_embeddings, measure
from stenella.model import Model
from stenella.progress import log
from stenella.recipe import Recipe
from stenella.training.data import covered, join_duplicates, with_background
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.views import View, degraded
from stenella.training.fit import fit
from stenella.vocabulary import BACKGROUND


def cross_validate(
    annotations: pd.DataFrame,
    recipe: Recipe,
    protocol: Protocol,
    cache: EmbeddingCache,
    *,
    background: pd.DataFrame | None = None,
    noise: AddedNoise | None = None,
    thorough: bool = True,
) -> Evaluation:
    """With `thorough`, also draw the learning curve and score a random split for the audit."""
    annotations, duplicates = ready_to_divide(covered(annotations, recipe.examples.cover), protocol)
    untestable = protocol.untestable(annotations)
    if noise:
        noise = noise.apart_from(set(with_background(annotations, background)["audio_hash"]))

    parts, embeddings = [], []
    curve: list[pd.DataFrame] = []
    models: list[Model] = []
    for partition in partitions(annotations, recipe, protocol, background=background):
        log.info("Shuffle %d of %d, fold %d", partition.shuffle, protocol.shuffles, partition.fold)
        model = fit(partition.training_set, cache)
        test, shuffle, fold = partition.test, partition.shuffle, partition.fold
        views = tested_views(test, model, recipe, noise, protocol.seed)
        parts.append(predict(model, test, views, cache, shuffle=shuffle, fold=fold))
        models = models or [model]
        # Embeddings can share a map only if the same front end and network made them.
        alike = (model.front_end, model.main.network) == (
            models[0].front_end,
            models[0].main.network,
        )
        if alike and shuffle == 1:
            embeddings.append(mean_embeddings(cache.embed(model.main, views), test))
        # The curve refits only the head, so it says nothing if the network was trained too.
        if thorough and protocol.split != "random" and not recipe.network.learns:
            curve.extend(few_label_answers(partition, model, views, cache))
    if not parts:
        raise StenellaError("too few windows to divide into a training and a test set")

    predictions = Predictions.join(parts)
    figures = measure(predictions, untestable)
    figures["learning_curve"] = _curve(curve, untestable)
    figures["audit"] = {
        "leaky": protocol.split == "random",
        "groups": annotations["group"].nunique(),
        "no_audio": no_audio_scores(annotations, protocol),
        "duplicates": duplicates,
    }
    if thorough and protocol.split != "random":
        log.info("Scoring a random split for the audit")
        leaky = Protocol(split="random", seed=protocol.seed)
        tests = partitions(annotations, recipe, leaky, background=background)
        for partition in tests:
            model = fit(partition.training_set, cache)
            views = tested_views(partition.test, model, recipe, noise, protocol.seed)
            windows = predict(model, partition.test, views, cache).windows
            figures["audit"]["random_windows"] = _headline(windows, untestable)
    figures["protocol"] = protocol.model_dump()
    return Evaluation(
        figures,
        predictions.clips,
        predictions.windows,
        annotations,
        models[0],
        pd.concat(embeddings),
    )


def ready_to_divide(
    annotations: pd.DataFrame, protocol: Protocol
) -> tuple[pd.DataFrame, list[list[str]]]:
    """`annotations` with their final groups, and the sets of files that are copies."""
    annotations, duplicates = join_duplicates(annotations)
    annotations = with_soundscape_split(annotations, protocol)
    if set(annotations["label"]) <= {*protocol.untestable(annotations), BACKGROUND}:
        raise StenellaError(
            "no animal label has two groups, so none can be tested on another recording. Add "
            "recordings, name another column with `group`, or set `split` to random, which leaks"
        )
    return annotations, duplicates


def tested_views(
    windows: pd.DataFrame, model: Model, recipe: Recipe, noise: AddedNoise | None, seed: int
) -> list[View]:
    """The test windows, with any added `noise` and the recipe's own Gaussian noise."""
    return degraded(held_out_views(windows, model, noise, seed), recipe.augment.gaussian_sigma)


def _curve(answers: list[pd.DataFrame], untestable: list[str]) -> list[dict[str, Any]]:
    if not answers:
        return []
    by_size = pd.concat(answers).groupby("size")
    return [{"clips_per_label": size, **_headline(rows, untestable)} for size, rows in by_size]


def _headline(table: pd.DataFrame, untestable: list[str]) -> dict[str, float]:
    testable = table[~table["truth"].isin(untestable)]
    figures = metrics.summary(testable) if len(testable) else {}
    return {name: figures[name] for name in ("accuracy", "macro_f1") if name in figures}
