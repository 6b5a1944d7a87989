"""The options of a whole picture, and the rules among them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict

from planecut.base.arrays import as_whole
from planecut.base.colors import Color, as_color
from planecut.display_list.lettering import as_font
from planecut.errors import InputError
from planecut.options.declaration import Option, checked, given, option_of
from planecut.options.furniture import FurnitureOptions
from planecut.options.lines import LineOptions
from planecut.options.pixels import PixelOptions


def _as_background(color: Color, _name: str) -> Color:
    as_color(color)
    return color


Style = Annotated[
    Literal["shaded", "unlit", "lines", "technical", "wireframe", "hatched"],
    Option("Shaded and unlit draw faces. The others are line drawings.", default="shaded"),
]
Method = Annotated[
    Literal["exact", "painter", "warnock", "zbuffer", "ray"] | None,
    Option("By default exact for vectors and zbuffer for pixels, unless an option needs another."),
]
Background = Annotated[
    Color | None,
    Option("A colour, such as a CSS name or hex. By default transparent.", _as_background, metavar="COLOR"),
]
Shadows = Annotated[
    bool | None,
    Option("Let faces cast shadows. By default they do only in the ray method.", methods=("exact", "ray")),
]
FontName = Annotated[
    str | None,
    Option(
        "Of all text: an installed font's name, or a font file. By default Liberation Sans.",
        as_font,
        metavar="FONT",
    ),
]

STYLES, METHODS = option_of(Style).choices, option_of(Method).choices
FILLED_STYLES = ("shaded", "unlit")
LIT_STYLES = ("shaded", "hatched")


class VisibilityOptions(TypedDict, total=False):
    cull: Annotated[bool, Option("Leave out faces that are seen from behind.", default=False)]
    threads: Annotated[
        int | None,
        Option("How many cores to use: by default all that the process may.", as_whole, metavar="N"),
    ]


class VectorOptions(LineOptions, VisibilityOptions, total=False):
    background: Background
    shadows: Shadows
    font: FontName


class SoftShadowOptions(TypedDict, total=False):
    ambient_occlusion: Annotated[
        bool,
        Option(
            "Soft shade in corners and pockets, and where things touch. It reaches a fifth of the diagonal"
            " of the scene, or of what is in view.",
            default=False,
            methods=("exact", "ray"),
        ),
    ]
    floor: Annotated[
        bool, Option("Stand the scene on a floor that shows nothing but its soft shadow.", default=False)
    ]


class Settings(VectorOptions, SoftShadowOptions, PixelOptions, FurnitureOptions, total=False):
    """Every option of a picture. Renderers get it from `settings_of`, with no key missing."""

    style: Style
    method: Method


def settings_of(options: Mapping[str, Any], line_width: float | None = None) -> Settings:
    """The checked options, with the defaults. One that would change nothing is refused.

    Args:
        line_width: the default, for a drawing that is not in pixels.
    """
    settings: Settings = checked(Settings, options)
    style, settings["line_width"] = settings["style"], settings["line_width"] or line_width
    if settings["shadows"] is None:
        settings["shadows"] = style in LIT_STYLES and _is_ray_traced(settings)
    if settings["shadows"] and style not in LIT_STYLES:
        raise InputError(f"shadows need the style hatched or shaded: {style} has no light")
    if settings["ambient_occlusion"] and style != "shaded":
        raise InputError(f"ambient_occlusion needs the style shaded, not {style}")
    if settings["floor"] and style not in FILLED_STYLES:
        raise InputError(f"floor needs the style shaded or unlit: {style} draws no faces to stand on it")
    if settings["crease"] is not None and style in FILLED_STYLES and not settings["outline"]:
        raise InputError(f"crease needs outline, or a style that draws edges: {style} draws none")
    if settings["slice_axis"] is not None and not settings["slices"]:
        raise InputError("slice_axis needs slices")
    if settings["caps"] is not None and settings["section"] is None:
        raise InputError("caps needs a section")
    if settings["hatch_spacing"] is not None and style != "hatched" and settings["section"] is None:
        raise InputError("hatch_spacing needs a section, or the style hatched")
    if settings["scale_bar_length"] is not None and not settings["scale_bar"]:
        raise InputError("scale_bar_length needs scale_bar")
    if settings["axis_labels"] is not None and not settings["axes"] and not settings["triad"]:
        raise InputError("axis_labels needs axes or triad")
    return settings


def has_lines(settings: Settings) -> bool:
    """Whether the picture is more than shaded faces: by its style, or by any option for lines."""
    return settings["style"] not in FILLED_STYLES or bool(given(LineOptions, settings))


def shows_hidden(settings: Settings) -> bool:
    """Whether hidden edges are asked for: by the option, or else by the style."""
    hidden = settings["hidden"]
    return settings["style"] in ("technical", "wireframe") if hidden is None else hidden


def _is_ray_traced(settings: Settings) -> bool:
    """Whether the ray method is asked for, by name or by an option that no other takes."""
    if settings["method"] is not None:
        return settings["method"] == "ray"
    return any(option.methods == ("ray",) for option in given(PixelOptions, settings).values())
