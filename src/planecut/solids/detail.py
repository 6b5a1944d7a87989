"""Levels of detail: a solid's surface in fewer triangles."""

from typing import Any

import numpy as np

from planecut.base.arrays import Floats, as_positive, as_whole
from planecut.scene.camera import Camera
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.solids.manifolds import Surface, library, meshes_of, nearest_sources, solids_among
from planecut.trees.index import Index

_HALVINGS = 14
_ON_SIDES = np.array([[2, 0, 0], [0, 2, 0], [0, 0, 2], [1, 1, 0], [0, 1, 1], [1, 0, 1], [2 / 3] * 3]) / 2


def level_of_detail(scene: Scene, detail: int | Camera, pixels: float) -> Scene:
    """See `BSPTree.level_of_detail`."""
    pixels = as_positive(pixels, "pixels")
    if not isinstance(detail, Camera):
        as_whole(detail, "a number of triangles", 4)
    solids = solids_among(scene, np.arange(len(scene.triangles)), "the model")
    owned = [np.unique(Surface.of(solid).sources) for solid in solids]
    solids, size = [_bare(solid) for solid in solids], float(np.ptp(scene.bounds, axis=0).max())

    def simplified(tolerance: float) -> list[Any]:
        return [solid.simplify(tolerance) for solid in solids]

    if isinstance(detail, Camera):
        error = tolerance = min(pixels * _pixel_size(scene, detail), size / 4)
        # The library's tolerance is only local, so the distance is measured.
        for _ in range(_HALVINGS):
            if _distance(scene, best := simplified(tolerance)) <= error:
                break
            tolerance *= 0.6
        else:
            return scene
    else:
        if len(scene.triangles) <= detail:
            return scene
        low, high = size * 1e-7, size
        best = simplified(high)
        for _ in range(_HALVINGS):
            tried = simplified(middle := (low * high) ** 0.5)
            if sum(solid.num_tri() for solid in tried) <= detail:
                best, high = tried, middle
            else:
                low = middle
    if sum(solid.num_tri() for solid in best) >= len(scene.triangles):
        return scene
    named = scene.with_objects(item.named(name) for name, item in scene.named_objects())
    surfaces = [(Surface.of(solid).corners, own) for solid, own in zip(best, owned, strict=True)]
    return scene.with_objects(
        mesh
        for corners, own in surfaces
        if len(corners)
        for mesh in meshes_of(named, Surface(corners, nearest_sources(scene, own, corners)))
    )


def _bare(solid: Any) -> Any:
    """Without face ids, whose borders would be kept."""
    mesh = solid.to_mesh64()
    return library().Manifold(
        library().Mesh64(np.array(mesh.vert_properties), np.array(mesh.tri_verts, np.uint64))
    )


def _pixel_size(scene: Scene, camera: Camera) -> float:
    """At the nearest vertex. Perspective stretches a length by the secant of its angle from the axis."""
    if camera.is_orthographic:
        return 1 / camera.focal_length
    offsets = scene.used_vertices - camera.eye
    depths = np.maximum(offsets @ camera.axes[2], 0)
    distances = np.maximum(np.linalg.norm(offsets, axis=1), np.finfo(float).tiny)
    return float((depths**2 / distances).min()) / camera.focal_length


def _distance(scene: Scene, solids: list[Any]) -> float:
    """The farthest that a corner, a side's middle or a centre of either surface is from the other."""

    def farthest(triangles: Floats, other: Scene | Mesh) -> float:
        return float(Index(other).closest(_ON_SIDES @ triangles).distances.max(initial=0))

    corners = np.concatenate([Surface.of(solid).corners for solid in solids])
    coarse = Mesh(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3))
    return max(farthest(corners, scene), farthest(scene.triangles, coarse))
