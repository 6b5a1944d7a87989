"""A tree that can change: its core, what can be read from it, and the edits that keep it in shape.

Queries run in the core without the GIL or a lock. That is safe because each holds a `Lease`: an edit changes
the core in place only if the tree's own lease is the sole one, and otherwise changes a copy.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from threading import RLock
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut._core import bsp
from planecut.base.arrays import Bools, Floats, Indices, Ints
from planecut.base.jobs import thread_count
from planecut.errors import InputError, LimitError
from planecut.scene.scene import Scene
from planecut.trees.bsp.build_options import BuildOptions
from planecut.trees.bsp.layout import Statistics, TreeLayout
from planecut.trees.bsp.lease import Lease
from planecut.trees.bsp.numbering import renumbered
from planecut.trees.bsp.objects import Geometry, ObjectStart, ObjectTable, TreeObject
from planecut.trees.bsp.space import as_distance, as_rows, rounding_of

# A tree is inspected once edits have cost this part of a build, so inspections and rebuilds together cost
# no more than a fixed multiple of the edits.
_INSPECTION = 0.5
# It has degraded if it is this many times as deep, or has this many times the nodes for each triangle, as
# when it was built; a few more levels and nodes are allowed, for the sake of small trees.
_DEGRADED, _SPARE_LEVELS, _SPARE_NODES = 1.5, 12, 64


Derived = TypeVar("Derived")


class TreeSize(NamedTuple):
    """What tells whether a tree has degraded."""

    triangles: int
    nodes: int
    depth: int


class DynamicBSP:
    """The part of a BSP tree that holds its state, and what is learned about it between edits.

    Attributes:
        lock: held by edits, and by whatever must see one state of the tree over several steps.
        rebuilds: how often the tree has been built again.
    """

    def __init__(
        self, table: ObjectTable, options: BuildOptions, threads: int | None, core: bsp.Tree | None = None
    ) -> None:
        self.table, self.options, self.threads = table, options, threads
        self._lease = Lease(core or options.build(table, thread_count(threads)))
        self.lock, self.rebuilds = RLock(), 0
        self._derived: dict[str, Any] = {}
        self._built: TreeSize | None = None
        self._work = 0.0
        self._leads: Bools | None = None  # See `renumbered`. They hold until the core is compacted.

    def __copy__(self) -> Self:
        """It costs nothing until one of the two is edited, and neither sees the other's edits."""
        twin = object.__new__(type(self))
        with self.lock:
            vars(twin).update(vars(self), _lease=self.lease())
        return twin

    def snapshot(self) -> Self:
        """A copy that later edits leave alone, with its nodes numbered as `children` has them."""
        with self.lock:
            _ = self.layout
            return copy(self)

    def lease(self) -> Lease:
        """For `with tree.lease() as core`: the compiled tree, which no edit changes during the block."""
        with self.lock:
            return self._lease.another()

    @property
    def layout(self) -> TreeLayout:
        with self.lock:
            layout = self._until_edited(
                "layout", lambda: TreeLayout(self._lease.core.compacted(), self.table)
            )
            if self._lease.core is not layout.core:
                self._lease, self._leads = layout.lease.another(), None
            return layout

    @property
    def dimensions(self) -> int:
        """2 for segments, and 3 for polygons."""
        return self.table.dimensions

    @property
    def scene(self) -> Scene:
        """The objects as they now stand, whose faces `sources` counts. Empty in 2D."""
        return self.table.scene

    @property
    def objects(self) -> list[int]:
        """The numbers of the objects, in the order of their faces."""
        return list(self.table.objects)

    @property
    def bounds(self) -> Floats:
        """(2, d): the lowest and highest coordinates; zeros for an empty tree."""
        return self.table.bounds

    @property
    def triangles(self) -> Floats:
        """(n, 3, 3): the scene's triangles. In 2D, the (n, 2, 2) segments."""
        return self.table.whole.simplices

    @property
    def fragments(self) -> list[Floats]:
        """(k, d) convex polygons that tile the faces and are wound as they are. In 2D, (2, 2) segments.

        A flat, convex face stays whole unless a plane cuts it. A warped or concave one comes as triangles and
        their parts. After an edit, reading this or another array takes time in proportion to the tree.
        """
        return self.layout.fragments

    @property
    def points(self) -> Floats:
        """The fragments, flat: fragment i is `points[offsets[i]:offsets[i + 1]]`."""
        return self.layout.points

    @property
    def offsets(self) -> Ints:
        """Where each fragment starts in `points`, and where the last one ends."""
        return self.layout.offsets

    @property
    def sources(self) -> Indices:
        """The input face of each fragment."""
        return self.layout.sources

    @property
    def planes(self) -> Floats:
        """(n, d + 1): each node's unit normal and offset; `normal @ point + offset` is positive in front.

        A leaf has zeros.
        """
        return self.layout.planes

    @property
    def children(self) -> Indices:
        """(n, 2): each node's front and back child, or -1 twice for a leaf. Node 0 is the root."""
        return self.layout.children

    @property
    def node_offsets(self) -> Ints:
        """Node i holds fragments `node_offsets[i]` to `node_offsets[i + 1]`."""
        return self.layout.node_offsets

    @property
    def is_complete(self) -> bool:
        """Whether every fragment lies in a node's plane, and none in a leaf."""
        return self.layout.is_complete

    def check_complete(self, consequence: str) -> None:
        if not self.is_complete:
            raise InputError(
                f"leaves of this tree still hold faces, so {consequence};"
                " build it without leaf_size, max_depth or the splitter 'axis'"
            )

    @property
    def statistics(self) -> Statistics:
        """The size and shape of the tree."""
        return self.layout.statistics

    @property
    def is_solid(self) -> bool:
        """Whether the faces enclose a volume: every edge is run along as often one way as the other.

        In 2D the segments must form directed loops. T-junctions, and cracks that rounding explains, do no
        harm.
        """
        return self.table.openness is None

    def classify(self, points: ArrayLike, *, tolerance: float | None = None) -> NDArray[np.int8]:
        """-1 inside, 0 on the surface and +1 outside, for (..., d) points. Solids may overlap and nest.

        Args:
            tolerance: the distance within which a point is on the surface; by default that of rounding.
        """
        rows, shape = as_rows(points, "points", self.dimensions)
        with self.lock:
            self._check_solid()
            lease, bounds = self.lease(), self.bounds
            # What has been learned of each leaf. Compacting renumbers the nodes only if it drops some.
            count = lease.core.node_count
            labels = self._until_edited(f"labels {count}", lambda: np.zeros(count, np.int8))
        with lease as core:
            if tolerance is None:
                tolerance = rounding_of(bounds)
            sides = core.classify(
                rows, as_distance(tolerance, "tolerance"), labels, thread_count(self.threads)
            )
        return sides.reshape(shape)[()]

    def _check_solid(self) -> None:
        if reason := self.table.openness:
            what = "the mesh is" if self.dimensions == 3 else "the segments are"
            raise InputError(f"{what} not closed, so there is no inside: {reason}")

    def insert(self, geometry: Geometry) -> int:
        """Add a mesh, a scene or segments as one object, after all other faces. Returns its number.

        Like `move` and `remove`, it leaves the objects as they were if it fails.

        Args:
            geometry: with as many dimensions as the tree.
        """
        item = TreeObject.of(geometry)
        if not item.meshes and not item.face_count:
            raise InputError("there is nothing to insert: a tree holds faces, not lines or points")
        with self.lock:
            number = self.table.next_number
            self._edit(number, item)
        return number

    def move(self, number: int, motion: ArrayLike) -> None:
        """Move an object from where it is now.

        Args:
            number: the object's.
            motion: an offset, or an affine matrix: 4 x 4, or 3 x 3 in 2D.
        """
        with self.lock:
            self._edit(number, self.table.get(number).moved(motion))

    def remove(self, number: int) -> None:
        """Take out the object with this `number`. Others keep their numbers, and later faces move up."""
        with self.lock:
            self.table.get(number)
            self._edit(number, None)

    def rebuild(self) -> None:
        """Build the tree afresh. Edits do so once they have made it half as deep or as large again."""
        with self.lock:
            self._lease = Lease(self.options.build(self.table, thread_count(self.threads)))
            self.rebuilds += 1
            self._derived, self._built, self._work, self._leads = {}, None, 0, None

    def _fragment_order(self, view: Callable[[bsp.Tree], Indices]) -> Indices:
        """The fragments of the pieces that `view` picks from a core. After an edit it needs no layout."""
        with self.lock:
            if self._leads is None:
                layout, lease = self.layout, None
            else:
                lease, leads = self.lease(), self._leads
                numbers, self._leads = self._until_edited(
                    "numbers", lambda: renumbered(self._lease.core, leads)
                )
        if lease is None:
            return layout.fragments_among(view(layout.core))
        with lease as core:
            order = numbers[view(core)]
        return order.compress(order >= 0)

    def _until_edited(self, name: str, derive: Callable[[], Derived]) -> Derived:
        with self.lock:
            if name not in self._derived:
                self._derived[name] = derive()
            derived: Derived = self._derived[name]
            return derived

    def _edit(self, number: int, new: TreeObject | None) -> None:
        """If this fails or is interrupted, the tree holds what it held before."""
        table = self.table.replacing(number, new)
        built = self._built = self._built or self._size()
        nothing = TreeObject(
            (), np.empty((0, self.dimensions, self.dimensions)), np.empty((0, 3)), np.empty(0, np.int32)
        )
        old, start = self.table.objects.get(number, nothing), self.table.start_of(number)
        is_compact = "layout" in self._derived
        if is_compact:
            self._leads = self.layout.known_leads if self.options.completes else None
        self._derived = {}
        if not self._lease.is_sole:
            self._lease, self._leads = (
                Lease(self._lease.core.compacted()),
                self._leads if is_compact else None,
            )
        try:
            depth = self._exchange(start, old, new or nothing, limited=True)
        except BaseException:
            self._exchange(start, new or nothing, old, limited=False)
            raise
        self.table = table
        if new is None:
            self.options = self.options.without_faces(start.face, old.face_count)
        self._work += len((new or old).faces) * max(1, depth / (built.depth + 1))
        if self._work > _INSPECTION * built.triangles:
            self._work = 0
            if _has_degraded(self._size(), built):
                with suppress(LimitError):  # The tree as it stands is slower, but right.
                    self.rebuild()

    def _exchange(self, start: ObjectStart, old: TreeObject, new: TreeObject, *, limited: bool) -> int:
        end, shift = start.simplex + len(old.faces), new.face_count - old.face_count
        core = self._lease.core
        core.replace(start.simplex, end, new.triangles, new.precision, new.faces + start.face, shift)
        return self.options.insert(core, new, start, thread_count(self.threads), limited=limited)

    def _size(self) -> TreeSize:
        layout = self.layout
        return TreeSize(layout.triangle_count, len(layout.depths) // 2, int(layout.depths.max()))


def _has_degraded(now: TreeSize, built: TreeSize) -> bool:
    growth = (now.triangles + 1) / (built.triangles + 1)
    return (
        now.depth > _DEGRADED * (built.depth + math.log2(max(growth, 1))) + _SPARE_LEVELS
        or now.nodes > _DEGRADED * growth * (built.nodes + 1) + _SPARE_NODES
    )
