"""Where a scene file puts an object and its parts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from planecut.base.arrays import Floats
from planecut.readers.scene_file.tables import Reader, TomlTable
from planecut.scene.transforms import as_matrix, rotation, scaling, translation

STEPS = ("scale", "rotate", "translate", "matrix")
"""The keys of a transform, in the order in which they apply."""

_MATRICES: dict[str, Callable[[Any], Floats]] = {
    "scale": scaling,
    "translate": translation,
    "matrix": as_matrix,
}


def explosion_of(table: TomlTable) -> dict[str, Any]:
    """The arguments of `explode`, from an amount or a table."""
    if not isinstance(table.values["explode"], dict):
        return {"amount": table.number("explode")}
    own = table.table("explode")
    readers: dict[str, Reader] = {
        "amount": TomlTable.number,
        "along": TomlTable.direction,
        "moves": lambda own, key: {
            pattern: own.table(key).triple(pattern) for pattern in own.table(key).values
        },
        "trails": TomlTable.flag,
    }
    own.allow(*readers)
    return own.read(readers)


def transform_of(table: TomlTable) -> Floats:
    """The table's own steps, and then those in its list `transform`."""
    matrix = np.eye(4)
    for steps in [table, *table.tables("transform")]:
        if steps is not table:
            steps.allow(*STEPS)
        for key in STEPS:
            if key in steps:
                with np.errstate(all="ignore"):  # What overflows is refused when it is applied.
                    matrix = _step(steps, key) @ matrix
    return matrix


def _step(table: TomlTable, key: str) -> Floats:
    if key == "rotate" and isinstance(table.values[key], dict):
        turn = table.table(key)
        turn.allow("angle", "axis")
        turn.require("angle", "axis")
        angle, axis = turn.number("angle"), turn.direction("axis")
        with turn.blaming():
            return rotation(angle, axis)
    given = table.triple(key) if key in ("rotate", "translate") else table.numbers(key)
    with table.blaming(key):
        if key == "rotate":
            x, y, z = map(rotation, given, np.eye(3))
            return z @ y @ x
        return _MATRICES[key](given)
