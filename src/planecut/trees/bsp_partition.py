"""A BSP tree as an index. Its fragments only say where to look: queries test their whole triangles."""

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, offsets_of, take_runs
from planecut.scene.scene import Scene
from planecut.trees.bsp import BSP
from planecut.trees.partitions import FlatTree, grow

_CROWD = 16  # A node with more fragments than this, as a tiled floor's has, gets a tree of its own for them.


def from_bsp(scene: Scene, threads: int) -> FlatTree:
    tree = BSP(scene, threads=threads)
    planes, links = tree.layout.node_rows
    offset, thickness = planes[:, 3], planes[:, 4]
    cuts = np.column_stack([planes[:, :3], -offset - thickness, -offset + thickness])
    children, offsets = links[:, 1::-1], offsets_of(links[:, 2])
    boxes = _boxes(tree, offsets)
    empty = np.append(boxes[:, 0] > boxes[:, 3], True)
    links = np.column_stack([np.where(empty[children], -1, children), offsets[:-1], offsets[1:]])
    volumes = np.column_stack([np.where(empty[:-1, None], 0, boxes), np.zeros(len(boxes))])
    whole = _with_crowd_trees(scene, FlatTree(cuts, links, volumes, tree.layout.piece_triangles), offsets)
    whole = _with_unplaced(scene, whole)
    kinds = (np.float64, np.int32, np.float64, np.int32)
    return FlatTree(*(np.ascontiguousarray(array, kind) for array, kind in zip(whole, kinds, strict=True)))


def _boxes(tree: BSP, offsets: Ints) -> Floats:
    """(n, 6): the low and high corners of the fragments in and under each node."""
    points, starts = tree.layout.pieces.points, tree.layout.pieces.offsets
    holders = np.flatnonzero(np.diff(offsets))
    own = [extreme.reduceat(points, starts[offsets[holders]]) for extreme in (np.minimum, np.maximum)]
    return tree.layout.subtree_bounds(holders, np.stack(own, axis=1)).reshape(-1, 6)


def _with_crowd_trees(scene: Scene, tree: FlatTree, offsets: Ints) -> FlatTree:
    """Hangs an interval hierarchy from each crowded node, by way of a copy of the node.

    node(below, above)  becomes  node(below, copy(hierarchy, above)):  the lower child of an upper child
    of one cut is the slab in which the node's own fragments lie.
    """
    crowded = np.flatnonzero(np.diff(offsets) > _CROWD)
    if not len(crowded):
        return tree
    indices, runs = take_runs(offsets, crowded)
    forest = grow(scene, "bih", tree.members[indices], runs)
    copies = len(tree.links) + np.arange(len(crowded))
    tree.links[crowded, 2:] = 0
    copied = tree.links[crowded]
    copied[:, 0], tree.links[crowded, 1] = copies + len(crowded), copies
    return _joined(tree, crowded, copied, forest)


def _with_unplaced(scene: Scene, tree: FlatTree) -> FlatTree:
    """Triangles without area have no fragment, but may still be closest. They hang from a new root."""
    unplaced = np.flatnonzero(np.bincount(tree.members, minlength=len(scene.triangle_faces)) == 0)
    if not len(unplaced):
        return tree
    forest = grow(scene, "bih", unplaced.astype(np.int32), np.array([0, len(unplaced)]))
    whole = _joined(tree, np.array([0]), tree.links[:1], forest)
    whole.cuts[0], whole.links[0] = 0, (len(tree.links), len(tree.links) + 1, 0, 0)
    whole.volumes[0, :6] = scene.bounds.ravel()
    return whole


def _joined(tree: FlatTree, copied: Ints, links: Indices, forest: FlatTree) -> FlatTree:
    """The tree, then copies of some of its nodes with these links, then the forest."""
    forest.links[:, :2] += np.where(forest.links[:, :2] < 0, 0, len(tree.links) + len(copied))
    forest.links[:, 2:] += len(tree.members)
    return FlatTree(
        np.vstack([tree.cuts, tree.cuts[copied], forest.cuts]),
        np.vstack([tree.links, links, forest.links]),
        np.vstack([tree.volumes, tree.volumes[copied], forest.volumes]),
        np.concatenate([tree.members, forest.members]),
    )
