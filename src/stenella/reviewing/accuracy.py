"""Precision and recall, from the verdicts on the random sample and from nothing else."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats
from stenella.formats.verdicts import CONFIRMED, REJECTED, VerdictStore
from stenella.reviewing.sample import effort_by_cell, load_sample
from stenella.reviewing.scopes import DetectorScope, detector_scopes
from stenella.scanning.result import ScanResult
from stenella.vocabulary import BROAD_LABELS

_MIN_WINDOWS = 10  # judged, above a threshold, before it is offered
_DECIMALS = 4
_SIMULATIONS = 4000
_JEFFREYS = 0.5


@dataclass(frozen=True)
class Share:
    """An estimated share, with its 95% interval.

    Attributes
    ----------
    value : float
        The estimate, from 0 to 1.
    low, high : float
        The ends of the interval.
    """

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True)
class Threshold:
    """A threshold for a detector, and what a scan with it would give.

    Attributes
    ----------
    value : float
        A presence from 0 to 1, for the `threshold` of `scan`.
    precision : Share or None
    recall : Share or None
        None until the sample has verdicts on undetected windows too.
    """

    value: float
    precision: Share | None
    recall: Share | None


@dataclass(frozen=True)
class Accuracy:
    """What one scope's random sample shows.

    The shares count windows. Each is None until the sample has the verdicts that it needs.

    Attributes
    ----------
    judged : int
        The number of windows of the sample that have a verdict.
    coverage : float
        The share of the detector's effort that is in sites and months with such a window.
    wanted_precision : float
        The precision for which `threshold` was sought, from 0 to 1.
    precision : Share or None
        Of the detected windows, those that hold an animal.
    encounter_precision : Share or None
        The same for the detected windows in encounters, which are what presence counts.
    recall : Share or None
        Of the windows that hold an animal, those that were detected.
    species : Share or None
        Of the detected windows with confirmed species, those whose every label was confirmed. It
        stays None for a detector that names no species.
    threshold : Threshold or None
        The lowest threshold that reaches `wanted_precision`, if one does.
    other_model : bool
        Whether the sample was drawn for an earlier model. This one may have learned from it.
    """

    judged: int
    coverage: float
    wanted_precision: float
    precision: Share | None = None
    encounter_precision: Share | None = None
    recall: Share | None = None
    species: Share | None = None
    threshold: Threshold | None = None
    other_model: bool = False


def measure_accuracies(scan: ScanResult) -> dict[str, Accuracy]:
    """The accuracy of each scope of a scan, by the scope's name."""
    return {name: measure_accuracy(scan, scope) for name, scope in detector_scopes(scan).items()}


def measure_accuracy(scan: ScanResult, scope: DetectorScope) -> Accuracy:
    """The accuracy of one scope, from the verdicts that the scan's folder holds now."""
    store = VerdictStore(scan.folder)
    wanted = store.settings()["precision"]
    if not store.path.exists():
        return Accuracy(0, 0.0, wanted)
    sample = load_sample(scan, scope)
    judged = sample[sample["verdict"].notna()]
    if judged.empty:
        return Accuracy(0, 0.0, wanted)
    judged = judged.assign(weight=stratum_weights(sample))
    animal, detected = (judged["verdict"] != REJECTED).to_numpy(), judged["presence"].notna().values
    named = detected & (judged["verdict"] == CONFIRMED).to_numpy()
    right = np.zeros(len(judged), bool)
    right[named] = [set(row.labels) <= set(row.species) for row in judged[named].itertuples()]
    # Misses could hide at a proximity that has no verdict yet.
    complete = set(judged["proximity"]) == set(sample["proximity"])
    precision, recall = rates(judged, detected, animal)
    cells = effort_by_cell(scan, scope).items()
    efforts_s = pd.Series(
        {cell: (spans["end_s"] - spans["start_s"]).sum() for cell, spans in cells}
    )
    return Accuracy(
        judged=len(judged),
        coverage=float(efforts_s[judged["cell"].unique()].sum() / efforts_s.sum()),
        wanted_precision=wanted,
        precision=precision,
        encounter_precision=rates(judged, judged["encounter"].notna().to_numpy(), animal)[0],
        recall=recall if complete else None,
        species=None if BROAD_LABELS.issuperset(scope.labels) else rates(judged, named, right)[0],
        threshold=_threshold(judged, animal, wanted, scope.detector.threshold, complete=complete),
        other_model=bool((judged["digest"] != scope.detector.digest).any()),
    )


