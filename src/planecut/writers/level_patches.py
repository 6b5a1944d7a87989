"""Levels, and blends of them, as opaque shapes that cover given regions: bands, or else a mosaic."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, owners_of
from planecut.display_list.curves import flattened
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import Fills
from planecut.display_list.paints import (
    LevelPaint,
    LevelSets,
    Paint,
    SolidPaint,
    alike,
    are_smooth,
    colors_at,
    leaves,
    levels_in,
)
from planecut.geometry.paths import Paths
from planecut.writers.bands import Bands, NestedLevels, Reuse, box_of, scaling
from planecut.writers.mosaics import CORNERS, Mosaic, squares_in
from planecut.writers.notation import Notation
from planecut.writers.rims import Regions

# Laps in pixels, and coarseness. A wide lap would shift steep colour, and a narrow one lets a little through
# in a picture that is shown small. Hence a rough coat first.
_COATS = (5, 12), (1.35, 1)
_CLIP_GRAIN = 0.5  # Pixels: of the rough coat's edge, which strokes then cover.
_FEW_PATCHES, _LEAST_AREA = 300, 200  # More patches, of fewer square pixels each, are quicker as cells.
_FEW_POINTS = 1200  # The text of fewer repeats within the reach of zlib, and costs next to nothing.


class LevelProduct(NamedTuple):
    """Fills whose paint is a blend of levels, gradients and plain colours."""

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
    """None if it has images or no common lattice, or so many small patches that cells are quicker."""
    paint, levels = fills.paint, levels_in(fills.paint)
    if any(
        isinstance(leaf, ImagePaint) or np.shape(leaf.colors) != (len(fills.rings), 4)
        for leaf in leaves(paint)
    ):
        return None
    is_smooth = are_smooth(paint)
    if not is_smooth.any():
        return LevelProduct(fills._replace(paint=SolidPaint(paint.colors)), paint)
    if lattice_of(paint) is None:
        return None
    labels, samples = alike(paint, np.zeros(len(is_smooth), np.int64))
    area = flattened(fills.rings, pixel).signed_areas().sum()
    if is_smooth[samples].sum() > max(_FEW_PATCHES, area / pixel**2 / _LEAST_AREA):
        return None
    charts = np.where(is_smooth, labels, -1).astype(np.int32)
    return LevelProduct(
        fills._replace(paint=LevelPaint(paint.colors, charts, levels[0])), paint.take(samples)
    )


def lattice_of(paint: Paint) -> tuple[float, ...] | None:
    """The spacing and the origin of its levels' samples, if all have samples and these agree."""
    found = {own.samples and (4 * own.grain, *own.samples.origin.tolist()) for own in levels_in(paint)}
    return found.pop() if len(found) == 1 else None


def mosaics_of(paint: Paint, regions: Regions, *coats: tuple[float, float]) -> Iterator[list[Mosaic]]:
    """For each region, one for each lap and coarseness. The paint has a lattice, and a row for each chart."""
    side, *origin = lattice_of(paint) or ()
    rings = Paths(regions.rings.points - origin, regions.rings.offsets)
    owners, squares = squares_in(rings, owners_of(regions.starts), side)
    points = (squares[:, None] + CORNERS).reshape(-1, 2) * side + origin

    def colors_of(levels: LevelSets, charts: Ints, points: Floats) -> Floats:
        return levels.colors_at_nodes(charts, np.rint((points - origin) / side).astype(np.int64))

    colors = colors_at(paint, regions.charts[owners].repeat(4), points, colors_of).reshape(-1, 4, 3)
    bounds = pairwise(np.searchsorted(owners, np.arange(len(regions.starts))).tolist())
    for chart, (first, end) in zip(regions.charts.tolist(), bounds, strict=True):
        if np.isnan(colors[first:end].sum(axis=(1, 2))).all():  # A sliver beside its samples.
            colors[first:end] = paint.take(np.array([chart])).colors[0, :3]
        mosaics = (Mosaic.over(squares[first:end], colors[first:end], side, *coat) for coat in coats)
        yield [own._replace(tiles=Paths(own.tiles.points + origin, own.tiles.offsets)) for own in mosaics]


class LevelPatches:
    """If `is_single`, nothing is blended, and the undercoats run past their regions' edges."""

    def __init__(self, paint: Paint, notation: Notation, reuse: Reuse) -> None:
        self._paint, self._notation, self._reuse = paint, notation, reuse
        self.is_single = isinstance(paint, LevelPaint)
        self._nested = {id(levels): NestedLevels(levels) for levels in levels_in(paint)}

    def painted(self, regions: Regions) -> tuple[list[bytes], list[bytes]]:
        """For each region: an undercoat that keeps close to it, and what is then painted within it."""
        under, over, count = list[bytes](), list[bytes](), len(regions.charts)
        for rough, fine in self._banded(regions) if self.is_single else self._tiled(regions):
            jobs.report("writing bands", len(over) / count)
            under.append(rough)
            over.append(fine)
        return under, over

    def colors_at(self, charts: Ints, points: Floats) -> Floats:
        def colors_of(levels: LevelSets, charts: Ints, points: Floats) -> Floats:
            return levels.colors.take(levels.starts[charts] + self._nested[id(levels)].at(points, charts), 0)

        return colors_at(self._paint, charts, points, colors_of)

    def _tiled(self, regions: Regions) -> Iterator[tuple[bytes, bytes]]:
        notation, grain = self._notation, _CLIP_GRAIN * self._notation.pixel
        clips = notation.in_grains(regions.rings, regions.starts, grain)
        coats = ((lap * notation.pixel, coarseness) for lap, coarseness in _COATS)
        for clip, (rough, fine) in zip(clips, mosaics_of(self._paint, regions, *coats), strict=True):
            within = b"%s%sW n %s" % (scaling(grain), clip, scaling(1 / grain))
            yield clip and b"q %s%sQ\n" % (within, rough.painted(notation)), fine.painted(notation)

    def _banded(self, regions: Regions) -> Iterator[tuple[bytes, bytes]]:
        assert isinstance(self._paint, LevelPaint)
        for levels in map(self._paint.levels.of_chart, regions.charts.tolist()):
            bands, box = Bands(levels, self._notation), box_of(levels.rings.points / levels.grain)
            first = second = self._reuse(bands.painted(levels.colors), box)
            # Two thin coats are truer than a thick one. At the edges of a small chart, their errors cancel.
            if len(levels.rings.points) <= _FEW_POINTS:
                second = bands.painted(levels.colors, is_falling=True)
            # Only the lowest level keeps close.
            content = scaling(levels.grain) + bands.lowest + b"W n\n" + first + second
            yield content, content
