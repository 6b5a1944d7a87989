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
    """A built-in scene. All have z up, and are the same on every call.

    Args:
        name: one of these.

            - "part": a bearing bracket of 120 x 80 x 90 mm with a bore, bosses, ribs and a slot, as one
                solid.
            - "building": a furnished house of 10 x 7 m and two storeys, with an open doorway at x = 6.5, y =
                0.
            - "knot": a closed tube that is tied in a trefoil.
            - "cycle": three beams, each resting on the next.
            - "crossing": two height fields that cross, in 13,924 triangles.
            - "triangles": 300 large triangles that cross at random.
            - "glass": three translucent panes that cross each other, a ball and a ring.
            - "dungeon": rooms and corridors of 128 x 96 m, as one solid.
    """
    build = DEMOS.get(str(name).lower())
    if build is None:
        raise InputError(f"unknown demo {name!r}: choose from {', '.join(DEMOS)}")
    return build()
