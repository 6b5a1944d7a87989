"""The edges of smoothly coloured regions as strokes, end to end, each in the colour just inside it."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, normalized, owners_of, run_starts
from planecut.geometry.paths import Paths
from planecut.geometry.perimeters import Perimeters
from planecut.writers.bands import spelled_colors
from planecut.writers.notation import Notation

RIM_WIDTH = 0.9
"""In pixels. What lies farther in adds next to nothing to a pixel on the edge."""
RIM_GRAIN = 0.125
"""In pixels: the unit of the strokes' coordinates."""

_STEP = 3 / 255
_SPACING, _REACH = 0.75, 1.5  # Pixels: between samples, and along the edge to either side of one.
_LAP = 0.2  # Pixels. Strokes that only met would let through a quarter of a pixel's background.
_STRAIGHT = 0.9  # The least ratio of a chord to its arc where two strokes meet. In corners they overlap.

ColorsAt = Callable[[Ints, Floats], Floats]
"""From charts and points."""


class Regions(NamedTuple):
    rings: Paths
    starts: Ints
    """Region i has the rings from `starts[i]` to `starts[i + 1]`."""
    charts: Ints
    """What paints each."""

    def rings_of(self, region: int) -> Paths:
        return self.rings.take(np.arange(*self.starts[region : region + 2]))


def rims_of(regions: Regions, outline: Paths | None, colors_at: ColorsAt, notation: Notation) -> list[bytes]:
    """For each region, strokes along the stretches of an outline that it comes near, or else round itself."""
    from planecut.geometry.arrangement import near

    edges, pixel = Perimeters(regions.rings if outline is None else outline), notation.pixel
    rings, distances = edges.spaced(_SPACING * pixel)
    before, here, after = (edges.at(rings, distances + way * _REACH * pixel) for way in (-1, 0, 1))
    inward = normalized(after - before)[:, ::-1] * (-1, 1) * (RIM_WIDTH / 2 * pixel)
    own, samples = (
        (rings, np.arange(len(rings))) if outline is None else near(regions.rings, here, _REACH * pixel)
    )
    owners, samples = np.divmod(np.unique(owners_of(regions.starts)[own] * len(rings) + samples), len(rings))
    if not len(samples):
        return [b""] * len(regions.charts)
    colors = colors_at(regions.charts[owners], (here + inward)[samples])

    is_start = run_starts(owners, rings[samples], samples - np.arange(len(samples)))
    is_start[_joints(colors, np.hypot(*(after - before)[samples].T) < _STRAIGHT * 2 * _REACH * pixel)] = True
    firsts = np.flatnonzero(is_start)
    counts, first = np.diff(firsts, append=len(samples)), samples[firsts]
    spacings = (edges.lengths / np.bincount(rings))[rings[first]]
    starts = distances[first] - spacings / 2
    lines = edges.between(rings[first], starts, starts + counts * spacings + _LAP * pixel)
    inks = spelled_colors(np.add.reduceat(colors, firsts) / counts[:, None])
    paths = notation.in_grains(lines, np.arange(len(lines) + 1), RIM_GRAIN * pixel, closed=False)
    texts = [b"%s RG %sS\n" % pair for pair in zip(inks, paths, strict=True)]
    bounds = np.searchsorted(owners[firsts], np.arange(len(regions.starts))).tolist()
    return [b"".join(texts[start:end]) for start, end in pairwise(bounds)]


def _joints(colors: Floats, is_bent: Bools) -> Ints:
    """The samples at which the colour has moved by another step, or the first after a short bend."""
    moves = np.abs(np.diff(colors, axis=0, prepend=colors[:1])).max(axis=1)
    able = np.flatnonzero(~is_bent | np.roll(is_bent, 4) | (moves > 2 * _STEP))
    joints: Ints = able[run_starts((moves.cumsum() / _STEP).astype(np.int64)[able])]
    return joints
