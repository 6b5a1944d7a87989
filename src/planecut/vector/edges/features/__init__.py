"""What a mesh approximates: its surfaces and their edges, its circles and cylinders, and its true size.

All is fitted to the mesh, so it follows any move, and an STL has it too. A mesh of a B-rep also says where
its faces end and what their normals are, which makes the fits sure.

    features = features_of(scene)
    holes = [cylinder for cylinder in features.cylinders if cylinder.is_hole and cylinder.sweep == 360]
    low, high = features.bounds()

A fold of 1 degree or more between large flats is an edge, as that of a shallow chamfer is. A pin and a hole
of one diameter are one cylinder.
"""

from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Bools, Floats, Indices, Ints, groups_of, normalized
from planecut.scene.scene import Scene
from planecut.vector.edges.features.cylinders import Walls, walls_of
from planecut.vector.edges.features.extents import reach_of, reach_of_rims
from planecut.vector.edges.features.fits import Fits, fits_of
from planecut.vector.edges.features.rims import Rims, rims_of
from planecut.vector.edges.features.surfaces import WIDEST_STEP, Surfaces
from planecut.vector.edges.folds import Folds

_CRACKED = 0.2  # Of a solid's edges.


class Circle(NamedTuple):
    """An edge that is a circle or an arc of one."""

    centre: Floats
    axis: Floats
    radius: float
    start: Floats
    """The unit vector from the centre to where it begins."""
    sweep: float
    """In degrees, counter-clockwise about the axis: just 360 for a whole circle."""
    part: int
    """A place in `scene.part_names`."""


class Cylinder(NamedTuple):
    """A surface that is a cylinder or part of one, however many CAD faces it has."""

    ends: Floats
    """(2, 3): how far it reaches along its axis."""
    radius: float
    sweep: float
    """The degrees that it goes round by: just 360 for a hole or a pin, and 90 for a usual fillet."""
    is_hole: bool
    """Whether its faces look toward the axis."""
    part: int
    faces: Ints
    """Their numbers in the scene."""

    @property
    def axis(self) -> Floats:
        return normalized(self.ends[1] - self.ends[0])


