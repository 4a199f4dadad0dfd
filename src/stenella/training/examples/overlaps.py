"""Examples in which two animals call at once, made from windows that hold one."""

import numpy as np
import pandas as pd

from stenella.recipe import Recipe
from stenella.training.examples.views import View

_COUNT = 900
_SAME_LABEL_SHARE = 0.2  # so that a dense chorus of one species is not taken for two
_GAIN_DB = 6.0  # with more, the weaker call is often inaudible and its label is wrong


def plan_overlaps(examples: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """One row for each overlap: its `view`, and its `first` and `second` row of `examples`.

    Every label gets the same number. Windows are chosen by key and not by position, so that most
    choices, and their cached embeddings, stay the same from one fold to the next.
    """
    plain = examples[examples["trains_label"] & (examples["copy"] == 0)].sort_values("key")
    excerpts = {row: view.excerpt for row, view in plain["view"].items()}
    pools = [keys for _, keys in plain.groupby("label")["key"]]
    places = [keys.to_numpy(float) / 2**64 for keys in pools]
    rows = []
    for own, keys in enumerate(pools):
        for number in range(_COUNT // len(pools)):
            turn, position = divmod(number, len(keys))
            rng = np.random.default_rng([recipe.seed, keys.iloc[position], turn])
            other = (own + int(rng.integers(1, max(2, len(pools))))) % len(pools)
            other = own if rng.random() < _SAME_LABEL_SHARE else other
            partner = np.searchsorted(places[other], rng.random()) % len(pools[other])
            # The recording with the wider band comes first, and sets the noise floor.
            first, second = sorted(
                [keys.index[position], pools[other].index[partner]],
                key=lambda row: -excerpts[row].recording.sample_rate,
            )
            view = View(
                excerpts[first],
                sigma=recipe.augment.gaussian_sigma,
                overlap=excerpts[second],
                overlap_db=rng.uniform(-_GAIN_DB, _GAIN_DB),
            )
            rows.append((view, first, second))
    return pd.DataFrame(rows, columns=["view", "first", "second"])
