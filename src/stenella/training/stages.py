"""The networks of a model: taken as they are, or trained."""

from dataclasses import replace
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from stenella.errors import StenellaError, require_extra
from stenella.model import LinearHead, Stage, builtin_encoder
from stenella.model.file import MAX_MODEL_BYTES
from stenella.recipe import Recipe, changed
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.views import View, view_features
from stenella.vocabulary import BACKGROUND


def make_stages(
    examples: pd.DataFrame, names: list[str], recipe: Recipe, cache: EmbeddingCache
) -> tuple[Stage, Stage | None]:
    """The main stage, and the detector of `first_stage = "network"`.

    They come with the heads that are learned by gradient descent, and with no others.
    """
    learns, softmax = recipe.network.learns, recipe.head.kind == "softmax"
    if len(names) == 1:
        # With one label there is nothing to classify, so a network learns to detect.
        return _detector(examples, recipe, cache) if learns else fixed_stage(recipe), None
    if not (learns or softmax):
        return fixed_stage(recipe), None
    labelled = examples[examples["trains_label"]]
    views, classes = labelled["view"].tolist(), pd.Index(names).get_indexer(labelled["label"])
    even = np.ones(len(names))
    if learns:
        main, last = pytorch().train_network(views, classes, even, recipe, cache)
    else:
        main = fixed_stage(recipe)
        embeddings = np.asarray(cache.embed(main, views))
        last = pytorch().train_softmax(embeddings, classes, even, recipe)
    detector = _detector(examples, recipe, cache) if recipe.first_stage == "network" else None
    return replace(main, label=last if softmax else None), detector


def fixed_stage(recipe: Recipe) -> Stage:
    """The recipe's front end and its network before any training."""
    kind = recipe.network.kind
    if kind == "onnx":
        return _users_encoder(recipe)
    if kind in ("builtin", "none"):
        return Stage(recipe.front_end, builtin_encoder() if kind == "builtin" else None)
    return Stage(recipe.front_end, pytorch().frozen_network(recipe))


def pytorch() -> ModuleType:
    """The part of training that needs PyTorch."""
    require_extra("research", "This recipe", "torch", "timm", "onnx")
    from stenella.training.deep import stages as deep

    return deep


def detector_recipe(recipe: Recipe) -> Recipe:
    """`recipe` with the pictures of its detector."""
    if recipe.first_stage != "network":
        return recipe
    size_px = recipe.detector.size_px
    return changed(recipe, {"picture": {"height": size_px, "width": size_px}})


def detector_examples(examples: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """With recorded background, a detector trains on simulated noise only if the recipe asks."""
    recorded = (examples["label"] == BACKGROUND) & ~examples["simulated"]
    if recorded.any() and not recipe.augment.noise_copies:
        return examples[
            (examples["trains_label"] | (examples["copy"] == 0)) & ~examples["simulated"]
        ]
    return examples


def _detector(examples: pd.DataFrame, recipe: Recipe, cache: EmbeddingCache) -> Stage:
    """A network that tells calls from background, with the two weighing the same."""
    examples = detector_examples(examples, recipe)
    present = (examples["label"] != BACKGROUND).to_numpy(int)
    stage, last = pytorch().train_network(
        examples["view"].tolist(), present, 1 / np.bincount(present), detector_recipe(recipe), cache
    )
    # The softmax of two logits is the logistic function of their difference.
    return replace(stage, presence=LinearHead(np.diff(last.weights), np.diff(last.bias)))


def _users_encoder(recipe: Recipe) -> Stage:
    path = Path(recipe.network.file)
    if not path.is_file():
        raise StenellaError(f"network.file: {path}: no such file")
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise StenellaError(f"{path}: larger than {MAX_MODEL_BYTES >> 30} GB, a model's limit")
    stage = Stage(recipe.front_end, path.read_bytes(), output=recipe.network.output)
    try:
        stage.embed_features([view_features(View(None), stage.front_end)] * 2)
    except Exception as error:  # ONNX Runtime's errors share no base class
        cause = " ".join(str(error).split())[:200]
        raise StenellaError(
            f"{path} does not run on windows of {recipe.window_samples:,} samples: {cause}"
        ) from error
    return stage
