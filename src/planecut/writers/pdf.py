"""Drawings as one-page PDF files. Parts are optional content groups, which viewers list as layers."""

import io
import re
import zlib
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pydyf

from planecut.base.arrays import Bytes, Floats, runs_of
from planecut.base.colors import to_bytes
from planecut.display_list.gradients import Gradients
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills, Text, is_opaque, is_translucent
from planecut.display_list.page import PageSize
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint, LevelSets, lowest
from planecut.display_list.seams import UNDERCOAT_WIDTH, MergedFills, edge_gain
from planecut.writers.bands import box_of, spelled_colors
from planecut.writers.images import Encoded, ImagePatches, png_stream
from planecut.writers.notation import Chunks, encoded, number, printable, spelled
from planecut.writers.operators import OperatorWriter

if TYPE_CHECKING:
    from planecut.writers.pdf_text import PdfTypesetter

_VERSION = b"1.5"  # The first with layers, and the last that pdfTeX includes without a warning.
_GRADIENT_SAMPLES = 48
_EFFORT = 5  # zlib's lower levels miss text that repeats, and its higher ones take several times as long.


def encode(drawing: DisplayList, page: PageSize, threads: int | None, transparency: bool = False) -> bytes:
    """With `transparency`, an opaque drawing uses it too."""
    writer = _PdfWriter if is_opaque(drawing) and not transparency else _TransparencyWriter
    return writer(drawing, page, threads).document()


class _PdfWriter(OperatorWriter):
    def __init__(self, drawing: DisplayList, page: PageSize, threads: int | None) -> None:
        super().__init__(drawing, page, threads)
        self._pdf = pydyf.PDF()
        self._typesetter: PdfTypesetter | None = None
        self._resources = self._added(pydyf.Dictionary())
        self._names: dict[tuple[str, object], str] = {}
        self._kinds: dict[str, str] = {}

    def document(self) -> bytes:
        page = self._page
        content = self._stream(self._content())
        if self._typesetter:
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
        self._pdf.write(output, version=_VERSION)
        return output.getvalue()

    def _line(self, text: Text) -> str:
        from planecut.writers.pdf_text import PdfTypesetter

        self._typesetter = self._typesetter or PdfTypesetter()
        return self._typesetter.line(text)

    def _image(self, file: Encoded) -> str:
        name = self._names.get(("XObject", file.data)) or self._named("XObject", file.data, _image(file))
        return f"/{name} Do"

    def _in_part(self, name: str, content: Iterable[str | bytes]) -> Chunks:
        group = pydyf.Dictionary({"Type": "/OCG", "Name": pydyf.String(printable(name))})
        yield f"/OC /{self._named('Properties', name, group)} BDC\n"
        yield from content
        yield "EMC\n"

    def _named(self, kind: str, key: object, resource: Any) -> str:
        """The name of the resource of this kind and key. The first one offered is kept."""
        if (kind, key) not in self._names:
            name = self._names[kind, key] = f"R{len(self._names)}"
            self._kinds[name] = kind
            self._resources.setdefault(kind, pydyf.Dictionary())[name] = self._added(resource).reference
        return self._names[kind, key]

    def _defined(self, content: bytes, box: Floats) -> bytes:
        return self._shown(self._form([content], box)).encode()

    def _shown(self, form: Any) -> str:
        return f"/{self._named('XObject', form.reference, form)} Do\n"

    def _form(self, content: Iterable[str | bytes], box: Floats | None, **entries: Any) -> Any:
        chunks = encoded(content)
        # Just its own resources: with the page's, it would contain itself, which converters call a loop.
        resources = pydyf.Dictionary()
        for name in sorted({name.decode() for chunk in chunks for name in re.findall(rb"/(R\d+) ", chunk)}):
            kind = self._kinds[name]
            resources.setdefault(kind, pydyf.Dictionary())[name] = self._resources[kind][name]
        return self._stream(
            chunks,
            Type="/XObject",
            Subtype="/Form",
            BBox=pydyf.Array([0, 0, *self._drawing.size] if box is None else box.tolist()),
            Resources=resources,
            **entries,
        )

    def _stream(self, content: Iterable[str | bytes], **entries: Any) -> Any:
        packed = zlib.compress(b"".join(encoded(content)), _EFFORT)
        return self._added(pydyf.Stream([packed], {"Filter": "/FlateDecode", **entries}))

    def _added(self, item: Any) -> Any:
        if item.number is None:
            self._pdf.add_object(item)
        return item


