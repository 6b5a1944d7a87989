"""`planecut dungeon`."""

import re
from typing import Any

import click

from planecut.base.atomic import check_outputs
from planecut.levels.dungeons.dungeon import DEFAULT_SIZE, FORMATS, dungeon
from planecut.writers import format_of

_PICTURES = ("svg", "pdf", "png")


def _cells(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})x(\d{1,9})", text.lower().replace(" ", ""))
    if not match:
        raise ValueError(f"expected WIDTHxHEIGHT in cells, such as 80x50, not {text!r}")
    return int(match[1]), int(match[2])


@click.command("dungeon", context_settings={"show_default": True})
@click.option("-o", "--output", "outputs", multiple=True, metavar="FILE", help="May be given several times.")
@click.option("--size", type=_cells, default="{}x{}".format(*DEFAULT_SIZE), metavar="WxH", help="In cells.")
@click.option("--seed", default=0, help="The same seed gives the same dungeon.")
@click.option("--min-leaf", default=8, help="The shortest side that a cut may leave.")
@click.option("--split-ratio", default=0.35, help="The least share on either side of a cut; 0.5 halves.")
@click.option(
    "--fill",
    nargs=2,
    type=float,
    default=(0.7, 0.9),
    metavar="LEAST MOST",
    help="A room's share of its leaf's sides.",
)
@click.option("--partition", is_flag=True, help="In pictures, also draw the leaves and the graph of rooms.")
def command(outputs: tuple[str, ...], size: tuple[int, int], partition: bool, **options: Any) -> None:
    """Generate rooms and corridors, and print them or write them to files.

    \b
    .txt .json .npy   text; rooms, leaves and corridors; the floor as an array
    .svg .pdf .png    the plan
    .tmx .tmj         a Tiled map
    .obj .ply         a 3D model, which the other commands read

    They also take dungeon:SEED or dungeon:SEED:WxH in place of a model.
    """
    are_pictures = [format_of(output, FORMATS) in _PICTURES for output in outputs]
    if partition and not any(are_pictures):
        raise click.UsageError("--partition needs a picture to draw in: -o FILE.svg, .pdf or .png")
    check_outputs(outputs)
    made = dungeon(*size, **options)
    for output, is_picture in zip(outputs, are_pictures, strict=True):
        made.save(output, partition=partition and is_picture)
    if not outputs:
        click.echo(made.to_text(), nl=False)
