"""How much audio a file really holds, when its header may be wrong."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from stenella.audio.decoders import PLAIN_ENCODINGS, Decoder, Stream, end_of_sound
from stenella.audio.recording import AudioError, Recording
from stenella.audio.riff import Riff

_UNKNOWN_LENGTH = 2**63 - 1
_NEVER_FINALISED = "never finalised: the length was taken from the file, not its header"
# libsndfile shortens other truncated formats to what is there, and says so only in its log.
_SHORTENED = re.compile(r"(?:SSND|data|riff|Data Size) *: (\d+) \(should be (\d+)\)")
_OGG_SHORTENED = "Last page lacks an end-of-stream bit"
_MP3_TAG_BYTES = 1 << 16
_SWAPPED_AIFF = (b"sowt", b"42n1", b"23ni")  # the kinds whose samples are little-endian


def with_true_length(recording: Recording, riff: Riff, log: str) -> Recording:
    """Correct `frames` and set `damage`. `log` is libsndfile's, from opening it."""
    path, stated = recording.path, recording.frames
    if riff.data_offset:
        return _chunk_length(recording, riff)
    if recording.format == "MP3":
        return _mp3_length(recording)
    frames, damage = stated, ""
    if recording.format == "FLAC":
        frames = _flac_frames(path, stated)
    elif stated == _UNKNOWN_LENGTH:
        frames = end_of_sound(path, 0)
    if stated == _UNKNOWN_LENGTH:
        damage = _NEVER_FINALISED
    elif frames < stated:
        damage = _truncated(frames / stated)
    elif _OGG_SHORTENED in log:
        damage = "truncated: the end of the stream is missing"
    elif (sizes := _SHORTENED.search(log)) and int(sizes[2]) < int(sizes[1]):
        damage = _truncated(int(sizes[2]) / int(sizes[1]))
    return replace(recording, frames=frames, damage=damage)


def _truncated(share: float) -> str:
    return f"truncated: only {int(share * 1000) / 10:g}% of the audio in its header is there"


def _chunk_length(recording: Recording, riff: Riff) -> Recording:
    if riff.data_bytes < riff.stated_bytes:
        streamed = riff.stated_bytes == 0xFFFFFFFF
        damage = _NEVER_FINALISED if streamed else _truncated(riff.data_bytes / riff.stated_bytes)
        return replace(recording, damage=damage)
    if riff.data_bytes == riff.stated_bytes:
        return recording
    if recording.encoding not in PLAIN_ENCODINGS:
        raise AudioError(
            recording.path, f"never finalised, and {recording.encoding} audio cannot be recovered"
        )
    width, _ = PLAIN_ENCODINGS[recording.encoding]
    return replace(
        recording,
        frames=riff.data_bytes // (width * recording.channels),
        data_offset=riff.data_offset,
        big_endian=riff.order == ">" and riff.chunks.get(b"COMM", b"")[18:22] not in _SWAPPED_AIFF,
        damage="" if riff.wrapped else _NEVER_FINALISED,
    )


def _mp3_length(recording: Recording) -> Recording:
    """Without a Xing or Info tag, libsndfile guesses the length and decodes no further."""
    with recording.path.open("rb", buffering=0) as file:
        head = file.read(_MP3_TAG_BYTES)
        if b"Xing" in head or b"Info" in head:
            return recording
        file.seek(0)
        with Stream(file) as decoder:
            frames = sum(iter(lambda: len(decoder.read(1 << 16, "float32")), 0))
        unread = (size := recording.path.stat().st_size) - file.tell()
    if frames < recording.frames or unread < min(_MP3_TAG_BYTES, size // 20):
        return replace(recording, frames=frames)
    raise AudioError(
        recording.path,
        "a variable-bit-rate MP3 that does not state its length, so only part of it would be read; "
        "convert it to WAV or FLAC",
    )


def _flac_frames(path: Path, stated: int) -> int:
    """The frames in a FLAC that may be cut short, found by seeking instead of decoding it all."""
    if _decodes(path, stated - 1):
        return stated
    low, high = 0, min(stated, 1 << 36)  # The format counts frames in 36 bits.
    while high - low > 1 << 16:
        middle = (low + high) // 2
        low, high = (middle, high) if _decodes(path, middle) else (low, middle)
    return end_of_sound(path, low)


def _decodes(path: Path, frame: int) -> bool:
    with suppress(soundfile.LibsndfileError), Decoder(path) as decoder:
        decoder.seek(frame)
        return decoder.fill(np.empty((1, decoder.channels), np.int16)) == 1
    return False
