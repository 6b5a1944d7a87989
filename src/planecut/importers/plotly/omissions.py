"""What a figure would show and planecut does not draw. Each gets one warning."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from planecut.base.files import warn
from planecut.importers.plotly.spec import Spec

_found: ContextVar[dict[str, None]] = ContextVar("omissions")


@contextmanager
def reporting() -> Iterator[None]:
    token = _found.set({})
    try:
        yield
        for what in _found.get():
            warn(f"left out of the Plotly figure: {what}")
    finally:
        _found.reset(token)


def left_out(what: str) -> None:
    _found.get({})[what] = None


def check_unused(spec: Spec, **usual: Any) -> None:
    """Of attributes that are not read, each with the value at which it changes nothing."""
    for key, harmless in usual.items():
        value = spec.get(key)
        if value is not None and (len(value) if spec.is_array(key) else value != harmless):
            left_out(f"{spec.path}.{key}")