class _TransparencyWriter(_PdfWriter):
    """Paints fills opaque into a group, which a mask then gives its outline and opacity."""

    _is_cut = False  # Whether a group round the fills at hand gives their outline and opacity.

    @cached_property
    def _is_layered(self) -> bool:
        return sum(isinstance(item, Fills) and is_translucent(item) for item in self._drawing.items) > 1

    def _gain(self, alpha: float | None) -> float:
        return edge_gain(alpha) if alpha is not None and self._is_layered else 0

    def _opacity(self, alpha: float) -> str:
        value = number(min(alpha + 1e-4, 1))  # MuPDF rounds down to a byte.
        return f"/{self._named('ExtGState', value, pydyf.Dictionary({'ca': value, 'CA': value}))} gs"

    def _blending(self, mode: str) -> str:
        state = pydyf.Dictionary({"BM": "/" + mode.title().replace("-", "")})
        return f"/{self._named('ExtGState', mode, state)} gs"

    def blended_fills(self, fills: Fills, paint: BlendedPaint) -> Chunks:
        was_cut, self._is_cut = self._is_cut, True
        under, over = (list(self.draw(fills._replace(paint=own))) for own in (paint.under, paint.over))
        self._is_cut = was_cut
        content = ["q\n", *under, f"Q q {self._blending(paint.mode)}\n{self._shown(self._group(over))}Q\n"]
        if was_cut:
            yield from content
        elif isinstance(bottom := lowest(paint), ImagePaint):
            yield from self._cut_to_images(self._encoder.patches(fills, bottom), content)
        else:
            yield from self._cut(self._notation.merged(fills.silhouette()), content)

    def image_fills(self, fills: Fills, paint: ImagePaint) -> Chunks:
        images = self._encoder.patches(fills, paint)
        yield from self._images(images) if self._is_cut else self._cut_to_images(images, self._images(images))

    def gradient_fills(self, fills: Fills, paint: GradientPaint, rest: Fills) -> Chunks:
        """The gradients' undercoat, then the rest with its own, and then the gradients."""
        merged, was_cut, self._is_cut = self._notation.merged(fills), self._is_cut, True
        patches, chosen = self._notation.patches(merged), np.flatnonzero(merged.charts >= 0)
        under, over = [""] * len(chosen), [""] * len(chosen)
        for place, patch in enumerate(chosen.tolist()):
            for layer, mode in paint.gradients.layers(int(merged.charts[patch])):
                name, state = self._pattern(paint.gradients, layer), self._blending(mode)
                if path := patches[patch].decode():
                    under[place] += f"q {state} /{name} SCN {path}S Q\n"
                    over[place] += f"q {state} /{name} scn {path}f Q\n"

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
        matrix = f"[{spelled(gradients.frames[gradient])}]"
        pattern = pydyf.Dictionary({"PatternType": 2, "Shading": shading, "Matrix": matrix})
        return self._named("Pattern", function.number, pattern)

    def solid_fills(self, fills: Fills) -> Chunks:
        return self._patches(fills, None)

    def level_fills(self, fills: Fills, paint: LevelPaint) -> Chunks:
        return self._patches(fills, paint.levels)

    def _patches(self, fills: Fills, levels: LevelSets | None) -> Chunks:
        merged = self._notation.merged(fills)
        needs_mask = merged.opacity is None or self._gain(merged.opacity)
        if levels is None and needs_mask and not self._is_cut and merged.has_one_color:
            page = f"0 0 {spelled(self._drawing.size)} re f\n"
            content: Chunks = iter([f"{spelled(merged.colors[0, :3] / 255, 3)} rg {page}"])
            yield from self._cut(merged, self._in_part(fills.names[merged.parts[0]], content))
        elif merged.has_seams or self._is_cut:
            content = self._undercoated(merged, merged.colors[:, :3], fills.names, levels)
            yield from content if self._is_cut else self._cut(merged, content)
        elif outline := self._notation.rings(merged.outline):
            paint = self._paint("rg", merged.colors[0] / 255)
            yield from self._in_part(fills.names[merged.parts[0]], [f"{paint}\n", outline, "f\n"])

    def _cut(self, merged: MergedFills, content: Iterable[str | bytes]) -> Chunks:
        """Opaque content, given the outline and the opacities of the patches."""
        greys = self._undercoated(merged, merged.colors[:, [3, 3, 3]])
        return self._clipped(self._notation.rings(merged.outline), merged.opacity, greys, content)

    def _cut_to_images(self, images: ImagePatches, content: Iterable[str | bytes]) -> Chunks:
        if images.patches:
            yield from self._clipped(
                images.outline, images.opacity, self._images(images, alphas=True), content
            )

    def _clipped(
        self, outline: bytes, alpha: float | None, greys: Chunks, content: Iterable[str | bytes]
    ) -> Chunks:
        """Without one alpha for all, `greys` paint it."""
        if not outline:
            return
        mask: list[str | bytes]
        mask = [outline, "W n\n", *greys] if alpha is None else [f"{number(alpha)} g\n", outline, "f\n"]
        if alpha is not None and (gain := self._gain(alpha)):
            mask = [f"{number(alpha * gain)} g\n", outline, "f\n", *mask]
        # MuPDF 1.21 gets a group wrong that has both a mask and an opacity.
        yield f"{self._mask(mask)}\n"
        yield self._shown(self._group(content))

    def _mask(self, greys: Iterable[str | bytes], box: Floats | None = None) -> str:
        """A mask of paths, not a clip: Poppler does not antialias the clip of a group."""
        mask = pydyf.Dictionary({"S": "/Luminosity", "G": self._group(greys, box, CS="/DeviceRGB").reference})
        return f"/{self._named('ExtGState', mask['G'], pydyf.Dictionary({'SMask': mask}))} gs"

    def _undercoated(
        self, merged: MergedFills, colors: Bytes, names: tuple[str, ...] = (), levels: LevelSets | None = None
    ) -> Chunks:
        under, over = self._plain_coats(merged, colors)
        if levels is not None:
            exact = self._notation.patches(merged)
            for patch in np.flatnonzero(merged.charts >= 0).tolist():
                own = levels.of_chart(merged.charts[patch])
                under[patch], over[patch] = self._chart(own, exact[patch] if patch else None)
        yield from self._coats(under, over, merged.parts, names)

    def _chart(self, levels: LevelSets, region: bytes | None) -> tuple[bytes, bytes]:
        """One chart's undercoat, and the chart cut to its region. The top of the undercoat needs no cut."""
        paths, grain = self._notation.levels(levels), number(levels.grain, 9).encode()
        stack = b"".join(
            b"%s rg\n%sf\n" % pair for pair in zip(spelled_colors(levels.colors), paths, strict=True)
        )
        stack = b"q %s 0 0 %s 0 0 cm\n%sW n\n%sQ\n" % (grain, grain, paths[0], stack)
        if region is None:
            return b"", stack
        box = box_of(levels.rings.points)
        shown = self._shown(self._group([stack], box))
        mask = self._mask(["1 1 1 rg\n", region, "f\n"], box)
        return shown.encode(), f"q {mask} {shown}Q\n".encode()

    def _group(self, content: Iterable[str | bytes], box: Floats | None = None, **attributes: str) -> Any:
        """Content that is composited on its own first, so that opacity applies to it once."""
        return self._form(
            content, box, Group=pydyf.Dictionary({"S": "/Transparency", "I": "true", **attributes})
        )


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
