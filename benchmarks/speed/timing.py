"""Timing whole processes."""

import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

import psutil

from stenella.audio import find_recordings

_WAITER = ThreadPoolExecutor(1)


def timed(*command: object) -> dict[str, float]:
    """Wall time, and the peak memory of the command itself and of its largest worker."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    ended, worker = _WAITER.submit(process.wait), 0  # waiting with a timeout would poll, and lag
    while True:
        with suppress(psutil.Error):
            own = psutil.Process(process.pid)
            peak = max(peak, own.memory_info().rss)
            worker = max([worker, *(child.memory_info().rss for child in own.children())])
        with suppress(TimeoutError):
            if status := ended.result(0.2):
                raise SystemExit(f"{command} ended with status {status}")
            return {
                "seconds": time.perf_counter() - start,
                "peak MB": peak / 1e6,
                "worker MB": worker / 1e6,
            }


def median_of(runs: int, *command: object, clear: Path | None = None) -> dict[str, float]:
    results = []
    for _ in range(runs):
        if clear:
            fresh(clear)
        results.append(timed(*command))
    return sorted(results, key=itemgetter("seconds"))[runs // 2]


def fresh(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    return path


def warm(path: Path) -> None:
    """Read the files once, so that every program finds them in the system's cache."""
    for file in find_recordings(path):
        with file.open("rb") as stream:
            while stream.read(1 << 24):
                pass
