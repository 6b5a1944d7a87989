"""Sizes of paper, in millimetres."""

import re

from planecut.base.arguments import as_flag
from planecut.base.arrays import as_floats, as_positive
from planecut.base.units import RULER_UNITS, UNITS
from planecut.errors import InputError

PaperLike = str | tuple[float, float]
"""A name such as "A4" or "letter", a size such as "300x200mm" or "12x9in", or (width, height) in mm."""

ISO_PAPERS = {
    "A6": (105, 148),
    "A5": (148, 210),
    "A4": (210, 297),
    "A3": (297, 420),
    "A2": (420, 594),
    "A1": (594, 841),
    "A0": (841, 1189),
}
US_PAPERS = {
    "letter": (215.9, 279.4),
    "legal": (215.9, 355.6),
    "tabloid": (279.4, 431.8),
    "ANSI-A": (215.9, 279.4),
    "ANSI-B": (279.4, 431.8),
    "ANSI-C": (431.8, 558.8),
    "ANSI-D": (558.8, 863.6),
    "ANSI-E": (863.6, 1117.6),
}
_PAPERS = ISO_PAPERS | US_PAPERS
_LONGEST_SIDE = 100_000


def paper_name(paper: PaperLike) -> str | None:
    """The usual spelling of a standard size's name, or None for anything else."""
    wanted = re.sub(r"[\s_-]", "", paper).lower() if isinstance(paper, str) else None
    return next((name for name in _PAPERS if name.replace("-", "").lower() == wanted), None)


def paper_size(paper: PaperLike, landscape: bool | None, *, usually_landscape: bool) -> tuple[float, float]:
    """Width and height. A size in numbers stays as it is given unless `landscape` says otherwise."""
    landscape = None if landscape is None else as_flag(landscape, "landscape")
    if name := paper_name(paper):
        width, height = map(float, _PAPERS[name])
        landscape = usually_landscape if landscape is None else landscape
    else:
        sides = as_floats(_parsed(paper) if isinstance(paper, str) else paper, "paper")
        if sides.shape != (2,) or not ((sides > 0) & (sides <= _LONGEST_SIDE)).all():
            raise InputError(
                f"paper must be a width and a height of up to {_LONGEST_SIDE:,} mm, not {paper!r}"
            )
        width, height = sides.tolist()
    return (width, height) if landscape in (None, width > height) else (height, width)


def _parsed(text: str) -> list[float]:
    side, unit = r"(\d+(?:\.\d*)?)", "|".join(RULER_UNITS)
    match = re.fullmatch(rf"{side}({unit})?x{side}({unit})?", text.lower().replace(" ", ""))
    if not match:
        raise InputError(
            f"unknown paper {text!r}: choose from {', '.join(_PAPERS)}, or a size such as 300x200mm"
        )
    lengths = (match[1], match[2] or match[4]), (match[3], match[4] or match[2])
    return [round(float(value) * UNITS[unit or "mm"], 6) for value, unit in lengths]


def parse_scale(scale: str | float) -> float:
    """The length on paper over the true length, from a ratio such as "1:2"."""
    if not isinstance(scale, str):
        return as_positive(scale, "scale")
    drawn, colon, true = scale.partition(":")
    try:
        return as_positive(as_positive(float(drawn), "scale") / float(true if colon else 1), "scale")
    except (ValueError, ZeroDivisionError):
        raise InputError(f"scale must be a ratio such as 1:2 or 5:1, not {scale!r}") from None
