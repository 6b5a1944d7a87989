"""Colour scales as the rasteriser reads them: the steps of all in one array."""

import numpy as np

from planecut.base.arrays import Floats, joined
from planecut.scene.color_scale import ColorScale

NO_STEPS = (0, 0)

_VAST = 1e30  # The shader interpolates in float32.


class StepTables:
    """Gathers scales, each once."""

    def __init__(self) -> None:
        self._tables: list[Floats] = []
        self._entries: dict[ColorScale, tuple[int, int]] = {}
        self._count = 0

    def add(self, scale: ColorScale, values: Floats) -> tuple[tuple[int, int], Floats]:
        """Its first step and count of steps; and the values as the corner colours that those map."""
        if scale not in self._entries:
            # NaN is a value far below all others, with a step of its own.
            starts = np.append([-4 * _VAST, -2 * _VAST], _narrowed(scale, scale.steps.thresholds))
            table = np.column_stack([starts, np.vstack([scale.missing_color, scale.steps.colors])])
            self._tables.append(table)
            self._entries[scale], self._count = (self._count, len(table)), self._count + len(table)
        corners = np.zeros((len(values), 4))
        corners[:, 0] = np.nan_to_num(_narrowed(scale, values), nan=-3 * _VAST)
        return self._entries[scale], corners

    def rows(self) -> Floats:
        """(n, 5): the value at which each step begins, and its RGBA."""
        return np.ascontiguousarray(joined(self._tables, np.empty((0, 5))))


def _narrowed(scale: ColorScale, values: Floats) -> Floats:
    """By a linear map that leaves float32 its digits within the range."""
    low, high = scale.boundaries[[0, -1]]
    origin, unit = (0, np.sqrt(low) * np.sqrt(high)) if scale.log_scale else (low, high - low)
    with np.errstate(over="ignore"):
        narrowed: Floats = np.clip((values - origin) / unit, -_VAST, _VAST)
    return narrowed
