"""Convex regions, such as what a camera sees, as the half-spaces that bound them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_floats, as_points
from planecut.errors import InputError
from planecut.geometry.projection import frustum_planes
from planecut.scene.camera import Camera

Region = Camera | ArrayLike
"""A camera, or (k, 4) rows (a, b, c, d) that each keep the points where ax + by + cz + d >= 0."""


def is_one_region(regions: Region | Sequence[Region]) -> bool:
    if isinstance(regions, np.ndarray):
        return regions.ndim < 3
    if not isinstance(regions, list | tuple):
        return True
    return bool(regions) and not isinstance(regions[0], Camera) and as_floats(regions[0], "planes").ndim < 2


def half_spaces(region: Region) -> Floats:
    """(k, 4) rows with unit normals."""
    planes = frustum_planes(region) if isinstance(region, Camera) else as_points(region, "planes", 4)
    largest = np.abs(planes[:, :3]).max(axis=1, keepdims=True)
    if not largest.all():
        raise InputError(f"planes[{int(np.argmin(largest))}] has a normal of zero")
    planes = planes / largest
    unit: Floats = planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    return unit
