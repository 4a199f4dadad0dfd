"""How the score grows with the number of labelled clips."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from stenella.evaluation.protocol import Partition
from stenella.model import Model
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.embedding_store import outputs_of
from stenella.training.examples.plan import balanced_weights, plan_examples
from stenella.training.examples.views import View
from stenella.training.heads.ridge import fit_ridge
from stenella.vocabulary import BACKGROUND

SIZES = (1, 2, 5, 10)


def few_label_answers(
    partition: Partition, model: Model, views: Sequence[View], cache: EmbeddingCache
) -> Iterator[pd.DataFrame]:
    """For each of SIZES, the answers to the test clips after learning that many of each label.

    The clips are drawn from the partition's training side. Only the head is fitted again.
    """
    recipe = partition.training_set.recipe
    examples = plan_examples(partition.training_set.windows, recipe)
    background = (examples["label"] == BACKGROUND) & ~examples["simulated"]
    examples = examples[examples["trains_label"] | background]
    clips = examples.drop_duplicates("annotation").sample(frac=1, random_state=partition.shuffle)
    turn = clips.groupby("label").cumcount()
    tested = cache.embed(model.main, views)
    test = partition.test.rename(columns={"label": "truth"})
    about = test.groupby("annotation")[["truth", "group"]].first()
    for size in SIZES:
        part = examples[examples["annotation"].isin(clips.loc[turn < size, "annotation"])]
        classes, names = pd.factorize(part["label"])
        head = fit_ridge(
            cache.embed(model.main, part["view"].tolist()),
            classes,
            balanced_weights(part, part["label"]),
            part["window"].to_numpy(),
            count=len(names),
            penalty=recipe.head.penalty,
        )
        outputs = (
            pd.DataFrame(outputs_of(head, tested)).groupby(test["annotation"].to_numpy()).mean()
        )
        top_label = np.asarray(names)[outputs.to_numpy().argmax(axis=1)]
        yield about.assign(top_label=top_label, size=size, shuffle=partition.shuffle)
