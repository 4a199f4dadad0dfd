"""Pictures on disk, so that each is drawn once and no more than a batch is in memory."""

import hashlib
import threading
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import numpy as np

from stenella._typing import Floats
from stenella.features import FrontEnd
from stenella.training.examples.views import View, view_features
from stenella.writing import replacing

_VERSION = version("stenella")
# `replacing` is safe between processes, but not between threads.
_WRITING = threading.Lock()


class PictureStore:
    """8-bit pictures in `folder`. Several processes may share one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def file(self, view: View, front_end: FrontEnd) -> Path:
        """The file of the view's picture, which is drawn if it is not there yet."""
        parts = (view.excerpt, view.noise, view.overlap)
        stats = [part.recording.path.stat() for part in parts if part]
        made_of = [_VERSION, front_end, view, [(stat.st_size, stat.st_mtime_ns) for stat in stats]]
        name = hashlib.sha256(repr(made_of).encode()).hexdigest()[:32]
        path = self.folder / name[:2] / f"{name}.npy"
        if not path.is_file():
            picture = np.rint(view_features(view, front_end) * 255).astype(np.uint8)
            with _WRITING, replacing(path) as scratch, scratch.open("wb") as file:
                np.save(file, picture)
        return path

    def read(self, files: Iterable[Path]) -> Floats:
        """Pictures from 0 to 1, (files, channels, height, width)."""
        return np.stack([np.load(file) for file in files]) / np.float32(255)
