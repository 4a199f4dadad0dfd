"""Window scores: a model's probabilities, before any decision."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from stenella._typing import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Scores:
    """Probabilities for each window, as float32.

    Attributes
    ----------
    presence : array of shape (windows,)
        That an animal of interest is there.
    labels : array of shape (windows, labels)
        That it is of each label, if there is one animal. What a row lacks of 1 is the probability
        of a sound unlike any label.
    call_types : array of shape (windows, call types)
        Likewise for the kind of call.
    label_presence : array of shape (windows, labels)
        That each label is among the animals there, whatever the others. It has no columns unless
        the model is multi-label.
    """

    presence: Floats
    labels: Floats
    call_types: Floats
    label_presence: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    def __post_init__(self) -> None:
        if self.label_presence.ndim == 1:
            object.__setattr__(self, "label_presence", self.labels[:, :0])

    def __len__(self) -> int:
        return len(self.presence)

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The windows of one or more `parts`, in order."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def pooled(self, clips: Ints) -> Self:
        """One row for each distinct value in `clips`, (windows,), in rising order.

        A clip holds an animal, or a label, if any of its windows does. The probabilities of labels
        and call types are averaged over its windows, weighted by presence.
        """
        distinct, clip = np.unique(clips, return_inverse=True)

        def reduce(how: np.ufunc, columns: Floats) -> Floats:
            total = np.zeros((len(distinct), *columns.shape[1:]), np.float32)
            how.at(total, clip, columns)
            return total

        weights = self.presence + 1e-6
        of_sum = (weights / np.bincount(clip, weights)[clip])[:, None]
        of_highest = (weights / reduce(np.maximum, weights)[clip])[:, None]
        return type(self)(
            reduce(np.maximum, self.presence),
            reduce(np.add, self.labels * of_sum),
            reduce(np.add, self.call_types * of_sum),
            reduce(np.maximum, self.label_presence * of_highest),
        )
