"""How far markers reach, and how much of what is under them they surely cover."""

from typing import NamedTuple

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from planecut.base.arrays import Floats, dots, joined
from planecut.geometry.planar import cross

_ZOOM = 100  # Matplotlib flattens curves as if for pixels.


class MarkerInk(NamedTuple):
    """In points, and as `DepthSamples` has them. The first four repeat as often as needed."""

    reaches: Floats
    solids: Floats
    opacities: Floats
    scales: Floats = np.ones(1)
    strokes: Floats = np.empty((0, 2, 2))
    """Before scaling. For markers that are not filled, the segments that the solids lie along."""


def ink_of(path: Path, scales: Floats, widths: Floats, faces: Floats, edges: Floats) -> MarkerInk:
    """Of markers of one shape, with these line widths, and these opacities of face and edge."""
    parts = [np.divide(part, _ZOOM) for part in path.to_polygons(Affine2D().scale(_ZOOM), closed_only=False)]
    strokes = joined((np.stack([part[:-1], part[1:]], axis=1) for part in parts), np.empty((0, 2, 2)))
    starts = joined(parts, np.empty((0, 2)))
    ends = joined((np.roll(part, -1, axis=0) for part in parts), np.empty((0, 2)))
    steps = ends - starts
    shares = (-dots(starts, steps) / np.maximum(dots(steps, steps), 1e-30)).clip(0, 1)
    distances = np.hypot(*(starts + steps * shares[:, None]).T)
    is_inside = abs(np.arctan2(cross(starts, ends), dots(starts, ends)).sum()) > np.pi
    inner = distances.min() * is_inside if len(distances) else 0.0
    rims = widths / 2 * (edges > 0)
    reaches = np.abs(starts).max(initial=0) * scales + rims
    if faces.any() and inner > 1e-9:
        return MarkerInk(reaches, inner * scales + rims * (edges >= faces), faces)
    return MarkerInk(reaches, rims, edges, scales, strokes)
