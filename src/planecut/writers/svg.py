"""Drawings as SVG 1.1."""

import re
import zlib
from collections import Counter
from itertools import groupby

from planecut.base.arrays import Bytes, Floats, runs_of
from planecut.base.colors import as_color, to_bytes
from planecut.display_list.backend import Backend
from planecut.display_list.items import DisplayList, Fills, Markers, Polygons, Strokes, Text
from planecut.display_list.lettering import is_right_to_left
from planecut.display_list.page import PageSize
from planecut.display_list.seams import UNDERCOAT_WIDTH, MergedFills, merge_fills
from planecut.writers.notation import HAIRLINE, Chunks, Notation, number, printable

_NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)
# Some viewers take sans-serif to mean Arial, and draw no text at all where that is missing.
_FONTS = "Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif"
_MOST_BATCHES = 64  # A reference costs as much as a small patch, and few neighbours share one of so many.
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


def encode(drawing: DisplayList, page: PageSize, threads: int | None) -> list[bytes]:
    return [
        chunk.encode() if isinstance(chunk, str) else chunk
        for chunk in _SvgWriter(drawing, threads).document(page)
    ]


class _SvgWriter(Backend[Chunks]):
    def __init__(self, drawing: DisplayList, threads: int | None) -> None:
        self._drawing = drawing
        self._notation = Notation(drawing, relative=True, threads=threads)
        self._uses: Counter[str] = Counter()

    def document(self, page: PageSize) -> Chunks:
        width, height = map(number, self._drawing.size)
        unit = page.unit.removesuffix("px")
        yield (
            f'<svg {_NAMESPACES} width="{number(page.width)}{unit}" height="{number(page.height)}{unit}"'
            f' viewBox="0 0 {width} {height}">\n'
        )
        if self._drawing.background is not None:
            yield f'<rect width="{width}" height="{height}"{_paint("fill", self._drawing.background)}/>\n'
        # Fills make a group for each of their parts.
        drawn = (
            (self.draw(item), None if isinstance(item, Fills) else item.name) for item in self._drawing.items
        )
        for name, run in groupby(drawn, lambda pair: pair[1]):
            yield "" if name is None else self._group(name, layer=True)
            for chunks, _ in run:
                yield from chunks
            yield "" if name is None else "</g>\n"
        yield "</svg>\n"

    def _unique(self, name: str) -> str:
        """An XML id. No name keeps a dot, so the numbered ones cannot collide with any other."""
        plain = re.sub(r"^(?![A-Za-z_])|[^\w-]", "_", name, flags=re.ASCII)
        self._uses[plain] += 1
        return plain if self._uses[plain] == 1 else f"{plain}.{self._uses[plain]}"

    def _group(self, name: str, *, layer: bool = False) -> str:
        key = self._unique(name)
        mode = ' inkscape:groupmode="layer"' if layer else ""
        label = f' inkscape:label="{_escaped(name)}"' if layer or key != name else ""
        return f'<g id="{key}"{mode}{label}>\n'

    def solid_fills(self, fills: Fills) -> Chunks:
        if not len(fills.rings):
            return
        merged = merge_fills(fills, self._notation.pixel, self._notation.threads)
        outline = self._notation.rings(merged.outline)
        if not merged.has_seams:
            yield self._group(fills.names[merged.parts[0]])
            yield f'<path{_paint("fill", merged.colors[0] / 255)} d="'
            yield from (outline, '"/>\n</g>\n')
            return

        patches = self._notation.patches(merged)
        # Ids follow the content, so that several pictures can stand in one web page.
        key = self._unique(f"p{zlib.crc32(b''.join([merged.colors.tobytes(), *patches])):x}")
        yield from (f'<clipPath id="{key}.outline"><path d="', outline, '"/></clipPath>\n')
        opacity = "" if merged.opacity in (1, None) else f' opacity="{number(merged.opacity)}"'
        if merged.opacity is None:
            width, height = map(number, self._drawing.size)
            frame = f'x="0" y="0" width="{width}" height="{height}"'
            yield f'<mask id="{key}.alpha" maskUnits="userSpaceOnUse" {frame}>\n'
            yield from self._undercoated(f"{key}.a", merged, patches, merged.colors[:, [3, 3, 3]])
            yield "</mask>\n"
            opacity = f' mask="url(#{key}.alpha)"'
        yield f'<g clip-path="url(#{key}.outline)"{opacity}>\n'
        yield from self._undercoated(f"{key}.f", merged, patches, merged.colors[:, :3], fills.names)
        yield "</g>\n"

    def _undercoated(
        self, key: str, merged: MergedFills, patches: list[bytes], colors: Bytes, names: tuple[str, ...] = ()
    ) -> Chunks:
        """The patches twice: backwards through references that give their strokes width, then as they are."""
        size = -(-len(patches) // _MOST_BATCHES)
        parts = [(range(start, end, size), end) for start, end in runs_of(merged.parts)]
        yield f'<g stroke-width="{number(UNDERCOAT_WIDTH * self._notation.pixel)}" stroke-linejoin="bevel">\n'
        yield "".join(
            f'<use xlink:href="#{key}{first}"/>' for firsts, _ in parts[::-1] for first in firsts[::-1]
        )
        yield '\n</g>\n<g stroke-width="0">\n'
        spelled = [b"#%02x%02x%02x" % (red, green, blue) for red, green, blue in colors.tolist()]
        for firsts, end in parts:
            yield self._group(names[merged.parts[firsts[0]]]) if names else "<g>"
            for first in firsts:
                yield f'<g id="{key}{first}">'
                batch = slice(first, min(first + size, end))
                for color, patch in zip(spelled[batch], patches[batch], strict=True):
                    yield b'<path fill="%s" stroke="%s" d="%s"/>' % (color, color, patch)
                yield "</g>\n"
            yield "</g>\n"
        yield "</g>\n"

    def strokes(self, strokes: Strokes) -> Chunks:
        pen = strokes.pen
        dashes = f' stroke-dasharray="{" ".join(map(number, pen.dashes))}"' if pen.dashes else ""
        yield (
            f'<path fill="none"{_paint("stroke", as_color(pen.color))} stroke-width="{number(pen.width)}"'
            f'{dashes} stroke-linecap="round" stroke-linejoin="round" d="'
        )
        yield from (self._notation.lines(strokes.lines), '"/>\n')

    def markers(self, markers: Markers) -> Chunks:
        radius, spell = number(markers.diameter / 2), self._notation.number
        centres = markers.centres.tolist()
        for start, end in runs_of(*markers.colors.T):
            yield f"<g{_paint('fill', markers.colors[start])}>"
            yield "".join(
                f'<circle cx="{spell(x)}" cy="{spell(y)}" r="{radius}"/>' for x, y in centres[start:end]
            )
            yield "</g>\n"

    def polygons(self, polygons: Polygons) -> Chunks:
        yield f'<g stroke-width="{number(HAIRLINE * self._notation.pixel)}" stroke-linejoin="round">\n'
        rings, colors = self._notation.each_ring(polygons.rings), to_bytes(polygons.colors).tolist()
        for ring, (red, green, blue, alpha) in zip(rings, colors, strict=True):
            color = b"#%02x%02x%02x" % (red, green, blue)
            extra = b'stroke="%s"' % color if alpha == 255 else b'fill-opacity="%.4f"' % (alpha / 255)
            yield b'<path fill="%s" %s d="%s"/>\n' % (color, extra, ring) if ring else b""
        yield "</g>\n"

    def text(self, text: Text) -> Chunks:
        x, y = map(number, text.position)
        backwards = is_right_to_left(text.text)
        anchor = ("start", "middle", "end")[round(2 * (1 - text.anchor if backwards else text.anchor))]
        direction = ' direction="rtl"' if backwards else ""
        turn = f' transform="rotate({number(-text.angle)} {x} {y})"' if text.angle else ""
        yield (
            f'<text x="{x}" y="{y}" font-family="{_FONTS}" font-size="{number(text.size)}"'
            f' text-anchor="{anchor}"{direction}{turn}{_paint("fill", as_color(text.color))}'
            f' xml:space="preserve">{_escaped(text.text)}</text>\n'
        )


def _escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def _paint(attribute: str, rgba: Floats) -> str:
    opacity = "" if rgba[3] == 1 else f' {attribute}-opacity="{number(rgba[3])}"'
    return f' {attribute}="#{to_bytes(rgba[:3]).tobytes().hex()}"{opacity}'
