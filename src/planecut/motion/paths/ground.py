"""Paths on foot: along the ground, up and down stairs, and through doors."""

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut._core import walking
from planecut.base.arrays import Floats, as_positive, as_vector, frozen, normalized
from planecut.errors import LimitError
from planecut.motion.bodies import POSITION, Bodies
from planecut.motion.crowd import CENTRE, GROUND, Crowd
from planecut.motion.gait import USUAL_HEIGHT, USUAL_RADIUS, USUAL_SLOPE, USUAL_STEP, Gait
from planecut.motion.paths.planner import Path
from planecut.motion.shapes import UprightPrism
from planecut.trees.bsp.objects import ObjectTable
from planecut.trees.bsp.tree import BSP

_SPACING = 1.4  # In radii. A cell's diagonal is then less than the walker is wide, so no wall is within one.
_NODE_COST = 8  # A node takes as much memory as this many portals.


class GroundPlanner(Gait):
    """Finds paths that a `Walker` with the same arguments can follow, without jumping or falling.

    It keeps what it has learned of the ground for the next path, until the tree is edited.

    So a path may differ a little with those that were asked for before it. A* searches a lattice, and each
    link is tried by walking it, so a door needs only a few percent to spare.

    Args:
        tree, radius, height, step, slope, up: as for `Walker`.
        spacing: of the lattice that is searched: by default 1.4 radii. A finer one finds narrower ledges.
    """

    def __init__(
        self,
        tree: BSP,
        radius: float = USUAL_RADIUS,
        height: float = USUAL_HEIGHT,
        *,
        step: float = USUAL_STEP,
        slope: float = USUAL_SLOPE,
        up: ArrayLike | None = None,
        spacing: float | None = None,
    ) -> None:
        super().__init__(tree, radius, height, step, slope, None, up)
        self.height = float(height)
        self.spacing = _SPACING * self.radius if spacing is None else as_positive(spacing, "spacing")
        self._known: tuple[tuple[ObjectTable, float, float, float, float], walking.GroundMap] | None = None

    def path(self, start: ArrayLike, goal: ArrayLike) -> Path | None:
        """The way of the feet, or None if there is none.

        Args:
            start, goal: each is put on the ground that lies within a height below it.
        """
        feet = np.array([as_vector(start, "start"), as_vector(goal, "goal")])
        with self.tree.lock, self.tree.lease() as core:
            if (ends := self._standing(feet)) is None:
                return None
            state = self.tree.table, self.height, self.spacing, self.step, self.slope
            if self._known is None or self._known[0] != state:
                self._known = state, walking.GroundMap(self, self.height, self.spacing)
            most = limits.MAX_PATH_PORTALS // _NODE_COST
            centres = self._known[1].path(core, ends, most)
            if centres is None:
                self._known = None
                raise LimitError(
                    f"the search covers more than {most:,} places (planecut.limits.MAX_PATH_PORTALS);"
                    " check the radius, or give a wider spacing"
                )
        if not len(centres):
            return None
        return Path(frozen(_bends(centres, self.radius * 2.0**-20) - self.up * self.height / 2))

    def _standing(self, feet: Floats) -> Floats | None:
        """The centres of walkers at these places, if both have room nearby and ground below."""
        shape, lift = UprightPrism(self.radius, self.height, self.up), self.up * self.height / 2
        bodies, (centres,) = Bodies.placed(self.tree, shape, 1, position=feet + lift)
        # On a stair or a ramp, a sole is higher than the ground under its middle.
        raised = centres + self.up * max(self.step, self.radius * np.tan(self._radians))
        free = bodies.push_off_faces(centres)
        free = np.where(np.isnan(free), bodies.push_off_faces(raised), free)
        if np.isnan(free).any():
            return None
        crowd = Crowd(self, np.full(2, self.height), 1)
        crowd.rows[:, CENTRE] = bodies.sweep(free, free - 2 * lift)[:, POSITION]
        crowd.walk(0, 0)
        return np.ascontiguousarray(crowd.rows[:, CENTRE]) if (crowd.rows[:, GROUND] >= 0).all() else None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_known": None}

    def __repr__(self) -> str:
        return f"<GroundPlanner: radius {self.radius:g}, height {self.height:g}>"


def _bends(points: Floats, rounding: float) -> Floats:
    """The ends, and the points at which the line turns."""
    points = points[np.append(np.linalg.norm(np.diff(points, axis=0), axis=1) > rounding, True)]
    ways = normalized(np.diff(points, axis=0))
    turns = np.linalg.norm(np.diff(ways, axis=0), axis=1) > 2.0**-20
    bends: Floats = points[[0, *(np.flatnonzero(turns) + 1), -1]]
    return bends
