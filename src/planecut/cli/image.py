"""`planecut image`."""

from pathlib import Path

import click
import numpy as np
from PIL import Image

from planecut.base.arrays import Bytes
from planecut.base.atomic import check_outputs, write_atomically
from planecut.base.files import read_bytes, within
from planecut.cli import common
from planecut.errors import InputError
from planecut.image_coding.codec import CodedImage, encode_image
from planecut.image_coding.container import MAGIC
from planecut.image_coding.pixels import psnr, read_pixels
from planecut.options.viewpoint import Size
from planecut.writers import COLOR_FORMATS, format_of
from planecut.writers.pixels import write_colors

_CODED = "bspi"
_VECTORS = ("svg", "pdf")
_FORMATS = (_CODED, *_VECTORS, *COLOR_FORMATS)
_CELLS_OF_A_DRAWING = 1000


@click.command("image")
@click.argument("source")
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help="The suffix picks the format: .bspi for the coded image, .svg or .pdf for its cells, or .png and "
    "the like for its pixels. May be repeated.",
)
@click.option("--bytes", "max_bytes", type=int, metavar="N", help="The most that the coded image may take.")
@click.option(
    "--cells", "max_cells", type=int, metavar="N", help="The most cells.  [default: 1000 for SVG or PDF]"
)
@click.option("--flat", is_flag=True, help="One colour a cell, and no smoothing.  [default for SVG or PDF]")
@click.option(
    "--size", type=Size.parse, metavar="WxH", help="Of pixels and drawings.  [default: the original's]"
)
@common.threads_option
def command(
    source: str,
    outputs: tuple[str, ...],
    max_bytes: int | None,
    max_cells: int | None,
    flat: bool,
    size: Size | None,
    threads: int | None,
) -> None:
    """Code the image SOURCE as a BSP tree of convex cells, or decode a .bspi file."""
    formats = {format_of(output, _FORMATS) for output in outputs}
    if size and formats <= {_CODED}:
        raise InputError("--size is for pixels and drawings: a coded image keeps the original's size")
    with within(source):
        data = read_bytes(Path(source))
        original = None if data.startswith(MAGIC) else read_pixels(data)
    check_outputs(outputs, [source])

    if original is not None:
        only_drawn = bool(formats) and formats <= set(_VECTORS)
        if only_drawn and max_bytes is None and max_cells is None:
            max_cells = _CELLS_OF_A_DRAWING

        data = encode_image(
            original, max_bytes, max_cells=max_cells, degree=0 if flat or only_drawn else 1, threads=threads
        )
    elif max_bytes is not None or max_cells is not None or flat:
        raise InputError(f"{source} is already coded: --bytes, --cells and --flat need the original")
    with within(source):
        coded = CodedImage(data)

    click.echo(_summary(coded, len(data), original))
    for output in outputs:
        _write(output, coded, data, size)
        click.echo(f"{output}: {Path(output).stat().st_size:,} bytes")


def _summary(coded: CodedImage, length: int, original: Bytes | None) -> str:
    width, height = coded.size
    cells = f"{coded.cell_count:,} cell{'s' * (coded.cell_count > 1)}"
    rate = 8 * length / (width * height)
    text = f"{width} x {height}, {cells}, {length:,} bytes coded ({rate:.3g} bits a pixel)"
    return text if original is None else f"{text}, PSNR {psnr(original, coded.pixels()):.2f} dB"


def _write(path: str, coded: CodedImage, data: bytes, size: Size | None) -> None:
    suffix, pixels = format_of(path, _FORMATS), size.pixels if size else None
    if suffix == _CODED:
        write_atomically(path, data)
    elif suffix in _VECTORS:
        coded.drawing(pixels).save(
            path, width=size.width if size else None, height=size.height if size else None
        )
    else:
        write_colors(np.asarray(Image.fromarray(coded.pixels(pixels)).convert("RGBA")), path)
