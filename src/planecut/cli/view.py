"""`planecut view`."""

from typing import Any

import click

from planecut.cli.options import camera_options, root_option, threads_option
from planecut.options.settings import METHODS, STYLES
from planecut.options.viewpoint import Viewpoint


@click.command("view")
@click.argument("model")
@click.option(
    "-o", "--output", metavar="FILE", help="What Enter saves to, numbered if taken.  [default: MODEL.svg]"
)
@click.option("--walk/--orbit", default=None, help="How to begin.  [default: walk in a Doom level]")
@camera_options
@click.option("--style", type=click.Choice(STYLES, case_sensitive=False), help="[default: shaded]")
@click.option("--method", type=click.Choice(METHODS, case_sensitive=False), help="[default: zbuffer]")
@click.option("--background", metavar="COLOR", help="A CSS name or hex.  [default: white; saved transparent]")
@click.option("--cull/--no-cull", default=None, help="Leave out faces that are seen from behind.")
@click.option("--shadows", is_flag=True, help="Let faces cast shadows.")
@click.option("--outline", is_flag=True, help="Draw edges over a shaded picture.")
@root_option
@threads_option
def command(model: str, **options: Any) -> None:
    """Orbit or walk through MODEL in a window, of 1280x720 unless --size says otherwise.

    The window lists its keys. Enter saves the exact vector picture, and prints the command that repeats it.
    """
    from planecut.viewer.window import view

    viewpoint = Viewpoint.taken_from(options)
    view(model, viewpoint, **{name: value for name, value in options.items() if value is not None})
