"""A query's bodies and positions: checked, broadcast together, and laid out as the core takes them."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut._core import motion
from planecut.base.arrays import Bools, Floats, Indices, Ints, Scalar
from planecut.base.jobs import thread_count
from planecut.errors import InputError
from planecut.motion.shapes import Shape, as_shape, common_shape
from planecut.trees.bsp.solid_objects import sides_of_solids
from planecut.trees.bsp.space import as_rows, lifted, spread
from planecut.trees.bsp.tree import BSP

# The columns of the core's rows.
FRACTION, POSITION, NORMAL, TRIANGLE, STARTED_INSIDE = 0, slice(1, 4), slice(4, 7), 7, 8
GAP, GAP_NORMAL, GAP_TRIANGLE = 0, slice(1, 4), 4


@dataclass(frozen=True)
class Bodies:
    """Bodies in a tree. Points are (n, 3), also in 2D.

    Attributes:
        arms, radii: (m, k, 3) and (m,), where m is 1 if all n bodies are alike.
        shape: that of the caller's array of bodies.
    """

    tree: BSP
    arms: Floats
    radii: Floats
    threads: int
    shape: tuple[int, ...] = ()

    @classmethod
    def placed(
        cls, tree: BSP, body: Shape | ArrayLike, threads: int | None, **positions: ArrayLike
    ) -> tuple["Bodies", list[Floats]]:
        """The bodies, and each named array of positions with a row for each of them.

        They are in the tree as it now stands, whatever another thread does to it meanwhile.
        """
        check_tree(tree)
        tree = copy(tree)
        form = as_shape(body)
        arms = lifted(
            form.arms(tree.dimensions, tree.table.setting.up if tree.dimensions == 3 else np.eye(2)[1])
        )
        rows = {what: as_rows(values, what, tree.dimensions) for what, values in positions.items()}
        shapes = {what: own for what, (_, own) in rows.items()}
        shape = common_shape(**shapes, radius=form.radius.shape, shape=arms.shape[:-2])
        kinds = shape if form.radius.ndim or arms.ndim > 2 else ()
        bodies = cls(
            tree,
            spread(arms, kinds, arms.shape[-2:]),
            spread(form.radius, kinds, ()),
            thread_count(tree.threads if threads is None else threads),
            shape,
        )
        return bodies, [spread(points.reshape(*own, 3), shape, (3,)) for points, own in rows.values()]

    @classmethod
    def spheres(cls, tree: BSP, radius: float, threads: int) -> "Bodies":
        return cls(tree, np.empty((1, 0, 3)), np.array([radius]), threads)

    def take(self, chosen: Ints) -> "Bodies":
        if len(self.radii) == 1:
            return self
        return replace(self, arms=self.arms[chosen], radii=self.radii[chosen])

    def _ask(self, query: Callable[..., Floats], *arguments: object) -> Floats:
        with self.tree.lease() as core:
            return query(core, self.arms, self.radii, *arguments, self.threads)

    def sweep(self, starts: Floats, ends: Floats) -> Floats:
        return self._ask(motion.sweep, _rows(starts), _rows(ends))

    def passes(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each move from a free place is free."""
        return self.sweep(starts, ends)[:, TRIANGLE] < 0

    def slide(self, starts: Floats, ends: Floats) -> Floats:
        return self._ask(motion.slide, _rows(starts), _rows(ends))

    def push_off_faces(self, centres: Floats) -> Floats:
        """NaN where there is no room."""
        return self._ask(motion.push_out, _rows(centres))

    def deepest(self, centres: Floats, *, strict: bool = False) -> Floats:
        """The triangle that each body is deepest in. Unless `strict`, a float32 rounding deep is resting."""
        return self._ask(motion.deepest, _rows(centres), strict)

    def fits(self, centres: Floats) -> Bools:
        """Whether each body is in no face."""
        return self.deepest(centres, strict=True)[:, GAP_TRIANGLE] < 0

    def gaps(self, centres: Floats, triangles: Indices) -> Floats:
        return self._ask(motion.gaps, _rows(centres), triangles)

    def are_buried(self, centres: Floats) -> Bools:
        """Whether each centre is inside a solid."""
        return sides_of_solids(self.tree, centres[:, : self.tree.dimensions]) < 0

    def shaped(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """One value or vector a body, in the caller's shape and dimensions. A single value is a scalar."""
        if values.ndim == 1:
            return values.reshape(self.shape)[()]
        return values[:, : self.tree.dimensions].reshape(*self.shape, self.tree.dimensions)


def check_tree(tree: object) -> None:
    if not isinstance(tree, BSP):
        raise InputError(f"bodies move through a BSPTree, not a {type(tree).__name__}: build one from it")


def _rows(points: Floats) -> Floats:
    return np.ascontiguousarray(lifted(points))
