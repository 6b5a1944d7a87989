"""Smooth colour on a depth axes' surfaces: polygons are cut in space into narrow bands of one colour.

The cuts hold for every view, and the axes merges each band's pieces again when it draws them.
"""

from typing import Any, NamedTuple

import numpy as np
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection

from planecut.base.arrays import Floats, Ints, offsets_of, owners_of, split_runs, steps_of, take_runs
from planecut.errors import InputError
from planecut.geometry.clipping import clip_polygons
from planecut.geometry.triangulate import triangulate
from planecut.mpl import internals
from planecut.mpl.axes import adopt
from planecut.mpl.shapes import cycled

STEP = 4 / 255
"""In colour, from one band to the next."""

_MAP_BANDS = 128
_WELD = 1e-9  # Of a surface's extent along each axis.
_MOST_PIECES = 300_000  # More would be smaller than pixels, so the bands widen.


class BandPieces(NamedTuple):
    """Convex polygons."""

    rows: Floats
    """For each corner: x, y and z, and then any values, which vary linearly."""
    offsets: Ints
    sources: Ints
    """The triangle that each was cut from."""

    @classmethod
    def of(cls, triangles: Floats) -> "BandPieces":
        """From (n, 3, columns)."""
        numbers = np.arange(len(triangles) + 1)
        return cls(triangles.reshape(-1, triangles.shape[2]), 3 * numbers, numbers[:-1])

    def means(self) -> Floats:
        """Of each one's values."""
        return np.asarray(
            np.add.reduceat(self.rows[:, 3:], self.offsets[:-1]) / np.diff(self.offsets)[:, None]
        )

    def polygons(self) -> list[Floats]:
        return split_runs(self.rows[:, :3], self.offsets)

    def cut(self, column: int, thresholds: Floats) -> "BandPieces":
        """Where one of the values passes these ascending ones. A polygon that lacks it stays whole."""
        values, starts = self.rows[:, 3 + column], self.offsets[:-1]
        if not len(values):
            return self
        firsts = np.searchsorted(thresholds, np.minimum.reduceat(values, starts), "right")
        lasts = np.maximum(firsts, np.searchsorted(thresholds, np.maximum.reduceat(values, starts)))
        counts = lasts - firsts + 1
        if counts.sum() > max(_MOST_PIECES, 2 * len(counts)):
            return self.cut(column, thresholds[1::2])
        owners, steps = steps_of(counts)
        positions, offsets = take_runs(self.offsets, owners)
        rows, bands, bounds = self.rows[positions], firsts[owners] + steps, np.pad(thresholds, 1)
        for side, ends in (1, firsts), (-1, lasts):
            own = owners_of(offsets)
            heights = side * (rows[:, 3 + column] - bounds[bands[own] + (side < 0)])
            corners, offsets, kept = clip_polygons(
                offsets, np.where((bands == ends[owners])[own], 1, heights)
            )
            rows, bands, owners = corners.of(rows), bands[kept], owners[kept]
        return BandPieces(rows, offsets, self.sources[owners])


def in_color_bands(triangles: Floats, colors: Floats) -> tuple[BandPieces, Floats]:
    """Triangles with an RGB colour at each corner, as pieces with one each.

    The cuts run across the colours' principal axes, so one colour under light needs only one family.
    """
    centre = colors.mean(axis=(0, 1))
    spread = (colors - centre).reshape(-1, 3)
    axes = np.linalg.eigh(spread.T @ spread)[1]
    step = STEP / np.abs(axes).max(axis=0)
    steps = (colors - centre) @ axes / step
    pieces = BandPieces.of(np.concatenate([triangles, steps], axis=2))
    for column in range(3):
        reach = np.ceil(np.abs(steps[..., column]).max())
        pieces = pieces.cut(column, np.arange(-reach, reach) + 0.5)
    return pieces, (np.rint(pieces.means()) * step @ axes.T + centre).clip(0, 1)


def smooth_surface(surface: Any) -> None:
    """Replace a collection's polygons by bands. A corner takes the mean of the faces that meet there."""
    if not isinstance(surface, Poly3DCollection) or surface.axes is None:
        raise InputError(
            f"smooth needs a surface of a 3D axes, as plot_surface gives, not {type(surface).__name__}"
        )
    adopt(surface.axes)
    outlines = internals.outlines_of(surface)
    owners = owners_of(offsets_of(outlines.sizes))
    known = np.isfinite(outlines.points).all(axis=1)
    mapped, count = surface.get_array(), len(outlines.sizes)
    surface.get_facecolor()  # Until it is projected, it does not know how many colours it has.
    properties = internals.properties_of(surface)
    if mapped is None:
        values = cycled(np.asarray(properties.faces), count)
    else:
        surface.autoscale_None()
        values = cycled(np.ma.filled(np.ma.ravel(mapped).astype(float), np.nan), count)[:, None]
    known &= (np.bincount(owners, known, count) > 2)[owners] & np.isfinite(values).all(axis=1)[owners]
    if not known.any():
        return
    points, owners = outlines.points[known], owners[known]
    faces, sizes = np.unique(owners, return_counts=True)
    offsets = offsets_of(sizes)
    grid = np.rint((points - points.min(axis=0)) / (_WELD * np.ptp(points, axis=0)).clip(1e-300))
    vertices = np.unique(grid, axis=0, return_inverse=True)[1].ravel()
    sums = np.column_stack([np.bincount(vertices, column) for column in values[owners].T])
    at_corners = (sums / np.bincount(vertices)[:, None])[vertices]
    corners, sources = triangulate(points, np.arange(len(points), dtype=np.int32), offsets)

    edges = cycled(np.asarray(properties.edges), count)[faces]
    if (
        edges[:, 3].any()
        and np.any(properties.widths)
        and not np.array_equal(properties.edges, properties.faces)
    ):
        rings = [np.vstack([ring, ring[:1]]) for ring in split_runs(points, offsets)]
        widths = cycled(np.asarray(properties.widths), count)[faces]
        surface.axes.add_collection(Line3DCollection(rings, colors=edges, linewidths=widths), autolim=False)
    surface.set_edgecolor("none")
    if mapped is None:
        pieces, colors = in_color_bands(points[corners], at_corners[corners, :3])
        surface.set_verts(pieces.polygons())
        surface.set_facecolor(np.column_stack([colors, values[faces[sources[pieces.sources]], 3]]))
        return
    # Stock surfaces are coloured by their faces' mean height, and then each corner's own value is known.
    heights = np.add.reduceat(points[:, 2], offsets[:-1]) / sizes
    if np.allclose(heights, values[faces, 0], 0, 1e-6 * np.ptp(points[:, 2])):
        at_corners = points[:, 2:]
    bounds = _bounds_of(surface.norm, min(surface.cmap.N, _MAP_BANDS))
    pieces = BandPieces.of(np.column_stack([points, at_corners])[corners]).cut(0, bounds)
    means, middles = pieces.means()[:, 0], np.pad((bounds[:-1] + bounds[1:]) / 2, 1, constant_values=np.nan)
    banded = middles[np.searchsorted(bounds, means, "right")]
    surface.set_verts(pieces.polygons())
    surface.set_array(np.where(np.isnan(banded), means, banded))


def _bounds_of(norm: Any, count: int) -> Floats:
    """The values between a norm's bands."""
    if hasattr(norm, "boundaries"):
        return np.asarray(norm.boundaries, float)
    return np.unique(np.asarray(norm.inverse(np.linspace(0, 1, count + 1)), float))
