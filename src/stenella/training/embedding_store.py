"""Embeddings that need not fit in memory, and working through them a block at a time."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

import numpy as np

from stenella._typing import Bools, Floats, Ints
from stenella.errors import StenellaError

BLOCK_ROWS = 2_048
_MEMORY_BYTES = 1 << 27


class EmbeddingStore:
    """Rows of one length: the first in memory, and the rest in a temporary file in `folder()`.

    The file is read and not mapped, since mapped pages would count as the process's memory.
    """

    def __init__(self, folder: Callable[[], Path]) -> None:
        self._folder = folder
        self._memory: Floats = np.empty((0, 0), np.float32)
        self._file: IO[bytes] | None = None
        self._count = 0

    def add(self, rows: Floats) -> range:
        """Keep `rows`, and return their numbers."""
        if not self._count:
            # Pages take no memory until they are written to.
            self._memory = np.empty((_MEMORY_BYTES // (4 * rows.shape[1]), rows.shape[1]), "f4")
        room = self._memory[self._count :][: len(rows)]
        room[:] = rows[: len(room)]
        if len(room) < len(rows):
            self._write(rows[len(room) :])
        self._count += len(rows)
        return range(self._count - len(rows), self._count)

    def read(self, numbers: Ints) -> Floats:
        """A copy of the rows with these numbers."""
        if self._file is None:
            return self._memory[numbers]
        held, width = self._memory.shape
        rows, filed = np.empty((len(numbers), width), np.float32), numbers >= held
        rows[~filed] = self._memory[numbers[~filed]]
        for row in np.flatnonzero(filed).tolist():
            self._file.seek(4 * width * (int(numbers[row]) - held))
            rows[row] = np.frombuffer(self._file.read(4 * width), np.float32)
        return rows

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def _write(self, rows: Floats) -> None:
        folder = self._folder()
        try:
            if self._file is None:
                folder.mkdir(parents=True, exist_ok=True)
                self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
            self._file.seek(0, 2)
            data = rows.astype(np.float32).tobytes()
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise StenellaError(f"cannot keep embeddings in {folder}: {error.strerror}") from error


@dataclass(frozen=True, eq=False)
class StoredRows:
    """Some rows of a store. Indexing chooses among them, and only `np.asarray` reads them."""

    store: EmbeddingStore
    numbers: Ints

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        return type(self)(self.store, self.numbers[rows])

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Floats:
        return self.store.read(self.numbers)


Embeddings = StoredRows | Floats


def block_slices(count: int) -> list[slice]:
    return [slice(first, first + BLOCK_ROWS) for first in range(0, max(1, count), BLOCK_ROWS)]


def blocks(embeddings: Embeddings) -> Iterator[tuple[slice, Floats]]:
    """Each block's rows, and its embeddings."""
    return ((rows, np.asarray(embeddings[rows])) for rows in block_slices(len(embeddings)))


def outputs_of(head: Callable[[Floats], Floats], embeddings: Embeddings) -> Floats:
    """What `head` gives for each of `embeddings`."""
    return np.concatenate([head(block) for _, block in blocks(embeddings)])
