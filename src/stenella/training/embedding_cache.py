"""Embeds views on all cores, each only once, however many folds and recipes ask for it."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from stenella._typing import Floats, PathLike
from stenella.features import FrontEnd
from stenella.features.kinds import DRAWN
from stenella.model import Model, Scores, Stage
from stenella.progress import track
from stenella.training.embedding_store import EmbeddingStore, StoredRows, block_slices
from stenella.training.examples.picture_store import PictureStore
from stenella.training.examples.views import View, forget_audio, view_features

_VIEWS_PER_TASK = 32
_Identity = tuple[FrontEnd, bytes, str]


class EmbeddingCache:
    """A context manager that holds the threads and caches of one run.

    Pictures, checkpoints and embeddings too many for memory go in a hidden folder beside `output`.
    It is removed when the run ends well, and otherwise kept for the next run to resume from.
    """

    def __init__(self, *, workers: int | None = None, output: PathLike | None = None) -> None:
        self.workers = workers or cpu_count()
        # Threads suffice: decoding, the FFT and ONNX Runtime all release the interpreter lock.
        self.pool = ThreadPoolExecutor(self.workers)
        self._output = None if output is None else Path(output).resolve()
        self._embeddings: dict[_Identity, tuple[EmbeddingStore, dict[View, int]]] = {}
        self._checkpoints: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self.pool.shutdown(cancel_futures=True)
        forget_audio()
        while self._embeddings:
            self._embeddings.popitem()[1][0].close()
        if (error is None) if self._output else ("folder" in vars(self)):
            shutil.rmtree(self.folder, ignore_errors=True)

    @cached_property
    def folder(self) -> Path:
        if self._output is None:
            return Path(tempfile.mkdtemp(prefix="stenella-"))
        return self._output.parent / f".{self._output.name}.stenella-work"

    @cached_property
    def store(self) -> PictureStore:
        return PictureStore(self.folder / "pictures")

    def embed(self, stage: Stage, views: Sequence[View]) -> StoredRows:
        """The stage's embedding of each view, (views, numbers)."""
        empty: dict[View, int] = {}
        kept, known = self._embeddings.setdefault(
            _identity(stage), (EmbeddingStore(lambda: self.folder), empty)
        )
        front_end = stage.front_end
        # These are 8-bit to begin with, and slow to draw for each fold's network afresh.
        store = self.store if front_end.picture.kind in DRAWN else None

        def features(view: View) -> Floats:
            if store is None:
                return view_features(view, front_end)
            return store.read([store.file(view, front_end)])[0]

        new = (view for view in views if view not in known)
        for task, rows in self._each(lambda task: stage.embed_features(map(features, task)), new):
            known.update(zip(task, kept.add(rows), strict=True))
        return StoredRows(kept, np.array([known[view] for view in views], int))

    def score(self, model: Model, views: Sequence[View]) -> Scores:
        """The model's scores for each view, with label scores also where a first stage stops it."""
        first = self.embed(model.first_stage, views) if model.first_stage else None
        main = self.embed(model.main, views)
        parts = [
            model.score_embeddings(
                np.asarray(main[rows]), None if first is None else np.asarray(first[rows])
            )
            for rows in block_slices(len(views))
        ]
        return Scores.join(parts)

    def picture_files(self, front_end: FrontEnd, views: Sequence[View]) -> NDArray[np.object_]:
        """The file in `store` of each view's picture."""
        store = self.store
        done = self._each(lambda task: [store.file(view, front_end) for view in task], views)
        files = dict(pair for task, names in done for pair in zip(task, names, strict=True))
        return np.array([files[view] for view in views], object)

    def checkpoint(self, name: str) -> Path:
        """Where the network of that name keeps its progress."""
        self._checkpoints.append(self.folder / "checkpoints" / f"{name}.pt")
        return self._checkpoints[-1]

    def forget(self, model: Model) -> None:
        """Drop the checkpoints and the embeddings of `model`, which is no longer needed."""
        for stage in filter(None, (model.main, model.first_stage)):
            if known := self._embeddings.pop(_identity(stage), None):
                known[0].close()
        while self._checkpoints:
            self._checkpoints.pop().unlink(missing_ok=True)

    def _each(
        self, work: Callable[[list[View]], Any], views: Iterable[View]
    ) -> Iterator[tuple[list[View], Any]]:
        """Batches of the distinct `views`, each with what `work` made of it."""
        ordered = sorted(dict.fromkeys(views), key=_disk_order)
        firsts = range(0, len(ordered), _VIEWS_PER_TASK)
        tasks = [ordered[first : first + _VIEWS_PER_TASK] for first in firsts]
        with threadpool_limits(1):
            done = track(self.pool.map(work, tasks), "Embedding", total=len(tasks))
            yield from zip(tasks, done, strict=True)


def _identity(stage: Stage) -> _Identity:
    return stage.front_end, hashlib.sha256(stage.network or b"").digest(), stage.output


def _disk_order(view: View) -> tuple[str, int, float]:
    excerpt = view.excerpt
    return (
        (str(excerpt.recording.path), excerpt.channel, excerpt.start_s) if excerpt else ("", 0, 0)
    )
