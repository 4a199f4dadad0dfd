"""The record that each step of reading a set of recordings adds to."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from stenella.audio.recording import Recording
from stenella.errors import StenellaError


class AmbiguousTimeError(StenellaError):
    """Names can be read in two ways that give different results. The user must choose."""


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
    dates_in_doubt : set of Path
        The recordings whose dates were read in the first of several orders that fit.
    """

    recordings: dict[Path, Recording]
    places: dict[Path, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    dates_in_doubt: set[Path] = field(default_factory=set)

    @cached_property
    def by_folder(self) -> dict[Path, list[Path]]:
        """The recordings' paths in each folder."""
        found = defaultdict(list)
        for path in self.recordings:
            found[path.parts[:-1]].append(path)
        return {paths[0].parent: paths for paths in found.values()}

    def series(self, key: Callable[[Recording], Hashable]) -> list[list[Recording]]:
        """The recordings of one site that have the same `key`, leaving out those with None."""
        found: dict[Path, dict[Hashable, list[Recording]]] = defaultdict(lambda: defaultdict(list))
        for folder, paths in self.by_folder.items():
            at_site = found[self.places[folder]]
            for recording in map(self.recordings.__getitem__, paths):
                if (own := key(recording)) is not None:
                    at_site[own].append(recording)
        return [series for at_site in found.values() for series in at_site.values()]

    def update(self, recording: Recording) -> None:
        self.recordings[recording.path] = recording
