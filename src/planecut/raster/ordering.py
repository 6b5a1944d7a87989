"""The orders in which a painter may draw a scene's polygons."""

from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from planecut.base.arrays import Indices, Ints, offsets_of, take_runs
from planecut.geometry.projection import depths_of
from planecut.geometry.triangulate import strip_triangles
from planecut.raster.frames import Pieces
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

if TYPE_CHECKING:
    from planecut.trees.bsp import BSP


class Fanned(NamedTuple):
    """A scene's tree, with each fragment as triangles: fragment i has `offsets[i]` up to `offsets[i + 1]`."""

    tree: "BSP"
    pieces: Pieces
    offsets: Ints


_kept: WeakKeyDictionary[Scene, Fanned] = WeakKeyDictionary()


def tree_of(scene: Scene, threads: int | None) -> Fanned:
    """Built once for as long as the scene lives."""
    if scene not in _kept:
        from planecut.trees.bsp import BSP

        # A scene of its own, since a tree that held this one would keep it alive.
        tree = BSP(Scene(scene.meshes), threads=threads)
        polygons = tree.layout.pieces
        counts = np.diff(polygons.offsets) - 2
        triangles = strip_triangles(polygons.offsets, fans=True).astype(np.int32)
        pieces = Pieces(polygons.points, triangles, tree.layout.piece_triangles.repeat(counts))
        _kept[scene] = Fanned(tree, pieces, offsets_of(counts))
    return _kept[scene]


def in_tree_order(
    scene: Scene, camera: Camera, threads: int | None, *, front_to_back: bool = False
) -> Pieces:
    """The fragments that the camera may see."""
    tree, pieces, offsets = tree_of(scene, threads)
    order = tree.layout.piece_order(camera)
    return pieces.take(take_runs(offsets, order[::-1] if front_to_back else order)[0])


def faces_by_depth(scene: Scene, camera: Camera, order: str) -> Indices:
    """Back to front by each face's "nearest" or "farthest" corner, or its "centre". Ties keep their order."""
    if not scene.face_count:
        return np.empty(0, np.int32)
    depths, starts = depths_of(camera, scene.vertices)[scene.corners], scene.offsets[:-1]
    if order == "centre":
        keys = np.add.reduceat(depths, starts) / np.diff(scene.offsets)
    else:
        keys = (np.minimum if order == "nearest" else np.maximum).reduceat(depths, starts)
    return np.argsort(-keys, kind="stable").astype(np.int32)


def in_depth_order(scene: Scene, camera: Camera, order: str) -> Pieces:
    return Pieces.of(scene).take(take_runs(scene.triangle_offsets, faces_by_depth(scene, camera, order))[0])
