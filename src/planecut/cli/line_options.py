"""The command-line options that concern lines."""

from typing import Any

import click

from planecut.cli.options import with_options
from planecut.options.lines import LAYERINGS


def _as_pens(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> dict[str, str] | None:
    pens = {}
    for value in values:
        kind, equals, pen = value.partition("=")
        if not equals:
            raise click.BadParameter(f"expected KIND=PEN, such as crease=red:0.5, not {value!r}")
        pens[kind.strip().lower()] = pen
    return pens or None


def _as_axis(text: str) -> tuple[float, ...]:
    named = {"x": "1 0 0", "y": "0 1 0", "z": "0 0 1"}
    return tuple(map(float, named.get(text.lower(), text).replace(",", " ").split()))


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were set."""
    return {name: value for name, value in options.items() if value is not None}


edge_options = with_options(
    click.option(
        "--crease", type=float, metavar="DEG", help="Draw edges this sharp; 0 draws all.  [default: 30]"
    ),
    click.option("--hidden/--no-hidden", default=None, help="Draw hidden edges.  [default: by style]"),
    click.option("--section", metavar="PLANE", help="Cut the model at x, y=12.5 or 'X Y Z NX NY NZ'."),
    click.option("--slices", type=int, metavar="N", help="Draw N evenly spaced contours."),
    click.option("--slice-axis", type=_as_axis, metavar="AXIS", help="x, y, z or X,Y,Z.  [default: up]"),
    click.option("--hatch-spacing", type=float, metavar="LENGTH", help="Between the lines of hatching."),
    click.option(
        "--pen",
        "pens",
        multiple=True,
        callback=_as_pens,
        metavar="KIND=PEN",
        help="Such as crease=red, hidden=grey:0.5:4,2 or slice=none. May be repeated.",
    ),
    click.option(
        "--layers",
        type=click.Choice(LAYERINGS, case_sensitive=False),
        help="What a layer holds.  [default: kind]",
    ),
)
line_options = with_options(
    click.option("--outline", is_flag=True, help="Draw edges over a shaded picture."),
    click.option(
        "--line-width", type=float, metavar="PX", help="Of a crease; other pens follow.  [default: 1]"
    ),
    edge_options,
)
paper_options = with_options(
    click.option(
        "--paper", metavar="SIZE", help="A0 to A6, letter, legal, tabloid, ANSI-A to ANSI-E, or 300x200mm."
    ),
    click.option("--landscape/--portrait", default=None, help="Which way the paper lies."),
)
