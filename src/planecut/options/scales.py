"""Pictures at a stated scale: the length on paper over the true length."""

from dataclasses import replace
from typing import Any

import numpy as np

from planecut.base.units import POINTS_PER, UNITS
from planecut.display_list.page import ModelSpace, parse_length
from planecut.errors import InputError
from planecut.geometry.projection import from_target
from planecut.options.viewpoint import Viewpoint
from planecut.scene.camera import Camera, planes_of
from planecut.scene.plane import remains_of
from planecut.scene.scene import Scene

_BORDER = 5  # Millimetres around the model, on a page that is made to fit it.
_PIXELS_PER_MM, _MOST_PIXELS = 10, 4000


def millimetres_per_pixel(scene: Scene, camera: Camera, scale: float) -> float:
    if not camera.is_orthographic:
        raise InputError("a scale needs an orthographic camera: in perspective, it changes with depth")
    return scale * UNITS[scene.unit or "mm"] / camera.focal_length


def flat(viewpoint: Viewpoint) -> Viewpoint:
    """Orthographic, unless it asks for perspective."""
    return viewpoint if viewpoint.fov or viewpoint.ortho is False else replace(viewpoint, ortho=True)


def camera_at_scale(scene: Scene, viewpoint: Viewpoint, scale: float, **framing: Any) -> Camera:
    """The camera whose picture is the size that was asked for, or else just holds the scene."""
    camera, size = flat(viewpoint).camera(scene, **framing), viewpoint.size
    zoom = millimetres_per_pixel(scene, camera, scale) * camera.focal_length
    if size and viewpoint.height is not None:
        raise InputError("give only two of --size, --height and --scale")
    if size:
        length, unit = parse_length(size.height or size.pixels[1], "size")
        pixels, height = size.pixels, length * POINTS_PER[unit] / POINTS_PER["mm"]
    elif viewpoint.height is None:
        planes = planes_of(framing.get("section"), scene, camera)
        shown = remains_of(scene, planes) if planes else scene
        reach = np.abs(from_target(camera, shown.used_vertices)[:, :2]).max(axis=0, initial=0)
        sides = 2 * (reach * zoom + _BORDER)
        density = min(_PIXELS_PER_MM, _MOST_PIXELS / sides.max())
        across, down = np.ceil(sides * density).astype(int).tolist()
        pixels, height = (across, down), down / density
    else:
        return camera
    return Camera(camera.eye, camera.target, camera.up, size=pixels, height=height / zoom)


def model_space_of(scene: Scene, camera: Camera) -> ModelSpace:
    """For an orthographic camera. Seen from the top, its coordinates are the model's x and y."""
    scale = 1 / camera.focal_length
    right, down = camera.axes[:2] @ camera.target - scale * np.array(camera.size) / 2
    return ModelSpace(scale, (float(right), -float(down)), scene.unit)
