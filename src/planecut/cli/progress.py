"""A progress bar on the terminal, for work that turns out to be long."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from planecut.base import jobs

_PATIENCE = 0.5  # Seconds before the bar appears, so that quick work neither flickers nor loads it.


@contextmanager
def progress_bar() -> Iterator[None]:
    started = time.monotonic()
    bar: Any = None

    def show(stage: str, fraction: float) -> None:
        nonlocal bar
        if not sys.stderr.isatty() or time.monotonic() - started < _PATIENCE:
            return
        if bar is None:
            from tqdm import tqdm

            layout = "{desc:<12} {percentage:3.0f}% {bar} {elapsed}"
            bar = stack.enter_context(tqdm(total=1, leave=False, bar_format=layout, desc=stage))
        bar.n = fraction
        bar.set_description_str(stage)

    with ExitStack() as stack, jobs.progress(show):
        yield
