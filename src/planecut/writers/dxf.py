"""Drawings as DXF, at their size on paper, with y up. Each name is a layer that carries its pen."""

import io
import math
import re
from collections.abc import Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import INK_COLOR, Color, as_color, to_bytes
from planecut.base.units import POINTS_PER
from planecut.display_list.backend import Backend
from planecut.display_list.curves import Arc, Bezier, Curves, Polyline, Segment, Shapes, flattened
from planecut.display_list.items import (
    DisplayList,
    Fills,
    Markers,
    Measure,
    Pen,
    Polygons,
    Strokes,
    Text,
    axes_of,
)
from planecut.display_list.lettering import CAP_HEIGHT, baseline_of
from planecut.display_list.page import PageSize
from planecut.display_list.paints import Paint, SolidPaint
from planecut.display_list.seams import merge_fills
from planecut.errors import import_extra
from planecut.geometry.paths import Paths
from planecut.writers.notation import printable

_VERSION = "R2010"  # Its text is UTF-8.
_UNIT_CODES = {None: 0, "in": 1, "ft": 2, "mm": 4, "cm": 5, "m": 6, "km": 7, "um": 13, "dm": 14}
_LONGEST_NAME = 240  # Leaves room for a number within the format's 255.
_DECIMALS, _DIGITS = 6, 10  # On paper, and of a model at any size.
_THINNEST_ELLIPSE = 1e-6  # The format allows no smaller ratio.

Outline = Floats | Sequence[Segment]
"""One path in the file's coordinates, straight or curved."""


def encode(drawing: DisplayList, page: PageSize, threads: int | None) -> bytes:
    writer = _DxfWriter(drawing, page, threads)
    items, place = drawing.items, 0
    while place < len(items):
        match items[place : place + 3]:
            case [Strokes() as lines, Polygons() as arrows, Text(measure=Measure() as measure) as figure]:
                writer.dimension([lines, arrows], figure, measure)
                place += 3
            case [Strokes() as lines, Text(measure=Measure(is_ordinate=True) as measure) as figure, *_]:
                writer.dimension([lines], figure, measure)
                place += 2
            case _:
                writer.draw(items[place])
                place += 1
    return writer.file()


