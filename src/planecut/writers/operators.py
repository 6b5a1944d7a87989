"""A page as PDF's painting operators, without transparency. PostScript runs them after a short prologue.

Seams are closed with an undercoat (display_list/seams.py), but no group can be cut to the outline as one.
Most viewers apply a clip to each shape on its own, so that an edge grows harder with every shape that crosses
it. Hence the undercoat is clipped a little inside the outline, which the regions alone then paint. Likewise
levels stop a little inside the outline, and a rim of plain strokes paints that just once.
"""

from abc import abstractmethod
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from planecut.base.arrays import Bytes, Floats, Ints, runs_of, take_runs
from planecut.base.colors import as_color
from planecut.display_list.backend import Backend, check_items
from planecut.display_list.curves import Arc, Shapes, flattened
from planecut.display_list.fitting import FittedCurves
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills, Markers, Polygons, Strokes, Text
from planecut.display_list.page import PageSize
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint
from planecut.display_list.seams import UNDERCOAT_WIDTH, MergedFills, grown
from planecut.geometry.paths import Paths
from planecut.writers.bands import scaling, spelled_colors
from planecut.writers.gradient_patches import GradientPatches
from planecut.writers.images import Encoded, ImageEncoder, ImagePatches
from planecut.writers.level_patches import LevelPatches, LevelProduct, as_product
from planecut.writers.notation import HAIRLINE, Chunks, Notation, number, pdf_path, spelled
from planecut.writers.rims import RIM_GRAIN, RIM_WIDTH, Regions, rims_of

_INSET, _FLATNESS = 0.5, 0.2  # Pixels.
_SHORTEST_FORM = 400  # Bytes. Less is shorter to repeat.


