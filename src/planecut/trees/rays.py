"""Batches of rays as the core takes them, and the hits that it gives back."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arguments import as_flag
from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    as_floats,
    as_points,
    as_vectors,
    normalized,
    owners_of,
)
from planecut.errors import InputError
from planecut.scene.scene import Scene


class Rays:
    """Arguments that broadcast together, flattened. What all rays share is kept once.

    The core checks the coordinates as it reads them: a pass of NumPy would cost a tenth of the casting.
    """

    def __init__(
        self, origins: ArrayLike, directions: ArrayLike, near: ArrayLike, far: ArrayLike, cull: bool
    ) -> None:
        starts, ways = as_vectors(origins, "origins", 3), as_vectors(directions, "directions", 3)
        least, most = as_floats(near, "near"), as_floats(far, "far")
        if not ((least >= 0) & (least < np.inf)).all():
            raise InputError("near must be finite, and 0 or more")
        if not (most >= 0).all():
            raise InputError("far must be 0 or more")
        try:
            self.shape = np.broadcast_shapes(starts.shape[:-1], ways.shape[:-1], least.shape, most.shape)
        except ValueError:
            raise InputError(
                f"origins {starts.shape}, directions {ways.shape}, near {least.shape} and far {most.shape}"
                " do not describe one set of rays"
            ) from None
        self.count = math.prod(self.shape)
        self.origins, self.directions = self._flat(starts, 3), self._flat(ways, 3)
        self.near, self.far = self._flat(least), self._flat(most)
        self.cull = as_flag(cull, "cull")
        self.largest_coordinate = limits.MAX_COORDINATE

    def _flat(self, values: Floats, *width: int) -> Floats:
        if values.size != math.prod(width) and values.shape != (*self.shape, *width):
            values = np.broadcast_to(values, (*self.shape, *width))
        return np.ascontiguousarray(values).reshape(-1, *width)

    def fault(self) -> InputError | None:
        """Why the core refuses these rays, if it does."""
        try:
            as_points(self.origins, "origins")
            lengths = np.abs(as_points(self.directions, "directions")).max(axis=1)
        except InputError as error:
            return error
        too_short = lengths * self.largest_coordinate < 1
        if not too_short.any():
            return None
        row = int(np.argmax(too_short))
        cause = f"is shorter than {1 / self.largest_coordinate:g}" if lengths[row] else "is zero"
        return InputError(f"directions[{row}] {cause}")


def as_reach(value: float, what: str) -> float:
    """A distance past which nothing is sought. It may be infinite."""
    reach = as_floats(value, what)
    if reach.ndim or not reach >= 0:
        raise InputError(f"{what} must be a number, 0 or more, not {value!r}")
    return float(reach)


class OnTriangles:
    """Points on a scene's surface.

    Attributes:
        triangles: each one's row in `scene.triangles`, or -1 for none.
    """

    def __init__(self, scene: Scene, triangles: Indices) -> None:
        self._scene, self.triangles = scene, triangles

    @cached_property
    def faces(self) -> Indices:
        """Each one's face, or -1 for none."""
        if len(self._scene.triangle_faces) == self._scene.face_count or not len(self._scene.triangle_faces):
            return self.triangles
        return np.where(self.found, self._scene.triangle_faces[self.triangles], -1)

    @property
    def found(self) -> Bools:
        """Whether there is a point on the surface for each."""
        return self.triangles >= 0

    @cached_property
    def normals(self) -> Floats:
        """(..., 3): each triangle's unit normal by the right-hand rule, or NaN for none."""
        a, b, c = self._corners()
        return self._spread(normalized(np.cross(b - a, c - a)))

    def _corners(self) -> Floats:
        """(3, k, 3): the corners of the triangles that were found."""
        return self._scene.vertices[self._scene.triangle_vertices[self.triangles[self.found]].T]

    def _spread(self, rows: Floats) -> Floats:
        spread = np.full((*self.triangles.shape, 3), np.nan)
        spread[self.found] = rows
        return spread


class Hits(OnTriangles):
    """Where rays meet the surface. Each array has the shape of the rays.

    Attributes:
        t: the hit is at `origin + t * direction`; inf on a miss.
        triangles: each one's row in `scene.triangles`, or -1 on a miss.
        tied: from `Index.cast`, whether the ray meets another face there, to within their rounding.
        nodes_visited, triangles_tested: the work that `Index.cast` did for all the rays together.
    """

    tied: Bools
    nodes_visited = triangles_tested = 0

    def __init__(self, scene: Scene, t: Floats, triangles: Indices, weights: Floats) -> None:
        super().__init__(scene, triangles)
        self.t, self._weights = t, weights

    @cached_property
    def barycentric(self) -> Floats:
        """(..., 3): the weights of the triangle's corners, or NaN on a miss."""
        second, third = self._weights[..., 0], self._weights[..., 1]
        return np.stack([1 - second - third, second, third], axis=-1)

    @cached_property
    def points(self) -> Floats:
        """(..., 3), or NaN on a miss. They lie on the triangle to its own rounding, however long the ray."""
        (a, b, c), weights = self._corners(), self._weights[self.found]
        return self._spread(a + (b - a) * weights[:, :1] + (c - a) * weights[:, 1:])

    def __repr__(self) -> str:
        return f"<Hits: {np.count_nonzero(self.found):,} of {self.t.size:,} rays>"


class AllHits(Hits):
    """Every hit, in flat arrays: by ray, and then front to back.

    Attributes:
        offsets: the hits of ray i, counted in C order, are `offsets[i]:offsets[i + 1]`.
        counts: how many each ray has, in the shape of the rays.
    """

    def __init__(self, scene: Scene, rows: Floats, offsets: Ints, shape: tuple[int, ...]) -> None:
        super().__init__(scene, rows[:, 0], rows[:, 1].astype(np.int32), rows[:, 2:])
        self.offsets = offsets
        self.counts = np.diff(offsets).reshape(shape)

    @cached_property
    def rays(self) -> Ints:
        """Each hit's ray."""
        return owners_of(self.offsets)

    def __repr__(self) -> str:
        return f"<AllHits: {len(self.t):,} on {self.counts.size:,} rays>"


class ClosestPoints(OnTriangles):
    """The surface's nearest point to each of some points.

    Attributes:
        points: (..., 3), or NaN where there is none within reach.
        distances: to them, or inf.
        triangles: each one's row in `scene.triangles`, or -1.
    """

    def __init__(self, scene: Scene, points: Floats, distances: Floats, triangles: Indices) -> None:
        super().__init__(scene, triangles)
        self.points, self.distances = points, distances

    def __repr__(self) -> str:
        return f"<ClosestPoints: {np.count_nonzero(self.found):,} of {self.distances.size:,} points>"
