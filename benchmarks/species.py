"""How well the default recipe names Watkins species on held-out tapes.

Usage: python benchmarks/species.py DATA [--shuffles 5] [--recipe R] [--encoder FILE]
       [--only tapes dates unseen]
DATA is the folder of real recordings; see docs/contributing.md.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from stenella.api.inputs import Inputs, load_inputs
from stenella.evaluation.predictions import Predictions, held_out_views, predict
from stenella.evaluation.protocol import Protocol, partitions
from stenella.evaluation.result import measure
from stenella.recipe import Recipe, load_recipe
from stenella.training import first_stage, stages
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.windows import windows_of
from stenella.training.fit import fit, plan
from stenella.vocabulary import BACKGROUND, UNKNOWN

TITLES = {
    "tapes": "By tape",
    "dates": "Tapes of one date merged",
    "unseen": "Species left out of training, mean share of clips",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--shuffles", type=int, default=5)
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--encoder", type=Path, help="from scripts/build_encoder.py --output")
    parser.add_argument("--only", nargs="+", default=["tapes", "dates", "unseen"])
    options = parser.parse_args()
    if options.encoder:
        stages.builtin_encoder = first_stage.builtin_encoder = options.encoder.read_bytes
    inputs = load_inputs(
        options.data / "watkins/benchmark.csv",
        labels=None,
        group=None,
        noise=options.data / "sanctsound/background",
    )
    recipe, protocol = load_recipe(options.recipe), Protocol(shuffles=options.shuffles)
    by_date = replace(inputs, annotations=merge_dates(inputs.annotations))
    with EmbeddingCache() as cache:
        parts = {
            "tapes": lambda: held_out(inputs, recipe, protocol, cache),
            "dates": lambda: held_out(by_date, recipe, protocol, cache),
            "unseen": lambda: left_out_species(inputs.annotations, recipe, cache),
        }
        for name in options.only:
            print(f"\n{TITLES[name]}\n{parts[name]().round(3)}", flush=True)


def merge_dates(annotations: pd.DataFrame) -> pd.DataFrame:
    """Join tapes that share a recording date."""
    groups = annotations["group"]
    dates = annotations["date"].where(annotations["date"] != "", groups)
    while not (joined := groups.groupby(dates).transform("min")).equals(groups):
        groups = joined.groupby(groups).transform("min")
    return annotations.assign(group=groups)


def held_out(
    inputs: Inputs, recipe: Recipe, protocol: Protocol, cache: EmbeddingCache
) -> pd.DataFrame:
    """The figures of `stenella evaluate`, clean and in noise, with real background as a test."""
    parts: dict[str, list[Predictions]] = {"clean": [], "in noise": []}
    quiet = []
    for partition in partitions(inputs.annotations, recipe, protocol):
        model, test = fit(partition.training_set, cache), partition.test
        place = {"shuffle": partition.shuffle, "fold": partition.fold}
        for name, noise in (("clean", None), ("in noise", inputs.noise)):
            views = held_out_views(test, model, noise, protocol.seed)
            parts[name].append(predict(model, test, views, cache, **place))
        sea = windows_of(inputs.noise.clips, model.front_end)
        quiet.append(predict(model, sea, held_out_views(sea, model, None, 0), cache, **place))
    sea = Predictions.join(quiet)
    table = {}
    for name, predictions in parts.items():
        joined = Predictions.join(predictions)
        figures = measure(joined, protocol.untestable(inputs.annotations))
        low, high = figures["intervals"]["macro_f1"]
        table[name] = {
            "labels": len(figures["per_class"]),
            "macro-F1": figures["macro_f1"],
            "interval low": low,
            "interval high": high,
            "accuracy": figures["accuracy"],
            "calibration error": figures["calibration"]["expected_error"],
            "clips detected": figures["answers"]["calls_detected"],
            "clips named": figures["answers"]["calls_named"],
            "names right": figures["answers"]["named_right"],
            "windows with two labels": _several(joined.windows),
            "clips with two labels": _several(joined.clips),
        }
    table["clean"]["background clips named"] = (
        ~sea.clips["label"].isin([BACKGROUND, UNKNOWN])
    ).mean()
    table["clean"]["background windows detected"] = (sea.windows["label"] != BACKGROUND).mean()
    return pd.DataFrame(table)


def _several(answers: pd.DataFrame) -> float:
    return answers["species"].str.contains(" + ", regex=False).mean()


def left_out_species(annotations: pd.DataFrame, recipe: Recipe, cache: EmbeddingCache) -> pd.Series:
    """What each species is called by a model that learned neither it nor its tapes."""
    shares = []
    for _, own in annotations.groupby("label"):
        model = fit(plan(annotations[~annotations["group"].isin(own["group"])], recipe), cache)
        test = windows_of(own, model.front_end)
        answers = predict(model, test, held_out_views(test, model, None, 0), cache).clips["label"]
        shares.append([np.mean(answers == label) for label in (UNKNOWN, BACKGROUND)])
    return pd.Series(np.mean(shares, axis=0), [UNKNOWN, BACKGROUND])


if __name__ == "__main__":
    main()
