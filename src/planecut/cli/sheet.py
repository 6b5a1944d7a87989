"""`planecut sheet`."""

from pathlib import Path
from typing import Any

import click

from planecut.base.units import UNITS
from planecut.cli import common
from planecut.drafting.sheets import sheet
from planecut.drafting.sheets.layout import ANGLES, USUAL_VIEWS, VIEWS
from planecut.drafting.sheets.requests import Detail, Distance, Note, Request
from planecut.options.viewpoint import Triple
from planecut.picture import FORMATS
from planecut.scene.scene import Scene
from planecut.writers import format_of


@click.command("sheet")
@click.argument("model")
@common.output_option
@common.paper_options
@click.option(
    "--angle",
    type=click.Choice(ANGLES, case_sensitive=False),
    help="The projection.  [default: third on US paper, else first]",
)
@click.option("--scale", metavar="A:B", help="Such as 1:2.  [default: the largest standard one that fits]")
@click.option(
    "--unit",
    type=click.Choice(list(UNITS), case_sensitive=False),
    help="Of the model.  [default: the file's, else mm]",
)
@click.option(
    "--dimension-unit",
    type=click.Choice(list(UNITS), case_sensitive=False),
    help="Of the figures.  [default: the model's]",
)
@common.point_option("--up", help="The direction that points up.  [default: the format's custom]")
@click.option(
    "--dimensions/--no-dimensions",
    default=None,
    help="Give the overall size.  [default: on, unless exploded]",
)
@click.option("--callouts/--no-callouts", default=None, help="Of holes and pins.  [default: as --dimensions]")
@click.option("--positions/--no-positions", default=None, help="Of holes.  [default: as --callouts]")
@click.option("--centre-lines/--no-centre-lines", default=True, help="On cylinders.  [default: on]")
@click.option("--views", metavar="A,B", help=f"Of {', '.join(VIEWS)}.  [default: {','.join(USUAL_VIEWS)}]")
@click.option(
    "--measure",
    type=float,
    nargs=6,
    multiple=True,
    metavar="X Y Z X Y Z",
    help="Add a dimension between two points of the model.",
)
@click.option(
    "--note",
    type=(float, float, float, str),
    multiple=True,
    metavar="X Y Z TEXT",
    help="Add a note that points at this point of the model.",
)
@click.option(
    "--detail",
    type=(str, float, float, float, float),
    multiple=True,
    metavar="VIEW X Y Z RADIUS",
    help="Add a view of this circle at twice the scale.",
)
@click.option("--parts-list", is_flag=True, help="List the parts, and number them in balloons.")
@click.option("--title", help="For the title block.  [default: the file's name]")
@click.option("--author", help="For the title block.")
@click.option("--date", help="For the title block.")
@click.option("--number", help="Of the drawing.")
@click.option("--material", help="For the title block.")
@common.picture_options("background", "font")
@click.option(
    "--line-width", type=float, metavar="MM", help="Of visible edges.  [default: 0.35; 0.5 past A3]"
)
@common.edge_options
@common.part_options
@common.root_option
@common.threads_option
def command(model: str, output: str, up: Triple | None, **options: Any) -> None:
    """Draw an engineering sheet of MODEL.

    It has front, top, side and isometric views, on A3 landscape by default. Lengths are in millimetres.
    """
    format_of(output, FORMATS)
    if options["title"] is None:
        options["title"] = Path(model.removeprefix("demo:")).stem
    scene = Scene(common.load_parts(model, options, output), up=up)
    asked: list[Request] = [Distance(row[:3], row[3:]) for row in options.pop("measure")]
    asked += [Note(row[:3], row[3]) for row in options.pop("note")]
    asked += [Detail(row[1:4], row[4], view=row[0]) for row in options.pop("detail")]
    sheet(scene, annotations=asked, **common.given(options)).save(output, threads=options["threads"])
