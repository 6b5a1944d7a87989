"""Levels, and blends of them, as opaque shapes that cover given regions: bands, or else a mosaic."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, owners_of
from planecut.display_list.curves import flattened
from planecut.display_list.items import Fills
from planecut.display_list.paints import (
    BlendedPaint,
    LevelPaint,
    LevelSets,
    Paint,
    SolidPaint,
    blended,
    color_keys,
    leaves,
)
from planecut.geometry.paths import Paths
from planecut.writers.bands import Bands, NestedLevels, Reuse, box_of, scaling
from planecut.writers.mosaics import CORNERS, mosaic, squares_in
from planecut.writers.notation import Notation, spelled
from planecut.writers.rims import Regions

_FEW_PATCHES, _LEAST_AREA = 300, 200  # More patches, of fewer square pixels each, are quicker as cells.
_FEW_POINTS = 1200  # The text of fewer repeats within the reach of zlib, and costs next to nothing.


class LevelProduct(NamedTuple):
    """Fills whose paint is a blend of levels and plain colours."""

    fills: Fills
    """With a chart of their own wherever one of those differs."""
    paint: Paint
    """With a row for each of these charts."""

    @classmethod
    def of_one(cls, fills: Fills) -> "LevelProduct":
        assert isinstance(fills.paint, LevelPaint)
        charts = np.arange(len(fills.paint.levels.starts) - 1, dtype=np.int32)
        return cls(fills, LevelPaint(np.ones((len(charts), 4)), charts, fills.paint.levels))


def as_product(fills: Fills, pixel: float) -> LevelProduct | None:
    """None if it has other paints, levels without samples, or so many patches that cells are quicker."""
    labels, is_smooth = np.zeros((2, len(fills.rings)), np.int64)
    levels = None
    for leaf in leaves(fills.paint):
        if not isinstance(leaf, SolidPaint | LevelPaint) or np.shape(leaf.colors) != (len(labels), 4):
            return None
        keys = color_keys(leaf.colors)
        if isinstance(leaf, LevelPaint):
            if not _share_lattice(levels or leaf.levels, leaf.levels):
                return None
            levels, has_chart = leaf.levels, leaf.charts >= 0
            keys[has_chart] = leaf.charts[has_chart] + np.int64(1 << 32)
            is_smooth |= has_chart
        labels = np.unique(labels << 33 | keys, return_inverse=True)[1]
    colors = fills.paint.colors
    if levels is None or not is_smooth.any():
        return LevelProduct(fills._replace(paint=SolidPaint(colors)), fills.paint)
    samples = np.unique(labels, return_index=True)[1]
    area = flattened(fills.rings, pixel).signed_areas().sum()
    if is_smooth[samples].sum() > max(_FEW_PATCHES, area / pixel**2 / _LEAST_AREA):
        return None
    paint = LevelPaint(colors, np.where(is_smooth, labels, -1).astype(np.int32), levels)
    return LevelProduct(fills._replace(paint=paint), fills.paint.take(samples))


def _share_lattice(first: LevelSets, second: LevelSets) -> bool:
    if first.samples is None or second.samples is None:
        return False
    return first.grain == second.grain and np.array_equal(first.samples.origin, second.samples.origin)


class LevelPatches:
    """If `is_single`, nothing is blended: a region's bands keep close to it, and can be its undercoat too."""

    def __init__(self, paint: Paint, notation: Notation, reuse: Reuse) -> None:
        self._paint, self._notation, self._reuse = paint, notation, reuse
        self.is_single = isinstance(paint, LevelPaint)
        self._levels = [leaf.levels for leaf in leaves(paint) if isinstance(leaf, LevelPaint)]
        self._nested = {id(levels): NestedLevels(levels) for levels in self._levels}

    def painted(self, regions: Regions) -> list[bytes]:
        contents = []
        for content in map(self._banded, regions.charts.tolist()) if self.is_single else self._tiled(regions):
            jobs.report("writing bands", len(contents) / len(regions.charts))
            contents.append(content)
        return contents

    def colors_at(self, charts: Ints, points: Floats) -> Floats:
        def colors_of(levels: LevelSets, own: Ints, rows: Ints) -> Floats:
            return levels.colors[levels.starts[own] + self._nested[id(levels)].at(points[rows], own)]

        return _mixed(self._paint, charts, colors_of)

    def _banded(self, chart: int) -> bytes:
        levels = self._levels[0].of_chart(chart)
        bands = Bands(levels, self._notation)
        first = second = self._reuse(bands.painted(levels.colors), box_of(levels.rings.points / levels.grain))
        # Two thin coats are truer than a thick one. Much of a small chart is edge, where their errors cancel.
        if len(levels.rings.points) <= _FEW_POINTS:
            second = bands.painted(levels.colors, is_falling=True)
        # Only the lowest level keeps close.
        return scaling(levels.grain) + bands.lowest + b"W n\n" + first + second

    def _tiled(self, regions: Regions) -> Iterator[bytes]:
        samples, side = self._levels[0].samples, 4 * self._levels[0].grain
        assert samples is not None
        rings = Paths(regions.rings.points - samples.origin, regions.rings.offsets)
        owners, squares = squares_in(rings, owners_of(regions.starts), side)
        nodes = (squares[:, None] + CORNERS).reshape(-1, 2)
        colors = _mixed(
            self._paint,
            regions.charts[owners].repeat(4),
            lambda levels, own, rows: levels.colors_at_nodes(own, nodes.take(rows, axis=0)),
        ).reshape(-1, 4, 3)
        start = f"1 0 0 1 {spelled(samples.origin)} cm ".encode()
        for first, end in pairwise(np.searchsorted(owners, np.arange(len(regions.starts))).tolist()):
            yield start + mosaic(squares[first:end], colors[first:end], side, self._notation)


def _mixed(paint: Paint, rows: Ints, colors_of: Callable[[LevelSets, Ints, Ints], Floats]) -> Floats:
    """(n, 3): the blend for these rows of a paint. `colors_of` takes charts, and places among the rows."""
    if isinstance(paint, BlendedPaint):
        return blended(_mixed(paint.under, rows, colors_of), _mixed(paint.over, rows, colors_of), paint.mode)
    colors = paint.colors[:, :3].take(rows, axis=0)
    if isinstance(paint, LevelPaint) and len(places := np.flatnonzero(paint.charts[rows] >= 0)):
        colors[places] = colors_of(paint.levels, paint.charts[rows[places]].astype(np.int64), places)
    return colors