class Features:
    """Of one scene. Each is found when first asked for."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._reaches: dict[bytes, float] = {}

    @cached_property
    def folds(self) -> Folds:
        return Folds(self.scene)

    @cached_property
    def surfaces(self) -> Surfaces:
        return Surfaces(self.scene, self.folds)

    @cached_property
    def walls(self) -> Walls:
        """The cylinders as arrays."""
        return walls_of(self.surfaces)

    @cached_property
    def rims(self) -> Rims:
        """The circles and ellipses as arrays."""
        return rims_of(self.surfaces, self.walls.regions if self.surfaces.has_cad else self.surfaces.regions)

    @cached_property
    def fits(self) -> Fits:
        return fits_of(self.walls)

    @cached_property
    def are_sheets(self) -> Bools:
        """For each face, whether its mesh is open, by more than the cracks around a face that was mended."""
        meshes, folds = self.scene.face_meshes, self.folds
        owners, count = meshes[folds.faces[:, 0]], len(self.scene.meshes)
        rims, edges = (
            np.bincount(owners, some, count) for some in (folds.is_boundary, self.surfaces.is_edge)
        )
        return (rims > _CRACKED * edges)[meshes]

    def conics_between(self, faces: Indices, points: Floats) -> Ints:
        """The conic that runs between each of (n, 2) faces and past each point, or -1."""
        rims = self.rims
        chosen = np.flatnonzero(rims.of_folds >= 0)
        if not len(chosen):
            return np.full(len(faces), -1)
        known, wanted = (
            np.sort(pairs).astype(np.int64) @ (1 << 32, 1) for pairs in (self.folds.faces[chosen], faces)
        )
        order = np.argsort(known)
        indices = order[np.searchsorted(known[order], wanted).clip(max=len(known) - 1)]
        numbers = rims.of_folds[chosen[indices]]
        is_near = rims.conics.take(numbers).misses(points) <= 2 * rims.sags[numbers]
        return np.where((known[indices] == wanted) & is_near, numbers, -1)

    @cached_property
    def circles(self) -> list[Circle]:
        found, folds, rims = [], self.folds, self.rims
        for number, own in groups_of(rims.of_folds):
            if number < 0 or not rims.are_circles[number]:
                continue
            conic = rims.conics.take(np.array([number]))
            ends = folds.vertices[folds.ends[own]].reshape(-1, 3)
            first, sweep = _span(np.angle(conic.phases_of(ends)))
            centre, u, v = (column[0] for column in conic)
            start = normalized(u * np.cos(first) + v * np.sin(first))
            part = int(self.scene.face_parts[folds.faces[own[0], 0]])
            is_closed = len(np.unique(folds.ends[own])) <= len(own)
            axis, radius = normalized(np.cross(u, v)), float(np.linalg.norm(u))
            found.append(Circle(centre, axis, radius, start, 360 if is_closed else sweep, part))
        return found

    @cached_property
    def cylinders(self) -> list[Cylinder]:
        found, scene, walls = [], self.scene, self.walls
        for number, own in groups_of(walls.of_faces[scene.triangle_faces]):
            if number < 0:
                continue
            conic = walls.sections.take(np.array([number]))
            phases = conic.phases_of(scene.vertices[scene.triangle_vertices[own]].reshape(-1, 3))
            sweep = _span(np.angle(phases))[1]
            step = np.abs(np.angle(phases.reshape(-1, 3) / np.roll(phases.reshape(-1, 3), 1, axis=1))).max()
            is_closed = 360 - sweep <= min(np.degrees(step) * 1.001, WIDEST_STEP)
            faces = np.unique(scene.triangle_faces[own]).astype(np.int64)
            ends = conic.centres + walls.reaches[number, :, None] * walls.axes[number]
            if walls.are_holes[number] and sweep > 90 and number in self._oblique_walls:
                for end, way in zip(ends, np.outer([-1, 1], walls.axes[number]), strict=True):
                    end += way * max(reach_of_rims(self.surfaces, self.rims, faces, way) - end @ way, 0)
            radius, part = float(walls.radii[number]), int(scene.face_parts[faces[0]])
            is_hole = bool(walls.are_holes[number])
            found.append(Cylinder(ends, radius, 360 if is_closed else sweep, is_hole, part, faces))
        return found

    @cached_property
    def _oblique_walls(self) -> set[int]:
        """The cylinders of B-reps that end in other curves than circles, as a hole in a shaft does."""
        folds, rims = self.folds, self.rims
        is_ellipse = ~np.append(rims.are_circles, True)[rims.of_folds]
        is_spline = np.isin(folds.ends, rims.bends[:, 1]).any(axis=1)
        return set(
            self.walls.of_faces[folds.faces[(is_ellipse | is_spline) & self.surfaces.is_cad]].ravel().tolist()
        )

    def bounds(self, axes: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1))) -> Floats:
        """(2, k): the least and greatest heights of the true surfaces along (k, 3) unit vectors.

        Lines and points have no part in them. Without faces they are zero.
        """
        ways = np.asarray(axes, np.float64).reshape(-1, 3)
        if not self.scene.face_count:
            return np.zeros((2, len(ways)))
        reach = [[self._reach(side * way + 0.0) for way in ways] for side in (-1, 1)]
        bounds: Floats = np.array(reach) * [[-1], [1]] + 0.0
        return bounds

    def _reach(self, way: Floats) -> float:
        if (key := way.tobytes()) not in self._reaches:
            self._reaches[key] = reach_of(self.surfaces, self.rims, way)
        return self._reaches[key]


_kept: WeakKeyDictionary[Scene, Features] = WeakKeyDictionary()


def features_of(scene: Scene) -> Features:
    """The same object for as long as the scene lives."""
    if scene not in _kept:
        twin = object.__new__(Scene)  # It shares what the scene has derived, without keeping it alive.
        twin.__dict__ = vars(scene)
        _kept[scene] = Features(twin)
    return _kept[scene]


def _span(angles: Floats) -> tuple[float, float]:
    """The first angle, in radians, and the degrees of the shortest arc that holds them all."""
    angles = np.sort(angles)
    gaps = np.diff(angles, prepend=angles[-1] - 2 * np.pi)
    return float(angles[gaps.argmax()]), 360 - float(np.degrees(gaps.max()))
