"""The encounters of a whole scan."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints
from stenella.analysis.encounters import Rule, find_encounters, recorded_s
from stenella.analysis.votes import pooled_vote, vote
from stenella.intervals import merge_spans
from stenella.survey.survey import Survey
from stenella.survey.times import to_text
from stenella.vocabulary import MIXED, UNKNOWN

_CUT_SLOTS = 4  # a silence this short at the edge of a recording does not show that calling ended


@dataclass(frozen=True, eq=False)
class Encounter:
    """`rows` are its rows in the scan's windows, and `species` the labels that it holds."""

    rows: Ints
    species: list[int]
    shares: Floats  # of each label, and last of `unknown`
    windows: int
    effort_s: float
    cut_start: bool
    cut_end: bool


def gather_encounters(
    windows: pd.DataFrame, effort: pd.DataFrame, rule: Rule, gaps_s: Floats, *, labels: int
) -> list[Encounter]:
    """The encounters of every track, each found with that track's gap."""
    counted = np.flatnonzero(windows["counted"])
    times_s, channels, codes = (windows[name].to_numpy() for name in ("time_s", "channel", "label"))
    top_labels, chances = windows["top_label"].to_numpy(), windows["chance"].to_numpy()
    lengths_s = (windows["end_s"] - windows["start_s"]).to_numpy()
    all_spans_s, span_tracks = effort[["from_s", "to_s"]].to_numpy(), effort["track"].to_numpy()
    encounters = []
    for track, rows in _runs(windows["track"].to_numpy()[counted], counted):
        spans_s = all_spans_s[slice(*np.searchsorted(span_tracks, (track, track + 1)))]
        own_rule = replace(rule, gap_s=float(gaps_s[track]))
        found = find_encounters(times_s[rows], spans_s, own_rule, channels=channels[rows])
        if (found < 0).all():
            continue
        sessions_s = merge_spans(spans_s, within_s=max(own_rule.gap_s, rule.length_s))
        heard_s = recorded_s(times_s[rows], spans_s)
        edges_s = recorded_s(sessions_s.ravel(), spans_s).reshape(-1, 2)
        for _, part in _runs(found[found >= 0], np.flatnonzero(found >= 0)):
            own = rows[part]
            session = max(0, np.searchsorted(sessions_s[:, 0], times_s[own[0]], "right") - 1)
            timing = _timing(heard_s[part], lengths_s[own[-1]], edges_s[session], rule)
            species, shares, count = _count(times_s[own], codes[own], rule, labels)
            if not species and rule.name == "density":
                species = pooled_vote(top_labels[own], chances[own], labels=labels)
            encounters.append(Encounter(own, species, shares, count, *timing))
    return encounters


def list_encounters(
    encounters: list[Encounter], windows: pd.DataFrame, survey: Survey, labels: tuple[str, ...]
) -> pd.DataFrame:
    """encounters.csv."""
    first, last = (
        windows.iloc[[encounter.rows[end] for encounter in encounters]].reset_index()
        for end in (0, -1)
    )
    tracks = survey.tracks.loc[first["track"]].reset_index()
    ends_s = last["time_s"] + (last["end_s"] - last["start_s"])
    species = [[labels[code] for code in encounter.species] for encounter in encounters]
    files = survey.files["file"].array

    def column(name: str, kind: type) -> np.ndarray:
        return np.array([getattr(encounter, name) for encounter in encounters], kind)

    shares = column("shares", float).reshape(-1, len(labels) + 1).round(4).T
    table = {
        "encounter": np.arange(len(encounters)) + 1,
        "site": tracks["site"],
        "recorder": tracks["recorder"],
        "start_time": to_text(first["time_s"], tracks["clock"]),
        "end_time": to_text(ends_s, tracks["clock"]),
        "label": pd.array([_name(names) for names in species], "string"),
        "windows": column("windows", int),
        "effort_s": column("effort_s", float).round(3),
        "duration_s": (ends_s - first["time_s"]).round(3),
        "species": pd.array([" + ".join(names) for names in species], "string"),
        "cut_start": column("cut_start", bool),
        "cut_end": column("cut_end", bool),
        "file": files[first["file_id"].to_numpy()],
        "start_s": first["start_s"].round(9),
        "end_file": files[last["file_id"].to_numpy()],
        "end_s": last["end_s"].round(9),
    }
    table |= {
        f"share_{name}": share for name, share in zip((*labels, UNKNOWN), shares, strict=True)
    }
    return pd.DataFrame(table)


def _runs(keys: Ints, rows: Ints) -> Iterator[tuple[int, Ints]]:
    """Each value of the rising `keys`, with its part of `rows`."""
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return zip(keys[firsts].tolist(), np.split(rows, firsts[1:]), strict=False)


def _count(times_s: Floats, codes: Ints, rule: Rule, labels: int) -> tuple[list[int], Floats, int]:
    """The species, the shares and the number of windows. Channels share one vote for each time."""
    moments = np.cumsum(np.diff(times_s, prepend=-np.inf) > 0) - 1
    weights = 1 / np.bincount(moments)[moments]
    totals = np.bincount(codes % (labels + 1), weights, minlength=labels + 1)
    return vote(codes, rule, weights=weights), totals / totals.sum(), int(moments[-1]) + 1


def _timing(
    heard_s: Floats, length_s: float, session_s: Floats, rule: Rule
) -> tuple[float, bool, bool]:
    """The effort, and whether calling may have gone on before and after the recording."""
    start_s, end_s = heard_s[0], heard_s[-1] + length_s
    pause_s = max(np.diff(heard_s).max(), _CUT_SLOTS * rule.slot * rule.hop_s)
    return end_s - start_s, start_s - session_s[0] < pause_s, session_s[1] - end_s < pause_s


def _name(species: list[str]) -> str:
    return MIXED if len(species) > 1 else species[0] if species else UNKNOWN
