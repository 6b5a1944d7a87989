"""Where the model and its furniture stand on the page.

    +--------------------+-------------+
    | model, annotations | colour bars |
    | and axes           | legend      |
    +--------------------+-------------+
    | triad    scale bar |
    +--------------------+

The view stays where the camera has it if the rest fits round it. Otherwise it moves, and then shrinks: it is
drawn by the same camera with fewer pixels. So every method draws it as usual, and pens keep their widths.
"""

import copy
import logging
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.base.colors import INK_COLOR, as_color
from planecut.base.lengths import PaperScale
from planecut.display_list.items import Item
from planecut.errors import InputError
from planecut.figure.annotations import Annotations, box_in_view
from planecut.figure.axes import axes
from planecut.figure.blocks import Block, Theme
from planecut.figure.colorbars import colorbar
from planecut.figure.legends import legend
from planecut.figure.scale_bars import scale_bar
from planecut.figure.triad import triad
from planecut.figure.typesetting import as_text, typeset
from planecut.options.furniture import FURNITURE
from planecut.options.paper_lengths import scene_on, settings_on
from planecut.options.pens import pens_for
from planecut.options.settings import FILLED_STYLES, Settings, has_lines
from planecut.scene.camera import Camera, planes_of
from planecut.scene.color_scale import ColorScale
from planecut.scene.exact_shapes import Plane
from planecut.scene.floor import with_shadow
from planecut.scene.plane import remains_of
from planecut.scene.scene import Scene
from planecut.scene.section import cut
from planecut.visibility.view_meshes import meshed_for_pixels

_FONT_SHARE, _LEAST_FONT_PIXELS, _LEAST_FONT_POINTS = 0.02, 11.0, 8.0
_LEAST_SHRINKAGE = 0.25
_MOST_ROUNDS = 60


class Layout(NamedTuple):
    size: tuple[int, int]
    """Of the page."""
    camera: Camera
    """That draws the model."""
    offset: Ints
    """Where on the page that camera's top left corner is."""
    furniture: Block
    """In that camera's coordinates."""
    theme: Theme