class _DxfWriter(Backend[None]):
    def __init__(self, drawing: DisplayList, page: PageSize, threads: int | None) -> None:
        self._ezdxf = import_extra("ezdxf", extra="dxf", purpose="writing DXF")
        unit = page.unit if page.unit in _UNIT_CODES else "mm"
        self._document = self._ezdxf.new(_VERSION, units=_UNIT_CODES[page.model.unit if page.model else unit])
        self._document.header["$LWDISPLAY"] = 1
        self._document.styles.get("Standard").dxf.font = "arial.ttf"
        self._space = self._document.modelspace()
        self._layers: dict[str, tuple[str, dict[str, Any]]] = {}
        self._line_types: dict[tuple[float, ...], str] = {(): "Continuous"}
        self._threads = threads

        sides, size = np.array(page.in_points) / POINTS_PER[unit], np.array(drawing.size)
        self._scale = float((sides / size).min())
        self._origin = (sides + self._scale * size * (-1, 1)) / 2
        self._millimetres = self._scale * POINTS_PER[unit] / POINTS_PER["mm"]
        self._pixel = drawing.pixel
        self._page, self._decimals = np.array([(0, 0), sides]), _DECIMALS
        if page.model:
            self._scale, self._origin = page.model.scale, np.array(page.model.origin)
            self._page = self._origin + self._scale * size * np.array([(0, -1), (1, 0)])
            self._decimals = _DIGITS - math.ceil(math.log10(self._scale * size.max()))
        self._boxes: list[Floats] = []
        self._space.reset_limits(*map(tuple, self._page.tolist()))
        self._document.set_modelspace_vport(np.ptp(self._page[:, 1]) * 1.1, tuple(self._page.mean(axis=0)))

    def file(self) -> bytes:
        reached = np.concatenate(self._boxes or [self._page])
        low, high = ((*corner.tolist(), 0) for corner in (reached.min(axis=0), reached.max(axis=0)))
        self._space.reset_extents(low, high)
        # ezdxf copies a layout's extents and limits to the header only if no corner is at the origin.
        header = self._document.header
        header["$EXTMIN"], header["$EXTMAX"] = low, high
        header["$LIMMIN"], header["$LIMMAX"] = map(tuple, self._page.tolist())
        text = io.StringIO()
        self._document.write(text)
        return text.getvalue().encode()

    def strokes(self, strokes: Strokes) -> None:
        attributes = self._attributes(strokes.name, self._pen(strokes.pen))
        for line, closed in zip(self._placed(strokes.lines), strokes.lines.are_loops().tolist(), strict=True):
            if isinstance(line, np.ndarray):
                self._polyline(line, closed, attributes, strokes.pen)
                continue
            for segment in line:
                if isinstance(segment, Polyline):
                    self._polyline(segment.points, closed and len(line) == 1, attributes, strokes.pen)
                elif isinstance(segment, Bezier):
                    points = segment.points.tolist()
                    self._space.add_open_spline(points, knots=_knots(segment), dxfattribs=attributes)
                else:
                    self._arc(segment, attributes)

    def _polyline(self, points: Floats, closed: bool, attributes: dict[str, Any], pen: Pen) -> None:
        if pen.dashes:  # They run on past the vertices.
            attributes = attributes | {"flags": self._ezdxf.const.LWPOLYLINE_PLINEGEN}
        polyline = self._space.add_lwpolyline([], dxfattribs=attributes)
        # Set at once: appending takes time in the square of the length.
        polyline.lwpoints.set(np.pad(points[:-1] if closed else points, ((0, 0), (0, 3))))
        polyline.closed = closed

    def _arc(self, arc: Arc, attributes: dict[str, Any]) -> None:
        if arc.ratio < 1:
            span = map(math.radians, _span(arc))
            self._space.add_ellipse(arc.centre, _major_axis(arc), arc.ratio, *span, dxfattribs=attributes)
        elif abs(arc.sweep) == 360:
            self._space.add_circle(arc.centre, arc.radius, dxfattribs=attributes)
        else:
            self._space.add_arc(arc.centre, arc.radius, *_span(arc), dxfattribs=attributes)

    def solid_fills(self, fills: Fills) -> None:
        merged = merge_fills(fills, self._pixel, self._threads)
        rings = self._placed(merged.rings)
        for patch, (start, end) in enumerate(pairwise(merged.starts.tolist())):
            chosen = [rings[ring] for ring in merged.order[start:end]]
            self._hatch(chosen, merged.colors[patch] / 255, fills.names[merged.parts[patch]])

    def level_fills(self, fills: Fills, paint: Paint) -> None:
        """A hatch has one colour, so smooth colour becomes its mean."""
        self.draw(fills._replace(paint=SolidPaint(paint.colors)))

    image_fills = blended_fills = level_fills

    def gradient_fills(self, fills: Fills, paint: Paint, rest: Fills) -> None:
        self.level_fills(fills, paint)

    def polygons(self, polygons: Polygons) -> None:
        for ring, color in zip(self._placed(polygons.rings), polygons.colors, strict=True):
            self._hatch([ring], color, polygons.name)

    def markers(self, markers: Markers) -> None:
        centres = self._on_page(markers.centres, markers.diameter / 2)
        for centre, color in zip(centres.tolist(), markers.colors, strict=True):
            attributes = self._attributes(markers.name, _color(color))
            self._space.add_circle(centre, markers.diameter / 2 * self._scale, dxfattribs=attributes)

    def text(self, text: Text) -> None:
        attributes = self._attributes(text.name, _color(text.color))
        height = text.size * CAP_HEIGHT * self._scale
        if text.font is not None:
            from planecut.display_list.fonts import font_named

            font = font_named(text.font)
            height = text.size * font.cap_height * self._scale
            style = re.sub(r"[^\w-]", "_", font.postscript_name)
            if style not in self._document.styles:
                entry = self._document.styles.add(style, font=printable(font.path.name))
                entry.set_extended_font_data(
                    printable(font.family), italic=font.is_italic, bold=font.weight > 500
                )
            attributes = attributes | {"style": style}
        entity = self._space.add_text(
            _literal(text.text), height=height, rotation=text.angle, dxfattribs=attributes
        )
        alignment = self._ezdxf.enums.TextEntityAlignment[("LEFT", "CENTER", "RIGHT")[round(2 * text.anchor)]]
        start = self._on_page(np.array(text.position))
        entity.set_placement(start.tolist(), align=alignment)
        # The reader chooses the font, so the box allows a full em for each letter.
        corners = np.array(
            list(product(np.array([-text.anchor, 1 - text.anchor]) * len(text.text), (-0.3, 1)))
        )
        self._boxes.append(
            (start + corners @ axes_of(text) * text.size * (self._scale, -self._scale)).clip(*self._page)
        )

    def dimension(self, marks: list[Strokes | Polygons], figure: Text, measure: Measure) -> None:
        """Its block has it as it is drawn, and its points and style let a CAD program draw it again."""
        space, block = self._space, self._document.blocks.new_anonymous_block("D")
        self._space = block
        for item in (*marks, figure):
            self.draw(item)
        self._space = space
        first, second, *rest = points = self._moved(measure.points)
        (along, up), height = axes_of(figure) * (1, -1), figure.size * CAP_HEIGHT * self._scale
        middle = self._on_page(baseline_of(figure).mean(axis=0)) + height / 2 * up
        names = ("defpoint2", "defpoint3", "defpoint") if rest else ("defpoint4", "defpoint")
        kind = 0 if rest else 3 + measure.is_radius
        if measure.is_ordinate:  # Its figure stands across what it measures, and 64 says that this is x.
            names = ("defpoint", "defpoint2", "defpoint3")
            kind, along = 6 | 64 * bool(figure.angle), along[::-1]
        text, digits = _dimension_text(
            figure.text, "" if rest else "\u00d8R"[measure.is_radius], measure.value
        )
        attributes = dict(zip(names, map(tuple, points.tolist()), strict=True)) | {
            "layer": self._attributes(figure.name, {})["layer"],
            "geometry": block.name,
            "dimstyle": "Standard",
            "dimtype": kind | 32 | 128,  # With a block of its own, and its text placed.
            "text": text,
            "text_midpoint": tuple(middle.tolist()),
        }
        entity = space.new_entity("DIMENSION", attributes | ({"angle": figure.angle} if kind == 0 else {}))
        length = abs((second - first) @ along) if rest else math.dist(first, second)
        override = entity.override()
        override.update({"dimlfac": measure.value / length, "dimtxt": height, "dimasz": height})
        override.update({"dimdec": min(digits, 8), "dimtad": 1, "dimzin": 8, "dimdsep": ord(".")})
        override.commit()

    def _hatch(self, rings: list[Outline], color: Floats, name: str) -> None:
        if rings:
            hatch = self._space.add_hatch(dxfattribs={"layer": self._attributes(name, {})["layer"]})
            hatch.set_solid_fill(style=0, rgb=tuple(to_bytes(color[:3]).tolist()))
            if color[3] < 1:
                hatch.transparency = 1 - float(color[3])
            for ring in rings:
                if isinstance(ring, np.ndarray):
                    hatch.paths.add_polyline_path(ring.tolist())
                else:
                    _add_edges(hatch.paths.add_edge_path(), ring)

    def _moved(self, points: Floats) -> Floats:
        """The points in the file's coordinates."""
        return np.asarray(points * (self._scale, -self._scale) + self._origin)

    def _on_page(self, points: Floats, radius: float = 0) -> Floats:
        """The same, rounded. The file's extents grow to hold them."""
        placed: Floats = self._moved(points).round(self._decimals)
        if len(rows := placed.reshape(-1, 2)):
            reach = radius * self._scale
            self._boxes.append(np.array([rows.min(axis=0) - reach, rows.max(axis=0) + reach]))
        return placed

    def _placed(self, shapes: Shapes) -> Sequence[Outline]:
        flat = flattened(shapes, 0.01 * self._pixel)
        points = self._on_page(flat.points)
        if isinstance(shapes, Curves):
            return [[self._placed_segment(segment) for segment in path] for path in shapes.paths]
        return Paths(points, flat.offsets).tolist()

    def _placed_segment(self, segment: Segment) -> Segment:
        """An arc's angles stay as they are: they are those on the page, which the file's axes share."""
        if isinstance(segment, Arc) and (segment.ratio < _THINNEST_ELLIPSE or not segment.sweep):
            segment = segment.to_bezier(0.01 * self._pixel)
        if isinstance(segment, Arc):
            centre = tuple(self._moved(np.array(segment.centre)).tolist())
            return segment._replace(centre=centre, radius=segment.radius * self._scale)
        return segment._replace(points=self._moved(segment.points))

    def _pen(self, pen: Pen) -> dict[str, Any]:
        wanted = 100 * pen.width * self._millimetres
        weight = min(self._ezdxf.const.VALID_DXF_LINEWEIGHTS, key=lambda valid: abs(valid - wanted))
        return _color(pen.color) | {"lineweight": weight, "linetype": self._line_type(tuple(pen.dashes))}

    def _line_type(self, dashes: tuple[float, ...]) -> str:
        if dashes not in self._line_types:
            name = _unused("DASHED" if len(dashes) <= 2 else "DASHDOT", self._document.linetypes)
            lengths = [dash * self._scale for dash in dashes * (1 + len(dashes) % 2)]
            signed = [-length if place % 2 else length for place, length in enumerate(lengths)]
            self._document.linetypes.add(name, [sum(lengths), *signed])
            self._line_types[dashes] = name
        return self._line_types[dashes]

    def _attributes(self, name: str, style: dict[str, Any]) -> dict[str, Any]:
        """An entity's layer, and what of its style differs from that of the layer's first entity."""
        if name not in self._layers:
            plain = re.sub(r'[<>/\\":;?*|=`,^]', "_", printable(name)).strip()[:_LONGEST_NAME]
            layer = _unused(plain or "_", self._document.layers)
            self._document.layers.add(layer, **style)
            self._layers[name] = layer, style
        layer, usual = self._layers[name]
        return {"layer": layer} | {key: value for key, value in style.items() if usual.get(key) != value}


