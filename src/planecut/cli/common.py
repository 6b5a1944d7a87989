"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from planecut.base.atomic import check_outputs
from planecut.options.declaration import declared
from planecut.options.lines import LineOptions
from planecut.options.settings import STYLES, Settings
from planecut.options.viewpoint import Size
from planecut.readers import load
from planecut.scene.camera import VIEWS
from planecut.scene.exploded import explode
from planecut.scene.lights import AMBIENT, Light
from planecut.scene.plane import SectionLike
from planecut.scene.scene import Scene

Decorator = Callable[[Any], Any]


def with_options(*options: Decorator) -> Decorator:
    """Several click options as one decorator."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _as_pens(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> dict[str, str] | None:
    pens = {}
    for value in values:
        kind, equals, pen = value.partition("=")
        if not equals:
            raise click.BadParameter(f"expected KIND=PEN, such as crease=red:0.5, not {value!r}")
        kind, colon, pattern = kind.strip().partition(":")
        pens[kind.lower() + colon + pattern] = pen
    return pens or None


def _as_planes(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> SectionLike | None:
    """The word none overrules a scene's own section."""
    if len(values) == 1:
        return [] if values[0].lower() == "none" else values[0]
    return values or None


def _as_axis(text: str) -> tuple[float, ...]:
    named = {"x": "1 0 0", "y": "0 1 0", "z": "0 0 1"}
    return tuple(map(float, named.get(text.lower(), text).replace(",", " ").split()))


def _as_levels(text: str) -> int | list[float]:
    words = text.replace(",", " ").split()
    return int(words[0]) if len(words) == 1 else [float(word) for word in words]


# Those whose values are written otherwise than in Python.
_PARSED = {
    "section": click.option(
        "--section",
        multiple=True,
        callback=_as_planes,
        metavar="PLANE",
        help="Cut at a plane, such as x, y=12.5 or 'X Y Z NX NY NZ'. Repeat it to take away a corner.",
    ),
    "slice_axis": click.option(
        "--slice-axis", type=_as_axis, metavar="AXIS", help="x, y, z or X,Y,Z.  [default: up]"
    ),
    "pens": click.option(
        "--pen",
        "pens",
        multiple=True,
        callback=_as_pens,
        metavar="KIND=PEN",
        help="Such as crease=red, hidden=grey:0.5:4,2 or slice=none. May be repeated.",
    ),
}


def picture_options(*names: str) -> Decorator:
    """These options of `render`, as they are declared. Each is None unless it is given."""
    return with_options(*(_PARSED.get(name) or _from_declaration(name) for name in names))


