"""Gradients as SVG spells them."""

import math

from planecut.base.colors import to_bytes
from planecut.display_list.gradients import Gradients
from planecut.writers.notation import Notation


class SvgGradients:
    """Paints paths, and gathers the definitions that they refer to.

    Args:
        key: starts every id.
    """

    def __init__(self, gradients: Gradients, key: str, notation: Notation) -> None:
        self.definitions: list[str] = []
        self._key, self._defined = key, set[int]()
        self._frames = gradients.frames.reshape(-1, 6).round(notation.decimals + 1).tolist()
        self._foci, self._shades = gradients.foci.round(3).tolist(), gradients.shades.tolist()
        self._starts, stops = gradients.stops.offsets.tolist(), gradients.stops.points
        self._offsets = [f"{offset:g}".lstrip("0") or "0" for offset in stops[:, 0].round(3).tolist()]
        self._colors = to_bytes(stops[:, 1:]).tobytes().hex(" ", 3).split()
        self._alphas = (1 - stops[:, 1]).round(3).tolist()

    def painted(self, gradient: int, path: str) -> str:
        """Filled, and stroked as widely as a group round it says. A shade is translucent black."""
        own, shade = self._paint(gradient, is_shade=False), self._shades[gradient]
        if shade < 0:
            return f'<path {own} d="{path}"/>\n'
        name = f"{self._key}.p{len(self.definitions)}"
        self.definitions.append(f'<path id="{name}" d="{path}"/>\n')
        return "".join(
            f'<use xlink:href="#{name}" {paint}/>' for paint in (own, self._paint(shade, is_shade=True))
        )

    def _paint(self, gradient: int, *, is_shade: bool) -> str:
        name = f"{self._key}.{gradient}"
        if gradient not in self._defined:
            self._defined.add(gradient)
            self.definitions.append(self._definition(gradient, name, is_shade))
        return f'fill="url(#{name})" stroke="url(#{name})"'

    def _definition(self, gradient: int, name: str, is_shade: bool) -> str:
        rows, focus = range(*self._starts[gradient : gradient + 2]), self._foci[gradient]
        if is_shade:
            stops = [f'<stop offset="{self._offsets[i]}" stop-opacity="{self._alphas[i]:g}"/>' for i in rows]
        else:
            stops = [f'<stop offset="{self._offsets[i]}" stop-color="#{self._colors[i]}"/>' for i in rows]
        tag, shape = "radialGradient", f'cx="0" cy="0" r="1" fx="{focus:g}"'
        if math.isnan(focus):
            tag, shape = "linearGradient", 'x2="1"'
        matrix = " ".join(map(repr, self._frames[gradient]))
        return (
            f'<{tag} id="{name}" gradientUnits="userSpaceOnUse" {shape} gradientTransform="matrix({matrix})">'
            f"{''.join(stops)}</{tag}>\n"
        )
