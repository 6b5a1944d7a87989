"""Cutting segments and polygons to what a camera sees."""

import numpy as np

from planecut.base.arrays import Floats, Ints, offsets_of, owners_of, successors_of
from planecut.scene.camera import Camera

WALLS = 5


def homogeneous(positions: Floats, camera: Camera) -> Floats:
    """(..., 6), linear in the (..., 3) positions: heights above five walls, then perspective's divisor.

    The walls are the left, top, right and bottom of the picture, and the plane of the eye.
    """
    local = (positions - camera.eye) @ camera.axes.T
    weights = np.ones_like(local[..., 2:]) if camera.is_orthographic else local[..., 2:]
    across, half = local[..., :2] * camera.focal_length, weights * np.array(camera.size) / 2
    return np.concatenate([half + across, half - across, local[..., 2:], weights], axis=-1)


def in_pixels(points: Floats, camera: Camera) -> Floats:
    """(..., 2): where homogeneous points inside the walls lie in the picture."""
    pixels: Floats = np.clip(points[..., :2] / np.maximum(points[..., -1:], 1e-200), 0, camera.size)
    return pixels


def clipped_rings(points: Floats, offsets: Ints) -> tuple[Floats, Ints, Ints]:
    """Rings of homogeneous points, cut at each wall (Sutherland and Hodgman 1974).

    Returns:
        The points and offsets of the rings that are left, and the number that each had.
    """
    numbers = np.arange(len(offsets) - 1)
    for wall in range(WALLS):
        inside = points[:, wall] >= 0
        if inside.all():
            continue
        following = successors_of(offsets)
        # Each side gives its start if that is inside, and then any crossing.
        sides, is_crossing = np.nonzero(np.column_stack([inside, inside != inside[following]]))
        start, end = points[sides], points[following[sides]]
        drops = np.where(is_crossing, start[:, wall] - end[:, wall], np.inf)
        points = start + (end - start) * (start[:, wall] / drops)[:, None]
        counts = np.bincount(owners_of(offsets)[sides], minlength=len(numbers))
        numbers, offsets = numbers[counts > 0], offsets_of(counts[counts > 0])
    return points, offsets, numbers
