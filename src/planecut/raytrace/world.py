"""A scene as rays meet it: triangles through an index, and exact shapes by solving."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from planecut._core.polygons import DOUBLE_ERROR, ROUNDING
from planecut.base.arrays import Bools, Floats, Ints, dots, joined, normalized, run_starts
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
from planecut.trees.rays import AllHits, Hits

# Of the distance to the target. A face this near holds the eye, so it is seen edge-on.
_AT_THE_EYE = 2.0**-36
_CONTENDING = 1 << 10  # In gaps along a ray: how far behind the nearest a coplanar face may be, at a slant.
_GRAZING = 1e-30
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
        self.camera, self.shader = camera, SurfaceShader(scene, camera, settings["texture_filter"])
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
        self._opaque_faces = self.shader.opacities == 1
        self._has_only_opaque_triangles = self._opaque_faces[self._faces].all()
        self._index, self._indexed = _index_of(flat, self._opaque_faces[self._faces], settings["threads"])
        self._index.threads = 1  # Each thread traces rays of its own.
        self._widest_gap = float((scene.face_precision @ (2, 1, 0)).max(initial=0))
        rounding = DOUBLE_ERROR * float(np.abs(camera.eye).sum())
        self._near = _AT_THE_EYE * math.dist(camera.eye, camera.target) + rounding
        self._gather_corners(settings["shading"])

    def _gather_corners(self, shading: str | None) -> None:
        flat = self._flat
        self._corner_normals = corner_normals(flat, shading)
        level = np.repeat(flat.face_normals, np.diff(flat.offsets), axis=0)
        self._is_smooth = not np.allclose(self._corner_normals, level, rtol=0, atol=1e-6)
        self._is_textured = any(mesh.material.texture is not None for mesh in flat.meshes)
        self._face_colors = joined((mesh.base_colors for mesh in flat.meshes), np.empty((0, 4)))
        self._corner_colors = None
        if any(mesh.vertex_colors is not None for mesh in flat.meshes):
            self._corner_colors = np.concatenate([_corner_colors(mesh) for mesh in flat.meshes])
        self._fields = FieldLookup(flat)
        a, b, c = flat.triangles.swapaxes(0, 1)
        self._normals = normalized(np.cross(b - a, c - a))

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
        if self._solved is not None or not len(found.t):
            return np.zeros(len(found.t), bool)
        ways = cast.directions.take(found.rays, axis=0)
        gaps = 2 * (self._widest_gap + found.slack) / np.maximum(np.abs(dots(found.normals, ways)), _GRAZING)
        near, far = np.maximum(found.t - gaps, self._near), found.t + gaps
        hits = self._index.cast_all(
            cast.origins.take(found.rays, axis=0), ways, near=near, far=far, cull=cast.cull
        )
        alone: Bools = np.bincount(hits.rays, minlength=len(ways)) == 1
        return alone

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
        blocked = self._index.blocked(origins, directions, near=self._near, far=far)
        passed = np.ones((len(origins), 3))

        def dim(found: Intersections) -> None:
            clear = self.shader.passing_at(found)
            np.multiply.at(passed, found.rays, np.where((found.t <= far[found.rays])[:, None], clear, 1))

        if self._solved is not None:
            solutions = self._solved.solve(origins, directions, self._near, cull=False)
            solid = self._opaque_faces[self._solved.faces_of(solutions)]
            passed[solutions.rays[solid & (solutions.t <= far[solutions.rays])]] = 0
            if not solid.all():
                dim(self._solved.described(solutions.where(~solid), origins, directions))
        if self._has_only_opaque_triangles:
            return passed * ~blocked[:, None]
        for some, hits in self._all_hits(
            origins, directions, np.flatnonzero(blocked & passed.any(axis=1)), False
        ):
            rays, faces = some[hits.rays], self._flat.triangle_faces[self._indexed[hits.triangles]]
            opacities = np.where(hits.t <= far[rays], self.shader.opacities[self._faces[faces]], 0)
            varying = np.flatnonzero(np.isnan(opacities))
            opacities[varying] = 0
            clear = np.ones(len(origins))
            np.multiply.at(clear, rays, 1 - opacities)
            passed *= clear[:, None]
            dim(self._on_triangles(hits, varying, rays[varying]))
        return passed

    def _on_triangles(self, hits: Hits, rows: Ints, rays: Ints) -> Intersections:
        if not len(rows):
            return Intersections.none()
        flat, triangles = self._flat, self._indexed[hits.triangles[rows]]
        weights = hits.barycentric.take(rows, axis=0)
        faces, corners = flat.triangle_faces[triangles], flat.triangle_corners.take(triangles, axis=0)

        blend = partial(interpolated, weights=weights)
        known = flat.triangle_precision.take(triangles, axis=0)
        positions = flat.triangles.take(triangles, axis=0)
        points = blend(positions)
        smooth, bulges = flat.face_normals.take(faces, axis=0), np.zeros_like(points)
        if self._is_smooth:
            # Hanika, "Hacking the Shadow Terminator" (2021): lift the point onto each corner's tangent plane.
            normals = self._corner_normals.take(corners, axis=0)
            heights = np.einsum("nki,nki->nk", positions - points[:, None], normals)
            smooth, bulges = normalized(blend(normals)), np.einsum("nk,nki->ni", weights * heights, normals)
        colors = self._face_colors.take(faces, axis=0)
        if self._corner_colors is not None:
            colors = blend(self._corner_colors.take(corners, axis=0))
        self._fields.paint(colors, faces, corners, weights)
        return Intersections(
            rays,
            hits.t[rows],
            self._faces[faces],
            points,
            self._normals.take(triangles, axis=0),
            smooth,
            bulges,
            blend(flat.corner_uv.take(corners, axis=0)) if self._is_textured else np.zeros((len(rows), 2)),
            colors,
            known[:, SLACK] + ROUNDING * hits.t[rows],
            known[:, FLOOR],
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
