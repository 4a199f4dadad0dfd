"""The record that each step of reading a set of recordings adds to."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path

from stenella.audio.recording import Recording


@dataclass
class Reading:
    """Recordings whose times and recorders have been judged together.

    Attributes
    ----------
    recordings : dict of Path to Recording
        By their paths.
    places : dict of Path to Path
        For each folder, the folder of its site.
    notes : list of str
        What was decided.
    doubts : list of str
        What the files leave open, each with the argument that settles it.
    """

    recordings: dict[Path, Recording]
    places: dict[Path, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def series(self, key: Callable[[Recording], Hashable]) -> list[list[Recording]]:
        """The recordings of one site that have the same `key`, leaving out those with None."""
        found = defaultdict(list)
        for recording in self.recordings.values():
            if (own := key(recording)) is not None:
                found[self.places[recording.path.parent], own].append(recording)
        return list(found.values())

    def update(self, recording: Recording) -> None:
        self.recordings[recording.path] = recording
