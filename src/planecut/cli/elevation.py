"""`planecut elevation`."""

from typing import Any

import click

from planecut.buildings.drawings import SIDES, elevation
from planecut.cli import common
from planecut.picture import FORMATS
from planecut.writers import format_of


@click.command("elevation")
@click.argument("model")
@common.output_option
@click.option(
    "--side",
    type=click.Choice(SIDES, case_sensitive=False),
    help="Which to draw.  [default: front, or the section's]",
)
@common.picture_options("section")
@common.building_options
def command(model: str, output: str, **options: Any) -> None:
    """Draw a side of the building MODEL, or a section through it."""
    format_of(output, FORMATS)
    scene = common.load_parts(model, options, output)
    elevation(scene, **common.given(options)).save(output)
