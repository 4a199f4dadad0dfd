"""A stretch of a recording as a picture and as something that people can hear."""

import io
from typing import Literal, Self

import numpy as np
import scipy.fft
import soundfile
from matplotlib import colormaps
from PIL import Image
from pydantic import Field, model_validator

from stenella._typing import Floats
from stenella.audio import Recording, Sound, read_sound, resample
from stenella.errors import StenellaError
from stenella.features import Settings
from stenella.features.drawn import phase_derivative
from stenella.features.stft import stft_pieces
from stenella.report.thumbnails import floor_db, ink_of

MOST_SAMPLES = 1 << 23
_FFT_SIZES = (32, 16_384)
_FLOOR_FRAMES = 200
_WHEEL_BINS = 16
_RANGE_DB = (2.0, 26.0)  # above the noise floor
_PLAYED_RATE = 48_000
_MOST_PLAYED_S = 240
_PEAK = 0.5
_FADE_S = 0.005
_SKIRT = 0.05  # of the band: a sharper edge would make clicks ring
_SHARES = np.linspace(0, 1, 256)
_COLOURS = {
    "magnitude": colormaps["magma"](_SHARES, bytes=True)[:, :3],
    # A wheel of hues that are all bright, so that no phase hides a call.
    "phase": 160 + 95 * np.cos(2 * np.pi * (_SHARES[:, None] - np.arange(3) / 3)),
}


class Place(Settings):
    """A stretch of one channel of the file at `file_id` in a scan's files."""

    file_id: int
    channel: int = Field(ge=1)
    start_s: float = Field(ge=0)
    end_s: float

    @model_validator(mode="after")
    def _last_a_while(self) -> Self:
        if self.end_s <= self.start_s:
            raise ValueError("end_s must be after start_s")
        return self


class Band(Place):
    low_hz: float = Field(ge=0)
    high_hz: float


class View(Band):
    kind: Literal["magnitude", "phase"] = "magnitude"
    width: int = Field(ge=16, le=4096)
    height: int = Field(ge=16, le=4096)


class Playback(Band):
    speed: float = Field(1, ge=1 / 64, le=256)


