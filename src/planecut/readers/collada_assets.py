"""COLLADA's units and up axes. Any element may state its own, which then hold for all that it contains.

All are converted to the file's, and a file whose unit is none of the known ones to metres.
"""

import math
from xml.etree.ElementTree import Element

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.units import UNITS
from planecut.errors import ReadError
from planecut.readers.markup import numbers_of
from planecut.readers.nodes import affine

# Right, up, and toward the viewer.
_AXES = {
    "X_UP": np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]),
    "Y_UP": np.eye(3),
    "Z_UP": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
}


class Assets:
    """The scene has the file's up, and its unit if that is one of `UNITS`. Otherwise it is in metres."""

    def __init__(self, root: Element) -> None:
        metres, up = _stated(root, 1.0, "Y_UP")
        known = [name for name, mm in UNITS.items() if math.isclose(mm, metres * 1000, rel_tol=1e-5)]
        self.unit, self.up = known[0] if known else "m", _AXES[up][1]
        self._own = (metres if known else 1.0, up)
        self._conventions: dict[Element, tuple[float, str]] = {}
        pending = [(root, metres, up)]
        while pending:
            element, metres, up = pending.pop()
            self._conventions[element] = _stated(element, metres, up)
            if element.tag not in ("geometry", "controller"):
                pending += [(child, *self._conventions[element]) for child in element if len(child)]

    def frame_of(self, element: Element) -> Floats | None:
        """The matrix from an element's coordinates to the scene's, if they differ."""
        metres, up = self._conventions.get(element, self._own)
        if (metres, up) == self._own:
            return None
        linear = _AXES[self._own[1]].T @ _AXES[up] * (metres / self._own[0])
        return affine(np.column_stack([linear, np.zeros(3)]))

    def converted(self, element: Element, matrix: Floats) -> Floats:
        """An element's transform, in the scene's coordinates."""
        if (frame := self.frame_of(element)) is None:
            return matrix
        converted: Floats = frame @ matrix @ np.linalg.inv(frame)
        return converted


def _stated(element: Element, metres: float, up: str) -> tuple[float, str]:
    if (asset := element.find("asset")) is None:
        return metres, up
    if (unit := asset.find("unit")) is not None:
        metres = float(numbers_of(unit, "meter", 1)[0]) if "meter" in unit.attrib else 1.0
        if metres < 1e-30:
            raise ReadError(f"line {unit.get('@line')}: the unit must be a positive number of metres")
    if (up := asset.findtext("up_axis", "").strip().upper() or up) not in _AXES:
        raise ReadError(
            f"line {asset.get('@line')}: unknown up_axis {up[:60]!r}: choose from {', '.join(_AXES)}"
        )
    return metres, up
