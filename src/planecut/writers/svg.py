"""Drawings as SVG 1.1."""

import binascii
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from planecut.base.arrays import Bytes, Floats, Indices, runs_of
from planecut.base.colors import as_color, colors_for, to_bytes
from planecut.display_list.backend import Backend, check_items
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills, Markers, Polygons, Strokes, Text
from planecut.display_list.lettering import baseline_of, is_right_to_left
from planecut.display_list.page import PageSize
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint, LevelSets, lowest
from planecut.display_list.seams import UNDERCOAT_WIDTH, MergedFills
from planecut.writers.notation import HAIRLINE, Chunks, Notation, encoded, number, printable, spelled
from planecut.writers.svg_gradients import SvgGradients
from planecut.writers.svg_groups import SvgGroup, SvgPiece, groups_of_parts
from planecut.writers.svg_parts import SvgPart, parts_of, reach_of

if TYPE_CHECKING:
    from planecut.writers.images import Encoded, ImageEncoder, ImagePatches
    from planecut.writers.svg_fonts import SvgFonts

_NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)
_MOST_BATCHES = 64  # A reference costs as much as a small patch, and few neighbours share one of so many.
# Browsers clip each shape of a group on its own, which roughens an edge that many cross, unless it has this.
_AS_ONE = ' opacity=".999"'
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


def encode(drawing: DisplayList, page: PageSize, threads: int | None) -> list[bytes]:
    return encoded(_SvgWriter(drawing, page, threads).document())


