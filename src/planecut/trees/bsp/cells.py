"""The convex regions that a tree's planes cut out of a box."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from planecut.base import arrays
from planecut.base.arrays import Bools, Floats, Indices, Ints, as_floats, as_number, offsets_of, owners_of
from planecut.base.colors import Colors, colors_for
from planecut.errors import InputError
from planecut.geometry.topology import weld
from planecut.scene.mesh import Mesh
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.space import ROUNDING, as_box, lifted

_CELL, _BELOW = 1, 2  # The core's `Request`.
_FLOOR = -5  # The core's number for the box's low side in z.


class Cell(NamedTuple):
    """One convex polyhedron or, in 2D, polygon."""

    node: int
    volume: float
    centre: Floats
    walls: list[Floats]
    """(k, 3) polygons, anticlockwise from outside; in 2D, (2, 2) edges in anticlockwise order."""

    @property
    def vertices(self) -> Floats:
        """(k, d): the distinct corners; in 2D, the outline."""
        if len(self.centre) == 2:
            return np.array([wall[0] for wall in self.walls])
        return weld(np.concatenate(self.walls))[0]


@dataclass(frozen=True, eq=False, repr=False)
class Cells:
    """Convex cells as flat arrays. Indexing and iterating give `Cell` objects.

    Attributes:
        tree: as it stood when they were cut.
        nodes, volumes, centres: of each cell. A centre is the centroid; in 2D a volume is an area.
        wall_offsets: cell i has walls `wall_offsets[i]` to `wall_offsets[i + 1]`.
        wall_nodes: the node in whose plane each wall lies, or -1 on the box.
        points, offsets: wall j is `points[offsets[j]:offsets[j + 1]]`.
    """

    tree: DynamicBSP
    nodes: Indices
    volumes: Floats
    centres: Floats
    wall_offsets: Ints
    wall_nodes: Indices
    offsets: Ints
    points: Floats

    @property
    def inside(self) -> Bools:
        """Whether each cell's centre is enclosed, by a solid or a room. So is all of an empty leaf."""
        # The tree's lock comes first, as it does when the tree asks: `cached_property` has a lock of its own.
        with self.tree.lock:
            return self._inside

    @cached_property
    def _inside(self) -> Bools:
        return DynamicBSP.classify(self.tree, self.centres, tolerance=0) < 0

    @cached_property
    def radii(self) -> Floats:
        """The distance from each centre to the cell's farthest corner."""
        starts = self.offsets[self.wall_offsets]
        distances = np.linalg.norm(self.points - self.centres[owners_of(starts)], axis=1)
        return np.maximum.reduceat(distances, starts[:-1]) if len(self) else np.empty(0)

    @cached_property
    def bounds(self) -> Floats:
        """(n, 2, d): each cell's lowest and highest coordinates."""
        starts = self.offsets[self.wall_offsets[:-1]]
        return np.stack(
            [extreme.reduceat(self.points, starts) for extreme in (np.minimum, np.maximum)], axis=1
        )

    def take(self, chosen: ArrayLike) -> "Cells":
        """The cells that are `chosen`, by index or by mask."""
        indices = np.arange(len(self))[np.asarray(chosen) if np.size(chosen) else slice(0)]
        walls, wall_offsets = arrays.take_runs(self.wall_offsets, indices)
        corners, offsets = arrays.take_runs(self.offsets, walls)
        return Cells(
            self.tree,
            self.nodes[indices],
            self.volumes[indices],
            self.centres[indices],
            wall_offsets,
            self.wall_nodes[walls],
            offsets,
            self.points[corners],
        )

    def to_mesh(self, colors: Colors | None = None, *, shrink: float = 0) -> Mesh:
        """All cells as one mesh. In 2D they lie in z = 0.

        Args:
            colors: one colour, or one for each cell.
            shrink: the part of its size that each cell loses, about its centre, so that gaps show.
        """
        starts = self.offsets[self.wall_offsets]
        points = self.points
        if as_number(shrink, "shrink", 0, 1):
            points = points + (self.centres[owners_of(starts)] - points) * shrink
        if self.tree.dimensions == 2:
            points, offsets, owners = lifted(points[::2]), self.wall_offsets, np.arange(len(self))
        else:
            offsets, owners = self.offsets, owners_of(self.wall_offsets)
        shades = None if colors is None else colors_for(colors, len(self), "cells")[owners]
        return Mesh(points, np.arange(len(points)), shades, offsets=offsets)

    def __len__(self) -> int:
        return len(self.nodes)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> "Cells": ...
    def __getitem__(self, index: int | slice) -> "Cell | Cells":
        if isinstance(index, slice):
            return self.take(np.arange(len(self))[index])
        index = range(len(self))[index]
        first, last = self.wall_offsets[index : index + 2]
        walls = arrays.split_runs(self.points, self.offsets[first : last + 1])
        return Cell(int(self.nodes[index]), float(self.volumes[index]), self.centres[index], walls)

    def __iter__(self) -> Iterator[Cell]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Cells: {len(self):,} in {self.tree.dimensions}D>"


