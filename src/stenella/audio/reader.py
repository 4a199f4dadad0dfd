"""Reading a recording in blocks."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from soundfile import LibsndfileError

from stenella._typing import Floats
from stenella.audio.decoders import Decoder, PlainDecoder, end_of_sound
from stenella.audio.opening import unreadable
from stenella.audio.quality import zero_invalid
from stenella.audio.recording import AudioError, Recording
from stenella.audio.sound import Sound

_SYSTEM_ERROR = 2  # SF_ERR_SYSTEM
_STREAM_STEP = 1 << 13


class Reader:
    """Sample-exact reads from anywhere in a recording; fastest when they move forward.

    Use it in a `with` block, which closes the file.

    Parameters
    ----------
    recording : Recording
        From `open_recording`.

    Attributes
    ----------
    frames : int
        Where the audio ends: the recording's length in samples, until a read meets damage.
    damage : str
        Empty, or why the audio ends early or is not as its header says.
    """

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.frames = recording.frames
        self.damage = recording.damage
        # NumPy scales 16-bit integers several times faster than libsndfile does.
        plain_16_bit = recording.encoding == "PCM_16" and recording.seekable
        self._dtype = np.int16 if plain_16_bit else np.float32
        self._decoder: Decoder | PlainDecoder | None = None
        self._position = 0
        self._recent = self._empty(0)  # The frames just before `_position`, for overlapping reads.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._decoder is not None:
            self._decoder.close()
        self._decoder, self._position, self._recent = None, 0, self._empty(0)

    def read(self, start: int, count: int) -> Floats:
        """Read a block of every channel.

        Parameters
        ----------
        start : int
            The first frame, counted from 0. A frame is one sample of each channel.
        count : int
            How many frames to read.

        Returns
        -------
        float32 array of shape (channels, count)
            A new array, with full scale at 1.0. It is shorter where the audio ends or is damaged.

        Raises
        ------
        AudioError
            If the file cannot be opened or the disk fails. Damage only sets `damage`.
        """
        if start < 0:
            raise ValueError(f"Cannot read from frame {start}.")
        count = min(count, self.frames - start)
        try:
            block = self._block(start, count) if count > 0 else self._empty(0)
        except (OSError, LibsndfileError) as error:
            self.close()
            raise unreadable(self.recording.path, error) from error
        scale = 2.0**-15 if self._dtype is np.int16 else 1
        with np.errstate(invalid="ignore"):
            return np.multiply(block.T, scale, dtype=np.float32, order="C")

    def _empty(self, frames: int) -> NDArray:
        return np.empty((frames, self.recording.channels), self._dtype)

    def _block(self, start: int, count: int) -> NDArray:
        behind = self._position - start
        if not 0 <= behind <= len(self._recent):
            behind = 0
        reused = self._recent[len(self._recent) - behind :]
        if behind >= count:
            return reused[:count]
        block = self._empty(count)
        block[:behind] = reused
        self._recent = self._empty(0)
        if self.recording.seekable:
            decoded = self._seek_and_fill(start + behind, block[behind:])
        else:
            decoded = self._skip_and_fill(start + behind, block[behind:])
        if behind + decoded < count:
            self._end_at(start + behind + decoded)
            return block[: behind + decoded]
        self._recent = block
        return block

    def _open(self) -> Decoder | PlainDecoder:
        if self._decoder is None:
            recording = self.recording
            path, offset = recording.path, recording.data_offset
            path.open("rb").close()  # libsndfile would not say why a file fails to open.
            self._decoder = (
                Decoder(path)
                if offset is None
                else PlainDecoder(
                    path,
                    offset,
                    recording.channels,
                    recording.encoding,
                    big_endian=recording.big_endian,
                )
            )
        return self._decoder

    def _seek_and_fill(self, start: int, out: NDArray) -> int:
        decoder = self._open()
        try:
            if start != self._position:
                decoder.seek(start)
            frames = decoder.fill(out)
        except LibsndfileError as error:
            _raise_if_disk_failed(error)
            self.close()
            intact = min(end_of_sound(self.recording.path, start) - start, len(out) - 1)
            return self._seek_and_fill(start, out[:intact]) if intact else 0
        self._position = start + frames
        return frames

    def _skip_and_fill(self, start: int, out: NDArray) -> int:
        """Lossy decoders give other samples after a seek, so decode from the start of the file."""
        if start < self._position:
            self.close()
        decoder = self._open()
        scratch = self._empty(_STREAM_STEP)
        try:
            while (ahead := self._position - start) < len(out):
                part = scratch[:-ahead] if ahead < 0 else out[ahead : ahead + _STREAM_STEP]
                if not (frames := decoder.fill(part)):
                    break
                self._position += frames
        except LibsndfileError as error:
            _raise_if_disk_failed(error)
        if self._position < start:
            self.frames = self._position
        return max(0, self._position - start)

    def _end_at(self, frame: int) -> None:
        self.close()
        self.frames = min(self.frames, frame)
        self.damage = (
            f"damaged: decoding stops at {self.frames / self.recording.sample_rate:.3f} s "
            f"of {self.recording.duration_s:.3f} s"
        )


def _raise_if_disk_failed(error: LibsndfileError) -> None:
    if error.code == _SYSTEM_ERROR:
        raise OSError(0, "the system reported a read error") from error


def read_sound(
    recording: Recording, *, channel: int = 1, start_s: float = 0, end_s: float | None = None
) -> Sound:
    """Read a stretch of one channel into memory.

    Parameters
    ----------
    recording : Recording
        From `open_recording`.
    channel : int, default 1
        Counted from 1.
    start_s, end_s : float, optional
        Seconds from the start of the file. The default is the whole recording.

    Returns
    -------
    Sound
        The part of the stretch that lies within the recording. NaN and infinite samples become 0.

    Raises
    ------
    AudioError
        If there is no such channel, or the file cannot be read.
    """
    if not 1 <= channel <= recording.channels:
        raise AudioError(recording.path, f"has no channel {channel}, only {recording.channels}")
    rate, duration_s = recording.sample_rate, recording.duration_s
    first, last = (
        round(min(max(time_s, 0), duration_s) * rate)
        for time_s in (start_s, duration_s if end_s is None else end_s)
    )
    # In blocks, so that neither other channels nor a header that overstates its length take memory.
    step = (1 << 22) // recording.channels
    parts = [np.empty(0, np.float32)]
    with Reader(recording) as reader:
        for start in range(first, last, step):
            parts.append(reader.read(start, min(step, last - start))[channel - 1].copy())
            if start + step >= reader.frames:
                break
    return Sound(zero_invalid(np.concatenate(parts)), rate, first)
