"""Progress and notes for the person waiting."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

log = logging.getLogger("stenella")

# Called with the name of a step, the parts of it that are done, and the parts in all.
Progress: TypeAlias = Callable[[str, int, int], object]

_Item = TypeVar("_Item")
_callback: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def reporting_to(progress: Progress | None) -> Iterator[None]:
    """Send the progress of the work in this block to a callback. None changes nothing."""
    token = _callback.set(progress or _callback.get())
    try:
        yield
    finally:
        _callback.reset(token)


def track(items: Iterable[_Item], step: str, *, total: int | None = None) -> Iterator[_Item]:
    """Yield `items`, reporting progress before the first and after each.

    `total` is needed where `items` has no length. With no callback, a terminal shows a bar if INFO
    logging is on.
    """
    if total is None:
        assert isinstance(items, Sized)
        total = len(items)
    with ExitStack() as stack:
        progress = _callback.get() or stack.enter_context(_terminal_bar())
        progress(step, 0, total)
        for done, item in enumerate(items, 1):
            yield item
            progress(step, min(done, total), total)


@contextmanager
def _terminal_bar() -> Iterator[Progress]:
    if not (log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield lambda *_: None
        return
    from rich import console, progress  # slow to import

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total
        )
