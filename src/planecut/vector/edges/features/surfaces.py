"""Where a mesh's smooth surfaces end, and where the true surface lies over a facet."""

from functools import cached_property

import numpy as np

from planecut.base.arrays import (
    Bools,
    Floats,
    Ints,
    dots,
    maxima_by,
    normalized,
    owners_of,
    steps_of,
    sums_by,
)
from planecut.geometry.precision import CONTACT
from planecut.geometry.topology import components
from planecut.options.lines import CREASE
from planecut.scene.scene import Scene
from planecut.vector.edges.folds import Folds

WIDEST_STEP = CREASE - 0.01
"""Degrees from one facet of a curve to the next. A twelve-sided rod is just that."""

FLAT = 0.06
"""Degrees: a smaller fold may come of coordinates with six digits."""

_TANGENT = np.cos(np.radians(0.5))
_SHALLOWEST = 1  # Degrees.
_LARGE = 5e-4  # Of the square of its mesh's diagonal.
_DWARFS = 3  # A flat has this many times the area of a facet beside it.
_MOST_BENDS = 64  # Of one facet, that are looked at.
_ALONGSIDE = np.cos(np.radians(35))


class Surfaces:
    """A scene's faces, grouped into the surfaces that they approximate.

    Attributes:
        is_cad: for each fold, whether it lies on a mesh of a B-rep.
    """

    def __init__(self, scene: Scene, folds: Folds) -> None:
        self.scene, self.folds = scene, folds
        self.has_cad = any(mesh.cad_faces is not None for mesh in scene.meshes)
        self.is_cad: Bools = np.zeros(len(folds.ends), bool)
        if self.has_cad:
            self.is_cad = scene.cad_faces[folds.faces].min(axis=1) >= 0

    @cached_property
    def is_edge(self) -> Bools:
        """For each fold, whether a surface ends there."""
        is_edge: Bools = self._is_sharp | self.is_shallow_edge
        if self.has_cad:
            first, second = self.scene.cad_faces[self.folds.faces].T
            is_edge = np.where(self.is_cad, (first != second) | self.folds.is_boundary, is_edge)
        return is_edge

    @cached_property
    def regions(self) -> Ints:
        """For each face, the first face of its surface."""
        return components(self.scene.face_count, self.folds.faces[~self.is_edge])

    @cached_property
    def facets(self) -> Ints:
        """For each face, the first of those that lie in one plane with it."""
        folds = self.folds
        return components(self.scene.face_count, folds.faces[folds.is_inner | (folds.angles < FLAT)])

    @cached_property
    def facet_areas(self) -> Floats:
        return sums_by(
            self.facets[self.scene.triangle_faces], self.folds.triangle_areas, self.scene.face_count
        )

    @cached_property
    def contacts(self) -> Floats:
        """For each face, how far its corners may be from where they were meant to be."""
        return self.folds.face_precision[:, CONTACT]

    def ways_of(self, chosen: Ints) -> Floats:
        """Unit vectors along these folds."""
        return normalized(np.subtract(*self.folds.vertices[self.folds.ends[chosen].T]))

    def corners_along(self, chosen: Ints) -> Ints:
        """(n, 2, 2): for each end of these folds, the nearest corner of each wing."""
        scene, folds = self.scene, self.folds
        corners = scene.triangle_corners[folds.wings[chosen]]
        ends = folds.vertices[folds.ends[chosen]]
        gaps = scene.vertices[scene.corners[corners]][:, None] - ends[:, :, None, None]
        return np.take_along_axis(corners[:, None], dots(gaps, gaps).argmin(axis=3)[..., None], 3)[..., 0]

    def are_tangent(self, chosen: Ints) -> Bools:
        """Whether the CAD faces run into each other smoothly along these folds."""
        normals = self.scene.corner_normals[self.corners_along(chosen)]
        cosines = (
            dots(normals[:, :, 0], normals[:, :, 1]) * np.where(self.folds.agree[chosen], 1, -1)[:, None]
        )
        found: Bools = (cosines >= _TANGENT).all(axis=1)
        return found

    @cached_property
    def _is_sharp(self) -> Bools:
        folds = self.folds
        is_steep = (folds.angles >= WIDEST_STEP) & ~folds.is_inner
        return is_steep | folds.is_boundary | folds.is_branch | folds.joins_parts

    @cached_property
    def is_shallow_edge(self) -> Bools:
        """The gentle folds of plain meshes that lie between large flats, as those of a shallow chamfer do.

        A facet is a step of a curve, and no flat, if it bends again alongside, and does not dwarf what it
        bends into.
        """
        scene, folds = self.scene, self.folds
        found = np.zeros(len(folds.ends), bool)
        bends = np.flatnonzero(~self._is_sharp & ~self.is_cad & ~folds.is_inner & (folds.angles >= FLAT))
        if not len(bends):
            return found
        count, pairs = scene.face_count, self.facets[folds.faces[bends]]
        areas = self.facet_areas
        diagonals = [np.ptp(mesh.vertices, axis=0) if mesh.face_count else [0] * 3 for mesh in scene.meshes]
        is_large = areas >= _LARGE * np.square(diagonals).sum(axis=1)[scene.face_meshes]
        if not is_large.any():
            return found
        dwarfs = areas >= _DWARFS * maxima_by(pairs.ravel(), areas[pairs[:, ::-1]].ravel(), count)
        # A triangle is flat whatever it samples, and so is a quadrilateral with gentle bends all round.
        is_polygon = np.bincount(self.facets[scene.triangle_faces], minlength=count) > 1
        is_walled = np.bincount(self.facets[folds.faces[self._is_sharp]].ravel(), minlength=count) > 0
        facets = self.facets[owners_of(scene.offsets)]
        points = scene.vertices[scene.corners]
        warps = np.abs(dots(points - points[scene.offsets[facets]], scene.face_normals[facets]))
        is_level = maxima_by(facets, warps, count) <= np.radians(FLAT) * np.sqrt(areas)
        is_flat = is_large & is_level & (dwarfs | (is_polygon & is_walled))
        is_shown = is_flat[pairs].all(axis=1) | (is_flat & dwarfs)[pairs].any(axis=1)
        rows = np.flatnonzero(is_shown & (folds.angles[bends] >= _SHALLOWEST) & (pairs[:, 0] != pairs[:, 1]))

        # Each of those, against each bend of its facets.
        sides = np.flatnonzero(~dwarfs[pairs.ravel()])
        sides = sides[np.argsort(pairs.ravel()[sides], kind="stable")]
        firsts, lasts = (np.searchsorted(pairs.ravel()[sides], pairs[rows].ravel() + i) for i in (0, 1))
        owners, steps = steps_of(np.minimum(lasts - firsts, _MOST_BENDS))
        own, others = rows[owners // 2], sides[firsts[owners] + steps] // 2
        is_other = pairs[own].sum(axis=1) != pairs[others].sum(axis=1)
        is_alongside = np.abs(dots(self.ways_of(bends[own]), self.ways_of(bends[others]))) >= _ALONGSIDE
        found[bends[rows]] = True
        found[bends[own[is_other & is_alongside]]] = False
        # An edge ends at other edges.
        while found.any():
            degrees = np.bincount(folds.ends[found | self._is_sharp].ravel(), minlength=len(folds.vertices))
            chosen = np.flatnonzero(found)
            runs = components(
                len(degrees), folds.ends[chosen[(degrees[folds.ends[chosen]] <= 2).all(axis=1)]]
            )
            is_loose = np.isin(runs[folds.ends[chosen]], runs[degrees == 1]).any(axis=1)
            if not is_loose.any():
                break
            found[chosen[is_loose]] = False
        return found


def lifted(corners: Floats, normals: Floats, weights: Floats) -> Floats:
    """(n, 3): the points of the true surface over a blend of (n, k, 3) corners, which have these normals.

    This is Phong tessellation, scaled so that it is exact for spheres and cylinders.
    """
    points, blend = (np.einsum("nk,nki->ni", weights, rows) for rows in (corners, normals))
    heights = (weights * dots(corners - points[:, None], normals)).sum(axis=1)
    found: Floats = points + (heights / (1 + np.sqrt(dots(blend, blend))))[:, None] * normalized(blend)
    return found
