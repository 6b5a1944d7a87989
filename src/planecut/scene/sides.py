"""Single-sided faces: one that is seen from behind is not drawn and hides nothing, but casts its shadow."""

import numpy as np

from planecut.base.arrays import Bools, Floats, dots
from planecut.geometry.projection import view_vectors
from planecut.scene.camera import Camera
from planecut.scene.group import face_values
from planecut.scene.scene import Scene

_EDGE_ON = 1e-9  # A cosine. A face seen so keeps its rim, whichever way its normal was rounded.


def has_single_sided(scene: Scene) -> bool:
    return any(mesh.material.single_sided for mesh in scene.meshes)


def turned_away(scene: Scene, camera: Camera, planes: tuple[Floats, Floats] | None = None) -> Bools:
    """(m,): which faces are single-sided and show the camera their backs.

    Args:
        planes: a point and the unit normal of each face, if they have moved.
    """
    if not has_single_sided(scene):
        return np.zeros(scene.face_count, bool)
    points, normals = planes or (scene.vertices[scene.corners[scene.offsets[:-1]]], scene.face_normals)
    return (face_values(scene, "single_sided") > 0) & is_back(normals, view_vectors(camera, points))


def is_back(normals: Floats, directions: Floats) -> Bools:
    """Whether rays meet faces with these unit normals from behind."""
    return dots(normals, directions) > _EDGE_ON * np.sqrt(dots(directions, directions))
