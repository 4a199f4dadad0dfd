"""An excerpt of a recording as a picture, and as sound that people can hear."""

import io
import math
from typing import Literal, Self

import numpy as np
import scipy.fft
import soundfile
from matplotlib import colormaps
from pydantic import Field, model_validator

from stenella._typing import Floats
from stenella.audio import Recording, Sound, read_sound, resample
from stenella.audio.step_down import step_down
from stenella.errors import StenellaError
from stenella.features import Settings
from stenella.features.display import display_spectrogram

# The most samples in one excerpt. A band that reaches only this share of the sample rate is stepped
# down at once, and takes so little memory that its excerpts may be longer.
LIMITS = {"samples": 1 << 23, "low_band_share": 1 / 48, "low_band_samples": 1 << 25}
_BINS_PER_HUE_CYCLE = 16
_BRIGHTEST_DB = 26.0  # above the noise floor
_PLAYED_RATE = 48_000
_MAX_PLAYED_S = 240
_PEAK = 0.5
_FADE_S = 0.005
_ROLL_OFF = 0.05  # of the band: a sharper edge would make clicks ring
_SHARES = np.linspace(0, 1, 256)
_COLOURS = {
    "magnitude": colormaps["magma"](_SHARES, bytes=True)[:, :3],
    # A wheel of hues that are all bright, so that no phase hides a call.
    "phase": 160 + 95 * np.cos(2 * np.pi * (_SHARES[:, None] - np.arange(3) / 3)),
}


class Excerpt(Settings):
    """A span of one channel of a scan's recording."""

    file_id: int
    channel: int = Field(ge=1)
    start_s: float = Field(ge=0)
    end_s: float

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.end_s <= self.start_s:
            raise ValueError("`end_s` must be after `start_s`")
        return self


class Box(Excerpt):
    """An excerpt and a frequency band."""

    low_hz: float = Field(ge=0)
    high_hz: float


class PictureRequest(Box):
    kind: Literal["magnitude", "phase"] = "magnitude"
    width: int = Field(ge=16, le=4096)
    height: int = Field(ge=16, le=4096)


class SoundRequest(Box):
    speed: float = Field(1, ge=1 / 64, le=256)


def to_jpeg(recording: Recording, request: PictureRequest) -> bytes:
    """A spectrogram whose edges are exactly those of the box.

    Phase is shown as a hue for the instantaneous frequency, as bright as the magnitude.
    """
    _check(recording, request)
    spectrogram = display_spectrogram(
        recording,
        channel=request.channel,
        span_s=(request.start_s, request.end_s),
        band_hz=(request.low_hz, request.high_hz),
        size=(request.width, request.height),
        full_strength_db=_BRIGHTEST_DB,
        phase=request.kind == "phase",
    )
    if spectrogram.frequency_bins is None:
        colours = _colour(spectrogram.strength, "magnitude")
    else:
        hues = _colour(spectrogram.frequency_bins / _BINS_PER_HUE_CYCLE % 1, "phase")
        colours = hues * np.minimum(1, 1.5 * spectrogram.strength)[..., None]
    jpeg = io.BytesIO()
    spectrogram.to_image(colours).save(jpeg, "JPEG", quality=88, subsampling=0)
    return jpeg.getvalue()


def to_wav(recording: Recording, request: SoundRequest) -> bytes:
    """The sound in the box, at a steady volume. Pitch follows speed, as on a tape."""
    _check(recording, request)
    if (request.end_s - request.start_s) / request.speed > _MAX_PLAYED_S:
        raise StenellaError(f"That would play for over {_MAX_PLAYED_S} s. Zoom in, or speed it up")
    sound = read_sound(
        recording, channel=request.channel, start_s=request.start_s, end_s=request.end_s
    )
    sound = step_down(sound, math.ceil(2 * request.high_hz))
    samples = resample(
        _band_pass(sound, request), sound.sample_rate, round(_PLAYED_RATE / request.speed)
    )
    from_edge = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    samples = samples * np.minimum(1, from_edge / (_FADE_S * _PLAYED_RATE))
    samples *= _PEAK / max(np.abs(samples).max(initial=0), 1e-9)
    wav = io.BytesIO()
    soundfile.write(wav, samples, _PLAYED_RATE, "PCM_16", format="WAV")
    return wav.getvalue()


def _check(recording: Recording, box: Box) -> None:
    rate = recording.sample_rate
    if not box.low_hz < box.high_hz <= rate / 2:
        raise StenellaError(f"`high_hz` must be above `low_hz`, and at most {rate / 2:g} Hz")
    if box.start_s >= recording.duration_s:
        raise StenellaError(f"The recording ends at {recording.duration_s:g} s")
    low_band = box.high_hz <= LIMITS["low_band_share"] * rate
    max_samples = LIMITS["low_band_samples" if low_band else "samples"]
    if not 1 <= (box.end_s - box.start_s) * rate <= max_samples + 1:
        raise StenellaError(f"At most {max_samples / rate:.0f} s can be shown at once")


def _band_pass(sound: Sound, box: Box) -> Floats:
    count = len(sound.samples)
    if not count:
        return sound.samples
    padded = scipy.fft.next_fast_len(count, real=True)
    hz = scipy.fft.rfftfreq(padded, 1 / sound.sample_rate)
    outside = np.maximum(box.low_hz - hz, hz - box.high_hz) / (box.high_hz - box.low_hz)
    spectrum = scipy.fft.rfft(sound.samples - sound.samples.mean(), padded)
    return scipy.fft.irfft(spectrum * np.clip(1 - outside / _ROLL_OFF, 0, 1), padded)[:count]


def _colour(shares: Floats, kind: str) -> np.ndarray:
    return _COLOURS[kind].take((255 * shares).astype(np.int16), axis=0, mode="clip")
