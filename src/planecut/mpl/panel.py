"""A finished picture as an artist of a 2D axes."""

import math
from typing import Any

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_vector
from planecut.display_list.items import DisplayList, Fills, Item, inked, placed
from planecut.display_list.paints import SolidPaint
from planecut.errors import InputError
from planecut.geometry.paths import Paths
from planecut.mpl import internals
from planecut.mpl.brush import draws_pixels
from planecut.mpl.painting import Cells, RendererBackend
from planecut.mpl.shown import Shown
from planecut.picture import Picture
from planecut.writers.canvas import rasterize


class ShownPicture(Shown, Artist):
    """What `show` adds to a 2D axes. A picture's lines and text keep their size on paper, as Matplotlib's do.

    Attributes:
        drawing: what is drawn.
    """

    axes = Artist.axes

    def __init__(self, source: Picture | DisplayList, axes: Any, extent: ArrayLike | None) -> None:
        Artist.__init__(self)
        Shown.__init__(self, source.scene.color_scales if isinstance(source, Picture) else ())
        box = None if extent is None else as_vector(extent, "extent", 4)
        if box is not None and (box[0] == box[1] or box[2] == box[3]):
            raise InputError(f"extent is left, right, bottom and top, round some area: not {box.tolist()}")
        self._picture: Picture | None = None
        self._ink: float | None = None
        self._cells: Cells = {}
        is_alone = box is None and not axes.has_data()
        if isinstance(source, Picture):
            room = axes.get_position(original=True).size * axes.figure.bbox.size
            if box is not None:
                self._place(axes, (1, 1), box)
                room = self.get_window_extent().size
            room = np.maximum(room * 72 / axes.figure.dpi, 1)
            self._picture = _for_panel(source, *room.tolist())
            source = self._picture.drawing
            self._ink = float((room / source.size).min())
        self.drawing = source
        self._place(axes, source.size, box)
        if is_alone:
            axes.set_axis_off()
        axes.add_artist(self)

    def _place(self, axes: Any, size: tuple[float, float], box: Floats | None) -> None:
        left, right, bottom, top = (0, size[0], size[1], 0) if box is None else box.tolist()
        self._size = size
        self._to_data = (
            Affine2D().scale((right - left) / size[0], (bottom - top) / size[1]).translate(left, top)
        )
        self.set_transform(self._to_data + axes.transData)
        if box is None:
            axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        else:
            axes.update_datalim([(left, bottom), (right, top)])
            axes.autoscale_view()
        axes.apply_aspect()

    def _corners(self) -> Floats:
        """On the display: the top left one, and those to its right and below it."""
        return np.asarray(self.get_transform().transform(np.diag(self._size)[[0, 0, 1]] * [[0], [1], [1]]))

    def points_per_unit(self) -> float:
        """What one of the drawing's units measures on paper now."""
        origin, *others = self._corners()
        scales = np.linalg.norm(others - origin, axis=1) / self._size
        return max(float(np.nan_to_num(scales).max() * 72 / self.figure.dpi), 1 / max(self._size))

    def project(self, points: ArrayLike) -> Floats:
        """(..., 3) points in space as (..., 2) data coordinates."""
        if self._picture is None:
            raise InputError("a drawing has no camera to find a point in space: show the picture itself")
        flat = self._picture.project(points)[..., :2]
        return self._to_data.transform(flat.reshape(-1, 2)).reshape(flat.shape)

    def get_window_extent(self, renderer: Any = None) -> Bbox:
        corners = self._corners()
        return Bbox([corners.min(axis=0), corners.max(axis=0)])

    def get_cursor_data(self, event: Any) -> None:
        return None

    def __getstate__(self) -> dict[str, Any]:
        state: Any = Artist.__getstate__(self)
        return {**state, "_cells": {}}

    @allow_rasterization  # type: ignore[untyped-decorator]
    def draw(self, renderer: Any) -> None:
        if not self.get_visible() or internals.only_measures(renderer):
            return
        ink, (origin, right, below) = self._ink or self.points_per_unit(), self._corners()
        scale = (right[0] - origin[0]) / self._size[0]
        upright = origin + scale * np.diag(self._size) * (1, -1)
        renderer.open_group("planecut", self.get_gid())
        if (
            draws_pixels(renderer)
            and self.get_transform().is_affine
            and scale > 0
            and np.allclose([right, below], upright, 0, 0.01)
        ):
            self._draw_pixels(renderer, origin, scale, renderer.points_to_pixels(ink))
        else:
            backend = RendererBackend(self, renderer, self.drawing.pixel, ink, self._cells)
            for item in self._items(renderer):
                backend.draw(item)
        renderer.close_group("planecut")
        self.stale = False

    def _items(self, renderer: Any = None) -> list[Item]:
        """With the background. PostScript, which has no opacity, gets them flattened."""
        drawing = self.drawing
        if type(internals.backend_of(renderer)).__name__ == "RendererPS":
            from planecut.writers.flattening import flattened_drawing

            drawing = flattened_drawing(drawing, None)
        if drawing.background is None:
            return drawing.items
        page = Paths.of([np.multiply([(0, 0), (1, 0), (1, 1), (0, 1)], drawing.size)])
        return [
            Fills(page, SolidPaint(drawing.background[None]), np.zeros(1, np.int32), ("",)),
            *drawing.items,
        ]

    def _draw_pixels(self, renderer: Any, origin: Floats, scale: float, ink: float) -> None:
        """On Agg, our own canvas paints just the pixels that show. It weighs by area, so it has no seams."""
        boxes = [self.get_window_extent(), Bbox.from_bounds(0, 0, renderer.width, renderer.height)]
        if self.get_clip_on() and (clip := self.get_clip_box()) is not None:
            boxes.append(clip)
        low = np.floor(np.max([box.min for box in boxes], axis=0))
        high = np.ceil(np.min([box.max for box in boxes], axis=0))
        if (high <= low).any():
            return
        width, height = (high - low).astype(int).tolist()
        offset = origin[0] - low[0], high[1] - origin[1]
        items = [placed(inked(item, ink), scale, offset) for item in self._items()]
        pixels = rasterize(DisplayList((width, height), items), (width, height))
        context = renderer.new_gc()
        self._set_gc_clip(context)  # type: ignore[attr-defined]
        renderer.draw_image(context, *low, pixels[::-1])
        context.restore()

    def set_alpha(self, alpha: float | None) -> None:
        if alpha is not None and not math.isclose(alpha, 1):
            raise InputError("a picture has no alpha of its own: give the scene's colours one")


def _for_panel(picture: Picture, width: float, height: float) -> Picture:
    """As it prints in so many points. The colour bar is left to Matplotlib, unless it was asked for."""
    if picture.is_edited:
        return picture
    return picture.without_own_colorbar().on_paper(f"{width:f}pt", f"{height:f}pt")
