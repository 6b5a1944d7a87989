"""`planecut view`."""

from typing import Any

import click

from planecut.cli import common
from planecut.options.viewpoint import Viewpoint


@click.command("view")
@click.argument("model")
@click.option(
    "-o", "--output", metavar="FILE", help="What Enter saves to, numbered if taken.  [default: MODEL.svg]"
)
@click.option("--walk/--orbit", default=None, help="How to begin.  [default: walk in a Doom level]")
@common.camera_options
@common.picture_options("style", "method", "shading", "shadows", "outline")
@click.option("--background", metavar="COLOR", help="A CSS name or hex.  [default: white; saved transparent]")
@click.option("--cull/--no-cull", default=None, help="Leave out faces that are seen from behind.")
@common.root_option
@common.threads_option
def command(model: str, **options: Any) -> None:
    """Orbit or walk through MODEL in a window, of 1280x720 unless --size says otherwise.

    The window lists its keys. Enter saves the exact vector picture, and prints the command that repeats it.
    """
    from planecut.viewer.window import view

    viewpoint = Viewpoint.taken_from(options)
    view(model, viewpoint, **common.given(options))
