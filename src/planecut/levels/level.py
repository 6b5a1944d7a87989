"""A scene that is meant to be walked through."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_direction, as_vector
from planecut.scene.camera import Camera
from planecut.scene.lights import Light
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene, SceneLike
from planecut.scene.textures import Texture
from planecut.scene.transforms import as_matrix


class Player(NamedTuple):
    """The measures of whoever walks, in the scene's units. The defaults are a person's, in metres.

    Attributes:
        radius, height: of the body.
        eye: its height above the floor.
        step: the highest ledge that one walks up.
        speed, gravity: in units a second, and a second squared.
    """

    radius: float = 0.3
    height: float = 1.75
    eye: float = 1.6
    step: float = 0.35
    speed: float = 3.0
    gravity: float = 9.81

    def scaled(self, factor: float) -> "Player":
        return Player(*(measure * factor for measure in self))


class Level(Scene):
    """A scene with a place to start from.

    Args:
        body: the measures of whoever walks in it.
        obstacles: builds what stops a body, if that is not the scene itself.
        up, lights, camera, cameras, unit: as for `Scene`.

    Attributes:
        start: (3,): a point on the floor, where `body` has room to stand.
        heading: (3,): the unit direction to face there.
        sky: a panorama that belongs behind the part named "sky", or None.
        is_interior: whether faces close it in, all turned inward, so that culling opens it to a view
            from outside.
    """

    def __init__(
        self,
        objects: SceneLike,
        *,
        start: ArrayLike,
        heading: ArrayLike,
        body: Player,
        obstacles: Callable[[], Scene] | None = None,
        sky: Texture | None = None,
        is_interior: bool = False,
        up: ArrayLike | None = None,
        lights: Light | Iterable[Light] | None = None,
        camera: Camera | None = None,
        cameras: Mapping[str, Camera] | None = None,
        unit: str | None = None,
    ) -> None:
        super().__init__(objects, up=up, lights=lights, camera=camera, cameras=cameras, unit=unit)
        self.start, self.heading = as_vector(start, "start"), as_direction(heading, "heading")
        self.body, self.sky, self.is_interior = body, sky, is_interior
        self._build_obstacles = obstacles

    @cached_property
    def obstacles(self) -> Scene:
        """What stops a body: a level may have invisible barriers, and foliage that one walks through."""
        return self if self._build_obstacles is None else self._build_obstacles()

    def with_objects(self, objects: Iterable[Geometry]) -> Self:
        """A level with the same start and body. If its faces have changed, they are its obstacles."""
        other = super().with_objects(objects)
        other.start, other.heading = self.start, self.heading
        other.body, other.sky, other.is_interior = self.body, self.sky, self.is_interior
        is_restyled = [id(m.vertices) for m in other.meshes] == [id(m.vertices) for m in self.meshes]
        other._build_obstacles = self._build_obstacles if is_restyled else None
        return other

    def transformed(self, matrix: ArrayLike) -> Self:
        """A copy under a 4 x 4 `matrix`. The start and the obstacles move too, and the body is scaled."""
        moved, affine = super().transformed(matrix), as_matrix(matrix)
        linear = affine[:3, :3]
        moved.start = as_vector(linear @ self.start + affine[:3, 3], "start")
        if (heading := linear @ self.heading).any():
            moved.heading = as_direction(heading, "heading")
        moved.body = self.body.scaled(float(np.linalg.norm(linear @ self.up)) or 1)
        if self._build_obstacles is not None:
            moved._build_obstacles = partial(_moved, self._build_obstacles, affine)
        return moved


def _moved(build: Callable[[], Scene], affine: Floats) -> Scene:
    return build().transformed(affine)
