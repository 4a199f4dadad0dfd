"""Giving verdicts on a scan's encounters and on its random samples."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stenella._typing import Bools
from stenella.analysis.detections import best_first
from stenella.analysis.keys import with_file_id
from stenella.errors import StenellaError
from stenella.formats.verdicts import (
    CONFIRMED,
    ENCOUNTER,
    REJECTED,
    SAMPLE,
    VerdictStore,
    speaking_for,
)
from stenella.intervals import apart
from stenella.labels.options import LEAVE_OUT
from stenella.reviewing.keeping import best_calls, save_audio_hashes
from stenella.reviewing.sample import draw_sample, load_sample, sample_verdicts
from stenella.reviewing.scopes import DetectorScope, detector_scopes, scope_names
from stenella.scanning import ScanResult
from stenella.scanning.locator import RecordingLocator
from stenella.text import clean_text, text_key
from stenella.vocabulary import ANY, BACKGROUND, MIXED, UNKNOWN, any_of

_MAX_EXAMPLES = 40  # from one encounter
_NOT_SPECIES = (ANY, BACKGROUND, LEAVE_OUT, MIXED, UNKNOWN)
_EVERY_CHANNEL = 0


class ReviewSession:
    """One reviewer's work on one scan. A verdict is on disk when its call returns.

    Methods that take a `scope` take its name, and default to the scan's first.

    Attributes
    ----------
    scopes : dict of DetectorScope
        By name.
    detections : DataFrame
        The scan's, with each one's `file_id`.
    efforts : dict of DataFrame
        Each detector's effort, by its name, with `file_id`.
    encounter_scopes : Series
        The name of each encounter's scope, by the encounter's number.
    """

    def __init__(self, scan: ScanResult, reviewer: str) -> None:
        self.scan, self.reviewer = scan, reviewer
        self.store = VerdictStore(scan.folder)
        self.locator = RecordingLocator(scan)
        self.scopes = detector_scopes(scan, earlier=True)
        self.detections = with_file_id(scan.detections, scan.files)
        self._rows = self.detections.groupby("encounter").indices
        firsts = self.detections.iloc[[rows[0] for rows in self._rows.values()]]
        self.encounter_scopes = scope_names(firsts.set_index("encounter"), self.scopes)
        self.efforts = {
            name: with_file_id(scan.effort_of(name), scan.files) for name in scan.all_detectors
        }
        self._samples: dict[str, pd.DataFrame] = {}

    def scope(self, name: str | None = None) -> DetectorScope:
        if name is not None and name not in self.scopes:
            raise StenellaError(f"`scope` must be one of: {'; '.join(self.scopes)}")
        return self.scopes[name or next(iter(self.scopes))]

    def windows_of(self, encounter: int) -> pd.DataFrame:
        """An encounter's detections, best first."""
        if encounter not in self._rows:
            raise StenellaError(f"There is no encounter {encounter}")
        label = self.scan.encounters["label"].iloc[encounter - 1]
        return best_first(self.detections.iloc[self._rows[encounter]], label)

    def species(self, scope: str | None = None) -> list[str]:
        """The names to offer for relabelling in a scope.

        They are its own labels, those of scopes in the same band, and those that reviewers added.
        """
        own = self.scope(scope)
        neighbours = (
            other
            for other in self.scopes.values()
            if other.scope.low_hz < own.scope.high_hz and own.scope.low_hz < other.scope.high_hz
        )
        added = speaking_for(own.scope, self.store.standing())["species"]
        lists = [own.labels, *(other.labels for other in neighbours), *added]
        return list(dict.fromkeys(name for names in lists for name in names))

    def sample(self, scope: str | None = None) -> pd.DataFrame:
        """A scope's random sample and its verdicts, drawn if need be. Its order does not change."""
        draw_sample(self.scan, self.scope(scope))
        return load_sample(self.scan, self.scope(scope))

    def judge_encounter(self, number: int, verdict: str, species: Sequence[str] = ()) -> list[str]:
        """Save a verdict in the encounter's scope, and return its species as they were saved."""
        windows = self.windows_of(number)
        scope = self.scopes[self.encounter_scopes[number]]
        # A rejection holds for every window. An animal may be in only the better ones.
        sure = windows if verdict == REJECTED else windows[: (len(windows) + 1) // 2]
        rows = np.linspace(0, len(sure) - 1, min(len(sure), _MAX_EXAMPLES)).round().astype(int)
        examples = apart(sure.iloc[rows], _MAX_EXAMPLES)
        calls = best_calls(self.scan, self._rows[number])
        return self._save(
            ENCOUNTER, scope, verdict, species, self._stretches(number), examples, calls
        )

    def judge_sampled(
        self, number: int, verdict: str, species: Sequence[str] = (), *, scope: str | None = None
    ) -> list[str]:
        """As `judge_encounter`, for a window of a scope's sample, counted from 1."""
        own = self.scope(scope)
        if own.name not in self._samples:
            self._samples[own.name] = self.sample(own.name)
        if not 1 <= number <= len(self._samples[own.name]):
            raise StenellaError(f"The sample has no window {number}")
        window = self._samples[own.name].iloc[[number - 1]]
        return self._save(SAMPLE, own, verdict, species, window, window)

    def undo(self, subject: str, *, scope: str | None = None) -> bool:
        """Take back this reviewer's latest verdict on any encounter, or on one scope's sample.

        Returns whether there was one.
        """
        if subject == SAMPLE:
            verdicts = sample_verdicts(self.scan, self.scope(scope))
        else:
            verdicts = self.store.standing()
        own = verdicts[(verdicts["subject"] == subject) & (verdicts["reviewer"] == self.reviewer)]
        if len(own):
            self.store.undo(int(own.index[-1]), reviewer=self.reviewer)
        return bool(len(own))

    def reaches_other_scopes(self, encounter: int, species: Sequence[str]) -> bool:
        """Whether a verdict on this encounter also counts for another detector's encounters."""
        own = self.scopes[self.encounter_scopes[encounter]]
        others = (other.scope for other in self.scopes.values() if other is not own)
        return any(own.scope.covers(other, species=species) for other in others)

    def _stretches(self, number: int) -> pd.DataFrame:
        """The effort from an encounter's first window to its last, file by file."""
        encounter = self.scan.encounters.iloc[number - 1]
        file_ids = self.detections["file_id"].iloc[self._rows[number]]
        effort, recorder = self.efforts[encounter["detector"]], ["site", "recorder"]
        effort = effort[(effort[recorder] == encounter[recorder]).all(axis=1)]
        detected = np.flatnonzero(effort["file_id"].isin(file_ids))
        between = effort.iloc[detected[0] : detected[-1] + 1] if len(detected) else effort[:0]
        # The file of a restored call may have lost its effort to one that overlaps it.
        parts = pd.concat([between, self.detections.iloc[self._rows[number]]])
        spans = parts.groupby("file_id").agg({"start_s": "min", "end_s": "max"})
        spans.loc[file_ids.iloc[0], "start_s"] = encounter["start_s"]
        spans.loc[file_ids.iloc[-1], "end_s"] = encounter["end_s"]
        return spans.reset_index().assign(channel=_EVERY_CHANNEL)

    def _hold_another_animal(self, windows: pd.DataFrame, scope: DetectorScope) -> Bools:
        """Which windows lie in an encounter that a verdict in `scope` leaves alone."""
        others = [name for name, one in self.scopes.items() if not scope.scope.covers(one.scope)]
        numbers = self.encounter_scopes.index[self.encounter_scopes.isin(others)]
        rows = self.detections[self.detections["file_id"].isin(windows["file_id"])]
        spans = rows[rows["encounter"].isin(numbers)].groupby(["encounter", "file_id"])
        spans = spans.agg(from_s=("start_s", "min"), to_s=("end_s", "max")).reset_index("file_id")
        pairs = windows[["file_id", "start_s", "end_s"]].reset_index(names="row").merge(spans)
        overlap = (pairs["start_s"] < pairs["to_s"]) & (pairs["from_s"] < pairs["end_s"])
        return windows.index.isin(pairs.loc[overlap, "row"])

    def _save(
        self,
        subject: str,
        scope: DetectorScope,
        verdict: str,
        species: Sequence[str],
        stretches: pd.DataFrame,
        examples: pd.DataFrame,
        calls: pd.DataFrame | None = None,
    ) -> list[str]:
        names = self._clean_species(species) if verdict == CONFIRMED else []
        if verdict == REJECTED:
            examples = examples[~self._hold_another_animal(examples, scope)]
        fingerprints = self.locator.fingerprints
        self.store.add(
            subject,
            verdict,
            species=names,
            scope=scope.scope,
            digest=scope.detector.digest,
            reviewer=self.reviewer,
            stretches=stretches.assign(fingerprint=stretches["file_id"].map(fingerprints.get)),
            examples=examples.assign(fingerprint=examples["file_id"].map(fingerprints.get)),
            paths={
                fingerprints[file_id]: str(self.locator.path(file_id))
                for file_id in set(examples["file_id"])
            },
            calls=calls,
            detector=scope.detector.model_dump_json(),
        )
        save_audio_hashes(self.store, self.locator, stretches["file_id"].unique())
        return names

    def _clean_species(self, species: Sequence[str]) -> list[str]:
        """A name that differs from a known one only in letter case takes the known spelling."""
        lists = [*(one.labels for one in self.scopes.values()), *self.store.standing()["species"]]
        known = {text_key(name): name for names in lists[::-1] for name in names[::-1]}
        typed = filter(None, map(clean_text, species))
        names = [known.setdefault(text_key(name), name) for name in typed]
        if not names:
            raise StenellaError("Name the species to confirm")
        for name in names:
            if text_key(name) in _NOT_SPECIES or text_key(name).startswith(text_key(any_of(""))):
                raise StenellaError(
                    f"“{name}” is not a species. Accept an animal that you cannot name, and "
                    "reject what is no animal."
                )
        return list(dict.fromkeys(names))
