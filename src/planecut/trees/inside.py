"""What counts as inside, for open and dirty meshes too.

A surface that faces outward holds a solid. One that faces inward is a room: its air is outside, and the
solids that stand in it are inside.
"""

import numpy as np

from planecut._core.index import TriangleTree, Winding, bvh
from planecut.base.arrays import Bools, Floats
from planecut.scene.scene import Scene
from planecut.scene.stitching import closure_of

_FLAT = 1e-9  # Of the cones' unsigned volume: a sum this small has no sign.


def faces_inward(simplices: Floats) -> bool:
    """Whether (n, 3, 3) triangles or (n, 2, 2) segments enclose a negative volume."""
    if not len(simplices):
        return False
    local = simplices - simplices.mean(axis=(0, 1))
    cones = np.linalg.det(local / (np.abs(local).max() or 1))
    return bool(cones.sum() < -_FLAT * np.abs(cones).sum())


class Interior:
    """The points that a scene's surface winds round more than half way."""

    def __init__(self, scene: Scene, tree: TriangleTree, threads: int) -> None:
        self._winding, self._threads = Winding(tree, threads), threads
        self._is_room = faces_inward(scene.triangles)
        self._furniture = None
        parts = [Scene(mesh) for mesh in scene.meshes if self._is_room]
        if solids := [
            part for part in parts if not faces_inward(part.triangles) and closure_of(part).balanced
        ]:
            own = Scene(solids)
            triangles = np.ascontiguousarray(own.triangle_vertices)
            self._furniture = Interior(
                own, bvh(own.vertices, triangles, own.triangle_precision, None, threads), threads
            )

    def holds(self, points: Floats, rooms: bool) -> Bools:
        numbers = np.empty(len(points))
        self._winding.numbers(points, numbers, self._threads)
        if rooms or not self._is_room:
            return np.abs(numbers) > 0.5
        return (numbers > 0.5) | (self._furniture is not None and self._furniture.holds(points, False))
