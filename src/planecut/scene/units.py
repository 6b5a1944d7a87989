"""Units of length, and what changes with them besides geometry."""

import copy
from typing import TYPE_CHECKING

from planecut.base.arrays import as_vector
from planecut.scene.lights import Light

if TYPE_CHECKING:
    from planecut.scene.camera import Camera


def scaled_camera(camera: "Camera", factor: float) -> "Camera":
    """The camera that takes the same picture of a scene scaled about the origin."""
    scaled = copy.copy(camera)
    scaled.eye = as_vector(camera.eye * factor, "eye")
    scaled.target = as_vector(camera.target * factor, "target")
    scaled.height = camera.height and camera.height * factor
    return scaled


def scaled_light(light: Light, factor: float) -> Light:
    if light.position is None:
        return light
    scaled = copy.copy(light)
    scaled.position = as_vector(light.position * factor, "a light's position")
    return scaled
