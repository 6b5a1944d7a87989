"""Gradients as SVG spells them."""

import itertools
import math
import re
import string

import numpy as np

from planecut.base.arrays import Floats, dots
from planecut.base.colors import to_bytes
from planecut.display_list.gradients import Gradients
from planecut.writers.notation import Notation

_LETTERS = string.ascii_letters
_SPARE = re.compile(r"\.0\b|\b0(?=\.[0-9]*[1-9])")  # Zeros that a number can do without.
_SMALL = 8  # Pixels.
_THOUSANDTHS = ["0", *(f"{count / 1000:g}".lstrip("0") for count in range(1, 1001))]


def short_name(number: int) -> str:
    """In letters, since each id is spelled several times."""
    rest, last = divmod(number, len(_LETTERS))
    return (short_name(rest) if rest else "") + _LETTERS[last]


class SvgGradients:
    """Paints paths, and gathers the definitions that they refer to.

    Args:
        key: starts every id.
    """

    def __init__(self, gradients: Gradients, key: str, notation: Notation) -> None:
        self.definitions = [f'<radialGradient id="{key}" gradientUnits="userSpaceOnUse"/>\n']
        self._key, self._ids, self._defined = key, itertools.count(), dict[int, str]()
        self._sources = dict[str, str]()  # Of stops: the gradient that has them.
        # The light may lie a twentieth of a pixel off, unless that is much of the gradient.
        smallest = np.linalg.norm(gradients.frames[:, :2], axis=2).min() / notation.pixel
        decimals = notation.decimals - int(smallest > _SMALL)
        self._frames = gradients.frames.reshape(-1, 6).round(decimals).tolist()
        # A linear one runs square to its y axis.
        across, origins = np.linalg.inv(gradients.frames[:, :2])[..., 0].astype(float), gradients.frames[:, 2]
        ends = origins + across / dots(across, across)[:, None]
        self._ends = np.hstack([origins, ends]).round(decimals).tolist()
        self._foci, self._layers = gradients.foci.round(3).tolist(), gradients.layers
        self._starts, stops = gradients.stops.offsets.tolist(), gradients.stops.points
        self._offsets = _fractions(stops[:, 0])
        self._colors = to_bytes(stops[:, 1:]).tobytes().hex(" ", 3).split()
        self._alphas = _fractions(1 - stops[:, 1])

    def painted(self, gradient: int, path: str) -> str:
        """Filled, and stroked as widely as a group round it says. A shade is translucent black."""
        own, *others = (self._paint(number, mode) for number, mode in self._layers(gradient))
        if not others:
            return f'<path {own} d="{path}"/>\n'
        name = self._new_id()
        again = "".join(f'<use xlink:href="#{name}" {paint}/>' for paint in others)
        return f'<g {own}><path id="{name}" d="{path}"/></g>{again}'

    def _new_id(self) -> str:
        return f"{self._key}.{short_name(next(self._ids))}"

    def _paint(self, gradient: int, mode: str) -> str:
        if (name := self._defined.get(gradient)) is None:
            name = self._defined[gradient] = self._new_id()
            self.definitions.append(self._definition(gradient, name, mode == "multiply"))
        if mode == "screen":  # The undercoat can do without.
            return f'fill="url(#{name})" style="mix-blend-mode:screen"'
        return f'fill="url(#{name})" stroke="url(#{name})"'

    def _definition(self, gradient: int, name: str, is_shade: bool) -> str:
        rows, focus = range(*self._starts[gradient : gradient + 2]), self._foci[gradient]
        if is_shade:
            stops = [f'<stop offset="{self._offsets[i]}" stop-opacity="{self._alphas[i]}"/>' for i in rows]
        else:
            stops = [f'<stop offset="{self._offsets[i]}" stop-color="#{self._colors[i]}"/>' for i in rows]
        stops[0] = stops[0].replace(' offset="0"', "")  # That is the default.
        if math.isnan(focus):
            tag, shape = "linearGradient", 'x1="{}" y1="{}" x2="{}" y2="{}"'.format(*self._ends[gradient])
        else:
            matrix = " ".join(map(repr, self._frames[gradient]))
            # Inkscape does not inherit the circle.
            tag = "radialGradient"
            shape = f'cx="0" cy="0" r="1" fx="{focus:g}" gradientTransform="matrix({matrix})"'
        shape, inside = _SPARE.sub("", shape), "".join(stops)
        if (source := self._sources.setdefault(tag + inside, name)) != name:
            return f'<{tag} id="{name}" xlink:href="#{source}" {shape}/>'
        return f'<{tag} id="{name}" xlink:href="#{self._key}" {shape}>{inside}</{tag}>'


def _fractions(values: Floats) -> list[str]:
    """Of numbers from 0 to 1."""
    return [_THOUSANDTHS[count] for count in np.rint(1000 * values.clip(0, 1)).astype(np.int64).tolist()]
