"""A model's answers for test windows, and for the clips or annotations that they make up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from stenella.evaluation.noise import AddedNoise
from stenella.model import Model, decide
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.views import View, excerpts_of

_ABOUT = [
    "annotation",
    "file",
    "group",
    "label",
    "channel",
    "start_s",
    "end_s",
    "source",
    "source_row",
]


@dataclass(frozen=True, eq=False)
class Predictions:
    """Tables with the columns of `schema.PREDICTIONS`, and `annotation`.

    `clips` has a row for each tested clip or annotation, and `windows` one for each window.
    """

    clips: pd.DataFrame
    windows: pd.DataFrame

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        clips = pd.concat([part.clips for part in parts])
        windows = pd.concat([part.windows for part in parts], ignore_index=True)
        return cls(clips.sort_values(["shuffle", "annotation"], ignore_index=True), windows)


def held_out_views(
    windows: pd.DataFrame, model: Model, noise: AddedNoise | None, seed: int
) -> list[View]:
    """The test windows as they were recorded, or with `noise` added."""
    if noise:
        return noise.views(windows, model.front_end, seed)
    return [View(excerpt) for excerpt in excerpts_of(windows)]


def predict(
    model: Model,
    windows: pd.DataFrame,
    views: Sequence[View],
    cache: EmbeddingCache,
    *,
    shuffle: int = 1,
    fold: int = 1,
) -> Predictions:
    """Score `views`, one for each of `windows`."""
    scores = cache.score(model, views)
    # Added noise widens the band, as a faster recorder would have.
    rates = [
        max(part.recording.sample_rate for part in (view.excerpt, view.noise) if part)
        for view in views
    ]
    about = windows[_ABOUT].rename(columns={"label": "truth"}).reset_index(drop=True)
    about = about.assign(shuffle=shuffle, fold=fold, rate=rates)
    how = dict.fromkeys(about.columns.drop("annotation"), "first") | {"end_s": "max"}
    clips = about.groupby("annotation", as_index=False).agg(how)
    pooled = scores.pooled(about["annotation"].to_numpy())
    return Predictions(
        *(
            table.drop(columns="rate").assign(
                **decide(part, model.card, sample_rate=table["rate"].to_numpy())
            )
            for table, part in ((clips, pooled), (about, scores))
        )
    )
