"""What reviewers said of a folder's earlier scans, in the terms of the new one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from stenella import schema
from stenella.formats.verdicts import ENCOUNTER, REJECTED, VerdictStore
from stenella.model.detector import DetectorInfo
from stenella.text import unused_name
from stenella.vocabulary import UNKNOWN


@dataclass(frozen=True, eq=False)
class EarlierReview:
    """The standing verdicts on encounters, as far as they concern a scan's files.

    Attributes
    ----------
    verdicts : DataFrame
        By `id`.
    detectors : list of DetectorInfo
        The scan's own, then the `earlier` ones whose encounters were judged.
    calls : DataFrame
        The boxes that the verdicts kept, each with a `verdict_id` and a `species`.
    accepted_spans : DataFrame
        The `file_id`, `start_s` and `end_s` of the stretches in which a reviewer heard an animal.
    accepted_ids : set of int
        The verdicts that say so, and that no later one has overruled.
    """

    verdicts: pd.DataFrame
    detectors: list[DetectorInfo]
    calls: pd.DataFrame
    accepted_spans: pd.DataFrame
    accepted_ids: set[int]


def load_earlier_review(
    folder: Path, files: pd.DataFrame, detectors: Sequence[DetectorInfo]
) -> EarlierReview | None:
    """The review of the recordings in `files`, if there has been any."""
    store = VerdictStore(folder)
    if not store.path.exists():
        return None
    ids = files["fingerprint"].drop_duplicates().reset_index()
    calls, stretches = store.calls().merge(ids), store.stretches(ENCOUNTER).merge(ids)
    verdicts, everyone, parts = store.standing(), list(detectors), []
    for digest, own in calls.groupby(calls["id"].map(verdicts["digest"])):
        if digest not in [detector.digest for detector in everyone]:
            everyone.append(_as_earlier(store.detector(str(digest)), everyone))
        number = [detector.digest for detector in everyone].index(digest)
        parts.append(_as_boxes(own, everyone[number]).assign(detector=number))
    if not parts:
        return None
    accepted = stretches[stretches["id"].isin(verdicts.index[verdicts["verdict"] != REJECTED])]
    spans = accepted.groupby("file_id", as_index=False).agg({"start_s": "min", "end_s": "max"})
    accepted_ids = set(store.examples(ENCOUNTER)["id"]).intersection(accepted["id"])
    return EarlierReview(
        verdicts, everyone, pd.concat(parts, ignore_index=True), spans, accepted_ids
    )


def _as_earlier(record: str, others: list[DetectorInfo]) -> DetectorInfo:
    detector = DetectorInfo.model_validate_json(record)
    name = unused_name(detector.name, [other.name for other in others])
    return detector.model_copy(update={"name": name, "earlier": True})


def _as_boxes(calls: pd.DataFrame, detector: DetectorInfo) -> pd.DataFrame:
    labels = pd.Index(detector.label_names)
    boxes = calls.assign(
        sure=calls["label"] != UNKNOWN,
        top_label=labels.get_indexer(calls["top_label"]),
        call_type=pd.Index(detector.call_types, str).get_indexer(calls["call_type"]),
    )
    return pd.DataFrame(
        {name: boxes[name].to_numpy(schema.BOX[name]) for name in schema.BOX.names or ()}
    ).assign(
        file_id=calls["file_id"].to_numpy(np.int32),
        verdict_id=calls["id"].to_numpy(np.int32),
        species=labels.get_indexer(calls["species"]),
    )
