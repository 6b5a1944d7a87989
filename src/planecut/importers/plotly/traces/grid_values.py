"""Values on a grid, from flat columns in any order."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.errors import InputError
from planecut.geometry.planar import CUBE

_CORNERS = CUBE[..., None]


class GridValues(NamedTuple):
    planes: list[Floats]
    """The rising coordinates along x, y and z."""
    values: Floats
    """(x, y, z, k)"""

    @classmethod
    def of(cls, rows: Floats, what: str) -> "GridValues":
        """From (n, 3 + k) rows: a point, and its values."""
        planes, numbers = zip(*(np.unique(column, return_inverse=True) for column in rows.T[:3]), strict=True)
        shape = [len(own) for own in planes]
        if np.isnan(rows[:, :3]).any() or np.prod(shape, dtype=float) > len(rows):
            counts = " x ".join(map(str, shape))
            raise InputError(
                f"{what}: x, y and z must fill a grid, but {len(rows):,} points lie on {counts} planes"
            )
        values = np.full((*shape, rows.shape[1] - 3), np.nan)
        values[numbers] = rows[:, 3:]
        return cls(list(planes), values)

    def at(self, points: Floats) -> Floats:
        """(n, k), trilinear. Beyond the grid they stay as at its edge."""
        positions = np.array(
            [np.interp(at, own, np.arange(len(own))) for at, own in zip(points.T, self.planes, strict=True)]
        )
        lows = positions.astype(np.int64)
        fractions = positions - lows
        x, y, z = np.minimum(lows + _CORNERS, lows + (fractions > 0)).swapaxes(0, 1)
        weights = np.where(_CORNERS, fractions, 1 - fractions).prod(axis=1)
        return np.asarray((self.values[x, y, z] * weights[..., None]).sum(axis=0))
