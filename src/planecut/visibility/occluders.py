"""Faces as they hide lines and dots: exactly, or as the smooth surface that they stand for."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from planecut.base.arrays import Bools, Floats, Indices, Ints
from planecut.geometry.precision import SLACK
from planecut.geometry.projection import depths_of, divisors_of
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.sides import has_single_sided, turned_away
from planecut.visibility.bulges import Bulges
from planecut.visibility.kernel import HIDDEN, Faces, Spans, Visibility

_bulges: WeakKeyDictionary[Scene, Bulges] = WeakKeyDictionary()


class TriangleFaces(NamedTuple):
    """The kernel's `Faces`, where there is no scene."""

    vertices: Floats
    triangle_vertices: Indices
    triangle_precision: Floats
    triangle_faces: Indices
    face_count: int


class Curvature(NamedTuple):
    """Of each face, in one view."""

    recesses: Floats
    """How much deeper the smooth surface may be."""
    are_curved: Bools


class Occluders:
    """Each `Visibility` is made when it is first asked for.

    Args:
        curvature: called once at most.
    """

    def __init__(
        self,
        faces: Faces,
        camera: Camera,
        opacities: Floats,
        curvature: Callable[[], Curvature],
        *,
        cull: bool = False,
        threads: int | None = None,
    ) -> None:
        self.camera, self._faces, self._opacities = camera, faces, opacities
        self._estimate, self._cull, self._threads = curvature, cull, threads

    @classmethod
    def of(
        cls,
        scene: Scene,
        camera: Camera,
        opacities: Floats,
        cull: bool = False,
        threads: int | None = None,
        posed: Floats | None = None,
    ) -> "Occluders":
        """A scene's faces. `posed` are its vertices, if some have moved."""

        def bulges() -> Bulges:
            if posed is None and scene not in _bulges:
                _bulges[scene] = Bulges.of(scene.vertices[scene.corners], scene.topology)
            return _bulges[scene] if posed is None else Bulges.of(posed[scene.corners], scene.topology)

        def curvature() -> Curvature:
            if not scene.face_count:
                return Curvature(np.empty(0), np.empty(0, bool))
            own = bulges()
            return Curvature(own.recesses(sight_lines(camera, own.centres)), own.are_curved)

        if posed is None and has_single_sided(scene):
            opacities = opacities * ~turned_away(scene, camera)
        precision, is_cad = scene.triangle_precision, [mesh.cad_faces is not None for mesh in scene.meshes]
        if any(is_cad) and len(is_cad) > 1 and ((opacities > 0) & (opacities < 1)).any():
            # A bolt and its hole are one surface, but their facets would cross in stripes that glass shows.
            is_loose = np.array(is_cad)[scene.face_meshes] & (opacities < 1)
            sags = 2 * bulges().heights.max(axis=1) * is_loose  # The other may be opaque.
            precision = precision + np.outer(sags[scene.triangle_faces], np.arange(3) == SLACK)
        vertices = scene.vertices if posed is None else posed
        faces = TriangleFaces(
            vertices, scene.triangle_vertices, precision, scene.triangle_faces, scene.face_count
        )
        return cls(faces, camera, opacities, curvature, cull=cull, threads=threads)

    @cached_property
    def curvature(self) -> Curvature:
        return self._estimate()

    @cached_property
    def visibility(self) -> Visibility:
        """Exact."""
        return self._visibility_of(self._faces, self._opacities)

    @cached_property
    def smooth_visibility(self) -> Visibility:
        """For what lies on them: the faces of curved meshes stand as far back as the smooth surface may."""
        faces, recesses = self._faces, self.curvature.recesses
        if not recesses.any():
            return self.visibility
        shifts = recesses[faces.triangle_faces]
        moving, triangles = np.flatnonzero(shifts), faces.triangle_vertices.copy()
        corners = faces.vertices[triangles[moving]]
        corners += sight_lines(self.camera, corners) * shifts[moving, None, None]
        triangles[moving] = len(faces.vertices) + np.arange(3 * len(moving)).reshape(-1, 3)
        vertices = np.concatenate([faces.vertices, corners.reshape(-1, 3)])
        moved = TriangleFaces(
            vertices, triangles, faces.triangle_precision, faces.triangle_faces, faces.face_count
        )
        return self._visibility_of(moved, self._opacities)

    @cached_property
    def flat_visibility(self) -> Visibility:
        """Of the faces that are just what they show. Nothing is ever let through those."""
        return self._visibility_of(self._faces, self._opacities * ~self.curvature.are_curved)

    def flat_faces_between(self, points: Floats, risen: Floats) -> Bools:
        """Whether flat faces hide each point, or lie between it and a nearer one on its line of sight."""
        layers = layers_in(self.flat_visibility, points)
        between: Bools = (layers == HIDDEN) | (layers != layers_in(self.flat_visibility, risen))
        return between

    def _visibility_of(self, faces: Faces, opacities: Floats) -> Visibility:
        return Visibility(faces, self.camera, opacities=opacities, cull=self._cull, threads=self._threads)


def solid_opacities(scene: Scene) -> Floats:
    """For where translucent faces count as opaque. Wholly clear ones still hide nothing."""
    return np.ceil(scene.face_colors[:, 3])


def sight_lines(camera: Camera, points: Floats) -> Floats:
    """Directions that advance depth by 1, and keep a point's place in the picture. Zero behind the eye."""
    if camera.is_orthographic:
        return np.broadcast_to(camera.axes[2], points.shape)
    depths = depths_of(camera, points)[..., None]
    return (points - camera.eye) / np.where(depths > 0, depths, np.inf)


def nearer(camera: Camera, points: Floats, distances: Floats | float) -> Floats:
    """The points brought toward the eye, but at most half of the way; or away, by a negative distance."""
    shifts = np.minimum(distances, np.maximum(depths_of(camera, points), 0) / 2)
    return points - sight_lines(camera, points) * shifts[..., None]


def picture_lengths(camera: Camera, points: Floats) -> Floats:
    """The length in the world, at each point, that is as long as the picture."""
    return np.maximum(divisors_of(camera, points), 1e-300) * (max(camera.size) / camera.focal_length)


def layers_in(visibility: Visibility, points: Floats) -> Indices:
    """Of (..., 3) points."""
    return visibility.layers_of(points.reshape(-1, 3)).reshape(points.shape[:-1])


def world_ends(spans: Spans, probes: Floats, chosen: Ints) -> Floats:
    """(n, 2, 3): of the chosen spans of these segments."""
    starts, ends = probes[spans.segments[chosen]].transpose(1, 0, 2)
    world: Floats = starts[:, None] + spans.intervals[chosen, :, None] * (ends - starts)[:, None]
    return world
