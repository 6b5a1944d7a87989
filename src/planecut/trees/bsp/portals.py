"""The openings between a tree's leaves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import sight
from planecut.base.arrays import Floats, Indices, offsets_of, owners_of
from planecut.base.jobs import thread_count
from planecut.geometry.paths import Paths
from planecut.trees.bsp.cells import grown
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.space import as_box, lifted

LEAVES, NODE, TRIANGLE, CORNER_COUNT = slice(0, 2), 2, 3, 5
"""The columns of the core's boundaries."""


@dataclass(frozen=True, eq=False, repr=False)
class Portals:
    """Convex openings, each between two leaves.

    Attributes:
        leaves: (n, 2): the node numbers of the leaf in front of each, and of the one behind.
        nodes: in whose plane each lies.
    """

    leaves: Indices
    nodes: Indices
    _paths: Paths

    @cached_property
    def polygons(self) -> list[Floats]:
        """(k, 3) corners, anticlockwise from the front. In 2D, (2, 2) ends, with the front on the right."""
        return self._paths.tolist()

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"<Portals: {len(self):,}>"


def core_box(box: Floats) -> Floats:
    """(2, 3). In 2D it stands on z = 0, and is as high as it is wide."""
    solid = np.array(lifted(box))
    if box.shape[1] == 2:
        solid[1, 2] = np.ptp(box, axis=0).max()
    return solid


def portals_of(tree: DynamicBSP, bounds: ArrayLike | None) -> Portals:
    """See `BSPTree.portals`."""
    box = grown(tree.bounds, 0.1) if bounds is None else as_box(bounds, "bounds", tree.dimensions)
    blocks = np.ones(len(tree.triangles), bool)
    found = sight.boundaries(tree.layout.core, core_box(box), blocks, False, thread_count(tree.threads))
    rows = found.rows()
    paths = Paths(found.points(), offsets_of(rows[:, CORNER_COUNT]))
    if tree.dimensions == 2:
        owners, points = owners_of(paths.offsets), paths.points[:, :2]
        normals = tree.planes[rows[owners, NODE]]
        order = np.lexsort((points[:, 1] * normals[:, 0] - points[:, 0] * normals[:, 1], owners))
        paths = Paths.uniform(points[order[np.column_stack([paths.offsets[:-1], paths.offsets[1:] - 1])]])
    return Portals(rows[:, LEAVES].copy(), rows[:, NODE].copy(), paths)
