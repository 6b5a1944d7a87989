"""What is visible of the stroked outlines of faces."""

import numpy as np

from planecut.geometry.topology import weld
from planecut.mpl.segments import ShapeSegments, WorldSpans, in_world, segments_of
from planecut.mpl.shapes import Shapes
from planecut.mpl.surfaces import VisibleFaces
from planecut.mpl.view import AxesView
from planecut.visibility.kernel import HIDDEN

_WIDEST_FILLER = 1.0  # Points: Matplotlib's default.
_FAINT = 0.1  # A border between colours this close can move by half of that width unseen.
_UNRANKED = np.iinfo(np.int32).max


def cut_edges(
    shapes: Shapes, surfaces: VisibleFaces, view: AxesView
) -> tuple[ShapeSegments, WorldSpans] | None:
    """The stroked outlines of filled shapes, in the world."""
    rings = surfaces.tessellation.rings
    if not shapes.stroked[rings.shapes].any():
        return None
    segments, exists = segments_of(rings)
    probes, inside = surfaces.tessellation.inset_sides
    if len(surfaces.recut):
        inside = inside & ~np.isin(segments.shapes, surfaces.recut)
        probes = np.where(inside[:, None, None], probes, segments.ends)
    segments = segments._replace(probes=probes, ranks=np.where(inside, segments.shapes + 1, _UNRANKED))
    layers, is_uniform = surfaces.uniform_layers()
    is_hidden = inside & (is_uniform & (layers == HIDDEN))[segments.shapes]
    segments = in_world(segments.take(exists & shapes.stroked[segments.shapes] & ~is_hidden), shapes, view)

    # Nearly all faces are wholly visible, and then so are their edges.
    is_plain = is_uniform[segments.shapes] & (segments.ranks != _UNRANKED)
    plain = np.flatnonzero(is_plain).astype(np.int32)
    whole = WorldSpans(plain, layers[segments.shapes[plain]], np.tile([0.0, 1.0], (len(plain), 1)))
    return _without_twins(segments, whole.merged(segments.cuts(~is_plain, surfaces.visibility)), shapes)


def _without_twins(
    segments: ShapeSegments, cuts: WorldSpans, shapes: Shapes
) -> tuple[ShapeSegments, WorldSpans]:
    """Where two faces show the same opaque edge, keep one: antialiasing would add them up to a wider line."""
    is_whole = (cuts.intervals[:, 0] == 0) & (cuts.intervals[:, 1] == 1) & (cuts.layers != HIDDEN)
    indices = np.flatnonzero(is_whole & shapes.shares_edges[segments.shapes[cuts.segments]])
    numbers = cuts.segments[indices]
    start, end = segments.ends.take(numbers, axis=0).transpose(1, 0, 2)
    steps = end - start
    # A point that stands for the segment, whichever way it runs.
    _, kinds = weld(start + end + np.pi * np.abs(steps) + steps * np.roll(steps, 1, axis=1))
    keepers = np.zeros(len(kinds), np.int64)
    keepers[kinds] = np.arange(len(kinds))
    keepers = keepers[kinds]
    own = segments.shapes[numbers]
    is_twin = (keepers != np.arange(len(kinds))) & (cuts.layers[indices] == cuts.layers[indices[keepers]])
    # A thin edge in its face's colour is there to hide seams, and does no more between like colours.
    is_filler = ((shapes.edges == shapes.faces).all(axis=1) & (shapes.widths <= _WIDEST_FILLER))[own]
    alike = np.abs(shapes.faces[own] - shapes.faces[own[keepers]]).max(axis=1, initial=0) <= _FAINT
    fillers = np.flatnonzero(is_twin & is_filler & is_filler[keepers] & alike)
    for props in (shapes.style_numbers, shapes.widths, *shapes.edges.T):
        is_twin &= props[own] == props[own[keepers]]

    kept = np.ones(len(segments.shapes), bool)
    kept[numbers[is_twin]] = kept[numbers[fillers]] = kept[numbers[keepers[fillers]]] = False
    cuts = WorldSpans._make(column.compress(kept[cuts.segments], axis=0) for column in cuts)
    return segments.take(kept), cuts._replace(segments=(np.cumsum(kept, dtype=np.int32) - 1)[cuts.segments])
