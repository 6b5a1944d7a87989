"""What is visible of lines."""

import numpy as np

from planecut.mpl.segments import Segments, in_world, segments_of
from planecut.mpl.shapes import Shapes
from planecut.mpl.surfaces import Surfaces
from planecut.mpl.view import View
from planecut.vector.surface_curves import Cuts, cut_curves


def cut_lines(shapes: Shapes, surfaces: Surfaces, view: View) -> tuple[Segments, Cuts] | None:
    """The shapes that are only stroked, in the world."""
    chains = shapes.lines()
    if not len(chains.shapes):
        return None
    segments, exists = segments_of(chains)
    segments = in_world(segments.take(exists & ~np.isnan(segments.ends[..., 0]).any(axis=1)), shapes, view)
    if not len(surfaces.sheets.rings.shapes):
        return segments, segments.cuts(np.ones(len(segments.shapes), bool), surfaces.sight)

    cuts, probes, lying = cut_curves(segments.ends, segments.follows, segments.ranks, surfaces, view)
    return segments._replace(probes=probes, lying=lying), cuts
