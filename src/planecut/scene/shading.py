"""The one shading rule that every method shares.

A scene without lights gets the studio's two, which turn with the camera: a key above the left shoulder, which
casts the shadows, and a fill beside the eye. With the ambient light their sum t may pass 1, so from 0.82 it
levels off, as 1 - (1.18 - t)² / 0.72. What faces the camera, or faces up in the iso view, keeps at least 96%
of its own colour.
"""

from collections.abc import Sequence

import numpy as np

from planecut._core import polygons
from planecut.base.arrays import Floats, Indices, dots, normalized
from planecut.base.jobs import thread_count
from planecut.geometry.projection import view_vectors
from planecut.scene.camera import Camera
from planecut.scene.group import face_values
from planecut.scene.lights import AMBIENT, Light
from planecut.scene.materials import PLAIN_RESPONSE
from planecut.scene.scene import Scene

# A key light above the left shoulder and a fill beside the camera, as (right, down, ahead) and intensity.
# What faces up or faces the camera shows its own colour, and a box gets three clearly different shades.
# The key stands far enough aside for its shadows to show. The fill casts none: it models what lies in them.
_STUDIO = (((-0.56, -0.66, -0.5), 0.46), ((0.08, -0.08, -0.99), 0.36))
_STUDIO_SHOULDER = 0.18


class _StudioLight(Light):
    """Together they give more than full light: see `rolled_off`."""


def studio_lights(camera: Camera) -> tuple[Light, ...]:
    """The lights of a scene that has none. They turn with the camera."""
    return tuple(
        _StudioLight(direction=np.array(way) @ camera.axes, intensity=power, casts_shadow=index == 0)
        for index, (way, power) in enumerate(_STUDIO)
    )


def lights_of(scene: Scene, camera: Camera) -> tuple[Light, ...]:
    """The scene's own lights, or else the studio's."""
    return scene.lights or studio_lights(camera)


def shoulder_of(lights: Sequence[Light]) -> float:
    """How far to either side of 1 these lights' sum is `rolled_off`: not at all, for a scene's own."""
    return _STUDIO_SHOULDER if lights and isinstance(lights[0], _StudioLight) else 0.0


def rolled_off(total: Floats, lights: Sequence[Light]) -> Floats:
    """The sum of the lights as it is shown. The studio's levels off at 1 along a parabola, as film does.

    So the whole lit side has nearly its own colour, no part has more, and there is no rim between.
    """
    if not (shoulder := shoulder_of(lights)):
        return total
    total = np.minimum(total, 1 + shoulder)
    shown: Floats = total - np.maximum(total - (1 - shoulder), 0) ** 2 / (4 * shoulder)
    return shown


def facing(normals: Floats, points: Floats, camera: Camera) -> Floats:
    """The normals turned to the side that the camera sees."""
    return normals * np.where(dots(normals, view_vectors(camera, points)) > 0, -1, 1)[:, None]


def facing_frames(scene: Scene, camera: Camera, faces: Indices, threads: int | None) -> tuple[Floats, Floats]:
    """The centres of these faces, and their normals on the side that the camera sees."""
    centres, normals = polygons.frames(
        scene.vertices, scene.corners, scene.offsets, faces, thread_count(threads)
    )
    return centres, facing(normals, centres, camera)


def illumination(
    points: Floats, normals: Floats, lights: Sequence[Light], reached: Floats | None = None
) -> Floats:
    """(n, 3): what a surface's RGB is multiplied by, before it is clipped to 1.

    Args:
        reached: (n, lights): the part of each light that reaches each point; by default all of it.
    """
    # Under white lights, one channel stands for all three.
    channels = 1 if all(np.ptp(light.color) == 0 for light in lights) else 3
    total = np.full((len(points), channels), AMBIENT, order="F")
    for index, light in enumerate(lights):
        added = light.falling_on(points, normals, channels)
        total += added if reached is None else added * reached[:, index, None]
    return rolled_off(total, lights).T.repeat(3 // channels, axis=0).T


def highlight(sight: Floats, normals: Floats, toward: Floats, shininess: Floats) -> Floats:
    """(n,): Phong's term for one light, given unit vectors from the eye, off the surface and to the light.

    Times the light's colour and the material's `gloss`, it is added to the lit colour.
    """
    cosines = dots(normals, toward)
    aligned = np.maximum(dots(sight, toward) - 2 * dots(sight, normals) * cosines, 0)
    return np.where(cosines > 0, aligned**shininess, 0)


def highlights(
    camera: Camera,
    lights: Sequence[Light],
    points: Floats,
    normals: Floats,
    gloss: Floats,
    shininess: Floats,
    reached: Floats | None = None,
) -> Floats:
    """(n, 3): what all the lights add, at points with this gloss and shininess. See `illumination`."""
    total, sight = np.zeros(points.shape), normalized(view_vectors(camera, points))
    for index, light in enumerate(lights):
        term = highlight(sight, normals, light.toward(points), shininess)
        term *= light.strength_at(points) * (1 if reached is None else reached[:, index])
        total += term[:, None] * gloss * (light.color * light.intensity)
    return total


def brightness(light: Floats, responses: Floats) -> Floats:
    """(n, 3): `illumination` for surfaces whose materials have these (n, 3) values of `response`."""
    if not len(responses) or (responses == PLAIN_RESPONSE).all():
        return light
    return np.clip(light * responses[:, :1] + responses[:, 1:2], 0, responses[:, 2:])


def shaded_colors(
    scene: Scene,
    camera: Camera,
    faces: Indices,
    threads: int | None = None,
    *,
    reached: Floats | None = None,
    unlit: Floats | None = None,
) -> Floats:
    """(n, 4): the RGBA of these faces, or else `unlit`, each lit as at its centre. See `illumination`."""
    centres, normals = facing_frames(scene, camera, faces, threads)
    colors = scene.face_colors.take(faces, axis=0) if unlit is None else unlit.copy()
    light = illumination(centres, normals, lights_of(scene, camera), reached)
    light = brightness(light, face_values(scene, "response", faces))
    for channel in range(3):  # NumPy is slow along short rows.
        colors[:, channel] *= light[:, channel]
    return np.minimum(colors, 1, out=colors)
