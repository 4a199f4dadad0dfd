"""The runs of a study: one model trained and tested in each, here or on a cluster."""

import hashlib
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from stenella.errors import StenellaError
from stenella.evaluation.cross_validation import tested_views
from stenella.evaluation.noise import AddedNoise
from stenella.evaluation.predictions import predict
from stenella.evaluation.protocol import Partition, Protocol, partitions
from stenella.model import Model
from stenella.recipe import Recipe, changed
from stenella.studies.study import Cell
from stenella.training.data import covered
from stenella.training.embedding_cache import EmbeddingCache
from stenella.training.examples.views import forget_audio
from stenella.training.examples.windows import spread
from stenella.training.fit import fit
from stenella.vocabulary import BACKGROUND
from stenella.writing import replacing

_RUN_VERSION = 2
_TRAINING_WINDOWS = 1_000  # enough to measure training accuracy
_IDENTITY = ["file", "audio_hash", "channel", "start_s", "end_s", "label", "call_type", "group"]
_IDENTITY += ["low_hz", "high_hz", "whole_file", "implied"]
_on_worker = threading.local()


@dataclass(frozen=True)
class Run:
    """One cell's recipe with one seed, on one partition. `key` is a hash of all its inputs."""

    cell: int
    seed: int
    shuffle: int
    fold: int
    recipe: Recipe
    key: str

    def path(self, folder: Path) -> Path:
        return folder / "runs" / f"{self.key}.parquet"


@dataclass(frozen=True, eq=False)
class StudyRunner:
    """The data that all the runs of a study share. A cluster's workers call it with their runs."""

    annotations: pd.DataFrame
    protocol: Protocol
    background: pd.DataFrame | None
    noise: AddedNoise | None
    output: Path | None
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    def runs(self, cells: list[Cell], seeds: int) -> list[Run]:
        shared, numbers = self._identity(), self.protocol.numbers(self.annotations)
        runs = []
        for number, cell in enumerate(cells):
            for seed in range(seeds):
                recipe = changed(cell.recipe, {"seed": cell.recipe.seed + seed})
                made_of = shared + _recipe_identity(recipe)
                for place in numbers:
                    key = hashlib.sha256(f"{made_of}{place}".encode()).hexdigest()[:32]
                    runs.append(Run(number, seed, *place, recipe, key))
        return runs

    def partition(self, run: Run) -> Partition | None:
        """The run's data, unless its fold leaves nothing to learn from or to test."""
        found = partitions(
            covered(self.annotations, run.recipe.examples.cover),
            run.recipe,
            self.protocol,
            background=self.background,
            folds_of=self.annotations,
            only=(run.shuffle, run.fold),
        )
        return next(found, None)

    def train_and_test(self, run: Run, cache: EmbeddingCache) -> pd.DataFrame:
        """The run's predictions. Their `level` is `clip` or `window` for the test data, and
        `training` for a sample of the training windows."""
        started = time.perf_counter()
        partition = self.partition(run)
        if partition is None:
            return pd.DataFrame()
        model = fit(partition.training_set, cache)
        fit_s = time.perf_counter() - started
        tables = dict(self._predictions(model, partition, cache))
        if run.recipe.network.learns:
            cache.forget(model)
        table = pd.concat([rows.assign(level=level) for level, rows in tables.items()])
        detected = table["presence"] >= model.card.threshold
        # A run is reused when its table of labels is moved or sorted, which would make these wrong.
        table = table.drop(columns=["source", "source_row"])
        return table.assign(detected=detected, fit_s=fit_s).reset_index(drop=True)

    def __call__(self, runs: list[Run]) -> list[pd.DataFrame]:
        if getattr(_on_worker, "token", None) != self.token:
            forget_audio()
            _on_worker.token = self.token
            _on_worker.cache = EmbeddingCache(workers=1, output=self.output)
        return [self.train_and_test(run, _on_worker.cache) for run in runs]

    def _predictions(
        self, model: Model, partition: Partition, cache: EmbeddingCache
    ) -> Iterator[tuple[str, pd.DataFrame]]:
        recipe, trained = partition.training_set.recipe, partition.training_set.windows
        place = {"shuffle": partition.shuffle, "fold": partition.fold}
        views = tested_views(partition.test, model, recipe, self.noise, self.protocol.seed)
        tested = predict(model, partition.test, views, cache, **place)
        yield from (("clip", tested.clips), ("window", tested.windows))
        extra = (trained["label"] == BACKGROUND) & ~trained["annotation"].isin(
            self.annotations.index
        )
        trained = trained[~extra].iloc[spread((~extra).sum(), _TRAINING_WINDOWS)]
        views = tested_views(trained, model, recipe, None, self.protocol.seed)
        yield "training", predict(model, trained, views, cache, **place).windows

    def _identity(self) -> str:
        tables = [self.annotations, self.background, self.noise.clips if self.noise else None]
        digest = hashlib.sha256()
        for table in tables:
            digest.update(b"|" if table is None else table[_IDENTITY].to_json().encode())
        protocol = self.protocol.model_dump_json(exclude={"shuffles"})
        snr_db = self.noise and self.noise.snr_db
        return repr([_RUN_VERSION, version("stenella"), digest.hexdigest(), protocol, snr_db])


def save_run(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as scratch:
        table.to_parquet(scratch)


def load_runs(runs: list[Run], folder: Path) -> pd.DataFrame:
    """The saved predictions of all `runs`, with their `cell` and `seed`."""
    tables = []
    for run in runs:
        try:
            table = pd.read_parquet(run.path(folder))
        except ValueError:
            raise StenellaError(f"{run.path(folder)} is damaged; delete it to rerun it") from None
        if len(table):
            tables.append(table.assign(cell=run.cell, seed=run.seed))
    if {run.cell for run in runs} != {table["cell"].iloc[0] for table in tables}:
        raise StenellaError("too few windows to divide into a training and a test set")
    return pd.concat(tables, ignore_index=True)


def _recipe_identity(recipe: Recipe) -> str:
    identity = recipe.model_dump_json(exclude={"name", "description"})
    if (file := Path(recipe.network.file)).is_file():
        identity += repr((file.stat().st_size, file.stat().st_mtime_ns))
    return identity