class _SvgWriter(Backend[Chunks]):
    NOTHING = ()

    def __init__(self, drawing: DisplayList, page: PageSize, threads: int | None) -> None:
        self._drawing, self._page = drawing, page
        self._notation = Notation(drawing, relative=True, threads=threads)
        self._uses: Counter[str] = Counter()
        self._is_cut = False  # Whether a group round the fills at hand gives their outline and opacity.
        self._clip = b""  # Of the part at hand, if it has neighbours. Its opacity is then given round it.
        self._tints: list[str | bytes] = []  # Painted on the fills at hand, before they get their opacity.
        self._ids: dict[SvgPiece, str] = {}
        self._lines: dict[SvgPiece, list[str | bytes]] = {}  # Referred to, but not yet written.
        self._definitions: list[str | bytes] = []
        self._gradients: dict[int, SvgGradients] = {}
        self._fonts: SvgFonts | None = None
        self._image_ids: dict[bytes, str] = {}

    @cached_property
    def _encoder(self) -> "ImageEncoder":
        from planecut.writers.images import ImageEncoder

        return ImageEncoder(self._drawing, self._page, self._notation)

    def document(self) -> Chunks:
        page, (width, height) = self._page, map(number, self._drawing.size)
        unit = page.unit.removesuffix("px")
        yield (
            f'<svg {_NAMESPACES} width="{number(page.width)}{unit}" height="{number(page.height)}{unit}"'
            f' viewBox="0 0 {width} {height}">\n'
        )
        if self._drawing.background is not None:
            yield f'<rect width="{width}" height="{height}"{_paint("fill", self._drawing.background)}/>\n'
        yield from self._groups()
        self._definitions += self._fonts.styles() if self._fonts else []
        # Outside every part, so that deleting one takes nothing from the others.
        yield from ("<defs>\n", *self._definitions, "</defs>\n") if self._definitions else ()
        yield "</svg>\n"

    def _groups(self) -> Chunks:
        check_items(self._drawing.items)
        groups = groups_of_parts(self._drawing, self._notation)
        for name, run in groupby(groups, lambda group: group[0].name):
            members = list(run)
            is_layer = not any(isinstance(piece.item, Fills) for piece in members[0])
            yield "" if name is None else self._group(name, layer=is_layer)
            for group in members:
                for piece in group:
                    yield from self._sparing(piece, self._piece(piece, group))
            yield "" if name is None else "</g>\n"

    def _piece(self, piece: SvgPiece, group: SvgGroup) -> Chunks:
        tints = "".join(map(self._use, piece.tints))
        if piece.part is not None:
            wide = (self._use(own, wider=1) for own in group if own.is_undercoated)
            if piece.part.clip and (under := "".join(wide)):  # For the seam between a line and its gap.
                yield from self._within(piece.part.clip, [under])
            yield from self._part(piece.part, tints)
        elif isinstance(piece.item, Fills):
            if piece.is_referenced and not tints:
                self._ids[piece] = self._key(piece.box.tobytes(), str(piece.place).encode()) + ".l"
                yield from (f'<g id="{self._ids[piece]}">', *self._layer(piece, ""), "</g>\n")
            else:
                yield from self._layer(piece, tints)
        elif tints:
            item = piece.item
            if isinstance(item, Strokes):
                under = f"<rect {_frame(piece.box)}{_paint('fill', as_color(as_color(item.pen.color)[:3]))}/>"
            else:
                under = self._dots(piece, None, 1, is_opaque=True)
            mask = self._mask(piece, self._use(piece, "#fff"))
            self._definitions += self._lines.pop(piece, [])
            yield f'<g mask="url(#{mask})">{under}{tints}</g>\n'
        elif piece.is_referenced and isinstance(piece.item, Strokes):
            self._use(piece)
            yield from self._lines.pop(piece)
        else:
            yield from self.draw(piece.item)

    def _layer(self, piece: SvgPiece, tints: str) -> Chunks:
        """Translucent fills. Those of several parts get a group each."""
        assert isinstance(piece.item, Fills)
        assert piece.rings is not None
        for alpha, parts in parts_of(piece.item.take(piece.rings), self._notation, {}, {}):
            yield "" if alpha is None else f'<g opacity="{number(alpha / 255)}">\n'
            for part in parts:
                yield self._group(part.name) if piece.name is None else ""
                yield from self._part(part, tints)
                yield "</g>\n" if piece.name is None else ""
            yield "" if alpha is None else "</g>\n"

    def _part(self, part: SvgPart, tints: str) -> Chunks:
        self._clip, self._tints = part.clip, [tints] if tints else []
        if tints and part.clip:
            self._tints = list(self._within(reach_of(part.fills, self._notation), [tints]))
        content = self.draw(part.fills)
        yield from self._within(part.reach, content) if part.reach else content
        self._clip, self._tints = b"", []

    def _sparing(self, piece: SvgPiece, content: Chunks) -> Chunks:
        """With gaps for the lines and dots of earlier groups that lie in front of it."""
        if not piece.spared:
            yield from content
            return
        gaps = "".join(self._use(own, "#000") for own in piece.spared)
        mask = self._mask(piece, f'<rect {_frame(piece.box)} fill="#fff"/>{gaps}')
        yield from (f'<g mask="url(#{mask})"><g id="{mask}.g">', *content, "</g></g>\n")
        if isinstance(piece.item, Fills):
            yield from self._closing_gaps(piece, f'<use xlink:href="#{mask}.g"/>')

    def _closing_gaps(self, piece: SvgPiece, fills: str) -> Chunks:
        """Fills the gaps that run right across a piece, once their lines are gone. It only ever darkens."""
        again: Iterable[str | bytes] = [fills]
        if piece.part is None:
            lines, wider, mode = [own for own in piece.spared if own.is_black], 0, "multiply"
        else:  # No further than to the lighter of the fill and the line, so that the picture stays the same.
            lines, wider, mode = [own for own in piece.spared if own.is_dashed], 2, "darken"
            if lines:
                lighter = f'<g style="mix-blend-mode:lighten">{"".join(map(self._use, piece.spared))}</g>'
                outline = self._notation.rings(self._notation.merged(piece.part.fills.silhouette()).outline)
                again = self._within(outline, [fills, lighter])
        if lines:
            mask = self._mask(piece, "".join(self._use(own, "#fff", wider) for own in lines))
            yield from (f'<g mask="url(#{mask})" style="mix-blend-mode:{mode}">', *again, "</g>\n")

    def _mask(self, piece: SvgPiece, content: str) -> str:
        frame = _frame(piece.box)
        key = self._key(frame.encode(), content.encode()) + ".m"
        self._definitions.append(f'<mask id="{key}" maskUnits="userSpaceOnUse" {frame}>{content}</mask>\n')
        return key

    def _use(self, piece: SvgPiece, color: str | None = None, wider: float = 0) -> str:
        """The piece again, without its tints. Ink may get a colour, and so many pixels more width."""
        item = piece.item
        if isinstance(item, Markers):
            return self._dots(piece, color, wider)
        if not isinstance(item, Strokes):
            if piece not in self._ids:
                self._ids[piece] = self._key(piece.box.tobytes(), str(piece.place).encode()) + ".l"
                copy = list(self._layer(replace(piece, name=""), ""))
                self._definitions += [f'<g id="{self._ids[piece]}">', *copy, "</g>\n"]
            return f'<use xlink:href="#{self._ids[piece]}"/>'
        rgba = as_color(item.pen.color)
        if piece not in self._ids:
            # The pen is outside the path, so that a reference can give another.
            start, *path = self.draw(item)
            key = self._ids[piece] = self._key(*(own for own in path if isinstance(own, bytes))) + ".s"
            pen = f'{_paint("stroke", rgba)} stroke-width="{number(item.pen.width)}"'
            self._lines[piece] = [f"<g{pen}>", str(start).replace(pen, f' id="{key}"'), *path, "</g>\n"]
        paint = _paint("stroke", rgba if color is None else np.append(as_color(color)[:3], rgba[3]))
        width = number(item.pen.width + wider * self._notation.pixel)
        return f'<use xlink:href="#{self._ids[piece]}"{paint} stroke-width="{width}"/>'

    def _dots(self, piece: SvgPiece, color: str | None, wider: float, *, is_opaque: bool = False) -> str:
        dots = piece.item
        assert isinstance(dots, Markers)
        colors = colors_for(dots.colors, len(dots.centres), "markers").copy()
        if color is not None:
            colors[:, :3] = as_color(color)[:3]
        if is_opaque:
            colors[:, 3] = 1
        diameter = dots.diameter + wider * self._notation.pixel
        return "".join(map(str, self.draw(dots._replace(colors=colors, diameter=diameter))))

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
        return self._patches(fills, None)

    def level_fills(self, fills: Fills, paint: LevelPaint) -> Chunks:
        return self._patches(fills, paint.levels)

    def blended_fills(self, fills: Fills, paint: BlendedPaint) -> Chunks:
        was_cut, self._is_cut = self._is_cut, True
        content = [
            f"<g{_AS_ONE}>\n",
            *self.draw(fills._replace(paint=paint.under)),
            f'<g style="mix-blend-mode:{paint.mode}">\n',
            *self.draw(fills._replace(paint=paint.over)),
            "</g>\n</g>\n",
        ]
        self._is_cut = was_cut
        if was_cut:
            yield from content
        elif isinstance(under := lowest(paint), ImagePaint):
            yield from self._cut_to_images(self._encoder.patches(fills, under), content)
        else:
            yield from self._cut(self._notation.merged(fills.silhouette()), content)

    def image_fills(self, fills: Fills, paint: ImagePaint) -> Chunks:
        images = self._encoder.patches(fills, paint)
        content = [f"<g{_AS_ONE}>\n", *self._images(images), "</g>\n"]
        yield from content if self._is_cut else self._cut_to_images(images, content)

    def _cut_to_images(self, images: "ImagePatches", content: Iterable[str | bytes]) -> Chunks:
        if images.patches:
            yield from self._clipped(
                images.outline, images.opacity, self._images(images, alphas=True), content
            )

    def _images(self, images: "ImagePatches", *, alphas: bool = False) -> Chunks:
        """Their colours, or else their alphas as greys."""
        shown = []
        for patch in images.patches:
            file = patch.image.alphas if alphas else patch.image.colors
            if isinstance(file, float):
                grey = _paint("fill", as_color((file, file, file)))
                shown.append(b'<path%s d="%s"/>' % (grey.encode(), patch.undercoat or patch.path))
                continue
            self._definitions += self._defined(file)
            matrix = " ".join(f"{value:.8g}" for value in patch.image.matrix.T.ravel())
            shown.append(
                f'<use xlink:href="#{self._image_ids[file.data]}" transform="matrix({matrix})"/>'.encode()
            )
        pairs = list(zip(images.patches, shown, strict=True))
        for patch, use in pairs[::-1]:
            yield from self._within(patch.undercoat, [use]) if patch.undercoat else ()
        for patch, use in pairs:
            yield from self._within(patch.path, [use]) if patch.undercoat else [use]

    def _defined(self, file: "Encoded") -> Chunks:
        if file.data not in self._image_ids:
            key = self._image_ids[file.data] = self._key(file.data) + ".i"
            yield f'<image id="{key}" width="{file.size[0]}" height="{file.size[1]}"'
            yield f' xlink:href="data:image/{file.format.lower()};base64,'
            yield from (binascii.b2a_base64(file.data, newline=False), '"/>\n')

    def _within(self, path: bytes, content: Iterable[str | bytes]) -> Chunks:
        key = self._key(path) + ".c"
        yield from (f'<clipPath id="{key}"><path d="', path, f'"/></clipPath><g clip-path="url(#{key})">')
        yield from content
        yield "</g>\n"

    def gradient_fills(self, fills: Fills, paint: GradientPaint, rest: Fills) -> Chunks:
        """The gradients' undercoat, then the rest with its own, and then the gradients."""
        merged, was_cut, self._is_cut = self._notation.merged(fills), self._is_cut, True
        patches, chosen = self._notation.patches(merged), np.flatnonzero(merged.charts >= 0)
        # A short one, since it is spelled several times for each gradient.
        key = self._unique(self._key(paint.gradients.stops.points.tobytes(), *patches)[:6])
        if id(paint.gradients) not in self._gradients:
            self._gradients[id(paint.gradients)] = SvgGradients(paint.gradients, key, self._notation)
            self._definitions += self._gradients[id(paint.gradients)].definitions
        size, gradients = 4 * len(chosen) // _MOST_BATCHES + 1, self._gradients[id(paint.gradients)]
        over, under, known = [], [], len(gradients.definitions)
        for first in range(0, len(chosen), size):
            batch = chosen[first : first + size].tolist()
            under.append(f'<use xlink:href="#{key}.f{first}"/>')
            painted = (gradients.painted(merged.charts[patch], patches[patch].decode()) for patch in batch)
            over += [f'<g id="{key}.f{first}">', *painted, "</g>\n"]
        width = number(UNDERCOAT_WIDTH * self._notation.pixel)
        content = [
            f'<g{_AS_ONE}><g stroke-width="{width}" stroke-linejoin="bevel">{"".join(under[::-1])}</g>\n',
            *self.draw(rest),
            f'<g stroke-width="0">\n{"".join(over)}</g></g>\n',
        ]
        self._is_cut = was_cut
        self._definitions += gradients.definitions[known:]
        yield from content if was_cut else self._cut(merged, content)

    def _key(self, *content: bytes) -> str:
        """Ids follow the content, so that several pictures can stand in one web page."""
        return self._unique(f"p{zlib.crc32(b''.join(content)):x}")

    def _patches(self, fills: Fills, levels: LevelSets | None) -> Chunks:
        merged = self._notation.merged(fills)
        if not (merged.has_seams or self._is_cut or self._clip or self._tints):
            yield f'<path{_paint("fill", merged.colors[0] / 255)} d="'
            yield from (self._notation.rings(merged.outline), '"/>\n')
            return
        content = self._undercoated(merged, merged.colors[:, :3], levels)
        if levels is None and merged.opacity is None and not self._is_cut and merged.has_one_color:
            color = _paint("fill", np.append(merged.colors[0, :3] / 255, 1))  # The mask does the rest.
            content = iter([f'<path{color} d="', self._notation.rings(merged.outline), '"/>\n'])
        elif levels is not None:
            content = iter([f"<g{_AS_ONE}>\n", *content, "</g>\n"])
        yield from content if self._is_cut else self._cut(merged, content)

    def _cut(self, merged: MergedFills, content: Iterable[str | bytes]) -> Chunks:
        """Opaque content, given the outline and the opacities of the patches."""
        greys = self._undercoated(merged, merged.colors[:, [3, 3, 3]])
        if self._clip:
            return self._clipped(self._clip, 1, greys, content)
        return self._clipped(self._notation.rings(merged.outline), merged.opacity, greys, content)

    def _clipped(
        self, outline: bytes, alpha: float | None, greys: Chunks, content: Iterable[str | bytes]
    ) -> Chunks:
        """Without one alpha for all, `greys` paint it."""
        mask = encoded(greys) if alpha is None else []
        key = self._key(outline, *mask)
        yield from (f'<clipPath id="{key}.outline"><path d="', outline, '"/></clipPath>\n')
        opacity = "" if alpha in (1, None) else f' opacity="{number(alpha)}"'
        if alpha is None:
            width, height = map(number, self._drawing.size)
            frame = f'x="0" y="0" width="{width}" height="{height}"'
            yield f'<mask id="{key}.alpha" maskUnits="userSpaceOnUse" {frame}>\n'
            yield from mask
            yield "</mask>\n"
            opacity = f' mask="url(#{key}.alpha)"'
        yield f'<g clip-path="url(#{key}.outline)"{opacity}>\n'
        yield from (*content, *self._tints)
        yield "</g>\n"

    def _undercoated(self, merged: MergedFills, colors: Bytes, levels: LevelSets | None = None) -> Chunks:
        """The patches twice: backwards through references that give their strokes width, then as they are."""
        patches, inks = self._notation.patches(merged), _hex_colors(colors)
        stacks = [] if levels is None else self._stacks(levels, merged.charts[merged.charts >= 0])
        key = self._key(colors.tobytes(), *patches, *stacks) + ".f"
        size = -(-len(patches) // _MOST_BATCHES)
        parts = []
        for start, end in runs_of(merged.parts):
            solid = start + int((merged.charts[start:end] >= 0).sum()) if stacks else start
            parts.append((range(start, solid), range(solid, end, size), end))
        used = [first for smooth, firsts, _ in parts for first in (*smooth, *firsts)][bool(parts[0][0]) :]
        yield f'<g stroke-width="{number(UNDERCOAT_WIDTH * self._notation.pixel)}" stroke-linejoin="bevel">\n'
        yield "".join(f'<use xlink:href="#{key}{first}"/>' for first in used[::-1])
        yield '\n</g>\n<g stroke-width="0">\n'
        stack = iter(stacks)
        for smooth, firsts, end in parts:
            for patch in smooth:
                if patch == 0:  # The top of the undercoat: all the others are painted over what it spills.
                    yield next(stack)
                    continue
                yield from (f'<clipPath id="{key}{patch}.c"><path d="', patches[patch], '"/></clipPath>\n')
                yield f'<g clip-path="url(#{key}{patch}.c)"><g id="{key}{patch}"{_AS_ONE}>\n'
                yield from (next(stack), "</g></g>\n")
            for first in firsts:
                yield f'<g id="{key}{first}">'
                batch = slice(first, min(first + size, end))
                for color, path in zip(inks[batch], patches[batch], strict=True):
                    yield b'<path fill="%s" stroke="%s" d="%s"/>' % (color, color, path)
                yield "</g>\n"
        yield "</g>\n"

    def _stacks(self, levels: LevelSets, charts: Indices) -> list[bytes]:
        """The levels of each of these charts, cut to its first."""
        stacks = []
        for own in map(levels.of_chart, charts.tolist()):
            colors, paths = _hex_colors(to_bytes(own.colors)), self._notation.levels(own)
            key = self._key(paths[0])
            start = (
                f'<clipPath id="{key}.c"><path id="{key}.p" d="{paths[0].decode()}"/></clipPath>\n'
                f'<g transform="scale({number(levels.grain, 9)})" clip-path="url(#{key}.c)">'
                f'<use xlink:href="#{key}.p" fill="{colors[0].decode()}"/>\n'
            )
            pairs = zip(colors[1:], paths[1:], strict=True)
            stacks.append(
                b"".join([start.encode(), *(b'<path fill="%s" d="%s"/>\n' % pair for pair in pairs), b"</g>"])
            )
        return stacks

    def strokes(self, strokes: Strokes) -> Chunks:
        pen = strokes.pen
        dashes = f' stroke-dasharray="{spelled(pen.dashes)}"' if pen.dashes else ""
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
        rings, colors = self._notation.each_ring(polygons.rings), to_bytes(polygons.colors)
        for ring, color, alpha in zip(rings, _hex_colors(colors[:, :3]), colors[:, 3].tolist(), strict=True):
            extra = b' stroke="%s"' % color if polygons.abut else b""
            extra = extra if alpha == 255 else b' fill-opacity="%.4f"' % (alpha / 255)
            yield b'<path fill="%s"%s d="%s"/>\n' % (color, extra, ring) if ring else b""
        yield "</g>\n"

    def text(self, text: Text) -> Chunks:
        from planecut.writers.svg_fonts import SvgFonts

        self._fonts = self._fonts or SvgFonts()
        if text.anchor and text.text.endswith(" "):  # Inkscape gives a last space no width.
            text = text._replace(position=tuple(baseline_of(text)[0]), anchor=0)
        yield self._text(text, self._fonts.attributes(text) + _paint("fill", as_color(text.color)))

    def formula(self, text: Text) -> Chunks:
        """Outlines, since editors do not use embedded fonts, under clear text that a search finds."""
        from planecut.display_list.formulas import formula_of

        formula = formula_of(text.text, text.smallest)
        if formula.glyphs:
            fit = f' textLength="{number(formula.width * text.size)}" lengthAdjust="spacingAndGlyphs"'
            yield from (f'<g role="math" aria-label="{_escaped(text.text)}">', *super().formula(text))
            yield self._text(
                text._replace(text=formula.letters), f'font-family="serif" fill-opacity="0"{fit}'
            )
            yield "</g>\n"

    def _text(self, text: Text, attributes: str) -> str:
        x, y = map(number, text.position)
        backwards = is_right_to_left(text.text)
        anchor = ("start", "middle", "end")[round(2 * (1 - text.anchor if backwards else text.anchor))]
        direction = ' direction="rtl"' if backwards else ""
        turn = f' transform="rotate({number(-text.angle)} {x} {y})"' if text.angle else ""
        return (
            f'<text x="{x}" y="{y}" {attributes} font-size="{number(text.size)}"'
            f' text-anchor="{anchor}"{direction}{turn} xml:space="preserve">{_escaped(text.text)}</text>\n'
        )


def _frame(box: Floats) -> str:
    return 'x="{}" y="{}" width="{}" height="{}"'.format(
        *(number(value, 2) for value in (*box[0], *(box[1] - box[0])))
    )


def _hex_colors(colors: Bytes) -> list[bytes]:
    return [b"#%02x%02x%02x" % (red, green, blue) for red, green, blue in colors.tolist()]


def _escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def _paint(attribute: str, rgba: Floats) -> str:
    opacity = "" if rgba[3] == 1 else f' {attribute}-opacity="{number(rgba[3])}"'
    return f' {attribute}="#{to_bytes(rgba[:3]).tobytes().hex()}"{opacity}'
