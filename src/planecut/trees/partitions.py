"""The kinds of index other than the tuned BVH, as the flat arrays that the core's one walk reads.

The four that cut along axes grow a level at a time, all cells at once. A kind is a rule that says where to
cut each cell, and whether a triangle across the cut goes to both sides (space is divided) or to the side of
its centre (the triangles are divided, and the two sides overlap).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Bools, Floats, Indices, Ints, offsets_of, owners_of
from planecut.scene.scene import Scene

_DEEPEST = 200
_MOST_COPIES = 24  # Cutting stops when a tree lists each triangle this often, as it may among long slivers.
_BIH_EMPTY = 0.4  # The part of a cell that is worth a node to cut off.
_KD_BINS = 8
_KD_STEP_COST = 2.0  # Of visiting a node, in triangle tests.
_OCTREE_LEAF, _OCTREE_LONGEST = 8, 4  # Triangles, and the length in cells past which one is not counted.


class FlatTree(NamedTuple):
    """See core/index/partition.hpp. Node 0 is the root."""

    cuts: Floats  # (n, 5): a unit normal, where the upper child begins, and where the lower one ends.
    links: Indices  # (n, 4): the lower and upper child or -1, and the node's own range of `members`.
    volumes: Floats  # (n, 7): a box's low and high corners, and a radius round it.
    members: Indices


@dataclass
class TreeLevel:
    """The cells of one depth. Cell i holds entries `offsets[i]:offsets[i + 1]`, and none is empty."""

    depth: int
    cells: Floats  # (2, 3, c): low and high corners.
    offsets: Ints
    triangles: Indices
    boxes: Floats  # (2, 3, e): of the part of each entry's triangle that is in its cell.
    lengths: Floats  # Of every triangle of the scene, along its box's longest side.

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Ints:
        return owners_of(self.offsets)

    @cached_property
    def contents(self) -> Floats:
        """(2, 3, c): the box of what each cell holds."""
        return self.extremes(*self.boxes)

    def extremes(self, lows: Floats, highs: Floats) -> Floats:
        starts = self.offsets[:-1]
        return np.stack([np.minimum.reduceat(lows, starts, -1), np.maximum.reduceat(highs, starts, -1)])


class AxisCuts(NamedTuple):
    """For each cell of a level."""

    wanted: Bools
    axes: Ints
    positions: Floats


def grow(scene: Scene, kind: str, triangles: Indices, offsets: Ints) -> FlatTree:
    """A tree over each run of the triangles. The roots are the first nodes. A "bvh" is one of spheres."""
    corners = np.ascontiguousarray(scene.vertices[scene.triangle_vertices.T].transpose(0, 2, 1))
    boxes = np.stack([corners.min(axis=0), corners.max(axis=0)])
    lengths = (boxes[1] - boxes[0]).max(axis=0)
    level = TreeLevel(0, np.empty(0), offsets, triangles, boxes.take(triangles, axis=2), lengths)
    low, high = level.contents
    level.cells = np.stack(
        [low, np.maximum(high, low + (high - low).max(axis=0)) if kind == "octree" else high]
    )

    parts: list[FlatTree] = []
    nodes = members = 0
    while len(level.counts):
        jobs.report("indexing", members / (members + len(level.triangles)))
        cuts = _RULES[kind](level)
        if level.depth == _DEEPEST or members + len(level.triangles) > _MOST_COPIES * len(triangles):
            cuts.wanted[:] = False
        volumes = _spheres(level, corners) if kind == "bvh" else _boxes(level)
        own = level.triangles[~cuts.wanted[level.owners]]
        ranges = members + offsets_of(np.where(cuts.wanted, 0, level.counts))
        nodes, members = nodes + len(level.counts), members + len(own)
        planes, children, level = _divide(level, cuts, shared=kind in ("kd", "octree"))
        links = np.column_stack([*np.where(children < 0, -1, children + nodes), ranges[:-1], ranges[1:]])
        parts.append(FlatTree(planes, links.astype(np.int32), volumes, own))
    return FlatTree(*(np.ascontiguousarray(np.concatenate(column)) for column in zip(*parts, strict=True)))


def _divide(level: TreeLevel, cuts: AxisCuts, *, shared: bool) -> tuple[Floats, Ints, TreeLevel]:
    """The cells' `FlatTree.cuts`, their (2, c) children's indices in the next level, and that level."""
    axes, positions, wanted = cuts.axes[level.owners], cuts.positions[level.owners], cuts.wanted[level.owners]
    low, high = level.boxes[:, axes, np.arange(len(axes))]
    if shared:
        above = high > positions
        below = (low < positions) | ~above
        walls = np.stack([cuts.positions, cuts.positions])
    else:
        above = (low + high) / 2 > positions
        below = ~above
        walls = level.extremes(np.where(above, low, np.inf), np.where(below, high, -np.inf))
    planes = np.column_stack([np.eye(3)[cuts.axes], *walls])
    planes[~cuts.wanted] = 0

    # All lower children come first and then all upper ones, so entries stay grouped without a sort.
    sides, entries = np.nonzero([below & wanted, above & wanted])
    slots = sides * len(planes) + level.owners[entries]
    counts = np.bincount(slots, minlength=2 * len(planes)).reshape(2, -1)
    child_sides, parents = np.nonzero(counts)
    children = np.full(counts.shape, -1)
    children[child_sides, parents] = np.arange(len(parents))

    cells, boxes = level.cells.take(parents, axis=2), level.boxes.take(entries, axis=2)
    cells[1 - child_sides, cuts.axes[parents], np.arange(len(parents))] = walls[1 - child_sides, parents]
    across = np.flatnonzero((below & above)[entries])
    boxes[1 - sides[across], axes[entries[across]], across] = positions[entries[across]]
    offsets = offsets_of(counts[child_sides, parents])
    deeper = TreeLevel(level.depth + 1, cells, offsets, level.triangles[entries], boxes, level.lengths)
    return planes, children, deeper


def _boxes(level: TreeLevel) -> Floats:
    return np.column_stack([*level.contents.reshape(6, -1), np.zeros(len(level.counts))])


def _spheres(level: TreeLevel, corners: Floats) -> Floats:
    centres = level.contents.mean(axis=0)
    apart = corners.take(level.triangles, axis=2) - centres.take(level.owners, axis=1)
    squares = np.einsum("kin,kin->kn", apart, apart).max(axis=0)
    return np.column_stack([*centres, *centres, np.sqrt(np.maximum.reduceat(squares, level.offsets[:-1]))])


def _cheapest_plane(level: TreeLevel) -> AxisCuts:
    """A k-d tree's rule: MacDonald and Booth's surface area heuristic, at evenly spaced planes."""
    count, size = len(level.counts), level.cells[1] - level.cells[0]
    least = level.counts - _KD_STEP_COST
    cuts = AxisCuts(np.zeros(count, bool), np.zeros(count, np.int64), np.zeros(count))
    if level.depth > 16 + 2 * math.log2(len(level.lengths)):
        return cuts
    area = size[0] * size[1] + size[1] * size[2] + size[2] * size[0]
    for axis in range(3):
        start, end = level.contents[:, axis]
        extent = np.where(end > start, end - start, 1)
        bins = (level.boxes[:, axis] - start[level.owners]) / extent[level.owners] * _KD_BINS
        keys = np.minimum(bins.astype(np.int64), _KD_BINS - 1) + (level.owners * (_KD_BINS + 1) + 1)
        # How many entries begin, and how many end, before each plane.
        begun, ended = (
            np.bincount(row, minlength=count * (_KD_BINS + 1)).reshape(count, -1).cumsum(axis=1)
            for row in keys
        )
        planes = np.linspace(start, end, _KD_BINS + 1, axis=1)
        width, height = size[axis - 1, :, None], size[axis - 2, :, None]
        lower = width * height + (width + height) * (planes - level.cells[0, axis, :, None])
        upper = width * height + (width + height) * (level.cells[1, axis, :, None] - planes)
        costs = lower * begun + upper * (level.counts[:, None] - ended)
        costs[:, 0] = np.where(end > start, costs[:, 0], np.inf)  # What lies in a plane goes below it.
        costs[end == start, 1:-1] = np.inf
        best = np.arange(count), costs.argmin(axis=1)
        better = costs[best] < least * area
        least[better] = costs[best][better] / area[better]
        cuts.wanted[better], cuts.axes[better], cuts.positions[better] = True, axis, planes[best][better]
    return cuts


def _octants(level: TreeLevel) -> AxisCuts:
    """An octree's rule: a crowded cube is halved along x, y and z in turn."""
    axis, count = level.depth % 3, len(level.counts)
    wanted = np.ones(count, bool)
    if axis == 0:
        # No cut parts triangles that are much longer than the cube.
        side = level.cells[1, 0] - level.cells[0, 0]
        short = level.lengths[level.triangles] < _OCTREE_LONGEST * side[level.owners]
        wanted = np.bincount(level.owners[short], minlength=count) > _OCTREE_LEAF
    return AxisCuts(wanted, np.full(count, axis), level.cells[:, axis].mean(axis=0))


