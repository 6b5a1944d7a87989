"""Levels, and blends of them, as opaque shapes that cover given regions: bands, or else a mosaic."""

from collections.abc import Iterator
from functools import cache, cached_property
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
from planecut.writers.bands import Bands, NestedLevels, Reuse, scaling
from planecut.writers.mosaics import CORNERS, mosaic, squares_in
from planecut.writers.notation import Notation, spelled
from planecut.writers.rims import Regions

_FEW_PATCHES, _LEAST_AREA = 300, 200  # More patches, of fewer square pixels each, are quicker as cells.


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
    """None if it has other paints, or so many small patches that cells are quicker."""
    labels, is_smooth = np.zeros((2, len(fills.rings)), np.int64)
    levels = None
    for leaf in leaves(fills.paint):
        if not isinstance(leaf, SolidPaint | LevelPaint) or np.shape(leaf.colors) != (len(labels), 4):
            return None
        keys = color_keys(leaf.colors)
        if isinstance(leaf, LevelPaint):
            if levels is not None and not _share_lattice(levels, leaf.levels):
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


def _mixed(paint: Paint, colors: Iterator[Floats]) -> Floats:
    """The blend of a colour for each leaf."""
    if isinstance(paint, BlendedPaint):
        return blended(_mixed(paint.under, colors), _mixed(paint.over, colors), paint.mode)
    return next(colors)


class LevelPatches:
    """If `is_single`, nothing is blended: a region's bands keep close to it, and can be its undercoat too."""

    def __init__(self, product: LevelProduct, regions: Regions, notation: Notation, reuse: Reuse) -> None:
        self._paint, self._leaves, self._regions = product.paint, leaves(product.paint), regions
        self._notation, self._reuse, self.is_single = notation, reuse, len(self._leaves) == 1
        self._levels = {n: leaf for n, leaf in enumerate(self._leaves) if isinstance(leaf, LevelPaint)}
        first = next(iter(self._levels.values())).levels
        self._grain, self._origin = (
            first.grain,
            np.zeros(2) if first.samples is None else first.samples.origin,
        )
        self._nested = cache(lambda n: NestedLevels(self._levels[n].levels))
        self._bands = cache(lambda n, chart: Bands(self._levels[n].levels.of_chart(chart), notation, reuse))

    def painted(self) -> list[bytes]:
        """For each region."""
        contents, charts = [], self._regions.charts.tolist()
        for region, chart in enumerate(charts):
            jobs.report("writing bands", region / len(charts))
            own = [n for n, leaf in self._levels.items() if leaf.charts[chart] >= 0]
            contents.append(self._banded(region, chart, own[0]) if len(own) == 1 else self._tiled(region))
        return contents

    def _banded(self, region: int, chart: int, place: int) -> bytes:
        bands = self._bands(place, self._levels[place].charts[chart])
        levels = np.zeros((len(bands.levels.colors), len(self._leaves)), np.int64)
        levels[:, place] = np.arange(len(levels))
        colors = self._colors(np.full(len(levels), chart), levels)
        content = bands.painted(colors, None if self.is_single else self._met(region, place))
        content = first = self._reuse(content, bands.box)
        # A second coat closes what the first lets through. Much of a short one is edge, and there the errors
        # cancel if it runs the other way.
        if self.is_single and bands.is_short:
            content = bands.painted(colors, is_falling=True)
        # Only the lowest level keeps close.
        return scaling(self._grain) + (bands.lowest + b"W n\n") * self.is_single + first + content

    def _met(self, region: int, place: int) -> Ints:
        """The levels in each of its squares, and one more to either side for what falls between corners."""
        corners = self._corner_levels[self._rows(region), :, place]
        lows, ends = np.maximum(corners.min(axis=1) - 1, 0), corners.max(axis=1) + 2
        count = ends.max(initial=0) + 1
        return np.flatnonzero(
            (np.bincount(lows, minlength=count) - np.bincount(ends, minlength=count)).cumsum()
        )

    def _tiled(self, region: int) -> bytes:
        rows = self._rows(region)
        tiles = mosaic(self._squares[1][rows], self._corner_colors[rows], 4 * self._grain, self._notation)
        return f"1 0 0 1 {spelled(self._origin)} cm ".encode() + tiles

    @cached_property
    def _squares(self) -> tuple[Ints, Ints]:
        rings = Paths(self._regions.rings.points - self._origin, self._regions.rings.offsets)
        return squares_in(rings, owners_of(self._regions.starts), 4 * self._grain)

    def _rows(self, region: int) -> slice:
        return slice(*np.searchsorted(self._squares[0], [region, region + 1]))

    def _corners(self) -> tuple[Ints, Ints]:
        """Four to a square: the chart of each, and its column and row."""
        owners, squares = self._squares
        return self._regions.charts[owners].repeat(4), (squares[:, None] + CORNERS).reshape(-1, 2)

    @cached_property
    def _corner_levels(self) -> Ints:
        charts, nodes = self._corners()
        levels = self._levels_at(charts, nodes * (4 * self._grain) + self._origin)
        return levels.reshape(-1, 4, len(self._leaves))

    @cached_property
    def _corner_colors(self) -> Floats:
        charts, nodes = self._corners()

        def colors_of(leaf: Paint) -> Floats:
            colors = leaf.colors[:, :3].take(charts, axis=0)
            if isinstance(leaf, LevelPaint):
                rows = np.flatnonzero((own := leaf.charts[charts].astype(np.int64)) >= 0)
                colors[rows] = leaf.levels.colors_at_nodes(own[rows], nodes.take(rows, axis=0))
            return colors

        return _mixed(self._paint, map(colors_of, self._leaves)).reshape(-1, 4, 3)

    def colors_at(self, charts: Ints, points: Floats) -> Floats:
        return self._colors(charts, self._levels_at(charts, points))

    def _levels_at(self, charts: Ints, points: Floats) -> Ints:
        levels = np.zeros((len(points), len(self._leaves)), np.int64)
        for place, leaf in self._levels.items():
            if len(rows := np.flatnonzero((own := leaf.charts[charts].astype(np.int64)) >= 0)):
                levels[rows, place] = self._nested(place).at(points[rows], own[rows])
        return levels

    def _colors(self, charts: Ints, levels: Ints) -> Floats:
        colors = [leaf.colors[charts, :3] for leaf in self._leaves]
        for place, leaf in self._levels.items():
            rows = np.flatnonzero((own := leaf.charts[charts]) >= 0)
            colors[place][rows] = leaf.levels.colors[leaf.levels.starts[own[rows]] + levels[rows, place]]
        return _mixed(self._paint, iter(colors))
