"""Running batches of work side by side, so that a crash costs only the item that caused it."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from queue import LifoQueue
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from stenella.errors import StenellaError

Batch = list[Any]
Job = Callable[[Batch], Batch]  # one result for each item; it must be picklable

# multiprocessing would run the user's script again in each worker. Ctrl-C is the parent's affair.
_PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "import gc; gc.set_threshold(100_000); "
    "import stenella.scanning.block_scorer; "  # now, while the parent is busy too
    "from stenella.parallel.worker import serve; serve()"
)
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Or glibc hands each block's memory back, and the next block spends a tenth of its time on faults.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
_PIPE_ERRORS = (EOFError, OSError, pickle.UnpicklingError)
_START_ATTEMPTS = 3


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
    suspects = []
    for batch, results in workers.run(job, batches):
        if results is None:
            suspects += batch
        else:
            yield list(zip(batch, results, strict=True))
    for (item,), results in workers.run(job, ([item] for item in suspects)):
        yield [(item, results[0] if results else None)]


class ThisProcess:
    """For work that takes less time than starting a worker."""

    size = 1

    def run(self, job: Job, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Batch | None]]:
        with threadpool_limits(1):
            for batch in batches:
                yield batch, job(batch)

    def close(self) -> None:
        """There is nothing to stop."""


class Processes:
    """Up to `size` fresh Python processes on this computer, each on one core."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._processes = [_Process() for _ in range(size)]
        self._idle: LifoQueue[_Process] = LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        self._threads = ThreadPoolExecutor(size)

    def start(self, count: int) -> None:
        """Let `count` workers load their libraries now, instead of when work reaches them."""
        for process in self._processes[-count:]:
            process.launch()

    def run(self, job: Job, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Batch | None]]:
        batches = iter(batches)
        running: dict[Future[Batch | None], Batch] = {}
        while True:
            for batch in islice(batches, 4 * self.size - len(running)):
                running[self._threads.submit(self._call, job, batch)] = batch
            if not running:
                return
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.retire()
        self._threads.shutdown()
        for process in self._processes:
            process.clear()

    def _call(self, job: Job, batch: Batch) -> Batch | None:
        process = self._idle.get()
        try:
            return process.call(job, batch)
        finally:
            self._idle.put(process)


class _Process:
    """One worker, started again after it has died."""

    def __init__(self) -> None:
        self._child: Any = None
        self._job: Job | None = None  # it holds the model, so it is sent only once
        self._ready = self._retired = False

    def launch(self) -> None:
        if self._child is None:
            paths = os.pathsep.join(os.path.realpath(path) for path in sys.path)
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **_ONE_THREAD, **_KEEP_MEMORY, "PYTHONPATH": paths},
            )

    def call(self, job: Job, batch: Batch) -> Batch | None:
        self._await_greeting()
        try:
            pickle.dump((None if job is self._job else job, batch), self._child.stdin)
            self._child.stdin.flush()
            answer = pickle.load(self._child.stdout)
        except _PIPE_ERRORS:
            self.clear()
            return None
        self._job = job
        if isinstance(answer, StenellaError):
            raise answer
        return answer

    def retire(self) -> None:
        self._retired = True
        if child := self._child:
            child.kill()

    def clear(self) -> None:
        if child := self._child:
            with suppress(OSError), child:  # which closes the pipes and waits
                child.kill()
        self._child, self._job, self._ready = None, None, False

    def _await_greeting(self) -> None:
        for _ in range(_START_ATTEMPTS):
            if self._ready or self._retired:
                break
            self.launch()
            try:
                pickle.load(self._child.stdout)
                self._ready = True
            except _PIPE_ERRORS:
                self.clear()
        if not self._ready:
            raise StenellaError("Worker processes do not start. Is the computer out of memory?")
