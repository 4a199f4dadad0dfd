"""Window scores: what a model hears, before any decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from stenella._typing import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Scores:
    """Probabilities for each window, as float32.

    `presence`, (windows,): that an animal of interest is there.
    `labels`, (windows, labels): that it is of each label, if one is there. What a row lacks of 1
    is the chance of a sound unlike any label.
    `call_types`, (windows, call types): likewise for the kind of call.
    """

    presence: Floats
    labels: Floats
    call_types: Floats

    def __len__(self) -> int:
        return len(self.presence)

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        return type(self)(self.presence[rows], self.labels[rows], self.call_types[rows])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The windows of one or more `parts`, in order."""
        return cls(
            np.concatenate([part.presence for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.call_types for part in parts]),
        )

    def pooled(self, clips: Ints) -> Self:
        """One row for each distinct value in `clips`, (windows,), in rising order.

        A clip holds an animal if any window does, and windows name it in step with their presence.
        """
        distinct, clip = np.unique(clips, return_inverse=True)
        presence = np.zeros(len(distinct), np.float32)
        np.maximum.at(presence, clip, self.presence)
        weights = self.presence + 1e-6
        weights = (weights / np.bincount(clip, weights)[clip])[:, None]

        def average(columns: Floats) -> Floats:
            total = np.zeros((len(distinct), columns.shape[1]), np.float32)
            np.add.at(total, clip, columns * weights)
            return total

        return type(self)(presence, average(self.labels), average(self.call_types))
