"""Nearest neighbours and radius queries among points of any dimension."""

import operator
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut._core import points as core
from planecut.base.arguments import as_flag
from planecut.base.arrays import Floats, Ints, as_floats, as_points, as_queries, take_runs
from planecut.base.jobs import thread_count
from planecut.errors import InputError, LimitError, check_choice
from planecut.trees.locality import local_order
from planecut.trees.rays import as_reach

PointIndexKind = Literal["kd", "quadtree", "octree"]
KINDS = {"kd": None, "quadtree": 2, "octree": 3}
"""Each kind, and the one dimension that it is for."""


class Neighbours(NamedTuple):
    """The neighbours of query i, counted in C order, are `indices[offsets[i]:offsets[i + 1]]`, ascending."""

    indices: Ints
    offsets: Ints


class PointIndex:
    """A tree over (n, d) points, with Euclidean distances. Queries take and give the shapes that SciPy's do.

    Args:
        kind: "kd", or "quadtree" in 2D, or "octree" in 3D.
        threads: for building and for queries; by default, the cores that the process may use.

    Attributes:
        points: a read-only copy of them.
    """

    def __init__(self, points: ArrayLike, kind: PointIndexKind = "kd", *, threads: int | None = None) -> None:
        check_choice("kind", kind, tuple(KINDS))
        given = points if isinstance(points, np.ndarray) else as_floats(points, "points")
        if given.ndim != 2 or not given.shape[1]:
            raise InputError(f"points must have shape (n, dimensions), not {given.shape}")
        self.dimensions: int = given.shape[1]
        if KINDS[kind] not in (None, self.dimensions):
            raise InputError(
                f"the {kind} is for {KINDS[kind]} dimensions, not {self.dimensions}: use kind='kd'"
            )
        self.points = as_points(given, "points", self.dimensions)
        self.kind, self.threads = kind, threads
        self._tree = core.build(self.points, kind != "kd", thread_count(threads))

    def query(
        self, x: ArrayLike, k: int | Sequence[int] = 1, *, distance_upper_bound: float = np.inf
    ) -> tuple[Any, Any]:
        """The distances and indices of the k nearest points to each of (..., d) queries, nearest first.

        Both have shape (..., k), or (...) if k is 1. A list as k picks those ranks, counted from 1.
        A neighbour that is missing, or not nearer than `distance_upper_bound`, has distance inf and index n.

        Among points that are equally far, the kind of tree decides which are returned.

        Args:
            x: (..., d) queries.
        """
        queries, shape = as_queries(x, "x", self.dimensions)
        count, columns = _ranks(k)
        bound = as_reach(distance_upper_bound, "distance_upper_bound")
        if max(len(queries), 1) * count > limits.MAX_RESULTS:
            raise LimitError(
                f"{len(queries):,} queries for {count:,} neighbours are past the limit of"
                f" {limits.MAX_RESULTS:,} (planecut.limits.MAX_RESULTS): ask in smaller batches"
            )
        distances, indices = np.empty((len(queries), count)), np.empty((len(queries), count), np.int64)
        order = local_order(queries)
        self._tree.nearest(
            queries.take(order, axis=0), order, bound, distances, indices, thread_count(self.threads)
        )
        shape = *shape, count
        return distances.reshape(shape)[..., columns][()], indices.reshape(shape)[..., columns][()]

    def within(self, x: ArrayLike, r: ArrayLike) -> Neighbours:
        """The points at most `r` from each query, as flat `indices` and `offsets`.

        Args:
            x: (..., d) queries.
            r: one radius, or one for each query.
        """
        queries, radii, _ = self._as_balls(x, r)
        order = local_order(queries)
        indices, offsets = self._tree.within(
            queries.take(order, axis=0), radii[order], limits.MAX_RESULTS, thread_count(self.threads)
        )
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order))
        entries, offsets = take_runs(offsets, ranks)
        return Neighbours(indices[entries], offsets)

    def query_ball_point(self, x: ArrayLike, r: ArrayLike, *, return_length: bool = False) -> Any:
        """What `within` finds, as a sorted list for one query and an array of lists for many.

        Args:
            x: (..., d) queries.
            r: one radius, or one for each query.
            return_length: whether to give only how many there are.
        """
        queries, radii, shape = self._as_balls(x, r)
        if as_flag(return_length, "return_length"):
            order, counts = local_order(queries), np.empty(len(queries), np.int64)
            self._tree.count_within(
                queries.take(order, axis=0), radii[order], counts, thread_count(self.threads)
            )
            counts[order] = counts.copy()
            return counts.reshape(shape)[()]
        indices, offsets = self.within(queries, radii)
        flat = indices.tolist()
        lists = (flat[start:end] for start, end in pairwise(offsets.tolist()))
        return np.fromiter(lists, object, len(queries)).reshape(shape)[()]

    def _as_balls(self, x: ArrayLike, r: ArrayLike) -> tuple[Floats, Floats, tuple[int, ...]]:
        (queries, shape), radii = as_queries(x, "x", self.dimensions), as_floats(r, "r")
        if not (radii >= 0).all():
            raise InputError("r must be 0 or more")
        try:
            return queries, np.broadcast_to(radii, shape).reshape(-1), shape
        except ValueError:
            raise InputError(
                f"r must be one radius, or one for each query {shape}, not {radii.shape}"
            ) from None

    def __len__(self) -> int:
        return len(self.points)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(PointIndex, threads=self.threads), (self.points, self.kind)

    def __repr__(self) -> str:
        return f"<PointIndex: {self.kind}, {len(self):,} points in {self.dimensions}D>"


def _ranks(k: Any) -> tuple[int, int | slice | list[int]]:
    """How many neighbours to find, and which of them to return."""
    listed = isinstance(k, Sequence) or np.ndim(k) > 0
    try:
        ranks = [operator.index(rank) for rank in (k if listed else [k])]
    except TypeError:
        ranks = []
    if min(ranks, default=0) < 1:
        raise InputError(f"k must be a whole number, 1 or more, or a list of them, not {k!r}")
    if listed:
        return max(ranks), [rank - 1 for rank in ranks]
    return ranks[0], 0 if ranks[0] == 1 else slice(None)
