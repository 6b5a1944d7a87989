"""Running very many tasks on an executor, a window at a time, through the deaths of workers."""

import _thread
import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection, Pipe, wait
from queue import SimpleQueue
from typing import Any, TypeVar

from planecut.errors import Error, import_extra

Task = TypeVar("Task")
Result = TypeVar("Result")

# Tasks in flight on an executor of unknown size: enough for a large cluster, and little memory.
_WINDOW = 4096
_CONNECT_SECONDS, _POLL_SECONDS, _UNWIND_SECONDS = 10, 2, 1
_stopping = threading.Event()  # In a worker.


def on_executor(
    work: Callable[[Task], Result], tasks: Iterator[Task], executor: Executor
) -> Iterator[tuple[Task, Result | BaseException]]:
    """Each task with its result, or with the exception that ended it, as they finish."""
    for task, outcome in _windowed(work, tasks, executor, _WINDOW):
        if isinstance(outcome, BrokenExecutor):
            raise Error(f"the executor stopped ({outcome}); run the batch again to go on") from outcome
        yield task, outcome


def on_this_machine(
    work: Callable[[Task], Result], tasks: Iterator[Task], processes: int
) -> Generator[tuple[Task, Result | BaseException], None, None]:
    """The same on worker processes. When one dies, the tasks in flight run again alone, to find the cause."""
    work = partial(_unless_stopping, work)
    suspects: deque[Task] = deque()
    while True:
        alone = bool(suspects)
        queue = (suspects.popleft() for _ in range(len(suspects))) if alone else tasks
        with _pool(1 if alone else processes) as pool:
            for task, outcome in _windowed(work, queue, pool, 1 if alone else 2 * processes):
                if not isinstance(outcome, BrokenExecutor):
                    yield task, outcome
                elif alone:
                    yield task, Error("its worker process died, perhaps for lack of memory")
                else:
                    suspects.append(task)
        if not alone and not suspects:
            return


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """An executor on the Dask scheduler at this address. Dask gives a dead worker's tasks to another."""
    distributed = import_extra("distributed", extra="cluster", purpose="--scheduler")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Error(f"cannot reach the scheduler at {address}: {error}") from error
    over = threading.Event()
    with client:
        threading.Thread(target=_tell_of_waiting, args=(client, address, over), daemon=True).start()
        try:
            yield client.get_executor(pure=False)
        finally:
            over.set()


def _tell_of_waiting(client: Any, address: str, over: threading.Event) -> None:
    """Dask holds tasks for as long as it has no workers, and says nothing."""
    was_idle = False
    while not over.is_set():
        try:
            is_idle = not client.nthreads()
        except Exception:  # The connection is gone, which the batch reports.
            return
        if is_idle and not was_idle:
            logging.getLogger("planecut").warning(
                "waiting for workers: the scheduler at %s has none", address
            )
        was_idle = is_idle
        over.wait(_POLL_SECONDS)


@contextmanager
def _pool(processes: int) -> Iterator[Executor]:
    import loky  # Unlike the standard pool, it neither forks nor needs a guard in the caller's script.

    # Only this process holds the pipe open, so the workers see it close however this process ends.
    lifeline, held = Pipe(duplex=False)
    with lifeline, held:
        pool = loky.ProcessPoolExecutor(
            processes,
            initializer=_end_with_parent,
            initargs=(lifeline,),
            env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        try:
            yield pool
        except BaseException:
            pool.shutdown(kill_workers=True)
            raise
        pool.shutdown()


def _end_with_parent(lifeline: Connection) -> None:
    """Runs on a worker. Its task is unwound first, which removes its drafts and ends its own children."""

    def stop(*_: object) -> None:
        _stopping.set()
        raise SystemExit(1)

    def watch() -> None:
        wait([lifeline])
        _thread.interrupt_main(signal.SIGTERM)
        time.sleep(_UNWIND_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=watch, daemon=True).start()


def _unless_stopping(work: Callable[[Task], Result], task: Task) -> Result:
    """Runs on a worker, which would otherwise take any exception as the task's and go on to the next."""
    try:
        return work(task)
    finally:
        if _stopping.is_set():
            os._exit(1)


def _windowed(
    work: Callable[[Task], Result], tasks: Iterator[Task], executor: Executor, window: int
) -> Iterator[tuple[Task, Result | BaseException]]:
    """Takes no further task once the executor is broken, but accounts for every one that it took."""
    running: dict[Future[Result], Task] = {}
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    broken = False
    try:
        while True:
            has_room = not broken and len(running) < window and finished.empty()
            if has_room and (task := next(tasks, None)) is not None:
                future = _submitted(executor, work, task)
                running[future] = task
                future.add_done_callback(finished.put)
            elif running:
                future = finished.get()
                outcome = _outcome(future)
                broken |= isinstance(outcome, BrokenExecutor)
                yield running.pop(future), outcome
            else:
                return
    finally:
        for future in running:
            future.cancel()


def _submitted(executor: Executor, work: Callable[[Task], Result], task: Task) -> Future[Result]:
    try:
        return executor.submit(work, task)
    except BrokenExecutor as error:
        failed: Future[Result] = Future()
        failed.set_exception(error)
        return failed


def _outcome(future: Future[Any]) -> Any:
    if future.cancelled():
        return BrokenExecutor("its tasks were cancelled")
    return future.exception() or future.result()
