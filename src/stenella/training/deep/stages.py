"""Stages made with PyTorch: trained networks, softmax heads and frozen backbones."""

import hashlib
import time
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from stenella._typing import Floats, Ints
from stenella.model import LinearHead, Stage
from stenella.recipe import Recipe
from stenella.training.deep.export import to_onnx
from stenella.training.deep.loop import Examples, choose_device, seeded, train_loop
from stenella.training.deep.networks import build_network, classifier, example_batch, network_cost
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.views import View

__all__ = [
    "frozen_network",
    "network_cost",
    "seconds_per_picture",
    "train_network",
    "train_softmax",
]

_TIMED_PICTURES = 8


def train_network(
    views: Sequence[View],
    classes: Ints,
    class_weights: Floats,
    recipe: Recipe,
    cache: EmbeddingCache,
) -> tuple[Stage, LinearHead]:
    """The recipe's network after learning `classes`, and its last layer."""
    with seeded(recipe.seed, threads=cache.workers):
        # Built first, so that missing weights stop the run before any picture is drawn.
        network, example = build_network(recipe), example_batch(recipe)
        model = classifier(network, example, len(class_weights), recipe.network.dropout)
        files = cache.picture_files(recipe.front_end, views)
        examples = Examples(lambda rows: cache.store.read(files[rows]), classes, class_weights)
        task = [recipe.model_dump_json(), [file.name for file in files], classes.tolist()]
        checkpoint = cache.checkpoint(hashlib.sha256(repr(task).encode()).hexdigest()[:32])
        train_loop(model, examples, recipe.training, seed=recipe.seed, checkpoint=checkpoint)
        return Stage(recipe.front_end, to_onnx(network, example)), _last_layer(model)


def train_softmax(
    embeddings: Floats, classes: Ints, class_weights: Floats, recipe: Recipe
) -> LinearHead:
    """A last layer alone, on the embeddings of a network that stays as it is."""
    with seeded(recipe.seed, threads=1):
        example = torch.from_numpy(embeddings[:1])
        model = classifier(torch.nn.Identity(), example, len(class_weights), recipe.network.dropout)
        examples = Examples(embeddings.__getitem__, classes, class_weights)
        train_loop(model, examples, recipe.training, seed=recipe.seed)
    return _last_layer(model)


@lru_cache(maxsize=2)
def frozen_network(recipe: Recipe) -> bytes:
    """The recipe's network as it starts."""
    with seeded(recipe.seed, threads=1):
        return to_onnx(build_network(recipe), example_batch(recipe))


def seconds_per_picture(recipe: Recipe, *, threads: int) -> float:
    """What one picture adds to an epoch of the recipe's network on this computer."""
    training = recipe.training.model_copy(update={"epochs": 1})
    with seeded(recipe.seed, threads=threads):
        example = example_batch(recipe)
        model = classifier(build_network(recipe), example, 2, recipe.network.dropout)
        count = _TIMED_PICTURES if choose_device(training.device) == "cpu" else training.batch_size
        examples = Examples(
            lambda rows: example.numpy()[rows % 2], np.arange(count) % 2, np.ones(2)
        )
        train_loop(model, examples, training, seed=0)  # the first step is slow
        started = time.perf_counter()
        train_loop(model, examples, training, seed=0)
    return (time.perf_counter() - started) / count


def _last_layer(model: torch.nn.Module) -> LinearHead:
    layer = model.get_submodule("last").state_dict()
    return LinearHead(np.ascontiguousarray(layer["weight"].numpy().T), layer["bias"].numpy())
