"""Checks on arguments that are not numbers. Those on numbers and arrays are in arrays.py."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence, Set, ValuesView
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from planecut.errors import InputError


def type_name(value: object) -> str:
    """With its library, as in "open3d.TriangleMesh": many have a Mesh or a Scene of their own."""
    library, name = type(value).__module__.partition(".")[0], type(value).__name__
    return name if library in ("builtins", "__main__") else f"{library}.{name}"


def refuse(what: str, wanted: str, value: object) -> NoReturn:
    is_short = isinstance(value, Real | None) or (isinstance(value, str) and len(value) < 80)
    raise InputError(f"{what} must be {wanted}, not {repr(value) if is_short else type_name(value)}")


def check_type(what: str, value: object, kind: Any, wanted: str) -> None:
    if not isinstance(value, kind):
        refuse(what, wanted, value)


def check_path(what: str, value: object) -> None:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        refuse(what, "the path of a file or folder", value)


def as_flag(value: object, what: str) -> bool:
    """1 and 0 serve too. Text does not, since "no" would be true."""
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        refuse(what, "True or False", value)
    return bool(value)


def as_name(value: object, what: str = "name") -> str | None:
    """Text, or None. A number, a path or a date is written out."""
    if value is None:
        return None
    if isinstance(value, bool) or not (
        isinstance(value, str | Real | os.PathLike) or hasattr(value, "isoformat")
    ):
        refuse(what, "text", value)
    return str(value)


def is_list(value: object) -> bool:
    """Whether this is only a container of its members. Much else can be iterated: a CAD part, a table."""
    return isinstance(value, Sequence | Set | ValuesView | Iterator) and not isinstance(
        value, str | bytes | bytearray | io.IOBase
    )


def as_list(values: Iterable[Any], what: str, members: str) -> list[Any]:
    """The members of a list, or the rows of an array."""
    if hasattr(values, "__array__") and np.ndim(rows := np.asanyarray(values)):
        return list(rows)
    if not is_list(values):
        refuse(what, f"a list of {members}", values)
    return list(values)


def is_a(item: Any, module: str, name: str) -> bool:
    """Whether it is of a library's class. Whoever holds one has imported that, so this never does."""
    return module in sys.modules and isinstance(item, getattr(sys.modules[module], name))
