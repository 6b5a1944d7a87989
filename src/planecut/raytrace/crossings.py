"""Places where rays cross surfaces, as flat arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, run_starts

# Faces whose normals are this near (the cosine's distance from 1) may be one layer of coplanar faces.
_PARALLEL = 1e-6

Columns = TypeVar("Columns", bound=tuple[Any, ...])
"""A named tuple of arrays that have the same number of rows."""


class Intersections(NamedTuple):
    """By ray, and then front to back, unless said otherwise."""

    rays: Ints
    t: Floats
    faces: Ints
    points: Floats
    normals: Floats  # Of the surface itself: unit, toward its front.
    smooth: Floats  # The normal for shading.
    bulges: Floats  # From the point to the rounded surface that `smooth` suggests, where shadows start.
    uv: Floats
    colors: Floats  # Before the texture.
    slack: Floats  # Of the face's precision.
    floor: Floats

    @classmethod
    def none(cls) -> "Intersections":
        whole, real, triples = np.empty(0, np.int64), np.empty(0), np.empty((0, 3))
        uv, colors = np.empty((0, 2)), np.empty((0, 4))
        return cls(whole, real, whole, triples, triples, triples, triples, uv, colors, real, real)

    @classmethod
    def joined(cls, parts: Sequence["Intersections"]) -> "Intersections":
        return rows_joined([part for part in parts if len(part.t)] or [cls.none()])

    def take(self, rows: Ints) -> "Intersections":
        return rows_taken(self, rows)

    def where(self, kept: Bools) -> "Intersections":
        return self if kept.all() else self.take(np.flatnonzero(kept))

    @property
    def leading(self) -> Bools:
        """Whether each is the first of its ray."""
        return run_starts(self.rays)

    def flush(self, nearer: Ints, farther: Ints, directions: Floats) -> Bools:
        """Whether each pair of rows is on one ray, and on faces that are coplanar there."""
        tied: Bools = self.rays[nearer] == self.rays[farther]
        a, b = nearer[tied], farther[tied]
        apart = np.abs((self.t[b] - self.t[a]) * dots(self.normals[a], directions[self.rays[a]]))
        parallel = np.abs(dots(self.normals[a], self.normals[b])) > 1 - _PARALLEL
        tied[tied] = parallel & (
            apart <= self.slack[a] + self.slack[b] + np.minimum(self.floor[a], self.floor[b])
        )
        return tied

    def order(self, directions: Floats) -> Ints:
        """The rows by ray and then front to back, with the later of coplanar faces first."""
        rows = np.lexsort((self.t, self.rays))
        tied = self.flush(rows[:-1], rows[1:], directions)
        return rows[np.lexsort((-self.faces[rows], np.cumsum(np.append(0, ~tied))))] if tied.any() else rows


def rows_taken(columns: Columns, rows: Ints) -> Columns:
    kind: Any = type(columns)
    taken: Columns = kind(*(column.take(rows, axis=0) for column in columns))
    return taken


def rows_joined(parts: Sequence[Columns]) -> Columns:
    kind: Any = type(parts[0])
    return parts[0] if len(parts) == 1 else kind(*map(np.concatenate, zip(*parts, strict=True)))
