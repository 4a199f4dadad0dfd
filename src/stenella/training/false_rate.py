"""The share of background windows that a scan should expect a model to detect."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stenella.features import FrontEnd
from stenella.model import Model
from stenella.model.card import USUAL_FALSE_RATE
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.views import Excerpt, View
from stenella.training.examples.windows import spread, touched

_MOST_WINDOWS = 400


def with_measured_false_rate(
    model: Model, annotations: pd.DataFrame, cache: EmbeddingCache
) -> Model:
    """Lower the assumed false rate of a model trained without background, if its data allow.

    The time between annotations was not trained on, and may hold calls that nobody marked, so the
    share of it that is detected is at least the false rate in those recordings. A lower rate lets a
    scan find animals that call seldom.
    """
    card = model.card
    views = [] if card.background_is_label else _unannotated(annotations, model.front_end)
    if len(views) * card.false_rate <= 1:
        return model
    detected = np.count_nonzero(cache.score(model, views).presence >= card.threshold)
    # Counting one more keeps a few windows from proving a low rate.
    rate = np.clip((detected + 1) / len(views), USUAL_FALSE_RATE, card.false_rate)
    return replace(model, card=card.model_copy(update={"false_rate": round(float(rate), 3)}))


def _unannotated(annotations: pd.DataFrame, front_end: FrontEnd) -> list[View]:
    """An even sample of the windows that no annotation touches."""
    length_s, found = front_end.windows.length_s, []
    place = ["path", "channel"]
    clips = annotations.groupby(place)["whole_file"].transform("any")
    for _, rows in annotations[~clips].groupby(place):
        recording, channel = rows.iloc[0][["recording", "channel"]]
        starts_s = front_end.starts_s(recording.duration_s)
        clear_s = starts_s[~touched(rows, starts_s, starts_s + length_s)]
        clear_s = clear_s[spread(len(clear_s), _MOST_WINDOWS)]
        found += [Excerpt(recording, channel, start_s, start_s + length_s) for start_s in clear_s]
    return [View(found[index]) for index in spread(len(found), _MOST_WINDOWS)]
