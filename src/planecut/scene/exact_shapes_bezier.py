"""Bicubic Bézier patches. core/raster/patches.cpp finds where rays meet them."""

from functools import cached_property
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut._core import patches as core
from planecut.base.arrays import Floats, Ints, as_floats, as_points, as_whole, dots, frozen
from planecut.errors import InputError
from planecut.geometry.topology import quads_of
from planecut.scene.exact_shapes import ExactShape, ShapeOptions
from planecut.scene.exact_shapes_surfaces import SurfacePoints
from planecut.scene.mesh import Mesh

_HALVINGS = 3
_CELLS = 1 << _HALVINGS  # Along each side of a patch. Rays are paired with cells, which are nearly flat.
_FIRST_HALF = np.array([[8, 0, 0, 0], [4, 4, 0, 0], [2, 4, 2, 0], [1, 3, 3, 1]]) / 8  # By de Casteljau.


class BezierPatch(ExactShape):
    """One bicubic patch or many. A texture covers each once.

    u runs along a row of control points and v from row to row. The front is the side from which v lies
    counter-clockwise of u.

    Args:
        control_points: (4, 4, 3), or (n, 4, 4, 3).
        segments: the tessellation has so many by so many faces for each patch, row by row.
        options: as for `exact_shapes.Sphere`.
    """

    def __init__(
        self, control_points: ArrayLike, *, segments: int = 16, **options: Unpack[ShapeOptions]
    ) -> None:
        given = as_floats(control_points, "control_points")
        if given.shape[-3:] != (4, 4, 3) or given.ndim > 4 or not given.size:
            raise InputError(f"control_points must have shape (4, 4, 3) or (n, 4, 4, 3), not {given.shape}")
        self._control = as_points(given.reshape(-1, 3), "control_points").reshape(-1, 4, 4, 3)
        self._centre = self._control.mean(axis=(0, 1, 2))
        self.segments = as_whole(segments, "segments")
        limits.check_faces(len(self._control) * max(self.segments, _CELLS) ** 2)

        own, points = self.divided(self.segments)
        self._tessellate(own, 1, points.uv[own.corners], points.normals[own.corners], options)

    def divided(self, count: int) -> tuple[Mesh, SurfacePoints]:
        """A mesh in its own space, of `count` x `count` faces a patch.

        With it come the normal and uv of each vertex, and for each face the tessellation's face there.
        """
        steps = np.linspace(0, 1, count + 1)
        shape = len(self._control), len(steps), len(steps)
        patches, rows, columns = np.indices(shape, np.int64).reshape(3, -1)
        numbers = np.arange(len(patches)).reshape(shape)
        own = Mesh(self._lattice(steps), quads_of(numbers))
        points = self.surface_points(patches, np.column_stack([steps[columns], steps[rows]]))
        firsts = numbers[:, :-1, :-1].ravel()
        return own, points._replace(faces=self._faces_at(patches[firsts], points.uv[firsts] + 0.5 / count))

    @property
    def control_points(self) -> Floats:
        """(n, 4, 4, 3), in world space."""
        return frozen(self._control @ self.frame[:3, :3].T + self.frame[:3, 3])

    def _lattice(self, steps: Floats) -> Floats:
        """The points at these u and v. Patches that share an edge get the same bits along it."""
        ahead, behind = steps, steps[::-1]
        weights = [behind**3, 3 * ahead * behind**2, 3 * behind * ahead**2, ahead**3]
        points = self._control
        for _ in range(2):
            a, b, c, d = (points[:, :, None, i] * weights[i][:, None] for i in range(4))
            # Summed alike from either end, and exact on an edge that is drawn together into a point.
            same = (points == points[:, :, :1]).all(axis=2, keepdims=True)
            points = np.where(same, points[:, :, :1], (a + d) + (b + c)).swapaxes(1, 2)
        return points.reshape(-1, 3)

    def surface_points(self, patches: Ints, uv: Floats) -> SurfacePoints:
        """What is at (n, 2) parameters on these patches."""
        return SurfacePoints(core.normals(self._control, patches, uv), uv, self._faces_at(patches, uv))

    def _faces_at(self, patches: Ints, uv: Floats) -> Ints:
        columns, rows = np.clip(uv * self.segments, 0, self.segments - 1).astype(np.int64).T
        faces: Ints = (patches * self.segments + rows) * self.segments + columns
        return faces

    @cached_property
    def _cells(self) -> Floats:
        """(n * _CELLS**2, 4, 4, 3): the control points of each cell, from the shape's centre."""
        halves, cuts = np.stack([_FIRST_HALF, _FIRST_HALF[::-1, ::-1]]), np.eye(4)[None]
        for _ in range(_HALVINGS):
            cuts = (halves @ cuts[:, None]).reshape(-1, 4, 4)
        cells = np.einsum("rja,cib,nabx->nrcjix", cuts, cuts, self._control - self._centre, optimize=True)
        return np.ascontiguousarray(cells).reshape(-1, 4, 4, 3)

    def boxes(self) -> tuple[Floats, Floats]:
        """The (k, 3) centres and half sizes of a box round each cell, in the shape's own space."""
        low, high = self._cells.min(axis=(1, 2)), self._cells.max(axis=(1, 2))
        return self._centre + (low + high) / 2, (high - low) / 2

    def crossings(
        self, origins: Floats, directions: Floats, cells: Ints
    ) -> tuple[Ints, Floats, SurfacePoints]:
        """Where each of (n, 3) lines in the shape's own space crosses its cell.

        Returns each crossing's line, its t, and what is there. One may be listed more than once.
        """
        # From where the line passes the centre, since a distant start would cancel away the answer.
        starts = origins - self._centre
        skipped = -dots(starts, directions) / dots(directions, directions)
        found = core.crossings(self._cells, cells, starts + skipped[:, None] * directions, directions)
        lines = found[:, 0].astype(np.int64)
        patches, rows, columns = np.unravel_index(cells[lines], (len(self._control), _CELLS, _CELLS))
        uv = (found[:, 2:] + np.column_stack([columns, rows])) / _CELLS
        return lines, found[:, 1] + skipped[lines], self.surface_points(np.ascontiguousarray(patches), uv)
