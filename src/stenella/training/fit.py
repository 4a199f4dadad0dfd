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
from stenella.training.embedding_store import Embeddings
from stenella.training.examples.overlaps import plan_overlaps
from stenella.training.examples.plan import plan_examples
from stenella.training.examples.windows import windows_of
from stenella.training.first_stage import FirstStage, choose_first_stage
from stenella.training.heads.classifier import (
    Classifier,
    classifier_against_background,
    fit_classifier,
)
from stenella.training.heads.cross_fit import inner_folds
from stenella.training.heads.multi_label import fit_multi_label
from stenella.training.heads.presence import fit_against_background, presence_of
from stenella.training.stages import make_stages


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The recipe as adapted to the data, the labels with their bands, and the training windows."""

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


def fit(training_set: TrainingSet, cache: EmbeddingCache) -> Model:
    """Train a model. Its scores and thresholds are set on groups held out inside `training_set`."""
    recipe, labels = training_set.recipe, training_set.labels
    names = [label.name for label in labels]
    examples = plan_examples(training_set.windows, recipe)
    if not examples["trains_label"].any():
        raise StenellaError("every window holds two species, so they cannot be told apart")
    folds, by_group = inner_folds(examples, recipe.seed)
    examples = examples.assign(fold=folds)

    main, detector = make_stages(examples, names, recipe, cache)
    embeddings = cache.embed(main, examples["view"].tolist())
    first_stage = presence = None
    classifier = Classifier(main.label) if main.label else None
    if detector:
        first_stage = FirstStage("a network of its own", detector, recipe.detector.threshold)
    elif not main.presence:
        fitted = fit_against_background(embeddings, examples, names, recipe)
        presence = presence_of(fitted)
        main = replace(main, presence=presence.head)
        detected = presence.held_out >= presence.threshold
        first_stage = choose_first_stage(examples, detected, labels, recipe, cache)
        if recipe.head.kind == "ridge" and len(names) > 1:
            classifier = classifier_against_background(fitted, len(names))
    if classifier is None and len(names) > 1:
        classifier = fit_classifier(embeddings, examples, "label", names, recipe)
    main = replace(main, label=classifier.head if classifier else None)

    card = write_card(
        recipe,
        labels,
        training_set.windows,
        presence=presence,
        classifier=classifier,
        first_stage=first_stage,
        by_group=by_group,
    )
    model = Model(card, main, first_stage.stage if first_stage else None)
    if recipe.head.multi_label and len(names) > 1:
        model = _with_label_presence(model, examples, recipe, cache)
    return _with_call_types(model, embeddings, examples, recipe)


def _with_label_presence(
    model: Model, examples: pd.DataFrame, recipe: Recipe, cache: EmbeddingCache
) -> Model:
    overlaps = plan_overlaps(examples, recipe)
    embeddings = cache.embed(model.main, [*examples["view"], *overlaps["view"]])
    fitted = fit_multi_label(embeddings, examples, overlaps, list(model.labels), recipe)
    thresholds = tuple(map(tuple, fitted.pair_thresholds.round(6).tolist()))
    card = model.card.model_copy(update={"pair_thresholds": thresholds})
    return replace(model, card=card, main=replace(model.main, label_presence=fitted.head))


def _with_call_types(
    model: Model, embeddings: Embeddings, examples: pd.DataFrame, recipe: Recipe
) -> Model:
    call_types = sorted(set(examples.loc[examples["trains_label"], "call_type"]) - {""})
    if len(call_types) < 2:
        return model
    fitted = fit_classifier(embeddings, examples, "call_type", call_types, recipe)
    card = model.card.model_copy(update={"call_types": tuple(call_types)})
    return replace(model, card=card, main=replace(model.main, call_type=fitted.head))
