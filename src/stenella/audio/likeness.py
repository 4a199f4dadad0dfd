"""Whether two files hold the same samples: a first guess from bytes, then a comparison."""

import hashlib
import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from stenella.audio.reader import Reader
from stenella.audio.recording import AudioError, Recording

_FLAC_MD5 = slice(26, 42)  # of the samples, in the stream's first block; zeros if unknown
_SAMPLE_BYTES = 12  # a whole number of samples of 1, 2, 3 or 4 bytes
_SILENT_COMPRESSION = 50  # samples in each byte, which only silence reaches
_GLIMPSE_FRAMES = 1 << 10
_WHOLE_SAMPLES = 1 << 25  # a minute at 500 kHz
_PROBES, _PROBE_FRAMES = 512, 1 << 14


class ByteKey(NamedTuple):
    """Recordings of one length and one `layout` can only be copies if their `content` is equal."""

    layout: tuple[str, str, int]
    content: int
    silent: bool  # as far as the probes show


def byte_key(recording: Recording, size: int, probes: list[bytes]) -> ByteKey:
    """From the probes of the file's fingerprint, with no further read."""
    first, middle, _ = probes
    silent = middle[_SAMPLE_BYTES:] == middle[:-_SAMPLE_BYTES]
    silent |= recording.frames > size * _SILENT_COMPRESSION
    if first.startswith(b"fLaC") and any(first[_FLAC_MD5]):
        size, middle = 0, first[_FLAC_MD5]  # the same however hard it was compressed
    content = zlib.crc32(middle[:8]) << 32 | zlib.crc32(middle)  # 32 bits collide in a large survey
    return ByteKey((recording.format, recording.encoding, size), content, silent)


def glimpse(recording: Recording) -> bytes | None:
    """A hash of a few samples in the middle, or None if they cannot be read."""
    return _hash(recording, [recording.frames // 2], _GLIMPSE_FRAMES, skip_silence=False)


def sample_hash(recording: Recording) -> bytes | None:
    """A hash of all of a small file, or of pieces throughout a large one.

    It is None for digital silence, which is alike in all recorders, and if the file cannot be read.
    """
    step = _PROBE_FRAMES
    if recording.frames * recording.channels > _WHOLE_SAMPLES:
        step = max(step, recording.frames // _PROBES)
    return _hash(recording, range(0, recording.frames, step), _PROBE_FRAMES, skip_silence=True)


def _hash(
    recording: Recording, starts: Iterable[int], frames: int, *, skip_silence: bool
) -> bytes | None:
    digest, sound = hashlib.blake2b(digest_size=16), not skip_silence
    try:
        with Reader(recording) as reader:
            for start in starts:
                block = reader.read(start, frames)
                digest.update(block.tobytes())
                sound = sound or bool(np.any(block != block[:, :1]))
    except AudioError:  # the scan will say why
        return None
    return digest.digest() if sound else None
