"""The cameras in a model's file, as those of its scene."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.errors import InputError
from planecut.geometry.projection import frustum_heights, homogeneous
from planecut.scene.camera import Camera
from planecut.scene.objects import distinct_names
from planecut.scene.scene import Scene

_LONGER_SIDE = 1000  # Pixels.
_LEVEL = 1e-5  # The sine of a roll that is only rounding.


class PlacedCamera(NamedTuple):
    """It looks along its matrix's -z, with y up. `fov` and `height` are as in `Camera`."""

    name: str
    matrix: Floats
    aspect: float
    fov: float = 30
    height: float | None = None


def with_cameras(scene: Scene, placed: Sequence[PlacedCamera]) -> Scene:
    """The first camera that has some of the model in view becomes the scene's own."""
    if not placed:
        return scene
    cameras = {}
    for name, source in zip(distinct_names([source.name for source in placed]), placed, strict=True):
        with suppress(InputError):  # A camera that cannot be used is no reason to refuse the model.
            cameras[name] = _camera(source, scene)
    first = next((camera for camera in cameras.values() if _may_see(camera, scene.bounds)), None)
    return Scene(scene, camera=first, cameras=cameras)


def _camera(source: PlacedCamera, scene: Scene) -> Camera:
    right, up, back = normalized(source.matrix[:3, :3].T)
    eye, (low, high) = source.matrix[:3, 3], scene.bounds
    # The viewer turns about the target, so that lies as deep as the model's centre.
    distance = max((eye - (low + high) / 2) @ back, float(np.linalg.norm(high - low)) / 10) or 1
    if abs(right @ scene.up) < _LEVEL < up @ scene.up:  # Named views take their up from the scene's camera.
        up = scene.up
    shape = np.array([abs(source.aspect) or 1, 1])
    width, height = np.maximum(np.round(_LONGER_SIDE * shape / shape.max()), 1)
    return Camera(eye, eye - distance * back, up, source.fov, (width, height), source.height)


def _may_see(camera: Camera, bounds: Floats) -> bool:
    """Whether the box is not wholly beyond one side of the view. Modellers leave unused cameras about."""
    corners = np.stack(np.meshgrid(*bounds.T), axis=-1).reshape(-1, 3)
    return bool((frustum_heights(camera, homogeneous(camera, corners)) > 0).any(axis=0).all())
