"""A model: one or two stages that turn sound into window scores."""

from dataclasses import dataclass

import numpy as np

from stenella._typing import Floats
from stenella.audio import Sound, margin_s
from stenella.features import FrontEnd
from stenella.model.card import Card
from stenella.model.heads import LinearHead
from stenella.model.odds import expit, softmax
from stenella.model.scores import Scores
from stenella.model.stage import Stage


@dataclass(frozen=True, eq=False)
class Model:
    """`gate`, if there is one, hears every window, and `main` hears those that it passes.

    Presence is that of `main` in the windows that pass, or the gate's if `main` has no such head.
    """

    card: Card
    main: Stage
    gate: Stage | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.card.labels)

    @property
    def multi_label(self) -> bool:
        """Whether each label has its own score, so that several can be present in one window."""
        return self.main.label_presence is not None

    @property
    def front_end(self) -> FrontEnd:
        """The front end whose windows the model scores."""
        return self.main.front_end

    def audible_labels(self, sample_rate: int) -> tuple[str, ...]:
        """The labels that a recording at this rate can hear."""
        labels = self.card.labels
        return tuple(label.name for label in labels if sample_rate >= label.min_sample_rate)

    def margin_s(self, sample_rate: int) -> int:
        """The whole seconds that an excerpt needs on each side of the windows to be scored."""
        stages = [stage for stage in (self.main, self.gate) if stage]
        rates = [stage.front_end.working_rate(sample_rate) for stage in stages]
        # A gate's windows snap to its own frames, so they can reach a little further.
        return max(int(self.gate is not None), *(margin_s(sample_rate, rate) for rate in rates))

    def score(self, sound: Sound, starts_s: Floats, *, name_all: bool = False) -> Scores:
        """Score the windows that start at `starts_s`, a run of `front_end.starts_s`.

        Windows that the gate stops have no label scores, unless `name_all` asks for them.
        """
        count = len(starts_s)
        scores = Scores(
            np.zeros(count, np.float32),
            np.zeros((count, len(self.card.labels)), np.float32),
            np.zeros((count, len(self.card.call_types)), np.float32),
            np.zeros((count, len(self.card.labels) * self.multi_label), np.float32),
        )
        gated = self.gate.embed(sound, starts_s) if self.gate and count else None
        heard = np.ones(count, bool)
        if gated is not None and not name_all:
            heard = self._gate_presence(gated) >= self.card.gate_threshold
        if heard.any():
            embeddings = self.main.embed(sound, starts_s[heard])
            found = self.score_embeddings(embeddings, None if gated is None else gated[heard])
            for name, values in vars(found).items():
                getattr(scores, name)[heard] = values
        return scores

    def score_embeddings(self, embeddings: Floats, gated: Floats | None = None) -> Scores:
        """Scores from the embeddings of `main` and, if there is a gate, of the gate."""
        count, labels = len(embeddings), len(self.card.labels)
        presence = np.ones(count, np.float32)
        call_types = _shares(self.main.call_type, embeddings)
        if self.main.presence:
            presence = _presence(self.main.presence, embeddings)
        if self.gate and gated is not None:
            passing = self._gate_presence(gated)
            presence = presence if self.main.presence else passing
            presence = np.where(passing >= self.card.gate_threshold, presence, np.float32(0))
            if self.gate.call_type and not self.main.call_type:
                call_types = _shares(self.gate.call_type, gated)
        shares = np.ones((count, labels), np.float32)
        if self.main.label:
            # A label head may have one more output, for sounds unlike any label.
            shares = _shares(self.main.label, embeddings)[:, :labels]
        if not self.main.label_presence:
            return Scores(presence, shares, call_types)
        own = expit(self.main.label_presence(embeddings)).astype(np.float32)
        return Scores(presence, shares, call_types, own)

    def _gate_presence(self, gated: Floats) -> Floats:
        assert self.gate is not None and self.gate.presence is not None
        return _presence(self.gate.presence, gated)


def _presence(head: LinearHead, embeddings: Floats) -> Floats:
    return expit(head(embeddings).max(axis=1)).astype(np.float32)


def _shares(head: LinearHead | None, embeddings: Floats) -> Floats:
    if head is None:
        return np.zeros((len(embeddings), 0), np.float32)
    return softmax(head(embeddings)).astype(np.float32)
