"""Which device runs a network. A stand-in plays the GPU."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import onnxruntime
import pytest

from stenella import StenellaError
from stenella.model import builtin_encoder, network

PICTURE = np.zeros((1, 1, 64, 64), np.float32)


@pytest.fixture
def sessions(monkeypatch):
    """The first provider of each session that is made, on a computer that claims a GPU."""
    asked, real = [], onnxruntime.InferenceSession

    def session(content, options, providers):
        asked.append(providers[0])
        return real(content, options, providers=["CPUExecutionProvider"])

    network._shared_session.cache_clear()
    monkeypatch.setattr(onnxruntime, "InferenceSession", session)
    offered = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: offered)
    return asked


def run_in_two_threads():
    both = Barrier(2)

    def run(_):
        both.wait()
        return [network.run_network(builtin_encoder(), PICTURE) for _ in range(2)]

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, range(2)))


def test_a_gpu_is_not_used_unasked(sessions, monkeypatch):
    monkeypatch.delenv("STENELLA_GPU", raising=False)
    network.run_network(builtin_encoder(), PICTURE)
    run_in_two_threads()
    assert sessions == ["CPUExecutionProvider"]


def test_on_request_each_thread_has_a_gpu_session(sessions, monkeypatch):
    monkeypatch.setenv("STENELLA_GPU", "1")
    run_in_two_threads()
    assert sessions == ["CUDAExecutionProvider"] * 2


def test_asking_for_a_gpu_that_is_not_there_gets_one_line(monkeypatch):
    monkeypatch.setenv("STENELLA_GPU", "1")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(StenellaError, match="no GPU support"):
        network.run_network(builtin_encoder(), PICTURE)
