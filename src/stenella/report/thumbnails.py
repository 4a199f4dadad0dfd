"""Small spectrograms, straight from arrays to JPEG."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from stenella._typing import Floats, PathLike
from stenella.audio import AudioError, Recording, open_recording, read_sound
from stenella.escaping import unescaped_path
from stenella.features.stft import stft_pieces
from stenella.report.page import data_uri

_WIDTH, _HEIGHT = 440, 220
_RANGE_DB = (2.0, 34.0)  # above the noise floor
_FLOOR_ROWS = 31  # the floor is smoothed over these, so that a steady tone stays in the picture
_MIN_FRAME = 16
_MAX_DECODED_S = 600  # to reach a place in a file that cannot seek, such as an MP3


@dataclass(frozen=True)
class Thumbnail:
    """A spectrogram of `duration_s`, on a linear scale from 0 to `high_hz`. Dark is loud."""

    jpeg: bytes
    duration_s: float
    high_hz: float

    @property
    def uri(self) -> str:
        return data_uri(self.jpeg, "image/jpeg")

    @property
    def scale(self) -> str:
        """Its axes in words."""
        top = f"{self.high_hz / 1000:.3g} kHz" if self.high_hz >= 1000 else f"{self.high_hz:.0f} Hz"
        return f"{self.duration_s:.3g} s, 0\N{EN DASH}{top}"


def thumbnail(
    recording: Recording, *, start_s: float, end_s: float, channel: int = 1, high_hz: float = np.inf
) -> Thumbnail:
    """Picture a span of a recording, up to `high_hz` or as high as the recording goes.

    Raises:
        AudioError: If the span cannot be read.
    """
    sound = read_sound(recording, channel=channel, start_s=start_s, end_s=end_s)
    if len(sound.samples) < _MIN_FRAME:
        raise AudioError(recording.path, f"has too little audio at {start_s:g} s to picture")
    high_hz = min(high_hz, sound.sample_rate / 2)
    levels_db = _levels_db(sound.samples, high_hz / sound.sample_rate)
    ink = ink_of(levels_db - floor_db(levels_db))
    picture = Image.fromarray((255 * (1 - ink.T[::-1])).astype(np.uint8))
    jpeg = io.BytesIO()
    picture.resize((_WIDTH, _HEIGHT), Image.Resampling.BILINEAR).save(jpeg, "JPEG", quality=70)
    return Thumbnail(jpeg.getvalue(), sound.duration_s, high_hz)


def thumbnail_if_at_hand(
    path: PathLike, *, start_s: float, end_s: float, channel: int, high_hz: float
) -> Thumbnail | None:
    """As `thumbnail`, but None if the file is gone, damaged or slow to reach into."""
    try:
        recording = open_recording(unescaped_path(str(path)))
        if not recording.seekable and start_s > _MAX_DECODED_S:
            return None
        return thumbnail(recording, start_s=start_s, end_s=end_s, channel=channel, high_hz=high_hz)
    except AudioError:
        return None


def ink_of(above_db: Floats, range_db: tuple[float, float] = _RANGE_DB) -> Floats:
    """Levels above the noise floor as shares from 0 to 1."""
    low_db, high_db = range_db
    # A very loud call would otherwise be a black patch.
    return np.clip((above_db - low_db) / (max(high_db, above_db.max() - 12) - low_db), 0, 1)


def _levels_db(samples: Floats, top: float) -> Floats:
    """(frames, bins), for the bins up to `top` cycles a sample."""
    # Frames that blur about as many pixels in time as in frequency.
    balanced = np.sqrt(len(samples) / top * _HEIGHT / _WIDTH)
    n_fft = int(np.clip(2 ** np.ceil(np.log2(balanced)), _MIN_FRAME, len(samples)))
    hop = max(1, min(n_fft // 4, len(samples) // _WIDTH))
    bins = round(top * n_fft) + 1
    pieces = stft_pieces(samples - samples.mean(), n_fft=n_fft, frame_hop=hop, taper="hann")
    return 20 * np.log10(np.concatenate([np.abs(piece[:, :bins]) for piece in pieces]) + 1e-9)


def floor_db(levels_db: Floats) -> Floats:
    """The noise floor in each bin of (frames, bins)."""
    usual_db = np.pad(np.median(levels_db, axis=0), _FLOOR_ROWS // 2, mode="edge")
    return np.median(sliding_window_view(usual_db, _FLOOR_ROWS), axis=1)
