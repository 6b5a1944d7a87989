"""Drawing polylines, in as few paths as look the same."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from planecut.base.arrays import Bools, Floats, Ints
from planecut.geometry.paths import Paths
from planecut.mpl.arrows import draw_stretches
from planecut.mpl.brush import (
    IDENTITY,
    ShapeStyle,
    brush_of,
    compound_paths,
    draw_paths,
    draws_pixels,
    on_display,
)

_MOST_PATH_POINTS = 2000  # Agg and viewers slow down on longer paths that cross themselves.


class Polylines(NamedTuple):
    """In the picture, in painting order. Phases and widths are in points."""

    parts: Paths
    closed: Bools
    phases: Floats
    """How far along its whole line each starts."""
    colors: Floats
    widths: Floats


class Ink:
    """Polylines in batches. Lines that weave need thousands of those, so all paths are made at once.

    Args:
        apart: whether each polyline must not share a path with the one before it.
        batches: the first polyline of each.
    """

    def __init__(self, lines: Polylines, apart: Bools, batches: Ints, transform: Any) -> None:
        is_first = apart.copy()
        is_first[1:] |= (
            (lines.colors[1:] != lines.colors[:-1]).any(axis=1)
            | (np.diff(lines.widths) != 0)
            | (np.diff(lines.parts.offsets[:-1] // _MOST_PATH_POINTS) != 0)
        )
        is_first[batches] = True
        self._lines, self._transform = lines, transform
        self._starts = np.append(np.flatnonzero(is_first), len(is_first))
        self._bounds = np.searchsorted(self._starts, np.append(batches, len(is_first))).tolist()
        self._paths: dict[tuple[bool, bytes], list[Path]] = {}

    def _paths_for(self, renderer: Any) -> list[Path]:
        key = draws_pixels(renderer), self._transform.get_matrix().tobytes()  # Rasterizing changes both.
        if key not in self._paths:
            parts = self._lines.parts
            placed = Paths(on_display(renderer, self._transform, parts.points), parts.offsets)
            self._paths[key] = compound_paths(placed, self._lines.closed, self._starts)
        return self._paths[key]

    def draw(self, batch: int, style: ShapeStyle, renderer: Any) -> None:
        own = slice(self._bounds[batch], self._bounds[batch + 1])
        paths, firsts = self._paths_for(renderer)[own], self._starts[own]
        if isinstance(style.state.artist, FancyArrowPatch):
            draw_stretches(style.state.artist, paths, renderer)
            return
        widths = self._lines.widths[firsts]
        with brush_of(renderer, style) as (painter, context):
            for colors, dashes in _passes(style, self._lines.colors[firsts], self._lines.phases[firsts]):
                if not isinstance(style.state.artist, Line2D):
                    draw_paths(painter, context, paths, edges=colors, widths=widths, dashes=dashes)
                    continue
                # One by one, a long line is simplified as Matplotlib would, however short its stretches.
                whole = style.state.artist.get_path()
                for number, path in enumerate(paths):
                    context.set_foreground(tuple(colors[number].tolist()), isRGBA=True)
                    context.set_linewidth(widths[number])
                    context.set_dashes(*dashes[number % len(dashes)])
                    path.should_simplify = whole.should_simplify and Path.CLOSEPOLY not in np.asarray(
                        path.codes
                    )
                    path.simplify_threshold = whole.simplify_threshold
                    painter.draw_path(context, path, IDENTITY)


def _passes(style: ShapeStyle, colors: Floats, phases: Floats) -> list[tuple[Floats, list[Any]]]:
    """The colours and dashes of the gaps, if those have a colour, and then of the line itself."""
    if not style.dashes:
        return [(colors, [(0, None)])]
    offsets = style.dash_offset + phases
    line = colors, _dashes(offsets, style.dashes)
    if style.gap_color is None:
        return [line]
    gaps = _dashes(offsets + style.dashes[-1], style.dashes[-1:] + style.dashes[:-1])
    return [(np.tile(style.gap_color, (len(colors), 1)), gaps), line]


def _dashes(offsets: Floats, pattern: tuple[float, ...]) -> list[Any]:
    period = sum(pattern) * (1 + len(pattern) % 2)
    return [(offset, list(pattern)) for offset in (offsets % period).tolist()]
