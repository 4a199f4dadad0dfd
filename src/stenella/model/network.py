"""Running an ONNX network, on the CPU unless the environment has STENELLA_GPU=1."""

import os
import threading
from functools import lru_cache

import numpy as np
import onnxruntime

from stenella._typing import Floats
from stenella.errors import StenellaError

_this_thread = threading.local()
_QUIET = 4  # errors reach the caller as exceptions; ONNX Runtime need not print them too
_MAX_SESSIONS = 8
_CPU = "CPUExecutionProvider"
_GPUS = ("CUDAExecutionProvider", "DmlExecutionProvider")


def run_network(network: bytes, batch: Floats, *, output: str = "") -> Floats:
    """The network's `output`, or else its first, for a batch, flattened to (batch, numbers)."""
    session = _session(network)
    wanted, output = session.get_inputs()[0], output or session.get_outputs()[0].name
    if len(wanted.shape) > batch.ndim:
        batch = batch[:, None]  # a waveform with a channel axis
    # Some users' encoders take one window at a time, with or without a batch axis.
    parts = [batch]
    if len(wanted.shape) == 1:
        parts = list(batch)
    elif wanted.shape[:1] == [1]:
        parts = list(batch[:, None])
    results = [session.run([output], {wanted.name: part})[0] for part in parts]
    return np.asarray(results, np.float32).reshape(len(batch), -1)


def _provider() -> str:
    if os.environ.get("STENELLA_GPU", "0") in ("", "0"):
        return _CPU
    for name in _GPUS:
        if name in onnxruntime.get_available_providers():
            return name
    raise StenellaError(
        "STENELLA_GPU is set, but this ONNX Runtime has no GPU support. Install onnxruntime-gpu or "
        "onnxruntime-directml in its place"
    )


def _session(network: bytes) -> onnxruntime.InferenceSession:
    """Threads share a session on the CPU. On a GPU they must not, so each has its own."""
    if (provider := _provider()) == _CPU:
        return _shared_session(network, provider)
    if not hasattr(_this_thread, "session"):
        _this_thread.session = lru_cache(maxsize=_MAX_SESSIONS)(_new_session)
    return _this_thread.session(network, provider)


def _new_session(network: bytes, provider: str) -> onnxruntime.InferenceSession:
    # One thread each: callers run many windows side by side, which uses the cores better.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _QUIET
    options.enable_mem_pattern = provider != "DmlExecutionProvider"  # DirectML refuses it
    onnxruntime.disable_telemetry_events()
    providers = list(dict.fromkeys([provider, _CPU]))
    return onnxruntime.InferenceSession(network, options, providers=providers)


_shared_session = lru_cache(maxsize=_MAX_SESSIONS)(_new_session)
