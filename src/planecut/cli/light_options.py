"""The options that light a scene."""

from collections.abc import Sequence

import click

from planecut.cli.options import with_options
from planecut.options.viewpoint import Triple
from planecut.scene.lights import AMBIENT, Light
from planecut.scene.scene import Scene

light_options = with_options(
    click.option(
        "--light",
        "lamps",
        nargs=3,
        type=float,
        multiple=True,
        metavar="X Y Z",
        help="A lamp here. Repeatable.",
    ),
    click.option(
        "--sun",
        "suns",
        nargs=3,
        type=float,
        multiple=True,
        metavar="X Y Z",
        help="A sun in this direction. Repeatable.  [default: the scene's lights, or studio lights]",
    ),
)


def with_lights(scene: Scene, lamps: Sequence[Triple], suns: Sequence[Triple]) -> Scene:
    """The scene under these lights, if there are any, in place of its own. They share one light's power."""
    if not lamps and not suns:
        return scene
    intensity = (1 - AMBIENT) / (len(lamps) + len(suns))
    lights = [Light(position, intensity=intensity) for position in lamps]
    lights += [Light(direction=direction, intensity=intensity) for direction in suns]
    return Scene(scene, lights=lights, camera=scene.camera)
