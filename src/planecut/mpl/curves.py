"""What is visible of lines."""

import numpy as np

from planecut.mpl.segments import ShapeSegments, WorldSpans, in_world, segments_of
from planecut.mpl.shapes import Shapes
from planecut.mpl.surfaces import VisibleFaces
from planecut.mpl.view import AxesView
from planecut.visibility.surface_curves import cut_curves


def cut_lines(
    shapes: Shapes, surfaces: VisibleFaces, view: AxesView
) -> tuple[ShapeSegments, WorldSpans] | None:
    """The shapes that are only stroked, in the world."""
    chains = shapes.lines()
    if not len(chains.shapes):
        return None
    segments, exists = segments_of(chains)
    segments = in_world(segments.take(exists & ~np.isnan(segments.ends[..., 0]).any(axis=1)), shapes, view)
    spans, lying = cut_curves(segments.ends, segments.follows, surfaces.occluders, segments.ranks)
    spans = surfaces.visibility.among_rings(spans, segments.ends)
    return segments._replace(lying=lying), WorldSpans(spans.segments, spans.layers, spans.intervals)