def _middle_of_centres(level: TreeLevel) -> AxisCuts:
    """The rule of the tree of spheres."""
    centres = (level.boxes[0] + level.boxes[1]) / 2
    lows, highs = level.extremes(centres, centres)
    axes = (highs - lows).argmax(axis=0)
    low, high = (ends[axes, np.arange(len(axes))] for ends in (lows, highs))
    middle = (low + high) / 2
    return AxisCuts((level.counts > 3) & (middle < high), axes, middle)


def _intervals(level: TreeLevel) -> AxisCuts:
    """Wächter and Keller's bounding interval hierarchy: as above, unless there is empty space to cut off."""
    cuts, every = _middle_of_centres(level), np.arange(len(level.counts))
    size = level.cells[1] - level.cells[0]
    empty = np.abs(level.contents - level.cells) / np.where(size > 0, size, np.inf)
    sides, axes = np.divmod(empty.reshape(6, -1).argmax(axis=0), 3)
    trimmed = empty[sides, axes, every] > _BIH_EMPTY
    beyond = np.where(sides == 0, -np.inf, np.inf)  # All triangles go to one child.
    return AxisCuts(
        cuts.wanted | trimmed, np.where(trimmed, axes, cuts.axes), np.where(trimmed, beyond, cuts.positions)
    )


_RULES: dict[str, Callable[[TreeLevel], AxisCuts]] = {
    "kd": _cheapest_plane,
    "octree": _octants,
    "bih": _intervals,
    "bvh": _middle_of_centres,
}
