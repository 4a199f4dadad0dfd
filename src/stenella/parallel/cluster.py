"""The workers of a Dask cluster."""

import pickle
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice

from threadpoolctl import threadpool_limits

from stenella.errors import StenellaError, require_extra
from stenella.parallel.workers import Batch, Job
from stenella.progress import log

_CONNECT_S = 10
_QUEUED_BATCHES = 8  # for each thread; submitting every batch at once would swamp the scheduler


class Cluster:
    """Workers that see the recordings at the same paths as this computer does."""

    def __init__(self, address: str) -> None:
        require_extra("cluster", "Running on a Dask scheduler", "distributed")
        from distributed import Client

        try:
            self._client = Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise StenellaError(f"No Dask scheduler answers at {address}") from error
        if not self._client.nthreads():
            log.info("Waiting for workers to join %s", address)

    @property
    def size(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def run(self, job: Job, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Batch | None]]:
        from distributed import KilledWorker, as_completed

        # The result of a task, unlike scattered data, is recomputed if its worker dies.
        shared = self._client.submit(pickle.loads, pickle.dumps(job), pure=False)
        running: dict[object, Batch] = {}
        batches, finished = iter(batches), as_completed(loop=self._client.loop)
        try:
            while True:
                if len(running) <= _QUEUED_BATCHES or not finished.has_ready():
                    room = max(0, _QUEUED_BATCHES * self.size - len(running))
                    for batch in islice(batches, room):
                        future = self._client.submit(_call, shared, _OpaqueBatch(batch), pure=False)
                        running[future] = batch
                        finished.add(future)
                if not running:
                    return
                future = next(finished)
                try:
                    results = future.result()
                except KilledWorker:
                    results = None
                yield running.pop(future), results
        except (CancelledError, OSError) as error:
            raise StenellaError(
                "The Dask scheduler has gone. Run the same command again to resume."
            ) from error

    def close(self) -> None:
        self._client.close()


class _OpaqueBatch:
    """Hides a batch from Dask, which would search its lists and dataclasses and rebuild them."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch


def _call(job: Job, opaque: _OpaqueBatch) -> Batch:
    threadpool_limits(1)
    return job(opaque.batch)
