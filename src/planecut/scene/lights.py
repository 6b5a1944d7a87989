"""Lamps and suns."""

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arguments import as_flag
from planecut.base.arrays import Floats, as_direction, as_number, as_positive, as_vector, dots, normalized
from planecut.base.colors import Color, as_color
from planecut.errors import InputError

AMBIENT = 0.43
"""The light that reaches every face, in shadow too."""


class Light:
    """A lamp or a sun. Give either a position or a direction.

    A face gets 0.43 of full light everywhere (its material's `ambient`), and from each light that reaches it,
    that light's intensity times the cosine of the angle at which it falls.

    Args:
        position: of a lamp.
        direction: in which a sun lies from the scene.
        color: of its light.
        intensity: 1 is full light.
        casts_shadow: with False, it shines through everything in a picture with shadows.
        size: softens shadows in the ray method. It is the width of a lamp, or that of a sun in degrees.
        aim, cone, focus: make a lamp a spotlight. It shines within `cone` degrees of the direction `aim`,
            times the cosine of the angle to that direction, to the power `focus`.
        attenuation: (a, b, c): a lamp's light at distance d is divided by a + b d + c d². By default it does
            not fade.
    """

    def __init__(
        self,
        position: ArrayLike | None = None,
        *,
        direction: ArrayLike | None = None,
        color: Color = (1, 1, 1),
        intensity: float = round(1 - AMBIENT, 2),
        casts_shadow: bool = True,
        size: float = 0.0,
        aim: ArrayLike | None = None,
        cone: float = 30.0,
        focus: float = 0.0,
        attenuation: ArrayLike = (1, 0, 0),
    ) -> None:
        if (position is None) == (direction is None):
            raise InputError("a light needs either a position or a direction")
        self.position = None if position is None else as_vector(position, "a light's position")
        self.direction = None if direction is None else as_direction(direction, "a light's direction")
        self.color = as_color(color)[:3]
        self.intensity = as_positive(intensity, "a light's intensity")
        self.casts_shadow = as_flag(casts_shadow, "casts_shadow")
        self.size = as_number(size, "a light's size", 0, 90 if position is None else limits.MAX_COORDINATE)
        self.aim = None if aim is None else as_direction(aim, "a light's aim")
        self.cone = as_number(cone, "a light's cone", 0, 90)
        self.focus = as_number(focus, "a light's focus", 0, 1e6)
        self.attenuation = as_vector(attenuation, "a light's attenuation")
        if self.attenuation.min() < 0 or not self.attenuation.any():
            raise InputError(
                f"a light's attenuation must be three numbers of 0 or more, not all 0: not {attenuation!r}"
            )
        if position is None and not self.is_even:
            raise InputError("only a lamp has an aim or an attenuation: give a position")

    @property
    def is_even(self) -> bool:
        """Whether it is as strong everywhere."""
        return self.aim is None and self.attenuation.tolist() == [1, 0, 0]

    def strength_at(self, points: Floats) -> Floats:
        """(n,), or (1,) for all if it is even: what its cone and its attenuation leave of it."""
        if self.position is None or self.is_even:
            return np.ones(1)
        distances = np.linalg.norm(points - self.position, axis=1)
        strengths: Floats = 1 / np.maximum(np.polyval(self.attenuation[::-1], distances), 1e-12)
        if self.aim is not None:
            cosines = -self.toward(points) @ self.aim
            strengths *= (cosines >= np.cos(np.radians(self.cone))) * np.maximum(cosines, 0) ** self.focus
        return strengths

    def toward(self, points: Floats) -> Floats:
        """Unit vectors from (n, 3) points to the light."""
        if self.position is not None:
            return normalized(self.position - points)
        return np.broadcast_to(np.asarray(self.direction), points.shape)

    def falling_on(self, points: Floats, normals: Floats, channels: int = 3) -> Floats:
        """(n, channels): the RGB that this light adds at points with these unit normals, by Lambert's law."""
        cosines = dots(normals, self.toward(points)) if self.direction is None else normals @ self.direction
        cosines = cosines if self.is_even else cosines * self.strength_at(points)
        # Channel by channel: NumPy is slow along rows of three.
        return np.outer(self.color[:channels] * self.intensity, np.maximum(cosines, 0)).T

    def __repr__(self) -> str:
        where = self.direction if self.position is None else self.position
        keyword = "direction=" if self.position is None else ""
        return f"Light({keyword}{np.asarray(where).tolist()}, intensity={self.intensity})"
