"""How long a study will take, from timing a little of each cell's work on this computer."""

import time
from collections import Counter

from stenella.features import FrontEnd
from stenella.recipe import Recipe
from stenella.studies.runs import Run, StudyRunner
from stenella.training.examples.plan import plan_examples
from stenella.training.examples.views import View, view_features
from stenella.training.examples.windows import spread
from stenella.training.stages import detector_examples, detector_recipe, fixed_stage, pytorch

_TIMED_VIEWS = 8
_HEADS_S = 2.0  # fitting them, and exporting a network
_EMBEDDING_STEPS = 1 / 3  # a forward pass, against a training step


def estimate_s(runner: StudyRunner, runs: list[Run], *, workers: int) -> float:
    """The seconds that `runs` take on `workers` cores, good to a factor of about two.

    Every cell's network is loaded and tried, so a missing one stops the study before it starts.
    """
    counts = Counter(run.cell for run in runs)
    seconds, computed = 0.0, set[FrontEnd]()
    for run in {run.cell: run for run in runs}.values():
        partition = runner.partition(run)
        if partition is None:
            continue
        recipe = partition.training_set.recipe
        examples = plan_examples(partition.training_set.windows, recipe)
        views = examples["view"].iloc[spread(len(examples), _TIMED_VIEWS)].tolist()
        embedded = len(examples) + len(partition.test)
        feature_s, embedding_s = _view_seconds(views, recipe)
        if not (recipe.network.learns and recipe.front_end in computed):
            seconds += embedded * (feature_s + embedding_s) / workers
        computed.add(recipe.front_end)
        each_s = _HEADS_S
        if recipe.network.learns:
            steps = (
                recipe.training.epochs * examples["trains_label"].sum()
                + embedded * _EMBEDDING_STEPS
            )
            each_s += steps * pytorch().seconds_per_picture(recipe, threads=workers)
        if recipe.first_stage == "network":
            picture_s = pytorch().seconds_per_picture(detector_recipe(recipe), threads=workers)
            each_s += recipe.training.epochs * len(detector_examples(examples, recipe)) * picture_s
        seconds += counts[run.cell] * each_s
    return seconds


def _view_seconds(views: list[View], recipe: Recipe) -> tuple[float, float]:
    """What making one view's features takes, and embedding them with a network that is fixed."""
    view_features(views[0], recipe.front_end)  # the first pays for imports
    started = time.perf_counter()
    features = [view_features(view, recipe.front_end) for view in views]
    feature_s = (time.perf_counter() - started) / len(views)
    if recipe.network.learns:
        return feature_s, 0.0
    if recipe.head.kind == "softmax":
        pytorch()
    stage = fixed_stage(recipe)
    stage.embed_features(features[:1])
    started = time.perf_counter()
    stage.embed_features(features)
    return feature_s, (time.perf_counter() - started) / len(views)
