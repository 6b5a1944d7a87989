"""A camera that circles a point."""

import math

import numpy as np

from planecut.base.arrays import Floats
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.viewer.yaw_pitch import YawPitch

Pixels = tuple[float, float]

_ZOOM_RANGE = 1e6  # How much nearer or farther than the scene's size the eye may go.


class Orbit:
    """Both projections show the same extent at the target, so switching keeps the model's size."""

    def __init__(self, scene: Scene, camera: Camera) -> None:
        self._scene = scene
        self._reach = scene.diagonal or 1.0
        self.adopt(camera)

    def adopt(self, camera: Camera) -> None:
        self.angles, self.target, self.fov = YawPitch(camera), camera.target, camera.fov
        self.is_orthographic = camera.is_orthographic
        standoff = float(np.linalg.norm(camera.target - camera.eye))
        self.distance = standoff if camera.height is None else camera.height / self._spread

    @property
    def _spread(self) -> float:
        """The height of the view at distance 1."""
        return 2 * math.tan(math.radians(self.fov) / 2)

    def camera(self, size: tuple[int, int]) -> Camera:
        ahead, up = self.angles.ahead, self.angles.picture_up
        if not self.is_orthographic:
            return Camera(self.target - self.distance * ahead, self.target, up, self.fov, size)
        # What lies behind the eye is clipped, so it stays outside the scene however far one zooms.
        standoff = float(np.linalg.norm(self.target - self._scene.bounds.mean(axis=0))) + self._reach
        return Camera(
            self.target - standoff * ahead, self.target, up, self.fov, size, self.distance * self._spread
        )

    def frame(self, size: tuple[int, int], view: str | None = None) -> None:
        """Show the whole scene: in a named view, or as it is turned now."""
        angles = self.angles
        direction, up = (view, angles.up) if view else (-angles.ahead, angles.picture_up)
        self.adopt(
            Camera.fit(self._scene, direction, size=size, fov=self.fov, ortho=self.is_orthographic, up=up)
        )
        if not view:
            self.angles = angles

    def pan(self, drag: Pixels, size: tuple[int, int]) -> None:
        """Move what lies at the target's depth by so many pixels, right and down."""
        self.target = self.target - self._across(drag, size)

    def zoom(self, factor: float, toward: Pixels, size: tuple[int, int]) -> None:
        """Magnify, while what lies at the target's depth under a pixel stays there."""
        # Far from the origin, a shorter distance would be lost in the target's rounding.
        least = max(self._reach, float(np.abs(self.target).max()) / _ZOOM_RANGE) / _ZOOM_RANGE
        distance = min(max(self.distance / factor, least), max(self._reach, least) * _ZOOM_RANGE)
        offset = self._across((toward[0] - size[0] / 2, toward[1] - size[1] / 2), size)
        self.target, self.distance = self.target + offset * (1 - distance / self.distance), distance

    def _across(self, pixels: Pixels, size: tuple[int, int]) -> Floats:
        right, down, _ = self.camera(size).axes
        offset: Floats = (pixels[0] * right + pixels[1] * down) * (self.distance * self._spread / size[1])
        return offset
