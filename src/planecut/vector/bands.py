"""A field's exact bands: the visible rings, cut wherever the value passes a bound.

On a triangle, the places where the value is over a bound are a half-plane of the picture, in perspective too.
"""

import numpy as np

from planecut.base.arrays import Floats, Ints, dots, owners_of, steps_of, take_runs
from planecut.geometry.clipping import clip_polygons
from planecut.geometry.paths import Paths
from planecut.geometry.projection import homogeneous
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.visibility.kernel import Rings


def banded(scene: Scene, camera: Camera, rings: Rings, values: Floats, bounds: Floats) -> tuple[Rings, Ints]:
    """The pieces of the rings, and for each the number of bounds that its values reach.

    Args:
        values: at each of the scene's corners, and finite on the rings' faces.
        bounds: ascending.
    """
    triangles, offsets = take_runs(scene.triangle_offsets, rings.faces)
    owners = owners_of(offsets)
    weights = _weights(scene, camera, triangles)
    paths, pieces = rings.paths.take(owners), np.arange(len(owners))
    is_shared = np.diff(offsets)[owners] > 1
    for corner in range(3) if is_shared.any() else ():
        paths, kept = _above(paths, np.where(is_shared[:, None], weights[:, corner], (0, 0, 1))[pieces])
        pieces = pieces[kept]

    own = values[scene.triangle_corners[triangles[pieces]]]
    low = np.searchsorted(bounds, own.min(axis=1), "right")
    high = np.maximum(np.searchsorted(bounds, own.max(axis=1), "left"), low)
    sources, steps = steps_of(high - low + 1)
    paths, bands = paths.take(sources), low[sources] + steps
    padded = np.pad(bounds, 1)
    for sign, last in (1, low), (-1, high):
        heights = sign * (own[sources] - padded[bands + (sign < 0), None])
        lines = np.einsum("nc,ncd->nd", heights, weights[pieces[sources]])
        paths, kept = _above(paths, np.where((bands == last[sources])[:, None], (0, 0, 1), lines))
        sources, bands = sources[kept], bands[kept]
    chosen = owners[pieces[sources]]
    return Rings(paths, rings.faces[chosen], rings.layers[chosen]), bands


def _weights(scene: Scene, camera: Camera, triangles: Ints) -> Floats:
    """(n, 3, 3): for each corner, the line of the picture over which its barycentric weight is positive."""
    corners = homogeneous(camera, scene.triangles[triangles])[..., [0, 1, 3]]
    lines = np.cross(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]])
    lines *= np.where(dots(lines[:, 0], corners[:, 0]) < 0, -1, 1)[:, None, None]
    lines[..., 2] -= lines[..., :2] @ (np.array(camera.size) / 2)
    lines[~lines[..., :2].any(axis=2)] = (0, 0, -1)  # A triangle without area has no part of its face.
    return lines


def _above(paths: Paths, lines: Floats) -> tuple[Paths, Ints]:
    """What is left of each ring where ax + by + c >= 0 for its own line, and the number that it had."""
    own = lines[owners_of(paths.offsets)]
    clipped = clip_polygons(paths.offsets, dots(own[:, :2], paths.points) + own[:, 2])
    return Paths(clipped.corners.of(paths.points), clipped.offsets), clipped.sources
