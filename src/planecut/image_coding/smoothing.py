"""The decoder's filter, which softens the cells' edges as much as the original's were soft.

It splits the picture into three octaves of detail and adds some of each back, more or less of it where cells
are narrow. The encoder finds the weights by least squares, so a picture with hard edges keeps them.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float32]
"""(height, width)"""

_RADII = (1, 2, 4)
_WEIGHT_UNITS = 64
_WIDE = 8  # A cell this many radii wide counts as wide.

WEIGHT_COUNT = 2 * len(_RADII)
NO_WEIGHTS = (0,) * WEIGHT_COUNT
REACH = sum(_RADII)
"""How far away a pixel can affect another."""


def smoothed(plane: Plane, widths: Plane, weights: tuple[int, ...]) -> Plane:
    """`widths` has, for each pixel, how wide its cell is."""
    if not any(weights):
        return plane
    result = plane.copy()
    for weight, detail in zip(weights, _details(plane, widths), strict=True):
        result += np.float32(weight / _WEIGHT_UNITS) * detail
    return result


def best_weights(pairs: Iterator[tuple[Plane, Plane]], widths: Plane) -> tuple[int, ...]:
    """From each channel as it is painted and as it should be."""
    gram, target = np.zeros((WEIGHT_COUNT, WEIGHT_COUNT)), np.zeros(WEIGHT_COUNT)
    for plane, original in pairs:
        details = np.stack([detail.ravel() for detail in _details(plane, widths)], dtype=np.float64)
        gram += details @ details.T
        target += details @ (original - plane).ravel()
    # The ridge keeps two alike details from taking large, opposite weights, which would round badly.
    exact = np.linalg.solve(gram + np.diag(np.diag(gram) / 1000 + 1), target)
    weights = np.clip(np.rint(exact * _WEIGHT_UNITS), -128, 127)
    rounded = weights / _WEIGHT_UNITS
    return tuple(map(int, weights)) if rounded @ (2 * target - gram @ rounded) > 0 else NO_WEIGHTS


def _details(plane: Plane, widths: Plane) -> Iterator[Plane]:
    for radius in _RADII:
        blurred = _blurred(plane, radius)
        detail = blurred - plane
        yield detail
        yield detail * np.minimum(widths / np.float32(_WIDE * radius), np.float32(1))
        plane = blurred


def _blurred(plane: Plane, radius: int) -> Plane:
    """By 1 2 1 in both directions, with the taps `radius` apart."""
    padded = np.pad(plane, radius, mode="edge")
    rows = padded[2 * radius :] + padded[: -2 * radius] + 2 * padded[radius:-radius]
    total: Plane = rows[:, 2 * radius :] + rows[:, : -2 * radius] + 2 * rows[:, radius:-radius]
    return total / np.float32(16)
