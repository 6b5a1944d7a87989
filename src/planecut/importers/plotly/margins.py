"""The area between a figure's margins, which grow until its legends and colour bars fit on the page."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.display_list.items import Pen
from planecut.figure.fixtures import BackgroundBox
from planecut.importers.plotly.spec import Spec

_PADDING = 12
_LEAST_AREA = 64
_ANCHORS = {"left": 0, "top": 0, "center": 0.5, "middle": 0.5, "right": 1, "bottom": 1}


class Anchoring(NamedTuple):
    """Of a box. Each field is (2,): across, and down."""

    position: Floats
    """In fractions of the area, or of the page."""
    anchor: Floats
    """The point of the box that is there, in fractions of its size."""
    is_on_page: Floats

    @classmethod
    def of(
        cls, spec: Spec, x: float, y: float, xanchor: str, yanchor: str, reference: str = "paper"
    ) -> "Anchoring":
        """With these defaults. An automatic anchor is the side that is nearest to the area's."""
        position = np.array([spec.number("x", x), 1 - spec.number("y", y)])
        names = (
            spec.choice("xanchor", xanchor, "auto", "left", "center", "right"),
            spec.choice("yanchor", yanchor, "auto", "top", "middle", "bottom"),
        )
        nearest = ((position > 1 / 3) * 1.0 + (position >= 2 / 3)) / 2
        anchor = np.array(
            [_ANCHORS.get(name, usual) for name, usual in zip(names, nearest, strict=True)], float
        )
        return cls(
            position, anchor, np.array([spec.get(f"{key}ref", reference) == "container" for key in "xy"])
        )

    def point(self, area: Floats, page: tuple[int, int]) -> Floats:
        return np.where(self.is_on_page, self.position * page, area[0] + self.position * (area[1] - area[0]))


class MarginClaim(NamedTuple):
    """The room that a box needs. Along a side that follows the area's, its size is NaN."""

    placement: Anchoring
    size: Floats


def area_of(margin: Spec, page: tuple[int, int], claims: Sequence[MarginClaim]) -> Floats:
    """(2, 2): its top left and bottom right corners."""
    given = np.array(
        [[margin.number(key, 100 if key == "t" else 80, 0) for key in keys] for keys in ("lt", "rb")]
    )
    padding, area = min(_PADDING, given.min()), np.empty((2, 2))
    for axis, whole in enumerate(page):
        # Each is a share of the area, and the pixels that must lie before it, or after.
        befores, afters = [(0.0, given[0, axis])], [(1.0, given[1, axis])]
        for (position, anchor, is_on_page), size in claims if margin.flag("autoexpand", True) else ():
            if is_on_page[axis] and position[axis] in (0, 1) and not np.isnan(size[axis]):
                (afters if position[axis] else befores).append((position[axis], size[axis]))
            elif not is_on_page[axis] and not np.isnan(size[axis]):
                befores.append((position[axis], size[axis] * anchor[axis] + padding))
                afters.append((position[axis], size[axis] * (1 - anchor[axis]) + padding))
        margins = given[:, axis]
        for (first, before), (last, after) in product(befores, afters):
            if last > first:
                length = (whole - before - after) / (last - first)
                needed = np.array([before - first * length, after - (1 - last) * length])
                margins = needed if needed.sum() > margins.sum() and needed.min() >= 0 else margins
        margins = np.floor(margins * min(1, max(whole - _LEAST_AREA, 0) / (margins.sum() or 1)) + 0.5)
        area[:, axis] = margins[0], whole - margins[1]
    return area


def background_box_of(
    spec: Spec, padding: float, width: float = 0, background: object = "transparent", border: str = "#444"
) -> BackgroundBox:
    """With these defaults for its border's width and its colours."""
    width, ink = spec.number("borderwidth", width, 0), spec.color("bordercolor", border)
    pen = Pen(tuple(ink.tolist()), width) if width and ink[3] else None
    return BackgroundBox(tuple(spec.color("bgcolor", background).tolist()), pen, padding)
