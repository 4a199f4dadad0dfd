"""What a scan keeps of one recording, and how that is put together from its blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stenella._typing import Bools, Floats
from stenella.audio import Recording
from stenella.scanning.engine.noise import segment_levels

_SHORTEST_SILENCE_S = 0.1  # a shorter last "second", even of one sample, can be flat by chance
_NOTED_CLIPPING = 0.001
_NOTED_OFFSET = 0.05


@dataclass(frozen=True, eq=False)
class BlockScores:
    """What a worker found in whole seconds of a recording, from `first_s` on."""

    first_s: int
    boxes: dict[str, NDArray[np.void]]  # by the detector's digest
    powers: dict[str, Floats]  # likewise, each (seconds, bands)
    silent: Bools  # (channels, seconds)
    invalid: Bools  # (channels, seconds)
    clipped: Floats  # (channels,), samples at full scale
    offset: Floats  # (channels,), the sum of the samples
    frames: int  # where the audio ends, as far as the reader knows by now
    damage: str


@dataclass(frozen=True, eq=False)
class DetectorScores:
    """One detector's results for one recording."""

    floor: float
    boxes: NDArray[np.void]  # those whose presence is `floor` or more, by time and then channel
    noise_db: Floats  # (segments, bands)


@dataclass(frozen=True, eq=False)
class RecordingScores:
    """A recording's condition, and the results of each detector that has been run on it."""

    status: str
    message: str
    spans_s: Floats  # (spans, 2), the stretches in which at least one channel held sound
    detectors: dict[str, DetectorScores]  # by digest


def join_blocks(
    blocks: Sequence[BlockScores], recording: Recording, floors: Mapping[str, float]
) -> RecordingScores:
    """The scores of a recording, from all its blocks in any order."""
    # A worker can seek past damage that stops another. The first damage ends the recording.
    last = min(blocks, key=lambda block: block.frames)
    end_s = last.frames / recording.sample_rate
    blocks = sorted((b for b in blocks if b.first_s <= end_s), key=lambda block: block.first_s)
    seconds = int(np.ceil(end_s))
    silent = np.concatenate([block.silent for block in blocks], axis=1)[:, :seconds]
    invalid = np.concatenate([block.invalid for block in blocks], axis=1)[:, :seconds]
    if seconds > 1 and end_s - (seconds - 1) < _SHORTEST_SILENCE_S:
        silent[:, -1] &= silent[:, -2]
    usable = ~(silent | invalid).all(axis=0)
    edges = np.flatnonzero(np.diff(usable, prepend=False, append=False))
    faults = [last.damage] if last.damage else []
    faults += _losses(silent, "digital silence", end_s) + _losses(invalid, "invalid samples", end_s)
    remarks = _remarks(blocks, last.frames) if usable.any() else []
    return RecordingScores(
        "failed" if not usable.any() else "partial" if faults else "ok",
        "; ".join(faults + remarks),
        np.minimum(edges, end_s).reshape(-1, 2).astype(float),
        {digest: _join_detector(blocks, digest, floors[digest]) for digest in last.boxes},
    )


def _join_detector(blocks: Sequence[BlockScores], digest: str, floor: float) -> DetectorScores:
    boxes = np.concatenate([block.boxes[digest] for block in blocks])
    powers = np.concatenate([block.powers[digest] for block in blocks])
    order = np.lexsort((boxes["channel"], boxes["start_s"]))
    return DetectorScores(floor, boxes[order], segment_levels(powers))


def _losses(lost: Bools, cause: str, end_s: float) -> list[str]:
    if not lost.any():
        return []
    lost_s = lost @ np.minimum(1, end_s - np.arange(lost.shape[1]))
    if np.ptp(lost_s) == 0:
        return [f"{lost_s[0]:.6g} s of {cause}"]
    return [f"{lost_s[i]:.6g} s of {cause} on channel {i + 1}" for i in np.flatnonzero(lost_s)]


def _remarks(blocks: Sequence[BlockScores], frames: int) -> list[str]:
    """Flaws that are worth a message, but take nothing from the effort."""
    clipped = np.sum([block.clipped for block in blocks], axis=0).max() / frames
    offset = np.abs(np.sum([block.offset for block in blocks], axis=0)).max() / frames
    remarks = []
    if clipped >= _NOTED_CLIPPING:
        remarks.append(f"{clipped:.1%} of samples are clipped")
    if offset >= _NOTED_OFFSET:
        remarks.append(f"DC offset of {offset:.0%} of full scale")
    return remarks
