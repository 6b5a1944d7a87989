"""A colour bar. It claims its room before the margins are known, and is placed after."""

from typing import Literal, cast

import numpy as np

from planecut.base.arrays import Floats
from planecut.display_list.items import Pen
from planecut.figure.colorbars import ColorBar
from planecut.figure.fixtures import TextStyle
from planecut.importers.plotly.axis import DataAxis
from planecut.importers.plotly.colors import ColorAxis
from planecut.importers.plotly.margins import Anchoring, MarginClaim, background_box_of
from planecut.importers.plotly.omissions import check_unused
from planecut.importers.plotly.text import text_of, text_size, text_style_of
from planecut.importers.plotly.ticks import tick_count, ticks_of


class ColorBarLayout:
    def __init__(self, axis: ColorAxis, page: tuple[int, int], usual: TextStyle) -> None:
        self._axis, self._page = axis, page
        spec = self._spec = axis.spec["colorbar"]
        self._along = int(spec.choice("orientation", "v", "h") == "v")
        defaults = (1.02, 0.5, "left", "middle") if self._along else (0.5, 1.02, "center", "bottom")
        self._placement = Anchoring.of(spec, *defaults)
        self._text_style = text_style_of(spec["tickfont"], usual)
        self._title = text_of(spec.text("title.text"))
        self._title_text_style = text_style_of(
            spec["title.font"], self._text_style._replace(color=usual.color), 1.2
        )
        self._side = spec.choice("title.side", "top" if self._along else "right", "top", "right", "bottom")
        self._pads = np.array([spec.number("xpad", 10, 0), spec.number("ypad", 10, 0)])
        check_unused(spec, ticklabelposition="outside")
        self._outline = spec.number("outlinewidth", 1, 0)
        self._marks = spec.number("ticklen", 5, 0) * (spec.get("ticks") == "outside")

    def claim(self, area: Floats) -> MarginClaim:
        size = self._laid_out(area)[1].copy()
        if not self._along:  # Plotly leaves room for its labels twice.
            size[1] += size[1] - self._thickness(area) - self._marks + 1
        size[self._along] = np.nan
        return MarginClaim(self._placement, size)

    def fixture(self, area: Floats) -> ColorBar:
        bar, size = self._laid_out(area)
        x, y = self._placement.point(area, self._page) - self._placement.anchor * size + bar.corner
        return bar._replace(corner=(x, y))

    def _thickness(self, area: Floats) -> float:
        whole = np.ptp(area[:, 1 - self._along])
        if self._spec.choice("thicknessmode", "pixels", "fraction") == "pixels":
            return self._spec.number("thickness", 30, 0)
        return float(whole * self._spec.number("thickness", 30 / whole, 0))

    def _laid_out(self, area: Floats) -> tuple[ColorBar, Floats]:
        """The bar in a box of its own, and the size of that."""
        spec, along, across = self._spec, self._along, 1 - self._along
        size, corner, bar = np.zeros(2), self._pads.copy(), np.zeros(2)
        whole = np.ptp(area[:, along])
        is_share = spec.choice("lenmode", "fraction", "pixels") == "fraction"
        size[along] = whole * spec.number("len", 1, 0) if is_share else spec.number("len", whole, 0)
        title = np.array(text_size(self._title, self._title_text_style))
        is_at_end = (self._side != "right") == bool(along)
        taken = title[along] + 5 * bool(self._title) if is_at_end else 0
        bar[along], bar[across] = max(size[along] - 2 * self._pads[along] - taken, 1), self._thickness(area)
        corner[1] += (taken if along else title[1]) * (self._side == "top")

        low, high = self._axis.span
        count = tick_count(bar[along], bool(along))
        positions, labels = ticks_of(DataAxis(spec, [], False), (low, high), count)
        widest = max((round(text_size(label, self._text_style)[across]) for label in labels), default=0)
        beside = 0 if is_at_end else title[1] * (1.5 if along else 1)
        width = bar[across] + self._outline + self._marks + widest + beside
        size[across] = max(width, title[across] * is_at_end - self._pads[across]) + 2 * self._pads[across]
        ink = spec.color("outlinecolor", "#444")
        fixture = ColorBar(
            self._axis.scale(),
            (corner[0], corner[1]),
            (bar[0], bar[1]),
            bool(along),
            list(zip(((positions - low) / (high - low)).tolist(), labels, strict=True)),
            self._title,
            cast(Literal["top", "right", "bottom"], self._side),
            self._text_style,
            self._title_text_style,
            outline=Pen(tuple(ink.tolist()), self._outline) if self._outline else None,
            tick_length=self._marks,
            background_box=background_box_of(spec, float(self._pads.min())),
        )
        return fixture, size
