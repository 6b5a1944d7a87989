"""The mean of a texture over each face: it decides what hides, and colours formats that have no images.

A mean is an integral over a triangle in the image. Running sums along each row give the integral over
a horizontal span from two lookups, so a triangle costs its height in texels, and not its area.
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, offsets_of, steps_of
from planecut.geometry.planar import areas_of
from planecut.geometry.triangulate import triangulate
from planecut.scene.materials import Material
from planecut.scene.textures import Texture, wrapped_texels

_FEWEST_SPANS, _MOST_SPANS = 8, 4096  # For one triangle.
_SPAN_BUDGET, _SPAN_BUDGET_EACH = 1 << 19, 24  # For a scene: tiled faces may cover any number of texels.
_BATCH = 1 << 16
_NARROWEST_SPAN = 1e-3  # In texels. Below it, the difference of two running sums is mostly rounding.
_FAR = 1e5  # In texels. Beyond it, that rounding grows with the distance.
_GOLDEN = (5**0.5 - 1) / 2


def texture_means(
    material: Material, points: Floats, uv: Floats, offsets: Ints, base: Floats, *, effort: float
) -> Floats:
    """(m, 4), from the position and uv of each corner, and each face's untextured colour."""
    triangles, faces = triangulate(points, np.arange(len(points), dtype=np.int32), offsets)
    means = _triangle_means(material, base[faces], uv[triangles], effort)

    areas = areas_of(points[triangles])
    totals = np.bincount(faces, areas)[faces]
    weights = np.divide(areas, totals, out=1 / np.bincount(faces)[faces], where=totals > 0)
    colors = np.stack([np.bincount(faces, weights * mean, len(base)) for mean in means.T], 1, dtype=float)
    colors[:, :3] /= np.where(colors[:, 3:] > 0, colors[:, 3:], 1)
    # Rounding in the sums must not leave an opaque face translucent.
    return np.asarray(np.minimum(np.round(colors, 6), 1))


def _triangle_means(material: Material, base: Floats, triangles: Floats, effort: float) -> Floats:
    """(t, 4): the mean premultiplied RGBA of (t, 3, 2) uv triangles with (t, 4) untextured colours."""
    means: Floats
    if material.alpha_mode == "blend":
        means = means_under(material.texture, triangles, None, effort) * base[:, 3:]
    elif material.alpha_mode == "opaque":
        means = means_under(material.texture, triangles, 0.0, effort)
    else:
        # The cutoff applies to the product of both alphas. Each value costs a pass over the image.
        alphas = base[:, 3] if np.ptp(base[:, 3]) == 0 else np.round(base[:, 3] * 16) / 16
        means = np.empty((len(base), 4))
        for alpha in np.unique(alphas).tolist():
            chosen, cutoff = alphas == alpha, material.alpha_cutoff / max(alpha, 1e-9)
            means[chosen] = means_under(material.texture, triangles[chosen], cutoff, effort * chosen.mean())
    means[:, :3] *= base[:, :3]
    return means


def means_under(
    texture: Texture, triangles: Floats, cutoff: float | None = None, effort: float = 1
) -> Floats:
    """(t, 4): the mean premultiplied RGBA under (t, 3, 2) uv triangles.

    Args:
        cutoff: with one, a texel is opaque if its alpha reaches it, and otherwise clear.
        effort: these triangles' share of the work that a scene may take.
    """
    corners = texture.in_texels(triangles)
    corners = np.take_along_axis(corners, np.argsort(corners[:, :, 1:], axis=1), axis=1)
    # A few spans to a row; more for a small triangle, where one row is much of the mean.
    extent = np.ptp(corners, axis=1).max(axis=1, initial=0)
    spans = np.minimum(2 * extent + np.minimum(32 * extent, 256), _MOST_SPANS)
    spans *= min(1, (effort * _SPAN_BUDGET + _SPAN_BUDGET_EACH * len(spans)) / max(spans.sum(), 1))
    counts = spans.astype(np.int64) + _FEWEST_SPANS
    ends = np.cumsum(counts)
    cuts = np.searchsorted(ends, np.arange(0, counts.sum() + _BATCH, _BATCH), side="right").tolist()
    sums = _running_sums(texture, cutoff)
    result = np.empty((len(corners), 4))
    for start, end in pairwise(cuts):
        if start < end:
            result[start:end] = _integrated(texture, sums, corners[start:end], counts[start:end])
            jobs.report("averaging textures", end / len(corners))
    return np.clip(result / 255, 0, 1)