def _from_declaration(name: str) -> Decorator:
    option, word = declared(Settings)[name], name.replace("_", "-")
    if bool in option.types:
        flags = f"--{word}/--no-{word}" if option.default is None else f"--{word}"
        return click.option(flags, is_flag=True, default=None, help=option.text)
    plain = option.types[0] if option.types[0] in (int, float) else str
    kind = click.Choice(option.choices, case_sensitive=False) if option.choices else plain
    return click.option(f"--{word}", type=kind, metavar=option.metavar, help=option.text)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were set."""
    return {name: value for name, value in options.items() if value is not None}


def point_option(*names: str, help: str, multiple: bool = False) -> Decorator:
    return click.option(*names, nargs=3, type=float, multiple=multiple, metavar="X Y Z", help=help)


lens_options = with_options(
    point_option("--up", help="The direction that points up.  [default: the format's custom]"),
    click.option("--fov", type=float, metavar="DEG", help="Vertical field of view.  [default: 30]"),
    click.option("--ortho", is_flag=True, default=None, help="Orthographic projection."),
    click.option(
        "--size", type=Size.parse, metavar="WxH", help="In pixels, or 90x60mm, 4x3in.  [default: 1000x1000]"
    ),
)
camera_options = with_options(
    click.option(
        "--view", type=click.Choice(list(VIEWS), case_sensitive=False), help="A named view.  [default: iso]"
    ),
    click.option("--camera", "camera_name", metavar="NAME", help="One of a scene file's cameras."),
    point_option("--eye", help="Where the camera is."),
    point_option("--target", help="What it looks at.  [default: the model's centre]"),
    lens_options,
    click.option(
        "--height", type=float, help="Orthographic, showing this many model units from top to bottom."
    ),
)
scale_option = click.option(
    "--scale", metavar="A:B", help="Orthographic, and so large on paper, such as 1:2."
)
sun_options = with_options(
    click.option("--time", metavar="TIME", help="The real sun at this time, such as 2025-06-21T15:00+02:00."),
    click.option(
        "--place", nargs=2, type=float, metavar="LAT LON", help="For --time.  [default: an IFC file's site]"
    ),
)
light_options = with_options(
    sun_options,
    point_option("--light", "lamps", multiple=True, help="A lamp here. Repeatable."),
    point_option(
        "--sun",
        "suns",
        multiple=True,
        help="A sun in this direction. Repeatable.  [default: the scene's lights, or studio lights]",
    ),
)
_FIELD_NAMES = ("scalars", "cmap", "clim", "levels", "log_scale", "isolines", "nan_color", "label")
field_options = with_options(
    click.option(
        "--scalars",
        metavar="NAME",
        help="Colour by this field, or by a component: NAME:x.  [default: the active one]",
    ),
    click.option("--cmap", metavar="NAME", help="The field's colour map.  [default: viridis]"),
    click.option(
        "--clim",
        nargs=2,
        type=float,
        metavar="LOW HIGH",
        help="The values at its ends.  [default: the field's]",
    ),
    click.option(
        "--levels",
        type=_as_levels,
        metavar="N|A,B,...",
        help="Bands: their number, or the values between them.",
    ),
    click.option("--log-scale", is_flag=True, default=None, help="Map the field's logarithm."),
    click.option("--isolines", is_flag=True, default=None, help="Draw lines between the bands."),
    click.option("--nan-color", metavar="COLOR", help="Where the field has no value.  [default: grey]"),
    click.option("--label", metavar="TEXT", help="The colour bar's title.  [default: the field's name]"),
)
output_option = click.option(
    "-o", "--output", required=True, metavar="FILE", help="The suffix picks the format."
)
turntable_options = with_options(
    click.option(
        "--turntable", type=int, metavar="N", help="A whole turn: N numbered frames, or a GIF or WebP."
    ),
    click.option("--fps", type=float, default=20, help="Frames a second of a GIF or WebP.  [default: 20]"),
)
render_options = picture_options(
    "style", "method", *(name for name in declared(Settings) if name not in ("style", "method"))
)
root_option = click.option(
    "--root", metavar="FOLDER", help="Let a model read files in this folder too.  [default: only in its own]"
)
threads_option = picture_options("threads")
edge_options = picture_options(
    *(name for name in declared(LineOptions) if name not in ("outline", "line_width"))
)
paper_options = with_options(
    click.option(
        "--paper", metavar="SIZE", help="A0 to A6, letter, legal, tabloid, ANSI-A to ANSI-E, or 300x200mm."
    ),
    click.option("--landscape/--portrait", default=None, help="Which way the paper lies."),
)


part_options = with_options(
    click.option("--hide", multiple=True, metavar="PATTERN", help="Leave out these parts, such as 'bolt*'."),
    click.option(
        "--explode", type=float, metavar="AMOUNT", help="Move the parts apart: 1 doubles their distances."
    ),
)


building_options = with_options(
    click.option("--scale", metavar="A:B", help="On paper, and in a DXF.  [default: 1:100]"),
    click.option(
        "--style", type=click.Choice(STYLES, case_sensitive=False), help="As for render.  [default: lines]"
    ),
    click.option(
        "--caps",
        type=click.Choice(["solid", "hatched"], case_sensitive=False),
        help="How the cut structure is filled.  [default: solid]",
    ),
    click.option("--line-width", metavar="WIDTH", help="Of thin lines.  [default: 0.18mm]"),
    sun_options,
    picture_options("pens", "hatch_spacing", "background", "font", "font_size", "scale_bar", "threads"),
    part_options,
    root_option,
)


def load_parts(model: str, options: dict[str, Any], *outputs: str) -> Scene:
    """Removes --root, --hide and --explode from a command's options, and checks what it will write."""
    scene, hidden, amount = load(model, options.pop("root")), options.pop("hide"), options.pop("explode")
    check_outputs(outputs, scene.sources)
    if hidden:
        scene = scene.without(*hidden)
    return scene if amount is None else explode(scene, amount)


def load_lit(model: str, options: dict[str, Any], *outputs: str) -> Scene:
    """Also removes the field and the lights from a command's options. The lights replace the model's."""
    scene, lamps, suns = load_parts(model, options, *outputs), options.pop("lamps"), options.pop("suns")
    if field := given({name: options.pop(name, None) for name in _FIELD_NAMES}):
        scene = scene.colored_by(**field)
    time, place = options.pop("time"), options.pop("place")
    if time is not None:
        from planecut.scene.building import sun_over

        suns = [*suns, sun_over(scene, time, place).direction]
    elif place:
        raise click.UsageError("--place needs --time")
    if not lamps and not suns:
        return scene
    intensity = (1 - AMBIENT) / (len(lamps) + len(suns))  # They share one light's power.
    lights = [Light(position, intensity=intensity) for position in lamps]
    lights += [Light(direction=direction, intensity=intensity) for direction in suns]
    return Scene(scene, lights=lights, camera=scene.camera)
