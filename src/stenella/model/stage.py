"""A stage: a front end, a network and the heads that read its embeddings."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from stenella._typing import Floats
from stenella.audio import Sound
from stenella.features import FrontEnd
from stenella.features.contrasts import contrasts
from stenella.model.heads import LinearHead
from stenella.model.network import run_network

_BATCH_NUMBERS = 1 << 17  # larger batches fall out of the CPU's cache and run slower


@dataclass(frozen=True, eq=False)
class Stage:
    """One path from sound to logits.

    Attributes
    ----------
    front_end : FrontEnd
        Turns each window into features.
    network : bytes or None
        An ONNX network from features to an embedding. Without one, the embedding is the features,
        or the `contrasts` of a whitened picture.
    presence : LinearHead or None
        One or more logits that an animal is there, of which the highest counts.
    label, call_type : LinearHead or None
        A logit for each label or call type, for a softmax.
    output : str
        The name of the network's embedding, if that is not its first output.
    label_presence : LinearHead or None
        A logit for each label, independent of the others.
    """

    front_end: FrontEnd
    network: bytes | None = None
    presence: LinearHead | None = None
    label: LinearHead | None = None
    call_type: LinearHead | None = None
    output: str = ""
    label_presence: LinearHead | None = None

    def embed(self, sound: Sound, starts_s: Floats) -> Floats:
        """The embeddings of one or more windows of `sound`, (windows, numbers)."""
        return self.embed_features(self.front_end.features(sound, starts_s))

    def embed_features(self, features: Iterable[Floats]) -> Floats:
        """The embeddings of one or more windows' features, (windows, numbers)."""
        features = iter(features)
        parts = []
        for first in features:
            batch = np.stack([first, *islice(features, _BATCH_NUMBERS // first.size)])
            if self.network:
                batch = run_network(self.network, batch, output=self.output)
            elif self.front_end.whitened:
                batch = contrasts(batch)
            parts.append(batch)
        return np.concatenate(parts).reshape(sum(map(len, parts)), -1)
