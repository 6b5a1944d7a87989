"""Pictures of partitions."""

import numpy as np

from planecut.base.arrays import Floats, as_positive, offsets_of
from planecut.base.colors import Colors, as_colors, colors_for
from planecut.display_list.items import Fills, Item, Markers, Pen, Strokes
from planecut.display_list.paints import SolidPaint
from planecut.drawing import Drawing
from planecut.geometry.paths import Paths

# Okabe and Ito's colours, which stay apart under colour blindness.
PALETTE = as_colors(["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"])

_MARGIN = 4
_INK = "#222"


def draw_cells(
    polygon: Floats,
    cells: Paths,
    colors: Colors | None,
    width: float,
    dots: tuple[Floats, Floats] | None = None,
    diameter: float = 5,
) -> Drawing:
    """`width` is that of the polygon's longer side, and `dots` has points and their colours."""
    low, high = polygon.min(axis=0), polygon.max(axis=0)
    scale = as_positive(width, "width") / (high - low).max()

    def placed(points: Floats) -> Floats:
        return np.asarray((points - [low[0], high[1]]) * [scale, -scale] + _MARGIN)

    # Turning y over reverses the rings, and reading all corners backwards turns them back.
    rings = Paths(placed(cells.points)[::-1], offsets_of(np.diff(cells.offsets)[::-1]))
    if colors is None:
        colors = tinted(PALETTE[np.random.default_rng(0).integers(len(PALETTE), size=len(cells))])
    paint = SolidPaint(colors_for(colors, len(cells), "cells")[::-1])
    items: list[Item] = [
        Fills(rings, paint, np.zeros(len(cells), np.int32), ("cells",)),
        Strokes(_closed(rings), Pen(_INK, min(1, width / 20 / len(cells) ** 0.5)), "cuts"),
    ]
    if dots is not None and len(dots[0]):
        items.append(Markers(placed(dots[0]), dots[1], diameter, "points"))
    size = np.ceil((high - low) * scale) + 2 * _MARGIN
    return Drawing((float(size[0]), float(size[1])), items)


def tinted(colors: Floats) -> Floats:
    """Light enough for lines and dots to stand out."""
    return np.clip(0.6 + 0.4 * colors, 0, 1)


def _closed(rings: Paths) -> Paths:
    offsets = rings.offsets
    positions = np.insert(np.arange(offsets[-1]), offsets[1:], offsets[:-1])
    return Paths(rings.points[positions], offsets + np.arange(len(offsets)))
