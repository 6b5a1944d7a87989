"""`planecut plan`."""

from typing import Any

import click

from planecut.buildings.drawings import plan
from planecut.cli import common
from planecut.picture import FORMATS
from planecut.writers import format_of


@click.command("plan")
@click.argument("model")
@common.output_option
@click.option("--storey", metavar="NAME", help="Which to draw.  [default: the ground floor]")
@click.option(
    "--height", type=float, help="Of the cut over the floor, in the model's unit.  [default: 1.2 m]"
)
@click.option("--labels/--no-labels", default=True, help="Name the rooms, and show north.  [default: on]")
@common.building_options
def command(model: str, output: str, **options: Any) -> None:
    """Draw the plan of a storey of MODEL."""
    format_of(output, FORMATS)
    scene = common.load_parts(model, options, output)
    plan(scene, **common.given(options)).save(output)
