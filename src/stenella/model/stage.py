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
    """Without a `network`, the embedding is the features, or a whitened picture's `contrasts`.

    `presence` gives a logit for each kind of evidence, of which the strongest counts. `label` and
    `call_type` give one for each of the model's labels and call types. `output` names the
    network's embedding, if that is not its first output. `label_presence` gives each label a logit
    of its own, where those of `label` compete in a softmax.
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
