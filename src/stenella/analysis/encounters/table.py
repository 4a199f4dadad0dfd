"""The encounters of a whole scan. Each scope of each detector has its own, on each timeline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints
from stenella.analysis.effort import effort_of
from stenella.analysis.encounters.rule import Rule, find_encounters, recorded_s
from stenella.analysis.encounters.votes import pooled_vote, vote
from stenella.intervals import merge_spans
from stenella.model.detector import DetectorInfo
from stenella.survey.survey import Survey
from stenella.survey.times import to_text
from stenella.vocabulary import MIXED, UNKNOWN

_CUT_SLOTS = 4  # a silence this short at the edge of a recording does not show that calling ended


@dataclass(frozen=True, eq=False)
class Encounter:
    """`rows` are its rows in the scan's boxes, and `species` positions in its detector's labels."""

    rows: Ints
    detector: DetectorInfo
    species: list[int]
    shares: Floats  # of each label, and last of `unknown`
    windows: int
    effort_s: float
    cut_start: bool
    cut_end: bool


@dataclass(frozen=True, eq=False)
class _Boxes:
    """The columns that encounters are made from, as arrays."""

    rows: Ints
    time_s: Floats
    length_s: Floats
    channel: Ints
    label: Ints
    top_label: Ints
    presence: Floats
    chance: Floats  # that `top_label` is right, if an animal is there

    def __getitem__(self, part: Ints) -> "_Boxes":
        return _Boxes(*(column[part] for column in vars(self).values()))


def gather_encounters(
    boxes: pd.DataFrame,
    sample_rates: Floats,
    effort: pd.DataFrame,
    detectors: Sequence[DetectorInfo],
    rules: Sequence[Rule],
    gaps_s: Floats,
) -> list[Encounter]:
    """All encounters, by timeline and time.

    There is a sample rate for each file, a rule for each detector, and a gap for each timeline.
    """
    encounters: list[Encounter] = []
    for number, (detector, rule) in enumerate(zip(detectors, rules, strict=True)):
        rows = np.flatnonzero(boxes["counted"] & (boxes["detector"] == number))
        own, timelines = (
            _columns(boxes, rows, sample_rates, detector),
            boxes["timeline"].to_numpy()[rows],
        )
        spans = effort_of(detector, effort)
        spans_s, span_timelines = spans[["from_s", "to_s"]].to_numpy(), spans["timeline"].to_numpy()
        for scope in detector.scopes:
            in_scope = np.flatnonzero(np.isin(detector.label_names, scope.labels)[own.top_label])
            for timeline, part in _runs(timelines[in_scope], in_scope):
                effort_s = spans_s[
                    slice(*np.searchsorted(span_timelines, (timeline, timeline + 1)))
                ]
                timeline_rule = replace(rule, gap_s=float(gaps_s[timeline]))
                encounters += _on_timeline(own[part], effort_s, timeline_rule, detector)
    return sorted(encounters, key=lambda encounter: encounter.rows[0])


def list_encounters(
    encounters: list[Encounter],
    boxes: pd.DataFrame,
    survey: Survey,
    detectors: Sequence[DetectorInfo],
) -> pd.DataFrame:
    """encounters.csv before review."""
    ends_s = (boxes["time_s"] + (boxes["end_s"] - boxes["start_s"])).to_numpy()
    last_rows = [one.rows[ends_s[one.rows].argmax()] for one in encounters]
    first = boxes.iloc[[one.rows[0] for one in encounters]].reset_index(drop=True)
    last = boxes.iloc[last_rows].reset_index(drop=True)
    timelines = survey.timelines.loc[first["timeline"]].reset_index()
    species = [[one.detector.labels[code].name for code in one.species] for one in encounters]
    files = survey.files["file"].array

    def column(name: str, kind: type) -> np.ndarray:
        return np.array([getattr(encounter, name) for encounter in encounters], kind)

    table = {
        "encounter": np.arange(len(encounters)) + 1,
        "site": timelines["site"],
        "recorder": timelines["recorder"],
        "start_time": to_text(first["time_s"], timelines["clock"]),
        "end_time": to_text(ends_s[last_rows], timelines["clock"]),
        "detector": pd.array([one.detector.name for one in encounters], "string"),
        "label": pd.array([_name(names) for names in species], "string"),
        "windows": column("windows", int),
        "effort_s": column("effort_s", float).round(3),
        "duration_s": (ends_s[last_rows] - first["time_s"]).round(3),
        "species": pd.array([" + ".join(names) for names in species], "string"),
        "cut_start": column("cut_start", bool),
        "cut_end": column("cut_end", bool),
        "file": files[first["file_id"].to_numpy()],
        "start_s": first["start_s"].round(9),
        "end_file": files[last["file_id"].to_numpy()],
        "end_s": last["end_s"].round(9),
        "restored": first["restored"],
    }
    labels = dict.fromkeys(name for one in detectors if not one.earlier for name in one.label_names)
    shares = pd.DataFrame(
        [dict(zip((*e.detector.label_names, UNKNOWN), e.shares, strict=True)) for e in encounters],
        columns=[*labels, UNKNOWN],
        dtype=float,
    )
    return pd.DataFrame(table).join(shares.round(4).add_prefix("share_"))


def species_of(boxes: pd.DataFrame, encounters: list[Encounter]) -> Ints:
    """The label that each box counts for, or -1: its encounter's, so that mistakes add no others.

    In a mixed encounter, each species has the boxes that name it.
    """
    labels = boxes["label"].to_numpy()
    species = np.full(len(labels), -1, np.int32)
    for encounter in encounters:
        if len(encounter.species) == 1:
            species[encounter.rows] = encounter.species[0]
        else:
            own = encounter.rows[np.isin(labels[encounter.rows], encounter.species)]
            species[own] = labels[own]
    return species


def _columns(
    boxes: pd.DataFrame, rows: Ints, sample_rates: Floats, detector: DetectorInfo
) -> _Boxes:
    def column(name: str) -> np.ndarray:
        return boxes[name].to_numpy()[rows]

    needed = np.array([label.min_sample_rate for label in detector.labels])
    audible = sample_rates[column("file_id")] >= needed[column("top_label")]
    with np.errstate(invalid="ignore", divide="ignore"):
        chance = np.nan_to_num(audible * column("score") / column("presence"), posinf=0)
    lengths_s = column("end_s") - column("start_s")
    names = ("time_s", "channel", "label", "top_label", "presence")
    return _Boxes(rows, length_s=lengths_s, chance=chance, **{name: column(name) for name in names})


def _runs(keys: Ints, rows: Ints) -> Iterator[tuple[int, Ints]]:
    """Each value of the rising `keys`, with its part of `rows`."""
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return zip(keys[firsts].tolist(), np.split(rows, firsts[1:]), strict=False)


def _on_timeline(
    boxes: _Boxes, effort_s: Floats, rule: Rule, detector: DetectorInfo
) -> Iterator[Encounter]:
    found = find_encounters(
        boxes.time_s, effort_s, rule, channels=boxes.channel, presence=boxes.presence
    )
    if (found < 0).all():
        return
    # A session is recording with no pause as long as the gap.
    sessions_s = merge_spans(effort_s, within_s=max(rule.gap_s, rule.length_s))
    edges_s = recorded_s(sessions_s.ravel(), effort_s).reshape(-1, 2)
    starts_s, count = recorded_s(boxes.time_s, effort_s), len(detector.labels)
    for _, part in _runs(found[found >= 0], np.flatnonzero(found >= 0)):
        own = boxes[part]
        moments = np.cumsum(np.diff(own.time_s, prepend=-np.inf) > 0) - 1
        weights = 1 / np.bincount(moments)[moments]  # the boxes of one moment share a vote
        species = vote(own.label, rule, weights=weights)
        session = max(0, np.searchsorted(sessions_s[:, 0], own.time_s[0], "right") - 1)
        if rule.name == "density":
            species = species or pooled_vote(own.top_label, own.chance, labels=count)
            if detector.multi_label:
                spans = slice(*np.searchsorted(effort_s[:, 0], sessions_s[session]))
                together = _calling_together(own, effort_s[spans], rule)
                species = list(dict.fromkeys([*species, *together]))
        totals = np.bincount(own.label % (count + 1), weights, minlength=count + 1)
        timing = _timing(starts_s[part], own.length_s, edges_s[session], rule)
        windows = int(moments[-1]) + 1
        yield Encounter(own.rows, detector, species, totals / totals.sum(), windows, *timing)


def _calling_together(boxes: _Boxes, effort_s: Floats, rule: Rule) -> Iterator[int]:
    """The labels that would make an encounter from the windows that they share with another.

    The vote would take such a label's boxes for mistakes if another animal calls more often. They
    cannot be that animal under the wrong name, since it has been named beside them.
    """
    windows = pd.DataFrame({"time_s": boxes.time_s, "channel": boxes.channel})
    shared = boxes[np.flatnonzero(windows.duplicated(keep=False))]
    for label in np.unique(shared.label[shared.label >= 0]).tolist():
        own = shared[np.flatnonzero(shared.label == label)]
        if find_encounters(own.time_s, effort_s, rule, channels=own.channel).max() >= 0:
            yield label


def _timing(
    starts_s: Floats, lengths_s: Floats, session_s: Floats, rule: Rule
) -> tuple[float, bool, bool]:
    """The effort, and whether calling may have gone on before and after the session.

    All times are in recorded seconds.
    """
    start_s, end_s = starts_s[0], (starts_s + lengths_s).max()
    pause_s = max(np.diff(starts_s).max(), _CUT_SLOTS * rule.slot * rule.hop_s)
    return end_s - start_s, start_s - session_s[0] < pause_s, session_s[1] - end_s < pause_s


def _name(species: list[str]) -> str:
    return MIXED if len(species) > 1 else species[0] if species else UNKNOWN
