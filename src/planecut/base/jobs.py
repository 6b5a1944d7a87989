"""How long work runs: on how many threads, and who hears of its progress."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from planecut.base.arguments import check_type
from planecut.base.arrays import as_whole

Listener = Callable[[str, float], None]
"""Called a few times a second with the name of a stage and the fraction of it that is done."""

Task = TypeVar("Task")
Result = TypeVar("Result")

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
    on_threads(work, chunks, 1 if len(chunks) < 3 else threads)


def on_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], threads: int | None, stage: str = ""
) -> list[Result]:
    """`work` of each task, in order. With a `stage`, progress is reported under that name."""
    count = min(thread_count(threads), len(tasks))
    with ExitStack() as stack:
        outcomes: Iterator[Result] = map(work, tasks)
        if count > 1:
            from concurrent.futures import ThreadPoolExecutor

            pool = ThreadPoolExecutor(count)
            stack.callback(pool.shutdown, cancel_futures=True)
            outcomes = pool.map(work, tasks)
        results = []
        for result in outcomes:
            results.append(result)
            if stage:
                report(stage, len(results) / len(tasks))
        return results
