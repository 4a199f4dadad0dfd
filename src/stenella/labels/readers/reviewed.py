"""A reviewed scan folder as labelled data."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from stenella.audio.fingerprint import fingerprint_at, moved
from stenella.errors import StenellaError
from stenella.formats.verdicts import ENCOUNTER, FILE, REJECTED, SAMPLE, VerdictStore
from stenella.intervals import centres_s, latest_verdicts
from stenella.labels.annotation import Annotation
from stenella.labels.options import LEAVE_OUT
from stenella.labels.recording_index import RecordingIndex
from stenella.paths import on_disk
from stenella.text import counted
from stenella.vocabulary import BACKGROUND

ANIMAL = "animal"


def is_scan_folder(folder: Path, *, has_recordings: bool) -> bool:
    """A scan that was written among its recordings counts as one only once it is reviewed."""
    return (folder / FILE).is_file() or (not has_recordings and (folder / "scan.json").is_file())


def read_reviewed(folder: Path, shelf: RecordingIndex) -> tuple[list[Annotation], list[Annotation]]:
    """The windows that teach a species or background, and those that only show an animal."""
    store = VerdictStore(folder)
    verdicts = store.standing()
    if verdicts.empty:
        results = folder / ("report.html" if (folder / "report.html").exists() else "presence.csv")
        raise StenellaError(
            f"{folder} is a scan, whose results are in {results}. It has no verdicts yet, so it is "
            f"not labelled data; make some with: stenella review {folder}"
        )
    examples = _examples(store)
    paths = _find(examples["fingerprint"].unique().tolist(), store, shelf)
    marks: tuple[list[Annotation], list[Annotation]] = [], []
    for row in examples[examples["fingerprint"].isin(paths)].join(verdicts, on="id").itertuples():
        label = BACKGROUND if row.verdict == REJECTED else ""
        if len(row.species) == 1:  # of two species, nobody said which is in this window
            (label,) = row.species
        where, path = f"{store.path}, verdict {row.id}", paths[row.fingerprint]
        marks[not label].append(Annotation(where, label, row.start_s, row.end_s, path, row.channel))
    return marks


def settle_unnamed(
    unnamed: list[Annotation], others: list[Annotation]
) -> tuple[list[Annotation], list[str]]:
    """Label the windows of an unnamed animal, with a note. They never teach a species."""
    if not unnamed:
        return [], []
    windows = counted(len(unnamed), "accepted window")
    if any(mark.label not in (BACKGROUND, LEAVE_OUT) for mark in others):
        label, note = LEAVE_OUT, f"Left out {windows} with no single confirmed species."
    else:
        label, note = ANIMAL, f"No species is confirmed, so {windows} teach the label {ANIMAL!r}."
    return [replace(mark, label=label) for mark in unnamed], [note]


def _examples(store: VerdictStore) -> pd.DataFrame:
    """Without those that a later verdict, or one on that very window, has overruled."""
    windows = store.examples(SAMPLE)
    windows = windows.drop_duplicates(["fingerprint", "channel", "start_s"], keep="last")
    parts = store.examples(ENCOUNTER)
    moments = parts["fingerprint"], centres_s(parts)
    standing = latest_verdicts(*moments, store.stretches(ENCOUNTER)) == parts["id"]
    sampled = latest_verdicts(*moments, windows)
    return pd.concat([parts[standing & np.logical_not(sampled)], windows], ignore_index=True)


def _find(fingerprints: list[str], store: VerdictStore, shelf: RecordingIndex) -> dict[str, Path]:
    places, found = store.places(), {}
    for fingerprint in fingerprints:
        path = on_disk(places[fingerprint])
        if fingerprint_at(path) == fingerprint:
            shelf.add(path, f"{path.parent.name}/{path.name}")
            found[fingerprint] = path
        else:
            shelf.failures.append((path.name, moved(path, store.path.parent)))
    return found
