"""Which of a tree's objects are solid: closed and facing outward. What is closed but faces inward is a room.

The objects that no edit has touched share one tree of their solids, which outlives the edits of the others.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base.arrays import Floats
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.objects import ObjectTable, TreeObject
from planecut.trees.bsp.space import as_rows

_CRACKS = 1e-4  # More of a surface than stitching closes.
# By the first object of each group: the group, and the tree of its solids.
_trees: WeakKeyDictionary[TreeObject, tuple[list[ref[TreeObject]], DynamicBSP | None]] = WeakKeyDictionary()


def is_one_solid(table: ObjectTable) -> bool:
    """Whether the tree's own inside is that of its solids."""
    objects = table.objects.values()
    if table.edited:
        opened = [item.areas for item in objects if item.openness]
        if not opened:
            return sum(item.volume for item in objects) >= 0
        # Whether open objects close each other is a dear question, and their areas usually settle it.
        if np.abs(sum(total for total, _ in opened)).max() > _CRACKS * sum(size for _, size in opened):
            return False
    return not table.openness and table.whole.volume >= 0


def sides_of_solids(tree: DynamicBSP, points: ArrayLike, tolerance: float | None = None) -> NDArray[np.int8]:
    """As `DynamicBSP.classify`, among the solids alone. The tree must not be edited meanwhile."""
    table = tree.table
    if is_one_solid(table):
        return DynamicBSP.classify(tree, points, tolerance=tolerance)
    edited = [table.objects[number] for number in sorted(table.edited) if number in table.objects]
    groups = [
        [item for number, item in table.objects.items() if number not in table.edited],
        [item for item in edited if item.openness],
        *([item] for item in edited if not item.openness),
    ]
    rows, shape = as_rows(points, "points", tree.dimensions)
    sides = np.ones(len(rows), np.int8)
    for group in filter(None, groups):
        np.minimum(sides, sides_of_group(tree, group, rows[:, : tree.dimensions], tolerance), out=sides)
    return sides.reshape(shape)[()]


def sides_of_group(
    tree: DynamicBSP, group: Sequence[TreeObject], points: Floats, tolerance: float | None = None
) -> NDArray[np.int8]:
    """Of (n, d) points, to the solid that some objects make together, or else to those among them."""
    outside = np.ones(len(points), np.int8)
    if len(group) == 1 and not ((points >= group[0].bounds[0]) & (points <= group[0].bounds[1])).all(1).any():
        return outside
    members = [ref(item) for item in group]
    if (known := _trees.get(group[0])) is None or known[0] != members:
        known = _trees[group[0]] = members, _tree_of_solids(tree, group)
    return outside if known[1] is None else known[1].classify(points, tolerance=tolerance)


def _tree_of_solids(tree: DynamicBSP, group: Sequence[TreeObject]) -> DynamicBSP | None:
    def table_of(objects: Sequence[TreeObject]) -> ObjectTable:
        # Copies, or the cache would keep its own key alive.
        return ObjectTable(
            dict(enumerate(map(copy, objects))), tree.dimensions, tree.table.setting, len(objects)
        )

    table = table_of(group)
    if not is_one_solid(table):
        table = table_of([item for item in group if not item.openness and item.volume >= 0])
    options = replace(tree.options, order=tree.options.order[:0], regions=tree.options.regions[:0])
    return DynamicBSP(table, options, tree.threads) if table.objects else None
