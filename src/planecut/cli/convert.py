"""`planecut convert`."""

import click

from planecut.cli import common
from planecut.readers import load
from planecut.scene.saving import model_format


@click.command("convert")
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .glb, .obj, .stl or .ply file.")
@common.root_option
def command(model: str, output: str, root: str | None) -> None:
    """Write MODEL's faces in another format.

    GLB and OBJ keep colours and parts, PLY colours, and STL neither.
    """
    model_format(output)
    load(model, root).save(output)
