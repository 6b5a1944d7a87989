"""Moving bodies in straight lines: where they first touch a face, and where they get to by sliding.

The core offsets each plane of the tree by the body's reach along its normal, and visits cells front to back.
The gap between a convex body and a triangle is a convex function of time, so Newton's method finds the impact
from the safe side. core/motion/tolerances.hpp has the tolerances.
"""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Bools, Floats, Indices
from planecut.errors import InputError
from planecut.motion.bodies import FRACTION, NORMAL, POSITION, STARTED_INSIDE, TRIANGLE, Bodies
from planecut.motion.shapes import Shape
from planecut.trees.bsp.tree import BSP


class Impact:
    """Where bodies first touch a face. For one body the attributes are a number or a vector.

    Attributes:
        fraction: of the move that is made; 1.0 only if it is free.
        position: where the centre stops. Start the next move from here.
        normal: of unit length, toward the body; zero if the move is free.
        face: the one that is touched, or -1.
        object: the number of the object that the face is part of, or -1.
        hit: whether a face is touched.
    """

    def __init__(self, tree: BSP, bodies: Bodies, starts: Floats, rows: Floats) -> None:
        # To keep the bodies' own copy of the tree would make the next edit copy the core.
        self._bodies, self._starts, self._table = replace(bodies, tree=tree), starts, bodies.tree.table
        self._in_face = rows[:, STARTED_INSIDE] > 0
        self.fraction: Floats = bodies.shaped(rows[:, FRACTION])
        self.position: Floats = bodies.shaped(rows[:, POSITION])
        self.normal: Floats = bodies.shaped(rows[:, NORMAL])
        self.face: Indices = bodies.shaped(self._table.faces_of(rows[:, TRIANGLE]))
        self.object: Indices = self._table.objects_of(self.face)
        self.hit: Bools = self.face >= 0

    @cached_property
    def started_inside(self) -> Bools:
        """Whether the body overlapped a face at the start, or was inside a solid. `push_out` frees it."""
        bodies = replace(self._bodies, tree=copy(self._bodies.tree))
        if bodies.tree.table is not self._table:
            raise InputError("the tree was edited after this sweep; read started_inside before editing")
        return bodies.shaped(self._in_face | bodies.are_buried(self._starts))

    def __getstate__(self) -> dict[str, Any]:
        """The answers, without the tree."""
        answers = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return answers | {"started_inside": self.started_inside}

    def __repr__(self) -> str:
        if np.ndim(self.fraction):
            return f"<Impact: {np.count_nonzero(self.hit):,} of {self.hit.size:,} moves blocked>"
        return f"<Impact: face {self.face} at {self.fraction:.6g}>" if self.hit else "<Impact: free>"


def sweep(
    tree: BSP,
    start: ArrayLike,
    end: ArrayLike,
    radius: Shape | ArrayLike = 0.0,
    *,
    shape: Shape | None = None,
    threads: int | None = None,
) -> Impact:
    """Move bodies until they touch a face, from either side. The arguments broadcast.

    A body that touches a face, or is in one, may move along it and away from it. A point that lies exactly on
    a face is in front of it.

    A body can cross the edges between coplanar faces, and pass down a corridor that it just fits. One that
    is in a face by no more than float32 rounding counts as resting on it.

    Args:
        tree: a `BSPTree`, in 2D or 3D.
        start, end: (..., d) positions of the centre.
        radius: of a sphere; 0 is a point.
        shape: instead, a `Sphere`, `Capsule` or `Box`. It may also stand in the place of `radius`.
        threads: by default, the tree's.
    """
    bodies, (starts, ends) = Bodies.placed(tree, body_of(radius, shape), threads, start=start, end=end)
    return Impact(tree, bodies, starts, bodies.sweep(starts, ends))


def slide(
    tree: BSP,
    start: ArrayLike,
    end: ArrayLike,
    radius: Shape | ArrayLike = 0.0,
    *,
    shape: Shape | None = None,
    threads: int | None = None,
) -> Floats:
    """The (..., d) positions that bodies reach when faces and creases deflect them, with no friction.

    At each contact, the rest of the move is projected on the planes that the body touches, so it never turns
    back. A body that starts partly in a face is first pushed off it, if there is room.

    `tree`, `start`, `end`, `radius`, `shape` and `threads` are those of `sweep`.
    """
    bodies, (starts, ends) = Bodies.placed(tree, body_of(radius, shape), threads, start=start, end=end)
    return bodies.shaped(bodies.slide(starts, ends))


def body_of(radius: Any, shape: Shape | None) -> Any:
    """The one of the two arguments that the caller gave."""
    if shape is None:
        return radius
    if not isinstance(shape, Shape):
        raise InputError(f"shape must be a Sphere, Capsule or Box, not {shape!r}")
    if not np.array_equal(radius, 0):
        raise InputError("give either a radius or a shape")
    return shape
