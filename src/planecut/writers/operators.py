"""A page as PDF's painting operators, without transparency. PostScript runs them after a short prologue.

Seams are closed with an undercoat (display_list/seams.py), but no group can be cut to the outline as one.
Most viewers apply a clip to each shape on its own, so that an edge grows harder with every shape that crosses
it. Hence the undercoat is clipped a little inside the outline, which the regions alone then paint.
"""

from abc import abstractmethod
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from planecut.base.arrays import Bytes, Floats, Ints, owners_of, runs_of
from planecut.base.colors import as_color, to_bytes
from planecut.display_list.backend import Backend
from planecut.display_list.curves import Arc, Shapes, flattened
from planecut.display_list.fitting import FittedCurves
from planecut.display_list.gradients import Gradients
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills, Markers, Polygons, Strokes
from planecut.display_list.page import PageSize
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint, LevelSets
from planecut.display_list.seams import UNDERCOAT_WIDTH, MergedFills, grown, merge_fills
from planecut.geometry.paths import Paths
from planecut.writers.images import Encoded, ImageEncoder, ImagePatches
from planecut.writers.notation import HAIRLINE, Chunks, Notation, number, pdf_path

_INSET, _FLATNESS = 0.5, 0.1  # Pixels.
_OVERLAP = 2  # A level is left out where the one so many above it is, so that few cross any edge.
_CIRCLE = np.array([(1, 0.5523), (0.5523, 1), (0, 1)]) @ [1, 1j] * 1j ** np.arange(4)[:, None]
_CIRCLE_TEXT = "%.3f %.3f m " + ("%.3f " * 6 + "c ") * 4
_SIDES = 24  # Of a shade's bands, which differ too little for corners to show.
_BYTES = [f"{count / 255:.3f}".strip("0").rstrip(".") or "0" for count in range(256)]


