"""Reading a WAV's chunks, for what libsndfile omits: GUANO, and the true size of the data."""

import os
import re
import struct
from dataclasses import dataclass
from typing import BinaryIO

_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w \-]{3}")
_MAX_CHUNKS = 200
_MAX_GUANO_BYTES = 1 << 20
_WRAP = 1 << 32
# Fewer stray bytes than this after the samples are padding or a tag, not audio.
_STRAY_BYTES = 4096


@dataclass
class Riff:
    """`stated_bytes` of samples are in the header; `data_bytes` lie from `data_offset` on."""

    data_offset: int = 0
    stated_bytes: int = 0
    data_bytes: int = 0
    guano: bytes = b""
    wrapped: bool = False


def read_riff(file: BinaryIO) -> Riff:
    """Walk the chunks of a WAV or RF64 file. Any other file gives an empty record."""
    riff = Riff()
    end = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(36)
    if len(head) < 36 or head[:4] not in (b"RIFF", b"RF64") or head[8:12] != b"WAVE":
        return riff
    position = 12
    for _ in range(_MAX_CHUNKS):
        name, size = _chunk_at(file, position)
        position += 8
        if name == b"guan":
            riff.guano = file.read(min(size, _MAX_GUANO_BYTES))
        elif name == b"data" and not riff.data_offset:
            riff.data_offset = position
            riff.stated_bytes = (
                struct.unpack("<Q", head[28:])[0] if head[12:16] == b"ds64" else size
            )
            _measure_data(file, riff, end)
            size = riff.data_bytes
        elif not name:
            break
        position = _after(file, position, size)
    return riff


def _chunk_at(file: BinaryIO, position: int) -> tuple[bytes, int]:
    file.seek(position)
    head = file.read(8)
    if len(head) < 8 or not _CHUNK_NAME.match(head):
        return b"", 0
    return struct.unpack("<4sI", head)


def _after(file: BinaryIO, start: int, size: int) -> int:
    """Where the next chunk begins. Some writers leave out the byte that pads an odd size."""
    padded = size % 2 and not _chunk_at(file, start + size)[0]
    return start + size + padded


def _measure_data(file: BinaryIO, riff: Riff, end: int) -> None:
    """Accept the stated size, which wraps at 4 GB, if no audio follows. Else take the rest."""
    present = end - riff.data_offset
    riff.data_bytes = present
    for size in range(riff.stated_bytes, present + 1, _WRAP):
        position = _after(file, riff.data_offset, size)
        name, length = _chunk_at(file, position)
        file.seek(position)
        tagged = file.read(3) == b"ID3" and end - position < _STRAY_BYTES << 10
        chunk_follows = name and position + 8 + length <= end and end - position < _WRAP >> 6
        if chunk_follows or tagged or (size and end - position < _STRAY_BYTES):
            riff.data_bytes, riff.wrapped = size, size > riff.stated_bytes
            return
