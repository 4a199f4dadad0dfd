"""From annotations and a recipe to a model."""

from dataclasses import dataclass, replace

import pandas as pd

from stenella.errors import StenellaError
from stenella.model import Label, Model
from stenella.recipe import Recipe
from stenella.training.adapt import adapted
from stenella.training.call_bands import labels_with_bands
from stenella.training.card import write_card
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.overlaps import plan_overlaps
from stenella.training.examples.plan import plan_lessons
from stenella.training.examples.windows import windows_of
from stenella.training.gate import Gate, choose_gate
from stenella.training.heads.cross_fit import inner_folds
from stenella.training.heads.multi_label import fit_multi_label
from stenella.training.heads.naming import Naming, fit_naming, naming_against_background
from stenella.training.heads.presence import fit_against_background, presence_of
from stenella.training.stages import make_stages


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """What is to be learned: a settled recipe, the labels with their bands, and the windows."""

    recipe: Recipe
    labels: list[Label]
    windows: pd.DataFrame


def plan(annotations: pd.DataFrame, recipe: Recipe) -> TrainingSet:
    """Measure the labels' bands, adapt the recipe to them and cut the windows."""
    labels = labels_with_bands(annotations)
    if not labels:
        raise StenellaError("the training data holds only background: there is no animal to learn")
    recipe = adapted(recipe, labels, annotations)
    return TrainingSet(recipe, labels, windows_of(annotations, recipe))


def fit(training_set: TrainingSet, bench: EmbeddingCache) -> Model:
    """Train a model. Its scores and thresholds are set on groups held out inside `training_set`."""
    recipe, labels = training_set.recipe, training_set.labels
    names = [label.name for label in labels]
    lessons = plan_lessons(training_set.windows, recipe)
    if not lessons["names"].any():
        raise StenellaError("every window holds two species, so none can teach a label")
    folds, by_group = inner_folds(lessons, recipe.seed)
    lessons = lessons.assign(fold=folds)

    main, detector = make_stages(lessons, names, recipe, bench)
    embeddings = bench.embed(main, lessons["view"].tolist())
    gate = Gate("a network of its own", detector, recipe.detector.threshold) if detector else None
    naming = Naming(main.label) if main.label else None
    presence = None
    if not (detector or main.presence):
        fitted = fit_against_background(embeddings, lessons, names, recipe)
        presence = presence_of(fitted)
        main = replace(main, presence=presence.head)
        gate = choose_gate(lessons, presence.held_out >= presence.threshold, labels, recipe, bench)
        if recipe.head.kind == "ridge" and len(names) > 1:
            naming = naming_against_background(fitted, len(names))
    if naming is None and len(names) > 1:
        naming = fit_naming(embeddings, lessons, "label", names, recipe)
    main = replace(main, label=naming.head if naming else None)

    card = write_card(
        recipe,
        labels,
        training_set.windows,
        presence=presence,
        naming=naming,
        gate=gate,
        by_group=by_group,
    )
    if recipe.head.multi_label and len(names) > 1:
        overlaps = plan_overlaps(lessons, recipe)
        mixed = bench.embed(main, overlaps["view"].tolist())
        multi = fit_multi_label(embeddings, lessons, mixed, overlaps, names, recipe)
        main = replace(main, label_presence=multi.head)
        thresholds = tuple(map(tuple, multi.pair_thresholds.round(4).tolist()))
        card = card.model_copy(update={"pair_thresholds": thresholds})
    call_types = sorted(set(lessons.loc[lessons["names"], "call_type"]) - {""})
    if len(call_types) > 1:
        typing = fit_naming(embeddings, lessons, "call_type", call_types, recipe)
        main = replace(main, call_type=typing.head)
        card = card.model_copy(update={"call_types": tuple(call_types)})
    return Model(card, main, gate.stage if gate else None)
