"""A reviewed scan folder as labelled data."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from stenella._typing import Bools
from stenella.audio.fingerprint import fingerprint_at, moved
from stenella.errors import StenellaError
from stenella.escaping import unescaped_path
from stenella.formats.verdicts import (
    ENCOUNTER,
    FILE,
    REJECTED,
    SAMPLE,
    UNJUDGED,
    VerdictStore,
    speaking_for,
)
from stenella.intervals import centres_s, newest_covering
from stenella.labels.annotation import Annotation
from stenella.labels.options import LEAVE_OUT
from stenella.labels.recording_index import RecordingIndex
from stenella.text import counted
from stenella.vocabulary import ANIMAL, BACKGROUND


def is_scan_folder(folder: Path, *, has_recordings: bool) -> bool:
    """A scan that was written among its recordings counts as one only once it is reviewed."""
    return (folder / FILE).is_file() or (not has_recordings and (folder / "scan.json").is_file())


def read_reviewed(folder: Path, index: RecordingIndex) -> tuple[list[Annotation], list[Annotation]]:
    """The windows labelled as one species or background, and those of an unnamed animal."""
    store = VerdictStore(folder)
    verdicts = store.standing()
    if verdicts.empty:
        results = folder / ("report.html" if (folder / "report.html").exists() else "presence.csv")
        raise StenellaError(
            f"{folder} is a scan, whose results are in {results}. It has no verdicts yet, so it is "
            f"not labelled data; make some with: stenella review {folder}"
        )
    examples = pd.concat([store.examples(ENCOUNTER), store.examples(SAMPLE)], ignore_index=True)
    examples = examples[~_holds_another_animal(examples, verdicts, store.stretches(ENCOUNTER))]
    paths = _find(examples["fingerprint"].unique().tolist(), store, index)
    annotations: tuple[list[Annotation], list[Annotation]] = [], []
    for row in examples[examples["fingerprint"].isin(paths)].join(verdicts, on="id").itertuples():
        label = BACKGROUND if row.verdict == REJECTED else ""
        if len(row.species) == 1:  # of two species, nobody said which is in this window
            (label,) = row.species
        where, path = f"{store.path}, verdict {row.id}", paths[row.fingerprint]
        annotations[not label].append(
            Annotation(where, label, row.start_s, row.end_s, path, row.channel)
        )
    return annotations


def label_unnamed(
    unnamed: list[Annotation], others: list[Annotation]
) -> tuple[list[Annotation], list[str]]:
    """Label an unnamed animal's windows `animal`, or leave them out if any species is named."""
    if not unnamed:
        return [], []
    windows = counted(len(unnamed), "accepted window")
    if any(annotation.label not in (BACKGROUND, LEAVE_OUT) for annotation in others):
        label, note = LEAVE_OUT, f"Left out {windows} with no single confirmed species."
    else:
        label, note = ANIMAL, f"No species is confirmed, so {windows} teach the label {ANIMAL!r}."
    return [replace(annotation, label=label) for annotation in unnamed], [note]


def _holds_another_animal(
    examples: pd.DataFrame, verdicts: pd.DataFrame, stretches: pd.DataFrame
) -> Bools:
    """Rejected windows in which a reviewer heard an animal of another band are no background."""
    held = np.zeros(len(examples), bool)
    rejected, accepted = (
        verdicts[(verdicts["verdict"] == REJECTED) == side] for side in (True, False)
    )
    for scope in set(rejected["scope"]):
        rows = examples["id"].isin(rejected.index[[own == scope for own in rejected["scope"]]])
        others = stretches["id"].isin(
            accepted.index.difference(speaking_for(scope, accepted).index)
        )
        moments = examples.loc[rows, "fingerprint"], centres_s(examples[rows])
        held[rows] = newest_covering(*moments, stretches[others]) != UNJUDGED
    return held


def _find(fingerprints: list[str], store: VerdictStore, index: RecordingIndex) -> dict[str, Path]:
    places, found = store.recording_paths(), {}
    for fingerprint in fingerprints:
        path = unescaped_path(places[fingerprint])
        if fingerprint_at(path) == fingerprint:
            index.add(path, f"{path.parent.name}/{path.name}")
            found[fingerprint] = path
        else:
            index.failures.append((path.name, moved(path, store.path.parent)))
    return found
