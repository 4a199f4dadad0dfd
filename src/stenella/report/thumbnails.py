"""Small spectrograms, straight from arrays to JPEG."""

import io
from dataclasses import dataclass

import numpy as np

from stenella._typing import PathLike
from stenella.audio import AudioError, Recording, open_recording
from stenella.escaping import unescaped_path
from stenella.features.display import display_spectrogram
from stenella.report.page import data_uri

_SIZE = (440, 220)
_BLACK_DB = 34.0  # above the noise floor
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
    """Draw a span of a recording.

    Parameters
    ----------
    recording : Recording
    start_s, end_s : float
        Seconds from the start of the recording. The span is cut to fit in it.
    channel : int, default 1
        Counted from 1.
    high_hz : float, optional
        The top of the picture in Hz. The default, and the limit, is the Nyquist frequency.

    Returns
    -------
    Thumbnail

    Raises
    ------
    AudioError
        If the span cannot be read.
    """
    start_s, end_s = max(0, start_s), min(end_s, recording.duration_s)
    if end_s <= start_s:
        raise AudioError(recording.path, f"has no audio at {start_s:g} s to draw")
    high_hz = min(high_hz, recording.sample_rate / 2)
    spectrogram = display_spectrogram(
        recording,
        channel=channel,
        span_s=(start_s, end_s),
        band_hz=(0, high_hz),
        size=_SIZE,
        full_strength_db=_BLACK_DB,
    )
    jpeg = io.BytesIO()
    spectrogram.to_image(255 * (1 - spectrogram.strength)).save(jpeg, "JPEG", quality=70)
    return Thumbnail(jpeg.getvalue(), end_s - start_s, high_hz)


def thumbnail_if_readable(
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
