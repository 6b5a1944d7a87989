"""A legend of traces. It claims its room before the margins are known, and is placed after."""

import math
from collections.abc import Sequence

import numpy as np

from planecut.base.arrays import Floats
from planecut.figure.blocks import Block
from planecut.figure.fixtures import TextStyle
from planecut.figure.legends import Legend, LegendEntry
from planecut.importers.plotly.margins import Anchoring, MarginClaim, background_box_of
from planecut.importers.plotly.spec import Spec
from planecut.importers.plotly.text import text_of, text_size, text_style_of
from planecut.importers.plotly.traces.trace import SWATCH, Trace

_ROW_GAP, _LEGEND_PADDING = 3, 5


class LegendLayout:
    def __init__(self, spec: Spec, traces: Sequence[Trace], page: tuple[int, int], usual: TextStyle) -> None:
        self._spec, self._page = spec, page
        self._is_upright = spec.choice("orientation", "v", "h") == "v"
        defaults = (1.02, 1, "left", "auto") if self._is_upright else (0, -0.1, "left", "top")
        self._placement = Anchoring.of(spec, *defaults)
        self._text_style = text_style_of(spec["font"], usual)
        self._title = text_of(spec.text("title.text"))
        self._title_text_style = text_style_of(spec["title.font"], self._text_style, 1.2)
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
        width, height = text_size(self._title, self._title_text_style)
        if self._is_upright:
            return float(self._page[1] - area[0, 1] - 4 * _LEGEND_PADDING - height)
        return float(np.ptp(area[:, 0]) - width)

    def claim(self, area: Floats) -> MarginClaim:
        """Where Plotly would scroll, there are more columns."""
        cells = np.array([text_size(entry.text, self._text_style) for entry in self._entries])
        cells = np.maximum(cells, (0, np.ptp(SWATCH[:, 1]))) + np.array(
            [np.ptp(SWATCH[:, 0]) + 3 * _LEGEND_PADDING + 0.5, _ROW_GAP]
        )
        title, room = np.array(text_size(self._title, self._title_text_style)), max(self._room(area), 1)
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
            self._text_style,
            self._title,
            self._title_text_style,
            self._is_upright,
            self._room(area),
            _ROW_GAP / (self._text_style.size or 1),
            background_box_of(self._spec, _LEGEND_PADDING),
        )