class OperatorWriter(Backend[Chunks]):
    """Draws opaque items. A format adds text, images, layers and the file around them."""

    def __init__(self, drawing: DisplayList, page: PageSize, threads: int | None) -> None:
        self._drawing, self._page = drawing, page
        self._notation = Notation(drawing, relative=False, threads=threads)
        self._encoder = ImageEncoder(drawing, page, self._notation)
        self._whole = b""  # The clip for the undercoat, if the fills at hand are a part of others.

    @abstractmethod
    def _image(self, file: Encoded) -> str:
        """What shows it in the unit square."""

    @abstractmethod
    def _in_part(self, name: str, content: Iterable[str | bytes]) -> Chunks: ...

    def _reusable(self, content: bytes, box: Floats) -> bytes:
        """What paints the same, and may be shorter to repeat."""
        return content

    def _opacity(self, alpha: float) -> str:
        return ""

    def _content(self) -> Chunks:
        (width, height), (across, down) = self._drawing.size, self._page.in_points
        scale = min(across / width, down / height)
        matrix = (scale, 0, 0, -scale, (across - scale * width) / 2, (down + scale * height) / 2)
        frame = f"0 0 {number(width)} {number(height)} re"
        yield f"{' '.join(number(value, 9) for value in matrix)} cm {frame} W n\n"
        if self._drawing.background is not None and self._drawing.background[3] > 0:
            yield f"q {self._paint('rg', self._drawing.background)} {frame} f Q\n"
        for item in self._drawing.items:
            chunks = self.draw(item)
            yield "q\n"
            yield from chunks if isinstance(item, Fills) else self._in_part(item.name, chunks)
            yield "Q\n"

    def solid_fills(self, fills: Fills) -> Chunks:
        return self._patches(fills, None)

    def level_fills(self, fills: Fills, paint: LevelPaint) -> Chunks:
        return self._patches(fills, paint.levels)

    def blended_fills(self, fills: Fills, paint: BlendedPaint) -> Chunks:
        from planecut.writers.flattening import unblended

        for item in unblended(fills, self._notation.pixel, self._notation.threads):
            yield from ("q\n", *self.draw(item), "Q\n")

    def image_fills(self, fills: Fills, paint: ImagePaint) -> Chunks:
        if (images := self._encoder.patches(fills, paint)).patches:
            yield from (images.outline, "W n\n", *self._images(images))

    def gradient_fills(self, fills: Fills, paint: GradientPaint, rest: Fills) -> Chunks:
        """As bands, since PostScript converters turn a shading into a bitmap."""
        if not len(fills.rings):
            return
        merged = self._merged(fills)
        chosen, paths = np.flatnonzero(merged.charts >= 0), self._notation.patches(merged)
        rings = flattened(merged.rings, self._notation.pixel).take(merged.order)
        means = np.empty((len(paint.gradients.foci), 3))
        means[paint.charts[paint.charts >= 0]] = paint.colors[paint.charts >= 0, :3]
        under, over = [], []
        for patch, color in zip(chosen.tolist(), spelled_colors(means[merged.charts[chosen]]), strict=True):
            if not (path := paths[patch]):
                under.append(b"")
                over.append(b"")
                continue
            points = rings.points[slice(*rings.offsets[merged.starts[patch : patch + 2]])]
            bands = _banded(paint.gradients, merged.charts[patch], points, self._notation)
            under.append(b"%s RG\n%sS\n" % (color, path))
            over.append(b"q %sW n\n%sQ\n" % (path, bands.encode()))
        self._whole = self._inside(merged.outline)
        between = ["q\n", *self.draw(rest), "Q\n"]
        clip, self._whole = self._whole, b""
        yield from self._coats(under, over, merged.parts[chosen], fills.names, clip, between)

    def _merged(self, fills: Fills) -> MergedFills:
        return merge_fills(fills, self._notation.pixel, self._notation.threads)

    def _patches(self, fills: Fills, levels: LevelSets | None) -> Chunks:
        if not len(fills.rings):
            return
        merged = self._merged(fills)
        under, over = self._plain_coats(merged, merged.colors[:, :3])
        if levels is not None:
            flat = flattened(merged.rings, _FLATNESS * self._notation.pixel)
            insets = self._notation.patches(merged._replace(rings=self._inset(flat)), rough=True)
            exact = self._notation.patches(merged)
            for patch in np.flatnonzero(merged.charts >= 0).tolist():
                under[patch] = bands = self._bands(levels.of_chart(merged.charts[patch]))
                # Twice away from the edge, since narrow bands let a little through.
                again = b"%sW n %s" % (insets[patch], bands) if insets[patch] else b""
                over[patch] = b"q %sW n %s%sQ\n" % (exact[patch], bands, again) if exact[patch] else b""
        clip = self._whole or (self._inside(merged.outline) if merged.has_seams else b"")
        yield from self._coats(under if clip else [], over, merged.parts, fills.names, clip)

    def _inset(self, rings: Paths) -> Paths:
        return grown(rings, -_INSET * self._notation.pixel / (UNDERCOAT_WIDTH / 2))

    def _inside(self, outline: Shapes) -> bytes:
        """The clip for an undercoat. Where the inset turns inside out, the outline holds it."""
        if not isinstance(outline, Paths | FittedCurves):  # These are not merged, so they have inner edges.
            return b"%sW n\n" % self._notation.rings(outline)
        inset = self._inset(flattened(outline, _FLATNESS * self._notation.pixel))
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
    ) -> Chunks:
        """The undercoats backwards, and then the patches. With names, they are marked with their parts."""

        def painted(coat: list[bytes], step: int) -> Chunks:
            for start, end in runs_of(parts)[::step]:
                own = [b"".join(coat[start:end][::step])]
                yield from self._in_part(names[parts[start]], own) if names else own

        if under:
            yield from ("q ", clip, f"{number(UNDERCOAT_WIDTH * self._notation.pixel)} w 2 j\n")
            yield from (*painted(under, -1), "Q\n")
        yield from between
        yield from painted(over, 1)

    def _bands(self, levels: LevelSets) -> bytes:
        """What paints one chart, and a little round it."""
        # A level runs against the one that it is a hole in. Its text then repeats, and compresses to nothing.
        turned = levels.rings.reversed(owners_of(levels.ring_starts) // _OVERLAP % 2 == 1)
        paths, grain = self._notation.levels(levels._replace(rings=turned)), number(levels.grain, 9).encode()
        holes = paths[_OVERLAP : levels.nested_count] + [b""] * len(paths)
        rows = zip(spelled_colors(levels.colors), paths, holes, strict=False)
        bands = b"".join(b"%s rg\n%s%sf\n" % row for row in rows if row[1])
        return self._reusable(
            b"q %s 0 0 %s 0 0 cm\n%sW n\n%sQ\n" % (grain, grain, paths[0], bands), box_of(levels)
        )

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
            operator = b"B" if polygons.abut and colors[start][3] == 1 else b"f"
            for ring, color in zip(rings[start:end], colors[start:end], strict=True):
                spelled = " ".join(map(number, color[:3])).encode()
                yield b"%s rg %s RG\n%s%s\n" % (spelled, spelled, ring, operator) if ring else b""

    def _paint(self, operator: str, rgba: Floats) -> str:
        return f"{' '.join(map(number, rgba[:3]))} {operator} {self._opacity(rgba[3])}"


def box_of(levels: LevelSets) -> Floats:
    points = levels.rings.points
    return np.concatenate([np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))])


