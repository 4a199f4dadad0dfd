"""Worker processes: what a crash costs, what they load, and how they end."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

import psutil
import pytest

from stenella import StenellaError
from stenella.parallel.pool import WorkerPool
from stenella.parallel.processes import Processes
from stenella.parallel.workers import run_safely

# A user's script, with no `if __name__ == "__main__"`.
SCRIPT = """
import signal, sys
from contextlib import closing, suppress
sys.path.insert(0, sys.argv[1])
import jobs
from stenella.parallel.processes import Processes

signal.signal(signal.SIGINT, signal.default_int_handler)
seen = set()
with suppress(KeyboardInterrupt), closing(Processes(2)) as pool:
    for _, (worker,) in pool.run(jobs.slow_process_id, ([n] for n in range(5000))):
        if worker not in seen:
            seen.add(worker)
            print(worker, flush=True)
"""


@pytest.fixture
def jobs(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return import_module("jobs")


def test_a_crash_costs_only_the_item_that_caused_it(jobs):
    with closing(Processes(2)) as pool:
        batches = run_safely(pool, jobs.crash_on_three, [[0, 1], [2, 3], [4, 5]])
        results = dict(pair for batch in batches for pair in batch)
    assert results == {0: 0, 1: -1, 2: -2, 3: None, 4: -4, 5: -5}


def test_a_users_error_reaches_the_parent(jobs):
    with closing(Processes(1)) as pool, pytest.raises(StenellaError, match="the disk has gone"):
        list(pool.run(jobs.refuse, [[0]]))


def test_a_job_is_sent_to_a_worker_once(jobs):
    with closing(Processes(1)) as pool:
        counts = [count for _, (count,) in pool.run(jobs.Counter(), [[0]] * 3)]
    assert sorted(counts) == [1, 2, 3]


@pytest.mark.parametrize(
    "module",
    ["stenella.survey.headers", "stenella.scanning.engine.block_scorer"],
)
def test_workers_preload_a_module_and_do_without_pandas(jobs, module):
    with WorkerPool([], workers=2, preload=[module]) as pool:
        ((_, loaded),) = pool.workers().run(jobs.imported, [[module, "pandas"]])
    assert loaded == [True, False]


@pytest.mark.parametrize("ending", ["kill", "ctrl-c"])
def test_workers_end_silently_with_their_parent(tmp_path, ending):
    if ending == "ctrl-c" and sys.platform == "win32":
        pytest.skip("needs process groups")
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py", Path(__file__).parent]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, start_new_session=True, **pipes) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        if ending == "kill":
            parent.kill()
        else:
            os.killpg(parent.pid, signal.SIGINT)
        _, errors = parent.communicate(timeout=20)  # the workers hold its stderr open
    assert errors == b""
    _, left = psutil.wait_procs(workers, timeout=3)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
