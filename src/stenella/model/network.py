"""Running an ONNX network."""

from functools import lru_cache

import numpy as np
import onnxruntime

from stenella._typing import Floats

_QUIET = 4  # errors reach the caller as exceptions; ONNX Runtime need not print them too
_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "CPUExecutionProvider")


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


@lru_cache(maxsize=8)
def _session(network: bytes) -> onnxruntime.InferenceSession:
    # One thread each: callers run many windows side by side, which uses the cores better.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _QUIET
    onnxruntime.disable_telemetry_events()
    providers = [name for name in _PROVIDERS if name in onnxruntime.get_available_providers()]
    return onnxruntime.InferenceSession(network, options, providers=providers)
