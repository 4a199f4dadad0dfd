"""The built-in detectors, and choosing the detectors of a scan."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from stenella._typing import PathLike
from stenella.errors import StenellaError
from stenella.model.detector import Detector
from stenella.model.file import builtin_detector, resolve_model
from stenella.model.model import Model
from stenella.model.window_detector import WindowDetector
from stenella.text import clean_text, unused_name
from stenella.vocabulary import DOLPHIN

BUILT_IN: dict[str, Callable[[], Detector]] = {
    DOLPHIN: lambda: WindowDetector(builtin_detector(), DOLPHIN),
}


def choose_detectors(
    model: Model | PathLike | Iterable[Model | PathLike] | None = None,
    detect: str | Iterable[str] | None = None,
) -> list[Detector]:
    """The built-in detectors named in `detect`, then the models. With neither, every built-in.

    A model takes the name of its file, or else of its card, numbered if that name is in use. One
    that is given twice runs once.
    """
    models = [model] if isinstance(model, Model | str | os.PathLike) else list(model or ())
    if detect is None:
        detect = () if models else BUILT_IN
    detectors = [BUILT_IN[name]() for name in _built_in_names(detect)]
    for given in models:
        loaded = resolve_model(given)
        stem = clean_text(given.card.name if isinstance(given, Model) else Path(given).stem)
        taken = {detector.info.name for detector in detectors}
        detector = WindowDetector(loaded, unused_name(stem, taken))
        if all(detector.info.digest != other.info.digest for other in detectors):
            detectors.append(detector)
    if not detectors:
        raise StenellaError(f"`detect` names no detector. There is {', '.join(BUILT_IN)}")
    return detectors


def _built_in_names(detect: str | Iterable[str]) -> list[str]:
    """Names may be joined by commas, and written as in `Fin whale`."""
    written = ",".join([detect] if isinstance(detect, str) else detect).split(",")
    names = {"_".join(name.lower().replace("-", " ").split()): name.strip() for name in written}
    names.pop("", None)
    for name in names:
        if name not in BUILT_IN:
            raise StenellaError(
                f"`detect`: no built-in detector is called {names[name]!r}. There is "
                f"{', '.join(BUILT_IN)}; give a model file as `model`"
            )
    return list(names)
