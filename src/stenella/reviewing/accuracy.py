"""Precision and recall, from the verdicts on the random sample and from nothing else."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stenella._typing import Bools, Floats
from stenella.formats.verdicts import CONFIRMED, REJECTED, VerdictStore
from stenella.reviewing.sample import cell_efforts_s, load_sample
from stenella.scanning.result import ScanResult

_LEAST_WINDOWS = 10  # judged, above a threshold, before it is offered
_DECIMALS = 4
_SIMULATIONS = 4000
_JEFFREYS = 0.5


@dataclass(frozen=True)
class Share:
    """An estimate and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True)
class Threshold:
    """A value for `--threshold`, with the precision and recall that it would give."""

    value: float
    precision: Share | None
    recall: Share | None


@dataclass(frozen=True)
class Accuracy:
    """Shares of windows. Each is None until the sample has the verdicts that it needs.

    Attributes:
        judged: The windows of the sample that have a verdict.
        coverage: The share of the effort that is in sites and months with such a window.
        precision: The detections that hold an animal.
        encounter_precision: The same for those in encounters, which are what presence counts.
        recall: The windows with an animal that were detected.
        species: The detections with a confirmed species that the model named rightly.
        threshold: The lowest at which precision is `wanted_precision`, if one is.
        other_model: Whether the sample is older than the model, which may have learned from it.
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


def measure_accuracy(scan: ScanResult) -> Accuracy:
    store = VerdictStore(scan.folder)
    wanted = store.settings()["precision"]
    if not store.path.exists():
        return Accuracy(0, 0.0, wanted)
    sample = load_sample(scan)
    judged = sample[sample["verdict"].notna()]
    if judged.empty:
        return Accuracy(0, 0.0, wanted)
    judged = judged.assign(weight=stratum_weights(sample))
    animal, detected = (judged["verdict"] != REJECTED).to_numpy(), judged["presence"].notna().values
    named = detected & (judged["verdict"] == CONFIRMED).to_numpy()
    right = np.array([row.label in (row.species or ()) for row in judged.itertuples()])
    complete = set(judged["band"]) == set(sample["band"])  # else misses could hide in the rest
    precision, recall = rates(judged, detected, animal)
    efforts_s = cell_efforts_s(scan)
    least = scan.summary["detectors"][0]["threshold"]
    return Accuracy(
        judged=len(judged),
        coverage=float(efforts_s[judged["cell"].unique()].sum() / efforts_s.sum()),
        wanted_precision=wanted,
        precision=precision,
        encounter_precision=rates(judged, judged["encounter"].notna().to_numpy(), animal)[0],
        recall=recall if complete else None,
        species=rates(judged, named, right)[0],
        threshold=_threshold(judged, animal, wanted, least, complete=complete),
        other_model=bool((judged["model"] != scan.summary["detectors"][0]["digest"]).any()),
    )


def stratum_weights(sample: pd.DataFrame) -> pd.Series:
    """How many windows of the scan each judged window stands for.

    Strata with fewer than two verdicts are pooled within their band, in which a window then weighs
    the inverse of its chance to have come up.
    """
    sample = sample.assign(judged=sample["verdict"].notna())
    stratum = ["band", "cell"]
    thin = sample.groupby(stratum)["judged"].transform("sum") < 2
    sample["pool"] = sample["cell"].mask(thin, "")
    strata, judged = sample.drop_duplicates(stratum), sample[sample["judged"]]
    weights = np.sqrt(judged["population"])
    for keys in (["band", "pool"], ["band"]):  # the second makes up for a pool with no verdict
        totals = judged.join(strata.groupby(keys)["population"].sum().rename("all"), on=keys)["all"]
        weights *= totals / weights.groupby([judged[key] for key in keys]).transform("sum")
    return weights


def rates(judged: pd.DataFrame, chosen: Bools, true: Bools) -> tuple[Share | None, Share | None]:
    """The precision and the recall of `chosen`, for rows with a `band` and a `weight`.

    Intervals come from each band's Dirichlet posterior, at its effective sample size. Its prior
    keeps them wide where a large band has few verdicts and, so far, no miss.
    """
    rng = np.random.default_rng(0)
    outcome, weights = 2 * chosen + true, judged["weight"].to_numpy()
    totals, simulated = np.zeros(4), np.zeros((_SIMULATIONS, 4))
    for rows in judged.groupby("band").indices.values():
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
    judged: pd.DataFrame, animal: Bools, wanted: float, least: float, *, complete: bool
) -> Threshold | None:
    scores, weights = judged["presence"].to_numpy(float), judged["weight"].to_numpy()
    steps = np.unique(np.floor(scores[scores > least] * 10**_DECIMALS)) / 10**_DECIMALS
    for value in (least, *steps[steps > least].tolist()):
        chosen = scores >= np.float32(value)
        if chosen.sum() < _LEAST_WINDOWS:
            break
        if round(np.average(animal[chosen], weights=weights[chosen]), 9) >= wanted:
            precision, recall = rates(judged, chosen, animal)
            return Threshold(value, precision, recall if complete else None)
    return None
