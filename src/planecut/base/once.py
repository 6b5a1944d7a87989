"""A cached property for work that is long, and that several threads may ask for."""

from functools import cached_property
from threading import RLock
from typing import Any, TypeVar

Value = TypeVar("Value")


class once(cached_property[Value]):
    """Threads take turns on one instance, and run freely on different ones.

    `cached_property` alone locks the whole class in Python 3.11, and nothing in later versions.
    The instance keeps the lock, so it needs a `__getstate__` to be pickled.
    """

    def __get__(self, instance: object, owner: type[Any] | None = None) -> Value:  # type: ignore[override]
        if instance is None:
            return self  # type: ignore[return-value]
        known, name = vars(instance), self.func.__name__
        with known.setdefault("_lock", RLock()):
            if name not in known:
                known[name] = self.func(instance)
        value: Value = known[name]
        return value
