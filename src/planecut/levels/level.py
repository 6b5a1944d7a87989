"""A scene that is meant to be walked through."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import ArrayLike

from planecut.base.arrays import as_direction, as_vector
from planecut.scene.scene import Scene, SceneLike

if TYPE_CHECKING:
    from planecut.scene.textures import Texture


class Body(NamedTuple):
    """The measures of whoever walks, in the scene's units. The defaults are a person's, in metres."""

    radius: float = 0.3
    height: float = 1.75
    eye: float = 1.6
    step: float = 0.35
    speed: float = 3.0
    gravity: float = 9.81

    def scaled(self, factor: float) -> "Body":
        return Body(*(measure * factor for measure in self))


class Level(Scene):
    """A scene with a place to start from. Other keywords are those of `Scene`.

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
        body: Body,
        obstacles: Callable[[], Scene] | None = None,
        sky: "Texture | None" = None,
        is_interior: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(objects, **options)
        self.start, self.heading = as_vector(start, "start"), as_direction(heading, "heading")
        self.body, self.sky, self.is_interior = body, sky, is_interior
        self._build_obstacles = obstacles

    @cached_property
    def obstacles(self) -> Scene:
        """What stops a body: a level may have invisible barriers, and foliage that one walks through."""
        return self if self._build_obstacles is None else self._build_obstacles()
