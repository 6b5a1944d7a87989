"""A lamp's light across large faces, in bands of one shade each.

On a plane, the cosine of the light's angle depends only on the distance from the lamp's foot. So the bands
are rings round the foot, drawn as regular polygons. They are the same for all faces in one plane, and a wall
looks the same however it is divided into faces.
"""

import math

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Bools, Floats, Ints, dots, normalized, steps_of
from planecut.scene.camera import Camera
from planecut.scene.lights import Light
from planecut.scene.shading import facing_frames
from planecut.vector.shadows.receivers import Receivers

Complexes = NDArray[np.complex128]

_BAND = 1 / 96  # Of full light. On white that is under 3 steps of 8-bit colour, which the eye barely finds.
_MOST_BANDS = 256  # For a lamp so strong that most of its bands are white anyway.
_THINNEST = 0.005  # In pixels. Toward a horizon bands crowd together, and the overlay would lose them.
_FLAT = math.cos(_BAND)  # A triangle that leans from its face by no more than this is off by under a band.
_SIDES = 48
_TURN = 2 * math.pi / _SIDES
_SLANT = (0.7548776662, 0.5698402910, 0.3247179572)  # No wall that people build faces this way.


class Falloff:
    """The bands of one lamp. A face over which it changes by less than a band is lit as at its centre."""

    def __init__(self, receivers: Receivers, lamp: Light) -> None:
        assert lamp.position is not None
        self._receivers, self._lamp, self._position = receivers, lamp, lamp.position
        self._count = math.ceil(min(lamp.intensity / _BAND, _MOST_BANDS))
        scene = receivers.scene
        triangles = np.flatnonzero(receivers.face_light(lamp))
        spokes, heights = self._from_foot(scene.triangles[triangles], triangles)
        nearest, farthest = _distances(spokes)
        brightest, dimmest = (self._levels(radii, heights[:, 0]) for radii in (nearest, farthest))

        self._is_banded = np.zeros(scene.face_count, bool)
        self._is_banded[scene.triangle_faces[triangles[brightest - dimmest > 1]]] = True
        # Bands follow the triangles' planes, and would show where a warped face is folded.
        seen = receivers.triangles
        faces = scene.triangle_faces[seen]
        self._is_banded[faces[np.abs(dots(receivers.normals[seen], scene.face_normals[faces])) < _FLAT]] = (
            False
        )
        kept = self._is_banded[scene.triangle_faces[triangles]]
        self._triangles, self._spokes, self._heights = triangles[kept], spokes[kept], heights[kept, 0]
        self._surrounds = nearest[kept] == 0
        # A polygon's corners reach past its circle, into faces that the circle misses.
        self._first = np.floor(dimmest[kept]).astype(np.int64) + 1
        self._last = np.floor(self._levels(nearest[kept] * math.cos(_TURN / 2), self._heights))

    def edges(self) -> tuple[Floats, Ints]:
        """(n, 2, 3) segments between bands, and the triangle that each may cross."""
        counts = np.minimum(self._last, self._count - 1).astype(np.int64) - self._first + 1
        owners, steps = steps_of(np.maximum(counts, 0))
        ring_levels = self._first[owners] + steps
        first_sides, side_counts = self._sides_within_reach()
        rings, steps = steps_of(side_counts[owners])
        owners, levels = owners[rings], ring_levels[rings].astype(np.float64)
        angles = _TURN * (((first_sides[owners] + steps)[:, None] + [0, 1]) % _SIDES)
        across, along, normals = (axis[owners] for axis in self._axes(self._triangles))
        heights = self._heights[owners, None, None]
        feet = self._position - normals * heights
        spokes = (np.cos(angles)[..., None] * across + np.sin(angles)[..., None] * along) * heights

        def sides_at(levels: Floats) -> Floats:
            slopes = np.sqrt((self._count / levels) ** 2 - 1) / math.cos(_TURN / 2)
            sides: Floats = feet + spokes * slopes[:, None, None]
            return sides

        edges = sides_at(levels)
        kept = ~_are_crowded(edges, sides_at(levels + 0.5)[:, 0], self._receivers.camera)
        return edges[kept], self._triangles[owners[kept]]

    def passing(self, points: Floats, triangles: Ints) -> Floats:
        """The light of the band that each point is in, over that at the centre of its triangle's face."""
        receivers, scene = self._receivers, self._receivers.scene
        fractions = np.ones(len(points))
        banded = np.flatnonzero(self._is_banded[scene.triangle_faces[triangles]])
        spokes, heights = self._from_foot(points[banded, None], triangles[banded])
        radii = np.abs(spokes) * np.cos(np.angle(spokes) % _TURN - _TURN / 2)
        bands = np.minimum(np.floor(self._levels(radii, heights)[:, 0]), self._count - 1)

        faces = scene.triangle_faces[triangles[banded]]
        centres, normals = facing_frames(scene, receivers.camera, faces, receivers.threads)
        cosines = dots(normals, self._lamp.toward(centres))
        fractions[banded] = (bands + 0.5) / self._count / np.where(cosines > 0, cosines, 1)
        return fractions

    def _levels(self, radii: Floats, heights: Floats) -> Floats:
        """The cosine in bands, at a distance from the foot."""
        return self._count * np.cos(np.arctan2(radii, heights))

    def _axes(self, triangles: Ints) -> tuple[Floats, Floats, Floats]:
        """Two unit vectors in each triangle's plane and its normal, each as (n, 1, 3)."""
        normals = self._receivers.normals[triangles, None]
        across = normalized(np.cross(normals, _SLANT))
        return across, np.cross(normals, across), normals

    def _from_foot(self, points: Floats, triangles: Ints) -> tuple[Complexes, Floats]:
        """(n, k, 3) points as complex numbers in their triangles' planes, and the lamp's height over each."""
        offsets = points - self._position
        across, along, normals = self._axes(triangles)
        return dots(offsets, across) + 1j * dots(offsets, along), -dots(offsets, normals)

    def _sides_within_reach(self) -> tuple[Ints, Ints]:
        """The first of a polygon's sides that lies in the direction of each triangle, and their count."""
        middles = self._spokes.mean(axis=1, keepdims=True)
        sides = np.floor((np.angle(middles) + np.angle(self._spokes * middles.conj())) / _TURN).astype(
            np.int64
        )
        return sides.min(axis=1), np.where(self._surrounds, _SIDES, np.ptp(sides, axis=1) + 1)