def grown(bounds: Floats, part: float) -> Floats:
    """A box with this part of its longest side added all round. It always has volume."""
    size = float(np.ptp(bounds, axis=0).max()) or 1.0
    margin = max(size * part, ROUNDING * max(float(np.abs(bounds).max()), size))
    box: Floats = bounds + np.array([[-margin], [margin]])
    return box


def _as_nodes(nodes: ArrayLike, count: int) -> Ints:
    numbers = as_floats(nodes, "nodes").ravel()
    if not ((numbers >= 0) & (numbers < count) & (numbers == np.floor(numbers))).all():
        raise InputError(f"nodes must be node numbers below {count:,}")
    return numbers.astype(np.int64)


def cells_within(tree: DynamicBSP, nodes: ArrayLike | None, bounds: ArrayLike | None) -> Cells:
    """See `BSPTree.cells`."""
    tree = tree.snapshot()
    box = grown(tree.bounds, 0.1) if bounds is None else as_box(bounds, "bounds", tree.dimensions)
    is_leaf = tree.layout.is_leaf
    return cells_of(tree, np.flatnonzero(is_leaf) if nodes is None else _as_nodes(nodes, len(is_leaf)), box)


def cells_of(
    tree: DynamicBSP, nodes: Ints, box: Floats, trims: Floats | None = None, *, gap: float = -1
) -> Cells:
    """In order of a walk that takes fronts first. A cell that misses the box is left out.

    Args:
        trims: (n, 2, d): for each of the tree's nodes, a box to cut its cell down to.
        gap: unless negative, leaves are joined where they are convex together to within this.
    """
    wanted = np.zeros(len(tree.children), np.int64)
    wanted[nodes] = 1
    requests = wanted * _CELL + (tree.layout.core.subtree_sums(wanted) > wanted) * _BELOW
    height = float(np.ptp(box, axis=0).max())
    boxes = box[None] if trims is None else np.concatenate([box[None], trims])
    if tree.dimensions == 2:
        boxes = lifted(boxes)
        boxes[:, 1, 2] = height
    boxes = np.ascontiguousarray(boxes)
    numbers, volumes, centres, wall_counts, wall_nodes, point_counts, points = tree.layout.core.cells(
        boxes[0], requests.astype(np.uint8), boxes[1:], gap
    )
    cells = Cells(
        tree, numbers, volumes, centres, offsets_of(wall_counts), wall_nodes, offsets_of(point_counts), points
    )
    if tree.dimensions == 2:
        cells = _floors(cells, height)
    return replace(cells, wall_nodes=np.maximum(cells.wall_nodes, -1))


def _floors(prisms: Cells, height: float) -> Cells:
    """The polygons that upright prisms stand on. Each upright wall has one edge on the floor."""
    following, walls = arrays.successors_of(prisms.offsets), owners_of(prisms.offsets)
    low = prisms.points[:, 2] < height / 2
    starts = np.flatnonzero(low & low[following] & (prisms.wall_nodes[walls] != _FLOOR))
    edges = prisms.points[np.column_stack([starts, following[starts]]), :2]
    owners = owners_of(prisms.wall_offsets)[walls[starts]]
    centres = np.ascontiguousarray(prisms.centres[:, :2])
    outward = edges.mean(axis=1) - centres[owners]
    order = np.lexsort((np.arctan2(outward[:, 1], outward[:, 0]), owners))
    counts = np.bincount(owners, minlength=len(prisms))
    polygons = replace(
        prisms,
        volumes=prisms.volumes / height,
        centres=centres,
        wall_offsets=offsets_of(counts),
        wall_nodes=prisms.wall_nodes[walls[starts[order]]],
        offsets=2 * np.arange(len(starts) + 1),
        points=edges[order].reshape(-1, 2),
    )
    return polygons.take(counts >= 3)