class Figure:
    """A view with its annotations and furniture.

    Args:
        is_steady: whether the model counts as filling the frame, so that a film's furniture stands still.
        is_to_scale: whether the model must keep its size, so that the page grows instead.
    """

    def __init__(
        self, scene: Scene, camera: Camera, settings: Settings, is_steady: bool, is_to_scale: bool
    ) -> None:
        self._is_to_scale = is_to_scale
        self._scene, self._camera, self._settings, self._is_steady = scene, camera, settings, is_steady
        self._planes = planes_of(settings["section"], scene, camera)

    def layout(self, paper: PaperScale) -> Layout:
        settings, scales = self._settings, self._scales()
        layout = self._fitted(paper, scales)
        if layout is None and scales and settings["colorbar"] is None:
            logging.getLogger("planecut").warning(
                "the picture has no room for %d colour bar(s): give a larger size, or colorbar=False",
                len(scales),
            )
            layout = self._fitted(paper, [])
        if layout is None:
            raise InputError(
                "the furniture leaves no room for the model: give a larger size, a smaller font_size, or crop"
            )
        return layout

    def overlay(self, layout: Layout) -> list[Item]:
        """All that is drawn over the model, in the page's coordinates."""
        blocks = [layout.furniture]
        if self._scene.annotations:
            page = np.array([(0, 0), layout.size], np.float64) - layout.offset
            model = self._meshed(layout.camera)
            model = cut(model, self._planes).capped if self._planes else model
            notes = Annotations(self._scene, layout.camera, layout.theme, page, layout.furniture.items)
            blocks.append(notes.drawn(model, self._settings["cull"], self._settings["threads"]))
        return Block.of(blocks).moved(layout.offset).items

    def _meshed(self, camera: Camera) -> Scene:
        view = meshed_for_pixels(self._scene, camera, self._settings)
        return self._scene if view is None else view.scene

    def _scales(self) -> list[ColorScale]:
        """Those that get a colour bar. A line drawing shows none of its faces' fields."""
        scene, wish = self._scene, self._settings["colorbar"]
        shown = scene.objects if self._settings["style"] in FILLED_STYLES else scene.lines + scene.points
        scales = list({item.color_scale: None for item in shown if item.color_scale is not None})
        return [] if wish is False else scales

    @cached_property
    def _bounds(self) -> Floats:
        return (remains_of(self._scene, self._planes) if self._planes else self._scene).bounds

    @cached_property
    def _model_box(self) -> Floats:
        """In the first camera's pixels."""
        is_endless = any(isinstance(mesh, Plane) and mesh.infinite for mesh in self._scene.meshes)
        if self._is_steady or is_endless:
            return np.array([(0, 0), self._camera.size], np.float64)
        model = self._meshed(self._camera)
        points = (remains_of(model, self._planes) if self._planes else model).used_vertices
        if self._settings["floor"]:
            points = np.vstack([points, with_shadow(self._scene, self._camera, self._planes).used_vertices])
        return box_in_view(self._camera, points, 0)

    def _ink_reach(self, paper: PaperScale) -> float:
        """How far strokes and dots may stand out of the model's box."""
        scene, settings = scene_on(paper, self._scene), settings_on(paper, self._settings)
        widths = [lines.width for lines in scene.lines] + [points.size for points in scene.points]
        if has_lines(settings) or scene.has_ink:
            widths += [pen.width for pen in pens_for(settings).values()]
        return max(widths, default=0) / 2

    def _fitted(self, paper: PaperScale, scales: list[ColorScale]) -> Layout | None:
        settings, theme, page = (
            self._settings,
            theme_of(self._settings, self._camera.size, paper),
            np.array(self._camera.size),
        )
        camera, origin = self._camera, np.zeros(2, np.int64)
        if not scales and not any(map(settings.get, FURNITURE)):
            return Layout(camera.size, camera, origin, Block.of([]), theme)
        margin, reach = 0.3 * theme.font_size, self._ink_reach(paper)
        for _ in range(_MOST_ROUNDS):
            shrinkage = camera.size[1] / page[1]
            centres = np.array(camera.size) / 2, page / 2
            body = (self._model_box - centres[1]) * shrinkage + centres[0] + [[-reach], [reach]]
            if not np.isfinite(body).all():
                body = np.array([centres[0], centres[0]])
            whole = self._arranged(body, camera, scales, theme)
            if settings["crop"]:
                low, high = np.floor(whole.box[0] - margin / 3), np.ceil(whole.box[1] + margin / 3)
                width, height = (high - low).astype(int).tolist()
                return Layout((width, height), camera, -low.astype(np.int64), whole, theme)
            excess = whole.size + 2 * margin - page
            if self._is_to_scale and (excess > 0).any():
                width, height = np.ceil(page + np.maximum(excess, 0)).astype(int).tolist()
                offset = np.rint(np.array([width, height]) / 2 - whole.box.mean(axis=0)).astype(np.int64)
                return Layout((width, height), camera, offset, whole, theme)
            if (excess <= 0).all():
                is_inside = shrinkage == 1 and (whole.box[0] >= 0).all() and (whole.box[1] <= page).all()
                offset = origin if is_inside else np.rint(page / 2 - whole.box.mean(axis=0)).astype(np.int64)
                return Layout(self._camera.size, camera, offset, whole, theme)
            if shrinkage <= _LEAST_SHRINKAGE:
                break
            # Text does not shrink, so this falls short, and the next round comes closer.
            shrinkage = max(shrinkage * min(1 - (excess / whole.size).max(), 0.99), _LEAST_SHRINKAGE)
            camera = copy.copy(self._camera)
            camera.size = max(round(page[0] * shrinkage), 1), max(int(page[1] * shrinkage), 1)
        return None

    def _arranged(self, body: Floats, camera: Camera, scales: list[ColorScale], theme: Theme) -> Block:
        """The furniture, in a box that holds the model too."""
        scene, settings, em = self._scene, self._settings, theme.font_size
        titles = settings["axis_labels"] or "xyz"
        blocks = [Block([], body), Block([], Annotations(scene, camera, theme).box)]
        if settings["axes"]:
            units = [f"{name} ({scene.unit})" if scene.unit else name for name in titles]
            blocks.append(axes(self._bounds, camera, settings["axis_labels"] or units, theme))
        middle = Block.of(blocks)
        (left, _), (right, bottom) = middle.box
        corner = Block.of([])
        if settings["triad"]:
            corner = triad(camera, titles, theme).at((left, bottom + 0.3 * em), (0, 0))
            blocks.append(corner)
        if settings["scale_bar"]:
            length = settings["scale_bar_length"]
            bar = scale_bar(scene, camera, length, max((body[1, 0] - body[0, 0]) / 3, 2 * em), theme)
            start = max(right - bar.size[0], corner.box[1, 0] + em, left)
            base = max(bottom + 0.3 * em + bar.size[1], corner.box[1, 1])
            blocks.append(bar.at((start, base), (0, 1)))
        right = Block.of(blocks).box[1, 0]
        side = self._side(scales, middle.size[1], theme).at((right + em, middle.box[:, 1].mean()), (0, 0.5))
        return Block.of([*blocks, side])

    def _side(self, scales: list[ColorScale], height: float, theme: Theme) -> Block:
        """The colour bars in a row, with the legend below them if there is room, or else beside them."""
        em, title, wish = theme.font_size, self._settings["colorbar"], self._settings["legend"]
        room = self._camera.size[1] - 2 * em
        length = min(max(0.7 * height, 8 * em), 22 * em, 0.7 * self._camera.size[1])
        bars = Block.of([])
        for scale in scales:
            text = _wrapped(title if isinstance(title, str) else as_text(scale.label or ""), room, theme)
            bar = colorbar(scale, text, length, theme)
            bars = Block.of([bars, bar.moved((max(bars.box[1, 0] + em, 0) - bar.box[0, 0], 0))])
        if not wish:
            return bars
        entries = wish if isinstance(wish, Mapping) else None
        key = legend(scene_on(theme.paper, self._scene), entries, room, theme)
        if not scales:
            return key
        if bars.size[1] + key.size[1] + em <= room:
            return Block.of([bars, key.at((0, bars.box[1, 1] + em), (0, 0))])
        return Block.of([bars, key.at((bars.box[1, 0] + em, bars.box[:, 1].mean()), (0, 0.5))])


def theme_of(settings: Settings, page: tuple[int, int], paper: PaperScale) -> Theme:
    size, background = settings["font_size"], settings["background"]
    least = _LEAST_FONT_POINTS * paper.point if paper.is_printed else _LEAST_FONT_PIXELS
    usual = max(_FONT_SHARE * float(np.sqrt(np.prod(page, dtype=float))), least)
    em = paper.of(size) if isinstance(size, float) else usual
    rgba = as_color("white" if background is None else background)
    is_dark = rgba[3] * (1 - rgba[:3] @ (0.3, 0.59, 0.11)) > 0.55
    color = (1, 1, 1, 1) if is_dark else INK_COLOR
    return Theme(em, max(em / 16, paper.thinnest), color, paper, settings["font"])


def _wrapped(text: str, room: float, theme: Theme) -> str:
    """Broken at spaces, if it is too long and has no math."""
    if "$" in text:
        return text
    first, *words = text.split(" ")
    lines = [first]
    for word in words:
        fits = typeset(f"{lines[-1]} {word}", theme, "").size[0] <= room
        lines[-1:] = [f"{lines[-1]} {word}"] if fits else [lines[-1], word]
    return "\n".join(lines)
