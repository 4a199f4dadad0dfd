"""The one path from samples to a network's input, for training, classifying and scanning alike."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

import numpy as np
from pydantic import model_validator

from stenella._typing import Floats, Ints
from stenella.audio import Sound, margin_s
from stenella.features.band_pass import band_pass
from stenella.features.bands import band_edges_hz, filter_bank
from stenella.features.settings import MAX_PICTURE_PX, BandPass, Picture, Settings, Windows
from stenella.features.stft import frame_count
from stenella.features.whitened import band_levels, whiten

_MAX_WINDOW_SAMPLES = 1 << 23
_MAX_COLUMNS = 4 * MAX_PICTURE_PX
_TAIL_SHARE = 0.25  # of a hop; a shorter remainder at the end gets no window of its own
_MIN_FFT = 16


class FrontEnd(Settings):
    """Cuts sound into windows and makes each window's features from that window alone."""

    windows: Windows = Windows()
    band_pass: BandPass = BandPass()
    picture: Picture = Picture()

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        nyquist_hz = self.windows.sample_rate / 2
        if self.window_samples > _MAX_WINDOW_SAMPLES:
            raise ValueError(f"a window may hold at most {_MAX_WINDOW_SAMPLES:,} samples")
        if self.picture.kind != "waveform" and not 1 <= self.columns <= _MAX_COLUMNS:
            raise ValueError(f"a window must hold from 1 to {_MAX_COLUMNS:,} columns of frames")
        edges = self.band_edges_hz
        unfit = edges[-1] > nyquist_hz * (1 + 1e-9) or np.any(np.diff(edges) <= 0)
        if self.picture.banded and unfit:
            raise ValueError("the picture's frequencies must rise, up to half of sample_rate")
        if self.band_pass.enabled and self.band_pass.low_hz >= nyquist_hz:
            raise ValueError("band_pass.low_hz must be below half of sample_rate")
        return self

    @property
    def whitened(self) -> bool:
        return self.picture.kind == "whitened"

    @property
    def window_samples(self) -> int:
        return round(self.windows.length_s * self.windows.sample_rate)

    @property
    def columns(self) -> int:
        """The columns of STFT frames in one window."""
        picture = self.picture
        frames = frame_count(self.window_samples, n_fft=picture.n_fft, frame_hop=picture.frame_hop)
        return frames // picture.frames_per_column if picture.banded else frames

    @property
    def band_edges_hz(self) -> Floats:
        return band_edges_hz(self.picture, self.windows.sample_rate)

    def working_rate(self, source_rate: int) -> int:
        """The rate to which sound at `source_rate` is resampled."""
        return self.windows.sample_rate // self._shrink(source_rate)

    def starts_s(self, duration_s: float) -> Floats:
        """Where the windows of a recording start, snapped to columns of STFT frames.

        The last window ends with the recording. Where windows do not overlap, it is padded instead,
        so that the end is not counted twice.
        """
        rate, column = self.windows.sample_rate, self._column_samples
        last = max(0, round(duration_s * rate) - self.window_samples) // column
        hop = self.windows.hop_s * rate / column
        starts = np.unique(np.rint(np.arange(int(last / hop) + 1) * hop))
        if last - starts[-1] > _TAIL_SHARE * hop:
            overlapping = self.windows.hop_s < self.windows.length_s
            starts = np.append(starts, last if overlapping else np.rint(len(starts) * hop))
        return starts * column / rate

    def features(
        self, sound: Sound, starts_s: Floats, *, recorded_hz: float | None = None
    ) -> Iterator[Floats]:
        """Yield the features of each window, for rising `starts_s` from the recording's start.

        `recorded_hz` is the highest frequency that was recorded, for sound that has been upsampled.
        """
        if not len(starts_s):
            return
        rate, length_s = sound.sample_rate, self.windows.length_s
        margin = margin_s(rate, self.working_rate(rate)) + 1
        # Resample only the audio around the windows, since a first stage passes few of them on.
        apart = np.flatnonzero(np.diff(starts_s) > length_s + 2 * margin)
        for group_s in np.split(starts_s, apart + 1):
            part = sound.excerpt(group_s[0], group_s[-1] + length_s, margin_s=margin)
            yield from self._features(part, group_s, recorded_hz)

    def _features(
        self, sound: Sound, starts_s: Floats, recorded_hz: float | None
    ) -> Iterator[Floats]:
        shrink = self._shrink(sound.sample_rate)
        recorded_hz = min(
            recorded_hz or np.inf, sound.sample_rate / 2, self.windows.sample_rate / 2
        )
        column, length = self._column_samples // shrink, self.window_samples // shrink
        sound = sound.at_rate(self.working_rate(sound.sample_rate))
        starts = np.rint(starts_s * sound.sample_rate / column).astype(int) * column - sound.first
        for run in self._runs(starts, length, len(sound.samples)):
            samples = self.pad(sound.samples[run[0] : run[-1] + length], length)
            if self.band_pass.enabled:
                samples = band_pass(samples, self.band_pass, sound.sample_rate)
            if not self.whitened:
                from stenella.features.kinds import window_features

                yield window_features(samples, self.picture, sound.sample_rate)
                continue
            bank = filter_bank(self.picture, self.windows.sample_rate, recorded_hz)
            levels = band_levels(samples, self.picture, bank, shrink=shrink)
            yield from whiten(levels, (run - run[0]) // column, self.columns, self.picture)

    def first_features(self, sound: Sound, *, recorded_hz: float | None = None) -> Floats:
        """The features of the window at the start of `sound`."""
        start_s = np.array([sound.first / sound.sample_rate])
        return next(self.features(sound, start_s, recorded_hz=recorded_hz))

    def pad(self, samples: Floats, length: int) -> Floats:
        """Bring audio that is too short for a window up to `length`."""
        if len(samples) >= length:
            return samples
        if not len(samples):
            return np.zeros(length, np.float32)
        if self.windows.pad == "loop":
            return np.resize(samples, length)
        # Padding with the mean leaves no step where a recording has a DC offset.
        return np.pad(samples, (0, length - len(samples)), mode="mean")

    @property
    def _column_samples(self) -> int:
        """The step on which windows start. Only whitened pictures share frames."""
        return self.picture.frame_hop * self.picture.frames_per_column if self.whitened else 1

    @property
    def _shares_frames(self) -> bool:
        return self.whitened and not self.band_pass.enabled

    def _shrink(self, source_rate: int) -> Fraction:
        """The power of two by which the rate, FFT size and hop are all divided for this source.

        The picture stays the same, and a 48 kHz file is not upsampled for a 96 kHz model. It is 1/2
        for a source at twice the rate if frames barely overlap: longer FFTs then cost less than
        resampling.
        """
        rate, n_fft = self.windows.sample_rate, self.picture.n_fft
        if self._shares_frames and source_rate == 2 * rate and self.picture.frame_hop > 0.9 * n_fft:
            return Fraction(1, 2)
        common = np.gcd.reduce([rate, n_fft, self.picture.frame_hop, self.window_samples])
        shrink = 1
        while (
            common % (2 * shrink) == 0
            and rate >= 2 * shrink * source_rate
            and n_fft >= 2 * shrink * _MIN_FFT
            and self._shares_frames
        ):
            shrink *= 2
        return Fraction(shrink)

    def _runs(self, starts: Ints, length: int, available: int) -> list[Ints]:
        """Split windows into runs that overlap and can therefore share their frames."""
        alone = (starts[1:] + length > available) | (not self._shares_frames)
        return np.split(starts, np.flatnonzero((np.diff(starts) > length) | alone) + 1)
