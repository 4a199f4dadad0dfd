"""Reading a file's chunks, for what libsndfile omits: recorders' headers and the data's size."""

import os
import re
import struct
from dataclasses import dataclass, field
from typing import BinaryIO

_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w \-]{3}")
_KEPT = (b"fmt ", b"COMM", b"guan", b"bext", b"harp", b"conf")
_MAX_CHUNKS = 200
_MAX_CHUNK_BYTES = 1 << 22
_WRAP = 1 << 32
# Fewer stray bytes than this after the samples are padding or a tag, not audio.
_STRAY_BYTES = 4096
_FLAC_APPLICATION = 2


@dataclass
class Riff:
    """`stated_bytes` of samples are in the header; `data_bytes` lie from `data_offset` on."""

    data_offset: int = 0
    stated_bytes: int = 0
    data_bytes: int = 0
    chunks: dict[bytes, bytes] = field(default_factory=dict)  # the bodies that Stenella reads
    wrapped: bool = False
    order: str = "<"  # of the bytes in a chunk's size


def read_riff(file: BinaryIO) -> Riff:
    """Walk the chunks of a WAV, RF64 or AIFF, or those that a FLAC has kept from its WAV.

    Any other file gives an empty record.
    """
    end = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(36)
    if head[:4] == b"fLaC":
        return Riff(chunks=_chunks_in_flac(file))
    aiff = head[:4] == b"FORM" and head[8:12] in (b"AIFF", b"AIFC")
    wav = head[:4] in (b"RIFF", b"RF64") and head[8:12] == b"WAVE"
    riff, position = Riff(order=">" if aiff else "<"), 12
    for _ in range(_MAX_CHUNKS if len(head) == 36 and (wav or aiff) else 0):
        name, size = _chunk_at(file, position, riff.order)
        position += 8
        if name in _KEPT:
            riff.chunks[name] = file.read(min(size, _MAX_CHUNK_BYTES))
        elif name == (b"SSND" if aiff else b"data") and not riff.data_offset:
            lead = 8 + int.from_bytes(file.read(4), "big") if aiff else 0
            if position + lead > end:
                break
            if head[12:16] == b"ds64":
                (size,) = struct.unpack("<Q", head[28:])
            position += lead
            riff.data_offset, riff.stated_bytes = position, max(0, size - lead)
            _measure_data(file, riff, end)
            size = riff.data_bytes
        elif not name:
            break
        position = _after(file, position, size, riff.order)
    return riff


def _chunks_in_flac(file: BinaryIO) -> dict[bytes, bytes]:
    """`flac --keep-foreign-metadata` puts each chunk of the WAV in a block marked `riff`."""
    chunks, position = {}, 4
    for _ in range(_MAX_CHUNKS):
        file.seek(position)
        if len(head := file.read(16)) < 16:
            break
        size = int.from_bytes(head[1:4], "big")
        if head[0] & 0x7F == _FLAC_APPLICATION and head[4:8] == b"riff" and head[8:12] in _KEPT:
            chunks[head[8:12]] = file.read(max(0, size - 12))
        if head[0] & 0x80:  # the last block
            break
        position += 4 + size
    return chunks


def _chunk_at(file: BinaryIO, position: int, order: str) -> tuple[bytes, int]:
    file.seek(position)
    head = file.read(8)
    if len(head) < 8 or not _CHUNK_NAME.match(head):
        return b"", 0
    return struct.unpack(f"{order}4sI", head)


def _after(file: BinaryIO, start: int, size: int, order: str) -> int:
    """Where the next chunk begins. Some writers leave out the byte that pads an odd size."""
    padded = size % 2 and not _chunk_at(file, start + size, order)[0]
    return start + size + padded


def _measure_data(file: BinaryIO, riff: Riff, end: int) -> None:
    """Accept the stated size, which wraps at 4 GB, if no audio follows. Else take the rest."""
    present = end - riff.data_offset
    riff.data_bytes = present
    for size in range(riff.stated_bytes, present + 1, _WRAP):
        position = _after(file, riff.data_offset, size, riff.order)
        name, length = _chunk_at(file, position, riff.order)
        file.seek(position)
        tagged = file.read(3) == b"ID3" and end - position < _STRAY_BYTES << 10
        chunk_follows = name and position + 8 + length <= end and end - position < _WRAP >> 6
        if chunk_follows or tagged or (size and end - position < _STRAY_BYTES):
            riff.data_bytes, riff.wrapped = size, size > riff.stated_bytes
            return
