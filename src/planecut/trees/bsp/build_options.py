"""How a tree is built: the options, checked once, and the calls into the core that follow them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut._core import bsp
from planecut.base.arrays import Floats, Indices, Ints, as_floats, as_number, as_whole
from planecut.errors import InputError, LimitError, check_choice
from planecut.trees.bsp.objects import ObjectStart, ObjectTable, TreeObject
from planecut.trees.bsp.space import as_box, as_distance, rounding_of

Splitter = Literal["hybrid", "random", "best", "given", "axis"]
SPLITTERS: tuple[Splitter, ...] = get_args(Splitter)
"""In the order of the core's `Splitter`."""
UNWEIGHING = ("random", "given")
"""Those that take planes as they come, and so have no use for `candidates` or `balance`."""

_LARGEST = 2**31 - 1
_FREE_CUTS = 4  # For each triangle: a random autopartition of a scanned model makes about three.
_AXIS_LEAF_SIZE = 16


@dataclass(frozen=True, kw_only=True, eq=False)
class BuildOptions:
    """See `BSPTree`."""

    splitter: Splitter
    seed: int
    candidates: int
    balance: float
    leaf_size: int
    max_depth: int | None
    tolerance: float | None
    order: Ints
    regions: Floats

    def __post_init__(self) -> None:
        check_choice("splitter", self.splitter, SPLITTERS)
        as_whole(self.seed, "seed", 0, 2**64 - 1)
        as_whole(self.candidates, "candidates", 1, _LARGEST)
        as_whole(self.leaf_size, "leaf_size", 0, _LARGEST)
        if self.max_depth is not None:
            as_whole(self.max_depth, "max_depth", 0, _LARGEST)
        as_number(self.balance, "balance", 0, 1)
        if self.tolerance is not None:
            as_distance(self.tolerance, "tolerance")
        if len(self.order) and self.splitter != "given":
            raise InputError(f"an order is for the splitter 'given', not {self.splitter!r}")

    @staticmethod
    def defaults(splitter: str, dimensions: int) -> tuple[int, float, int]:
        """Candidates, balance and leaf size. Segments are cheap to test, so more of them are tried."""
        candidates, balance = (8, 0.05) if dimensions == 3 else (32, 0.03)
        return candidates, balance, _AXIS_LEAF_SIZE if splitter == "axis" else 0

    @property
    def completes(self) -> bool:
        """Whether building goes on until no leaf holds a face."""
        return self.leaf_size == 0 and self.max_depth is None and self.splitter != "axis"

    def build(self, table: ObjectTable, threads: int) -> bsp.Tree:
        core = bsp.Tree()
        core.dimensions = table.dimensions
        if len(self.regions):
            planes, links = _fences(self.regions)
            core.set_nodes(planes, links, np.empty((0, 2), np.int32), np.empty((0, 3)))
            core.reserved = len(links)
        core.replace(0, 0, table.whole.triangles, table.whole.precision, table.whole.faces, 0)
        self.insert(core, table.whole, ObjectStart(0, 0), threads)
        return core

    def insert(
        self, core: bsp.Tree, item: TreeObject, start: ObjectStart, threads: int, *, limited: bool = True
    ) -> int:
        """File an object whose triangles the core has, and say how deep it went among the old nodes."""
        strategy = bsp.Strategy(
            splitter=SPLITTERS.index(self.splitter),
            candidates=int(self.candidates),
            balance=float(self.balance),
            leaf_size=int(self.leaf_size),
            max_depth=_LARGEST if self.max_depth is None else int(self.max_depth),
        )
        with cut_limit(len(item.faces), "this tree") as most_cuts:
            return core.insert(
                self._sequence(item.faces + start.face) + start.simplex,
                strategy,
                seed=int(self.seed),
                tolerance=-1.0 if self.tolerance is None else float(self.tolerance),
                most_cuts=most_cuts if limited else _LARGEST,
                threads=threads,
            )

    def without_faces(self, start: int, count: int) -> "BuildOptions":
        """For the faces that remain, and are renumbered, when these go."""
        kept = self.order[(self.order < start) | (self.order >= start + count)]
        return replace(self, order=np.where(kept < start, kept, kept - count))

    def _sequence(self, faces: Indices) -> Indices:
        """Indices into `faces`, the preferred splitters first."""
        if self.splitter == "random":
            return np.random.default_rng(self.seed).permutation(len(faces)).astype(np.int32)
        if not len(self.order):
            return np.arange(len(faces), dtype=np.int32)
        ranks = np.full(max(self.order.max(), faces.max(initial=0)) + 1, len(self.order))
        ranks[self.order] = np.arange(len(self.order))
        return np.argsort(ranks[faces], kind="stable").astype(np.int32)


@contextmanager
def cut_limit(triangles: int, what: str) -> Iterator[int]:
    """The most cuts that a job on so many triangles may make, and the message if it needs more."""
    try:
        yield int(limits.MAX_BSP_CUTS) + _FREE_CUTS * triangles
    except LimitError:
        raise LimitError(
            f"{what} needs more than {limits.MAX_BSP_CUTS:,} cuts (planecut.limits.MAX_BSP_CUTS),"
            " as large faces that cross do"
        ) from None


def as_order(order: ArrayLike | None, face_count: int) -> Ints:
    faces = as_floats(() if order is None else order, "order")
    if faces.ndim != 1 or not ((faces >= 0) & (faces < face_count) & (faces == np.floor(faces))).all():
        raise InputError(f"order must be a list of face numbers below {face_count:,}")
    if len(set(faces.tolist())) < len(faces):
        raise InputError("order must not name a face twice")
    return faces.astype(np.int64)


def as_regions(reserve: ArrayLike | None, dimensions: int) -> Floats:
    """(k, 2, dimensions), from one box or several."""
    boxes = as_floats(() if reserve is None else reserve, "reserve")
    if boxes.ndim != 3 and boxes.shape != (0,):
        boxes = boxes[None]
    regions = [as_box(box, "a reserved region", dimensions) for box in boxes]
    return np.array(regions).reshape(-1, 2, dimensions)


def _fences(regions: Floats) -> tuple[Floats, Indices]:
    """The top of a tree: planes along the regions' sides, as `Tree.set_nodes` takes them."""
    planes, links = [np.zeros(5)], [(-1, -1, 0)]
    pending = [(0, np.array([[-np.inf], [np.inf]]).repeat(regions.shape[2], axis=1), regions)]
    while pending:
        node, cell, boxes = pending.pop()
        boxes = boxes[((boxes[:, 0] < cell[1]) & (boxes[:, 1] > cell[0])).all(axis=1)]
        sides = np.argwhere((boxes > cell[0]) & (boxes < cell[1]))
        if not len(sides):
            continue
        # Of the sides that cross this cell, one that cuts the fewest regions, and of those the middle one.
        axes, values = sides[:, 2], boxes[tuple(sides.T)]
        below = (boxes[:, 0, axes] < values).sum(axis=0)
        above = (boxes[:, 1, axes] > values).sum(axis=0)
        best = np.lexsort((np.abs(above - below), above + below))[0]
        axis, value = axes[best], values[best]
        planes[node] = np.array([*np.eye(3)[axis], -value, rounding_of(regions)])
        links[node] = (len(links), len(links) + 1, 0)
        for end in (0, 1):
            half = cell.copy()
            half[end, axis] = value
            pending.append((len(links), half, boxes))
            planes.append(np.zeros(5))
            links.append((-1, -1, 0))
    return np.array(planes), np.array(links, np.int32)
