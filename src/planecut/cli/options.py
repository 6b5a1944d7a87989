"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from planecut.options.viewpoint import Size
from planecut.scene.camera import VIEWS


def with_options(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several click options as one decorator."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _point(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(name, nargs=3, type=float, metavar="X Y Z", help=text)


lens_options = with_options(
    _point("--up", "The direction that points up.  [default: the format's custom]"),
    click.option("--fov", type=float, metavar="DEG", help="Vertical field of view.  [default: 30]"),
    click.option("--ortho", is_flag=True, help="Orthographic projection."),
    click.option(
        "--size", type=Size.parse, metavar="WxH", help="In pixels, or 90x60mm, 4x3in.  [default: 1000x1000]"
    ),
)
camera_options = with_options(
    click.option(
        "--view", type=click.Choice(list(VIEWS), case_sensitive=False), help="A named view.  [default: iso]"
    ),
    click.option("--camera", "camera_name", metavar="NAME", help="One of a scene file's cameras."),
    _point("--eye", "Where the camera is."),
    _point("--target", "What it looks at.  [default: the model's centre]"),
    lens_options,
    click.option(
        "--height", type=float, help="Orthographic, showing this many model units from top to bottom."
    ),
)
turntable_options = with_options(
    click.option(
        "--turntable", type=int, metavar="N", help="A whole turn: N numbered frames, or a GIF or WebP."
    ),
    click.option("--fps", type=float, default=20, help="Frames a second of a GIF or WebP.  [default: 20]"),
)
root_option = click.option(
    "--root", metavar="FOLDER", help="Let a model read files in this folder too.  [default: only in its own]"
)
threads_option = click.option("--threads", type=int, metavar="N", help="[default: all cores]")
