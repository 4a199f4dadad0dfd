"""presence.csv, from a scan's tally and its verdicts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats, Ints
from stenella.analysis.tally import NO_SPECIES, Tally
from stenella.analysis.verdicts import AppliedVerdicts
from stenella.formats.verdicts import ACCEPTED, CONFIRMED, REJECTED
from stenella.vocabulary import ANY

_FIRST = ["site", "recorder", "bin_start", "label", "minutes_recorded", "minutes_positive"]


def list_presence(
    tally: Tally, judged: AppliedVerdicts, labels: Sequence[str], call_types: Sequence[str]
) -> pd.DataFrame:
    """A positive clock minute counts for as much of it as was recorded."""
    rows = tally.calls["detection"].to_numpy()
    modelled, kinds = tally.calls["species"].to_numpy(), tally.calls["call_type"].to_numpy()
    names, species = _reviewed_species(labels, modelled, rows, judged)
    kept, accepted = ~judged.are(REJECTED)[rows], judged.are(ACCEPTED, CONFIRMED)[rows]
    confirmed = judged.are(CONFIRMED)[rows]
    parts = []
    for code, name in enumerate((*names, ANY)):
        listened = name in labels or name == ANY
        bins = tally.bins[tally.bins["label"] == (name if listened else ANY)]
        own = kept & ((species == code) | (name == ANY))
        calls = {"minutes_positive": own}
        calls |= {
            f"minutes_positive_{kind}": own & (kinds == n) for n, kind in enumerate(call_types)
        }
        calls["minutes_model"] = (modelled == code) | (name == ANY)
        calls |= {"minutes_accepted": own & accepted, "minutes_confirmed": own & confirmed}
        part = bins.assign(label=name, **{k: _minutes(tally, bins, v) for k, v in calls.items()})
        # The model did not listen for a species that only reviewers name, so it has no zeros.
        parts.append(part if listened else part[part["minutes_positive"] > 0])
    table = pd.concat(parts).sort_values("bin", kind="stable", ignore_index=True)
    return table[[*_FIRST, *table.columns.drop([*_FIRST, "bin", "min_sample_rate"])]]


def _reviewed_species(
    labels: Sequence[str], modelled: Ints, rows: Ints, judged: AppliedVerdicts
) -> tuple[list[str], Ints]:
    """The model's labels followed by reviewers' own, and each call's place among them."""
    names, species = list(labels), np.full(len(judged.ids), NO_SPECIES)
    species[rows] = modelled
    for confirmed, own in judged.confirmed_species():
        names += [name for name in confirmed if name not in names]
        codes = [names.index(name) for name in confirmed]
        otherwise = codes[0] if len(codes) == 1 else NO_SPECIES
        species[own] = np.where(np.isin(species[own], codes), species[own], otherwise)
    return names, species[rows]


def _minutes(tally: Tally, bins: pd.DataFrame, calls: Bools) -> Floats:
    """The recorded minutes that hold one of `calls`, in each of one label's `bins`."""
    if bins.empty or not calls.any():
        return np.zeros(len(bins))
    minutes = tally.minutes
    marked = np.isin(minutes["minute"], tally.calls["minute"].to_numpy()[calls])
    seconds = minutes["seconds"] * (minutes["sample_rate"] >= bins["min_sample_rate"].iloc[0])
    totals = np.bincount(minutes["bin"], seconds * marked, bins["bin"].max() + 1)
    return (totals[bins["bin"]] / 60).round(6)
