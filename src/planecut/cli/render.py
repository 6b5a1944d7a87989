"""`planecut render`."""

import os
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from planecut.base.atomic import check_outputs
from planecut.base.files import naming
from planecut.cli import common
from planecut.errors import InputError
from planecut.options.declaration import declared
from planecut.options.lines import with_section_of
from planecut.options.pixels import PixelOptions
from planecut.options.settings import Settings, settings_of
from planecut.options.viewpoint import CameraOptions, Viewpoint
from planecut.picture import FORMATS, Picture, picture_of, picture_of_figure
from planecut.writers import BUFFER_FORMATS, check_transparency, format_of

_OF_FACES = (
    "style",
    "method",
    "outline",
    "shadows",
    "ambient_occlusion",
    "floor",
    "scalars",
    *declared(PixelOptions),
)
"""Without any of these, a DXF holds lines."""

_buffer_options = common.with_options(
    *(
        click.option(f"--{name}", metavar="FILE", help=f"Also write the {name}: .{', .'.join(formats)}.")
        for name, formats in BUFFER_FORMATS.items()
    )
)


def _buffer_paths(options: dict[str, Any], output: str) -> dict[Any, str]:
    """Removes the values of `_buffer_options` from a command's, and checks them before any work is done."""
    paths = {name: path for name in BUFFER_FORMATS if (path := options.pop(name)) is not None}
    for name, path in paths.items():
        format_of(path, BUFFER_FORMATS[name])
    if len({os.path.realpath(path) for path in (output, *paths.values())}) <= len(paths):
        raise InputError("the picture and each buffer need a file of their own")
    return paths


@click.command("render")
@click.argument("model")
@common.output_option
@common.camera_options
@common.scale_option
@common.render_options
@common.field_options
@common.light_options
@click.option(
    "--transparency/--no-transparency",
    default=None,
    help="Without: translucent faces become opaque cells. With: an opaque PDF may use masks.",
)
@_buffer_options
@common.turntable_options
@common.part_options
@common.root_option
def command(
    model: str, output: str, turntable: int | None, fps: float, scale: str | None, **options: Any
) -> None:
    """Draw MODEL: a file, a Plotly figure as JSON, or a built-in scene such as demo:part."""
    if format_of(output, FORMATS) == "dxf" and not any(options[name] for name in _OF_FACES):
        options["style"] = "lines"
    buffers = _buffer_paths(options, output)
    transparency = options.pop("transparency")
    single = common.given({**buffers, "scale": scale, "transparency": transparency})
    if single and turntable is not None:
        raise InputError(f"--{next(iter(single))} is for one picture, not for a turntable")
    has_fps = click.get_current_context().get_parameter_source("fps") != ParameterSource.DEFAULT
    if has_fps and turntable is None:
        raise InputError("--fps is for a turntable: give --turntable too")
    check_transparency(transparency, format_of(output, FORMATS))
    viewpoint = Viewpoint.taken_from(options)
    if Path(model).suffix.lower() == ".json":
        check_outputs([output, *buffers.values()], [model])
        picture = _picture_of_figure(Path(model), viewpoint, {**options, "turntable": turntable}, scale)
    elif turntable is None:
        scene = common.load_lit(model, options, output, *buffers.values())
        picture = picture_of(
            scene, viewpoint, settings_of(with_section_of(scene, common.given(options))), scale
        )
    else:
        from planecut.batches import turntables

        scene = common.load_lit(model, options)
        camera = turntables.first_camera(scene, viewpoint)
        turntables.turntable(
            scene, output, turntable, camera, fps=fps, **viewpoint.paper, **common.given(options)
        )
        return
    paper = viewpoint.paper if scale is None else {}
    picture = picture.on_paper(**paper)  # So that the buffers have its layout.
    picture.save(output, transparency=transparency, **paper)
    for buffer, path in buffers.items():
        picture.save(path, buffer=buffer)


def _picture_of_figure(
    path: Path, viewpoint: Viewpoint, options: dict[str, Any], scale: str | None
) -> Picture:
    """A size on paper scales the figure, and one in pixels lays it out anew."""
    from planecut.readers.plotly_json import read_figure

    size = viewpoint.size.pixels if viewpoint.size and not viewpoint.size.width else None
    asked = common.given({**options, **vars(viewpoint), "size": size})
    command = click.get_current_context().command
    for option in command.params:
        if asked.get(str(option.name), ()) != () and option.name not in {
            *declared(Settings),
            *declared(CameraOptions),
        }:
            raise InputError(f"{option.opts[0]} is for a model, not for a Plotly figure")
    with naming(path):
        return picture_of_figure(
            read_figure(path), None, {name: wish for name, wish in asked.items() if wish != ()}, scale
        )
