"""The cells or bounding volumes of an index, round its model, and those that a ray visits."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import check_type
from planecut.base.arrays import Bools, Floats, Ints, as_whole, normalized
from planecut.base.jobs import thread_count
from planecut.bsp_tree.diagram.legend import FAINT, INK, palette
from planecut.drawing import Drawing
from planecut.errors import InputError
from planecut.geometry.clipping import clip_segments
from planecut.options.settings import settings_of
from planecut.scene.camera import Camera, check_camera
from planecut.scene.lines import Lines, Points
from planecut.scene.scene import Scene
from planecut.trees.bsp.space import as_ray
from planecut.trees.index import Index, flat_tree
from planecut.vector import exact

_READABLE, _MOST = 100, 20_000  # Boxes.
_CORNERS = np.array(list(product((0, 1), repeat=3)))
_EDGES = _CORNERS[[(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]]
_TURN = np.linspace(0, 2 * np.pi, 49)
_CIRCLES = np.array([np.roll([np.cos(_TURN), np.sin(_TURN), 0 * _TURN], axis, axis=0).T for axis in range(3)])


class _Volumes(NamedTuple):
    """Boxes, or spheres if they have radii."""

    boxes: Floats
    radii: Floats
    depths: Ints


def index_diagram(
    index: Index,
    camera: Camera | None = None,
    *,
    depth: int | None = None,
    ray: tuple[ArrayLike, ArrayLike] | None = None,
) -> Drawing:
    """An index's model within its cells or bounding volumes, with a colour for each depth.

    Args:
        camera: by default, one that shows it all.
        depth: the deepest that is drawn; by default, as deep as can be read.
        ray: an origin and a direction. What it enters on the way to its first hit is drawn, and no more.
    """
    check_type("index", index, Index, "a planecut.Index")
    check_camera(camera)
    scene = index.scene
    if not len(scene.triangle_faces) or index.kind == "bsp":
        raise InputError("an empty index has no diagram, and that of a BSP tree is BSPTree.diagram")
    boxes, radii, depths = _volumes_of(index)
    drawn, marks = np.ones(len(depths), bool), []
    if ray is not None:
        ends = _ends_of(index, ray)
        drawn = _are_entered(boxes, radii, ends)
        marks = [Lines([ends], INK, width=2.5), Points(ends, INK, size=8)]
    if depth is None:
        depth = max(int((np.cumsum(np.bincount(depths[drawn])) <= _READABLE).sum()) - 1, 1)
    drawn &= depths <= as_whole(depth, "depth", 0)
    if drawn.sum() > _MOST:
        raise InputError(f"{drawn.sum():,} nodes are too many to draw: give a smaller depth")

    def wires(chosen: Ints) -> Floats:
        if radii.any():
            circles: Floats = boxes[chosen, :1, None] + radii[chosen, None, None, None] * _CIRCLES
            return circles.reshape(-1, len(_TURN), 3)
        return boxes[chosen][:, _EDGES, np.arange(3)].reshape(-1, 2, 3)

    levels = np.unique(depths[drawn])[::-1].tolist()
    colors = palette(max(levels, default=0) + 1)
    lines = [
        Lines(
            wires(np.flatnonzero(drawn & (depths == level))),
            colors[level],
            f"depth {level}",
            width=max(1.8 - 0.4 * level, 0.7),
        )
        for level in levels
    ]
    whole = Scene([scene.with_objects(scene.meshes).recolored(FAINT), *lines, *marks])
    camera = camera or Camera.fit(whole, up=scene.up)
    return exact.draw(whole, camera, settings_of({})).made_from(scene.sources)


def _volumes_of(index: Index) -> _Volumes:
    if (index.kind, index.bounds) == ("bvh", "boxes"):
        rows = index.core.boxes()
        boxes = np.concatenate([index.scene.bounds[None], rows[:, :6].reshape(-1, 2, 3)])
        return _Volumes(boxes, np.zeros(len(boxes)), np.append(0, rows[:, 6]).astype(np.int64))
    tree = flat_tree(index.scene, index.kind, thread_count(index.threads))
    boxes, depths = tree.volumes[:, :6].reshape(-1, 2, 3).copy(), np.zeros(len(tree.links), np.int64)
    if index.kind == "octree":
        boxes[0, 1] = boxes[0, 0] + np.ptp(boxes[0], axis=0).max()
    level = np.zeros(1, np.int64)
    while len(level):
        owners, sides = np.nonzero(tree.links[level, :2] >= 0)
        parents = level[owners]
        level = tree.links[parents, sides].astype(np.int64)
        depths[level] = depths[parents] + 1
        if index.kind != "bvh":
            boxes[level] = boxes[parents]
            boxes[level, 1 - sides, tree.cuts[parents, :3].argmax(axis=1)] = tree.cuts[parents, 4 - sides]
    if index.kind != "octree":
        return _Volumes(boxes, tree.volumes[:, 6], depths)
    cubes = depths % 3 == 0  # Three halvings make one level.
    return _Volumes(boxes[cubes], tree.volumes[cubes, 6], depths[cubes] // 3)


def _ends_of(index: Index, ray: tuple[ArrayLike, ArrayLike]) -> Floats:
    origin, direction = as_ray(ray, 3)
    way = normalized(direction)
    farthest = np.linalg.norm(np.abs(index.scene.bounds - origin).max(axis=0))
    return np.array([origin, origin + way * min(float(index.cast(origin, way).t), float(farthest))])


def _are_entered(boxes: Floats, radii: Floats, ends: Floats) -> Bools:
    if radii.any():
        way, offsets = ends[1] - ends[0], boxes[:, 0] - ends[0]
        nearest = np.clip(offsets @ way / (way @ way or 1), 0, 1)[:, None] * way
        reached: Bools = np.linalg.norm(offsets - nearest, axis=1) <= radii
        return reached
    slack = 1e-9 * np.ptp(boxes[0], axis=0).max()
    low, high = clip_segments(np.concatenate([ends - boxes[:, :1], boxes[:, 1:] - ends], axis=2) + slack).T
    entered: Bools = low <= high
    return entered
