"""The command-line options that concern pixels."""

import os
from collections.abc import Callable
from typing import Any

import click

from planecut.cli.options import with_options
from planecut.errors import InputError
from planecut.options.pixels import (
    ANTIALIASING,
    LINE_ALGORITHMS,
    ORDERS,
    SHADINGS,
    TEXTURE_FILTERS,
    TONE_MAPS,
)
from planecut.writers import BUFFER_FORMATS, format_of


def _choice(name: str, choices: tuple[str, ...], text: str) -> Callable[[Any], Any]:
    return click.option(name, type=click.Choice(choices, case_sensitive=False), help=text)


pixel_options = with_options(
    click.option("--samples", type=int, metavar="N", help="For each pixel; 1 turns antialiasing off."),
    _choice("--antialias", ANTIALIASING, "Samples on a lattice, or jittered.  [default: box]"),
    _choice("--shading", SHADINGS, "[default: smooth where the model has normals]"),
    _choice("--texture-filter", TEXTURE_FILTERS, "Nearest keeps texels square.  [default: linear]"),
    _choice("--line-algorithm", LINE_ALGORITHMS, "For a model's own lines.  [default: antialiased]"),
    _choice("--order", ORDERS, "The painter's order, of which only bsp is right.  [default: bsp]"),
    click.option("--subdivision", is_flag=True, help="Draw the squares of the warnock method."),
    click.option("--bounces", type=int, metavar="N", help="Of a ray, at most.  [default: 8]"),
    click.option("--min-weight", type=float, help="Drop a ray that counts for less.  [default: 1/512]"),
    _choice("--tone-map", TONE_MAPS, "For the ray method.  [default: clip]"),
    click.option("--exposure", type=float, help="For the ray method.  [default: 1]"),
)

buffer_options = with_options(
    *(
        click.option(f"--{name}", metavar="FILE", help=f"Also write the {name}: .{', .'.join(formats)}.")
        for name, formats in BUFFER_FORMATS.items()
    )
)


def buffer_paths(options: dict[str, Any], output: str) -> dict[str, str]:
    """Removes the values of `buffer_options` from a command's, and checks them before any work is done."""
    paths = {name: path for name in BUFFER_FORMATS if (path := options.pop(name)) is not None}
    for name, path in paths.items():
        format_of(path, BUFFER_FORMATS[name])
    if len({os.path.realpath(path) for path in (output, *paths.values())}) <= len(paths):
        raise InputError("the picture and each buffer need a file of their own")
    return paths