def _add_edges(edges: Any, ring: Sequence[Segment]) -> None:
    """A hatch's boundary, closed by a line if it is open."""
    for segment in ring:
        if isinstance(segment, Polyline):
            for start, end in pairwise(segment.points.tolist()):
                edges.add_line(start, end)
        elif isinstance(segment, Bezier):
            edges.add_spline(control_points=segment.points.tolist(), knot_values=_knots(segment))
        elif segment.ratio == 1:
            edges.add_arc(segment.centre, segment.radius, *_span(segment), ccw=segment.sweep > 0)
        else:
            edge = edges.add_ellipse(
                segment.centre, _major_axis(segment), segment.ratio, ccw=segment.sweep > 0
            )
            if abs(segment.sweep) < 360:
                edge.start_param, edge.end_param = map(math.radians, _span(segment))
    edges.close_gaps(10.0**-_DECIMALS)


def _span(arc: Arc) -> tuple[float, float]:
    """The format's arcs all run counter-clockwise. A circle's angles count from the x axis."""
    if abs(arc.sweep) == 360:
        return 0, 360
    first = arc.start + min(arc.sweep, 0) + (arc.angle if arc.ratio == 1 else 0)
    return first % 360, (first + abs(arc.sweep)) % 360


def _major_axis(arc: Arc) -> tuple[float, float]:
    return arc.radius * math.cos(math.radians(arc.angle)), arc.radius * math.sin(math.radians(arc.angle))


