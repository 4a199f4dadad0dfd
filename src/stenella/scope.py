"""What an encounter or a verdict is about: some labels, and the band in which they call."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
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
    bands_hz : tuple of pairs
        Each label's own band. It is not stored with a verdict.
    """

    labels: tuple[str, ...]
    low_hz: float
    high_hz: float
    other_labels: tuple[str, ...] = ()
    bands_hz: tuple[tuple[float, float], ...] = field(default=(), compare=False)

    def covers(self, other: "Scope", *, species: Iterable[str] = ()) -> bool:
        """Whether a verdict given in this scope, confirming `species`, speaks for `other` too.

        It does if they share a label. It also reaches a detector that was added later, if each of
        its labels there may be the same animal, in the same band.
        """
        theirs, species = set(other.labels), set(species)
        if theirs.intersection(self.labels):
            return True
        alike = all(
            any(may_include(label, own) or may_include(own, label) for own in self.labels)
            for label in theirs - species
        )
        named = not species or any(may_include(*pair) for pair in product(theirs, species))
        bands_hz = other.bands_hz or [(other.low_hz, other.high_hz)]
        in_band = all(self._overlaps(*band_hz) for band_hz in bands_hz)
        return alike and named and in_band and theirs.isdisjoint(self.other_labels)

    def to_json(self) -> str:
        record = {key: value for key, value in asdict(self).items() if key != "bands_hz"}
        return json.dumps(record, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        record = json.loads(text)
        return cls(**record | {key: tuple(record[key]) for key in ("labels", "other_labels")})

    def _overlaps(self, low_hz: float, high_hz: float) -> bool:
        """Whether at least half of the narrower band lies in the other."""
        shared_hz = min(self.high_hz, high_hz) - max(self.low_hz, low_hz)
        return 2 * shared_hz >= min(self.high_hz - self.low_hz, high_hz - low_hz)
