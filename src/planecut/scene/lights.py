"""Lights, and the one shading rule that every method shares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import polygons
from planecut.base.arguments import as_flag
from planecut.base.arrays import Floats, Indices, as_direction, as_positive, as_vector, dots, normalized
from planecut.base.colors import Color, as_color
from planecut.base.jobs import thread_count
from planecut.errors import InputError
from planecut.geometry.projection import view_vectors
from planecut.scene.materials import face_values

if TYPE_CHECKING:
    from planecut.scene.camera import Camera
    from planecut.scene.scene import Scene

AMBIENT = 0.43
"""The light that reaches every face, in shadow too."""

# A key light above the left shoulder and a weak fill from the right, as (right, down, ahead) and intensity.
# They give a box in the iso view three clearly different shades, and never add up to over 1.
# The key stands far enough aside for its shadows to show. The fill casts none: it models what lies in them.
_STUDIO = (((-0.62, -0.58, -0.53), 0.49), ((0.45, 0.1, -0.89), 0.21))


class Light:
    """A lamp at `position`, or a sun that lies in `direction` from the scene. Neither fades with distance.

    In a picture with shadows, a light that does not cast them shines through everything.
    """

    def __init__(
        self,
        position: ArrayLike | None = None,
        *,
        direction: ArrayLike | None = None,
        color: Color = (1, 1, 1),
        intensity: float = round(1 - AMBIENT, 2),
        casts_shadow: bool = True,
    ) -> None:
        if (position is None) == (direction is None):
            raise InputError("a light needs either a position or a direction")
        self.position = None if position is None else as_vector(position, "a light's position")
        self.direction = None if direction is None else as_direction(direction, "a light's direction")
        self.color = as_color(color)[:3]
        self.intensity = as_positive(intensity, "a light's intensity")
        self.casts_shadow = as_flag(casts_shadow, "casts_shadow")

    def toward(self, points: Floats) -> Floats:
        """Unit vectors from (n, 3) points to the light."""
        if self.position is not None:
            return normalized(self.position - points)
        return np.broadcast_to(np.asarray(self.direction), points.shape)

    def falling_on(self, points: Floats, normals: Floats) -> Floats:
        """(n, 3): the RGB that this light adds at points with these unit normals, by Lambert's law."""
        cosines = np.maximum(dots(normals, self.toward(points)), 0)
        added: Floats = cosines[:, None] * (self.color * self.intensity)
        return added

    def __repr__(self) -> str:
        place = self.direction if self.position is None else self.position
        keyword = "direction=" if self.position is None else ""
        return f"Light({keyword}{np.asarray(place).tolist()}, intensity={self.intensity})"


def studio_lights(camera: "Camera") -> tuple[Light, ...]:
    """The lights of a scene that has none. They turn with the camera."""
    return tuple(
        Light(direction=np.array(way) @ camera.axes, intensity=power, casts_shadow=place == 0)
        for place, (way, power) in enumerate(_STUDIO)
    )


def lights_of(scene: "Scene", camera: "Camera") -> tuple[Light, ...]:
    """The scene's own lights, or else the studio's."""
    return scene.lights or studio_lights(camera)


def facing(normals: Floats, points: Floats, camera: "Camera") -> Floats:
    """The normals turned to the side that the camera sees."""
    return normals * np.where(dots(normals, view_vectors(camera, points)) > 0, -1, 1)[:, None]


def illumination(
    points: Floats, normals: Floats, lights: Sequence[Light], reached: Floats | None = None
) -> Floats:
    """(n, 3): what a surface's RGB is multiplied by, before it is clipped to 1.

    Args:
        reached: (n, lights): the share of each light that reaches each point; by default all of it.
    """
    total = np.full(points.shape, AMBIENT)
    for place, light in enumerate(lights):
        added = light.falling_on(points, normals)
        total += added if reached is None else added * reached[:, place, None]
    return total


def brightness(light: Floats, emission: Floats) -> Floats:
    """(n, 3): `illumination` for surfaces that give off these (n,) parts of their colour themselves."""
    return light + (1 - light) * emission[:, None] if emission.any() else light


def shaded_colors(
    scene: "Scene",
    camera: "Camera",
    faces: Indices,
    threads: int | None = None,
    *,
    reached: Floats | None = None,
) -> Floats:
    """(n, 4): the RGBA of these faces, each lit as at its centre. See `illumination`."""
    centres, normals = polygons.frames(
        scene.vertices, scene.corners, scene.offsets, faces, thread_count(threads)
    )
    normals = facing(normals, centres, camera)
    colors = scene.face_colors[faces]
    light = illumination(centres, normals, lights_of(scene, camera), reached)
    colors[:, :3] *= brightness(light, face_values(scene, "emission", faces))
    return np.minimum(colors, 1, out=colors)
