"""One tile of an alpha mask: the rings round what is opaque, traced once and simplified for any size.

The points where rings meet the tile's border never move. So tiles join without a gap, whatever their levels.
Simplifying would close holes that are finer than its tolerance. Where a tile has many, they are averaged.
"""

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Bytes, Floats, Ints
from planecut.geometry import arrangement
from planecut.geometry.isolines import level_segments
from planecut.geometry.paths import Paths
from planecut.scene.textures import Texture, wrapped_texels

_FEWEST_SAMPLES = 512  # Along a side. Between the texels of a small image, the edge is curved.
_MOST_EDGE_CELLS = 1 << 19  # Noise is traced from fewer samples.
_FINEST = 0.4  # Samples by which a ring may move at level 0. Each further level doubles it.
_COVERAGE_ERROR = 0.03  # Of a tile's area, by which simplifying may change what is opaque.
_BLUR = 6  # The side of a cell over which fine holes are averaged, in tolerances.
_PURE = 0.08  # A cell with less of what is opaque, or of what is clear, has none.
_LEAST_SAVING = 4  # Averaging must leave so many times fewer points. Otherwise the holes are not that fine.
_SPECTRUM_SIDE, _FREQUENCIES = 512, 24
_FAINT = 0.03  # Of the strongest frequency's power.
_CELL_TRIANGLES = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]])


class TileRegions(NamedTuple):
    opaque: Paths
    averaged: Paths

    @property
    def point_count(self) -> int:
        return len(self.opaque.points) + len(self.averaged.points)


