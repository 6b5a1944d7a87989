"""Building a BSP tree, and the questions that it answers."""

from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut._core import bsp
from planecut.base.arguments import as_flag
from planecut.base.arrays import Bools, Floats, Indices, as_positive, as_whole
from planecut.base.jobs import thread_count
from planecut.errors import InputError, check_choice
from planecut.scene.camera import Camera
from planecut.scene.lights import Light
from planecut.trees.bsp.build_options import (
    SPLITTERS,
    UNWEIGHING,
    BuildOptions,
    Splitter,
    as_order,
    as_regions,
)
from planecut.trees.bsp.cells import Cells, cells_within
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.nodes import Node
from planecut.trees.bsp.objects import Geometry, ObjectTable
from planecut.trees.bsp.portals import Portals, portals_of
from planecut.trees.bsp.shadow_volume import ShadowVolume
from planecut.trees.bsp.shadow_wedges import ShadowWedges, view_rays
from planecut.trees.bsp.solid_objects import is_one_solid, sides_of_solids
from planecut.trees.bsp.solids import Solid
from planecut.trees.bsp.space import ROUNDING, as_eye, as_row_pairs, as_rows, lifted
from planecut.trees.bsp.visible_sets import VisibleSets, find_visible_sets

_END_OF_SIGHT = 2.0**-30  # The part of a line of sight, at each end, where a face is the one it stands on.


class _Hits(NamedTuple):
    t: Floats
    faces: Indices


class FirstHits(_Hits):
    """Where rays first meet a face: at `origin + t * direction`. A miss has t inf, and face and object -1."""

    objects: Indices


