"""What was heard in one recording: the record that the journal keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stenella._typing import Bools, Floats
from stenella.analysis.noise import segment_levels
from stenella.audio import Recording

# `top_label` and `call_type` index the model's lists. A window that is not `sure` is `unknown`.
WINDOW = np.dtype(
    [
        ("start_s", "<f8"),
        ("channel", "<u2"),
        ("top_label", "<u2"),
        ("sure", "?"),
        ("call_type", "<i2"),
        ("score", "<f4"),
        ("presence", "<f4"),
    ]
)
_SHORTEST_SILENCE_S = 0.1  # a shorter last "second", even of one sample, can be flat by chance
_NOTED_CLIPPING = 0.001
_NOTED_OFFSET = 0.05


@dataclass(frozen=True, eq=False)
class Block:
    """Whole seconds of a recording, from `first_s`, and the windows that start in them.

    `frames` and `damage` are the reader's, after reading it.
    """

    first_s: int
    windows: NDArray[np.void]
    silent: Bools  # (channels, seconds)
    invalid: Bools  # (channels, seconds)
    powers: Floats  # (seconds, bands)
    clipped: Floats  # (channels,), samples at full scale
    offset: Floats  # (channels,), the sum of the samples
    frames: int
    damage: str


@dataclass(frozen=True, eq=False)
class RecordingScores:
    """`windows` holds those whose presence is `floor` or more, by time and then channel.

    `spans_s`, (spans, 2), are the stretches in which at least one channel held sound.
    """

    floor: float
    windows: NDArray[np.void]
    spans_s: Floats
    noise_db: Floats  # (segments, bands)
    status: str
    message: str


def join_blocks(blocks: Sequence[Block], recording: Recording, *, floor: float) -> RecordingScores:
    """The record of a recording, from all its blocks in any order."""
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
    windows = np.concatenate([block.windows for block in blocks])

    faults = [last.damage] if last.damage else []
    faults += _losses(silent, "digital silence", end_s) + _losses(invalid, "invalid samples", end_s)
    status = "failed" if not usable.any() else "partial" if faults else "ok"
    remarks = _remarks(blocks, last.frames) if usable.any() else []
    return RecordingScores(
        floor,
        windows[np.lexsort((windows["channel"], windows["start_s"]))],
        np.minimum(edges, end_s).reshape(-1, 2).astype(float),
        segment_levels(np.concatenate([block.powers for block in blocks])),
        status,
        "; ".join(faults + remarks),
    )


def _losses(lost: Bools, cause: str, end_s: float) -> list[str]:
    if not lost.any():
        return []
    lost_s = lost @ np.minimum(1, end_s - np.arange(lost.shape[1]))
    if np.ptp(lost_s) == 0:
        return [f"{lost_s[0]:.6g} s of {cause}"]
    return [f"{lost_s[i]:.6g} s of {cause} on channel {i + 1}" for i in np.flatnonzero(lost_s)]


def _remarks(blocks: Sequence[Block], frames: int) -> list[str]:
    """What is worth knowing, but costs no effort."""
    clipped = np.sum([block.clipped for block in blocks], axis=0).max() / frames
    offset = np.abs(np.sum([block.offset for block in blocks], axis=0)).max() / frames
    remarks = []
    if clipped >= _NOTED_CLIPPING:
        remarks.append(f"{clipped:.1%} of samples are clipped")
    if offset >= _NOTED_OFFSET:
        remarks.append(f"DC offset of {offset:.0%} of full scale")
    return remarks
