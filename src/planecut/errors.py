"""Everything planecut raises on purpose. Each message is one line that names the cause."""

from importlib import import_module
from types import ModuleType


class Error(Exception):
    """The base of all planecut errors. Each has a message of one line that names the cause."""


class InputError(Error, ValueError):
    """A `ValueError` for an argument that cannot be used: a wrong shape, a NaN, an unknown name."""


class ReadError(InputError):
    """A file that is missing, damaged or of an unknown format, or that names a file which it may not read."""


class WriteError(Error):
    """Output that could not be written. Whatever was at its path is untouched."""


class LimitError(Error):
    """A job past one of the limits in `planecut.limits`."""


class MissingExtraError(Error, ImportError):
    """An optional dependency that is not installed. The message names the extra that brings it."""


def check_choice(what: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"unknown {what} {value!r}: choose from {', '.join(choices)}")


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs {module}; install it with: pip install 'planecut[{extra}]'"
        ) from error
