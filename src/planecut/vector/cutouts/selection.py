"""Which tiles of which triangles are traced, and how finely: by a quadtree over the tiles.

A cell is dropped once it is out of the picture with its shadows, or its holes are too fine to show. The
triangles of one shell decide together, so that a tile is the same on both sides of an edge.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, maxima_by
from planecut.geometry.planar import cross
from planecut.geometry.topology import weld
from planecut.vector.cutouts.screen_sizes import MARGIN, ScreenSizes
from planecut.vector.cutouts.tiles import Tiling

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])

_TOLERANCE = 0.25  # Pixels by which the edge of a hole may move.
_LEAST_PERIOD = 2  # Pixels. A hole is about half of it.
_LEAST_AREA = 0.25  # Of a tile, in square pixels. It bounds their number where they are seen edge-on.
# How far a shadow may be drawn out, where that is not measured: for a tile, and for a cell of several.
_SLANT, _STEEPEST_SLANT = 2, 8
_TOUCH = 1e-9  # Of a tile: a triangle that reaches no further into it only touches it.
_BATCH = 1 << 14


class MaskedTriangles(NamedTuple):
    uv: Floats
    """(n, 3, 2), of some area."""
    positions: Floats
    shells: Ints


class Selection(NamedTuple):
    """Each row is one tile on one triangle."""

    triangles: Ints
    tiles: Ints
    """(n, 2): its place in the tiling."""
    tolerances: Floats
    """By how much of a tile's side the edge of a hole may move."""


def selected(
    masked: MaskedTriangles, tiling: Tiling, views: Sequence[ScreenSizes], coarseness: float, most: int
) -> Selection | None:
    """With no views, every tile at its finest. None if they are more than `most`.

    Args:
        coarseness: the size of a pixel.
    """
    placed = masked._replace(uv=(masked.uv - tiling.origin) / tiling.size)
    low = np.where(tiling.repeats, placed.uv.min(axis=1), 0)
    high = np.where(tiling.repeats, placed.uv.max(axis=1), 1)
    size = 2.0 ** max(math.ceil(math.log2((high - low).max())), 0)
    triangles, cells = np.arange(len(low)), np.floor(low / size)
    while True:
        triangles, cells = triangles.repeat(4), (cells[:, None] + SQUARE).reshape(-1, 2)
        starts = np.maximum(cells * size, low[triangles])
        boxes = np.stack([starts, np.minimum((cells + 1) * size, high[triangles])], axis=1)
        kept = np.flatnonzero(_overlap(placed.uv[triangles], boxes))
        triangles, cells, boxes = triangles[kept], cells[kept], boxes[kept]
        tile_sizes = np.full(len(kept), np.inf)
        if views and len(kept):
            tile_sizes = _tile_sizes(placed, triangles, boxes, tiling, views, coarseness, size == 1)
            _, same = weld(np.column_stack([cells, placed.shells[triangles]]))
            tile_sizes = maxima_by(same.astype(np.int64), tile_sizes, len(same))[same]
        triangles, cells, tile_sizes = (column[tile_sizes > 0] for column in (triangles, cells, tile_sizes))
        if len(cells) > most:
            return None
        if size == 1:
            return Selection(triangles, cells.astype(np.int64), _TOLERANCE / tile_sizes)
        cells, size = 2 * cells, size / 2


def _overlap(triangles: Floats, boxes: Floats) -> Bools:
    """By separating axes."""
    low, high = np.maximum(boxes[:, 0], triangles.min(axis=1)), np.minimum(boxes[:, 1], triangles.max(axis=1))
    sides = np.roll(triangles, -1, axis=1) - triangles
    sides *= np.sign(cross(sides[:, 0], sides[:, 1]))[:, None, None]
    reaches = dots(np.abs(sides[..., ::-1]), ((high - low) / 2 - _TOUCH)[:, None])
    heights = cross(sides, ((low + high) / 2)[:, None] - triangles) + reaches
    overlap: Bools = (high - low > _TOUCH).all(axis=1) & (heights > 0).all(axis=1)
    return overlap


def _tile_sizes(
    placed: MaskedTriangles,
    triangles: Ints,
    boxes: Floats,
    tiling: Tiling,
    views: Sequence[ScreenSizes],
    coarseness: float,
    are_tiles: bool,
) -> Floats:
    """The most pixels along a tile's side in each box. Zero where no hole can show."""
    sizes, frequencies = np.zeros(len(boxes)), tiling.tile.frequencies
    if not len(frequencies):  # A plain tile is its own mean. A single one is laid, or would mix with others.
        return sizes + (not tiling.repeats.any())
    for start in range(0, len(boxes), _BATCH):
        rows = slice(start, start + _BATCH)
        corners, steps = _in_world(placed.uv[triangles[rows]], placed.positions[triangles[rows]], boxes[rows])
        centres, radii = _balls(corners)
        samples, sides = corners * 0.99 + centres[:, None] * 0.01, np.linalg.norm(steps, axis=2).max(axis=1)
        flat = np.linalg.qr(steps.swapaxes(1, 2)).R.swapaxes(1, 2)  # The sides, in their own plane.
        is_lone = np.ptp(placed.uv[triangles[rows]], axis=1).max(axis=1) <= 1 + _TOUCH
        for view in views:
            scales = view.greatest_scales(centres, radii) / coarseness
            # Four samples tell for a small cell. A large one goes by the bound, and so does a lone
            # tile such as a leaf's, which costs less traced than translucent however small it is.
            is_small = ~is_lone & (2 * radii * scales <= MARGIN / coarseness)
            slant = _SLANT if are_tiles else _STEEPEST_SLANT
            shows = ~is_small & _are_resolved(flat * (slant * scales)[:, None, None], frequencies)
            shows |= is_lone & (coarseness == 1)
            small = np.flatnonzero(is_small & (scales > 0))
            for found, moves in view.jacobians(samples[small].reshape(-1, 3), steps[small].repeat(4, axis=0)):
                shows[small[found[_are_resolved(moves / coarseness, frequencies)] // 4]] = True
            sizes[rows] = np.maximum(sizes[rows], scales * sides * shows)
    return sizes


def _in_world(uv: Floats, positions: Floats, boxes: Floats) -> tuple[Floats, Floats]:
    """(n, 4, 3) corners of what the triangles' own boxes leave of these, and (n, 2, 3) sides of a tile."""
    steps = np.asarray(
        np.linalg.solve(uv[:, 1:] - uv[:, :1], positions[:, 1:] - positions[:, :1]), np.float64
    )
    boxes = boxes.clip(uv.min(axis=1, keepdims=True), uv.max(axis=1, keepdims=True))
    corners = np.where(SQUARE, boxes[:, 1:], boxes[:, :1])
    return positions[:, :1] + (corners - uv[:, :1]) @ steps, steps


def _balls(corners: Floats) -> tuple[Floats, Floats]:
    centres = corners.mean(axis=1)
    return centres, np.linalg.norm(corners - centres[:, None], axis=2).max(axis=1)


def _are_resolved(sides: Floats, frequencies: Floats) -> Bools:
    """Whether tiles with these (n, 2, 2) sides in the picture have a wave that is long enough to see."""
    areas = np.abs(cross(sides[:, 0], sides[:, 1]))
    crests = np.linalg.norm((frequencies[:, ::-1] * (1, -1)) @ sides, axis=2)
    resolved: Bools = (areas >= _LEAST_AREA) & (areas >= _LEAST_PERIOD * crests.min(axis=1))
    return resolved
