"""Where a pixel's samples lie. All count alike, which is a box filter."""

import math
from functools import cache

import numpy as np

from planecut.base.arrays import Floats, frozen

DEFAULT_SAMPLES = 4
CENTRE = frozen(np.array([[0.5, 0.5]]))

_ROTATED_GRID = np.array([(1, 0), (3, 1), (0, 2), (2, 3)])


@cache
def sample_offsets(count: int, antialias: str | None = None) -> Floats:
    """(count, 2) offsets from a pixel's top-left corner, the same in every pixel.

    Each sample has a row and a column of its own, so a level or upright edge gets `count` shades. With
    "jitter" it lies anywhere in that cell, as when an accumulation buffer shifts the view between frames.
    """
    cells = _ROTATED_GRID if count == len(_ROTATED_GRID) else _widest_lattice(count)
    within = np.random.default_rng(count).random((count, 2)) if antialias == "jitter" else 0.5
    return frozen((cells + within) / count)


def _widest_lattice(count: int) -> Floats:
    """Of the lattices (i, i * step mod count), the one whose closest two points are farthest apart."""
    rows = np.arange(count)
    steps = np.array([step for step in range(1, count + 1) if math.gcd(step, count) == 1])
    columns = np.outer(steps, rows) % count
    gaps = np.hypot(np.minimum(rows, count - rows), np.minimum(columns, count - columns))
    best = gaps[:, 1:].min(axis=1, initial=count).argmax()
    return np.column_stack([columns[best], rows]).astype(np.float64)
