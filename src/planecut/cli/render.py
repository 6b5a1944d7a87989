"""`planecut render`."""

from typing import Any

import click
from click.core import ParameterSource

from planecut.base.atomic import check_outputs
from planecut.cli.light_options import light_options, with_lights
from planecut.cli.line_options import line_options
from planecut.cli.options import camera_options, root_option, threads_option, turntable_options, with_options
from planecut.cli.pixel_options import buffer_options, buffer_paths, pixel_options
from planecut.errors import InputError
from planecut.options.settings import METHODS, STYLES
from planecut.options.viewpoint import Viewpoint
from planecut.picture import FORMATS, render
from planecut.readers import load
from planecut.writers import format_of

picture_options = with_options(
    click.option("--style", type=click.Choice(STYLES, case_sensitive=False), help="[default: shaded]"),
    click.option(
        "--method",
        type=click.Choice(METHODS, case_sensitive=False),
        help="[default: exact for vectors, zbuffer for pixels]",
    ),
    click.option("--background", metavar="COLOR", help="A CSS name or hex.  [default: transparent]"),
    click.option("--cull", is_flag=True, help="Leave out faces that are seen from behind."),
    click.option(
        "--shadows/--no-shadows", default=None, help="Let faces cast shadows.  [default: only with rays]"
    ),
    line_options,
    pixel_options,
)


@click.command("render")
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="FILE", help="The suffix picks the format.")
@camera_options
@picture_options
@light_options
@buffer_options
@turntable_options
@root_option
@threads_option
def command(model: str, output: str, turntable: int | None, fps: float, **options: Any) -> None:
    """Draw MODEL: a file, or a built-in scene such as demo:part."""
    format_of(output, FORMATS)
    buffers = buffer_paths(options, output)
    if buffers and turntable is not None:
        raise InputError(f"--{next(iter(buffers))} is for one picture, not for a turntable")
    if (
        turntable is None
        and click.get_current_context().get_parameter_source("fps") != ParameterSource.DEFAULT
    ):
        raise InputError("--fps is for a turntable: give --turntable too")
    viewpoint = Viewpoint.taken_from(options)
    scene = with_lights(load(model, options.pop("root")), options.pop("lamps"), options.pop("suns"))
    given = {name: value for name, value in options.items() if value is not None}
    if turntable is not None:
        from planecut.batches import turntables

        camera = turntables.first_camera(scene, viewpoint)
        turntables.turntable(scene, output, turntable, camera, fps=fps, **viewpoint.paper, **given)
        return
    check_outputs([output, *buffers.values()], scene.sources)
    picture = render(scene, viewpoint.camera(scene, section=options["section"]), **given)
    picture.save(output, **viewpoint.paper)
    for buffer, path in buffers.items():
        picture.save(path, buffer=buffer)
