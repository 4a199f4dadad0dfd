"""Samples from a file, in order. Both decoders fill arrays of (frames, channels)."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

# Bytes in one sample, and the type that holds it.
PLAIN_ENCODINGS = {
    "PCM_U8": (1, "u1"),
    "PCM_S8": (1, "i1"),
    "PCM_16": (2, "<i2"),
    "PCM_24": (3, "<i4"),
    "PCM_32": (4, "<i4"),
    "FLOAT": (4, "<f4"),
    "DOUBLE": (8, "<f8"),
}
_LONGEST_PATH = 255  # libsndfile refuses paths not much longer, though the system takes them


class Stream(soundfile.SoundFile):
    """Stops soundfile from seeking after each read, which wastes work and corrupts MP3."""

    def seekable(self) -> bool:
        return False


class Decoder(Stream):
    """Any format, through libsndfile."""

    def __init__(self, path: Path) -> None:
        # As bytes, a name that is not valid in the system's encoding still opens.
        name = str(path) if sys.platform == "win32" else os.fsencode(path)
        self._own_file = None  # for `close`, should the next line fail
        self._own_file = path.open("rb") if len(name) > _LONGEST_PATH else None
        super().__init__(self._own_file or name)

    def close(self) -> None:
        super().close()
        if self._own_file:
            self._own_file.close()

    def fill(self, out: NDArray) -> int:
        """Decode into `out`, and return the number of frames."""
        return len(self.read(out=out))


class PlainDecoder:
    """The samples of a WAV or AIFF from a byte offset on, whatever length its header states."""

    def __init__(
        self, path: Path, offset: int, channels: int, encoding: str, *, big_endian: bool = False
    ) -> None:
        self._big_endian = big_endian
        self._width, self._dtype = PLAIN_ENCODINGS[encoding]
        self._offset, self._frame_bytes = offset, self._width * channels
        self._file = path.open("rb")
        self.seek(0)

    def seek(self, frame: int) -> None:
        self._file.seek(self._offset + frame * self._frame_bytes)

    def fill(self, out: NDArray) -> int:
        """Decode into `out` (float32, or int16 for 16-bit files), and return the frames."""
        data = np.frombuffer(self._file.read(len(out) * self._frame_bytes), np.uint8)
        frames = len(data) // self._frame_bytes
        data = data[: frames * self._frame_bytes]
        if self._big_endian:
            data = data.reshape(-1, self._width)[:, ::-1].flatten()
        if self._width == 3:
            data = np.pad(data.reshape(-1, 3), ((0, 0), (1, 0)))
        values = data.view(self._dtype).reshape(frames, out.shape[1])
        with np.errstate(over="ignore", invalid="ignore"):
            out[:frames] = values
        if values.dtype.kind == "u":
            out[:frames] -= 128
        if values.dtype.kind != "f" and out.dtype.kind == "f":
            out[:frames] *= 2.0 ** (1 - 8 * values.itemsize)
        return frames

    def close(self) -> None:
        self._file.close()


def end_of_sound(path: Path, start: int) -> int:
    """The first frame from `start` on that does not decode.

    A read that meets damage goes on past it, so the place is found with ever smaller reads.
    """
    for step in (1 << 16, 1 << 10, 1 << 5, 1):
        with suppress(soundfile.LibsndfileError), Decoder(path) as decoder:
            if start:
                decoder.seek(start)
            scratch = np.empty((step, decoder.channels), np.int16)
            while frames := decoder.fill(scratch):
                start += frames
            break
    return start
