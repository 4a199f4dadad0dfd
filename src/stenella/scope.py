"""What an encounter or a verdict is about: some labels, and the band in which they call."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import product
from typing import Self

from stenella.vocabulary import may_include


@dataclass(frozen=True)
class Scope:
    """Labels of one detector that share their encounters.

    Attributes
    ----------
    labels : tuple of str
    low_hz, high_hz : float
        The band that holds the calls of all these labels.
    other_labels : tuple of str
        The rest of the scan's labels, which have encounters of their own.
    """

    labels: tuple[str, ...]
    low_hz: float
    high_hz: float
    other_labels: tuple[str, ...] = ()

    def covers(self, other: "Scope", *, species: Iterable[str] = ()) -> bool:
        """Whether a verdict given in this scope, confirming `species`, speaks for `other` too.

        It does if they share a label. It also reaches a detector that was added later, if that
        listens in the same band for what may be the same animal.
        """
        theirs = set(other.labels)
        if theirs.intersection(self.labels):
            return True
        if species := list(species):
            pairs = list(product(theirs, species))
        else:
            pairs = [*product(theirs, self.labels), *product(self.labels, theirs)]
        same_animal = any(may_include(label, name) for label, name in pairs)
        return same_animal and theirs.isdisjoint(self.other_labels) and self._overlaps(other)

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        record = json.loads(text)
        return cls(**record | {key: tuple(record[key]) for key in ("labels", "other_labels")})

    def _overlaps(self, other: "Scope") -> bool:
        """Whether at least half of the narrower band lies in the other."""
        shared_hz = min(self.high_hz, other.high_hz) - max(self.low_hz, other.low_hz)
        return 2 * shared_hz >= min(self.high_hz - self.low_hz, other.high_hz - other.low_hz)
