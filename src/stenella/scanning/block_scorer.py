"""Scoring stretches of recordings, block by block. This is what workers run."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from stenella._typing import Bools, Floats
from stenella.analysis.noise import band_powers, label_bands
from stenella.analysis.recording_scores import WINDOW, Block
from stenella.audio import Reader, Recording, Sound, check_quality, zero_invalid
from stenella.features import FrontEnd
from stenella.model import Model, decide
from stenella.survey.headers import describe_failure
from stenella.vocabulary import UNKNOWN

_BLOCK_SAMPLES = 1 << 22
_BLOCK_WINDOWS = 120
_MIN_BLOCK_LENGTHS = 3  # or the overlap between blocks would cost more than the blocks


@dataclass(frozen=True)
class Stretch:
    """Whole seconds of the recording at `file_id` in a survey. `end_s` may lie past its end."""

    index: int
    recording: Recording
    first_s: int
    end_s: int


@dataclass(frozen=True, eq=False)
class BlockScorer:
    """Keeps the windows whose presence is `floor` or more. `fixed_block_s` changes no score."""

    model: Model
    floor: float
    fixed_block_s: int | None = None

    def __call__(self, stretches: list[Stretch]) -> list[list[Block] | str]:
        """The blocks of each stretch, or why it failed."""
        return [self._try(stretch) for stretch in stretches]

    def block_s(self, recording: Recording) -> int:
        """The seconds to read at a time, which bound a worker's memory."""
        windows = self.model.front_end.windows
        rate = max(recording.sample_rate * recording.channels, windows.sample_rate)
        fitting_s = min(_BLOCK_SAMPLES / rate, _BLOCK_WINDOWS * windows.hop_s)
        return self.fixed_block_s or math.ceil(
            max(fitting_s, _MIN_BLOCK_LENGTHS * windows.length_s)
        )

    def _try(self, stretch: Stretch) -> list[Block] | str:
        step = self.block_s(stretch.recording)
        try:
            with Reader(stretch.recording) as reader:
                blocks = []
                for first_s in range(stretch.first_s, stretch.end_s, step):
                    blocks.append(self._block(reader, first_s, min(first_s + step, stretch.end_s)))
                    if reader.frames <= (first_s + step) * stretch.recording.sample_rate:
                        break
                return blocks
        except Exception as error:  # whatever is wrong with one file must not end the scan
            return describe_failure(stretch.recording.path, error)

    def _block(self, reader: Reader, first_s: int, end_s: int) -> Block:
        model, rate = self.model, reader.recording.sample_rate
        stages = filter(None, (model.main, model.gate))
        reach_s = math.ceil(max(stage.front_end.windows.length_s for stage in stages))
        margin_s = model.margin_s(rate)
        from_s = max(0, first_s - margin_s)
        samples = reader.read(from_s * rate, (end_s + reach_s + margin_s - from_s) * rate)
        lead = first_s - from_s
        if samples.shape[1] <= lead * rate:
            return self._nothing(reader, first_s)
        quality = check_quality(samples, rate)
        if quality.invalid.any():
            zero_invalid(samples)

        duration_s = reader.frames / rate
        starts_s = _starts_s(model.front_end, duration_s)
        starts_s = starts_s[slice(*np.searchsorted(starts_s, (first_s, end_s)))]
        ends_s = np.minimum(starts_s + model.front_end.windows.length_s, duration_s)
        windows = []
        for channel, (silent, invalid) in enumerate(
            zip(quality.silent, quality.invalid, strict=True)
        ):
            sound = Sound(samples[channel], rate, from_s * rate)
            scored = _worth_scoring(starts_s - from_s, ends_s - from_s, silent, invalid)
            windows.append(self._windows(sound, starts_s[scored], channel + 1))

        own = np.s_[..., lead : end_s - from_s]
        usable = ~(quality.silent | quality.invalid)[own]
        return Block(
            first_s,
            np.concatenate(windows),
            quality.silent[own],
            quality.invalid[own],
            band_powers(samples[:, lead * rate :], rate, label_bands(model.card), usable),
            quality.clipped[own].sum(axis=1),
            (quality.mean * quality.frames)[own].sum(axis=1),
            reader.frames,
            reader.damage,
        )

    def _nothing(self, reader: Reader, first_s: int) -> Block:
        """The block of a recording that damage has ended before `first_s`."""
        channels, bands = reader.recording.channels, len(label_bands(self.model.card))
        flags, sums = np.empty((channels, 0), bool), np.zeros(channels)
        windows, powers = np.empty(0, WINDOW), np.empty((0, bands), np.float32)
        return Block(
            first_s, windows, flags, flags, powers, sums, sums, reader.frames, reader.damage
        )

    def _windows(self, sound: Sound, starts_s: Floats, channel: int) -> NDArray[np.void]:
        card = self.model.card
        scores = self.model.score(sound, starts_s, name_all=self.floor == 0)
        kept = scores.presence >= np.float32(self.floor)
        windows = np.zeros(np.count_nonzero(kept), WINDOW)
        if len(windows):
            # A detection's label and score do not depend on the threshold that it passed.
            scores = scores[kept]
            answers = decide(scores, card, sample_rate=sound.sample_rate, threshold=self.floor)
            windows["start_s"], windows["channel"] = starts_s[kept], channel
            windows["top_label"] = scores.labels.argmax(axis=1)
            windows["sure"] = answers["label"] != UNKNOWN
            windows["call_type"] = scores.call_types.argmax(axis=1) if card.call_types else -1
            windows["score"], windows["presence"] = answers["score"], scores.presence
        return windows


@lru_cache(maxsize=1)
def _starts_s(front_end: FrontEnd, duration_s: float) -> Floats:
    return front_end.starts_s(duration_s)


def _worth_scoring(starts_s: Floats, ends_s: Floats, silent: Bools, invalid: Bools) -> Bools:
    """The windows with sound at their centre and no invalid samples, which pass for clicks."""
    invalid_before = np.concatenate([[0], np.cumsum(invalid)])
    last = np.minimum(np.ceil(ends_s).astype(int), len(invalid))
    clean = invalid_before[last] == invalid_before[starts_s.astype(int)]
    return clean & ~silent[((starts_s + ends_s) / 2).astype(int)]
