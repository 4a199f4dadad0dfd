"""What a verdict keeps, so that it outlives its scan and its recordings' names."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from stenella import schema
from stenella._typing import Ints
from stenella.analysis.keys import fingerprints_of, match_fingerprints
from stenella.audio.audio_hash import audio_hash
from stenella.errors import StenellaError
from stenella.formats.verdicts import ENCOUNTER, SAMPLE, VerdictStore
from stenella.reviewing.sample import save_cells
from stenella.reviewing.scopes import detector_scopes
from stenella.scanning.locator import RecordingLocator
from stenella.scanning.result import ScanResult, load_scan
from stenella.scope import Scope
from stenella.vocabulary import UNKNOWN


def best_calls(scan: ScanResult, rows: Ints) -> pd.DataFrame:
    """Of these detections in encounters, the best of each minute, species and call type.

    They are all that presence needs, and have the columns of `schema.KEPT_CALL`.
    """
    tally = scan.tally.calls
    tally = tally.iloc[np.searchsorted(tally["detection"], rows)]
    calls = scan.detections.iloc[rows].assign(
        minute=tally["minute"].to_numpy(), species=tally["species"].astype(object).fillna("").array
    )
    calls = calls.sort_values("presence", ascending=False, kind="stable")
    calls = calls.drop_duplicates(["minute", "species", "call_type"]).sort_index()
    return calls.assign(fingerprint=fingerprints_of(calls, scan.files))[list(schema.KEPT_CALL)]


def save_audio_hashes(
    store: VerdictStore, locator: RecordingLocator, file_ids: Iterable[int]
) -> None:
    """Save what these recordings sound like, by which they are known again under other names."""
    known, hashes = store.audio_hashes(), {}
    for file_id in file_ids:
        if locator.fingerprints[file_id] not in known:
            with suppress(StenellaError):  # it has moved, and its verdicts stay with its name
                hashes[locator.fingerprints[file_id]] = audio_hash(locator.open(file_id))
    if hashes:
        store.save_audio_hashes(hashes)


def complete_old_verdicts(folder: Path) -> None:
    """Let verdicts of format 1 keep the same, from the scan that is about to be replaced."""
    store = VerdictStore(folder)
    if not store.has_rows_of_format_1():
        return
    try:
        scan = load_scan(folder)
    except StenellaError:  # unfinished or damaged: the verdicts apply to what the new scan finds
        return
    scope, ids = next(iter(detector_scopes(scan).values())), scan.applied_verdicts().ids
    examples, have_calls = store.examples(ENCOUNTER), set(store.calls()["id"])
    reached = pd.Series(ids).groupby(ids).indices
    calls = {key: _as_calls(own, scope.scope) for key, own in examples.groupby("id")} | {
        key: best_calls(scan, rows) for key, rows in reached.items() if key
    }
    calls = {key: own for key, own in calls.items() if key not in have_calls}
    store.add_calls(calls, scope.detector.digest, scope.detector.model_dump_json())
    judged = pd.concat([store.stretches(ENCOUNTER), store.stretches(SAMPLE)])
    file_ids = match_fingerprints(judged, scan.files)["file_id"].unique()
    save_audio_hashes(store, RecordingLocator(scan), file_ids)
    save_cells(scan, scope)


def _as_calls(examples: pd.DataFrame, scope: Scope) -> pd.DataFrame:
    """For a verdict whose encounter an earlier scan has lost already, its examples must do.

    They may come from another model, so they name no species.
    """
    return examples.assign(
        low_hz=scope.low_hz,
        high_hz=scope.high_hz,
        label=UNKNOWN,
        top_label=scope.labels[0],
        call_type="",
        score=np.nan,
        presence=np.nan,
        species="",
    )
