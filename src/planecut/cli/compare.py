"""`planecut compare`."""

import os
from itertools import count
from typing import Any

import click

from planecut.base.atomic import check_outputs
from planecut.cli import common
from planecut.comparison.methods import PANEL_SIZE, compare
from planecut.errors import InputError
from planecut.options.viewpoint import Viewpoint
from planecut.readers import load
from planecut.writers import COLOR_FORMATS, format_of


@click.command("compare")
@click.argument("model")
@click.option("-o", "--output", metavar="FILE", help="The sheet, such as sheet.png.  [default: compare.png]")
@common.camera_options
@common.picture_options("cull")
@common.root_option
@common.threads_option
def command(model: str, output: str | None, root: str | None, **options: Any) -> None:
    """Draw MODEL by every method, mark the wrong pixels, and measure every kind of index.

    Each picture has 400x400 pixels unless --size says otherwise.

    Without -o it writes compare.png, or the next free name.
    """
    path = output or _unused_name()
    format_of(path, COLOR_FORMATS)
    viewpoint = Viewpoint.taken_from(options)
    if any(viewpoint.paper.values()):
        raise InputError("the pictures of a comparison are measured in pixels: give --size as in 400x300")
    scene = load(model, root)
    check_outputs([path], scene.sources)
    comparison = compare(scene, viewpoint.camera(scene, PANEL_SIZE), **common.given(options))
    comparison.save(path)
    click.echo(f"{comparison}\n\nwrote {path}")


def _unused_name() -> str:
    """A file that nobody named is not written over."""
    names = (f"compare{'' if number == 1 else f'-{number}'}.png" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