class OperatorWriter(Backend[Chunks]):
    """Draws opaque items. A format adds text, images, layers and the file around them."""

    NOTHING = ()

    def __init__(self, drawing: DisplayList, page: PageSize, threads: int | None) -> None:
        self._drawing, self._page = drawing, page
        self._notation = Notation(drawing, relative=False, threads=threads)
        self._encoder = ImageEncoder(drawing, page, self._notation)
        self._shared_clip = b""  # For the undercoat, if the fills at hand are a part of others.

    @abstractmethod
    def _image(self, file: Encoded) -> str:
        """What shows it in the unit square."""

    @abstractmethod
    def _in_part(self, name: str, content: Iterable[str | bytes]) -> Chunks: ...

    @abstractmethod
    def _defined(self, content: bytes, box: Floats) -> bytes:
        """Stores operators that paint within a box, and gives what runs them in the state at hand."""

    @abstractmethod
    def _line(self, text: Text) -> str:
        """What shows it in the colour at hand."""

    def _reusable(self, content: bytes, box: Floats) -> bytes:
        return content if len(content) < _SHORTEST_FORM else self._defined(content, box)

    def _opacity(self, alpha: float) -> str:
        return ""

    def _content(self) -> Chunks:
        (width, height), (across, down) = self._drawing.size, self._page.in_points
        scale = min(across / width, down / height)
        matrix = (scale, 0, 0, -scale, (across - scale * width) / 2, (down + scale * height) / 2)
        frame = f"0 0 {spelled((width, height))} re"
        yield f"{spelled(matrix, 9)} cm {frame} W n\n"
        if self._drawing.background is not None and self._drawing.background[3] > 0:
            yield f"q {self._paint('rg', self._drawing.background)} {frame} f Q\n"
        for item in self._drawing.items:
            chunks = self.draw(item)
            yield "q\n"
            yield from chunks if isinstance(item, Fills) else self._in_part(item.name, chunks)
            yield "Q\n"

    def solid_fills(self, fills: Fills) -> Chunks:
        merged = self._notation.merged(fills)
        under, over = self._plain_coats(merged, merged.colors[:, :3])
        clip = self._shared_clip or (self._inside(merged.outline) if merged.has_seams else b"")
        return self._coats(under if clip else [], over, merged.parts, fills.names, clip)

    def level_fills(self, fills: Fills, paint: LevelPaint) -> Chunks:
        return self._smooth_patches(LevelProduct.of_one(fills))

    def blended_fills(self, fills: Fills, paint: BlendedPaint) -> Chunks:
        check_items([fills])
        if (product := as_product(fills, self._notation.pixel)) is not None:
            yield from self._smooth_patches(product)
            return
        from planecut.writers.flattening import unblended

        yield from self.draw(unblended(fills, self._notation.pixel))

    def image_fills(self, fills: Fills, paint: ImagePaint) -> Chunks:
        if (images := self._encoder.patches(fills, paint)).patches:
            yield from (images.outline, "W n\n", *self._images(images))

    def gradient_fills(self, fills: Fills, paint: GradientPaint, rest: Fills) -> Chunks:
        """As bands or tiles, since PostScript converters turn a shading into a bitmap."""
        merged = self._notation.merged(fills)
        chosen, regions = self._regions(merged)
        patches = GradientPatches(paint.gradients, self._notation)
        means = np.empty((len(paint.gradients.foci), 3))
        means[paint.charts[paint.charts >= 0]] = paint.colors[paint.charts >= 0, :3]
        contents, inks = patches.painted(regions), spelled_colors(means[regions.charts])
        flat = merged._replace(rings=flattened(merged.rings, 2 * _FLATNESS * self._notation.pixel))
        exact, rough = self._notation.patches(merged), self._notation.patches(flat, rough=True)
        # Those that are lit alike follow each other, so that their text compresses.
        order = np.lexsort([patches.kinds, merged.parts[chosen]]).tolist()
        under = [
            b"%s rg %s RG\n%sB\n" % (inks[n], inks[n], rough[chosen[n]]) if rough[chosen[n]] else b""
            for n in order
        ]
        over = [
            b"q %sW n %sQ\n" % (exact[chosen[n]], contents[n]) if exact[chosen[n]] else b"" for n in order
        ]
        self._shared_clip = self._inside(merged.outline)
        between = ["q\n", *self.draw(rest), "Q\n"]
        clip, self._shared_clip = self._shared_clip, b""
        yield from self._coats(under, over, merged.parts[chosen], fills.names, clip, between)

    def _smooth_patches(self, product: LevelProduct) -> Chunks:
        """The rims; well inside the outline, the undercoat and the bands; and then the plain patches."""
        from planecut.geometry.arrangement import shrunk

        merged, names, notation = self._notation.merged(product.fills), product.fills.names, self._notation
        chosen, regions = self._regions(merged)
        if not len(regions.rings) or not len(merged.outline):
            yield from self.solid_fills(product.fills)
            return
        smooth, grain = LevelPatches(product.paint, notation, self._reusable), RIM_GRAIN * notation.pixel
        outline = flattened(merged.outline, _FLATNESS * notation.pixel)
        inset = shrunk(outline, RIM_WIDTH * notation.pixel)
        (path,) = notation.in_grains(inset, np.array([0, len(inset)]), grain)
        clip = path and b"%s%sW n %s" % (scaling(grain), path, scaling(1 / grain))
        # A rim runs well under the bands, so that no seam shows between the two.
        narrow, wide = (
            scaling(grain) + f"{number(width / RIM_GRAIN)} w 1 j ".encode()
            for width in (UNDERCOAT_WIDTH, 4 * RIM_WIDTH)
        )
        under, over = self._plain_coats(merged, merged.colors[:, :3])
        paths, rims, bands = notation.patches(merged), [b""] * len(over), [b""] * len(over)
        coats, contents = smooth.painted(regions)
        if not smooth.is_single:
            strokes = rims_of(regions, None, smooth.colors_at, notation)
            coats = [coat + narrow + own for coat, own in zip(coats, strokes, strict=True)]
        edges = rims_of(regions, outline, smooth.colors_at, notation)
        for patch, coat, rim, content in zip(chosen.tolist(), coats, edges, contents, strict=True):
            if paths[patch]:
                under[patch], over[patch] = b"q %sQ\n" % coat, b""
                rims[patch] = rim and b"q %sW n %s%sQ\n" % (paths[patch], wide, rim)
                bands[patch] = b"q %sW n %sQ\n" % (paths[patch], content)
        yield from self._coat(rims, merged.parts, names)
        # Among gradients, the undercoat runs on under those.
        inside: list[str | bytes] = ["Q q ", clip] if self._shared_clip else []
        painted = [*inside, *self._coat(bands, merged.parts, names)] if clip else []
        clip = self._shared_clip or clip
        yield from self._coats(under if clip else [], over, merged.parts, names, clip, clipped=painted)

    def _regions(self, merged: MergedFills) -> tuple[Ints, Regions]:
        """The patches that have a chart, and their polygons."""
        chosen = np.flatnonzero(merged.charts >= 0)
        positions, starts = take_runs(merged.starts, chosen)
        rings = flattened(merged.rings, _FLATNESS * self._notation.pixel).take(merged.order[positions])
        return chosen, Regions(rings, starts, merged.charts[chosen].astype(np.int64))

    def _inside(self, outline: Shapes) -> bytes:
        """The clip for an undercoat. Where the inset turns inside out, the outline holds it."""
        if not isinstance(outline, Paths | FittedCurves):  # These are not merged, so they have inner edges.
            return b"%sW n\n" % self._notation.rings(outline)
        pixel = self._notation.pixel
        inset = grown(flattened(outline, _FLATNESS * pixel), -_INSET * pixel / (UNDERCOAT_WIDTH / 2))
        paths = self._notation.rings(outline), self._notation.rings(inset, rough=True)
        return b"%sW n %sW n\n" % paths if all(paths) else b""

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
            shown.append(f"{spelled(matrix.T, 5)} cm {self._image(file)}".encode())
        under, over = [], []
        for patch, use in zip(images.patches, shown, strict=True):
            under.append((patch.name, patch.undercoat and b"q %sW n %s Q\n" % (patch.undercoat, use)))
            over.append((patch.name, b"q %s%s Q\n" % (patch.undercoat and patch.path + b"W n ", use)))
        for coat in under[::-1], over:
            for name, run in groupby(coat, lambda pair: pair[0]):
                painted = [text for _, text in run]
                yield from painted if alphas else self._in_part(name, painted)

    def _plain_coats(self, merged: MergedFills, colors: Bytes) -> tuple[list[bytes], list[bytes]]:
        """Each patch's undercoat and its fill, in one colour."""
        inks = spelled_colors(colors / 255)
        rough, exact = (self._notation.patches(merged, rough=is_rough) for is_rough in (True, False))
        under = [b"%s RG\n%sS\n" % pair if pair[1] else b"" for pair in zip(inks, rough, strict=True)]
        return under, [b"%s rg\n%sf\n" % pair if pair[1] else b"" for pair in zip(inks, exact, strict=True)]

    def _coats(
        self,
        under: list[bytes],
        over: list[bytes],
        parts: Ints,
        names: tuple[str, ...],
        clip: bytes = b"",
        between: Iterable[str | bytes] = (),
        clipped: Iterable[str | bytes] = (),
    ) -> Chunks:
        """The undercoats backwards, and then the patches. With names, they are marked with their parts.

        Args:
            between, clipped: painted after the undercoats, outside their clip and inside it.
        """
        if under:
            yield from ("q ", clip, f"{number(UNDERCOAT_WIDTH * self._notation.pixel)} w 2 j\n")
            yield from (*self._coat(under, parts, names, -1), *clipped, "Q\n")
        yield from between
        yield from self._coat(over, parts, names)

    def _coat(self, patches: list[bytes], parts: Ints, names: tuple[str, ...], step: int = 1) -> Chunks:
        for start, end in runs_of(parts)[::step]:
            if own := b"".join(patches[start:end][::step]):
                yield from self._in_part(names[parts[start]], [own]) if names else [own]

    def text(self, text: Text) -> Chunks:
        yield f"{self._paint('rg', as_color(text.color))}\n{self._line(text)}"

    formula = text

    def strokes(self, strokes: Strokes) -> Chunks:
        if len(strokes.lines):
            pen = strokes.pen
            dashes = spelled(pen.dashes)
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
            operator = b"B" if polygons.abut and colors[start][3] == 1 else b"f"
            for ring, color in zip(rings[start:end], colors[start:end], strict=True):
                ink = " ".join(map(number, color[:3])).encode()
                yield b"%s rg %s RG\n%s%s\n" % (ink, ink, ring, operator) if ring else b""

    def _paint(self, operator: str, rgba: Floats) -> str:
        return f"{spelled(rgba[:3])} {operator} {self._opacity(rgba[3])}"
