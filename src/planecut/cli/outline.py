"""`planecut outline`."""

from typing import Any

import click

from planecut.cli import common
from planecut.drafting import outlines
from planecut.picture import FORMATS
from planecut.writers import format_of


@click.command("outline")
@click.argument("model")
@common.output_option
@click.option("--view", help="The side to look from, such as front.  [default: top]")
@click.option("--section", metavar="PLANE", help="Give the cut at a plane instead, such as z=1.2.")
@common.part_options
@common.root_option
def command(model: str, output: str, view: str | None, section: str | None, **options: Any) -> None:
    """Save MODEL's outline or section at its true size, for a laser.

    Holes come before the outline around them. A model without a unit counts as millimetres.
    """
    if view and section:
        raise click.UsageError("give --view or --section, not both: a section is seen square on")
    format_of(output, FORMATS)
    scene = common.load_parts(model, options, output)
    (outlines.section(scene, section) if section else outlines.outline(scene, view or "top")).save(output)
