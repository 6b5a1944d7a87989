"""Dots of any shape and size, with or without an outline, as one item."""

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import as_color
from planecut.display_list.curves import Arc, Curves
from planecut.display_list.items import Markers, Pen, Polygons
from planecut.geometry.paths import Paths
from planecut.geometry.symbols import polygon_of

_OPEN_STROKE = 0.085  # Of an open symbol's size.


def symbols(
    centres: Floats, colors: Floats, sizes: Floats, symbol: str, outline: Pen | None, name: str
) -> Markers | Polygons:
    """In order, each under its own outline, which is as opaque as it. An open one has it on both edges."""
    if symbol == "circle" and outline is None and (sizes == sizes[0]).all():
        return Markers(centres, colors, float(sizes[0]), name)
    shape, _, is_open = symbol.partition("-")
    # Each ring is a band between two offsets from the symbol's edge. A solid one has no inner edge.
    bands = np.column_stack([np.zeros(len(sizes)), -_OPEN_STROKE * sizes if is_open else sizes * np.nan])
    if outline is not None:
        rims = np.column_stack([np.full(len(sizes), outline.width), -np.minimum(outline.width, sizes / 10)])
        inks = as_color(outline.color) * np.column_stack([np.ones((len(sizes), 3)), colors[:, 3]])
        rings_each = [bands, rims / 2, *([rims / 2 + bands[:, 1:]] if is_open else [])]
        bands = np.hstack(rings_each).reshape(-1, 2)
        colors = np.hstack([colors, *[inks] * (len(rings_each) - 1)]).reshape(-1, 4)
        centres, sizes = centres.repeat(len(rings_each), axis=0), sizes.repeat(len(rings_each))
    if shape == "circle":
        rows = zip(centres.tolist(), (sizes[:, None] / 2 + bands).tolist(), strict=True)
        rings = (
            [Arc((x, y), outer, sweep=-360), *([Arc((x, y), inner)] if inner > 0 else [])]
            for (x, y), (outer, inner) in rows
        )
        return Polygons(Curves(rings), colors, name, abut=False)
    corners, mitres = polygon_of(shape)
    count = len(corners)
    order = np.append(np.arange(count + 1), np.arange(count, -1, -1)) % count
    offsets = bands.repeat(count + 1, axis=1)[..., None]
    points = centres[:, None] + corners[order] * sizes[:, None, None] + mitres[order] * offsets
    is_kept = ~np.isnan(bands[:, 1:]) | (np.arange(len(order)) < count)
    return Polygons(Paths.uniform(points).with_points(is_kept.ravel()), colors, name, abut=False)
