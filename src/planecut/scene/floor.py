"""The level plane that a scene stands on, for a picture with `floor`."""

import math

import numpy as np

from planecut.base.arrays import Floats
from planecut.scene.camera import Camera, planes_of
from planecut.scene.lines import Points
from planecut.scene.plane import SectionLike, remains_of
from planecut.scene.scene import Scene
from planecut.scene.shading import lights_of

_LOWEST_SUN = math.radians(30)  # A longer shadow than this one's may leave the picture.
_CONTACT = 0.05  # How far the shade spreads: of the scene's diagonal,
_PENUMBRA = 0.18  # and of the height of what casts it.
_MOST_POINTS = 20_000


def floor_level(scene: Scene) -> float:
    """The height, along `scene.up`, of the lowest point."""
    return float((scene.used_vertices @ scene.up).min()) if len(scene.used_vertices) else 0.0


def with_shadow(scene: Scene, camera: Camera, section: SectionLike | None) -> Scene:
    """The scene and points about its shadow on the floor, for a camera that looks this way to frame."""
    has_faces = scene.face_count > 0
    if planes := planes_of(section, scene, camera):
        remains = remains_of(scene, planes)
        scene = Scene(remains, up=scene.up, lights=scene.lights)
    if not has_faces or not len(scene.used_vertices) or camera.axes[2] @ scene.up >= 0:
        return scene
    points = scene.used_vertices[:: 1 + len(scene.used_vertices) // _MOST_POINTS]
    heights = (points @ scene.up - floor_level(scene))[:, None]
    shadows: list[Floats] = [points - heights * scene.up]
    for light in lights_of(scene, camera):
        if light.casts_shadow:
            toward = light.toward(points)
            rise = (toward @ scene.up)[:, None]
            aside = (toward - rise * scene.up) * (rise > 0) / np.maximum(rise, math.sin(_LOWEST_SUN))
            shadows.append(shadows[0] - heights * aside)
    right = camera.axes[0] - (camera.axes[0] @ scene.up) * scene.up
    ahead = np.cross(scene.up, right)
    widths = _CONTACT * scene.diagonal + _PENUMBRA * heights
    rims = [shadow + widths * step for shadow in shadows for step in (right, -right, ahead, -ahead)]
    return Scene([scene, Points(np.vstack(rims))])
