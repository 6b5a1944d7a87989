"""Fields and corner colours where rays meet a mesh. The colours are Matplotlib's."""

import numpy as np
from matplotlib import colormaps
from scipy.ndimage import binary_erosion, morphological_gradient

import planecut as pc
from oracles.rays import RayOracle, pixel_centres
from oracles.smooth import smooth_picture


def interpolated(scene, camera, at_vertices):
    """(height, width, k): the rows blended at each pixel's centre, or NaN; and the depths."""
    pixels, width = pixel_centres(camera.size), camera.size[0]
    hits = RayOracle(scene, camera).all_hits(pixels)
    front = np.diff(hits.rays, prepend=-1) > 0
    rays, triangles, depths = hits.rays[front], hits.triangles[front], hits.depths[front]
    origins, directions = camera.rays(pixels[rays])
    a, b, c = (scene.triangles[triangles] - origins[:, None]).transpose(1, 0, 2)
    # A corner's weight is the volume that the ray spans with the opposite side.
    weights = np.stack([(np.cross(p, q) * directions).sum(axis=1) for p, q in ((b, c), (c, a), (a, b))], 1)
    weights /= weights.sum(axis=1, keepdims=True)
    rows = np.reshape(at_vertices, (len(scene.vertices), -1))[scene.triangle_vertices[triangles]]
    values, depth_map = np.full((len(pixels), rows.shape[2]), np.nan), np.zeros(len(pixels))
    values[rays], depth_map[rays] = np.einsum("nk,nkc->nc", weights, rows), depths
    return values.reshape(-1, width, rows.shape[2]), depth_map.reshape(-1, width)


def mapped(values, cmap, low, high, levels=None, log=False):
    """(..., 3) RGB. A band has the colour of its middle."""
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = np.log(values / low) / np.log(high / low) if log else (values - low) / (high - low)
    if levels:
        shares = (np.clip(np.floor(shares * levels), 0, levels - 1) + 0.5) / levels
    return colormaps[cmap](np.clip(shares, 0, 1))[..., :3]


def away_from_contours(depths, truth, jump=24 / 255):
    """The pixels two or more from the silhouette, and from any leap in depth or in the true colour."""
    inside = binary_erosion(depths > 0, iterations=2)
    even = morphological_gradient(depths, 5) < 0.1 * np.ptp(depths[depths > 0]) + 1e-9
    return inside & even & (morphological_gradient(np.nan_to_num(truth), (3, 3, 1)).max(axis=2) < jump)


def errors(drawn, truth, mask):
    """Of 255: the mean over the channels, and the 99th percentile and the largest of the worst channel."""
    wrong = 255 * np.abs(drawn[mask][:, :3] - truth[mask])
    return wrong.mean(), np.percentile(wrong.max(axis=1), 99), wrong.max()


def true_colors(mesh, camera, cmap="viridis", lit=True):
    """(height, width, 3) of one opaque mesh with a field or corner colours, and the pixels to judge."""
    scene = pc.Scene(mesh)
    if mesh.scalars is None:
        truth, depths = interpolated(scene, camera, mesh.vertex_colors[:, :3])
    else:
        values, depths = interpolated(scene, camera, mesh.scalars)
        scale = mesh.color_scale
        truth = mapped(values[..., 0], cmap, *scale.clim, scale.levels, scale.log_scale)
    light, away = smooth_picture(pc.Scene(mesh.recolored("white")), camera)
    return truth * (light if lit else 1), away & away_from_contours(depths, truth)
