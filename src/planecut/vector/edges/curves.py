"""Segments in space, each with what it is and where it comes from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, Indices, Ints

KINDS = ("line", "section", "boundary", "silhouette", "part", "crease", "intersection", "tangent", "slice")
"""Where an edge is of several kinds, or lines of several kinds coincide, the first of these counts."""

SPLINE = -2
"""In place of a conic: a segment of some other smooth curve."""


class FeatureLines(NamedTuple):
    ends: Floats
    """(n, 2, 3)."""
    kinds: Ints
    """Places in `KINDS`."""
    faces: Indices
    """(n, 2): the faces that it lies on, or -1."""
    sources: Ints
    """For a side of a face, the corner that it starts from; for a line, its polyline; otherwise -1."""
    probes: Floats
    """(n, 2, 3): the segment whose visibility it has. Mostly that is itself."""
    conics: Ints
    """The circle or ellipse that it is a chord of, or -1, or `SPLINE`."""

    @classmethod
    def of(cls, kind: str, ends: Floats, faces: ArrayLike = -1, sources: ArrayLike = -1) -> "FeatureLines":
        count = len(ends)
        return cls(
            ends,
            np.full(count, KINDS.index(kind)),
            np.broadcast_to(faces, (count, 2)).astype(np.int32),
            np.broadcast_to(sources, count).astype(np.int64),
            ends,
            np.full(count, -1),
        )

    @classmethod
    def joining(cls, parts: Sequence["FeatureLines"]) -> "FeatureLines":
        parts = [part for part in parts if len(part.kinds)] or [cls.of("line", np.empty((0, 2, 3)))]
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, chosen: Ints) -> "FeatureLines":
        return FeatureLines._make(column.take(chosen, axis=0) for column in self)
