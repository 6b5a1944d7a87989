"""TeX math as outlines, set by ziamath."""

import re
import threading
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import colors_for
from planecut.display_list.curves import Bezier, Curves
from planecut.display_list.items import Fills, Text
from planecut.display_list.paints import SolidPaint
from planecut.errors import InputError
from planecut.geometry.paths import Paths

_EM = 1000  # ziamath rounds what it writes.
_SCALE = 1.1  # Its serif letters look smaller than the sans-serif ones beside them.
_configuring = threading.Lock()


class Formula(NamedTuple):
    """In font sizes, from the start of the baseline, with y down."""

    rings: list[Floats]
    """The points of each outline's cubic curves."""
    width: float
    ascent: float
    descent: float


@lru_cache(1024)
def formula_of(source: str) -> Formula:
    """Of math with its dollar signs."""
    from ziamath.config import config
    from ziamath.zmath import Latex

    with _configuring:
        shares_glyphs, config.svg2 = config.svg2, False
        try:
            math = Latex(source[1:-1], size=_EM, inline=True)
            for word in math.mathml.itertext():
                if re.match(r"\\[A-Za-z]", word):
                    raise ValueError(f"{word} is unknown")
            svg = math.svgxml()
        except Exception as error:  # Its parser's errors have no common base.
            reason = str(error) or type(error).__name__
            raise InputError(
                f"cannot set the math {source} ({reason}): write \\$ for a dollar sign"
            ) from None
        finally:
            config.svg2 = shares_glyphs
    rings = [ring * (_SCALE / _EM) for element in svg.iter() for ring in _outlines(element)]
    if not rings:
        return Formula([], 0, 0, 0)
    points = np.concatenate(rings)
    (left, top), (right, bottom), bearing = points.min(axis=0), points.max(axis=0), 0.04
    return Formula(
        [np.add(ring, (bearing - left, 0)) for ring in rings], right - left + 2 * bearing, -top, bottom
    )


def formula_fills(text: Text) -> Fills:
    formula = formula_of(text.text)
    cosine, sine = np.cos(np.radians(text.angle)), np.sin(np.radians(text.angle))
    frame, start = text.size * np.array([[cosine, -sine], [sine, cosine]]), (text.anchor * formula.width, 0)
    rings = Curves([Bezier((ring - start) @ frame + text.position)] for ring in formula.rings)
    paint = SolidPaint(colors_for(text.color, len(rings), "rings"))
    return Fills(rings, paint, np.zeros(len(rings), np.int32), (text.name,))


def _outlines(element: Element) -> list[Floats]:
    """Those of a glyph or a rule, clockwise round the ink."""
    path = element.get("d", "")
    if element.tag == "rect":
        x, y, width, height = (float(element.get(key, 0)) for key in ("x", "y", "width", "height"))
        path = f"M {x} {y} L {x + width} {y} L {x + width} {y + height} L {x} {y + height} L {x} {y}"
    if element.get("stroke"):
        raise InputError("math with frames or strokes through it, such as \\boxed, cannot be set")
    outlines: list[list[Floats]] = []
    for verb, numbers in re.findall(r"([MLQC])([^MLQCZ]*)", path):
        points = np.array(numbers.replace(",", " ").split(), float).reshape(-1, 2)
        if verb == "M":
            outlines.append([points[0]])
            continue
        start, end = outlines[-1][-1], points[-1]
        if verb == "L":
            outlines[-1] += [] if (start == end).all() else [start, end, end]
        elif verb == "Q":
            outlines[-1] += [(start + 2 * points[0]) / 3, (end + 2 * points[0]) / 3, end]
        else:
            outlines[-1] += list(points)
    rings = [np.array(outline) for outline in outlines if len(outline) > 1]
    return [ring[::-1] for ring in rings] if rings and Paths.of(rings).signed_areas().sum() < 0 else rings
