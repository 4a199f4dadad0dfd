"""Drawing the windows of a random sample from a scan's effort.

A stratum is one *cell* (recordings of a site and month) at one *proximity* to the
detections. Detections are rare, and misses lie mostly near them, so plain random time would hold
too few of either.
"""

import hashlib

import numpy as np
import pandas as pd

from stenella._typing import Ints
from stenella.analysis.keys import with_file_id
from stenella.intervals import centres_s, locate
from stenella.model.detector import DetectorInfo
from stenella.scanning import ScanResult

PROXIMITIES = DETECTED, NEAR, ELSEWHERE = range(3)
SLACK_S = 1e-6  # for rounding
_NEAR_HOPS = 15


def sampled_effort(scan: ScanResult, detector: DetectorInfo) -> pd.DataFrame:
    """A detector's effort. A file has one `part` for each site and month that it reaches into."""
    effort = with_file_id(scan.effort_of(detector.name), scan.files)
    files = scan.files.loc[effort["file_id"]]
    effort = effort.assign(
        fingerprint=files["fingerprint"].to_numpy(),
        channels=files["channels"].to_numpy(int),
        month=effort["start_time"].str[:7].fillna(""),
    ).sort_values(["fingerprint", "start_s"])
    firsts = ~effort.duplicated(["fingerprint", "site", "month"])
    return effort.assign(part=firsts.groupby(effort["fingerprint"]).cumsum() - 1)


def new_cells(effort: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`sampled_effort` in each site and month, under a hash of the recordings that it spans."""
    cells = {}
    for _, spans in effort.groupby(["site", "month"]):
        content = "".join(spans["fingerprint"]).encode()
        content += np.rint(spans[["start_s", "end_s"]].to_numpy()).astype("<i8").tobytes()
        cells[hashlib.blake2b(content, digest_size=8).hexdigest()] = spans.reset_index(drop=True)
    return cells


def draw_cell(
    spans: pd.DataFrame,
    detections: pd.DataFrame,
    detector: DetectorInfo,
    rng: np.random.Generator,
    count: int,
) -> pd.DataFrame:
    """Up to `count` windows at each proximity, from the effort `spans` of one cell.

    The cell's windows are numbered span by span and channel by channel. Such a number is a *slot*.
    """
    hop_s, length_s = detector.hop_s, detector.length_s
    from_s, to_s = spans["start_s"].to_numpy(), spans["end_s"].to_numpy()
    firsts_s = np.ceil(from_s / hop_s - SLACK_S) * hop_s
    firsts_s = np.where(firsts_s + length_s <= to_s + SLACK_S, firsts_s, from_s)
    per_channel = np.maximum(0, (to_s - firsts_s - length_s + SLACK_S) // hop_s).astype(int) + 1
    first_slots = np.r_[0, np.cumsum(per_channel * spans["channels"].to_numpy())]

    span = locate(detections["file_id"].to_numpy(), centres_s(detections), spans)
    detections, span = detections[span >= 0], span[span >= 0]
    hops = np.rint((detections["start_s"].to_numpy() - firsts_s[span]) / hop_s).astype(int)
    slots = first_slots[span] + (detections["channel"].to_numpy() - 1) * per_channel[span]
    # A window with two labels has two rows, and one slot.
    detected, rows = np.unique(slots + hops.clip(0, per_channel[span] - 1), return_index=True)
    proximities = _proximities(detected, first_slots[-1])

    parts = []
    for proximity in PROXIMITIES:
        stratum = np.flatnonzero(proximities == proximity)
        slots = rng.choice(stratum, min(count, len(stratum)), replace=False)
        span = np.searchsorted(first_slots, slots, "right") - 1
        channels, hops = np.divmod(slots - first_slots[span], per_channel[span])
        starts_s = firsts_s[span] + hops * hop_s
        ends_s = np.minimum(starts_s + length_s, to_s[span])
        if proximity == DETECTED:  # the last window of a file lies off the grid
            exact = detections.iloc[rows[np.searchsorted(detected, slots)]]
            starts_s, ends_s = exact["start_s"].to_numpy(), exact["end_s"].to_numpy()
        part = {
            "fingerprint": spans["fingerprint"].to_numpy()[span],
            "channel": channels + 1,
            "start_s": starts_s.round(6),
            "end_s": ends_s.round(6),
            "proximity": proximity,
            "population": len(stratum),
            "position": np.arange(len(slots)) + rng.random(),
        }
        parts.append(pd.DataFrame(part))
    return pd.concat(parts)


def _proximities(detected: Ints, slots: int) -> Ints:
    proximities = np.full(slots, ELSEWHERE, np.int8)
    for shift in range(-_NEAR_HOPS, _NEAR_HOPS + 1):
        proximities[(detected + shift).clip(0, slots - 1)] = NEAR
    proximities[detected] = DETECTED
    return proximities
