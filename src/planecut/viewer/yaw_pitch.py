"""A direction to look in, as two angles about a fixed up."""

import math

import numpy as np

from planecut.base.arrays import Floats
from planecut.scene.camera import Camera

_STEEP = 89.0  # Degrees. Beyond it, the scene's up no longer holds the picture steady once it is rounded.


class YawPitch:
    """Starts as a camera looks.

    Attributes:
        yaw, pitch: degrees to the left of that, and above the horizon.
    """

    def __init__(self, camera: Camera) -> None:
        self.up = camera.up
        self._right: Floats = camera.axes[0]
        self._forward: Floats = np.cross(self.up, self._right)
        self.yaw = 0.0
        self.pitch = math.degrees(math.atan2(camera.axes[2] @ self.up, camera.axes[2] @ self._forward))

    def turn(self, left: float, upward: float) -> None:
        self.yaw = (self.yaw + left) % 360
        self.pitch = min(max(self.pitch + upward, -90), 90)

    @property
    def forward(self) -> Floats:
        """Ahead, but level."""
        yaw = math.radians(self.yaw)
        return math.cos(yaw) * self._forward - math.sin(yaw) * self._right

    @property
    def right(self) -> Floats:
        yaw = math.radians(self.yaw)
        return math.cos(yaw) * self._right + math.sin(yaw) * self._forward

    @property
    def ahead(self) -> Floats:
        pitch = math.radians(self.pitch)
        return math.cos(pitch) * self.forward + math.sin(pitch) * self.up

    @property
    def picture_up(self) -> Floats:
        """An `up` for a camera that looks this way."""
        return self.up if abs(self.pitch) < _STEEP else -math.copysign(1, self.pitch) * self.forward