class BSP(DynamicBSP):
    """A `planecut.BSPTree`, which describes the arguments, without its sweeps, diagrams and files."""

    def __init__(
        self,
        geometry: Geometry = (),
        splitter: Splitter | None = None,
        *,
        dimensions: int | None = None,
        seed: int = 0,
        candidates: int | None = None,
        balance: float | None = None,
        leaf_size: int | None = None,
        max_depth: int | None = None,
        order: ArrayLike | None = None,
        tolerance: float | None = None,
        reserve: ArrayLike | None = None,
        threads: int | None = None,
    ) -> None:
        table = ObjectTable.of(geometry, dimensions)
        if splitter is None:
            splitter = "hybrid" if order is None else "given"
        check_choice("splitter", splitter, SPLITTERS)
        if splitter in UNWEIGHING and (candidates is not None or balance is not None):
            raise InputError(
                f"the splitter {splitter!r} weighs no planes, so it takes no candidates or balance"
            )
        usual_candidates, usual_balance, usual_leaf_size = BuildOptions.defaults(splitter, table.dimensions)
        options = BuildOptions(
            splitter=splitter,
            seed=seed,
            candidates=usual_candidates if candidates is None else candidates,
            balance=usual_balance if balance is None else balance,
            leaf_size=usual_leaf_size if leaf_size is None else leaf_size,
            max_depth=max_depth,
            tolerance=tolerance,
            order=as_order(order, table.whole.face_count),
            regions=as_regions(reserve, table.dimensions),
        )
        super().__init__(table, options, threads)

    @property
    def root(self) -> Node:
        """The first node, from which `front`, `back` and `walk` reach all others."""
        return self.node(0)

    def node(self, number: int) -> Node:
        layout = self.layout
        return Node(self, layout, as_whole(number, "a node's number", 0, len(layout.children) - 1))

    def cells(self, nodes: ArrayLike | None = None, *, bounds: ArrayLike | None = None) -> Cells:
        """The convex regions of some nodes, by default of all leaves.

        Args:
            bounds: the box (low, high) that they are cut from; by default a tenth larger all round than the
                tree's. A cell that misses it is left out.
        """
        return cells_within(self, nodes, bounds)

    def order(
        self,
        eye: ArrayLike | Camera | None = None,
        *,
        direction: ArrayLike | None = None,
        heading: ArrayLike | None = None,
        fov: float | None = None,
        front_to_back: bool = False,
    ) -> Indices:
        """Fragment numbers, back to front. Of coplanar faces, the later counts as in front from both sides.

        The fragments that one leaf holds, in a tree that is not complete, come in the order of their faces.

        Args:
            eye: a point, or a camera. Subtrees that a camera cannot see are left out.
            direction: instead, the way to an eye at infinity.
            heading, fov: in 2D, the way that the eye faces, and the degrees that it takes in: 180 by
                default. Subtrees outside them are left out.
            front_to_back: the reverse order.
        """
        if heading is not None and (self.dimensions != 2 or eye is None):
            raise InputError("a heading is for an eye in a 2D tree; in 3D, give a camera")
        rays, (point, walls) = view_rays(heading, fov), as_eye(eye, direction, self.dimensions)
        order = self._fragment_order(
            lambda core: core.order(point, walls) if rays is None else _order_between(core, point, rays)
        )
        return order[::-1].copy() if as_flag(front_to_back, "front_to_back") else order

    def leaf_of(self, points: ArrayLike) -> Indices:
        """The node number of the leaf that each of (..., d) points is in. A plane belongs to its front."""
        rows, shape = as_rows(points, "points", self.dimensions)
        layout = self.layout  # It holds the lease.
        return layout.core.leaves(rows, thread_count(self.threads)).reshape(shape)[()]

    def classify(
        self, points: ArrayLike, *, tolerance: float | None = None, rooms: bool = False
    ) -> NDArray[np.int8]:
        """-1 inside a solid, 0 on a face and +1 outside, for (..., d) points. Solids may overlap and nest.

        The surface must be closed: see `is_solid`. The tree's own tolerance does not blur the answer.

        Args:
            tolerance: the distance within which a point is on the surface; by default that of rounding.
            rooms: whether what a surface that faces inward encloses counts as inside too.
        """
        tree = copy(self)
        sides = DynamicBSP.classify(tree, points, tolerance=tolerance)
        if as_flag(rooms, "rooms") or is_one_solid(tree.table):
            return sides
        own = sides_of_solids(tree, points, tolerance)
        return np.where(sides == 0, 0, own).astype(np.int8)[()]

    def contains(self, points: ArrayLike, *, rooms: bool = False) -> Bools:
        """Whether each of (..., d) points is inside a solid or on a face. `rooms` is as for `classify`."""
        return self.classify(points, rooms=rooms) <= 0

    def convex_pieces(self, max_pieces: int | None = None) -> Cells:
        """What the surface encloses, as convex cells that do not overlap. A convex solid is one.

        Their volume is right to 1e-9. If merging nearly coplanar faces would move it more, or solids overlap,
        they come from a second tree with no tolerance, which is their `tree`. For fewer pieces, build the
        tree with a `tolerance` of your own.

        Args:
            max_pieces: if it takes more, this many hulls that hold it tightly. They may overlap.
        """
        pieces = self._solid.merged
        if max_pieces is None or len(pieces) <= as_whole(max_pieces, "max_pieces"):
            return pieces
        from planecut.trees.bsp.hulls import hulls_of

        return hulls_of(pieces.tree, max_pieces)

    @property
    def volume(self) -> float:
        """Of the solid, where overlaps count once. In 2D, its area."""
        return float(self._solid.pieces.volumes.sum())

    def approximation(self, detail: int | Camera, *, pixels: float = 1.0) -> Cells:
        """Convex cells that hold the solid, from the tree cut off. Each finer one lies within a coarser one.

        Args:
            detail: the depth to cut at; or a camera, to cut where the error on its screen is `pixels`.
        """
        pixels = as_positive(pixels, "pixels")
        if not isinstance(detail, Camera):
            return self._solid.cut_at_depth(as_whole(detail, "a depth", 0))
        if self.dimensions != 3:
            raise InputError("a camera cannot look at a 2D tree; give a depth")
        return self._solid.cut_for(detail, pixels)

    def cast(self, origins: ArrayLike, directions: ArrayLike) -> FirstHits:
        """The first face that each ray meets at t >= 0, from either side. The arguments broadcast.

        The result unpacks as `t, faces`, and also has `objects`. On a miss they are inf, -1 and -1.

        Args:
            origins, directions: (..., d). A ray is the points `origin + t * direction`.
        """
        starts, ways, shape = as_row_pairs(self.dimensions, origins=origins, directions=directions)
        with self.lock:
            lease, table = self.lease(), self.table
        with lease as core:
            t, faces = core.cast(starts, ways, 0, np.inf, thread_count(self.threads))
        hits = FirstHits(t.reshape(shape)[()], faces.reshape(shape)[()])
        hits.objects = table.objects_of(hits.faces)
        return hits

    def sees(self, starts: ArrayLike, ends: ArrayLike) -> Bools:
        """Whether no face lies between each two points. One that a point lies on does not count.

        Args:
            starts, ends: (..., d) points, which broadcast.
        """
        first, second, shape = as_row_pairs(self.dimensions, starts=starts, ends=ends)
        threads = thread_count(self.threads)
        with self.lease() as core:
            _, faces = core.cast(first, second - first, _END_OF_SIGHT, 1 - _END_OF_SIGHT, threads)
        return faces.reshape(shape)[()] < 0

    @overload
    def shadow_volume(self, light: Light) -> ShadowVolume: ...
    @overload
    def shadow_volume(self, light: ArrayLike) -> ShadowWedges: ...
    def shadow_volume(self, light: Light | ArrayLike) -> ShadowVolume | ShadowWedges:
        """What a light reaches. Only opaque faces stop it. In 2D it is a point, and takes more blockers."""
        if self.dimensions == 2 and not isinstance(light, Light):
            return ShadowWedges(self, light)
        return ShadowVolume(self.snapshot(), light)

    def visible_from(
        self,
        eye: ArrayLike,
        *,
        heading: ArrayLike | None = None,
        fov: float | None = None,
        bounds: ArrayLike | None = None,
    ) -> Floats:
        """(k, 2): the polygon that an eye in a 2D tree sees, anticlockwise.

        No light slips between segments that share an end. One that the eye stands on, or sees edge on, hides
        nothing.

        Args:
            heading, fov: as for `order`. Without a heading, the eye sees all round.
            bounds: the box (low, high) where sight ends; by default a tenth beyond the tree and the eye.
        """
        return ShadowWedges(self, eye).polygon(heading=heading, fov=fov, bounds=bounds)

    def portals(self, *, bounds: ArrayLike | None = None) -> Portals:
        """The convex openings between leaves, which no face covers, within `bounds` as for `cells`."""
        return portals_of(self.snapshot(), bounds)

    def pvs(self) -> VisibleSets:
        """What each cell may see. It is found once, kept until the next edit, and saved with the tree.

        Neighbouring cells share a set, so that there are about a thousand at most, and fewer in open scenes.
        All eyes outside the tree's bounds share one. It works in 2D too, but not with a given `tolerance`.
        """
        tree = self.snapshot()
        if tree.known_pvs is None:  # Not under the lock, which other queries need meanwhile.
            tree._derived["pvs"] = find_visible_sets(tree)
        sets: VisibleSets = tree._derived["pvs"]
        return sets

    @property
    def known_pvs(self) -> VisibleSets | None:
        """What `pvs` gives, if that takes no work."""
        return self._derived.get("pvs")

    @property
    def _solid(self) -> Solid:
        tree = self.snapshot()
        return tree._until_edited("solid", tree._find_solid)

    def _find_solid(self) -> Solid:
        """If merging nearly coplanar faces has moved volume, the pieces come from a tree that merges none."""
        self._check_solid()
        solid = Solid(self)
        if self.options.tolerance is not None or solid.is_exact:
            return solid
        return Solid(self._assembled(self.table, replace(self.options, tolerance=0), self.threads))

    @classmethod
    def _assembled(
        cls, table: ObjectTable, options: BuildOptions, threads: int | None, core: bsp.Tree | None = None
    ) -> Self:
        tree = cls.__new__(cls)
        DynamicBSP.__init__(tree, table, options, threads, core)
        return tree

    def __repr__(self) -> str:
        figures = self.statistics
        return f"<BSPTree: {figures.fragments:,} fragments, {figures.nodes:,} nodes, depth {figures.depth}>"


def _order_between(core: bsp.Tree, eye: list[float], rays: Floats) -> Indices:
    """Back to front in a field of view. It may be concave, but each half of it is convex."""

    def order_within(*normals: Floats) -> Indices:
        offsets = ROUNDING * np.abs(eye[:2]).max() - np.array(normals) @ eye[:2]
        return core.order(eye, np.column_stack([lifted(np.array(normals)), offsets]))

    right, middle, left = rays[:, ::-1] * (-1, 1)
    if rays[0] @ rays[1] >= 0:
        return order_within(right, -left, rays[1])
    halves = [order_within(right, -middle), order_within(middle, -left)]
    whole = core.order(eye, np.empty((0, 4)))
    return whole[np.isin(whole, np.concatenate(halves))]
