"""Bringing a scan's embeddings up to date: only the windows that lack one are read."""

from collections.abc import Generator, Iterator
from functools import cache

import numpy as np
import pandas as pd
from filelock import FileLock

from stenella._typing import Floats
from stenella.analysis.keys import fingerprints_of
from stenella.parallel.pool import WorkerPool
from stenella.parallel.workers import run_safely
from stenella.progress import log, track
from stenella.scanning import ScanResult
from stenella.scanning.locator import RecordingLocator
from stenella.scanning.windows import in_effort, in_scan, indexed, keys
from stenella.similarity.embedding import Embedder, Windows
from stenella.similarity.index import Basis, Index
from stenella.text import counted

_COLUMNS = ["file_id", "channel", "start_s"]
_BASIS_DETECTIONS, _BASIS_OTHERS = 768, 256
_BATCH_WINDOWS = 256
_FILES_AT_ONCE = 500  # whose every window is listed; a year has too many for one table


class Indexer:
    """Embeds a scan's detections, and every window of the files for which that was ever asked.

    Attributes:
        moved: The files that lack embeddings and are not at hand.
    """

    def __init__(self, scan: ScanResult, *, every_window: bool = False) -> None:
        self.scan, self.index = scan, Index(scan.folder)
        self.embedder = Embedder.of(next(iter(scan.models.values())))
        self.locator = RecordingLocator(scan)
        self.moved: set[int] = set()
        self._at_hand = cache(self.locator.at_hand)
        detections = scan.detections[["channel", "start_s"]]
        fingerprints = fingerprints_of(scan.detections, scan.files)
        self.detections = in_scan(detections.assign(fingerprint=fingerprints), scan)[_COLUMNS]
        if every_window:
            self.index.note_whole(self.locator.fingerprints.values(), done=False)

    def pool(self, workers: int | None = None) -> WorkerPool:
        paths = [self.locator.path(file) for file in self.locator.fingerprints]
        return WorkerPool(paths, workers=workers, preload=[Embedder.__module__])

    def is_behind(self) -> bool:
        """Whether any window that can be read lacks its embedding."""
        current = self.index.basis(self.embedder.digest) is not None
        stored = self._stored() if current else self.detections[:0]
        lacking = self._reachable(_without(self.detections, stored))
        return bool(len(lacking) or len(self._whole_files(again=not current)))

    def finish(self, pool: WorkerPool) -> None:
        for _ in self.steps(pool):
            pass

    def steps(self, pool: WorkerPool) -> Generator[int, None, None]:
        """Do the work, and yield the number of windows in each batch once it is done."""
        with FileLock(self.index.path.with_suffix(".lock")):
            if not self.is_behind():
                return
            basis, stored = self.index.basis(self.embedder.digest), self._stored()
            # A basis from so few windows may not suit the new ones, and is cheap to replace.
            young = len(stored) < _BASIS_DETECTIONS and all(map(self._at_hand, stored["file_id"]))
            if basis is None or young:
                basis = yield from self._start_afresh(pool)
            if basis is None:
                return
            files = self._whole_files()
            for first in range(0, len(files), _FILES_AT_ONCE):
                some = files[first : first + _FILES_AT_ONCE]
                yield from self._add(self._every_window(some), basis, pool)
                self.index.note_whole(self.scan.files["fingerprint"][some], done=True)
            yield from self._add(self.detections, basis, pool)

    def _start_afresh(self, pool: WorkerPool) -> Generator[int, None, Basis | None]:
        """Fit the basis on a sample of detections, and of the time around them."""
        rng = np.random.default_rng(0)
        detections = self._reachable(self.detections)
        detections = detections.sample(min(len(detections), _BASIS_DETECTIONS), random_state=rng)
        others = self._any_windows(rng)
        others = others[[self._at_hand(file) for file in others["file_id"]]]
        parts = []
        for batch in self._embed(pd.concat([detections, others]), pool):
            parts += batch
            yield sum(len(windows) for windows, _ in batch)
        if not parts:
            return None
        basis = Basis.fit(np.concatenate([embeddings for _, embeddings in parts]))
        self.index.start_afresh(self.embedder.digest, basis)
        wanted = keys(detections)
        kept = [(np.isin(keys(windows), wanted), windows, found) for windows, found in parts]
        self._keep([(part[own], found[own]) for own, part, found in kept if own.any()], basis)
        return basis

    def _add(self, windows: pd.DataFrame, basis: Basis, pool: WorkerPool) -> Iterator[int]:
        for batch in self._embed(self._reachable(_without(windows, self._stored())), pool):
            self._keep(batch, basis)
            yield sum(len(part) for part, _ in batch)

    def _keep(self, parts: list[tuple[pd.DataFrame, Floats]], basis: Basis) -> None:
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
        windows = windows.iloc[np.unique(keys(windows), return_index=True)[1]]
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

    def _by_file(self, windows: pd.DataFrame) -> list[Windows]:
        return [
            Windows(
                file,
                self.locator.path(file),
                own["channel"].to_numpy(),
                own["start_s"].to_numpy(),
            )
            for file, own in windows.groupby("file_id")
        ]

    def _stored(self) -> pd.DataFrame:
        return in_scan(self.index.windows(), self.scan)

    def _reachable(self, windows: pd.DataFrame) -> pd.DataFrame:
        self.moved |= {file for file in windows["file_id"].unique() if not self._at_hand(file)}
        return windows[~windows["file_id"].isin(self.moved)]

    def _whole_files(self, *, again: bool = False) -> list[int]:
        """The files at hand of which every window is wanted, but not yet stored."""
        wanted = [key for key, done in self.index.whole().items() if again or not done]
        files = in_scan(pd.DataFrame({"fingerprint": wanted}), self.scan)
        return sorted(self._reachable(files)["file_id"])

    def _every_window(self, files: list[int]) -> pd.DataFrame:
        parts = []
        for file, row in self.scan.files.loc[files].iterrows():
            starts_s = next(iter(self.scan.models.values())).front_end.starts_s(row["duration_s"])
            for channel in range(1, row["channels"] + 1):
                parts.append(
                    pd.DataFrame({"file_id": file, "channel": channel, "start_s": starts_s})
                )
        return in_effort(pd.concat(parts), self.scan)[_COLUMNS]

    def _any_windows(self, rng: np.random.Generator) -> pd.DataFrame:
        model, effort = self.scan.summary["detectors"][0], indexed(self.scan.effort, self.scan)
        lengths_s = (effort["end_s"] - effort["start_s"]).to_numpy()
        spans = effort.iloc[rng.choice(len(effort), _BASIS_OTHERS, p=lengths_s / lengths_s.sum())]
        room_s = (spans["end_s"] - spans["start_s"] - model["length_s"]).clip(lower=0)
        hops = np.rint((spans["start_s"] + room_s * rng.random(len(spans))) / model["hop_s"])
        channels = self.scan.files["channels"].to_numpy(float)[spans["file_id"]].astype(int)
        spans = spans.assign(channel=1 + rng.integers(channels), start_s=hops * model["hop_s"])
        return spans[_COLUMNS]


def _without(windows: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    return windows[~pd.Index(keys(windows)).isin(keys(others))]
