"""What walkers and their paths share: the size of the body, and the ground that it can walk on."""

import math

from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_direction, as_positive
from planecut.errors import InputError
from planecut.motion.shapes import UprightPrism, as_size
from planecut.trees.bsp.tree import BSP

USUAL_RADIUS, USUAL_HEIGHT, USUAL_STEP, USUAL_SLOPE = 0.3, 1.8, 0.4, 50.0
"""A person's, in metres and degrees."""

_GRAVITY_PER_HEIGHT = 9.81 / USUAL_HEIGHT


class Gait:
    """See `Walker` for the arguments. The core reads the attributes."""

    def __init__(
        self,
        tree: BSP,
        radius: float,
        height: float,
        step: float,
        slope: float,
        gravity: float | None,
        up: ArrayLike | None,
    ) -> None:
        if not isinstance(tree, BSP) or tree.dimensions != 3:
            raise InputError("a walker needs the BSPTree of a 3D scene; in 2D, use slide")
        self.tree, self._up = tree, tree.table.setting.up if up is None else as_direction(up, "up")
        self._radius, height = as_positive(radius, "radius"), as_positive(height, "height")
        self.step, self.slope = as_size(step, "step"), as_size(slope, "slope")
        if self.slope >= 90:
            raise InputError(f"slope must be less than 90 degrees, not {slope}")
        self.gravity = _GRAVITY_PER_HEIGHT * height if gravity is None else as_size(gravity, "gravity")
        self._arms = UprightPrism(self.radius, 2, self.up).arms(3, self.up)

    @property
    def radius(self) -> float:
        """Of the cylinder. It has 16 sides, so its edges reach 2% farther."""
        return self._radius

    @property
    def up(self) -> Floats:
        """The unit direction against gravity."""
        return self._up

    @property
    def _radians(self) -> float:
        return math.radians(self.slope)
