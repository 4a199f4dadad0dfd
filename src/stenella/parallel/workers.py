"""Running batches of work side by side, so that a crash costs only the item that caused it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

Batch = list[Any]
Job = Callable[[Batch], Batch]  # one result for each item; it must be picklable


class Workers(Protocol):
    @property
    def size(self) -> int:
        """How many batches run at once."""

    def run(self, job: Job, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Batch | None]]:
        """Yield each batch as it finishes, with its results, or None if its worker died."""

    def close(self) -> None:
        """Stop at once."""


def run_safely(
    workers: Workers, job: Job, batches: Iterable[Batch]
) -> Iterator[list[tuple[Any, Any]]]:
    """Yield lists of (item, result). The result is None for an item that twice killed a worker."""
    retries = []
    for batch, results in workers.run(job, batches):
        if results is None:
            retries += batch
        else:
            yield list(zip(batch, results, strict=True))
    for (item,), results in workers.run(job, ([item] for item in retries)):
        yield [(item, results[0] if results else None)]


class ThisProcess:
    """Runs batches in this process, for work that takes less time than starting a worker."""

    size = 1

    def run(self, job: Job, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Batch | None]]:
        with threadpool_limits(1):
            for batch in batches:
                yield batch, job(batch)

    def close(self) -> None:
        """There is nothing to stop."""
