"""How often the default recipe finds both species in an overlap, and a second in a single call.

Usage: python benchmarks/overlaps.py DATA
DATA is the folder of real recordings; see docs/contributing.md.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from stenella.api.inputs import load_inputs
from stenella.evaluation.predictions import held_out_views
from stenella.evaluation.protocol import Protocol, partitions
from stenella.model import Model, decide
from stenella.recipe import load_recipe
from stenella.simulation import write_labelled
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.overlaps import plan_overlaps
from stenella.training.examples.plan import plan_examples
from stenella.training.examples.views import View
from stenella.training.fit import fit
from stenella.vocabulary import BACKGROUND

TWO = ["Northern_Right_Whale", "White-sided_Dolphin"]
FIVE = ["Fin_Whale", "Northern_Right_Whale", "Killer_Whale", "Striped_Dolphin", "Ross_Seal"]
TESTED_OVERLAPS = 150  # in each fold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    table = parser.parse_args().data / "watkins/benchmark.csv"
    watkins = load_inputs(table, labels=None, group=None).annotations
    with TemporaryDirectory() as scratch, EmbeddingCache() as cache:
        simulated = load_inputs(write_labelled(scratch, recordings=9), labels=None, group=None)
        datasets = {
            "Three simulated dolphins": simulated.annotations,
            "Two Watkins species": watkins[watkins["label"].isin(TWO)],
            "Five Watkins species": watkins[watkins["label"].isin(FIVE)],
            "All Watkins species": watkins,
        }
        for name, annotations in datasets.items():
            both, second = held_out(annotations, cache)
            print(
                f"{name}: both found in {np.mean(both):.0%} of {len(both)} overlaps, "
                f"a second label in {np.mean(second):.1%} of {len(second)} single windows",
                flush=True,
            )


def held_out(annotations: pd.DataFrame, cache: EmbeddingCache) -> tuple[list[bool], list[bool]]:
    """Whether both labels were found in each overlap, and two in each window of one species."""
    both, second = [], []
    for partition in partitions(annotations, load_recipe(), Protocol(folds=3)):
        model, recipe = fit(partition.training_set, cache), partition.training_set.recipe
        calls = partition.test[partition.test["label"] != BACKGROUND]
        single = species_in(held_out_views(calls, model, None, 0), model, cache)
        second += [len(found) > 1 for found in single]
        examples = plan_examples(calls[calls["label"].isin(model.labels)], recipe)
        overlaps = plan_overlaps(examples, recipe).sample(TESTED_OVERLAPS, random_state=0)
        truths = [
            set(examples["label"][list(pair)]) for pair in overlaps[["first", "second"]].values
        ]
        mixed = species_in(overlaps["view"].tolist(), model, cache)
        both += [
            truth <= found for truth, found in zip(truths, mixed, strict=True) if len(truth) > 1
        ]
    return both, second


def species_in(views: list[View], model: Model, cache: EmbeddingCache) -> list[set[str]]:
    rates = np.array([view.excerpt.recording.sample_rate for view in views])
    answers = decide(cache.score(model, views), model.card, sample_rate=rates)
    return [set(species.split(" + ")) for species in answers["species"]]


if __name__ == "__main__":
    main()
