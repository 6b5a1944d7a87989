"""Levels, and blends of them, as bands that cover given regions (see bands.py)."""

from collections.abc import Iterator
from functools import cache, partial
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
from planecut.geometry.perimeters import Perimeters
from planecut.writers.bands import Bands, NestedLevels, Product, Reuse, product_of, scaling, squares_in
from planecut.writers.notation import Notation
from planecut.writers.rims import Regions

_FEW_PATCHES, _LEAST_AREA = 300, 200  # More patches, of fewer square pixels each, are quicker as cells.
_NARROW = 0.7  # Pixels: of levels that are joined.
_JOINT_STEP = 13.5 / 255  # What the steps of all families may then add up to.
_FINE_GRAIN = 0.3  # Pixels.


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
            if levels is not None and levels.grain != leaf.levels.grain:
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


def _mixed(paint: Paint, colors: Iterator[Floats]) -> Floats:
    """The blend of a colour for each leaf."""
    if isinstance(paint, BlendedPaint):
        return blended(_mixed(paint.under, colors), _mixed(paint.over, colors), paint.mode)
    return next(colors)


def _widened(levels: LevelSets, pixel: float, most: float) -> LevelSets:
    """Narrow levels of nearly one colour become one. Viewers round each sliver, and that adds up."""
    starts, are_nested = levels.ring_starts[:-1], levels.are_nested
    areas, lengths = (
        np.add.reduceat(own, starts)
        for own in (levels.rings.signed_areas(), Perimeters(levels.rings).lengths)
    )
    widths = (np.abs(np.diff(areas)) / np.maximum(lengths[1:], pixel) / pixel).tolist()
    steps, are_kept = np.abs(np.diff(levels.colors, axis=0)).max(axis=1).tolist(), ~are_nested
    are_kept[levels.starts[:-1]] = True
    width = change = 0.0
    for level, (own, step) in enumerate(zip(widths, steps, strict=True), 1):
        width, change = width + own, change + step
        if are_kept[level] or width > _NARROW or change + step > most:
            are_kept[level], width, change = True, 0.0, 0.0
    return levels.joined(are_kept)


class LevelPatches:
    """If `is_single`, nothing is blended: a region's bands keep close to it, and can be its undercoat too."""

    def __init__(self, product: LevelProduct, notation: Notation, reuse: Reuse) -> None:
        self._paint, self._leaves, self._reuse = product.paint, leaves(product.paint), reuse
        self._levels = {n: leaf for n, leaf in enumerate(self._leaves) if isinstance(leaf, LevelPaint)}
        if (count := len(self._levels)) > 1:
            for n, leaf in self._levels.items():
                self._levels[n] = leaf._replace(
                    levels=_widened(leaf.levels, notation.pixel, _JOINT_STEP / count)
                )
        self._grain, self.is_single = next(iter(self._levels.values())).levels.grain, len(self._leaves) == 1
        # Two thin coats are truer than a thick one, and in a small picture as quick.
        self._is_twice = self.is_single or self._grain < _FINE_GRAIN * notation.pixel
        overlap = 2 if self._is_twice else 3
        self._nested = cache(lambda n: NestedLevels(self._levels[n].levels))
        self._bands = cache(
            lambda n, chart: Bands(self._levels[n].levels.of_chart(chart), notation, reuse, overlap)
        )

    def painted(self, regions: Regions) -> list[bytes]:
        scale, contents = scaling(self._grain), []
        corners = self._corners(regions, 4 * self._grain) if len(self._leaves) > 1 else None
        for place, chart in enumerate(regions.charts.tolist()):
            jobs.report("writing bands", place / len(regions.charts))
            own = [n for n, leaf in self._levels.items() if leaf.charts[chart] >= 0]
            families = [self._bands(n, self._levels[n].charts[chart]) for n in own]
            if corners is not None and not len(corners[place]):
                contents.append(b"")
                continue
            colors_of = partial(self._colors_of, chart, own)
            product = product_of(
                families, None if corners is None else corners[place][..., own], regions.rings_of(place)
            )
            content = product.painted(colors_of(product.levels))
            if self._is_twice:
                content = first = self._reuse(content, families[0].box)
                # Much of a short one is edge, where the errors then cancel.
                if self.is_single and families[0].is_short:
                    falling = Product(families, is_falling=True)
                    content = falling.painted(colors_of(falling.levels))
                content = first + content
            # Only the lowest level keeps close.
            contents.append(scale + (families[0].lowest + b"W n\n") * self.is_single + content)
        return contents

    def _colors_of(self, chart: int, places: list[int], own: Ints) -> Floats:
        levels = np.zeros((len(own), len(self._leaves)), np.int64)
        levels[:, places] = own
        return self._colors(np.full(len(levels), chart), levels)

    def colors_at(self, charts: Ints, points: Floats) -> Floats:
        return self._colors(charts, self._levels_at(charts, points))

    def _corners(self, regions: Regions, spacing: float) -> list[Ints]:
        owners, points = squares_in(regions.rings, owners_of(regions.starts), spacing)
        levels = self._levels_at(regions.charts[owners].repeat(4), points.reshape(-1, 2))
        starts = np.searchsorted(owners, np.arange(1, len(regions.charts)))
        return np.split(levels.reshape(len(owners), 4, -1), starts)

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
