"""Many convex polygons, or in 2D segments, that are cut by planes all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planecut import limits
from planecut.base.arrays import Bools, Floats, Ints, dots, offsets_of, owners_of, successors_of, take_runs
from planecut.errors import LimitError


@dataclass(frozen=True)
class Patches:
    """Patch i is `points[offsets[i]:offsets[i + 1]]`. Its parts keep its `tags[i]`."""

    points: Floats
    offsets: Ints
    tags: Ints

    @classmethod
    def of(cls, corners: Floats, tags: Ints) -> "Patches":
        """From (n, k, d) corners."""
        count, each, dimensions = corners.shape
        return cls(corners.reshape(-1, dimensions), each * np.arange(count + 1), tags)

    @classmethod
    def joined(cls, parts: Sequence["Patches"]) -> "Patches":
        if sum(map(len, parts)) > limits.MAX_PATH_PORTALS:
            raise LimitError(
                f"planning needs more than {limits.MAX_PATH_PORTALS:,} portals"
                " (planecut.limits.MAX_PATH_PORTALS); give a coarser resolution or smaller bounds"
            )
        counts = np.concatenate([np.diff(part.offsets) for part in parts])
        points, tags = np.concatenate([p.points for p in parts]), np.concatenate([p.tags for p in parts])
        return cls(points, offsets_of(counts), tags)

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def owners(self) -> Ints:
        return owners_of(self.offsets)

    @cached_property
    def centres(self) -> Floats:
        centres: Floats = self.reduced(np.add, self.points) / np.diff(self.offsets)[:, None]
        return centres

    @cached_property
    def bounds(self) -> Floats:
        """(n, 2, d)."""
        return np.stack(
            [self.reduced(np.minimum, self.points), self.reduced(np.maximum, self.points)], axis=1
        )

    @property
    def sizes(self) -> Floats:
        """The longest side of each patch's box."""
        sizes: Floats = (self.bounds[:, 1] - self.bounds[:, 0]).max(axis=1)
        return sizes

    def reduced(self, operation: np.ufunc, values: Floats) -> Floats:
        """Values of corners, combined for each patch."""
        return operation.reduceat(values, self.offsets[:-1]) if len(self) else values

    def tagged(self, tags: Ints) -> "Patches":
        return Patches(self.points, self.offsets, tags)

    def where(self, chosen: Bools) -> "Patches":
        indices = np.flatnonzero(chosen)
        corners, offsets = take_runs(self.offsets, indices)
        return Patches(self.points[corners], offsets, self.tags[indices])

    def split(
        self, planes: Floats, rounding: float, flat: Bools | bool = True
    ) -> tuple["Patches", "Patches"]:
        """The parts in front of each patch's plane, and those behind it.

        Args:
            planes: (n, d + 1), each a unit normal and an offset.
            rounding: a corner this close to the plane is in it.
            flat: whether a patch that lies in its plane goes in front.
        """
        heights = heights_over(planes[self.owners], self.points)
        heights[np.abs(heights) <= rounding] = 0
        above, below = self.reduced(np.maximum, heights) > 0, self.reduced(np.minimum, heights) < 0
        in_plane = ~above & ~below

        following = successors_of(self.offsets)
        crosses = np.sign(heights) * np.sign(heights[following]) < 0
        crosses[self.offsets[1:][np.diff(self.offsets) == 2] - 1] = False  # A segment's way back.
        starts, ends = np.flatnonzero(crosses), following[crosses]
        parts = heights[starts] / (heights[starts] - heights[ends])
        # Each corner is followed by the point where its edge crosses.
        points = np.repeat(self.points[:, None], 2, axis=1)
        points[starts, 1] += (self.points[ends] - self.points[starts]) * parts[:, None]

        def side(corners: Bools, kept: Bools) -> Patches:
            chosen = np.column_stack([corners, crosses]) & kept[self.owners, None]
            counts = np.bincount(self.owners, chosen.sum(axis=1), len(self)).astype(np.int64)
            return Patches(points[chosen], offsets_of(counts[kept]), self.tags[kept])

        flat = np.asarray(flat)
        return side(heights >= 0, above | (in_plane & flat)), side(heights <= 0, below | (in_plane & ~flat))

    def halved(self, rounding: float) -> "Patches":
        return Patches.joined(self.split(halving_planes(self.bounds), rounding))


def halving_planes(boxes: Floats) -> Floats:
    """Across the longest side of each of (n, 2, d) boxes, facing up its axis."""
    normals = np.eye(boxes.shape[2])[np.argmax(boxes[:, 1] - boxes[:, 0], axis=1)]
    return planes_through(boxes.mean(axis=1), normals)


def planes_through(points: Floats, normals: Floats) -> Floats:
    return np.concatenate([normals, -dots(points, normals)[..., None]], axis=-1)


def heights_over(planes: Floats, points: Floats) -> Floats:
    heights: Floats = dots(planes[..., :-1], points) + planes[..., -1]
    return heights
