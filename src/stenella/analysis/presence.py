"""presence.csv, from a scan's tally and its verdicts."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from stenella import schema
from stenella._typing import Bools, Floats, Ints
from stenella.analysis.tally import Tally, totals
from stenella.analysis.verdicts import AppliedVerdicts
from stenella.formats.verdicts import ACCEPTED, CONFIRMED, REJECTED
from stenella.model.detector import DetectorInfo
from stenella.vocabulary import ANY


def list_presence(
    tally: Tally,
    detections: pd.DataFrame,
    verdicts: AppliedVerdicts,
    detectors: Sequence[DetectorInfo],
) -> pd.DataFrame:
    """One row for each bin and label. A positive minute counts for as much as was recorded."""
    rows = tally.calls["detection"].to_numpy()
    standing, confirmed = ~verdicts.are(REJECTED)[rows], verdicts.are(CONFIRMED)[rows]
    accepted = verdicts.are(ACCEPTED)[rows] | confirmed
    of_type = {
        f"minutes_positive_{kind}": (detections["call_type"] == kind).to_numpy()[rows]
        for detector in detectors
        for kind in detector.call_types
    }
    listened = {ANY, *totals(detectors), *(name for one in detectors for name in one.label_names)}
    parts = []
    for label, by_model, reviewed in _calls_by_label(tally, detections, verdicts, detectors):
        bins = tally.bins[tally.bins["label"] == (label if label in listened else ANY)]
        own = reviewed & standing
        calls = {name: own & typed for name, typed in of_type.items()} | {
            "minutes_positive": own,
            "minutes_model": by_model,
            "minutes_accepted": own & accepted,
            "minutes_confirmed": own & confirmed,
        }
        part = bins.assign(label=label, **{k: _minutes(tally, bins, v) for k, v in calls.items()})
        # No detector listened for a species that only reviewers name, so it has no zeros.
        parts.append(part if label in listened else part[part["minutes_positive"] > 0])
    table = pd.concat(parts).sort_values("bin", kind="stable", ignore_index=True)
    return table[schema.with_extra(schema.PRESENCE, list(of_type), before="minutes_model")]


def _calls_by_label(
    tally: Tally,
    detections: pd.DataFrame,
    verdicts: AppliedVerdicts,
    detectors: Sequence[DetectorInfo],
) -> Iterator[tuple[str, Bools, Bools]]:
    """Each label, with the calls that count for it before and after reviewers' relabelling."""
    rows = tally.calls["detection"].to_numpy()
    labels = list(dict.fromkeys(name for one in detectors for name in one.label_names))
    by_model = pd.Categorical(tally.calls["species"]).set_categories(labels).codes
    names, reviewed = _relabelled(labels, by_model, rows, verdicts)
    for code, name in enumerate(names):
        yield name, by_model == code, reviewed == code
    for name, detector in totals(detectors).items():
        own = (detections["detector"] == detector.name).to_numpy()[rows]
        yield name, own, own
    yield ANY, np.ones(len(rows), bool), np.ones(len(rows), bool)


def _relabelled(
    labels: list[str], by_model: Ints, rows: Ints, verdicts: AppliedVerdicts
) -> tuple[list[str], Ints]:
    """The detectors' labels followed by reviewers' own, and each call's place among them, or -1."""
    names, species = list(labels), np.full(len(verdicts.ids), -1)
    species[rows] = by_model
    for confirmed, own in verdicts.confirmed_species():
        names += [name for name in confirmed if name not in names]
        codes = [names.index(name) for name in confirmed]
        otherwise = codes[0] if len(codes) == 1 else -1
        species[own] = np.where(np.isin(species[own], codes), species[own], otherwise)
    return names, species[rows]


def _minutes(tally: Tally, bins: pd.DataFrame, calls: Bools) -> Floats:
    """The recorded minutes that hold one of `calls`, in each of one label's `bins`."""
    if bins.empty or not calls.any():
        return np.zeros(len(bins))
    minutes = tally.minutes
    positive = np.isin(minutes["minute"], tally.calls["minute"].to_numpy()[calls])
    seconds = minutes["seconds"] * (minutes["sample_rate"] >= bins["min_sample_rate"].iloc[0])
    sums = np.bincount(minutes["bin"], seconds * positive, bins["bin"].max() + 1)
    return (sums[bins["bin"]] / 60).round(6)