class MaskTile:
    """A mask over the unit square.

    Args:
        alphas: (rows + 2, columns + 2): at the centres of equal cells, and around those on the border itself.
        cutoff: the least alpha that is opaque, of 255.
    """

    def __init__(self, alphas: Bytes, cutoff: float) -> None:
        while len(_edge_cells(alphas >= cutoff)) > _MOST_EDGE_CELLS:
            alphas = alphas[np.ix_(*(np.r_[0, 1 : side - 1 : 2, -1] for side in alphas.shape))]
        self._alphas, self._cutoff = alphas, cutoff
        self._finest = _FINEST / (max(alphas.shape) - 2)
        self._last_level = max(int(-math.log2(self._finest)) - 2, 0)
        self._levels: dict[int, TileRegions] = {}

    def levels_within(self, tolerances: Floats) -> Ints:
        """The coarsest levels that move no ring by more than these parts of a side."""
        return np.asarray(np.log2((tolerances / self._finest).clip(1, 2**self._last_level)), np.int64)

    def regions(self, level: int) -> TileRegions:
        if level not in self._levels:
            self._levels[level] = self._regions(level)
        return self._levels[level]

    def _regions(self, level: int) -> TileRegions:
        tolerance = self._finest * 2**level
        rings = self._simplified(tolerance)
        if not level or abs(rings.signed_areas().sum() - self._traced.signed_areas().sum()) < _COVERAGE_ERROR:
            return TileRegions(rings, Paths.of([]))
        finer, blurred = self.regions(level - 1), self._blurred(tolerance)
        return blurred if _LEAST_SAVING * blurred.point_count < finer.point_count else finer

    def _simplified(self, tolerance: float) -> Paths:
        is_pinned = ((self._traced.points == 0) | (self._traced.points == 1)).any(axis=1)
        return arrangement.simplified(self._traced, tolerance, is_pinned)

    def _blurred(self, tolerance: float) -> TileRegions:
        coverage = (self._alphas >= self._cutoff) * np.float32(255)
        for _ in range(2):
            count = min(math.ceil(1 / (_BLUR * tolerance)), len(coverage) - 2)
            starts = np.r_[0, np.linspace(1, len(coverage) - 1, count + 1).astype(int)]
            coverage = np.add.reduceat(coverage, starts).T / np.diff(starts, append=len(coverage))
        alphas = coverage.round().astype(np.uint8)
        outer, inner = (MaskTile(alphas, 255 * part)._simplified(tolerance) for part in (_PURE, 1 - _PURE))
        return TileRegions(inner, Paths.joined([outer, inner.reversed()]))

    @cached_property
    def frequencies(self) -> Floats:
        """(k, 2): of the waves that make up most of the pattern, in cycles a tile. A plain one has none."""
        from PIL import Image

        mask = Image.fromarray((self._alphas[1:-1, 1:-1] >= self._cutoff).astype(np.float32))
        coverage = np.asarray(mask.resize((_SPECTRUM_SIDE,) * 2, Image.Resampling.BOX), np.float64)
        powers = np.abs(np.fft.rfft2(coverage - coverage.mean())).ravel() ** 2
        strongest = np.argpartition(-powers, _FREQUENCIES)[:_FREQUENCIES]
        strongest = strongest[powers[strongest] > max(_FAINT * powers.max(), 1e-6)]
        rows, columns = np.divmod(strongest, _SPECTRUM_SIDE // 2 + 1)
        return np.column_stack([columns, np.fft.fftfreq(_SPECTRUM_SIDE, 1 / _SPECTRUM_SIDE)[rows]])

    @cached_property
    def _traced(self) -> Paths:
        """By marching triangles. A clear frame closes the rings, and is then squeezed onto the border."""
        alphas = np.pad(self._alphas.astype(np.int16), 1, constant_values=-1)
        cutoff = max(self._cutoff, 0) - 0.01  # No sample lies on a ring.
        corners = (_edge_cells(alphas > cutoff)[:, None, None] + _CELL_TRIANGLES).reshape(-1, 3, 2)
        heights = alphas[corners[..., 1], corners[..., 0]] - cutoff
        crossed = (heights.min(axis=1) < 0) & (heights.max(axis=1) > 0)
        segments = level_segments(corners[crossed] - 1.0, heights[crossed]).round(9)
        rings = arrangement.rings_along(segments[:, ::-1])
        last = np.array(self._alphas.shape[::-1]) - 1
        is_in_frame = ((rings.points < 0) | (rings.points > last)).any(axis=1)
        is_at_corner = ((rings.points <= 0) | (rings.points >= last)).all(axis=1)
        rings = rings.with_points(~is_in_frame | is_at_corner)
        squeezed = [
            np.interp(column, [0, 1, end - 1, end], [0, 0.5 / (end - 1), 1 - 0.5 / (end - 1), 1])
            for column, end in zip(rings.points.T, last, strict=True)
        ]
        return Paths(np.column_stack(squeezed), rings.offsets)


def _edge_cells(is_opaque: Bools) -> Ints:
    """(n, 2): the column and row of the cells whose four corners are not all alike."""
    first = is_opaque[:-1, :-1]
    differ = (first != is_opaque[1:, :-1]) | (first != is_opaque[:-1, 1:]) | (first != is_opaque[1:, 1:])
    return np.argwhere(differ)[:, ::-1]


class Tiling(NamedTuple):
    """Copies of a tile over a part of the uv plane. Each pair is along u and v."""

    tile: MaskTile
    origin: Floats
    size: Floats
    repeats: Bools
    """Where it does not, there is only tile 0."""


def tilings_of(texture: Texture, cutoff: float, low: Floats, high: Floats) -> Iterator[Tiling]:
    """Those that cover a box of uv. A mirrored image and its twin are one tile; so is a clamped edge."""
    for (u_side, u_origin, u_size), (v_side, v_origin, v_size) in product(
        *map(_stretches, texture.wrap, low, high)
    ):
        origin, size = np.array([u_origin, v_origin]), np.array([u_size, v_size])
        repeats = np.array(texture.wrap) != "clamp"
        yield Tiling(_tile_of(texture, cutoff, (u_side, v_side)), origin, size, repeats)


def _stretches(wrap: str, low: float, high: float) -> list[tuple[int | None, float, float]]:
    """Along one axis: the end of the image that is drawn out, if any; the origin; and the size."""
    if wrap != "clamp":
        return [(None, 0, 2 if wrap == "mirror" else 1)]
    every = (None, 0.0, 1.0), (0, low, -low), (-1, 1.0, high - 1)
    return [(side, origin, size) for side, origin, size in every if size > 0]


@lru_cache(maxsize=64)
def _tile_of(texture: Texture, cutoff: float, sides: tuple[int | None, int | None]) -> MaskTile:
    alphas = _enlarged_alphas(texture)
    for axis, wrap, side in zip((1, 0), texture.wrap, sides, strict=True):
        rows = np.moveaxis(alphas, axis, 0)
        if side is not None:
            rows = rows[[side] * 2]
        elif wrap == "mirror":
            rows = np.concatenate([rows, rows[::-1]])
        seam = ((rows[:1].astype(np.uint16) + rows[-1:]) // 2).astype(np.uint8)
        before, after = (seam, seam) if wrap == "repeat" else (rows[:1], rows[-1:])
        alphas = np.moveaxis(np.concatenate([before, rows, after]), 0, axis)
    return MaskTile(alphas, cutoff * 255)


def _enlarged_alphas(texture: Texture) -> Bytes:
    """With the bottom row first."""
    from PIL import Image

    height, width = texture.pixels.shape[:2]
    # With a border of texels as they wrap, so that the filter is right at the edge.
    rows = wrapped_texels(np.arange(height, -2.0, -1), height, texture.wrap[1])
    columns = wrapped_texels(np.arange(-1.0, width + 1), width, texture.wrap[0])
    framed = Image.fromarray(texture.pixels[..., 3][np.ix_(rows, columns)])
    size = max(width, _FEWEST_SAMPLES), max(height, _FEWEST_SAMPLES)
    return np.asarray(framed.resize(size, Image.Resampling.BILINEAR, (1, 1, width + 1, height + 1)))
