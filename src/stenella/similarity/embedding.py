"""The embeddings by which search compares windows."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from stenella._typing import Floats, Ints
from stenella.audio import (
    AudioError,
    Reader,
    Recording,
    Sound,
    open_recording,
    with_margins,
    zero_invalid,
)
from stenella.audio import margin_s as resampling_margin_s
from stenella.model import Model, Stage, builtin_encoder
from stenella.recipe import load_recipe

_MIN_NUMBERS = 32  # fewer outputs are too few to serve as an embedding
_BLOCK_HOPS = 32  # bounds the audio that is read at once


@dataclass(frozen=True, eq=False)
class FileWindows:
    """Some windows of one recording of a scan, by rising start."""

    file_id: int
    path: Path
    channels: Ints
    starts_s: Floats

    def table(self) -> pd.DataFrame:
        columns = {"file_id": self.file_id, "channel": self.channels, "start_s": self.starts_s}
        return pd.DataFrame(columns)


@dataclass(frozen=True, eq=False)
class Embedder:
    """Turns windows of recordings into embeddings. It can be sent to workers."""

    stage: Stage

    @classmethod
    def of(cls, model: Model) -> "Embedder":
        """The model's own network, or the built-in encoder if that has too few outputs.

        A model of a low band always keeps its own, since the encoder's picture would not show it.
        """
        front_end, default = model.front_end, load_recipe("default").front_end
        rate = front_end.windows.sample_rate
        silence = Sound(np.zeros(front_end.window_samples, np.float32), rate)
        low_band = 2 * rate < default.windows.sample_rate
        if low_band or model.main.embed(silence, np.zeros(1)).size >= _MIN_NUMBERS:
            return cls(Stage(front_end, model.main.network, output=model.main.output))
        return cls(Stage(default, builtin_encoder()))

    @property
    def digest(self) -> str:
        """A hash of all that decides the embeddings."""
        settings = self.stage.front_end.model_dump_json() + self.stage.output
        return hashlib.sha256(settings.encode() + (self.stage.network or b"")).hexdigest()

    def __call__(self, batch: list[FileWindows]) -> list[Floats | None]:
        """The embeddings for each item, or None if it cannot be read."""
        return [self._embed_if_readable(windows) for windows in batch]

    def embed(self, recording: Recording, channels: Ints, starts_s: Floats) -> Floats:
        """(windows, numbers), for rising `starts_s`. Only the audio around them is read."""
        front_end, rate = self.stage.front_end, recording.sample_rate
        length_s, hop_s = front_end.windows.length_s, front_end.windows.hop_s
        margin_s = max(1, resampling_margin_s(rate, front_end.working_rate(rate)))
        breaks = np.diff(starts_s) > length_s + 2 * margin_s
        breaks |= np.diff(starts_s // (_BLOCK_HOPS * hop_s)) > 0
        rows, parts = [], []
        with Reader(recording) as reader:
            for run in np.split(np.arange(len(starts_s)), np.flatnonzero(breaks) + 1):
                first_s, end_s = with_margins(
                    starts_s[run[0]], starts_s[run[-1]] + length_s, margin_s
                )
                samples = zero_invalid(reader.read(first_s * rate, (end_s - first_s) * rate))
                for channel in np.unique(channels[run]):
                    rows.append(run[channels[run] == channel])
                    sound = Sound(samples[channel - 1], rate, first_s * rate)
                    parts.append(self.stage.embed(sound, starts_s[rows[-1]]))
        return np.concatenate(parts)[np.argsort(np.concatenate(rows))]

    def _embed_if_readable(self, windows: FileWindows) -> Floats | None:
        try:
            return self.embed(open_recording(windows.path), windows.channels, windows.starts_s)
        except AudioError:
            return None
