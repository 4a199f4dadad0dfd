"""presence.csv, from a scan's tally and its verdicts."""

from collections.abc import Iterator, Sequence
from itertools import product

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
    confirmed, accepted = verdicts.are(CONFIRMED)[rows], verdicts.are(ACCEPTED, CONFIRMED)[rows]
    found = ~detections["restored"].to_numpy()[rows]
    standing = accepted | (found & ~verdicts.are(REJECTED)[rows])
    running = [detector for detector in detectors if not detector.earlier]
    of_type = {
        f"minutes_positive_{kind}": (detections["call_type"] == kind).to_numpy()[rows]
        for detector in running
        for kind in detector.call_types
    }
    listened = {ANY, *totals(running), *(name for one in running for name in one.label_names)}
    parts = []
    for label, by_model, reviewed in _calls_by_label(tally, detections, verdicts, detectors):
        own = reviewed & standing
        bins, seconds = _effort(tally, label if label in listened else ANY, own & accepted)
        calls = {name: own & typed for name, typed in of_type.items()} | {
            "minutes_positive": own,
            "minutes_model": by_model & found,
            "minutes_accepted": own & accepted,
            "minutes_confirmed": own & confirmed,
        }
        minutes = {
            name: _minutes(tally, bins, seconds * _hold(tally, calls[name])) for name in calls
        }
        part = bins.assign(label=label, **minutes)
        # A label that only reviewers vouch for was not listened for, so it has no zeros.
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
    by_model = {
        name: (tally.calls["species"] == name).to_numpy()
        for detector in detectors
        for name in detector.label_names
    }
    for name, reviewed in _relabelled(by_model, verdicts.ids[rows], verdicts.verdicts).items():
        yield name, by_model.get(name, np.zeros(len(rows), bool)), reviewed
    for name, detector in totals([one for one in detectors if not one.earlier]).items():
        names = [detector.name, *(one.name for one in detectors if _replaced_by(one, detector))]
        own = detections["detector"].isin(names).to_numpy()[rows]
        yield name, own, own
    yield ANY, np.ones(len(rows), bool), np.ones(len(rows), bool)


def _replaced_by(earlier: DetectorInfo, detector: DetectorInfo) -> bool:
    pairs = product(earlier.scopes, detector.scopes)
    return earlier.earlier and any(old.covers(new) for old, new in pairs)


def _relabelled(by_model: dict[str, Bools], ids: Ints, verdicts: pd.DataFrame) -> dict[str, Bools]:
    """Each label's calls once the confirmed species have taken the place of the detectors'.

    Every confirmed species gets all of the verdict's calls. But where the detector had named just
    those species, each keeps its own.
    """
    reviewed = {name: calls.copy() for name, calls in by_model.items()}
    confirmed, reached = verdicts[verdicts["verdict"] == CONFIRMED], pd.Series(ids).groupby(ids)
    columns = confirmed[["species", "model_species"]]
    for key, species, model_species in columns.itertuples():
        own = reached.indices.get(key, np.empty(0, int))
        given = model_species or [name for name, calls in by_model.items() if calls[own].any()]
        as_named = len(species) > 1 and set(species) == set(given)
        for name in species:
            reviewed.setdefault(name, np.zeros(len(ids), bool))
        for name, calls in reviewed.items():
            calls[own] = name in species and (not as_named or calls[own])
    return reviewed


def _effort(tally: Tally, label: str, accepted: Bools) -> tuple[pd.DataFrame, Floats]:
    """A label's bins, and how many seconds of each row of the tally's `minutes` count for it.

    A minute in which no detector could listen for it counts if it holds an `accepted` call.
    """
    bins, minutes = tally.bins[tally.bins["label"] == label], tally.minutes
    audible = minutes["sample_rate"] >= bins["min_sample_rate"].min()
    vouched = _hold(tally, accepted) & ~minutes["minute"].isin(minutes["minute"][audible])
    if vouched.any():
        others = tally.bins[(tally.bins["label"] == ANY) & ~tally.bins["bin"].isin(bins["bin"])]
        others = others[others["bin"].isin(minutes["bin"][vouched])]
        bins = pd.concat([bins, others.assign(minutes_recorded=0.0, noise_db=np.nan)])
        bins["minutes_recorded"] += _minutes(tally, bins, minutes["seconds"] * vouched)
    return bins, (minutes["seconds"] * (audible | vouched)).to_numpy()


def _hold(tally: Tally, calls: Bools) -> Bools:
    """Which rows of the tally's `minutes` hold one of `calls`."""
    return np.isin(tally.minutes["minute"], tally.calls["minute"].to_numpy()[calls])


def _minutes(tally: Tally, bins: pd.DataFrame, seconds: Floats) -> Floats:
    """The sum in each of `bins`, in minutes, of `seconds` for each row of the tally's `minutes`."""
    if bins.empty:
        return np.zeros(0)
    sums = np.bincount(tally.minutes["bin"], seconds, bins["bin"].max() + 1)
    return (sums[bins["bin"]] / 60).round(6)
