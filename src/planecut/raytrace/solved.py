"""The shapes whose crossings are solved for: quadrics, Bézier patches and infinite planes.

A tree over boxes round them, their cages, pairs each ray with the few that it may hit, so a thousand
spheres cost little more than one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    dots,
    joined,
    normalized,
    offsets_of,
    owners_of,
    run_starts,
)
from planecut.geometry.precision import FLOOR, SLACK
from planecut.raytrace.crossings import Intersections, rows_joined, rows_taken
from planecut.scene import shapes
from planecut.scene.exact_shapes import ExactShape, Plane, Quadric, QuadricSet
from planecut.scene.exact_shapes_bezier import BezierPatch
from planecut.scene.scene import Scene
from planecut.trees.boxes import BoxIndex

_CUBE = shapes.box(2).vertices
_CLEARANCE = 1e-3  # Of a cage, in its own sizes, so that rounding cannot let a ray by.
_SAME = 1e-7  # Crossings this close, in sizes of a patch, are one: a silhouette's converge no closer.
_ROUNDING = 2.0**-40  # Of a solved point, beside the ray's length.


class Solutions(NamedTuple):
    """Crossings in no order, before the work of describing them."""

    rays: Ints
    shapes: Ints
    t: Floats
    normals: Floats
    uv: Floats
    faces: Ints  # These three as in `SurfacePoints`.

    def where(self, kept: Bools) -> "Solutions":
        rows = np.flatnonzero(kept)
        return self if len(rows) == len(kept) else rows_taken(self, rows)


_NO_NUMBERS = np.empty(0, np.int64)
_NO_SOLUTIONS = Solutions(
    _NO_NUMBERS, _NO_NUMBERS, np.empty(0), np.empty((0, 3)), np.empty((0, 2)), _NO_NUMBERS
)


class SolvedShapes:
    """These meshes of a scene, by their places in `scene.meshes`. Each solid of a set counts as a shape."""

    def __init__(self, scene: Scene, indices: list[int]) -> None:
        meshes = [mesh for place in indices if isinstance(mesh := scene.meshes[place], ExactShape)]
        starts = offsets_of([len(mesh.frames) for mesh in meshes])
        owners = owners_of(starts)
        self.shapes = [meshes[owner] for owner in owners.tolist()]
        self._first_colors = offsets_of(np.array([mesh.faces_each for mesh in meshes])[owners])
        shifts = scene.mesh_offsets[indices] - self._first_colors[starts[:-1]]
        self._first_faces, self._precision = self._first_colors[:-1] + shifts[owners], scene.face_precision
        self._colors = np.concatenate([mesh.base_colors for mesh in meshes])
        frames = np.concatenate([mesh.frames for mesh in meshes])
        self._centres, self._inverses = frames[:, :3, 3], np.linalg.inv(frames[:, :3, :3])
        self._tiles = np.array([mesh.tiles for mesh in meshes])[owners]
        self._sizes = np.array([np.ptp(mesh.vertices, axis=0).max() for mesh in meshes])[owners]
        self._segments = np.array([getattr(mesh, "segments", 1) for mesh in meshes])[owners]
        self._planes = [number for number, shape in enumerate(self.shapes) if isinstance(shape, Plane)]
        # Quadrics of one class are solved together; each mesh of patches is a group of its own.
        leaders: dict[object, int] = {}
        keys = [getattr(mesh, "kind", number) for number, mesh in enumerate(meshes)]
        groups = [leaders.setdefault(*pair) for pair in zip(keys, starts, strict=False)]
        self._groups = np.array(groups)[owners]

        cages = [_cages_of(mesh) for mesh in meshes]
        self._first_cages = offsets_of((np.array([len(own) for own in cages]) // np.diff(starts))[owners])
        self._cage_shapes = owners_of(self._first_cages)
        self._cages = BoxIndex(joined(cages, np.empty((0, 8, 3))))

    def solve(self, origins: Floats, directions: Floats, near: float, cull: bool) -> Solutions:
        """Every crossing from t = near on."""
        with np.errstate(all="ignore"):  # A miss is a NaN.
            every = rows_joined(list(self._by_group(origins, directions)) or [_NO_SOLUTIONS])
        kept = every.t >= near
        if cull:
            kept &= dots(self._normals_of(every), directions[every.rays]) < 0
        return every.where(kept)

    def _by_group(self, origins: Floats, directions: Floats) -> Iterator[Solutions]:
        for number in self._planes:
            yield self._on_plane(origins, directions, number)
        rays, cages = self._cages.pairs(origins, directions)
        owners = self._cage_shapes[cages]
        groups = self._groups[owners]
        for leader in np.flatnonzero(np.bincount(groups)).tolist():
            rows, shape = np.flatnonzero(groups == leader), self.shapes[leader]
            if isinstance(shape, Quadric | QuadricSet):
                yield self._on_quadrics(origins, directions, shape.kind, rays[rows], owners[rows])
            elif isinstance(shape, BezierPatch):
                yield self._on_patches(origins, directions, shape, rays[rows], cages[rows])

    def _local(self, origins: Floats, directions: Floats, numbers: Ints) -> tuple[Floats, Floats]:
        starts, inverses = origins - self._centres.take(numbers, axis=0), self._inverses.take(numbers, axis=0)
        product = "...ij,...j->...i"
        return np.einsum(product, inverses, starts), np.einsum(product, inverses, directions)

    def _on_plane(self, origins: Floats, directions: Floats, number: int) -> Solutions:
        inverse, starts = self._inverses[number], origins - self._centres[number]
        t = -np.einsum("ni,i->n", starts, inverse[2]) / np.einsum("ni,i->n", directions, inverse[2])
        rays = np.flatnonzero((t >= 0) & (t < np.inf))
        points = starts.take(rays, axis=0) + t[rays, None] * directions.take(rays, axis=0)
        uv = (np.einsum("ni,ji->nj", points, inverse[:2]) + 1) / 2
        upward = np.broadcast_to([0.0, 0, 1], points.shape)
        return Solutions(rays, np.full_like(rays, number), t[rays], upward, uv, np.zeros_like(rays))

    def _on_quadrics(
        self, origins: Floats, directions: Floats, kind: type[Quadric], rays: Ints, numbers: Ints
    ) -> Solutions:
        starts, ways = self._local(origins.take(rays, axis=0), directions.take(rays, axis=0), numbers)
        # From where the line passes the centre, since a distant start would cancel away the answer.
        skipped = -dots(starts, ways) / dots(ways, ways)
        starts += skipped[:, None] * ways
        t = kind.crossings(starts.T, ways.T)
        which, pairs = np.nonzero((t + skipped >= 0) & (t < np.inf))
        t, numbers = t[which, pairs], numbers[pairs]
        points = starts.take(pairs, axis=0) + t[:, None] * ways.take(pairs, axis=0)
        found = kind.surface_points(points, np.array(kind.PARTS)[which], self._segments[numbers])
        return Solutions(rays[pairs], numbers, t + skipped[pairs], *found)

    def _on_patches(
        self, origins: Floats, directions: Floats, shape: BezierPatch, rays: Ints, cages: Indices
    ) -> Solutions:
        number = self._cage_shapes[cages[0]]
        starts, ways = self._local(origins.take(rays, axis=0), directions.take(rays, axis=0), number)
        lines, t, found = shape.crossings(starts, ways, cages - self._first_cages[number])
        rays = rays[lines]
        order = np.lexsort((t, rays))
        order = order[t[order] >= 0]
        apart = np.diff(t[order], prepend=-np.inf) * np.linalg.norm(directions[rays[order]], axis=1)
        kept = order[run_starts(rays[order]) | (apart > _SAME * self._sizes[number])]
        return Solutions(rays[kept], np.full_like(kept, number), t[kept], *(column[kept] for column in found))

    def _normals_of(self, found: Solutions) -> Floats:
        return normalized(np.einsum("nj,nji->ni", found.normals, self._inverses.take(found.shapes, axis=0)))

    def faces_of(self, found: Solutions) -> Ints:
        return self._first_faces[found.shapes] + found.faces

    def described(self, found: Solutions, origins: Floats, directions: Floats) -> Intersections:
        travel = found.t[:, None] * directions.take(found.rays, axis=0)
        points, normals = origins.take(found.rays, axis=0) + travel, self._normals_of(found)
        faces = self.faces_of(found)
        return Intersections(
            rays=found.rays,
            t=found.t,
            faces=faces,
            points=points,
            normals=normals,
            smooth=normals,
            bulges=np.zeros_like(points),
            uv=found.uv * self._tiles.take(found.shapes, axis=0),
            colors=self._colors.take(self._first_colors[found.shapes] + found.faces, axis=0),
            slack=self._precision[faces, SLACK] + _ROUNDING * dots(np.abs(normals), np.abs(travel)),
            floor=self._precision[faces, FLOOR],
        )


def _cages_of(shape: ExactShape) -> Floats:
    """(k, 8, 3): the corners of boxes that hold the shape."""
    if isinstance(shape, Plane):
        return np.empty((0, 8, 3))
    centres, halves = shape.boxes() if isinstance(shape, BezierPatch) else (np.zeros((1, 3)), np.ones((1, 3)))
    own = centres[:, None] + (halves + _CLEARANCE * halves.max(axis=1)[:, None])[:, None] * _CUBE
    frames = shape.frames[:, None]
    corners: Floats = own @ frames[..., :3, :3].swapaxes(2, 3) + frames[..., None, :3, 3]
    return corners.reshape(-1, 8, 3)
