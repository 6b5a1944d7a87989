"""A display list's items as calls to any Matplotlib renderer.

Matplotlib has no masks, blend modes or gradients. So smooth colour is first cut into cells of one colour,
and only textures are images. Seams are closed as `planecut.display_list.seams` explains.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.image import AxesImage
from matplotlib.path import Path
from matplotlib.text import Text as TextArtist
from matplotlib.transforms import Affine2D, TransformedPath

from planecut._core import resampling
from planecut.base.arrays import Bools, Ints, offsets_of
from planecut.base.colors import as_color, to_bytes
from planecut.display_list.backend import Backend
from planecut.display_list.curves import Shapes, flattened
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills, Markers, Polygons, Strokes, Text, placed
from planecut.display_list.lettering import baseline_of
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint, SolidPaint, lowest
from planecut.display_list.seams import CRACK, merge_fills, merged_whole
from planecut.display_list.shaping import shaped
from planecut.geometry.paths import Paths
from planecut.mpl.brush import IDENTITY, NOWHERE, compound_paths, draw_paths, on_display, within
from planecut.mpl.seams import coarsened, stroke_undercoat
from planecut.mpl.transparency import has_groups, transparency_group
from planecut.writers.canvas import rasterize
from planecut.writers.fonts import outlines_of
from planecut.writers.notation import HAIRLINE, printable

Cells = dict[int, tuple[object, Fills]]
"""By the identity of a paint: that paint, which keeps the identity taken, and its fills in solid colours."""

_FLATNESS = 0.01  # Points: how far the straight pieces of a curve may stray from it.
_IMAGE_DPI = 300
_LONGEST_SIDE = 4096  # Of an image, in pixels.
_MOST_GROUPS = 4
_FIRST_SHAPED = "\u0590"  # Older Matplotlibs cannot set the scripts from Hebrew on.


class RendererBackend(Backend[None]):
    """For one draw.

    Args:
        artist: gives the clip, and its transform leads from the picture to the display.
        pixel: the size of a CSS pixel in the picture.
        ink: the points that a unit of a pen, a dot or a letter measures.
        cells: what earlier draws have cut up.
    """

    def __init__(self, artist: Any, renderer: Any, pixel: float, ink: float, cells: Cells) -> None:
        self._artist, self._renderer, self._transform = artist, renderer, artist.get_transform()
        self._pixel, self._ink, self._cells = pixel, ink, cells
        self._points = artist.points_per_unit()

    def solid_fills(self, fills: Fills) -> None:
        """Where opacities differ, the first group covers all, and each further one what must get denser."""
        colors = to_bytes(fills.paint.colors) / 255
        plain = Fills(self._flat(fills.rings), SolidPaint(colors), np.zeros(len(colors), np.int32), ("",))
        alphas, reached = colors[:, 3], 0.0
        levels = np.unique(alphas[alphas > 0])
        if (alphas == 1).all():
            self._patches(plain, undercoat=True)
        elif not has_groups(self._renderer) or len(levels) > _MOST_GROUPS:
            self._patches(plain, undercoat=False)
        else:
            opaque = plain._replace(paint=SolidPaint(np.maximum(colors, (0, 0, 0, 1))))
            for level in levels.tolist():
                with transparency_group(self._renderer, (level - reached) / (1 - reached)):
                    self._patches(opaque.take(np.flatnonzero(alphas >= level)), undercoat=True)
                reached = level

    def _patches(self, fills: Fills, undercoat: bool) -> None:
        merged = merge_fills(fills, self._pixel)
        rings, colors = self._flat(merged.rings).take(merged.order), merged.colors / 255
        if not len(rings):
            return
        if undercoat and len(colors) > 1:
            labels, means = coarsened(colors[:, :3])
            of_rings = labels.repeat(np.diff(merged.starts)).astype(np.int32)
            coarse, owners, _ = merged_whole(rings, of_rings, len(means), CRACK * self._pixel)
            starts = offsets_of(np.bincount(owners, minlength=len(means)))
            paths = self._paths(coarse.take(np.argsort(owners, kind="stable")), True, starts)
            with self._context(merged.outline) as context:
                stroke_undercoat(self._renderer, context, paths, means[np.diff(starts) > 0])
        with self._context() as context:
            paths = self._paths(rings, True, merged.starts)
            draw_paths(self._renderer, context, paths, faces=colors[np.diff(merged.starts) > 0])

    def level_fills(self, fills: Fills, paint: LevelPaint) -> None:
        self._as_cells(fills, paint)

    def gradient_fills(self, fills: Fills, paint: GradientPaint, rest: Fills) -> None:
        self._as_cells(fills, paint)

    def blended_fills(self, fills: Fills, paint: BlendedPaint) -> None:
        if isinstance(under := lowest(paint), ImagePaint):
            self.image_fills(fills, under)
        else:
            self._as_cells(fills, paint)

    def _as_cells(self, fills: Fills, paint: LevelPaint | GradientPaint | BlendedPaint) -> None:
        from planecut.writers.flattening import solid_cells

        if id(paint) not in self._cells:
            self._cells[id(paint)] = paint, solid_cells(fills._replace(paint=paint), self._pixel)
        self.draw(self._cells[id(paint)][1])

    def image_fills(self, fills: Fills, paint: ImagePaint) -> None:
        """One image of the fills, with whatever is blended over `paint`, cut to their exact outline."""
        outline = self._flat(paint.outline or merge_fills(fills.silhouette(), self._pixel).outline)
        if not len(outline):
            return
        density = self._points * max(_IMAGE_DPI / 72, self._renderer.get_image_magnification())
        low, high = outline.points.min(axis=0) - 2 / density, outline.points.max(axis=0) + 2 / density
        density = min(density, _LONGEST_SIDE / (high - low).max())
        width, height = np.ceil((high - low) * density).astype(int).tolist()
        own = DisplayList((width, height), [placed(fills, density, -low * density)])
        pixels = rasterize(own, (width, height))
        # The clip gives the edge, so opaque colours run past it.
        if (to_bytes(paint.colors[:, 3]) == 255).all():
            resampling.spread_colors(pixels)
            pixels[..., 3] = 255
        (left, top), (right, bottom) = low, low + np.array([width, height]) / density
        axes: Any = self._artist.axes
        image = AxesImage(axes, interpolation="none", origin="upper", extent=(left, right, bottom, top))
        image.set(
            data=pixels, transform=self._transform, figure=self._artist.figure, clip_box=self._clip_box()
        )
        image.set_clip_path(self._clip_path(outline))
        image.draw(self._renderer)

    def strokes(self, strokes: Strokes) -> None:
        pen, lines = strokes.pen, self._flat(strokes.lines)
        if not len(lines) or not pen.width:
            return
        dashes = [dash * self._ink for dash in pen.dashes] * (1 + len(pen.dashes) % 2)
        with self._context() as context:
            paths = self._paths(lines, lines.are_loops(), np.array([0, len(lines)]))
            edges, widths = as_color(pen.color)[None], [pen.width * self._ink]
            draw_paths(
                self._renderer, context, paths, edges=edges, widths=widths, dashes=[(0, dashes or None)]
            )

    def markers(self, markers: Markers) -> None:
        radius = self._renderer.points_to_pixels(markers.diameter / 2 * self._ink)
        disc = Path.circle(radius=radius)
        centres = on_display(self._renderer, self._transform, markers.centres)
        if len(centres):
            with self._context() as context:
                paths = [disc.transformed(Affine2D().translate(*centre)) for centre in centres.tolist()]
                draw_paths(self._renderer, context, paths, faces=markers.colors)

    def polygons(self, polygons: Polygons) -> None:
        if len(polygons.rings):
            colors, width = polygons.colors, HAIRLINE * self._pixel * self._ink
            with self._context() as context:
                paths = self._paths(self._flat(polygons.rings), True, np.arange(len(colors) + 1))
                edges = colors * (colors[:, 3:] == 1) * polygons.abut
                draw_paths(self._renderer, context, paths, faces=colors, edges=edges, widths=[width])

    def text(self, text: Text) -> None:
        """As text, unless it needs several fonts or a script's own rules."""
        letters, size = printable(text.text), text.size * self._ink
        fonts = {glyph.font for glyph in shaped(letters, text.font)}
        place = self._transform.transform(text.position)
        is_plain = all(letter < _FIRST_SHAPED or not letter.isalpha() for letter in letters)
        if len(fonts) == 1 and (font := fonts.pop()) and is_plain and font.path.suffix.lower() == ".ttf":
            start = baseline_of(text._replace(text=letters, position=(0, 0), size=size))[0]
            x, y = place + start * (1, -1) * self._renderer.points_to_pixels(1)
            face = FontProperties(family=[font.family, "sans-serif"], fname=font.path, size=size)
            artist = TextArtist(x, y, letters, color=as_color(text.color).tolist(), fontproperties=face)
            artist.set(figure=self._artist.figure, transform=IDENTITY, clip_box=self._clip_box())
            artist.set(rotation=text.angle, rotation_mode="anchor", usetex=False, parse_math=False)
            artist.draw(self._renderer)
        elif len(rings := outlines_of(text._replace(position=(0, 0), size=size), _FLATNESS)):
            points = place + rings.points * (1, -1) * self._renderer.points_to_pixels(1)
            paths = compound_paths(Paths(points, rings.offsets), True, np.array([0, len(rings)]))
            with self._context() as context:
                draw_paths(self._renderer, context, paths, faces=as_color(text.color)[None])

    def _flat(self, shapes: Shapes) -> Paths:
        return flattened(shapes, _FLATNESS / self._points)

    def _paths(self, parts: Paths, closed: Bools | bool, starts: Ints) -> list[Path]:
        """One for each run of parts that is not empty."""
        shown = Paths(on_display(self._renderer, self._transform, parts.points), parts.offsets)
        return compound_paths(shown, closed, np.unique(starts))

    def _clip_box(self) -> Any:
        return self._artist.get_clip_box() if self._artist.get_clip_on() else None

    def _clip_path(self, outline: Shapes) -> TransformedPath:
        rings, box = self._flat(outline), self._clip_box()
        paths = self._paths(rings, True, np.array([0, len(rings)]))
        return TransformedPath(within(paths[0], box) if paths else NOWHERE, IDENTITY)

    @contextmanager
    def _context(self, outline: Shapes | None = None) -> Iterator[Any]:
        context, artist = self._renderer.new_gc(), self._artist
        context.set_clip_rectangle(self._clip_box())
        if outline is not None:
            context.set_clip_path(self._clip_path(outline))
        elif artist.get_clip_on():
            context.set_clip_path(artist.get_clip_path())
        context.set_snap(False)
        context.set_capstyle("round")
        context.set_joinstyle("round")
        context.set_url(artist.get_url())
        try:
            yield context
        finally:
            context.restore()
