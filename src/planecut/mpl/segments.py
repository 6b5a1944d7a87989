"""Lines and the edges of faces, as the segments that the kernel cuts."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Indices, Ints, owners_of, successors_of
from planecut.geometry.clipping import clip_segments, points_along
from planecut.mpl import clipping
from planecut.mpl.shapes import ShapePaths, Shapes
from planecut.mpl.view import AxesView
from planecut.visibility.kernel import Visibility


class WorldSpans(NamedTuple):
    """The kernel's `Spans`, without their places in the picture."""

    segments: Indices
    layers: Indices
    intervals: Floats

    def merged(self, other: "WorldSpans") -> "WorldSpans":
        """With those of other segments, in order."""
        order = np.argsort(np.concatenate([self.segments, other.segments]), kind="stable")
        pairs: Iterable[Any] = zip(self, other, strict=True)
        return WorldSpans._make(np.concatenate(pair).take(order, axis=0) for pair in pairs)


class ShapeSegments(NamedTuple):
    ends: Floats
    """(n, 2, 3)."""
    probes: Floats
    """The same, moved to where their visibility is tested."""
    shapes: Ints
    follows: Bools
    """Whether each continues the one before it."""
    ranks: Ints
    """The first shape that covers each where they are coplanar."""
    lying: Bools
    """Whether each is part of a curve on a surface, whose visibility is only as good as the two samplings."""

    def take(self, kept: Bools) -> "ShapeSegments":
        if kept.all():
            return self
        follows = self.follows & np.roll(kept, 1)
        return ShapeSegments._make(column.compress(kept, axis=0) for column in self._replace(follows=follows))

    def cuts(self, chosen: Bools, visibility: Visibility) -> WorldSpans:
        """Of the chosen edges, numbered among all. They are as sure as their faces."""
        probes = self.probes[chosen]
        spans = visibility.spans(probes, self.ranks[chosen], np.zeros((len(probes), 3)))
        spans = visibility.among_rings(spans, probes)
        return WorldSpans(
            np.flatnonzero(chosen).astype(np.int32)[spans.segments], spans.layers, spans.intervals
        )

    def trimmed(self, heights: Floats) -> "ShapeSegments":
        """The parts where all of the (n, 2, k) heights are positive."""
        if heights.min(initial=0) >= 0:
            return self
        intervals = clip_segments(heights)
        ends, probes = (points_along(part, intervals.clip(0, 1)) for part in (self.ends, self.probes))
        firsts, lasts = intervals.T
        follows = self.follows & (firsts == 0) & np.roll(lasts == 1, 1)
        return self._replace(ends=ends, probes=probes, follows=follows).take(firsts < lasts)


def segments_of(chains: ShapePaths) -> tuple[ShapeSegments, Bools]:
    """One from each point to the next in its ring, and whether the chain really has it."""
    count = len(chains.points)
    ends = chains.points.take(np.column_stack([np.arange(count), successors_of(chains.offsets)]), axis=0)
    follows, exists = np.ones((2, count), bool)
    follows[chains.offsets[:-1]] = False
    exists[chains.offsets[1:] - 1] = chains.closed
    shapes = chains.shapes[owners_of(chains.offsets)]
    return ShapeSegments(ends, ends, shapes, follows, shapes + 1, np.zeros(count, bool)), exists


def in_world(segments: ShapeSegments, shapes: Shapes, view: AxesView) -> ShapeSegments:
    """From box coordinates, cut off at the eye, and at the axis limits where that is asked for."""
    clipped = shapes.clipped[segments.shapes]
    if clipped.any():
        segments = segments.trimmed(np.where(clipped[:, None, None], clipping.clearances(segments.ends), 1))
    segments = segments._replace(ends=view.to_world(segments.ends), probes=view.to_world(segments.probes))
    return segments.trimmed(view.clearances(segments.ends)[..., None])
