"""Spectrograms for people to look at: levels above the noise floor, on linear scales."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from stenella._typing import Floats
from stenella.audio import Recording, read_sound
from stenella.audio.step_down import step_down, step_rates
from stenella.features.stft import phase_derivative, stft_pieces

_FFT_SIZES = (32, 16_384)
_FLOOR_FRAMES = 200  # about this many frames give the noise floor
_FLOOR_BINS = 31  # the floor is smoothed over these, so that a steady tone stays in the picture
_LOWEST_DB = 2.0  # above the noise floor; anything quieter is blank
_CLIPPED_DB = 12.0  # at most this much of a loud call is drawn at full strength


@dataclass(frozen=True, eq=False)
class DisplaySpectrogram:
    """A spectrogram that is ready to be coloured.

    Attributes
    ----------
    strength : ndarray of shape (columns, rows)
        From 0 at the noise floor to 1 for the loudest sound.
    frequency_bins : ndarray of shape (columns, rows), or None
        The instantaneous frequency that the phase implies, in bins, if it was asked for.
    crop : tuple of float
        The left, bottom, right and top of the requested time and band, in columns and rows.
    size : tuple of int
        The width and height of the image, in pixels.
    """

    strength: Floats
    frequency_bins: Floats | None
    crop: tuple[float, float, float, float]
    size: tuple[int, int]

    def to_image(self, colours: NDArray) -> Image.Image:
        """An image of `colours` from 0 to 255: greys (columns, rows), or RGB (columns, rows, 3)."""
        image = Image.fromarray(colours.astype(np.uint8).swapaxes(0, 1))
        image = image.resize(self.size, Image.Resampling.BILINEAR, self.crop)
        return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def display_spectrogram(
    recording: Recording,
    *,
    channel: int,
    span_s: tuple[float, float],
    band_hz: tuple[float, float],
    size: tuple[int, int],
    full_strength_db: float,
    phase: bool = False,
) -> DisplaySpectrogram:
    """The spectrogram of a box of a recording. A low band is stepped down first, which is quick.

    Parameters
    ----------
    recording : Recording
    channel : int
        Counted from 1.
    span_s : tuple of float
        The start and end, in seconds from the start of the recording.
    band_hz : tuple of float
        The lowest and highest frequency in Hz, up to the Nyquist frequency.
    size : tuple of int
        The width and height in pixels, which decide the length of the frames.
    full_strength_db : float
        The level above the noise floor that has strength 1, unless something is much louder.
    phase : bool, default False
        Also compute `frequency_bins`.

    Returns
    -------
    DisplaySpectrogram
    """
    (start_s, end_s), (low_hz, high_hz), (width, height) = span_s, band_hz, size
    wanted_rate = math.ceil(2 * high_hz)
    rate = step_rates(recording.sample_rate, wanted_rate)[-1]
    length = (end_s - start_s) * rate
    # Frames that blur about as many pixels in time as in frequency.
    balanced = np.sqrt(length / width * height * rate / (high_hz - low_hz))
    n_fft = int(np.clip(2 ** np.rint(np.log2(1.5 * balanced)), *_FFT_SIZES))
    hop = int(np.clip(length / width, 1, n_fft // 2))
    frames = math.ceil(length / hop) + 1
    first = round(start_s * rate) + hop // 2 - n_fft // 2
    samples = _read_padded(recording, channel, wanted_rate, first, (frames - 1) * hop + n_fft)
    spectra = np.concatenate(list(stft_pieces(samples, n_fft=n_fft, frame_hop=hop, taper="hann")))

    # Bin k is the row of pixels from k - 1/2 to k + 1/2.
    bottom, top = (hz * n_fft / rate + 0.5 for hz in band_hz)
    bins = slice(int(bottom), math.ceil(top))
    floor_db = _floor_db(spectra[:: max(1, frames // _FLOOR_FRAMES), : bins.stop + _FLOOR_BINS])
    spectra = spectra[:, bins]
    above_db = _decibels(spectra) - floor_db[bins]
    top_db = max(full_strength_db, above_db.max() - _CLIPPED_DB)
    strength = np.clip((above_db - _LOWEST_DB) / (top_db - _LOWEST_DB), 0, 1)

    # Each pixel shows its loudest value, or clicks and thin tones would fade in a wide view.
    across, up = max(1, int(length / hop / width)), max(1, int((top - bottom) / height))
    strength = _pooled(strength, across, up)
    frequency_bins = None
    if phase:
        every = _pooled(_frequency_bins(spectra, bins.start, hop / n_fft), across, up)
        frequency_bins = np.take_along_axis(every, strength.argmax(axis=0)[None], axis=0)[0]
    crop = (0, (bottom - bins.start) / up, length / hop / across, (top - bins.start) / up)
    return DisplaySpectrogram(strength.max(axis=0), frequency_bins, crop, size)


def _read_padded(
    recording: Recording, channel: int, wanted_rate: int, first: int, count: int
) -> Floats:
    """`count` samples from `first`, at the step that serves `wanted_rate`, without their mean.

    The ends of the recording are mirrored, since zeros would draw a false click.
    """
    rate = step_rates(recording.sample_rate, wanted_rate)[-1]
    span_s = {"start_s": first / rate, "end_s": (first + count) / rate}
    sound = read_sound(recording, channel=channel, **span_s)
    if not len(sound.samples):
        return np.zeros(count, np.float32)
    sound = step_down(sound, wanted_rate)
    samples, before = sound.samples - sound.samples.mean(), sound.first - first
    return np.pad(samples, (before, max(0, count - before - len(samples))), "reflect")[:count]


def _floor_db(spectra: NDArray[np.complexfloating]) -> Floats:
    """The noise floor in each bin of (frames, bins)."""
    usual_db = np.pad(_median(_decibels(spectra).T), _FLOOR_BINS // 2, mode="edge")
    return _median(sliding_window_view(usual_db, _FLOOR_BINS))


def _median(rows: Floats) -> Floats:
    # Sorting short rows is several times quicker than `np.median`.
    return np.sort(rows)[:, rows.shape[1] // 2]


def _frequency_bins(
    spectra: NDArray[np.complexfloating], first_bin: int, hop_share: float
) -> Floats:
    """The instantaneous frequency, in bins, that each step in phase implies.

    The bare step wraps so often along a whistle that a screen blurs its hues to grey.
    """
    centres = first_bin + np.arange(spectra.shape[1])
    turns = phase_derivative(spectra) / (2 * np.pi) - hop_share * centres
    return centres + ((turns + 0.5) % 1 - 0.5) / hop_share


def _decibels(spectra: NDArray[np.complexfloating]) -> Floats:
    return 20 * np.log10(np.abs(spectra) + np.float32(1e-9))


def _pooled(values: Floats, across: int, up: int) -> Floats:
    """(frames, bins) as (across * up, columns, rows), with each pixel's values along axis 0."""
    frames, bins = values.shape
    values = np.pad(values, ((0, -frames % across), (0, -bins % up)))
    return np.stack([values[frame::across, bin::up] for frame, bin in np.ndindex(across, up)])
