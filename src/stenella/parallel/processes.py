"""A pool of worker processes on this computer.

`multiprocessing` would run the user's script again in each worker. loky does not, but it starts
more slowly, and prints warnings when its parent is killed and tracebacks on an early Ctrl-C.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from queue import LifoQueue
from typing import Any

from stenella.errors import StenellaError
from stenella.parallel.workers import Batch, Job

# Ctrl-C is ignored before anything is imported: the parent handles it, and stops its workers.
_PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "import gc; gc.set_threshold(100_000); "
    "import sys; from stenella.parallel.worker import serve; serve(sys.argv[1:])"
)
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Without these, glibc frees each block's memory, and page faults take a tenth of the time.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
_PIPE_ERRORS = (EOFError, OSError, pickle.UnpicklingError)
_START_ATTEMPTS = 3


class Processes:
    """Up to `size` fresh Python processes on this computer, each on one core.

    Each imports the modules named in `preload` as it starts, while the parent is still busy.
    """

    def __init__(self, size: int, *, preload: Sequence[str] = ()) -> None:
        self.size = size
        self._processes = [_Process(preload) for _ in range(size)]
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
            process.stop()
        self._threads.shutdown()
        for process in self._processes:
            process.reset()

    def _call(self, job: Job, batch: Batch) -> Batch | None:
        process = self._idle.get()
        try:
            return process.call(job, batch)
        finally:
            self._idle.put(process)


class _Process:
    """One worker, started again after it has died."""

    def __init__(self, preload: Sequence[str]) -> None:
        self._preload = preload
        self._child: Any = None
        self._job: Job | None = None  # it holds the model, so it is sent only once
        self._ready = self._stopped = False

    def launch(self) -> None:
        if self._child is None:
            paths = os.pathsep.join(os.path.realpath(path) for path in sys.path)
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, *self._preload],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **_ONE_THREAD, **_KEEP_MEMORY, "PYTHONPATH": paths},
            )

    def call(self, job: Job, batch: Batch) -> Batch | None:
        self._wait_until_ready()
        try:
            pickle.dump((None if job is self._job else job, batch), self._child.stdin)
            self._child.stdin.flush()
            answer = pickle.load(self._child.stdout)
        except _PIPE_ERRORS:
            self.reset()
            return None
        self._job = job
        if isinstance(answer, StenellaError):
            raise answer
        return answer

    def stop(self) -> None:
        """Kill the worker for good. Another thread may still be reading from it."""
        self._stopped = True
        if child := self._child:
            child.kill()

    def reset(self) -> None:
        """Kill the worker and close its pipes, so that `launch` starts a new one."""
        if child := self._child:
            with suppress(OSError), child:  # which closes the pipes and waits
                child.kill()
        self._child, self._job, self._ready = None, None, False

    def _wait_until_ready(self) -> None:
        for _ in range(_START_ATTEMPTS):
            if self._ready or self._stopped:
                break
            self.launch()
            try:
                pickle.load(self._child.stdout)
                self._ready = True
            except _PIPE_ERRORS:
                self.reset()
        if not self._ready:
            raise StenellaError("Worker processes do not start. Is the computer out of memory?")
