"""Each kind of item and of paint as SVG elements."""

import binascii
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from planecut.base.arrays import Bytes, Floats, Indices, runs_of
from planecut.base.colors import as_color, to_bytes
from planecut.display_list.backend import Backend
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills, Item, Markers, Polygons, Strokes, Text
from planecut.display_list.lettering import baseline_of, is_right_to_left
from planecut.display_list.page import PageSize
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint, LevelSets, lowest
from planecut.display_list.seams import UNDERCOAT_WIDTH, MergedFills, edge_gain
from planecut.writers.notation import HAIRLINE, Chunks, Notation, encoded, number, printable, spelled
from planecut.writers.svg_gradients import SvgGradients, short_name
from planecut.writers.svg_parts import SvgPart

if TYPE_CHECKING:
    from planecut.writers.images import Encoded, ImageEncoder, ImagePatches
    from planecut.writers.svg_fonts import SvgFonts

_MOST_BATCHES = 64  # A reference costs as much as a small patch, and few neighbours share one of so many.
# Browsers clip each shape of a group on its own, which roughens an edge that many cross, unless it has this.
_AS_ONE = ' opacity=".999"'
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


class SvgItems(Backend[Chunks]):
    """It collects in `definitions` what the elements refer to."""

    NOTHING = ()

    def __init__(self, drawing: DisplayList, page: PageSize, notation: Notation) -> None:
        self._drawing, self._page, self._notation = drawing, page, notation
        self._uses: Counter[str] = Counter()
        self._is_cut = False  # Whether a group round the fills at hand gives their outline and opacity.
        self._clip = b""  # Of the part at hand, if it has neighbours.
        self._meets_glass = False  # Whether the fills at hand may abut other translucent ones.
        self.definitions: list[str | bytes] = []
        self._gradients: dict[int, SvgGradients] = {}
        self._fonts: SvgFonts | None = None
        self._image_ids: dict[bytes, str] = {}

    @cached_property
    def _encoder(self) -> "ImageEncoder":
        from planecut.writers.images import ImageEncoder

        return ImageEncoder(self._drawing, self._page, self._notation)

    def styles(self) -> list[str]:
        """For the fonts of all the text so far."""
        return list(self._fonts.styles()) if self._fonts else []

    def part(self, part: SvgPart) -> Chunks:
        self._clip = part.clip
        content = self.draw(part.fills)
        yield from self.within(part.reach, content) if part.reach else content
        self._clip = b""

    def glass(self, fills: Item) -> Chunks:
        """Translucent fills that may abut others."""
        self._meets_glass = True
        yield from self.draw(fills)
        self._meets_glass = False

    def unique(self, name: str) -> str:
        """An XML id. No name keeps a dot, so the numbered ones cannot collide with any other."""
        plain = re.sub(r"^(?![A-Za-z_])|[^\w-]", "_", name, flags=re.ASCII)
        self._uses[plain] += 1
        return plain if self._uses[plain] == 1 else f"{plain}.{self._uses[plain]}"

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
                grey = paint_attributes("fill", as_color((file, file, file)))
                shown.append(b'<path%s d="%s"/>' % (grey.encode(), patch.undercoat or patch.path))
                continue
            self.definitions += self._defined(file)
            matrix = " ".join(f"{value:.8g}" for value in patch.image.matrix.T.ravel())
            shown.append(
                f'<use xlink:href="#{self._image_ids[file.data]}" transform="matrix({matrix})"/>'.encode()
            )
        pairs = list(zip(images.patches, shown, strict=True))
        for patch, use in pairs[::-1]:
            yield from self.within(patch.undercoat, [use]) if patch.undercoat else ()
        for patch, use in pairs:
            yield from self.within(patch.path, [use]) if patch.undercoat else [use]

    def _defined(self, file: "Encoded") -> Chunks:
        if file.data not in self._image_ids:
            key = self._image_ids[file.data] = self.key(file.data) + ".i"
            yield f'<image id="{key}" width="{file.size[0]}" height="{file.size[1]}"'
            yield f' xlink:href="data:image/{file.format.lower()};base64,'
            yield from (binascii.b2a_base64(file.data, newline=False), '"/>\n')

    def within(self, path: bytes, content: Iterable[str | bytes]) -> Chunks:
        key = self.key(path) + ".c"
        yield from (f'<clipPath id="{key}"><path d="', path, f'"/></clipPath><g clip-path="url(#{key})">')
        yield from content
        yield "</g>\n"

    def gradient_fills(self, fills: Fills, paint: GradientPaint, rest: Fills) -> Chunks:
        """The gradients' undercoat, then the rest with its own, and then the gradients."""
        merged, was_cut, self._is_cut = self._notation.merged(fills), self._is_cut, True
        patches, chosen = self._notation.patches(merged), np.flatnonzero(merged.charts >= 0)
        digest = zlib.crc32(b"".join([paint.gradients.stops.points.tobytes(), *patches]))
        key = self.unique(short_name(digest)[-4:])
        if id(paint.gradients) not in self._gradients:
            self._gradients[id(paint.gradients)] = SvgGradients(paint.gradients, key, self._notation)
            self.definitions += self._gradients[id(paint.gradients)].definitions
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
        self.definitions += gradients.definitions[known:]
        yield from content if was_cut else self._cut(merged, content)

    def key(self, *content: bytes) -> str:
        """Ids follow the content, so that several pictures can stand in one web page."""
        return self.unique(f"p{zlib.crc32(b''.join(content)):x}")

    def _patches(self, fills: Fills, levels: LevelSets | None) -> Chunks:
        merged = self._notation.merged(fills)
        if not (merged.has_seams or self._is_cut or self._clip):
            yield from self._plain(self._notation.rings(merged.outline), merged.colors[0] / 255)
            return
        if merged.is_faint and merged.opacity is not None and not self._is_cut:
            pairs = zip(_hex_colors(merged.colors[:, :3]), self._notation.patches(merged), strict=True)
            yield f'<g fill-opacity="{number(merged.opacity)}">'
            yield from (b"".join(b'<path fill="%s" d="%s"/>' % pair for pair in pairs), "</g>\n")
            return
        content = self._undercoated(merged, merged.colors[:, :3], levels)
        if levels is None and merged.opacity is None and not self._is_cut and merged.has_one_color:
            color = paint_attributes(
                "fill", np.append(merged.colors[0, :3] / 255, 1)
            )  # The mask does the rest.
            content = iter([f'<path{color} d="', self._notation.rings(merged.outline), '"/>\n'])
        elif levels is not None:
            content = iter([f"<g{_AS_ONE}>\n", *content, "</g>\n"])
        yield from content if self._is_cut else self._cut(merged, content)

    def _plain(self, outline: bytes, color: Floats) -> Chunks:
        if not (gain := self._meets_glass and edge_gain(color[3])):
            yield from (f'<path{paint_attributes("fill", color)} d="', outline, '"/>\n')
            return
        key = self.key(outline)
        yield f'<g fill="{_hex_color(color)}" opacity="{number(color[3])}">'
        yield f'<use xlink:href="#{key}" fill-opacity="{number(gain, 2)}"/>'
        yield from (f'<path id="{key}" d="', outline, '"/></g>\n')

    def _cut(self, merged: MergedFills, content: Iterable[str | bytes]) -> Chunks:
        """Opaque content, given the outline and the opacities of the patches."""
        greys = self._undercoated(merged, merged.colors[:, [3, 3, 3]])
        if self._clip:
            return self._clipped(self._clip, 1, greys, content)
        mean = merged.colors.mean(axis=0) / 255 if self._meets_glass else None
        return self._clipped(self._notation.rings(merged.outline), merged.opacity, greys, content, mean)

    def _clipped(
        self,
        outline: bytes,
        alpha: float | None,
        greys: Chunks,
        content: Iterable[str | bytes],
        edge: Floats | None = None,
    ) -> Chunks:
        """Without one alpha for all, `greys` paint it. A second coat has the colour of the `edge`."""
        mask = encoded(greys) if alpha is None else []
        key, gain = self.key(outline, *mask), 0 if edge is None else edge_gain(edge[3])
        label = f' id="{key}"' if gain else ""
        yield from (f'<clipPath id="{key}.outline"><path{label} d="', outline, '"/></clipPath>\n')
        opacity = "" if alpha in (1, None) else f' opacity="{number(alpha)}"'
        if alpha is None:
            width, height = map(number, self._drawing.size)
            frame = f'x="0" y="0" width="{width}" height="{height}"'
            yield f'<mask id="{key}.alpha" maskUnits="userSpaceOnUse" {frame}>\n'
            yield from mask
            yield "</mask>\n"
            opacity = f' mask="url(#{key}.alpha)"'
        if edge is not None and gain:
            paint = f'fill="{_hex_color(edge)}" fill-opacity="{number(gain, 2)}"'
            yield f'<g{opacity}><use xlink:href="#{key}" {paint}/>'
            opacity = _AS_ONE
        yield f'<g clip-path="url(#{key}.outline)"{opacity}>\n'
        yield from content
        yield "</g></g>\n" if gain else "</g>\n"

    def _undercoated(self, merged: MergedFills, colors: Bytes, levels: LevelSets | None = None) -> Chunks:
        """The patches twice: backwards through references that give their strokes width, then as they are."""
        patches, inks = self._notation.patches(merged), _hex_colors(colors)
        stacks = [] if levels is None else self._stacks(levels, merged.charts[merged.charts >= 0])
        key = self.key(colors.tobytes(), *patches, *stacks) + ".f"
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
            key = self.key(paths[0])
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
        pen, paint = strokes.pen, paint_attributes("stroke", as_color(strokes.pen.color))
        dashes = f' stroke-dasharray="{spelled(pen.dashes)}"' if pen.dashes else ""
        yield (
            f'<path fill="none"{paint} stroke-width="{number(pen.width)}"{dashes}'
            ' stroke-linecap="round" stroke-linejoin="round" d="'
        )
        yield from (self._notation.lines(strokes.lines), '"/>\n')

    def markers(self, markers: Markers) -> Chunks:
        radius, spell = number(markers.diameter / 2), self._notation.number
        centres = markers.centres.tolist()
        for start, end in runs_of(*markers.colors.T):
            yield f"<g{paint_attributes('fill', markers.colors[start])}>"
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
        yield self._text(text, self._fonts.attributes(text) + paint_attributes("fill", as_color(text.color)))

    def formula(self, text: Text) -> Chunks:
        """Outlines, since editors do not use embedded fonts, under clear text that a search finds."""
        from planecut.display_list.formulas import formula_of

        formula = formula_of(text.text, text.smallest)
        if formula.glyphs:
            fit = f' textLength="{number(formula.width * text.size)}" lengthAdjust="spacingAndGlyphs"'
            yield from (f'<g role="math" aria-label="{escaped(text.text)}">', *super().formula(text))
            yield self._text(
                text._replace(text=formula.letters),
                f'font-family="serif" fill-opacity="0" stroke="none"{fit}',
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
            f' text-anchor="{anchor}"{direction}{turn} xml:space="preserve">{escaped(text.text)}</text>\n'
        )


def _hex_colors(colors: Bytes) -> list[bytes]:
    return [b"#%02x%02x%02x" % (red, green, blue) for red, green, blue in colors.tolist()]


def _hex_color(color: Floats) -> str:
    return f"#{to_bytes(color[:3]).tobytes().hex()}"


def escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def paint_attributes(attribute: str, rgba: Floats) -> str:
    opacity = "" if rgba[3] == 1 else f' {attribute}-opacity="{number(rgba[3])}"'
    return f' {attribute}="{_hex_color(rgba)}"{opacity}'