def picture(recording: Recording, view: View) -> bytes:
    """A JPEG whose edges are exactly those of `view`, on linear scales.

    Magnitude is shown above the noise floor. Phase is a hue for `_pitches`, as bright as the
    magnitude.
    """
    rate, span_s = recording.sample_rate, view.end_s - view.start_s
    _check(recording, view)
    # Frames that blur about as many pixels in time as in frequency.
    balanced = rate * np.sqrt(span_s / view.width * view.height / (view.high_hz - view.low_hz))
    n_fft = int(np.clip(2 ** np.rint(np.log2(1.5 * balanced)), *_FFT_SIZES))
    hop = int(np.clip(span_s * rate / view.width, 1, n_fft // 2))
    frames = int(np.ceil(span_s * rate / hop)) + 1
    first = round(view.start_s * rate) + hop // 2 - n_fft // 2
    samples = _padded(recording, view.channel, first, (frames - 1) * hop + n_fft)
    pieces = stft_pieces(samples, n_fft=n_fft, frame_hop=hop, taper="hann")
    spectra = np.concatenate(list(pieces))

    # Bin k is the row of pixels from k - 1/2 to k + 1/2.
    low, high = (hz * n_fft / rate + 0.5 for hz in (view.low_hz, view.high_hz))
    bins = slice(int(low), int(np.ceil(high)))
    floor = floor_db(_decibels(spectra[:: max(1, frames // _FLOOR_FRAMES)]))
    spectra = spectra[:, bins]
    ink = ink_of(_decibels(spectra) - floor[bins], _RANGE_DB)
    # Each column shows its loudest frame, or a click would fade as the view widens.
    merged = max(1, int(span_s * rate / hop / view.width))
    ink = _columns(ink, merged)
    loudest = ink.argmax(axis=1, keepdims=True)
    ink = np.take_along_axis(ink, loudest, axis=1)[:, 0]
    if view.kind == "phase":
        hues = _columns(_pitches(spectra, bins.start, hop / n_fft) / _WHEEL_BINS % 1, merged)
        hues = np.take_along_axis(hues, loudest, axis=1)[:, 0]
        colours = _colour(hues, "phase") * np.minimum(1, 1.5 * ink)[..., None]
    else:
        colours = _colour(ink, "magnitude")

    image = Image.fromarray(colours.astype(np.uint8).transpose(1, 0, 2))
    box = (0, low - bins.start, span_s * rate / hop / merged, high - bins.start)
    image = image.resize((view.width, view.height), Image.Resampling.BILINEAR, box)
    jpeg = io.BytesIO()
    image.transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(jpeg, "JPEG", quality=88, subsampling=0)
    return jpeg.getvalue()


def playable(recording: Recording, playback: Playback) -> bytes:
    """A WAV file of the band at a steady volume. Pitch follows speed, as on a tape."""
    _check(recording, playback)
    if (playback.end_s - playback.start_s) / playback.speed > _MOST_PLAYED_S:
        raise StenellaError(f"That would play for over {_MOST_PLAYED_S} s. Zoom in, or speed it up")
    sound = read_sound(
        recording, channel=playback.channel, start_s=playback.start_s, end_s=playback.end_s
    )
    samples = resample(
        _in_band(sound, playback), sound.sample_rate, round(_PLAYED_RATE / playback.speed)
    )
    from_edge = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    samples = samples * np.minimum(1, from_edge / (_FADE_S * _PLAYED_RATE))
    samples *= _PEAK / max(np.abs(samples).max(initial=0), 1e-9)
    wav = io.BytesIO()
    soundfile.write(wav, samples, _PLAYED_RATE, "PCM_16", format="WAV")
    return wav.getvalue()


def _check(recording: Recording, band: Band) -> None:
    rate = recording.sample_rate
    if not band.low_hz < band.high_hz <= rate / 2:
        raise StenellaError(f"The band must rise, up to {rate / 2:g} Hz")
    if band.start_s >= recording.duration_s:
        raise StenellaError(f"The recording ends at {recording.duration_s:g} s")
    if not 1 <= (band.end_s - band.start_s) * rate <= MOST_SAMPLES + 1:
        raise StenellaError(f"At most {MOST_SAMPLES / rate:.0f} s can be shown at once")


def _padded(recording: Recording, channel: int, first: int, count: int) -> Floats:
    """`count` samples from `first`, without their mean. Mirrored ends draw no false click."""
    rate = recording.sample_rate
    sound = read_sound(
        recording, channel=channel, start_s=first / rate, end_s=(first + count) / rate
    )
    if not len(sound.samples):
        return np.zeros(count, np.float32)
    samples, before = sound.samples - sound.samples.mean(), sound.first - first
    return np.pad(samples, (before, max(0, count - before - len(samples))), "reflect")[:count]


def _in_band(sound: Sound, band: Band) -> Floats:
    count = len(sound.samples)
    if not count:
        return sound.samples
    padded = scipy.fft.next_fast_len(count, real=True)
    hz = scipy.fft.rfftfreq(padded, 1 / sound.sample_rate)
    outside = np.maximum(band.low_hz - hz, hz - band.high_hz) / (band.high_hz - band.low_hz)
    spectrum = scipy.fft.rfft(sound.samples - sound.samples.mean(), padded)
    return scipy.fft.irfft(spectrum * np.clip(1 - outside / _SKIRT, 0, 1), padded)[:count]


def _pitches(spectra: np.ndarray, first_bin: int, hop_share: float) -> Floats:
    """The instantaneous frequency, in bins, that each step in phase implies.

    The bare step wraps so often along a whistle that a screen blurs its hues to grey.
    """
    own = first_bin + np.arange(spectra.shape[1])
    turns = phase_derivative(spectra) / (2 * np.pi) - hop_share * own
    return own + ((turns + 0.5) % 1 - 0.5) / hop_share


def _decibels(spectra: np.ndarray) -> Floats:
    return 20 * np.log10(np.abs(spectra) + np.float32(1e-9))


def _columns(values: Floats, merged: int) -> Floats:
    """(frames, bins) as (columns, merged, bins)."""
    values = np.pad(values, ((0, -len(values) % merged), (0, 0)))
    return values.reshape(-1, merged, values.shape[1])


def _colour(shares: Floats, kind: str) -> np.ndarray:
    return _COLOURS[kind].take((255 * shares).astype(np.int16), axis=0, mode="clip")
