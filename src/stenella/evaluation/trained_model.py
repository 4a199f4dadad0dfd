"""Testing a trained model on other data."""

import pandas as pd

from stenella.errors import StenellaError
from stenella.evaluation.noise import AddedNoise
from stenella.evaluation.predictions import held_out_views, predict
from stenella.evaluation.result import Evaluation, mean_embeddings, measure
from stenella.model import Model
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.windows import windows_of
from stenella.vocabulary import BACKGROUND


def evaluate_model(
    annotations: pd.DataFrame,
    model: Model,
    cache: EmbeddingCache,
    *,
    noise: AddedNoise | None = None,
    seed: int = 0,
) -> Evaluation:
    """Score `model` on the annotations whose recordings it did not learn from."""
    learned = set(model.card.audio_hashes)
    seen = annotations["audio_hash"].isin(learned)
    if seen.all():
        raise StenellaError(
            "the model was trained on all of these recordings, so they cannot test it. Give other "
            "recordings, or leave out `model` to cross-validate a recipe"
        )
    known = [*model.labels, BACKGROUND] if model.card.background_is_label else list(model.labels)
    spelling = {name.casefold(): name for name in known}
    unseen = annotations[~seen]
    unseen = unseen.assign(label=[spelling.get(name.casefold(), name) for name in unseen["label"]])
    untestable = sorted(set(unseen["label"]) - set(known))
    if unseen["label"].isin(untestable).all():
        raise StenellaError(
            f"the data has none of the model's labels ({', '.join(known)}); rename with `label_map`"
        )
    if noise:
        noise = noise.apart_from(learned | set(annotations["audio_hash"]))
    windows = windows_of(unseen, model.front_end)
    views = held_out_views(windows, model, noise, seed)
    predictions = predict(model, windows, views, cache)
    figures = measure(predictions, untestable)
    figures["audit"] = {
        "leaky": False,
        "groups": unseen["group"].nunique(),
        "seen_in_training": sorted(set(annotations.loc[seen, "file"])),
        "groups_in_training": sorted(set(unseen["group"]) & set(model.card.groups)),
    }
    embeddings = mean_embeddings(cache.embed(model.main, views), windows)
    return Evaluation(figures, predictions.clips, predictions.windows, unseen, model, embeddings)