def stratum_weights(sample: pd.DataFrame) -> pd.Series:
    """How many windows of the scan each judged window stands for.

    Strata with fewer than two verdicts are pooled with the others of their proximity. In a pool, a
    window's weight is the inverse of its chance of being drawn.
    """
    sample = sample.assign(judged=sample["verdict"].notna())
    stratum = ["proximity", "cell"]
    thin = sample.groupby(stratum)["judged"].transform("sum") < 2
    sample["pool"] = sample["cell"].mask(thin, "")
    strata, judged = sample.drop_duplicates(stratum), sample[sample["judged"]]
    weights = np.sqrt(judged["population"])
    for keys in (["proximity", "pool"], ["proximity"]):  # the second covers unjudged pools
        totals = judged.join(strata.groupby(keys)["population"].sum().rename("all"), on=keys)["all"]
        weights *= totals / weights.groupby([judged[key] for key in keys]).transform("sum")
    return weights


def rates(judged: pd.DataFrame, chosen: Bools, true: Bools) -> tuple[Share | None, Share | None]:
    """The precision and the recall of `chosen`, for rows with a `proximity` and a `weight`.

    Intervals come from each proximity's Dirichlet posterior, at its effective sample size. The
    prior keeps them wide where many windows have few verdicts and, so far, no miss.
    """
    rng = np.random.default_rng(0)
    outcome, weights = 2 * chosen + true, judged["weight"].to_numpy()
    totals, simulated = np.zeros(4), np.zeros((_SIMULATIONS, 4))
    for rows in judged.groupby("proximity").indices.values():
        own = np.bincount(outcome[rows], weights[rows], 4)
        effective = own.sum() ** 2 / np.square(weights[rows]).sum()
        possible = np.repeat(own.reshape(2, 2).any(axis=1), 2)
        draws = rng.gamma(effective * own / own.sum() + _JEFFREYS * possible, size=simulated.shape)
        totals += own
        simulated += own.sum() * draws / draws.sum(axis=1, keepdims=True)
    missed, false, hit = 1, 2, 3
    return _share(totals, simulated, hit, false), _share(totals, simulated, hit, missed)


def _share(totals: Floats, simulated: Floats, part: int, rest: int) -> Share | None:
    if not totals[part] + totals[rest]:
        return None
    value = float(totals[part] / (totals[part] + totals[rest]))
    shares = simulated[:, part] / (simulated[:, part] + simulated[:, rest])
    low, high = np.quantile(shares, [0.025, 0.975]).tolist()
    return Share(value, min(low, value), max(high, value))


def _threshold(
    judged: pd.DataFrame, animal: Bools, wanted: float, lowest: float, *, complete: bool
) -> Threshold | None:
    """The first threshold from `lowest` up that gives the `wanted` precision."""
    scores, weights = judged["presence"].to_numpy(float), judged["weight"].to_numpy()
    steps = np.unique(np.floor(scores[scores > lowest] * 10**_DECIMALS)) / 10**_DECIMALS
    for value in (lowest, *steps[steps > lowest].tolist()):
        chosen = scores >= np.float32(value)
        if chosen.sum() < _MIN_WINDOWS:
            break
        if round(np.average(animal[chosen], weights=weights[chosen]), 9) >= wanted:
            precision, recall = rates(judged, chosen, animal)
            return Threshold(value, precision, recall if complete else None)
    return None
