"""A closed surface as convex pieces, exactly or with the tree cut off (Naylor 1992)."""

import math
from functools import cached_property

import numpy as np

from planecut.base.arrays import Bools, Floats
from planecut.geometry.precision import CONTACT
from planecut.scene.camera import Camera
from planecut.trees.bsp.cells import Cells, cells_of, grown
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.regions import half_spaces

_SAME_VOLUME = 1e-10  # Above the rounding of a million cells, and well within the 1e-9 that is promised.


class Solid:
    """Which of a tree's cells are solid, empty or mixed."""

    def __init__(self, tree: DynamicBSP) -> None:
        tree.check_complete("they are neither inside nor outside")
        self._tree = tree
        self._box = grown(tree.bounds, 0)
        leaves = cells_of(tree, np.flatnonzero(tree.layout.is_leaf), self._box)
        self.pieces = leaves.take(leaves.inside)
        self._has_solid, self._has_space = (
            tree.layout.core.subtree_sums(np.bincount(leaves.nodes[kind], minlength=len(tree.children))) > 0
            for kind in (leaves.inside, ~leaves.inside)
        )

    @property
    def is_exact(self) -> bool:
        """Whether the pieces add up to the volume that the divergence theorem gives."""
        tree = self._tree
        cones = np.linalg.det(tree.triangles - tree.bounds.mean(axis=0))
        volume = abs(float(cones.sum())) / math.factorial(tree.dimensions)
        return math.isclose(float(self.pieces.volumes.sum()), volume, rel_tol=_SAME_VOLUME)

    @cached_property
    def merged(self) -> Cells:
        """The pieces, joined wherever they are convex together to within the faces' precision."""
        gap = float(self._tree.table.whole.precision[:, CONTACT].min(initial=np.inf))
        return cells_of(self._tree, self.pieces.nodes.astype(np.int64), self._box, gap=gap)

    def cut_at_depth(self, depth: int) -> Cells:
        return self._cut(self._tree.layout.depths >= depth)

    def cut_for(self, camera: Camera, pixels: float) -> Cells:
        """A mixed cell holds some of the solid, so none of it is farther from the solid than it is wide."""
        cells = self._mixed_cells
        coarse_enough = np.ones(len(self._has_solid), bool)
        coarse_enough[cells.nodes] = _widths_on_screen(cells, camera) <= pixels
        return self._cut(coarse_enough)

    @cached_property
    def _mixed_cells(self) -> Cells:
        return cells_of(self._tree, np.flatnonzero(self._has_solid & self._has_space), self._box, self._trims)

    @cached_property
    def _trims(self) -> Floats:
        """The bounds of what is solid in each node's cell. Cells reach far out without them."""
        return self._tree.layout.subtree_bounds(self.pieces.nodes, self.pieces.bounds)

    def _cut(self, stops: Bools) -> Cells:
        """The highest nodes that are all solid, or partly solid and told to stop."""
        stops = stops | ~self._has_space
        level, kept = np.zeros(1, np.int64), []
        while len(level):
            level = level[self._has_solid[level]]
            kept.append(level[stops[level]])
            level = self._tree.children[level[~stops[level]]].ravel().astype(np.int64)
        return cells_of(self._tree, np.concatenate(kept), self._box, self._trims)


def _widths_on_screen(cells: Cells, camera: Camera) -> Floats:
    """Bounds in pixels, from the cells' spheres: 0 out of view, and infinite for one that reaches the eye."""
    walls = half_spaces(camera)
    heights = cells.centres @ walls[:, :3].T + walls[:, 3]
    widths = 2 * cells.radii * camera.focal_length
    if not camera.is_orthographic:
        # Perspective stretches a sphere by the secant of its angle from the axis.
        nearest = np.maximum(heights[:, -1] - cells.radii, 0)
        farthest = np.linalg.norm(cells.centres - camera.eye, axis=1) + cells.radii
        widths = np.divide(widths * farthest, nearest**2, out=np.full(len(cells), np.inf), where=nearest > 0)
    return np.where(heights.min(axis=1, initial=np.inf) < -cells.radii, 0.0, widths)
