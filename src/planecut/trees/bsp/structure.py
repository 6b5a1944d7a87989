"""A tree that can change: its core, what can be read from it, and the edits that keep it in shape.

Queries run in the core without the GIL or a lock. That is safe because an edit changes the core in place only
if nothing else refers to it, and otherwise changes a copy.
"""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import RLock
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import bsp
from planecut.base.arrays import Floats, Indices, Ints
from planecut.base.jobs import thread_count
from planecut.errors import InputError, LimitError
from planecut.scene.scene import Scene
from planecut.trees.bsp.contents import Body, Contents, Geometry, Place
from planecut.trees.bsp.nodes import Layout, Statistics
from planecut.trees.bsp.recipe import Recipe

# A tree is inspected once edits have cost this part of a build, so inspections and rebuilds together cost
# no more than a fixed multiple of the edits.
_INSPECTION = 0.5
# It has degraded if it is this many times as deep, or has this many times the nodes for each triangle, as
# when it was built; a few more levels and nodes are allowed, for the sake of small trees.
_DEGRADED, _SPARE_LEVELS, _SPARE_NODES = 1.5, 12, 64


Derived = TypeVar("Derived")


class Bulk(NamedTuple):
    """What tells whether a tree has degraded."""

    triangles: int
    nodes: int
    depth: int


class Structure:
    """The part of `BSPTree` that holds its state.

    Attributes:
        lock: held by edits, and by whatever must see one state of the tree over several steps.
        rebuilds: how often the tree has been built again.
    """

    def __init__(
        self, contents: Contents, recipe: Recipe, threads: int | None, core: bsp.Tree | None = None
    ) -> None:
        self.contents, self.recipe, self.threads = contents, recipe, threads
        self._core = core or recipe.build(contents, thread_count(threads))
        self.lock, self.rebuilds = RLock(), 0
        self._derived: dict[str, Any] = {}
        self._built: Bulk | None = None
        self._work = 0.0

    def __copy__(self) -> Self:
        """It costs nothing until one of the two is edited, and neither sees the other's edits."""
        twin = object.__new__(type(self))
        with self.lock:
            vars(twin).update(vars(self))
        return twin

    @property
    def core(self) -> bsp.Tree:
        """The compiled tree, for planecut's other modules."""
        with self.lock:
            return self._core

    @property
    def layout(self) -> Layout:
        with self.lock:
            layout = self._until_edited("layout", lambda: Layout(self._core.compacted(), self.contents))
            self._core = layout.core
            return layout

    @property
    def dimensions(self) -> int:
        return self.contents.dimensions

    @property
    def scene(self) -> Scene:
        """The objects as they now stand, whose faces `sources` counts. Empty in 2D."""
        return self.contents.scene

    @property
    def objects(self) -> list[int]:
        """The numbers of the objects, in the order of their faces."""
        return list(self.contents.bodies)

    @property
    def bounds(self) -> Floats:
        """(2, d): the lowest and highest coordinates; zeros for an empty tree."""
        return self.contents.bounds

    @property
    def triangles(self) -> Floats:
        """(n, 3, 3): the scene's triangles. In 2D, the (n, 2, 2) segments."""
        return self.contents.whole.simplices

    @property
    def fragments(self) -> list[Floats]:
        """(k, d) convex polygons that tile the faces and are wound as they are. In 2D, (2, 2) segments."""
        return self.layout.fragments

    @property
    def points(self) -> Floats:
        """The fragments, flat: fragment i is `points[offsets[i]:offsets[i + 1]]`."""
        return self.layout.points

    @property
    def offsets(self) -> Ints:
        return self.layout.offsets

    @property
    def sources(self) -> Indices:
        """The input face of each fragment."""
        return self.layout.sources

    @property
    def planes(self) -> Floats:
        """(n, d + 1): each node's unit normal and offset; `normal @ point + offset` is positive in front."""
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
        return self.layout.statistics

    def insert(self, geometry: Geometry) -> int:
        """Add a mesh, a scene or segments as one object, after all other faces. Returns its number."""
        body = Body.of(geometry)
        if not body.meshes and not body.face_count:
            raise InputError("there is nothing to insert: a tree holds faces, not lines or points")
        with self.lock:
            number = self.contents.next_number
            self._edit(number, body)
        return number

    def move(self, number: int, motion: ArrayLike) -> None:
        """Move an object from where it is, by an offset or an affine matrix: 4 x 4, or 3 x 3 in 2D."""
        with self.lock:
            self._edit(number, self.contents.body(number).moved(motion))

    def remove(self, number: int) -> None:
        """Take an object out. Other objects keep their numbers, and later faces move up."""
        with self.lock:
            self.contents.body(number)
            self._edit(number, None)

    def rebuild(self) -> None:
        """Build the tree afresh. Edits do so by themselves when it has degraded."""
        with self.lock:
            self._core = self.recipe.build(self.contents, thread_count(self.threads))
            self.rebuilds += 1
            self._derived, self._built, self._work = {}, None, 0

    def _until_edited(self, name: str, derive: Callable[[], Derived]) -> Derived:
        with self.lock:
            if name not in self._derived:
                self._derived[name] = derive()
            derived: Derived = self._derived[name]
            return derived

    def _edit(self, number: int, new: Body | None) -> None:
        """If this fails or is interrupted, the tree holds what it held before."""
        contents = self.contents.replacing(number, new)
        built = self._built = self._built or self._bulk()
        nothing = Body(
            (), np.empty((0, self.dimensions, self.dimensions)), np.empty((0, 3)), np.empty(0, np.int32)
        )
        old, place = self.contents.bodies.get(number, nothing), self.contents.place_of(number)
        self._derived = {}
        if sys.getrefcount(self._core) > 2:  # The attribute and the argument.
            self._core = self._core.compacted()
        try:
            depth = self._exchange(place, old, new or nothing, limited=True)
        except BaseException:
            self._exchange(place, new or nothing, old, limited=False)
            raise
        self.contents = contents
        if new is None:
            self.recipe = self.recipe.without_faces(place.face, old.face_count)
        self._work += len((new or old).faces) * max(1, depth / (built.depth + 1))
        if self._work > _INSPECTION * built.triangles:
            self._work = 0
            if _has_degraded(self._bulk(), built):
                with suppress(LimitError):  # The tree as it stands is slower, but right.
                    self.rebuild()

    def _exchange(self, place: Place, old: Body, new: Body, *, limited: bool) -> int:
        end, shift = place.simplex + len(old.faces), new.face_count - old.face_count
        self._core.replace(place.simplex, end, new.triangles, new.precision, new.faces + place.face, shift)
        return self.recipe.insert(self._core, new, place, thread_count(self.threads), limited=limited)

    def _bulk(self) -> Bulk:
        layout = self.layout
        return Bulk(layout.triangle_count, len(layout.depths) // 2, int(layout.depths.max()))


def _has_degraded(now: Bulk, built: Bulk) -> bool:
    growth = (now.triangles + 1) / (built.triangles + 1)
    return (
        now.depth > _DEGRADED * (built.depth + math.log2(max(growth, 1))) + _SPARE_LEVELS
        or now.nodes > _DEGRADED * growth * (built.nodes + 1) + _SPARE_NODES
    )
