"""The program that a worker process runs: pickled calls come in, pickled results go out."""

import os
import pickle
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any

from stenella.errors import StenellaError


def serve(preload: Iterable[str]) -> None:
    """Import `preload`, then answer calls until the parent closes the pipe or dies."""
    calls, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb", buffering=1 << 16)
    os.dup2(2, 1)  # some decoders print, which would garble the answers
    for module in preload:
        import_module(module)
    function: Any = None
    answer = None  # the first answer only says that this worker is ready
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            new_function, batch = pickle.load(calls)
            function = new_function or function
            try:
                answer = function(batch)
            except StenellaError as error:
                answer = error
    os._exit(0)  # an ordinary exit would complain about the broken pipe
