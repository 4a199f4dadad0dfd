"""Choosing where work runs: this process, worker processes or a cluster."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Self

from stenella.errors import StenellaError
from stenella.parallel.cluster import Cluster
from stenella.parallel.processes import Processes
from stenella.parallel.workers import ThisProcess, Workers

# Below these sizes, the work takes less time than starting a worker process.
_SMALL_BYTES = 16 << 20
_SMALL_WINDOWS = 300
_BYTES_PER_WORKER = 8 << 20


class WorkerPool:
    """Small inputs stay in this process, unless several workers or a cluster were asked for.

    `preload` names the modules that worker processes import before any work reaches them.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        preload: Sequence[str] = (),
    ) -> None:
        if workers is not None and workers < 1:
            raise StenellaError(f"`workers` must be 1 or more, not {workers}")
        if scheduler:
            self._workers: Workers = Cluster(scheduler)
            self._small = False
            return
        self._workers = processes = Processes(workers or cores(), preload=preload)
        size = _total_bytes(paths, enough=max(_SMALL_BYTES, processes.size * _BYTES_PER_WORKER))
        self._small = size <= _SMALL_BYTES and workers in (None, 1)
        if not self._small:
            processes.start(1 + size // _BYTES_PER_WORKER)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workers.close()

    def workers(self, *, windows: float = 0) -> Workers:
        """The workers for a step that scores this many windows."""
        return ThisProcess() if self._small and windows <= _SMALL_WINDOWS else self._workers


def cores() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it respects a job's or container's share

    return int(cpu_count())


def _total_bytes(paths: Sequence[Path], *, enough: int) -> int:
    """The size of the files, counted only until it is more than `enough`."""
    total = 0
    for total in accumulate(map(_bytes, paths)):
        if total > enough:
            break
    return total


def _bytes(path: Path) -> int:
    with suppress(OSError):  # reading its header will report the cause
        return path.stat().st_size
    return 0