def _knots(bezier: Bezier) -> list[int]:
    """With each knot three times, a cubic B-spline is a chain of Bézier curves."""
    count = len(bezier.points) // 3
    return [0, *np.arange(count + 1).repeat(3).tolist(), count]


def _color(color: Color) -> dict[str, Any]:
    """Black is colour 7, which CAD programs show white on their dark screens and print black."""
    rgb = as_color(color)[:3]
    if tuple(rgb) == INK_COLOR[:3]:
        return {"color": 7}
    return {"true_color": int.from_bytes(to_bytes(rgb).tobytes())}


def _unused(name: str, table: Any) -> str:
    """A name that the table lacks. Letter case does not tell names apart."""
    candidate, count = name, 1
    while candidate in table:
        count += 1
        candidate = f"{name}-{count}"
    return candidate


def _literal(text: str) -> str:
    """The text with the format's own codes defused: %%d, ^I and \\U+0041 would turn into something else."""
    plain = re.sub(r"%{2,}", lambda signs: "%%%" * len(signs[0]), printable(text)).replace("^", "^ ")
    return re.sub(r"\\(?=[UuMm]\+)", r"\\U+005C", plain)


def _dimension_text(text: str, sign: str, value: float) -> tuple[str, int]:
    """With `<>` for the measurement and its sign, which keeps that live; and its decimals."""
    figures = [
        found
        for found in re.finditer(sign + r"(\d+\.?(\d*))", text)
        if abs(float(found[1]) - value) <= 0.501 * 10.0 ** -len(found[2])
        and math.isclose(float(found[1]), value, rel_tol=0.01)
    ]
    if not figures:
        return _literal_mtext(text), 4
    found = min(figures, key=lambda found: abs(float(found[1]) - value))
    return "<>".join(map(_literal_mtext, (text[: found.start()], text[found.end() :]))), len(found[2])


def _literal_mtext(text: str) -> str:
    """The same as `_literal` where braces and backslashes count too. An empty group breaks up a code."""
    plain = re.sub(r"[\\{}]", r"\\\g<0>", printable(text)).replace("^", "^ ")
    return re.sub(r"<(?=>)|\[(?=\])|%(?=[%<]|$)|\\(?=[UuMm]\+)", r"\g<0>{}", plain)
