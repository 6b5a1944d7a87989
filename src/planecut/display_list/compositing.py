"""A translucent paint over an opaque one, as a blend of opaque paints."""

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint, Paint, SolidPaint, lowest


def composited(under: Paint, over: Paint, rings: Ints) -> Paint:
    """Given for each ring of the lower paint one of the upper, or -1 where that is absent.

    A screen adds the premultiplied colour, once a dodge has made up for what the screen takes away.
    """
    alphas = np.append(lowest(over).colors[:, 3], 0)[rings]
    premultiplied = BlendedPaint(_taken(over, rings), _greys(alphas))
    dodged = BlendedPaint(BlendedPaint(under, _greys(1 - alphas)), premultiplied, "color-dodge")
    return BlendedPaint(dodged, premultiplied, "screen")


def _greys(values: Floats) -> SolidPaint:
    return SolidPaint(np.column_stack([values, values, values, np.ones(len(values))]))


def _taken(paint: Paint, rings: Ints) -> Paint:
    """As `take`, but plain black for -1."""
    if isinstance(paint, BlendedPaint):
        return paint._replace(under=_taken(paint.under, rings), over=_taken(paint.over, rings))
    colors = np.vstack([paint.colors, (0, 0, 0, 1)])[rings]
    if not isinstance(paint, LevelPaint | GradientPaint):
        return SolidPaint(colors)
    charts = np.append(paint.charts, np.int32(-1))[rings]
    if isinstance(paint, LevelPaint):
        return LevelPaint(colors, charts, paint.levels)
    places = np.append(np.cumsum(paint.charts < 0) - 1, -1)[rings[charts < 0]]
    return GradientPaint(colors, charts, paint.gradients, _taken(paint.rest, places))
