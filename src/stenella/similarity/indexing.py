"""Bringing a scan's embeddings up to date: only the windows that lack one are read."""

from collections.abc import Generator, Iterator
from functools import cache

import numpy as np
import pandas as pd

from stenella._typing import Floats
from stenella.analysis.keys import fingerprints_of, match_fingerprints, with_file_id
from stenella.locks import locked
from stenella.parallel.pool import WorkerPool
from stenella.parallel.workers import run_safely
from stenella.progress import log, track
from stenella.scanning import ScanResult
from stenella.scanning.locator import RecordingLocator
from stenella.similarity.embedding import Embedder, FileWindows
from stenella.similarity.index import Basis, Index, drop_other_indexes, want_every_window
from stenella.similarity.windows import WINDOW, distinct, in_effort, is_among
from stenella.text import counted

_BASIS_DETECTIONS, _BASIS_OTHERS = 768, 256
_BATCH_WINDOWS = 256
_FILES_AT_ONCE = 500  # a year's files have too many windows for one table


class Indexer:
    """Keeps one embedder's index up to date, for all the detectors that share that embedder.

    It embeds their detections, and every window of the files for which that was ever asked.

    Attributes
    ----------
    detectors : list of str
        Their names.
    detections : DataFrame
        Theirs, with the `file_id` under which each one's embedding is found.
    moved : set of int
        The `file_id` of each recording that lacks embeddings and has moved.
    """

    def __init__(self, scan: ScanResult, embedder: Embedder, detectors: list[str]) -> None:
        self.scan, self.embedder, self.detectors = scan, embedder, detectors
        self.index = Index(scan.folder, embedder.digest)
        self.locator = RecordingLocator(scan)
        self.moved: set[int] = set()
        self._has_moved = cache(self.locator.has_moved)
        detections = scan.detections[scan.detections["detector"].isin(detectors)]
        fingerprints = fingerprints_of(detections, scan.files)
        self.detections = match_fingerprints(
            detections.assign(fingerprint=fingerprints), scan.files
        )
        self._efforts = {name: with_file_id(scan.effort_of(name), scan.files) for name in detectors}

    def pool(self, workers: int | None = None) -> WorkerPool:
        paths = [self.locator.path(file_id) for file_id in self.locator.fingerprints]
        return WorkerPool(paths, workers=workers, preload=[Embedder.__module__])

    def is_behind(self) -> bool:
        """Whether any window that can be read lacks its embedding."""
        return bool(len(self._missing(self.detections)) or self._incomplete_files())

    def finish(self, pool: WorkerPool) -> None:
        for _ in self.steps(pool):
            pass

    def steps(self, pool: WorkerPool) -> Generator[int, None, None]:
        """Do the work, and yield the number of windows in each batch once it is done."""
        with locked(self.index.lock_path):
            if not self.is_behind():
                return
            basis, stored = self.index.basis(), self._stored()
            # A basis from few windows may not suit the new ones, and is cheap to replace.
            few = len(stored) < _BASIS_DETECTIONS
            if basis is None or (few and not any(map(self._has_moved, stored["file_id"]))):
                basis = yield from self._start_afresh(pool)
            if basis is None:
                return
            incomplete = self._incomplete_files()
            for first in range(0, len(incomplete), _FILES_AT_ONCE):
                file_ids = incomplete[first : first + _FILES_AT_ONCE]
                yield from self._add(self._every_window(file_ids), basis, pool)
                self.index.mark_complete(self.scan.files.loc[file_ids, "fingerprint"])
            yield from self._add(self.detections, basis, pool)

    def _start_afresh(self, pool: WorkerPool) -> Generator[int, None, Basis | None]:
        """Fit the basis on a sample of the detections and of the other windows."""
        rng = np.random.default_rng(0)
        detections = self._readable(self.detections[WINDOW])
        detections = detections.sample(min(len(detections), _BASIS_DETECTIONS), random_state=rng)
        others = self._random_windows(rng)
        others = others[[not self._has_moved(file_id) for file_id in others["file_id"]]]
        parts = []
        for batch in self._embed(pd.concat([detections, others]), pool):
            parts += batch
            yield sum(len(windows) for windows, _ in batch)
        if not parts:
            return None
        embeddings = np.concatenate([embeddings for _, embeddings in parts])
        windows = pd.concat([windows for windows, _ in parts], ignore_index=True)
        basis = Basis.fit(embeddings)
        self.index.start_afresh(basis)
        by_file = windows[is_among(windows, detections)].groupby("file_id")
        self._save([(own, embeddings[own.index]) for _, own in by_file], basis)
        return basis

    def _add(self, windows: pd.DataFrame, basis: Basis, pool: WorkerPool) -> Iterator[int]:
        for batch in self._embed(self._missing(windows), pool):
            self._save(batch, basis)
            yield sum(len(part) for part, _ in batch)

    def _save(self, parts: list[tuple[pd.DataFrame, Floats]], basis: Basis) -> None:
        self.index.add(
            (
                self.locator.fingerprints[windows["file_id"].iloc[0]],
                windows["channel"].to_numpy(),
                windows["start_s"].to_numpy(),
                basis.vectors(embeddings),
            )
            for windows, embeddings in parts
        )

    def _embed(
        self, windows: pd.DataFrame, pool: WorkerPool
    ) -> Iterator[list[tuple[pd.DataFrame, Floats]]]:
        """Yield batches, whose parts are some windows of one file and their embeddings."""
        if windows.empty:
            return
        windows = distinct(windows)
        log.info("Embedding %s for search.", counted(len(windows), "window"))
        workers = pool.workers(windows=len(windows))
        size = min(_BATCH_WINDOWS, 1 + len(windows) // (4 * workers.size))
        firsts = range(0, len(windows), size)
        batches = (self._by_file(windows.iloc[first : first + size]) for first in firsts)
        done = run_safely(workers, self.embedder, batches)
        for results in track(done, "Embedding", total=len(firsts)):
            for part, embeddings in results:
                if embeddings is None:
                    log.warning("%s cannot be read, and is left out of searches", part.path)
            yield [(part.table(), found) for part, found in results if found is not None]

    def _by_file(self, windows: pd.DataFrame) -> list[FileWindows]:
        return [
            FileWindows(
                file_id,
                self.locator.path(file_id),
                own["channel"].to_numpy(),
                own["start_s"].to_numpy(),
            )
            for file_id, own in windows.groupby("file_id")
        ]

    def _stored(self) -> pd.DataFrame:
        return match_fingerprints(self.index.windows(), self.scan.files)

    def _missing(self, windows: pd.DataFrame) -> pd.DataFrame:
        """Those of `windows` that have no embedding, and can be read."""
        return self._readable(windows.loc[~is_among(windows, self._stored()), WINDOW])

    def _readable(self, windows: pd.DataFrame) -> pd.DataFrame:
        self.moved.update(filter(self._has_moved, windows["file_id"].unique()))
        return windows[~windows["file_id"].isin(self.moved)]

    def _incomplete_files(self) -> list[int]:
        """The readable files in the effort of which every window is wanted, but not yet stored."""
        fingerprints = [key for key, done in self.index.wanted_files().items() if not done]
        files = match_fingerprints(pd.DataFrame({"fingerprint": fingerprints}), self.scan.files)
        files = files[files["file_id"].isin(pd.concat(self._efforts.values())["file_id"])]
        return sorted(self._readable(files)["file_id"])

    def _every_window(self, file_ids: list[int]) -> pd.DataFrame:
        files, tables = self.scan.files.loc[file_ids], []
        for name in self.detectors:
            parts = []
            for file_id, file in files.iterrows():
                starts_s = self.scan.models[name].front_end.starts_s(file["duration_s"])
                for channel in range(1, file["channels"] + 1):
                    columns = {"file_id": file_id, "channel": channel, "start_s": starts_s}
                    parts.append(pd.DataFrame(columns))
            tables.append(in_effort(pd.concat(parts), self.scan, name))
        return pd.concat(tables)

    def _random_windows(self, rng: np.random.Generator) -> pd.DataFrame:
        """Windows from anywhere in the effort of the detector that has the most."""
        name = max(self._efforts, key=lambda name: len(self._efforts[name]))
        detector, effort = self.scan.detectors[name], self._efforts[name]
        lengths_s = (effort["end_s"] - effort["start_s"]).to_numpy()
        spans = effort.iloc[rng.choice(len(effort), _BASIS_OTHERS, p=lengths_s / lengths_s.sum())]
        room_s = (spans["end_s"] - spans["start_s"] - detector.length_s).clip(lower=0)
        hops = np.rint((spans["start_s"] + room_s * rng.random(len(spans))) / detector.hop_s)
        channels = self.scan.files.loc[spans["file_id"], "channels"].to_numpy(int)
        spans = spans.assign(channel=1 + rng.integers(channels), start_s=hops * detector.hop_s)
        return spans[WINDOW]


def open_indexers(scan: ScanResult) -> dict[str, Indexer]:
    """The indexer of each detector, by name. Detectors with the same embedder share one.

    The embeddings of any other embedder are deleted.
    """
    embedders = {name: Embedder.of(model) for name, model in scan.models.items()}
    digests = {name: embedder.digest for name, embedder in embedders.items()}
    drop_other_indexes(scan.folder, digests.values())
    indexers: dict[str, Indexer] = {}
    for name, digest in digests.items():
        if name not in indexers:
            sharing = [other for other in digests if digests[other] == digest]
            indexers |= dict.fromkeys(sharing, Indexer(scan, embedders[name], sharing))
    return indexers


def embed_every_window(scan: ScanResult, pool: WorkerPool) -> None:
    """Embed all of each detector's effort, now and in later scans of these files."""
    indexers = open_indexers(scan)
    want_every_window(scan.folder, RecordingLocator(scan).fingerprints.values())
    for indexer in dict.fromkeys(indexers.values()):
        indexer.finish(pool)
