"""`Scatter3d`: markers, lines, text, error bars, a surface through the points, and shadows on the walls."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from planecut.base.arrays import Bools, Floats, groups_of
from planecut.base.colors import to_bytes
from planecut.display_list.items import Pen
from planecut.display_list.symbols import symbols
from planecut.figure.blocks import Block, stroked
from planecut.geometry.projection import pixel_sizes
from planecut.importers.plotly import formats
from planecut.importers.plotly.axis import milliseconds_of, name_of, time_at
from planecut.importers.plotly.box import HAIR, PIXEL_RATIO, SceneBox, extent_of
from planecut.importers.plotly.colors import ColorAxis, holds_values, listed_colors
from planecut.importers.plotly.lighting import TraceLighting
from planecut.importers.plotly.omissions import left_out
from planecut.importers.plotly.spec import Spec, as_float, as_numbers
from planecut.importers.plotly.text import text_of, text_style_of
from planecut.importers.plotly.traces.trace import SWATCH, Trace
from planecut.importers.plotly.traces.triangulation import delaunay
from planecut.scene.annotations import Label
from planecut.scene.lines import Lines, Points
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry

# Pixels across for each unit of `marker.size`. Plotly sets its markers as letters, so these differ.
_ACROSS = {
    "circle": 1.72,
    "circle-open": 1.78,
    "square": 1.92,
    "square-open": 2.4,
    "diamond": 3.04,
    "diamond-open": 3.04,
    "cross": 1.85,
    "x": 1.85,
}
# In widths of the line, whose round ends take one from each gap.
_DASHES = {
    "solid": (),
    "dot": (0, 2),
    "dash": (2, 3),
    "longdash": (6, 4),
    "dashdot": (3, 2, 0, 2),
    "longdashdot": (6, 2.5, 0, 2.5),
}
_CAP = 0.6  # Pixels to each side of an error bar, for a unit of its `width`.
_FIELD = re.compile(r"%\{([\w.]+)(?:\[(\d+)\])?(?:([:|])([^}]*))?\}")


class Scatter3dTrace(Trace):
    IS_LIT = False

    def _read(self) -> None:
        spec = self.spec
        self.points = self._columns()
        self._modes = spec.text("mode", "lines+markers").split("+")
        self._is_bubbles = spec.is_array("marker.size")
        self._color_axes: dict[str, ColorAxis] = {}
        for key, mode in ("marker", "markers"), ("line", "lines"), ("marker.line", "markers"):
            if mode in self._modes and holds_values(holder := spec[key], "color"):
                is_shown = holder.own.has("colorbar")
                self._color_axes[key] = self.context.color_axes.of(holder, holder.floats("color"), is_shown)
        self._bars = [self._error_bars(axis) for axis in range(3) if self._has_errors(axis)]

    def measure(self, scales: Floats) -> Floats:
        known = self.points[self._is_known]
        return extent_of(np.concatenate([known, *(ends.reshape(-1, 3) for _, _, ends in self._bars)]))

    @property
    def _is_known(self) -> Bools:
        return np.asarray(~np.isnan(self.points).any(axis=1))

    def objects(self, box: SceneBox, lighting: TraceLighting) -> Iterator[Geometry | Label]:
        world = box.world(self.points)
        if not self._is_known.any():
            return
        if (axis := int(self.spec.number("surfaceaxis", -1, -1, 2))) >= 0:
            yield from self._surface(world[self._is_known], axis, box)
        if "lines" in self._modes:
            yield from self._lines(world)
        for spec, axis, ends in self._bars:
            yield from self._drawn_bars(spec, axis, box.world(ends), box)
        if "markers" in self._modes:
            yield from self._markers(world)
            for wall, key in enumerate("xyz"):
                if (shadow := self.spec[f"projection.{key}"]).flag("show"):
                    flat = np.where(np.arange(3) == wall, box.far_walls, world)
                    yield from self._markers(
                        flat, shadow.number("scale", 2 / 3, 0, 10), shadow.number("opacity", 1, 0, 1)
                    )
        if "text" in self._modes:
            yield from self._labels(world, box)

    def _plain_color(self, key: str) -> Floats:
        """The one colour of its markers or its line. Each stands in for the other."""
        for each in key, "line" if key == "marker" else "marker":
            if isinstance(self.spec.get(f"{each}.color"), str):
                return self.spec.color(f"{each}.color", None)
        return self.context.color

    def _values(self, key: str) -> Floats:
        return as_numbers(self.spec.each(f"{key}.color", np.nan, len(self.points)))

    def _colors(self, key: str, usual: Any) -> Floats:
        """(n, 4)"""
        if key in self._color_axes:
            return self._color_axes[key].scale()(self._values(key))
        if self.spec.is_array(f"{key}.color"):
            return listed_colors(self.spec[key], "color", len(self.points))
        return np.tile(usual, (len(self.points), 1))

    def _sizes(self) -> Floats:
        """In units of a plain `marker.size`, of which one in an array counts as half."""
        marker = self.spec["marker"]
        if not self._is_bubbles:
            return np.full(len(self.points), marker.number("size", 8, 0))
        sizes = np.nan_to_num(as_numbers(marker.each("size", 0, len(self.points)))).clip(0)
        sizes *= 2 / (marker.number("sizeref", 1, 0) or 1)
        sizes = np.sqrt(sizes) if marker.choice("sizemode", "diameter", "area") == "area" else sizes
        return np.where(sizes > 0, np.maximum(sizes, marker.number("sizemin", 0, 0)), 0) / 4

    def _symbols(self) -> list[str]:
        names: list[str] = self.spec.each("marker.symbol", "circle", len(self.points)).astype(str).tolist()
        if not set(names) <= _ACROSS.keys():
            self.spec.refuse("marker.symbol", "among " + ", ".join(_ACROSS))
        return names

    def _marker_colors(self, opacity: float = 1) -> Floats:
        own = self.opacity * self.spec.number("marker.opacity", 0.7 if self._is_bubbles else 1, 0, 1)
        return self._colors("marker", self._plain_color("marker")) * (1, 1, 1, own * opacity)

    def _outline_colors(self) -> Floats:
        """(n, 4): clear where there is none."""
        if not self.spec.number("marker.line.width", float(self._is_bubbles), 0):
            return np.zeros((len(self.points), 4))
        is_plain = isinstance(self.spec.get("marker.line.color", ""), str)
        usual = "white" if self._is_bubbles else "#444"
        return self._colors(
            "marker.line", self.spec.color("marker.line.color", usual) if is_plain else np.zeros(4)
        )

    def _markers(self, world: Floats, scale: float = 1, opacity: float = 1) -> Iterator[Points]:
        sizes, names, outlines = self._sizes() * scale, self._symbols(), self._outline_colors()
        colors = self._marker_colors(opacity)
        shown = np.flatnonzero(self._is_known & (sizes > 0))
        styles = np.column_stack([to_bytes(outlines)[:, ::-1], np.unique(names, return_inverse=True)[1]])
        for _, own in groups_of(np.unique(styles[shown], axis=0, return_inverse=True)[1].ravel()):
            rows = shown[own]
            symbol, ink = names[rows[0]], outlines[rows[0]]
            across = sizes[rows] * _ACROSS[symbol]
            yield Points(
                world[rows],
                colors[rows],
                self.name,
                size=across if self._is_bubbles else float(across[0]),
                symbol=symbol,
                outline=Pen(tuple(ink.tolist()), HAIR) if ink[3] else None,
            )

    def _dashes(self, width: float) -> list[float]:
        return [length * max(width, 1) for length in _DASHES[self.spec.choice("line.dash", *_DASHES)]]

    def _lines(self, world: Floats) -> Iterator[Lines]:
        width = self.spec.number("line.width", 2, 0) / PIXEL_RATIO
        rows = np.flatnonzero(self._is_known) if self.spec.flag("connectgaps") else np.arange(len(world))
        if not width or len(rows) < 2:
            return
        coloring: dict[str, Any] = {"colors": self._plain_color("line") * (1, 1, 1, self.opacity)}
        if axis := self._color_axes.get("line"):
            coloring = {"scalars": self._values("line")[rows], "cmap": axis.scale(self.opacity)}
        elif self.spec.is_array("line.color"):
            coloring = {"vertex_colors": self._colors("line", None)[rows] * (1, 1, 1, self.opacity)}
        points = np.ma.masked_invalid(world[rows])
        yield Lines(points, name=self.name, width=width, dashes=self._dashes(width), **coloring)

    def _surface(self, world: Floats, axis: int, box: SceneBox) -> Iterator[Mesh]:
        if len(faces := delaunay(world * box.scales / box.factors, axis, self.spec.path)):
            color = self.spec.color("surfacecolor", self._plain_color("line")) * (1, 1, 1, self.opacity)
            yield Mesh(world, faces, color, self.name, material=Material(emission=1))

    def _has_errors(self, axis: int) -> bool:
        spec = self.spec[f"error_{'xyz'[axis]}"]
        return spec.flag("visible", spec.has("array") or spec.has("value") or spec.get("type") == "sqrt")

    def _error_bars(self, axis: int) -> tuple[Spec, int, Floats]:
        """With (n, 2, 3) ends, in linear coordinates."""
        spec, scale = self.spec[f"error_{'xyz'[axis]}"], self.context.axes[axis]
        values = 10 ** self.points[:, axis] if scale.type == "log" else self.points[:, axis]
        kind = spec.choice(
            "type", "data" if spec.has("array") else "percent", "data", "percent", "constant", "sqrt"
        )
        key = "array" if kind == "data" else "value"
        is_even = spec.flag("symmetric", not spec.has(f"{key}minus"))
        below_above = key if is_even else f"{key}minus", key
        errors = as_numbers(
            np.array([spec.each(name, None if kind == "data" else 10, len(values)) for name in below_above])
        )
        if kind == "sqrt":
            errors[:] = np.sqrt(np.abs(values))
        elif kind != "data":
            errors = np.abs(errors * values / 100 if kind == "percent" else errors)
        positions = values + np.nan_to_num(errors) * [[-1], [1]]
        ends = self.points[:, None].repeat(2, axis=1)
        if scale.type == "log":  # A bar that passes zero runs down to the lowest point.
            positions = np.log10(np.where(positions > 0, positions, np.fmin.reduce(values, initial=np.inf)))
        ends[..., axis] = positions.T
        return spec, axis, ends[self._is_known & (positions[0] != positions[1])]

    def _drawn_bars(self, spec: Spec, axis: int, ends: Floats, box: SceneBox) -> Iterator[Lines]:
        is_styled = any(map(spec.has, ("color", "thickness", "width")))
        if axis < 2 and self._has_errors(2) and spec.flag("copy_zstyle", not is_styled):
            spec = self.spec["error_z"]
        if not spec.number("thickness", 2, 0) or not len(ends):
            return
        segments, tips = [ends], ends.reshape(-1, 3)
        if cap := spec.number("width", 0, 0):
            reach = _CAP * cap * pixel_sizes(box.camera, tips)
            for way in np.delete(np.eye(3), axis, axis=0):
                segments.append(tips[:, None] + reach[:, None, None] * np.array([-way, way]))
        color = spec.color("color", self._plain_color("line")) * (1, 1, 1, self.opacity)
        yield Lines(np.concatenate(segments), color, self.name, width=HAIR)

    def _labels(self, world: Floats, box: SceneBox) -> Iterator[Label]:
        spec, count = self.spec, len(world)
        font = spec["textfont"]
        keys = (key for key in ("size", "color", "family", "weight", "style") if not font.is_array(key))
        usual = text_style_of(font.only(*keys), self.context.text_style)
        if usual.font != self.context.text_style.font or font.is_array("family"):
            left_out(f"{font.path}.family")
        sizes = np.nan_to_num(as_numbers(font.each("size", usual.size, count)))
        colors = (
            listed_colors(font, "color", count)
            if font.is_array("color")
            else np.tile(np.asarray(usual.color), (count, 1))
        )
        gaps = self._sizes() * _ACROSS["circle"] / 2 * ("markers" in self._modes) + 1
        sides, texts = spec.each("textposition", "top center", count), self._texts()
        for row in np.flatnonzero((np.abs(world) <= box.bounds[1] * (1 + 1e-9)).all(axis=1) & (sizes > 0)):
            where, color = str(sides[row]), colors[row] * (1, 1, 1, self.opacity)
            way = ("right" in where) - ("left" in where), ("top" in where) - ("bottom" in where)
            if texts[row] and color[3]:
                offset = (np.array(way) * gaps[row] / (np.hypot(*way) or 1)).tolist()
                text = text_of(texts[row])
                yield Label(world[row], text, color, self.name, size=sizes[row], offset=offset, hide=True)

    def _texts(self) -> list[str]:
        spec, count = self.spec, len(self.points)
        texts, templates = spec.each("text", "", count), spec.each("texttemplate", "", count)
        columns: dict[str, Any] = {}

        def filled(match: re.Match[str], row: int) -> str:
            key, column, kind, pattern = match.groups()
            if key not in columns:
                columns[key] = spec.array(key) if spec.is_array(key) else spec.each(key, None, count)
            try:
                value = columns[key][row] if column is None else columns[key][row][int(column)]
            except (LookupError, TypeError):
                return match[0]
            if kind == "|" and not np.isnan(time := milliseconds_of(value)):
                return formats.date(time_at(time), pattern)
            is_number = kind == ":" and not np.isnan(as_float(value))
            return (formats.formatted(as_float(value), pattern) if is_number else "") or name_of(value) or ""

        return [
            _FIELD.sub(partial(filled, row=row), str(template)) if template else name_of(text) or ""
            for row, (text, template) in enumerate(zip(texts, templates, strict=True))
        ]

    def swatch(self, is_constant: bool) -> Block:
        blocks, fade = [Block([], SWATCH)], (1, 1, 1, self.opacity)
        if "lines" in self._modes and len(self.points) and (width := self.spec.number("line.width", 2, 0)):
            width = 5 if is_constant else min(width, 10)
            color = self._colors("line", self._plain_color("line"))[0]
            line = [(SWATCH[0, 0] + width / 2, 0), (SWATCH[1, 0] - width / 2, 0)]
            blocks.append(stroked([line], Pen(tuple(color * fade), width, self._dashes(width)), "legend"))
        if "markers" in self._modes and len(self.points):
            size = 12 if is_constant else np.clip(self._sizes().mean() * (1 + self._is_bubbles), 2, 16)
            symbol, ink = self._symbols()[0], self._outline_colors()[0]
            color = self._marker_colors()[:1]
            across, pen = np.array([size * (1.3 if "diamond" in symbol else 1)]), Pen(tuple(ink), HAIR)
            outline = pen if ink[3] and not symbol.endswith("-open") else None
            dot = symbols(np.zeros((1, 2)), color, across, symbol, outline, "legend")
            blocks.append(Block([dot], SWATCH))
        return Block.of(blocks)
