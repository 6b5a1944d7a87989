"""Drawings as DXF, at their size on paper, with y up. Each name is a layer that carries its pen."""

import io
import re
from itertools import pairwise
from typing import Any

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import INK_COLOR, Color, as_color, to_bytes
from planecut.base.units import POINTS_PER
from planecut.display_list.items import DisplayList, Fills, Markers, Pen, Polygons, Strokes, Text
from planecut.display_list.lettering import CAP_HEIGHT
from planecut.display_list.page import Page
from planecut.display_list.seams import coat_of
from planecut.errors import import_extra
from planecut.geometry.paths import Paths
from planecut.writers.notation import printable

_VERSION = "R2010"  # Its text is UTF-8.
_UNIT_CODES = {"in": 1, "mm": 4, "cm": 5}
_LONGEST_NAME = 240  # Leaves room for a number within the format's 255.
_DECIMALS = 6


def encode(drawing: DisplayList, page: Page, threads: int | None) -> bytes:
    writer = _Writer(drawing, page, threads)
    for item in drawing.items:
        if isinstance(item, Fills):
            writer.fills(item)
        elif isinstance(item, Strokes):
            writer.strokes(item)
        elif isinstance(item, Markers):
            writer.markers(item)
        elif isinstance(item, Polygons):
            writer.polygons(item)
        else:
            writer.text(item)
    return writer.file()


class _Writer:
    def __init__(self, drawing: DisplayList, page: Page, threads: int | None) -> None:
        self._ezdxf = import_extra("ezdxf", extra="dxf", purpose="writing DXF")
        unit = page.unit if page.unit in _UNIT_CODES else "mm"
        self._document = self._ezdxf.new(_VERSION, units=_UNIT_CODES[unit])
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
        self._page = np.array([(0, 0), sides])
        self._boxes: list[Floats] = []
        self._space.reset_limits((0, 0), tuple(sides))
        self._document.set_modelspace_vport(sides[1] * 1.1, tuple(sides / 2))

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
        if strokes.pen.dashes:  # Dashes run on past the vertices.
            attributes["flags"] = self._ezdxf.const.LWPOLYLINE_PLINEGEN
        for line, closed in zip(self._placed(strokes.lines), strokes.lines.are_loops().tolist(), strict=True):
            polyline = self._space.add_lwpolyline([], dxfattribs=attributes)
            # Set at once: appending takes time in the square of the length.
            polyline.lwpoints.set(np.pad(line[:-1] if closed else line, ((0, 0), (0, 3))))
            polyline.closed = closed

    def fills(self, fills: Fills) -> None:
        if not len(fills.rings):
            return
        coat = coat_of(fills, self._pixel, self._threads)
        rings = self._placed(coat.rings)
        for patch, (start, end) in enumerate(pairwise(coat.starts.tolist())):
            chosen = [rings[ring] for ring in coat.order[start:end]]
            self._solid(chosen, coat.colors[patch] / 255, fills.names[coat.parts[patch]])

    def polygons(self, polygons: Polygons) -> None:
        for ring, color in zip(self._placed(polygons.rings), polygons.colors, strict=True):
            self._solid([ring], color, polygons.name)

    def markers(self, markers: Markers) -> None:
        centres = self._on_page(markers.centres, markers.diameter / 2)
        for centre, color in zip(centres.tolist(), markers.colors, strict=True):
            attributes = self._attributes(markers.name, _color(color))
            self._space.add_circle(centre, markers.diameter / 2 * self._scale, dxfattribs=attributes)

    def text(self, text: Text) -> None:
        attributes = self._attributes(text.name, _color(text.color))
        height = text.size * CAP_HEIGHT * self._scale
        entity = self._space.add_text(
            _literal(text.text), height=height, rotation=text.angle, dxfattribs=attributes
        )
        alignment = self._ezdxf.enums.TextEntityAlignment[("LEFT", "CENTER", "RIGHT")[round(2 * text.anchor)]]
        entity.set_placement(self._on_page(np.array(text.position)).tolist(), align=alignment)
        # The reader chooses the font, so the box allows a full em for each letter.
        along = np.array([np.cos(np.radians(text.angle)), np.sin(np.radians(text.angle))])
        ends = np.outer([-text.anchor, 1 - text.anchor], along) * len(text.text)
        corners = np.concatenate([ends + rise * along[::-1] * (-1, 1) for rise in (-0.3, 1)])
        start = self._on_page(np.array(text.position))
        self._boxes.append((start + corners * text.size * self._scale).clip(*self._page))

    def _solid(self, rings: list[Floats], color: Floats, name: str) -> None:
        if rings:
            hatch = self._space.add_hatch(dxfattribs={"layer": self._attributes(name, {})["layer"]})
            hatch.set_solid_fill(style=0, rgb=tuple(to_bytes(color[:3]).tolist()))
            if color[3] < 1:
                hatch.transparency = 1 - float(color[3])
            for ring in rings:
                hatch.paths.add_polyline_path(ring.tolist())

    def _on_page(self, points: Floats, radius: float = 0) -> Floats:
        """The points in the file's coordinates. Its extents grow to hold them."""
        placed: Floats = (points * (self._scale, -self._scale) + self._origin).round(_DECIMALS)
        if len(rows := placed.reshape(-1, 2)):
            reach = radius * self._scale
            self._boxes.append(np.array([rows.min(axis=0) - reach, rows.max(axis=0) + reach]))
        return placed

    def _placed(self, paths: Paths) -> list[Floats]:
        return Paths(self._on_page(paths.points), paths.offsets).tolist()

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
