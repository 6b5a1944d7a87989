"""planecut: what is in front of what, exactly, with no GPU."""

from importlib import import_module
from pathlib import Path

from planecut.closed_plotters import watch as _watch_plotters

_watch_plotters()

# The stub lists the names. Each loads on first use, so that a command pays only for what it runs.
with Path(__file__).with_name("__init__.pyi").open(encoding="utf-8") as _stub:
    _HOMES = {words[3]: words[1] for words in map(str.split, _stub) if words[:1] == ["from"]}

# The forests need an extra, so a star import leaves them out.
__all__ = sorted(name for name in _HOMES if not name.startswith("BSPForest"))


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'planecut' has no attribute {name!r}")
    if _HOMES[name] == __name__:  # A from-import would ask this function again.
        return import_module(f"{__name__}.{name}")
    value = globals()[name] = getattr(__import__(_HOMES[name], fromlist=[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