def _integrated(texture: Texture, sums: NDArray[np.uint32], corners: Floats, counts: Ints) -> Floats:
    """The mean under triangles whose corners are sorted by y, from `counts` spans across each."""
    offsets, (owners, steps) = offsets_of(counts), steps_of(counts)
    (x0, y0), (x1, y1), (x2, y2) = corners.transpose(1, 2, 0)
    # Spans that skip rows are staggered, or they would fall in step with a striped image.
    shift = np.where((counts < y2 - y0)[owners], (steps * _GOLDEN + 0.5) % 1, 0.5)
    along = (steps + shift) / counts[owners]
    bend = np.divide(y1 - y0, y2 - y0, out=np.full(len(y0), 0.5), where=y2 > y0)
    # A span runs from the long edge; its width rises to the bend, and falls after it.
    early = along < bend[owners]
    weights = np.where(early, along, 1 - along) / np.where(early, bend[owners], 1 - bend[owners])
    start = x0[owners] + along * (x2 - x0)[owners]
    width = weights * (x1 - x0 - bend * (x2 - x0))[owners]
    narrowest = _NARROWEST_SPAN * np.maximum(np.abs(start) / _FAR, 1)
    width = np.where(np.abs(width) < narrowest, narrowest, width)
    rows = wrapped_texels(y0[owners] + along * (y2 - y0)[owners], len(sums), texture.wrap[1])
    spans = _sum_to(sums, rows, start + width, texture.wrap[0]) - _sum_to(sums, rows, start, texture.wrap[0])
    totals = np.add.reduceat(spans * (weights / width)[:, None], offsets[:-1])
    return totals / np.add.reduceat(weights, offsets[:-1])[:, None]


@lru_cache(maxsize=1)  # Four times the image's size, so only the latest is kept.
def _running_sums(texture: Texture, cutoff: float | None) -> NDArray[np.uint32]:
    """(h, w + 1, 4): the sum of the premultiplied texels to the left of each column."""
    height, width = texture.pixels.shape[:2]
    sums = np.zeros((height, width + 1, 4), np.uint32)
    for start in range(0, height, step := max(_BATCH // width, 1)):
        texels = texture.pixels[start : start + step].astype(np.uint32)
        if cutoff is not None:
            texels[..., 3] = np.where(texels[..., 3] >= cutoff * 255, 255, 0)
        if texels[..., 3].min() < 255:
            texels[..., :3] = (texels[..., :3] * texels[..., 3:] + 127) // 255
        np.cumsum(texels, axis=1, out=sums[start : start + step, 1:])
    return sums


def _sum_to(sums: NDArray[np.uint32], rows: Ints, x: Floats, mode: str) -> Floats:
    """(n, 4): the integral of each row from 0 to x, which may lie outside the image."""
    width = sums.shape[1] - 1
    tiles = np.zeros_like(x) if mode == "clamp" else np.floor(x / width)
    flipped = (tiles % 2 == 1) & (mode == "mirror")
    local = np.where(flipped, (tiles + 1) * width - x, x - tiles * width)
    columns = np.clip(local, 0, width - 1).astype(np.int64)
    flat, first = sums.reshape(-1, 4), rows * (width + 1)
    before = flat.take(first + columns, axis=0)
    inside: Floats = before + (flat.take(first + columns + 1, axis=0) - before) * (local - columns)[:, None]
    if not tiles.any():
        return inside
    whole: Floats = flat.take(first + width, axis=0) * (tiles + flipped)[:, None]
    return whole + np.where(flipped[:, None], -inside, inside)
