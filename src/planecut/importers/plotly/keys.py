"""Colour bars and legends. Each claims its room before the margins are known, and is placed after."""

import math
from collections.abc import Sequence
from typing import Literal, cast

import numpy as np

from planecut.base.arrays import Floats
from planecut.display_list.items import Pen
from planecut.figure.blocks import Block
from planecut.figure.colorbars import ColorBar
from planecut.figure.fixtures import Lettering
from planecut.figure.keys import Legend, LegendEntry
from planecut.importers.plotly.axis import DataAxis
from planecut.importers.plotly.colors import ColorAxis
from planecut.importers.plotly.margins import Anchoring, MarginClaim, plate_of
from planecut.importers.plotly.omissions import check_unused
from planecut.importers.plotly.spec import Spec
from planecut.importers.plotly.text import lettering_of, text_of, text_size
from planecut.importers.plotly.ticks import tick_count, ticks_of
from planecut.importers.plotly.traces.trace import SWATCH, Trace

_ROW_GAP, _LEGEND_PADDING = 3, 5


class ColorKey:
    def __init__(self, axis: ColorAxis, page: tuple[int, int], usual: Lettering) -> None:
        self._axis, self._page = axis, page
        spec = self._spec = axis.spec["colorbar"]
        self._along = int(spec.choice("orientation", "v", "h") == "v")
        defaults = (1.02, 0.5, "left", "middle") if self._along else (0.5, 1.02, "center", "bottom")
        self._placement = Anchoring.of(spec, *defaults)
        self._lettering = lettering_of(spec["tickfont"], usual)
        self._title = text_of(spec.text("title.text"))
        self._title_lettering = lettering_of(
            spec["title.font"], self._lettering._replace(color=usual.color), 1.2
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
        title = np.array(text_size(self._title, self._title_lettering))
        is_at_end = (self._side != "right") == bool(along)
        taken = title[along] + 5 * bool(self._title) if is_at_end else 0
        bar[along], bar[across] = max(size[along] - 2 * self._pads[along] - taken, 1), self._thickness(area)
        corner[1] += (taken if along else title[1]) * (self._side == "top")

        low, high = self._axis.span
        count = tick_count(bar[along], bool(along))
        places, labels = ticks_of(DataAxis(spec, [], False), (low, high), count)
        widest = max((round(text_size(label, self._lettering)[across]) for label in labels), default=0)
        beside = 0 if is_at_end else title[1] * (1.5 if along else 1)
        width = bar[across] + self._outline + self._marks + widest + beside
        size[across] = max(width, title[across] * is_at_end - self._pads[across]) + 2 * self._pads[across]
        ink = spec.color("outlinecolor", "#444")
        fixture = ColorBar(
            self._axis.scale(),
            (corner[0], corner[1]),
            (bar[0], bar[1]),
            bool(along),
            list(zip(((places - low) / (high - low)).tolist(), labels, strict=True)),
            self._title,
            cast(Literal["top", "right", "bottom"], self._side),
            self._lettering,
            self._title_lettering,
            outline=Pen(tuple(ink.tolist()), self._outline) if self._outline else None,
            tick_length=self._marks,
            plate=plate_of(spec, float(self._pads.min())),
        )
        return fixture, size


class TraceKey:
    """A legend of traces."""

    def __init__(self, spec: Spec, traces: Sequence[Trace], page: tuple[int, int], usual: Lettering) -> None:
        self._spec, self._page = spec, page
        self._is_upright = spec.choice("orientation", "v", "h") == "v"
        defaults = (1.02, 1, "left", "auto") if self._is_upright else (0, -0.1, "left", "top")
        self._placement = Anchoring.of(spec, *defaults)
        self._lettering = lettering_of(spec["font"], usual)
        self._title = text_of(spec.text("title.text"))
        self._title_lettering = lettering_of(spec["title.font"], self._lettering, 1.2)
        self._entries = self._entries_of(traces)

    def _entries_of(self, traces: Sequence[Trace]) -> list[LegendEntry]:
        ranked = sorted(traces, key=lambda trace: trace.spec.number("legendrank", 1000))
        order = self._spec.text("traceorder", "grouped")
        groups: dict[str, list[Trace]] = {}
        for trace in ranked:
            name = trace.spec.text("legendgroup") if "grouped" in order else ""
            groups.setdefault(name or trace.spec.path, []).append(trace)
        entries, is_constant = [], self._spec.get("itemsizing") == "constant"
        way = -1 if "reversed" in order else 1
        for members in list(groups.values())[::way]:
            titles = (trace.spec.text("legendgrouptitle.text") for trace in members)
            if title := next(filter(None, titles), None):
                entries.append(LegendEntry(text_of(title), Block([], SWATCH)))
            for trace in members[::way]:
                color = "darkgrey" if trace.spec.get("visible") == "legendonly" else None
                entries.append(LegendEntry(trace.context.label, trace.swatch(is_constant), color))
        return entries

    def _room(self, area: Floats) -> float:
        """For a column, or a row."""
        width, height = text_size(self._title, self._title_lettering)
        if self._is_upright:
            return float(self._page[1] - area[0, 1] - 4 * _LEGEND_PADDING - height)
        return float(np.ptp(area[:, 0]) - width)

    def claim(self, area: Floats) -> MarginClaim:
        """Where Plotly would scroll, there are more columns."""
        cells = np.array([text_size(entry.text, self._lettering) for entry in self._entries])
        cells = np.maximum(cells, (0, np.ptp(SWATCH[:, 1]))) + np.array(
            [np.ptp(SWATCH[:, 0]) + 3 * _LEGEND_PADDING + 0.5, _ROW_GAP]
        )
        title, room = np.array(text_size(self._title, self._title_lettering)), max(self._room(area), 1)
        if self._is_upright:
            columns = math.ceil(cells[:, 1].sum() / room)
            size = max(columns * cells[:, 0].max(), title[0] + 4), min(cells[:, 1].sum(), room) + title[1]
        else:
            rows = (
                1 if cells[:, 0].sum() <= room else math.ceil(len(cells) / max(room // cells[:, 0].max(), 1))
            )
            size = min(cells[:, 0].sum(), room) + title[0], rows * cells[:, 1].max()
        border = 2 * self._spec.number("borderwidth", 0, 0)
        return MarginClaim(self._placement, np.ceil(np.add(size, (border, border + 2 * _LEGEND_PADDING))))

    def fixture(self, area: Floats) -> Legend:
        (x, y), (across, down) = self._placement.point(area, self._page), self._placement.anchor
        return Legend(
            self._entries,
            (x, y),
            (across, down),
            self._lettering,
            self._title,
            self._title_lettering,
            self._is_upright,
            self._room(area),
            _ROW_GAP / (self._lettering.size or 1),
            plate_of(self._spec, _LEGEND_PADDING),
        )
