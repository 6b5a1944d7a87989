"""`planecut plot`."""

from dataclasses import replace
from typing import Any

import click

from planecut.cli import common
from planecut.drafting.plots import FIT_MARGIN, MARGIN, PAPER, PLOT_STYLES, PlotPage, plot
from planecut.options.lines import with_section_of
from planecut.options.scales import flat
from planecut.options.viewpoint import Viewpoint
from planecut.picture import FORMATS
from planecut.writers import format_of


@click.command("plot")
@click.argument("model")
@common.output_option
@common.paper_options
@click.option("--margin", type=float, default=MARGIN, metavar="MM", show_default=True)
@click.option(
    "--style",
    type=click.Choice(PLOT_STYLES, case_sensitive=False),
    help="Which lines are drawn.  [default: lines]",
)
@click.option("--pen-width", type=float, metavar="MM", help="Of the default pen.  [default: 0.3]")
@click.option("--min-length", type=float, metavar="MM", help="Of a stroke.  [default: the pen's width]")
@common.picture_options("shadows", "cull")
@common.edge_options
@common.camera_options
@common.scale_option
@common.light_options
@common.part_options
@common.root_option
@common.threads_option
def command(model: str, output: str, **options: Any) -> None:
    """Draw MODEL for a pen plotter.

    The page is A4 portrait by default, with one layer for each pen. Lengths are in millimetres.
    """
    suffix = format_of(output, FORMATS)
    viewpoint = Viewpoint.taken_from(options)
    if viewpoint.size and viewpoint.size.width and not options["paper"]:  # A size on paper is the page's.
        options["paper"] = f"{viewpoint.size.width}x{viewpoint.size.height}"
        viewpoint = replace(viewpoint, size=None)
    if options["scale"] or (suffix == "dxf" and isinstance(viewpoint.view, str)):
        viewpoint = flat(viewpoint)
    page = PlotPage.of(options["paper"] or PAPER, options["landscape"], options["margin"])
    scene = common.load_lit(model, options, output)
    options = with_section_of(scene, options)
    camera = viewpoint.camera(scene, page.pixels, margin=FIT_MARGIN, section=options["section"])
    result = plot(scene, camera, **common.given(options))
    result.save(output, threads=options["threads"])
    for layer in result.layers:
        click.echo(
            f"{layer.name}: {layer.strokes:,} strokes, {layer.pen_down / 1000:.2f} m drawn,"
            f" {layer.pen_up / 1000:.2f} m with the pen up"
        )
