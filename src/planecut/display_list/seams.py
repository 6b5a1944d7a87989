"""Merging neighbours of one colour, and closing the seams between the others.

An antialiasing viewer covers a pixel on a shared edge partly with each region, and the background shows
through the two. So regions get an undercoat: their edges, stroked in their own colours. The exact regions are
painted over it, and all is clipped to their common outline. Inner edges then let through only the colours
beside them, at any zoom, and the silhouette does not grow.

The undercoat is painted in the opposite order to the regions. On an edge it then has the colour of the region
that is painted first, and the second covers just its own share of the pixel.

Smooth colour is its own undercoat, since its levels run past their region. They are cut to it only on top.

Translucent fills that are painted apart can have no undercoat under each other. See `edge_gain`.
"""

import math
from typing import NamedTuple

import numpy as np

from planecut._core import paths
from planecut.base.arrays import (
    Bytes,
    Floats,
    Indices,
    Ints,
    normalized,
    offsets_of,
    run_starts,
    successors_of,
)
from planecut.base.colors import to_bytes
from planecut.base.jobs import thread_count
from planecut.display_list.curves import Shapes
from planecut.display_list.fitting import fitted_regions
from planecut.display_list.items import Fills
from planecut.display_list.paints import GradientPaint, LevelPaint
from planecut.geometry.paths import Paths

UNDERCOAT_WIDTH = 2.0
"""In pixels. It covers a whole pixel around each edge down to half size."""

CRACK = 0.004  # Pixels: wider than what the kernel moves a boundary by, and finer than a file's coordinates.
_UNSEEN = 3 / 255  # A seam this faint is lost in a viewer's rounding of the layers.
_BATCH = 8192  # Rings that the merger takes at once.
# Multiplying by this shuffles the colours, so that a fine mesh's undercoat is neither too light nor too dark.
_SHUFFLE = 0x9E3779B1


class MergedFills(NamedTuple):
    """One patch for each part and chart or colour, in order of part. Charts come first."""

    rings: Shapes
    order: Ints
    """Ring numbers: patch i has `order[starts[i]:starts[i + 1]]`. Fill them by the non-zero rule."""
    starts: Ints
    colors: Bytes
    parts: Ints
    charts: Indices
    """Of each patch that has smooth colour, and otherwise -1."""
    outline: Shapes
    """The boundary of all patches together."""

    @property
    def has_seams(self) -> bool:
        return len(self.colors) > 1 or bool(self.charts[0] >= 0)

    @property
    def is_faint(self) -> bool:
        """Whether they are of plain colours, and so clear that even a mesh of their seams would not show."""
        return bool(self.charts.max() < 0 and (self.colors[:, 3].max() / 255) ** 2 / 2 < _UNSEEN)

    @property
    def has_one_color(self) -> bool:
        """And one part. Opacities may differ."""
        return bool((self.colors[:, :3] == self.colors[0, :3]).all() and np.ptp(self.parts) == 0)

    @property
    def opacity(self) -> float | None:
        """That of all patches, or None if they differ."""
        alphas = self.colors[:, 3]
        return float(alphas[0]) / 255 if (alphas == alphas[0]).all() else None


def edge_gain(alpha: float) -> float:
    """The weight of a second coat under glass, which closes its seams with any other of this opacity.

    Two halves of a pixel let through (1 - alpha / 2)^2, which is too much. The second coat changes nothing
    inside the region, and on its edge it raises a coverage c by gain * c * (1 - c). That makes each half let
    through the square root of 1 - alpha, at any zoom.
    """
    if alpha**2 / 4 < _UNSEEN or alpha == 1:
        return 0
    return min(4 * (1 - math.sqrt(1 - alpha)) / alpha - 2, 1)


def merged(
    rings: Paths, labels: Indices, crack: float = CRACK, threads: int | None = None
) -> tuple[Paths, Indices, Paths]:
    """Neighbours of equal label (0 or more) merged, each new ring's label, and the outline of all."""
    regions, outline = paths.merge(rings.points, rings.offsets, labels, crack, thread_count(threads))
    return Paths(*regions[:2]), regions[2], Paths(*outline[:2])


