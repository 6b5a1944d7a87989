"""The mean of a texture over each face: it decides what hides, and colours formats that have no images."""

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.geometry.planar import areas_of
from planecut.geometry.triangulate import triangulate
from planecut.scene.materials import Material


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
        means = material.texture.means(triangles, None, effort) * base[:, 3:]
    elif material.alpha_mode == "opaque":
        means = material.texture.means(triangles, 0.0, effort)
    else:
        # The cutoff applies to the product of both alphas. Each value costs a pass over the image.
        alphas = base[:, 3] if np.ptp(base[:, 3]) == 0 else np.round(base[:, 3] * 16) / 16
        means = np.empty((len(base), 4))
        for alpha in np.unique(alphas).tolist():
            chosen, cutoff = alphas == alpha, material.alpha_cutoff / max(alpha, 1e-9)
            means[chosen] = material.texture.means(triangles[chosen], cutoff, effort * chosen.mean())
    means[:, :3] *= base[:, :3]
    return means
