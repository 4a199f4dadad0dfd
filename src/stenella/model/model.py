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
    """A trained model, as `train` returns it and `load_model` opens it.

    Attributes
    ----------
    card : Card
        Its name, labels, thresholds and origin.
    main : Stage
        The front end, network and heads that score a window.
    first_stage : Stage or None
        A cheaper stage that scores every window, so that `main` runs only on those that pass.
        Presence comes from `main`, or from the first stage if `main` has no presence head.
    """

    card: Card
    main: Stage
    first_stage: Stage | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of its labels, in the order of its scores."""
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
        """The labels whose calls a recording at `sample_rate`, in Hz, can hold."""
        labels = self.card.labels
        return tuple(label.name for label in labels if sample_rate >= label.min_sample_rate)

    def margin_s(self, sample_rate: int) -> int:
        """The whole seconds that an excerpt needs on each side of the windows to be scored."""
        stages = [stage for stage in (self.main, self.first_stage) if stage]
        rates = [stage.front_end.working_rate(sample_rate) for stage in stages]
        # A first stage's windows snap to its own frames, so they can reach a little further.
        least = int(self.first_stage is not None)
        return max(least, *(margin_s(sample_rate, rate) for rate in rates))

    def score(self, sound: Sound, starts_s: Floats, *, name_all: bool = False) -> Scores:
        """Score some windows of one channel.

        Parameters
        ----------
        sound : Sound
            The windows' audio, with `margin_s` on each side where the recording has it.
        starts_s : array of shape (windows,)
            Consecutive values of `front_end.starts_s`, in seconds from the recording's start.
        name_all : bool
            Also give label scores to windows that the first stage stops. They otherwise get zeros.

        Returns
        -------
        Scores
            A row for each window.
        """
        count, labels = len(starts_s), len(self.card.labels)
        scores = Scores(
            np.zeros(count, np.float32),
            np.zeros((count, labels), np.float32),
            np.zeros((count, len(self.card.call_types)), np.float32),
            np.zeros((count, labels if self.multi_label else 0), np.float32),
        )
        first = self.first_stage.embed(sound, starts_s) if self.first_stage and count else None
        passed = np.ones(count, bool)
        if first is not None and not name_all:
            passed = self._first_presence(first) >= self.card.first_stage_threshold
        if passed.any():
            embeddings = self.main.embed(sound, starts_s[passed])
            found = self.score_embeddings(embeddings, None if first is None else first[passed])
            for name, values in vars(found).items():
                getattr(scores, name)[passed] = values
        return scores

    def score_embeddings(self, embeddings: Floats, first: Floats | None = None) -> Scores:
        """Scores from the `embeddings` of `main` and, if there is one, of the `first` stage."""
        count, labels = len(embeddings), len(self.card.labels)
        presence = np.ones(count, np.float32)
        call_types = _shares(self.main.call_type, embeddings)
        if self.main.presence:
            presence = _presence(self.main.presence, embeddings)
        if self.first_stage and first is not None:
            first_presence = self._first_presence(first)
            presence = presence if self.main.presence else first_presence
            passed = first_presence >= self.card.first_stage_threshold
            presence = np.where(passed, presence, np.float32(0))
            if self.first_stage.call_type and not self.main.call_type:
                call_types = _shares(self.first_stage.call_type, first)
        shares = np.ones((count, labels), np.float32)
        if self.main.label:
            # A label head may have one more output, for sounds unlike any label.
            shares = _shares(self.main.label, embeddings)[:, :labels]
        if not self.main.label_presence:
            return Scores(presence, shares, call_types)
        label_presence = expit(self.main.label_presence(embeddings)).astype(np.float32)
        return Scores(presence, shares, call_types, label_presence)

    def _first_presence(self, embeddings: Floats) -> Floats:
        assert self.first_stage is not None and self.first_stage.presence is not None
        return _presence(self.first_stage.presence, embeddings)


def _presence(head: LinearHead, embeddings: Floats) -> Floats:
    return expit(head(embeddings).max(axis=1)).astype(np.float32)


def _shares(head: LinearHead | None, embeddings: Floats) -> Floats:
    if head is None:
        return np.zeros((len(embeddings), 0), np.float32)
    return softmax(head(embeddings)).astype(np.float32)
