"""A box divided into a tree's convex cells, and the portals where two of them adjoin."""

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, dots, owners_of
from planecut.motion.paths.patches import Patches, heights_over
from planecut.trees.bsp.space import rounding_of
from planecut.trees.bsp.tree import BSP

# Float32 leaves cracks of this part of the scene between faces that should meet. In a vast scene with fine
# detail, that part of a typical face is the measure. Anything less than the last is lost in arithmetic.
_CRACK_OF_SCENE, _CRACK_OF_FACE, _CRACK_OF_ROUNDING = 2.0**-18, 2.0**-12, 64


class CellsAndPortals:
    """The cells and portals, which are the same for every body.

    Attributes:
        boxes: (n, 2, d), round each cell.
        portals: tagged with the two cells that each lies between. Faces may cover some or all of one.
        rounding: a distance this small is none.
        crack: a place this close to a face counts as on it.
    """

    def __init__(self, tree: BSP, box: Floats) -> None:
        self.rounding = rounding_of(box)
        self.crack = max(_crack_in(tree), _CRACK_OF_ROUNDING * self.rounding)
        if not _has_empty_cells(tree, self.crack):
            geometry = tree.scene if tree.dimensions == 3 else tree.triangles
            tree = BSP(geometry, tolerance=self.crack / 2, threads=tree.threads)
        cells = tree.cells(bounds=box)
        self.box, self.centres = box, cells.centres
        self.boxes = Patches(
            cells.points, cells.offsets[cells.wall_offsets], cells.nodes.astype(np.int64)
        ).bounds

        # The box's own sides are left out: every cut through a cell starts from the cell's box.
        owners = owners_of(cells.wall_offsets)
        walls = Patches(cells.points, cells.offsets, np.column_stack([owners, cells.wall_nodes]))
        walls = walls.where(cells.wall_nodes >= 0)
        planes = tree.planes[walls.tags[:, 1]]
        in_front = heights_over(planes, cells.centres[walls.tags[:, 0]]) > 0
        self._planes = np.where(in_front[:, None], planes, -planes)
        self._plane_offsets = np.searchsorted(walls.tags[:, 0], np.arange(len(cells) + 1))

        shared = _pushed_down(tree, walls.where(in_front), self.rounding)
        numbers = np.full(len(tree.children), -1)
        numbers[cells.nodes] = np.arange(len(cells))
        sides = np.column_stack([shared.tags[:, 0], numbers[shared.tags[:, 2]]])
        self.portals = shared.tagged(sides).where(sides[:, 1] >= 0)

    def cell_of(self, point: Floats) -> int:
        """The cell that the point is deepest in."""
        depths = np.full(len(self.boxes), np.inf)
        np.minimum.at(depths, owners_of(self._plane_offsets), heights_over(self._planes, point))
        return int(np.argmax(depths))

    def sections(self, cells: Ints, boxes: Floats, planes: Floats) -> Patches:
        """Where planes across an axis cut cells within boxes, tagged with the place in these arrays."""
        count, _, dimensions = boxes.shape
        axes = np.argmax(planes[:, :-1], axis=1)
        # The corners of a box's low side in the first axis, in turn, and then that side for the plane's axis.
        ring = np.array([(0, 0), (0, 1)] if dimensions == 2 else [(0, 0, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1)])
        rings = np.stack([np.roll(ring, axis, axis=1) for axis in range(dimensions)])[axes]
        corners = np.where(rings == 1, boxes[:, 1:], boxes[:, :1])
        corners[np.arange(count), :, axes] = -planes[:, -1:]

        patches, done = Patches.of(corners, np.arange(count)), []
        starts, counts = self._plane_offsets[cells], np.diff(self._plane_offsets)[cells]
        for wall in range(counts.max(initial=0)):
            done.append(patches.where(counts[patches.tags] <= wall))
            patches = patches.where(counts[patches.tags] > wall)
            patches = patches.split(self._planes[starts[patches.tags] + wall], self.rounding)[0]
        return Patches.joined([*done, patches])


def _crack_in(tree: BSP) -> float:
    if not len(tree.triangles):
        return 0.0
    # np.median would load numpy.ma, which takes longer than a small plan.
    typical = float(np.sort(np.ptp(tree.triangles, axis=1).max(axis=1))[len(tree.triangles) // 2])
    return min(_CRACK_OF_SCENE * tree.table.size, _CRACK_OF_FACE * typical)


def _has_empty_cells(tree: BSP, crack: float) -> bool:
    """Whether every face lies in the walls between cells. Others would need cells halved all along them."""
    nodes = owners_of(tree.node_offsets)[owners_of(tree.offsets)]
    return (
        tree.is_complete and np.abs(heights_over(tree.planes[nodes], tree.points)).max(initial=0) <= crack / 2
    )


def _pushed_down(tree: BSP, walls: Patches, rounding: float) -> Patches:
    """Cuts walls, tagged (cell, node), by the subtree behind them. Each part's leaf is its third tag."""
    walls = walls.tagged(np.column_stack([walls.tags, tree.children[walls.tags[:, 1], 1]]))
    done, total = [walls.where(np.zeros(len(walls), bool))], len(walls)
    while len(walls):
        jobs.report("portals", max(1 - len(walls) / total, 0))
        at_leaf = tree.children[walls.tags[:, 2], 0] < 0
        done.append(walls.where(at_leaf))
        walls = walls.where(~at_leaf)
        planes = tree.planes[walls.tags[:, 2]]
        # A wall that lies in a second plane adjoins the side that is behind the first.
        opposed = dots(planes[:, :-1], tree.planes[walls.tags[:, 1], :-1]) < 0
        parts = walls.split(planes, rounding, opposed)
        for side, part in enumerate(parts):
            part.tags[:, 2] = tree.children[part.tags[:, 2], side]
        walls = Patches.joined(parts)
    return Patches.joined(done)
