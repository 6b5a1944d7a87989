"""A comparison as one picture, and as text."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Bytes
from planecut.comparison.indexes import IndexFigures
from planecut.display_list.items import Item, Pen, Strokes, Text
from planecut.drawing import Drawing
from planecut.geometry.paths import Paths
from planecut.writers.canvas import rasterize

Table = list[tuple[str, ...]]

_WRONG = (225, 20, 40)
_GREY, _RULE = "#555b63", Pen("#d5d9de")
_COLUMNS = 3
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
# Lengths are in pixels for panels of the usual width, and grow with wider ones.
_PANEL_WIDTH, _MARGIN, _CAPTION, _ROW, _FONT = 400, 24, 52, 24, 15


class Trial(NamedTuple):
    """One method's result."""

    name: str
    rgba: Bytes
    wrong: Bools
    """(height, width): where its face is not that of the exact view."""
    seconds: float
    """For the colours, with nothing prepared beforehand."""
    overdraw: float | None


def text_of(trials: dict[str, Trial], refusals: dict[str, str], indexes: list[IndexFigures]) -> str:
    methods: Table = [("method", "wrong pixels", "time", "overdraw")]
    for trial in trials.values():
        overdraw = "" if trial.overdraw is None else f"{trial.overdraw:.2f}"
        methods.append((trial.name, f"{trial.wrong.sum():,}", _time(trial.seconds), overdraw))
    reasons = [f"{name}: {reason}" for name, reason in refusals.items()]
    return "\n".join([*_aligned(methods), *reasons, "", *_aligned(_index_table(indexes))])


def sheet_of(
    panel_size: tuple[int, int], trials: dict[str, Trial | None], indexes: list[IndexFigures]
) -> Bytes:
    """A panel for each method. One that refused the view has no trial."""
    width, height = panel_size
    unit = max(width / _PANEL_WIDTH, 1)
    margin, table = round(_MARGIN * unit), _index_table(indexes)
    cell = np.array([max(width, _PANEL_WIDTH) + margin, height + round(_CAPTION * unit) + margin])
    corners = {name: margin + cell * divmod(number, _COLUMNS)[::-1] for number, name in enumerate(trials)}
    right, bottom = margin + cell * (_COLUMNS, math.ceil(len(trials) / _COLUMNS))
    size = int(right), int(bottom + margin + _ROW * unit * len(table))

    items = list(_table_items(table, margin, bottom, right - 2 * margin, unit))
    for name, (x, y) in corners.items():
        frame = _SQUARE * (width + 1, height + 1) + (x - 0.5, y - 0.5)
        items.append(Strokes(Paths.of([frame]), _RULE, "frames"))
        items += _caption(name, trials[name], x, y + height, unit)
    sheet = rasterize(Drawing(size, items, background="white"), size)
    for name, trial in trials.items():
        if trial is None:
            continue
        x, y = corners[name]
        panel, alphas = sheet[y : y + height, x : x + width, :3], trial.rgba[..., 3:] / 255
        panel[:] = np.rint(trial.rgba[..., :3] * alphas + 255 * (1 - alphas))
        if trial.wrong.any():
            # In grey, so that the marks stand out on a red model too.
            panel[:] = 96 + panel.mean(axis=2, keepdims=True) * (159 / 255)
            panel[trial.wrong] = _WRONG
    return sheet


def _caption(name: str, trial: Trial | None, x: float, y: float, unit: float) -> Iterator[Item]:
    yield Text(name, (x, y + 24 * unit), 1.15 * _FONT * unit, "captions")
    figures, is_wrong = ["past a limit on this scene"], False
    if trial is not None:
        count = int(trial.wrong.sum())
        figures = [f"{count:,} wrong pixel{'' if count == 1 else 's'}", _time(trial.seconds)]
        is_wrong = count > 0
        figures += [] if trial.overdraw is None else [f"overdraw {trial.overdraw:.2f}"]
    color = np.array(_WRONG, np.uint8) if is_wrong else _GREY
    yield Text("  ·  ".join(figures), (x, y + 46 * unit), _FONT * unit, "captions", color=color)


def _index_table(indexes: list[IndexFigures]) -> Table:
    table: Table = [("index", "build", "memory", "nodes a ray", "triangles a ray", "rays a second")]
    for row in indexes:
        memory = f"{row.bytes / 1e6:,.1f} MB" if row.bytes >= 1e6 else f"{row.bytes / 1e3:.1f} kB"
        effort = f"{row.nodes_per_ray:,.1f}", f"{row.triangles_per_ray:,.1f}"
        table.append(
            (row.kind, _time(row.build_seconds), memory, *effort, f"{row.rays_per_second / 1e6:.2f} M")
        )
    return table


def _table_items(table: Table, left: float, top: float, width: float, unit: float) -> Iterator[Item]:
    rule = top + _ROW * unit + 0.5
    yield Strokes(Paths.of([[(left, rule), (left + width, rule)]]), _RULE, "table")
    for number, row in enumerate(table):
        y = top + (_ROW * (number + 1) - (4 if number else 8)) * unit
        for column, words in enumerate(row):
            x, anchor = left + width * column / (len(row) - 1), 1 if column else 0
            yield Text(words, (x, y), _FONT * unit, "table", anchor, color="black" if number else _GREY)


def _aligned(table: Table) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *figures in table:
        yield "   ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip()


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"
