"""Locks that the system frees however a process ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from stenella.errors import StenellaError


class LockedError(StenellaError):
    """Another process holds the lock."""

    code = "locked"


@contextmanager
def locked(path: Path, *, wait_s: float = -1) -> Iterator[None]:
    """Hold the lock at `path`. By default, wait for it as long as it takes."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path, timeout=wait_s))
        except Timeout:
            raise LockedError(f"{path} is locked") from None
        except PermissionError as error:
            raise StenellaError(f"There is no permission to write in {path.parent}") from error
        except (OSError, NotImplementedError) as error:
            raise StenellaError(
                f"{path} cannot be locked ({error}). Some network drives have no file locks: keep "
                "the results on a local disk. The recordings can stay where they are."
            ) from error
        yield
