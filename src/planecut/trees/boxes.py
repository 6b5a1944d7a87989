"""Which of many boxes each ray meets."""

import numpy as np

from planecut import limits
from planecut._core.index import bvh
from planecut.base.arrays import Floats, Indices, Ints, owners_of
from planecut.trees.rays import Rays


class BoxIndex:
    """A tree over the upright box round each of (n, k, 3) sets of points. It works on one thread."""

    def __init__(self, points: Floats) -> None:
        # A triangle along a box's diagonal has that box.
        corners = np.stack([points.min(axis=1), points.max(axis=1)], axis=1).reshape(-1, 3)
        diagonals = 2 * np.arange(len(points))[:, None] + (0, 1, 1)
        self._tree = bvh(corners, diagonals.astype(np.int32), np.zeros((len(points), 3)), None, 1)

    def pairs(self, origins: Floats, directions: Floats) -> tuple[Ints, Indices]:
        """Rays, ascending, and the boxes that they meet or miss by a rounding."""
        rays = Rays(origins, directions, 0, np.inf, cull=False)
        boxes, offsets = self._tree.boxes_met(rays, limits.MAX_RESULTS, 1)
        return owners_of(offsets), boxes
