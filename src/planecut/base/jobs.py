"""How long work runs: on how many threads, and who hears of its progress."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from planecut.base.arguments import check_type
from planecut.base.arrays import as_whole

Listener = Callable[[str, float], None]
"""Called a few times a second with the name of a stage and the fraction of it that is done."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_MAX_THREADS = 1024
_CHUNK = 32_768  # Rows whose temporary arrays still fit in the cache.


def thread_count(threads: int | None) -> int:
    """The count asked for, or the cores that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(as_whole(threads, "threads"), _MAX_THREADS)


@contextmanager
def progress(listener: Listener) -> Iterator[None]:
    """Report long work inside the block to `listener(stage, fraction)`. If it raises, the work stops."""
    if listener is not None:
        check_type("listener", listener, Callable, "a function of a stage and a fraction")
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, fraction: float) -> None:
    if listener := _listener.get():
        listener(stage, fraction)


def in_chunks(work: Callable[[slice], None], rows: int, threads: int | None) -> None:
    """Call `work` on slices that cover `range(rows)`. NumPy releases the GIL, so threads help."""
    chunks = [slice(start, start + _CHUNK) for start in range(0, rows, _CHUNK)]
    if len(chunks) < 3 or thread_count(threads) == 1:
        list(map(work, chunks))
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(thread_count(threads)) as pool:
        list(pool.map(work, chunks))
