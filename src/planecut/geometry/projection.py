"""From the world to the picture.

Homogeneous coordinates are linear in the world's, so geometry is clipped in them, before the division.
"""

from typing import Protocol

import numpy as np

from planecut.base.arrays import Floats


class CameraLike(Protocol):
    """What is needed here of a `Camera`."""

    eye: Floats
    target: Floats
    axes: Floats
    size: tuple[int, int]

    @property
    def focal_length(self) -> float: ...

    @property
    def is_orthographic(self) -> bool: ...


def homogeneous(camera: CameraLike, points: Floats) -> Floats:
    """(..., 4): w x, w y, depth and w, where x and y are pixels from the picture's centre."""
    local: Floats = (points - camera.eye).reshape(-1, 3) @ camera.axes[[0, 1, 2, 2]].T
    for column in local.T[:2]:  # NumPy is slow along short rows.
        column *= camera.focal_length
    if camera.is_orthographic:
        local[:, 3] = 1
    return local.reshape(*points.shape[:-1], 4)


def to_pixels(camera: CameraLike, points: Floats) -> Floats:
    """(..., 2): where homogeneous points lie, from the picture's top left corner."""
    with np.errstate(divide="ignore", invalid="ignore"):
        pixels: Floats = points[..., :2] / points[..., 3:] + np.array(camera.size) / 2
    return pixels


def homogeneous_pixels(camera: CameraLike, points: Floats) -> Floats:
    """(..., 3): w x, w y and w of homogeneous points, with x and y from the picture's top left corner."""
    pixels = points.take([0, 1, 3], axis=-1)
    for axis, side in enumerate(camera.size):
        pixels[..., axis] += pixels[..., 2] * (side / 2)
    return pixels


def clipped_to_pixels(camera: CameraLike, points: Floats) -> Floats:
    """The same for points that were clipped to the frustum. Rounding may have left them just outside it."""
    return np.nan_to_num(to_pixels(camera, points)).clip(0, camera.size)


def frustum_heights(camera: CameraLike, points: Floats, box: Floats | None = None) -> Floats:
    """(..., 5): of homogeneous points above the left, top, right and bottom walls, and the plane of the eye.

    Args:
        box: (..., 2, 2): the low and high corner of a part of the picture. By default it is the whole.
    """
    half = np.array(camera.size) / 2
    low, high = (-half, half) if box is None else np.moveaxis(box - half, -2, 0)
    across, divisors = points[..., :2], points[..., 3:]
    return np.concatenate([across - low * divisors, high * divisors - across, points[..., 2:3]], axis=-1)


def frustum_planes(camera: CameraLike) -> Floats:
    """(5, 4): the same walls in the world, as rows (a, b, c, d) whose distance is ax + by + cz + d."""
    lens = np.diag([camera.focal_length, camera.focal_length, 1, 0])
    lens[3 if camera.is_orthographic else 2, 3] = 1
    heights = frustum_heights(camera, lens)
    normals = heights[:3].T @ camera.axes
    planes: Floats = np.column_stack([normals, heights[3] - normals @ camera.eye])
    planes /= np.linalg.norm(normals, axis=1, keepdims=True)
    return planes


def from_target(camera: CameraLike, points: Floats) -> Floats:
    """(..., 3): how far world points are to the right of the target, below it and behind it."""
    offsets: Floats = (points - camera.target).reshape(-1, 3) @ camera.axes.T
    return offsets.reshape(points.shape)


def to_screen(camera: CameraLike, points: Floats) -> Floats:
    """(..., 3): pixels, and a depth behind the target in about the same unit. Flat faces stay flat."""
    screen = from_target(camera, points)
    with np.errstate(all="ignore"):
        screen *= (camera.focal_length / divisors_of(camera, points))[..., None]
    screen[..., :2] += np.array(camera.size) / 2
    return screen


def from_screen(camera: CameraLike, screen: Floats) -> Floats:
    """(n, 3) such points, back in the world."""
    offsets = (screen - np.array([*camera.size, 0]) / 2) / camera.focal_length
    if not camera.is_orthographic:
        offsets *= depths_of(camera, camera.target) / (1 - offsets[:, 2:])
    points: Floats = camera.target + offsets @ camera.axes
    return points


def divisors_of(camera: CameraLike, points: Floats) -> Floats:
    """The w of world points."""
    return np.ones(points.shape[:-1]) if camera.is_orthographic else depths_of(camera, points)


def depths_of(camera: CameraLike, points: Floats) -> Floats:
    """Of world points, along the view axis."""
    depths: Floats = (points - camera.eye) @ camera.axes[2]
    return depths


def view_vectors(camera: CameraLike, points: Floats) -> Floats:
    """The direction in which each world point is seen. It is not of unit length."""
    return np.broadcast_to(camera.axes[2], points.shape) if camera.is_orthographic else points - camera.eye


def pixel_sizes(camera: CameraLike, points: Floats) -> Floats:
    """How wide a pixel is in the world, at the depth of each point."""
    return np.abs(divisors_of(camera, points)) / camera.focal_length
