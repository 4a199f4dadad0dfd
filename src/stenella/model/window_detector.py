"""A model as a detector: each box is one of its windows, in the band of its label."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stenella._typing import Floats
from stenella.features import FrontEnd
from stenella.model.decisions import present_labels
from stenella.model.detector import Block, DetectorInfo
from stenella.model.file import model_digest, save_model
from stenella.model.model import Model
from stenella.schema import BOX

# These bound the memory that one call of the model takes.
_MAX_WINDOWS = 512
_MAX_SAMPLES = 1 << 22
# A card keeps its warnings among its notes. These begin the only notes that are none.
_NO_WARNINGS = ("Its first stage is", "Learned from")


class WindowDetector:
    """The `Detector` for a `Model`."""

    def __init__(self, model: Model, name: str) -> None:
        card, windows = model.card, model.front_end.windows
        self.model = model
        self._stages = [stage for stage in (model.main, model.first_stage) if stage]
        self.sample_rate = max(stage.front_end.windows.sample_rate for stage in self._stages)
        self.info = DetectorInfo(
            name=name,
            digest=model_digest(model),
            labels=card.labels,
            call_types=card.call_types,
            threshold=card.threshold,
            false_rate=card.false_rate,
            length_s=windows.length_s,
            hop_s=windows.hop_s,
            windowed=True,
            multi_label=model.multi_label,
            description=card.description,
            recipe=card.recipe,
            training_recordings=len(card.audio_hashes),
            notes=card.notes,
            warnings=tuple(note for note in card.notes if not note.startswith(_NO_WARNINGS)),
        )

    def context_s(self, sample_rate: int) -> tuple[int, int]:
        length_s = max(stage.front_end.windows.length_s for stage in self._stages)
        margin_s = self.model.margin_s(sample_rate)
        return margin_s, math.ceil(length_s) + margin_s

    def detect(self, block: Block, *, floor: float) -> NDArray[np.void]:
        starts_s = _window_starts_s(self.model.front_end, block.duration_s)
        starts_s = starts_s[slice(*np.searchsorted(starts_s, (block.first_s, block.end_s)))]
        ends_s = np.minimum(starts_s + self.info.length_s, block.duration_s)
        starts_s = starts_s[block.usable(starts_s, ends_s)]
        at_once = min(_MAX_WINDOWS, math.ceil(_MAX_SAMPLES / self.sample_rate / self.info.hop_s))
        runs = (starts_s[first : first + at_once] for first in range(0, len(starts_s), at_once))
        return np.concatenate([np.empty(0, BOX), *(self._boxes(block, run, floor) for run in runs)])

    def save(self, path: Path) -> None:
        save_model(self.model, path)

    def _boxes(self, block: Block, starts_s: Floats, floor: float) -> NDArray[np.void]:
        scores = self.model.score(block.sound, starts_s, name_all=floor == 0)
        kept = scores.presence >= np.float32(floor)
        if not kept.any():
            return np.empty(0, BOX)
        scores, starts_s = scores[kept], starts_s[kept]
        present = present_labels(scores, self.model.card, sample_rate=block.sample_rate)
        boxes = np.zeros(len(present.window), BOX)
        boxes["start_s"] = starts_s[present.window]
        boxes["top_label"], boxes["sure"] = present.label, present.sure
        boxes["score"], boxes["presence"] = present.score, scores.presence[present.window]
        types = scores.call_types[present.window]
        boxes["call_type"] = types.argmax(axis=1) if self.info.call_types else -1
        fill_window_boxes(boxes, self.info)
        return boxes


def fill_window_boxes(boxes: NDArray[np.void], info: DetectorInfo) -> None:
    """Give windows their end and band, in place. An unknown one gets the band of its scope."""
    wide = {name: (scope.low_hz, scope.high_hz) for scope in info.scopes for name in scope.labels}
    bands = np.array([(wide[label.name], (label.low_hz, label.high_hz)) for label in info.labels])
    boxes["low_hz"], boxes["high_hz"] = bands[boxes["top_label"], boxes["sure"].astype(int)].T
    boxes["end_s"] = boxes["start_s"] + info.length_s


@lru_cache(maxsize=16)  # one for each detector of a scan
def _window_starts_s(front_end: FrontEnd, duration_s: float) -> Floats:
    return front_end.starts_s(duration_s)
