"""Giving verdicts on a scan's encounters and on its random sample."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from stenella.analysis.detections import best_first
from stenella.errors import StenellaError
from stenella.formats.verdicts import CONFIRMED, ENCOUNTER, REJECTED, SAMPLE, VerdictStore
from stenella.intervals import apart
from stenella.labels.options import LEAVE_OUT
from stenella.model.detector import scopes_of
from stenella.reviewing.sample import draw_sample, load_sample
from stenella.scanning import ScanResult
from stenella.scanning.locator import RecordingLocator
from stenella.scanning.windows import indexed
from stenella.scope import Scope
from stenella.text import clean_text, text_key
from stenella.vocabulary import ANY, BACKGROUND, MIXED, UNKNOWN

_MOST_EXAMPLES = 40
_NO_SPECIES = (ANY, BACKGROUND, LEAVE_OUT, MIXED, UNKNOWN)
_EVERY_CHANNEL = 0


class ReviewSession:
    """One reviewer's work on one scan. A verdict is on disk when its call returns."""

    def __init__(self, scan: ScanResult, reviewer: str) -> None:
        self.scan, self.reviewer = scan, reviewer
        self.store = VerdictStore(scan.folder)
        self.locator = RecordingLocator(scan)
        self.detections = indexed(scan.detections, scan)
        self._effort = indexed(scan.effort, scan)
        self._rows = self.detections.groupby("encounter").indices

    def windows_of(self, encounter: int) -> pd.DataFrame:
        """An encounter's detections, best first."""
        if encounter not in self._rows:
            raise StenellaError(f"There is no encounter {encounter}")
        label = self.scan.encounters["label"].iloc[encounter - 1]
        return best_first(self.detections.iloc[self._rows[encounter]], label)

    def species(self) -> list[str]:
        """The model's labels, then those that reviewers have added."""
        added = (name for names in self.store.standing()["species"] for name in names)
        return list(
            dict.fromkeys(
                [
                    *(name for one in self.scan.detectors.values() for name in one.label_names),
                    *added,
                ]
            )
        )

    def sample(self) -> pd.DataFrame:
        """The random sample with its verdicts, drawn if need be. Its order does not change."""
        draw_sample(self.scan)
        return load_sample(self.scan)

    def judge_encounter(self, number: int, verdict: str, species: Sequence[str] = ()) -> list[str]:
        """Keep a verdict, and return its species as they are spelt here."""
        windows = self.windows_of(number)
        # That an animal is there says little of the doubtful windows. That none is covers them all.
        sure = windows if verdict == REJECTED else windows[: (len(windows) + 1) // 2]
        steps = np.linspace(0, len(sure) - 1, min(len(sure), _MOST_EXAMPLES)).round().astype(int)
        examples = apart(sure.iloc[steps], _MOST_EXAMPLES)
        return self._add(ENCOUNTER, verdict, species, self._span(number), examples)

    def judge_sampled(self, number: int, verdict: str, species: Sequence[str] = ()) -> list[str]:
        """As `judge_encounter`, for a window of the sample, counted from 1."""
        if not 1 <= number <= len(self._drawn):
            raise StenellaError(f"The sample has no window {number}")
        window = self._drawn.iloc[[number - 1]]
        return self._add(SAMPLE, verdict, species, window, window)

    def undo(self, subject: str) -> bool:
        """Take back this reviewer's latest verdict on `subject`, if there is one."""
        standing = self.store.standing()
        own = standing[(standing["subject"] == subject) & (standing["reviewer"] == self.reviewer)]
        if len(own):
            self.store.undo(int(own.index[-1]), reviewer=self.reviewer)
        return bool(len(own))

    @cached_property
    def _drawn(self) -> pd.DataFrame:
        return self.sample()

    def _span(self, number: int) -> pd.DataFrame:
        """The effort from an encounter's first window to its last, file by file."""
        encounter, effort = self.scan.encounters.iloc[number - 1], self._effort
        windows = self.detections.iloc[self._rows[number]]
        effort = effort[
            (effort[["site", "recorder"]] == encounter[["site", "recorder"]]).all(axis=1)
        ]
        own = np.flatnonzero(effort["file_id"].isin(windows["file_id"]))
        between = effort.iloc[own[0] : own[-1] + 1]
        spans = between.groupby("file_id").agg({"start_s": "min", "end_s": "max"})
        spans.loc[windows["file_id"].iloc[0], "start_s"] = encounter["start_s"]
        spans.loc[windows["file_id"].iloc[-1], "end_s"] = encounter["end_s"]
        return spans.reset_index().assign(channel=_EVERY_CHANNEL)

    def _add(
        self,
        subject: str,
        verdict: str,
        species: Sequence[str],
        stretches: pd.DataFrame,
        examples: pd.DataFrame,
    ) -> list[str]:
        names = self._spelt(species) if verdict == CONFIRMED else []
        where = self.locator
        self.store.add(
            subject,
            verdict,
            species=names,
            scope=self._scope(examples),
            reviewer=self.reviewer,
            stretches=stretches.assign(
                fingerprint=stretches["file_id"].map(where.fingerprints.get)
            ),
            examples=examples.assign(fingerprint=examples["file_id"].map(where.fingerprints.get)),
            places={where.fingerprints[i]: str(where.path(i)) for i in set(examples["file_id"])},
        )
        return names

    def _scope(self, windows: pd.DataFrame) -> Scope:
        scopes = scopes_of(self.scan.detectors.values())
        if "detector" not in windows:
            return next(iter(scopes.values()))
        return scopes[windows["detector"].iloc[0], windows["top_label"].iloc[0]]

    def _spelt(self, species: Sequence[str]) -> list[str]:
        """Names that differ from known ones only in letter case take their spelling."""
        known = {text_key(name): name for name in reversed(self.species())}
        names = [
            known.setdefault(text_key(name), clean_text(name))
            for name in species
            if clean_text(name)
        ]
        if not names:
            raise StenellaError("Name the species to confirm")
        for name in names:
            if text_key(name) in _NO_SPECIES:
                raise StenellaError(
                    f"“{name}” is not a species. Accept an animal that you cannot name, and "
                    "reject what is no animal."
                )
        return list(dict.fromkeys(names))
