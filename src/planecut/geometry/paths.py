"""Many polygons or polylines, in the plane or in space, as two flat arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base.arrays import (
    Bools,
    Floats,
    Ints,
    joined,
    offsets_of,
    owners_of,
    split_runs,
    successors_of,
    take_runs,
)
from planecut.geometry.planar import cross


class Paths:
    """Path i is `points[offsets[i]:offsets[i + 1]]`, never empty. A ring does not repeat its first point."""

    def __init__(self, points: Floats, offsets: Ints) -> None:
        self.points = np.ascontiguousarray(points, np.float64)
        self.offsets = np.ascontiguousarray(offsets, np.int64)

    @classmethod
    def of(cls, paths: Iterable[ArrayLike]) -> "Paths":
        """From `paths`, a list of (k, 2) arrays."""
        arrays = [np.asarray(path, np.float64) for path in paths]
        return cls(joined(arrays, np.empty((0, 2))), offsets_of([len(array) for array in arrays]))

    @classmethod
    def joined(cls, groups: Sequence["Paths"]) -> "Paths":
        counts = np.concatenate([np.diff(group.offsets) for group in groups])
        return cls(np.concatenate([group.points for group in groups]), offsets_of(counts))

    @classmethod
    def uniform(cls, corners: Floats) -> "Paths":
        """From (n, k, d) corners, such as those of segments or triangles."""
        count, size, dimensions = corners.shape
        return cls(corners.reshape(-1, dimensions), size * np.arange(count + 1))

    @classmethod
    def chaining(cls, segments: Floats, is_first: Bools) -> "Paths":
        """Polylines from (n, 2, d) segments, each of which starts one or goes on from the segment before."""
        points, firsts = (
            segments[np.column_stack([is_first, np.ones_like(is_first)])],
            np.flatnonzero(is_first),
        )
        return cls(points, np.append(firsts + np.arange(len(firsts)), len(points)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def tolist(self) -> list[Floats]:
        """One array of points for each path."""
        return split_runs(self.points, self.offsets)

    def take(self, numbers: NDArray[np.integer[Any]]) -> "Paths":
        positions, offsets = take_runs(self.offsets, numbers)
        return Paths(self.points.take(positions, axis=0), offsets)

    def with_points(self, kept: Bools) -> "Paths":
        return Paths(self.points[kept], offsets_of(kept)[self.offsets])

    def reversed(self, chosen: Bools | bool = True) -> "Paths":
        """With these running the other way."""
        owners, forwards = owners_of(self.offsets), np.arange(len(self.points))
        backwards = self.offsets[owners] + self.offsets[owners + 1] - 1 - forwards
        is_turned = np.broadcast_to(chosen, len(self))[owners]
        return Paths(self.points[np.where(is_turned, backwards, forwards)], self.offsets)

    def boxes(self) -> tuple[Floats, Floats]:
        """The low and the high corner of each."""
        starts = self.offsets[:-1]
        return np.minimum.reduceat(self.points, starts), np.maximum.reduceat(self.points, starts)

    def signed_areas(self) -> Floats:
        """Of each path as a ring: positive around a region, negative around a hole."""
        owners = owners_of(self.offsets)
        here = self.points - self.points[self.offsets[owners]]
        there = here[successors_of(self.offsets)]
        return np.bincount(owners, cross(here, there), len(self)) / 2

    def are_loops(self) -> Bools:
        """Whether each polyline goes somewhere and returns to its start."""
        first, last = self.offsets[:-1], self.offsets[1:] - 1
        loops: Bools = np.all(self.points[first] == self.points[last], axis=1) & (last - first > 2)
        return loops


def closed(rings: Paths) -> Paths:
    """As lines that return to their start."""
    points = np.insert(rings.points, rings.offsets[1:], rings.points[rings.offsets[:-1]], axis=0)
    return Paths(points, rings.offsets + np.arange(len(rings) + 1))
