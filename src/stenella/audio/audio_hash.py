"""Recognising a recording by its samples."""

import hashlib

import numpy as np

from stenella.audio.reader import Reader
from stenella.audio.recording import Recording

_FRAMES = 1 << 16


def audio_hash(recording: Recording) -> str:
    """A short hash that survives renaming, a lossless change of format and a change of gain.

    It does not survive cutting, resampling or lossy coding.
    """
    with Reader(recording) as reader:
        # Padding and dropouts are alike in every file, so look on until there is sound.
        for start in (
            max(0, recording.frames - _FRAMES) // 2,
            *range(0, recording.frames, _FRAMES),
        ):
            rising = np.diff(reader.read(start, _FRAMES)) > 0
            if rising.any():
                break
    rises = np.packbits(rising).tobytes()
    return hashlib.blake2b(f"{recording.frames}:".encode() + rises, digest_size=10).hexdigest()
