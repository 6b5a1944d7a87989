"""`planecut plot`."""

from dataclasses import replace
from typing import Any

import click

from planecut.base.atomic import check_outputs
from planecut.cli.light_options import light_options, with_lights
from planecut.cli.options import (
    camera_options,
    edge_options,
    given,
    paper_options,
    picture_options,
    root_option,
    threads_option,
)
from planecut.drafting.plots import FIT_MARGIN, MARGIN, PAPER, PLOT_STYLES, PlotPage, plot
from planecut.options.viewpoint import Viewpoint
from planecut.picture import FORMATS
from planecut.readers import load
from planecut.writers import format_of


@click.command("plot")
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="FILE", help="The suffix picks the format.")
@paper_options
@click.option("--margin", type=float, default=MARGIN, metavar="MM", show_default=True)
@click.option("--style", type=click.Choice(PLOT_STYLES, case_sensitive=False), help="[default: lines]")
@click.option("--pen-width", type=float, metavar="MM", help="[default: 0.3]")
@click.option("--min-length", type=float, metavar="MM", help="Of a stroke.  [default: the pen's width]")
@picture_options("shadows", "cull")
@edge_options
@camera_options
@light_options
@root_option
@threads_option
def command(model: str, output: str, **options: Any) -> None:
    """Draw MODEL for a pen plotter.

    The page is A4 portrait by default, with one layer for each pen. Lengths are in millimetres.
    """
    format_of(output, FORMATS)
    viewpoint = Viewpoint.taken_from(options)
    if viewpoint.size and viewpoint.size.width and not options["paper"]:  # A size on paper is the page's.
        options["paper"], viewpoint = (
            f"{viewpoint.size.width}x{viewpoint.size.height}",
            replace(viewpoint, size=None),
        )
    page = PlotPage.of(options["paper"] or PAPER, options["landscape"], options["margin"])
    scene = with_lights(load(model, options.pop("root")), options.pop("lamps"), options.pop("suns"))
    check_outputs([output], scene.sources)
    camera = viewpoint.camera(scene, page.pixels, margin=FIT_MARGIN, section=options["section"])
    result = plot(scene, camera, **given(options))
    result.save(output, threads=options["threads"])
    for layer in result.layers:
        click.echo(
            f"{layer.name}: {layer.strokes:,} strokes, {layer.pen_down / 1000:.2f} m drawn,"
            f" {layer.pen_up / 1000:.2f} m with the pen up"
        )