def merged_whole(
    rings: Paths, labels: Indices, count: int, crack: float = CRACK, threads: int | None = None
) -> tuple[Paths, Indices, Paths]:
    """As `merged`, for `count` labels. If they are few, it joins what the merger's batches leave apart."""
    before = len(labels)
    rings, labels, outline = merged(rings, labels, crack, threads)
    # Where many corners are left, few of them lie between batches.
    while before > max(_BATCH, len(rings.points)) and count * 16 < before:
        before = len(labels)
        rings, labels, _ = merged(rings, labels, crack, threads)
    return rings, labels, outline


def _rounded(
    rings: Paths, labels: Ints, tolerances: Floats, crack: float, threads: int | None
) -> tuple[Shapes, Indices, Shapes]:
    """As `merged`, with curves for edges. Rings of different tolerances stay apart."""
    widths, kinds = np.unique(tolerances, return_inverse=True)
    keys, fine = np.unique(labels * len(widths) + kinds, return_inverse=True)
    rings, owners, _ = merged(rings, fine.astype(np.int32), crack, threads)
    curves, owners, outline = fitted_regions(rings, owners, widths[keys % len(widths)], crack, threads)
    return curves, (keys // len(widths)).astype(np.int32)[owners], outline


def grown(rings: Paths, pixel: float = 1) -> Paths:
    """Each side moved outward: by the non-zero rule, the region and its undercoat, for what has no stroke."""
    distance = UNDERCOAT_WIDTH / 2 * pixel
    ends = np.stack([rings.points, rings.points[successors_of(rings.offsets)]], axis=1)
    outward = normalized(ends[:, 1] - ends[:, 0])[:, ::-1] * (distance, -distance)
    # A corner that barely turns needs one point.
    turns = np.abs(outward[successors_of(rings.offsets)] - outward).max(axis=1) > abs(distance) / 2
    ends[:, 1] += outward[:, ::-1] * (-1, 1) * turns[:, None]
    moved = Paths((ends + outward[:, None]).reshape(-1, 2), 2 * rings.offsets)
    return moved.with_points(np.column_stack([np.ones_like(turns), turns]).ravel())


def merge_fills(fills: Fills, pixel: float = 1, threads: int | None = None) -> MergedFills:
    """The patches of non-empty fills, in a picture where a pixel measures `pixel`."""
    colors = np.ascontiguousarray(to_bytes(fills.paint.colors))
    charts = (
        fills.paint.charts
        if isinstance(fills.paint, LevelPaint | GradientPaint)
        else np.full(len(colors), -1, np.int32)
    )
    shuffled = (colors.view("<u4")[:, 0] * np.uint32(_SHUFFLE)).astype(np.int64)
    keys = fills.parts.astype(np.int64) << 33 | np.where(charts < 0, 1 << 32 | shuffled, charts)
    firsts = np.flatnonzero(run_starts(keys))  # Neighbours are often alike, and sorting is dear.
    patches, labels = np.unique(keys[firsts], return_inverse=True)
    samples = np.empty(len(patches), np.int64)
    samples[labels] = firsts
    labels = labels.repeat(np.diff(firsts, append=len(keys)))

    rings, owners, outline = fills.rings, labels.astype(np.int32), fills.rings
    if isinstance(rings, Paths) and fills.tolerances is not None and fills.tolerances.any():
        rings, owners, outline = _rounded(rings, labels, fills.tolerances, CRACK * pixel, threads)
    elif isinstance(rings, Paths):  # Curves stay apart, and the non-zero rule joins them.
        rings, owners, outline = merged_whole(rings, owners, len(patches), CRACK * pixel, threads)
    starts = offsets_of(np.bincount(owners, minlength=len(patches)))
    order = np.argsort(owners, kind="stable")
    return MergedFills(rings, order, starts, colors[samples], patches >> 33, charts[samples], outline)