def spelled(values: Floats, decimals: int = 4) -> str:
    return " ".join(number(value, decimals) for value in values.ravel().tolist())


def spelled_colors(colors: Floats) -> list[bytes]:
    return [f"{_BYTES[r]} {_BYTES[g]} {_BYTES[b]}".encode() for r, g, b in to_bytes(colors).tolist()]


def _banded(gradients: Gradients, gradient: int, points: Floats, notation: Notation) -> str:
    """Covers these points. Under a shade, the bands are painted again inside each band of that."""
    offsets, colors = gradients.bands(gradient, notation.pixel)
    focus, reach, shade = (
        gradients.foci[gradient],
        gradients.reach(gradient, points),
        gradients.shades[gradient],
    )
    # From the inside out. As in a chart, each runs against the one that it is a hole in.
    ways = np.where(np.arange(len(offsets) + 1) // _OVERLAP % 2, -1, 1)
    ends = np.append(offsets, reach) if np.isnan(focus) else offsets
    if np.isnan(focus):
        shapes = [_rectangle(end, reach, way) for end, way in zip(ends.tolist(), ways.tolist(), strict=True)]
    else:
        circles = np.append(1, _CIRCLE) * ends[:, None] + focus * (1 - ends[:, None])
        rows = np.stack([circles.real, circles.imag * ways[:-1, None]], axis=-1).reshape(len(ends), 26)
        shapes = [*(_CIRCLE_TEXT % tuple(row) for row in rows.tolist()), _rectangle(reach, reach, ways[-1])]
    frame = f"{spelled(gradients.frames[gradient])} cm\n"

    def stack(tint: Floats | float, low: int, high: int, has_holes: bool = False) -> str:
        holes = [""] * (low + _OVERLAP) + shapes[low:] if has_holes else [""] * len(shapes)
        painted = [
            f"{ink.decode()} rg {shapes[band]}{holes[band]}f\n"
            for band, ink in enumerate(spelled_colors(colors[low : high + 1] * tint), low)
        ]
        return frame + "".join(painted[::-1])

    if shade < 0:
        return stack(1, 0, len(offsets))
    ends, tints = gradients.bands(shade, notation.pixel)
    regions = gradients.regions(shade, ends, gradients.reach(shade, points), _SIDES)
    # A band of the shade needs only those that lie between its two edges, or that one edge surrounds.
    met = np.searchsorted(offsets, gradients.offsets_at(gradient, regions))
    lows, highs = np.append(met.min(axis=1), 0), np.append(met.max(axis=1), len(offsets))
    origin = np.array([np.nan_to_num(focus), 0, 1]) @ gradients.frames[gradient]
    lows = np.minimum(lows, np.roll(lows, 1)) * (not np.isnan(focus + gradients.foci[shade]))
    lows[np.searchsorted(ends, gradients.offsets_at(shade, origin))] = 0
    highs = np.maximum(highs, np.append(0, highs[:-1]))
    edges = notation.each_ring(Paths.uniform(regions))
    clips = [f"{edge.decode()}W n " if edge else None for edge in edges] + [""]
    bands = list(zip(clips, tints, lows.tolist(), highs.tolist(), strict=True))[::-1]
    return "".join(
        f"q {clip}{stack(tint, low, high, bool(clip))}Q\n"
        for clip, tint, low, high in bands
        if clip is not None
    )


def _rectangle(end: float, reach: float, way: int) -> str:
    return f"{-reach:g} {-way * reach:g} {end + reach:.3f} {2 * way * reach:g} re "
