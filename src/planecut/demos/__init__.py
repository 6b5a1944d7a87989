"""Built-in scenes, generated on request. A command takes one as `demo:NAME`."""

from collections.abc import Callable

from planecut.demos.building import building
from planecut.demos.figures import crossing, cycle, glass, knot, triangles
from planecut.demos.part import part
from planecut.errors import InputError
from planecut.scene.scene import Scene


def dungeon() -> Scene:
    """Rooms and corridors: `planecut.dungeon()` as one closed solid, in metres."""
    from planecut.levels.dungeons import dungeon

    return dungeon.dungeon().scene()


DEMOS: dict[str, Callable[[], Scene]] = {
    build.__name__: build for build in (cycle, crossing, triangles, part, building, glass, knot, dungeon)
}
"""Each scene's builder, by name. The first line of its docstring describes the scene."""


def demo(name: str) -> Scene:
    """The built-in scene of this name. All have z up, and are the same on every call."""
    build = DEMOS.get(str(name).lower())
    if build is None:
        raise InputError(f"unknown demo {name!r}: choose from {', '.join(DEMOS)}")
    return build()
