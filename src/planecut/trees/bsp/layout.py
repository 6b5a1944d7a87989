"""A tree's nodes and fragments as they stand at one moment: as arrays, and in figures."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import bsp
from planecut.base import arrays
from planecut.base.arrays import Bools, Floats, Indices, Ints, frozen, offsets_of, owners_of, split_runs
from planecut.geometry.paths import Paths
from planecut.scene.camera import Camera
from planecut.trees.bsp.fragments import Fragments, fragments_of
from planecut.trees.bsp.lease import Lease
from planecut.trees.bsp.objects import ObjectTable
from planecut.trees.bsp.space import OUTWARD, as_eye


class Statistics(NamedTuple):
    """The size and shape of a tree."""

    faces: int
    triangles: int
    """Those with area; in 2D, the segments with length."""
    fragments: int
    splits: int
    """Cuts that made one more fragment."""
    nodes: int
    """Those with a plane. There is one more leaf than that."""
    depth: int
    mean_depth: float
    """Of the leaves."""
    balance: float
    """The least mean depth of so many leaves, over this one: 1 at best, near 0 at worst."""


class TreeLayout:
    """The arrays of a compact core, each fetched when first needed. See `BSPTree` for their meanings.

    It never changes, since it holds a lease on the core. The core's own fragments are parts of
    triangles, and are called pieces here.
    """

    def __init__(self, core: bsp.Tree, table: ObjectTable) -> None:
        self.core, self.lease, self._table = core, Lease(core), table

    @cached_property
    def node_rows(self) -> tuple[Floats, Indices]:
        """Planes with their thickness, and children with the count of fragments."""
        planes, links = self.core.nodes()
        return frozen(planes), frozen(links)

    @cached_property
    def fragment_rows(self) -> tuple[Indices, Floats]:
        """Triangles with the count of corners, and those corners in 3D."""
        rows, points = self.core.fragments()
        return frozen(rows), frozen(points)

    @cached_property
    def planes(self) -> Floats:
        return frozen(np.ascontiguousarray(self.node_rows[0][:, [*range(self.core.dimensions), 3]]))

    @cached_property
    def children(self) -> Indices:
        return frozen(self.node_rows[1][:, :2].copy())

    @cached_property
    def is_leaf(self) -> Bools:
        return frozen(self.children[:, 0] < 0)

    @cached_property
    def parents(self) -> Indices:
        inner = np.flatnonzero(~self.is_leaf)
        parents = np.full(len(self.children), -1, np.int32)
        parents[self.children[inner]] = inner[:, None]
        return frozen(parents)

    @cached_property
    def depths(self) -> Indices:
        return frozen(self.core.depths())

    @cached_property
    def node_offsets(self) -> Ints:
        return frozen(self._fragment_numbers[offsets_of(self.node_rows[1][:, 2])])

    @cached_property
    def is_complete(self) -> bool:
        return not self.node_rows[1][self.is_leaf, 2].any()

    @cached_property
    def pieces(self) -> Paths:
        rows, points = self.fragment_rows
        return Paths(np.ascontiguousarray(points[:, : self.core.dimensions]), offsets_of(rows[:, 1]))

    @cached_property
    def piece_triangles(self) -> Indices:
        return frozen(self.fragment_rows[0][:, 0].copy())

    @property
    def points(self) -> Floats:
        return frozen(self._joined.polygons.points)

    @property
    def offsets(self) -> Ints:
        return frozen(self._joined.polygons.offsets)

    @cached_property
    def fragments(self) -> list[Floats]:
        return split_runs(self.points, self.offsets)

    @cached_property
    def sources(self) -> Indices:
        return frozen(self._table.whole.faces[self.piece_triangles[self._joined.leads]])

    def subtree_bounds(self, nodes: Indices | Ints, bounds: Floats) -> Floats:
        """(n, 2, d): the box round those of some nodes, at and under each node; inside out if none is."""
        boxes: Floats = np.full((len(self.children), *bounds.shape[1:]), -np.inf)
        boxes[nodes] = bounds * OUTWARD  # With its low corner negated, a box grows by maxima alone.
        inner = np.flatnonzero(~self.is_leaf)
        inner = inner[np.argsort(-self.depths[inner])]
        for start, end in arrays.runs_of(self.depths[inner]):
            level = inner[start:end]
            boxes[level] = np.maximum(boxes[level], boxes[self.children[level]].max(axis=1))
        boxes *= OUTWARD
        return boxes

    def piece_order(self, eye: ArrayLike | Camera | None, direction: ArrayLike | None = None) -> Indices:
        """Back to front."""
        return self.core.order(*as_eye(eye, direction, self.core.dimensions))

    def fragments_among(self, pieces: Indices) -> Indices:
        """The fragments of these pieces, which are all or none of each node's."""
        leads = self._joined.leads
        if len(self.sources) == len(leads):
            return pieces
        return self._fragment_numbers[pieces[leads[pieces]]].astype(np.int32)

    @property
    def known_leads(self) -> Bools | None:
        """By its first point, whether each piece begins a fragment; None if edits could not use that.

        An edit cuts the pieces that a leaf holds, which changes what joins.
        """
        if "_joined" not in vars(self) or not self.is_complete:
            return None
        leads = np.zeros(len(self.pieces.points), bool)
        leads[self.pieces.offsets[:-1]] = self._joined.leads
        return leads

    @cached_property
    def triangle_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.piece_triangles)))

    @cached_property
    def statistics(self) -> Statistics:
        depths = self.depths[self.is_leaf]
        mean_depth = float(depths.mean())
        return Statistics(
            faces=self._table.whole.face_count,
            triangles=self.triangle_count,
            fragments=len(self.sources),
            splits=len(self.sources) - self._joined.uncut,
            nodes=len(depths) - 1,
            depth=int(depths.max()),
            mean_depth=mean_depth,
            balance=math.log2(len(depths)) / mean_depth if mean_depth else 1.0,
        )

    @cached_property
    def _joined(self) -> Fragments:
        whole, nodes = self._table.whole, owners_of(offsets_of(self.node_rows[1][:, 2]))
        return fragments_of(self.pieces, self.piece_triangles, nodes, whole.simplices, whole.faces)

    @cached_property
    def _fragment_numbers(self) -> Ints:
        """How many fragments begin before each piece, and before the end."""
        return offsets_of(self._joined.leads)
