"""From a trained network to a model file."""

from collections.abc import Iterable

import numpy as np
import torch

from detector.front_end import CALL_TYPES, FRONT_END
from detector.network import Detector
from stenella.model import Card, Label, LinearHead, Model, Stage
from stenella.training.deep.export import to_onnx

# Most whistles lie above 5 kHz, so a file that stops below 8 kHz says little about absence.
_DOLPHIN = Label(name="dolphin", low_hz=3_000, high_hz=48_000, min_sample_rate=16_000)


def package(network: Detector, threshold: float, audio_hashes: Iterable[str]) -> Model:
    """The model that `stenella scan` runs."""
    example = torch.zeros(2, 1, FRONT_END.picture.height, FRONT_END.columns)
    onnx = to_onnx(network.to(memory_format=torch.contiguous_format), example, any_size=True)
    count = len(CALL_TYPES)
    head = LinearHead(np.eye(count, dtype=np.float32), np.zeros(count, np.float32))
    card = Card(
        name="dolphin",
        description="The built-in detector of delphinid whistles, burst pulses and clicks.",
        labels=(_DOLPHIN,),
        call_types=CALL_TYPES,
        threshold=threshold,
        audio_hashes=tuple(sorted(audio_hashes)),
        notes=(
            "Learned from simulated calls over simulated noise and SanctSound background "
            "(NOAA and the US Navy, doi:10.25921/saca-sp25). See docs/dolphin-detector.md.",
        ),
    )
    return Model(card, Stage(FRONT_END, onnx, presence=head, call_type=head))
