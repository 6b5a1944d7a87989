"""The axes' projection, as a planecut camera.

Geometry passes through four spaces:

    data      what the user gave
    box       the axis limits are 0 and 1, after any scale such as a logarithm
    world     the box in its true proportions, turned so that the camera looks along z
    picture   the camera's pixels, with y up: the axes' area is 1000 wide, unless it is a speck in its figure

`to_screen` and `from_screen` go between the last two.
"""

import math
from typing import Any

import numpy as np
from matplotlib.transforms import Affine2D

from planecut.base.arrays import Floats
from planecut.geometry.projection import divisors_of, frustum_heights, homogeneous
from planecut.mpl import internals
from planecut.scene.camera import Camera

_AXES_WIDTH = 1000
# The picture reaches this far past what can be seen: a marker whose centre lies outside may still show.
_MARGIN = 1.25
_RIM = 0.01  # Of the axes' width: a pixel or more.
_WIDEST_PICTURE = 100_000
_NEAREST = 1e-3  # Of the distance to the box. Lines are cut off there, before the eye makes them infinite.
_FARTHEST = 1e30  # In boxes. What lies beyond counts as missing, like infinity.


class AxesView:
    """One draw's projection.

    Args:
        overflowing: whether some artist may draw outside the axes' area.

    Attributes:
        transform: from the picture to the display.
        point: the length of a typographic point in the picture.
    """

    def __init__(self, axes: Any, overflowing: bool) -> None:
        self.axes, self.overflowing = axes, overflowing
        self._low, high = internals.scaled_limits(axes).T
        self._span = high - self._low
        clip = np.column_stack([axes.M[:, :3] * self._span, axes.M @ [*self._low, 1]])
        seen = axes.viewLim.get_points()
        if overflowing and axes.bbox.size.all():
            seen = np.vstack([seen, axes.transData.inverted().transform(axes.figure.bbox.get_points())])
        reach, width = _MARGIN * float(np.abs(seen).max()), abs(axes.viewLim.width)
        zoom = min(_AXES_WIDTH / width, _WIDEST_PICTURE / 2 / reach)
        if clip[3, :3].any():
            focal_length = internals.focal_length(axes)
            focal_length = focal_length if math.isfinite(focal_length) else 1.0
            matrix = np.array([clip[0] / focal_length, clip[1] / focal_length, clip[3]])
            distance, focal = float(matrix[2] @ [0.5, 0.5, 0.5, 1]), zoom * focal_length
            matrix[2, 3] -= distance
        else:
            matrix = clip[:3] / clip[3, 3]
            matrix[2, 3] -= matrix[2] @ [0.5, 0.5, 0.5, 1]
            distance, focal = 1e6 * float(np.abs(matrix).max()), zoom
        self._matrix = matrix

        half = math.ceil(zoom * reach / 250) * 250
        pose = (0, 0, -distance), (0, 0, 0), (0, -1, 0)
        if clip[3, :3].any():
            self.camera = Camera(
                *pose, fov=2 * math.degrees(math.atan(half / focal)), size=(2 * half, 2 * half)
            )
            self.pixel = distance / focal
        else:
            self.camera = Camera(*pose, height=2 * half / focal, size=(2 * half, 2 * half))
            self.pixel = 1 / focal
        self.key = (matrix.tobytes(), distance, focal, half, overflowing, axes.viewLim.bounds)
        self.to_projected = Affine2D().translate(-half, -half).scale(1 / zoom)
        self.transform = self.to_projected + axes.transData
        self.point = zoom * width / (axes.bbox.width or 1) * axes.figure.dpi / 72

    def to_box(self, data: Floats) -> Floats:
        """(n, 3) points. A row is all NaN if any of it is missing."""
        with np.errstate(all="ignore"):
            box: Floats = (internals.scaled(self.axes, data) - self._low) / self._span
        if not np.abs(box).max(initial=0) < _FARTHEST:
            box[~(np.abs(box) < _FARTHEST).all(axis=1)] = np.nan
        return box

    def to_world(self, box: Floats) -> Floats:
        world: Floats = box.reshape(-1, 3) @ self._matrix[:, :3].T + self._matrix[:, 3]
        return world.reshape(box.shape)

    def weights(self, world: Floats) -> Floats:
        """How much farther from the eye than the box's centre each point is: what perspective divides by."""
        return divisors_of(self.camera, world) / divisors_of(self.camera, self.camera.target)

    def clearances(self, world: Floats) -> Floats:
        """Positive for points far enough ahead of the eye to be drawn."""
        return self.weights(world) - _NEAREST

    def area_clearances(self, world: Floats) -> Floats:
        """(n, 4): positive for points that show within the axes' area, or on a narrow rim around it."""
        area = self.axes.viewLim.padded(_RIM * self.axes.viewLim.width)
        box = self.to_projected.inverted().transform(area.get_points())
        return frustum_heights(self.camera, homogeneous(self.camera, world), box)[:, :4]

    def sight_lines(self, world: Floats) -> Floats:
        """Directions away from the eye that advance z by 1. A point that moves along one keeps its place."""
        if self.camera.is_orthographic:
            return np.broadcast_to(self.camera.axes[2], world.shape)
        offsets = world - self.camera.eye
        lines: Floats = offsets / np.maximum(offsets[..., 2:], -_NEAREST * self.camera.eye[2])
        return lines
