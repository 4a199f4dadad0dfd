"""Baselines that use no audio: a label guessed from facts about the file."""

from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from stenella.evaluation.metrics import summary
from stenella.evaluation.protocol import Protocol
from stenella.labels.folds import random_test_rows

_PREFIX_LETTERS = 5


def no_audio_scores(annotations: pd.DataFrame, protocol: Protocol) -> dict[str, dict[str, float]]:
    """Accuracy and macro-F1 of guessing from sample rate, duration or file-name prefix alone.

    The guess is the label most given to training rows with the nearest value, each label weighing
    the same. `guessing` is what a label drawn at random scores.
    """
    names = annotations["file"].map(lambda file: PureWindowsPath(file).name[:_PREFIX_LETTERS])
    lengths_s = (annotations["end_s"] - annotations["start_s"]).clip(lower=0.01)
    facts = {
        "sample_rate": np.log(annotations["sample_rate"]),
        "duration": np.round(2 * np.log2(lengths_s)),
        "file_name_prefix": names.rank(method="dense"),
        "guessing": pd.Series(np.random.default_rng(0).random(len(names)), names.index),
    }
    testable = ~annotations["label"].isin(protocol.untestable(annotations))
    tests = [
        (shuffle, test)
        for shuffle in range(protocol.shuffles)
        for test in _tests(annotations, protocol, shuffle)
        if (test & testable).any() and not test.all()
    ]
    scores = {}
    for name, values in facts.items() if tests else ():
        guesses = [
            annotations.loc[test & testable, ["label", "group"]].assign(
                shuffle=shuffle,
                top_label=_guess(
                    values[~test], annotations["label"][~test], values[test & testable]
                ),
            )
            for shuffle, test in tests
        ]
        figures = summary(pd.concat(guesses).rename(columns={"label": "truth"}))
        scores[name] = {key: figures[key] for key in ("accuracy", "macro_f1")}
    return scores


def _tests(annotations: pd.DataFrame, protocol: Protocol, shuffle: int) -> list[np.ndarray]:
    if protocol.split == "random":
        seed = protocol.seed + shuffle
        return [random_test_rows(annotations["label"], share=protocol.test_share, seed=seed)]
    folds = protocol.folds_of(annotations, shuffle)
    return [folds == fold for fold in np.unique(folds)]


def _guess(values: pd.Series, labels: pd.Series, asked: pd.Series) -> np.ndarray:
    weights = 1 / labels.map(labels.value_counts())
    best = weights.groupby([values, labels]).sum().unstack(fill_value=0).idxmax(axis=1)
    return best.to_numpy()[best.index.get_indexer(asked, method="nearest")]