def _are_crowded(edges: Floats, middles: Floats, camera: Camera) -> Bools:
    """Whether the picture has no room between each edge and a point in the middle of the band beside it."""
    start, end, middle = (camera.project(points) for points in (edges[:, 0], edges[:, 1], middles))
    way, gap = (end - start).T, (middle - start).T
    with np.errstate(invalid="ignore", over="ignore"):
        is_thin = np.abs(way[0] * gap[1] - way[1] * gap[0]) < _THINNEST * np.hypot(way[0], way[1])
    crowded: Bools = is_thin & (np.minimum(start[:, 2], end[:, 2]) > 0)
    return crowded


def _distances(triangles: Complexes) -> tuple[Floats, Floats]:
    """From 0 to the nearest and the farthest point of each of (n, 3) triangles."""
    sides = np.roll(triangles, -1, axis=1) - triangles
    products = -triangles * sides.conj()
    lengths = np.abs(sides) ** 2
    along = np.clip(products.real / np.where(lengths > 0, lengths, 1), 0, 1)
    surrounds = (products.imag >= 0).all(axis=1) | (products.imag <= 0).all(axis=1)
    return np.where(surrounds, 0, np.abs(triangles + along * sides).min(axis=1)), np.abs(triangles).max(
        axis=1
    )
