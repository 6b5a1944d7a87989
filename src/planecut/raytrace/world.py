"""A scene as rays meet it: triangles through an index, and exact shapes by solving."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut._core import tracing
from planecut._core.polygons import DOUBLE_ERROR, ROUNDING
from planecut.base.arrays import Bools, Floats, Ints, joined, run_starts
from planecut.geometry.precision import FLOOR, SLACK
from planecut.options.settings import Settings
from planecut.raster.copies import hidden_copies
from planecut.raytrace.crossings import Intersections
from planecut.raytrace.shader import SurfaceShader
from planecut.raytrace.solved import Solutions, SolvedShapes
from planecut.scene.camera import Camera
from planecut.scene.exact_shapes import ExactShape
from planecut.scene.interpolation import FieldLookup, interpolated
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.scene.sides import has_single_sided, is_back
from planecut.scene.smoothing import corner_normals
from planecut.trees.index import Index
from planecut.trees.rays import AllHits, Hits, Rays

# Of the distance to the target. A face this near holds the eye, so it is seen edge-on.
_AT_THE_EYE = 2.0**-36
_CONTENDING = 1 << 10  # In gaps along a ray: how far behind the nearest a coplanar face may be, at a slant.
_FIRST_RUN = 1024
_LAYERS_AT_ONCE = 1 << 17  # Crossings in memory, when rays are followed through every layer.


class Cast(NamedTuple):
    """Rays, their first triangles, and all their crossings of exact shapes."""

    origins: Floats
    directions: Floats
    cull: bool
    hits: Hits
    solutions: Solutions | None


class World:
    """Read-only once it is made, so threads share it."""

    def __init__(self, scene: Scene, camera: Camera, settings: Settings) -> None:
        self.camera, self.shader = camera, SurfaceShader(scene, camera, settings)
        solved = np.array(
            [
                isinstance(mesh, ExactShape) and mesh.needs_solving and mesh.scalars is None
                for mesh in scene.meshes
            ],
            bool,
        )
        self._solved, flat = None, scene
        self._has_single_sided = has_single_sided(scene)
        if solved.any():
            self._solved = SolvedShapes(scene, np.flatnonzero(solved).tolist())
            flat = Scene([mesh for mesh, skipped in zip(scene.meshes, solved, strict=True) if not skipped])
        self._flat, self._faces = flat, np.flatnonzero(~solved[scene.face_meshes])
        self._opaque_faces: Bools = self.shader.filters @ np.ones(3) == 0
        self._index, self._indexed = _index_of(flat, self._opaque_faces[self._faces], settings["threads"])
        self._index.threads = 1  # Each thread traces rays of its own.
        self._filters = self.shader.filters[self._faces[flat.triangle_faces[self._indexed]]]
        self._widest_gap = float((scene.face_precision @ (2, 1, 0)).max(initial=0))
        rounding = DOUBLE_ERROR * float(np.abs(camera.eye).sum())
        self._near = _AT_THE_EYE * math.dist(camera.eye, camera.target) + rounding
        self._gather_corners(settings["shading"])

    def _gather_corners(self, shading: str | None) -> None:
        """Contiguous, or each `take` would copy a whole array first."""
        flat = self._flat
        rounded = corner_normals(flat, shading)
        level = np.repeat(flat.face_normals, np.diff(flat.offsets), axis=0)
        self._is_smooth = bool(np.abs(rounded - level).max(initial=0) > 1e-6)
        self._corner_normals = np.ascontiguousarray(rounded if self._is_smooth else level)
        self._precision = np.ascontiguousarray(flat.triangle_precision)
        self._triangles = np.ascontiguousarray(flat.triangles)
        self._corners = np.ascontiguousarray(flat.triangle_corners)
        self._is_textured = any(mesh.material.texture is not None for mesh in flat.meshes)
        colors = joined((mesh.base_colors for mesh in flat.meshes), np.empty((0, 4)))
        self._face_colors = np.ascontiguousarray(colors)
        self._corner_colors = None
        if any(mesh.vertex_colors is not None for mesh in flat.meshes):
            self._corner_colors = np.concatenate([_corner_colors(mesh) for mesh in flat.meshes])
        self._fields = FieldLookup(flat)

    def cast(self, origins: Floats, directions: Floats, cull: bool) -> Cast:
        hits = self._index.cast(origins, directions, near=self._near, cull=cull)
        solutions = (
            None if self._solved is None else self._solved.solve(origins, directions, self._near, cull)
        )
        return Cast(origins, directions, cull, hits, solutions)

    def first(self, cast: Cast) -> Intersections:
        """At most one crossing for each ray, in no order."""
        found = self._nearest(cast)
        if not self._has_single_sided:
            return found
        passed = self._is_passed(found, cast)
        beyond = (layers.where(layers.leading) for layers in self.layers(cast, found.rays[passed]))
        return Intersections.joined([found.where(~passed), *beyond])

    def _is_passed(self, found: Intersections, cast: Cast) -> Bools:
        """Which crossings are with the backs of single-sided faces. Only shadow rays meet those."""
        behind = is_back(found.normals, cast.directions.take(found.rays, axis=0))
        return behind & (self.shader.value_at("single_sided", found) > 0)

    def _nearest(self, cast: Cast) -> Intersections:
        origins, directions, _, hits, solutions = cast
        if self._solved is None or solutions is None:
            rays = np.flatnonzero(hits.found)
            return self._on_triangles(hits, rays, rays)
        nearest = hits.t.copy()
        np.minimum.at(nearest, solutions.rays, solutions.t)
        nearest += _CONTENDING * (self._widest_gap + self._near)
        rays = np.flatnonzero(hits.found & (hits.t <= nearest))
        solved = self._solved.described(
            solutions.where(solutions.t <= nearest[solutions.rays]), origins, directions
        )
        found = Intersections.joined([self._on_triangles(hits, rays, rays), solved])
        alone = np.bincount(found.rays)[found.rays] == 1
        rivals = np.flatnonzero(~alone)
        rivals = rivals[found.take(rivals).order(directions)]
        alone[rivals[run_starts(found.rays[rivals])]] = True
        return found.where(alone)

    def are_alone(self, cast: Cast, found: Intersections) -> Bools:
        """Whether no other face can be flush with each of these first crossings."""
        return ~cast.hits.tied[found.rays] & (self._solved is None)

    def layers(self, cast: Cast, rays: Ints) -> Iterator[Intersections]:
        """Every crossing of these rays, some rays at a time."""
        origins, directions, cull, _, solutions = cast
        for some, hits in self._all_hits(origins, directions, rays, cull):
            found = self._on_triangles(hits, np.arange(len(hits.t)), some[hits.rays])
            if self._solved is not None and solutions is not None:
                wanted = np.zeros(len(origins), bool)
                wanted[some] = True
                solved = self._solved.described(solutions.where(wanted[solutions.rays]), origins, directions)
                found = Intersections.joined([found, solved])
                found = found.take(found.order(directions))
            yield found.where(~self._is_passed(found, cast)) if self._has_single_sided else found

    def _all_hits(
        self, origins: Floats, directions: Floats, rays: Ints, cull: bool
    ) -> Iterator[tuple[Ints, AllHits]]:
        """Runs of the rays, as long as their layers allow, and their crossings."""
        start, count = 0, _FIRST_RUN
        while start < len(rays):
            some = rays[start : start + count]
            hits = self._index.cast_all(origins[some], directions[some], near=self._near, cull=cull)
            yield some, hits
            start, count = start + count, min(8 * count, _LAYERS_AT_ONCE * count // (len(hits.t) + 1) + 1)

    def transmittance(self, origins: Floats, directions: Floats, far: Floats) -> Floats:
        """(n, 3): the part of the light that passes along each unit ray for its distance `far`, unbent."""
        passed = np.empty((len(origins), 3))
        self._index.core.transmit(Rays(origins, directions, self._near, far, False), self._filters, passed)
        varying = np.flatnonzero(np.isnan(passed[:, 0]))
        passed[varying] = 1

        def dim(found: Intersections) -> None:
            clear = self.shader.passing_at(found, origins, directions)
            np.multiply.at(passed, found.rays, np.where((found.t <= far[found.rays])[:, None], clear, 1))

        if self._solved is not None:
            solutions = self._solved.solve(origins, directions, self._near, cull=False)
            solid = self._opaque_faces[self._solved.faces_of(solutions)]
            passed[solutions.rays[solid & (solutions.t <= far[solutions.rays])]] = 0
            if not solid.all():
                dim(self._solved.described(solutions.where(~solid), origins, directions))
        for some, hits in self._all_hits(origins, directions, varying, False):
            dim(self._on_triangles(hits, np.arange(len(hits.t)), some[hits.rays]))
        return passed

    def _on_triangles(self, hits: Hits, rows: Ints, rays: Ints) -> Intersections:
        if not len(rows):
            return Intersections.none()
        flat, triangles, t = self._flat, self._indexed.take(hits.triangles.take(rows)), hits.t.take(rows)
        weights, faces = hits.barycentric.take(rows, axis=0), flat.triangle_faces.take(triangles)
        vectors = np.empty((4, len(rows), 3))
        tracing.describe(
            self._triangles, self._corners, self._corner_normals, self._is_smooth, triangles, weights, vectors
        )
        colors, uv = self._face_colors.take(faces, axis=0), np.zeros((len(rows), 2))
        if self._is_textured or self._corner_colors is not None or self._fields.scales:
            corners = self._corners.take(triangles, axis=0)
            if self._corner_colors is not None:
                colors = interpolated(self._corner_colors.take(corners, axis=0), weights)
            if self._is_textured:
                uv = interpolated(flat.corner_uv.take(corners, axis=0), weights)
            self._fields.paint(colors, faces, corners, weights)
        points, normals, smooth, bulges = vectors
        known = self._precision.take(triangles, axis=0)
        slack, floor = known[:, SLACK] + ROUNDING * t, known[:, FLOOR]
        return Intersections(
            rays, t, self._faces.take(faces), points, normals, smooth, bulges, uv, colors, slack, floor
        )


def _index_of(scene: Scene, opaque_faces: Bools, threads: int | None) -> tuple[Index, Ints]:
    """An index of the triangles that a ray may meet first, and their numbers in the scene."""
    hidden = hidden_copies(scene, opaque_faces[scene.triangle_faces])
    kept = np.delete(np.arange(len(scene.triangle_faces)), hidden)
    distinct = scene.mesh_of_triangles(kept) if len(hidden) else scene
    return Index(distinct, threads=threads), kept


def _corner_colors(mesh: Mesh) -> Floats:
    own = mesh.corner_colors
    return np.repeat(mesh.base_colors, np.diff(mesh.offsets), axis=0) if own is None else own
