"""Drawings as one-page PDF files. Parts are optional content groups, which viewers list as layers."""

import io
import zlib
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np
import pydyf

from planecut.base.arrays import Bytes, Floats, runs_of
from planecut.base.colors import as_color, to_bytes
from planecut.display_list.backend import Backend
from planecut.display_list.curves import Arc
from planecut.display_list.gradients import Gradients
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills, Markers, Polygons, Strokes, Text
from planecut.display_list.page import PageSize
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint, LevelSets, lowest
from planecut.display_list.seams import UNDERCOAT_WIDTH, MergedFills, merge_fills
from planecut.writers.images import Encoded, ImageEncoder, ImagePatches, png_stream
from planecut.writers.notation import HAIRLINE, Chunks, Notation, number, pdf_path, printable
from planecut.writers.pdf_text import Typesetter

_GRADIENT_SAMPLES = 48
_EFFORT = 3  # zlib's higher levels take several times as long on coordinates, and save a tenth.


def encode(drawing: DisplayList, page: PageSize, threads: int | None) -> bytes:
    return _PdfWriter(drawing, page, threads).document()


class _PdfWriter(Backend[Chunks]):
    def __init__(self, drawing: DisplayList, page: PageSize, threads: int | None) -> None:
        self._drawing, self._page = drawing, page
        self._notation = Notation(drawing, relative=False, threads=threads)
        self._encoder = ImageEncoder(drawing, page, self._notation)
        self._pdf, self._typesetter = pydyf.PDF(), Typesetter()
        self._resources = self._added(pydyf.Dictionary())
        self._names: dict[tuple[str, object], str] = {}
        self._is_cut = False  # Whether a group round the fills at hand gives their outline and opacity.

    def document(self) -> bytes:
        page = self._page
        content = self._stream(self._content(page))
        if any(isinstance(item, Text) for item in self._drawing.items):
            self._resources["Font"] = self._typesetter.fonts(self._stream, self._added)
        entries = {
            "Type": "/Page",
            "Parent": self._pdf.pages.reference,
            "MediaBox": pydyf.Array([0, 0, *page.in_points]),
            "Contents": content.reference,
            "Resources": self._resources.reference,
        }
        self._pdf.add_page(pydyf.Dictionary(entries))
        if "Properties" in self._resources:
            groups = pydyf.Array(self._resources["Properties"].values())
            self._pdf.catalog["OCProperties"] = pydyf.Dictionary(
                {"OCGs": groups, "D": pydyf.Dictionary({"Order": groups})}
            )
        self._pdf.info["Producer"] = pydyf.String("planecut")
        output = io.BytesIO()
        self._pdf.write(output)
        return output.getvalue()

    def _content(self, page: PageSize) -> Chunks:
        (width, height), (across, down) = self._drawing.size, page.in_points
        scale = min(across / width, down / height)
        matrix = (scale, 0, 0, -scale, (across - scale * width) / 2, (down + scale * height) / 2)
        frame = f"0 0 {number(width)} {number(height)} re"
        yield f"{' '.join(number(value, 9) for value in matrix)} cm {frame} W n\n"
        if self._drawing.background is not None:
            yield f"q {self._paint('rg', self._drawing.background)} {frame} f Q\n"
        for item in self._drawing.items:
            chunks = self.draw(item)
            yield "q\n"
            yield from chunks if isinstance(item, Fills) else self._in_part(item.name, chunks)
            yield "Q\n"

    def text(self, text: Text) -> Chunks:
        yield f"{self._paint('rg', as_color(text.color))}\n"
        yield self._typesetter.line(text)

    def solid_fills(self, fills: Fills) -> Chunks:
        return self._patches(fills, None)

    def level_fills(self, fills: Fills, paint: LevelPaint) -> Chunks:
        return self._patches(fills, paint.levels)

    def blended_fills(self, fills: Fills, paint: BlendedPaint) -> Chunks:
        if not len(fills.rings):
            return
        was_cut, self._is_cut = self._is_cut, True
        under, over = (list(self.draw(fills._replace(paint=own))) for own in (paint.under, paint.over))
        self._is_cut = was_cut
        mode = self._named(
            "ExtGState", paint.mode, pydyf.Dictionary({"BM": "/" + paint.mode.title().replace("-", "")})
        )
        content = ["q\n", *under, f"Q q /{mode} gs\n", self._shown(self._group(over)), "Q\n"]
        if was_cut:
            yield from content
        elif isinstance(bottom := lowest(paint), ImagePaint):
            yield from self._cut_to_images(self._encoder.patches(fills, bottom), content)
        else:
            yield from self._cut(self._merged(fills.silhouette()), content)

    def image_fills(self, fills: Fills, paint: ImagePaint) -> Chunks:
        images = self._encoder.patches(fills, paint)
        yield from self._images(images) if self._is_cut else self._cut_to_images(images, self._images(images))

    def _cut_to_images(self, images: ImagePatches, content: Iterable[str | bytes]) -> Chunks:
        if images.patches:
            yield from self._clipped(
                images.outline, images.opacity, self._images(images, alphas=True), content
            )

    def _images(self, images: ImagePatches, *, alphas: bool = False) -> Chunks:
        """Their colours, marked with their parts, or else their alphas as greys."""
        shown = []
        for patch in images.patches:
            file = patch.image.alphas if alphas else patch.image.colors
            if isinstance(file, float):
                shown.append(b"%s g\n%sf" % (number(file).encode(), patch.undercoat or patch.path))
                continue
            # An image fills the unit square, with its first row at the top.
            width, height = file.size
            matrix = patch.image.matrix @ [[width, 0, 0], [0, -height, height], [0, 0, 1]]
            name = self._names.get(("XObject", file.data)) or self._named("XObject", file.data, _image(file))
            shown.append(f"{' '.join(number(value, 5) for value in matrix.T.ravel())} cm /{name} Do".encode())
        pairs = list(zip(images.patches, shown, strict=True))
        for is_under in True, False:
            for name, run in groupby(pairs[::-1] if is_under else pairs, lambda pair: pair[0].name):
                painted = [
                    b"q %sW n %s Q\n" % (patch.undercoat if is_under else patch.path, use)
                    if patch.undercoat
                    else b""
                    if is_under
                    else b"q %s Q\n" % use
                    for patch, use in run
                ]
                yield from painted if alphas else self._in_part(name, painted)

    def gradient_fills(self, fills: Fills, paint: GradientPaint, rest: Fills) -> Chunks:
        """The gradients' undercoat, then the rest with its own, and then the gradients."""
        if not len(fills.rings):
            return
        merged, was_cut, self._is_cut = self._merged(fills), self._is_cut, True
        patches, chosen = self._notation.patches(merged), np.flatnonzero(merged.charts >= 0)
        multiply = self._named("ExtGState", "multiply", pydyf.Dictionary({"BM": "/Multiply"}))
        under, over = [], []
        for gradient, patch in zip(merged.charts[chosen].tolist(), chosen.tolist(), strict=True):
            path, shade = patches[patch].decode(), paint.gradients.shades[gradient]
            name = self._pattern(paint.gradients, gradient)
            coats = [f"/{name} SCN {path}S\n", f"/{name} scn {path}f\n"]
            if shade >= 0:
                name = self._pattern(paint.gradients, shade)
                coats[0] += f"q /{multiply} gs /{name} SCN {path}S Q\n"
                coats[1] += f"q /{multiply} gs /{name} scn {path}f Q\n"
            under.append(coats[0] if path else "")
            over.append(coats[1] if path else "")

        def coat(painted: list[str], step: int) -> Chunks:
            yield f"q /Pattern cs /Pattern CS {number(UNDERCOAT_WIDTH * self._notation.pixel)} w 2 j\n"
            for start, end in runs_of(merged.parts[chosen])[::step]:
                yield from self._in_part(fills.names[merged.parts[chosen[start]]], painted[start:end][::step])
            yield "Q\n"

        content = [*coat(under, -1), "q\n", *self.draw(rest), "Q\n", *coat(over, 1)]
        self._is_cut = was_cut
        yield from content if was_cut else self._cut(merged, content)

    def _pattern(self, gradients: Gradients, gradient: int) -> str:
        """Its matrix leads to the space of the group that it is used in, which is the drawing's."""
        focus, bounds = gradients.foci[gradient], gradients.stops.offsets[gradient : gradient + 2] - (0, 1)
        first, last = gradients.stops.points[bounds, 0].tolist()
        span = f"[{number(first)} {number(max(last, first + 1e-3))}]"
        samples = to_bytes(gradients.ramp(gradient, np.linspace(first, last, _GRADIENT_SAMPLES)))
        table = {"FunctionType": 0, "Domain": span, "Range": "[0 1 0 1 0 1]", "BitsPerSample": 8}
        function = self._added(pydyf.Stream([samples.tobytes()], table | {"Size": f"[{len(samples)}]"}))
        shape = "2/Coords[0 0 1 0]" if np.isnan(focus) else f"3/Coords[{number(focus)} 0 0 0 0 1]"
        shading = (
            f"<</ShadingType {shape}/ColorSpace/DeviceRGB/Extend[true true]/Function {function.number} 0 R>>"
        )
        matrix = f"[{' '.join(map(number, gradients.frames[gradient].ravel().tolist()))}]"
        pattern = pydyf.Dictionary({"PatternType": 2, "Shading": shading, "Matrix": matrix})
        return self._named("Pattern", function.number, pattern)

    def _merged(self, fills: Fills) -> MergedFills:
        return merge_fills(fills, self._notation.pixel, self._notation.threads)

    def _patches(self, fills: Fills, levels: LevelSets | None) -> Chunks:
        if not len(fills.rings):
            return
        merged = self._merged(fills)
        if merged.has_seams or self._is_cut:
            content = self._undercoated(merged, merged.colors[:, :3], fills.names, levels)
            yield from content if self._is_cut else self._cut(merged, content)
        elif outline := self._notation.rings(merged.outline):
            paint = self._paint("rg", merged.colors[0] / 255)
            yield from self._in_part(fills.names[merged.parts[0]], [f"{paint}\n", outline, "f\n"])

    def _cut(self, merged: MergedFills, content: Iterable[str | bytes]) -> Chunks:
        """Opaque content, given the outline and the opacities of the patches."""
        greys = self._undercoated(merged, merged.colors[:, [3, 3, 3]])
        return self._clipped(self._notation.rings(merged.outline), merged.opacity, greys, content)

    def _clipped(
        self, outline: bytes, alpha: float | None, greys: Chunks, content: Iterable[str | bytes]
    ) -> Chunks:
        """Without one alpha for all, `greys` paint it."""
        if not outline:
            return
        mask: list[str | bytes]
        mask = [outline, "W n\n", *greys] if alpha is None else ["1 1 1 rg\n", outline, "f\n"]
        yield f"{self._mask(mask)} {self._opacity(1 if alpha is None else alpha)}\n"
        yield self._shown(self._group(content))

    def _mask(self, greys: Iterable[str | bytes], box: Floats | None = None) -> str:
        """A mask of paths, not a clip: Poppler does not antialias the clip of a group."""
        mask = pydyf.Dictionary({"S": "/Luminosity", "G": self._group(greys, box, CS="/DeviceRGB").reference})
        return f"/{self._named('ExtGState', mask['G'], pydyf.Dictionary({'SMask': mask}))} gs"

    def _shown(self, group: Any) -> str:
        return f"/{self._named('XObject', group.reference, group)} Do\n"

    def _undercoated(
        self, merged: MergedFills, colors: Bytes, names: tuple[str, ...] = (), levels: LevelSets | None = None
    ) -> Chunks:
        spelled = _spelled(colors / 255)
        rough, exact = (self._notation.patches(merged, rough=is_rough) for is_rough in (True, False))
        under = [b"%s RG\n%sS\n" % pair if pair[1] else b"" for pair in zip(spelled, rough, strict=True)]
        over = [b"%s rg\n%sf\n" % pair if pair[1] else b"" for pair in zip(spelled, exact, strict=True)]
        if levels is not None:
            for patch in np.flatnonzero(merged.charts >= 0).tolist():
                own = levels.of_chart(merged.charts[patch])
                under[patch], over[patch] = self._chart(own, exact[patch] if patch else None)
        yield f"{number(UNDERCOAT_WIDTH * self._notation.pixel)} w 2 j\n"
        for step, coat in (-1, under), (1, over):
            for start, end in runs_of(merged.parts)[::step]:
                painted = [b"".join(coat[start:end][::step])]
                yield from self._in_part(names[merged.parts[start]], painted) if names else painted

    def _chart(self, levels: LevelSets, region: bytes | None) -> tuple[bytes, bytes]:
        """One chart's undercoat, and the chart cut to its region. The top of the undercoat needs no cut."""
        paths, grain = self._notation.levels(levels), number(levels.grain, 9).encode()
        stack = b"".join(b"%s rg\n%sf\n" % pair for pair in zip(_spelled(levels.colors), paths, strict=True))
        stack = b"q %s 0 0 %s 0 0 cm\n%sW n\n%sQ\n" % (grain, grain, paths[0], stack)
        if region is None:
            return b"", stack
        points = levels.rings.points
        box = np.concatenate([np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))])
        shown = self._shown(self._group([stack], box))
        mask = self._mask(["1 1 1 rg\n", region, "f\n"], box)
        return shown.encode(), f"q {mask} {shown}Q\n".encode()

    def strokes(self, strokes: Strokes) -> Chunks:
        if len(strokes.lines):
            pen = strokes.pen
            dashes = " ".join(map(number, pen.dashes))
            yield f"{self._paint('RG', as_color(pen.color))} {number(pen.width)} w 1 J 1 j [{dashes}] 0 d\n"
            yield from (self._notation.lines(strokes.lines), "S\n")

    def markers(self, markers: Markers) -> Chunks:
        disc = pdf_path([Arc((0, 0), markers.diameter / 2)], True, self._notation.decimals)
        centres, spell = markers.centres.tolist(), self._notation.number
        for start, end in runs_of(*markers.colors.T):
            yield f"{self._paint('rg', markers.colors[start])}\n"
            yield "".join(f"q 1 0 0 1 {spell(x)} {spell(y)} cm {disc}f Q\n" for x, y in centres[start:end])

    def polygons(self, polygons: Polygons) -> Chunks:
        yield f"{number(HAIRLINE * self._notation.pixel)} w 1 j\n"
        rings, colors = self._notation.each_ring(polygons.rings), polygons.colors.tolist()
        for start, end in runs_of(polygons.colors[:, 3]):
            yield f"{self._opacity(colors[start][3])}\n"
            operator = b"B" if colors[start][3] == 1 else b"f"
            for ring, color in zip(rings[start:end], colors[start:end], strict=True):
                spelled = " ".join(map(number, color[:3])).encode()
                yield b"%s rg %s RG\n%s%s\n" % (spelled, spelled, ring, operator) if ring else b""

    def _in_part(self, name: str, content: Iterable[str | bytes]) -> Chunks:
        group = pydyf.Dictionary({"Type": "/OCG", "Name": pydyf.String(printable(name))})
        yield f"/OC /{self._named('Properties', name, group)} BDC\n"
        yield from content
        yield "EMC\n"

    def _paint(self, operator: str, rgba: Floats) -> str:
        return f"{' '.join(map(number, rgba[:3]))} {operator} {self._opacity(rgba[3])}"

    def _opacity(self, alpha: float) -> str:
        spelled = number(alpha)
        return f"/{self._named('ExtGState', spelled, pydyf.Dictionary({'ca': spelled, 'CA': spelled}))} gs"

    def _named(self, kind: str, key: object, resource: Any) -> str:
        """The name of the resource of this kind and key. The first one offered is kept."""
        if (kind, key) not in self._names:
            name = self._names[kind, key] = f"R{len(self._names)}"
            self._resources.setdefault(kind, pydyf.Dictionary())[name] = self._added(resource).reference
        return self._names[kind, key]

    def _group(self, content: Iterable[str | bytes], box: Floats | None = None, **attributes: str) -> Any:
        """Content that is composited on its own first, so that opacity applies to it once."""
        return self._stream(
            content,
            Type="/XObject",
            Subtype="/Form",
            BBox=pydyf.Array([0, 0, *self._drawing.size] if box is None else box.tolist()),
            Group=pydyf.Dictionary({"S": "/Transparency", "I": "true", **attributes}),
            Resources=self._resources.reference,
        )

    def _stream(self, content: Iterable[str | bytes], **entries: Any) -> Any:
        packer = zlib.compressobj(_EFFORT)
        packed = [packer.compress(chunk.encode() if isinstance(chunk, str) else chunk) for chunk in content]
        return self._added(
            pydyf.Stream([b"".join([*packed, packer.flush()])], {"Filter": "/FlateDecode", **entries})
        )

    def _added(self, item: Any) -> Any:
        if item.number is None:
            self._pdf.add_object(item)
        return item


def _spelled(colors: Floats) -> list[bytes]:
    return [" ".join(map(number, color)).encode() for color in colors.tolist()]


def _image(file: Encoded) -> Any:
    width, height = file.size
    entries = {
        "Type": "/XObject",
        "Subtype": "/Image",
        "Width": width,
        "Height": height,
        "ColorSpace": "/DeviceGray" if file.is_grey else "/DeviceRGB",
        "BitsPerComponent": 8,
        "Interpolate": "true",
    }
    if file.format == "JPEG":
        return pydyf.Stream([file.data], {**entries, "Filter": "/DCTDecode"})
    rows = pydyf.Dictionary({"Predictor": 15, "Colors": 1 if file.is_grey else 3, "Columns": width})
    return pydyf.Stream([png_stream(file.data)], {**entries, "Filter": "/FlateDecode", "DecodeParms": rows})
