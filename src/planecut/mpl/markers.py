"""Markers of scatter plots and lines, and lowered text: each is drawn whole, in the layer of its centre."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from planecut.base.arrays import Floats, Ints, runs_of
from planecut.geometry.projection import to_screen
from planecut.mpl import clipping, internals
from planecut.mpl.brush import NOWHERE, ArtistState, DrawCall, brush_of, draw_unnamed, draws_pixels, set_hatch
from planecut.mpl.marker_ink import MarkerInk, ink_of
from planecut.mpl.shapes import cycled, styles_of
from planecut.mpl.view import AxesView
from planecut.visibility.kernel import HIDDEN
from planecut.visibility.occluders import Occluders
from planecut.visibility.stacking import DepthSamples

_SNAPPING = 0.36  # Points: Agg moves a marker to a whole pixel.
_MOST_STROKES = 50_000


class ArtistMarkers(ABC):
    """Those of one artist.

    Args:
        data: (n, 3) centres, in painting order.

    Attributes:
        levels: of those that are visible. Within a layer, a higher level is painted later.
    """

    def __init__(self, state: ArtistState, number: int, data: Floats, view: AxesView) -> None:
        self._state, artist = state, state.artist
        self.artist, self.number, self._view = artist, number, view
        box = view.to_box(data)
        self._world = view.to_world(box)
        self._centres = to_screen(view.camera, self._world)
        self._offsets = view.to_projected.transform(self._centres[:, :2])  # As `axes.transData` takes them.
        shown = np.isfinite(self._centres[:, 2]) & (view.clearances(self._world) > 0)
        if internals.clips_to_limits(artist):
            shown &= (clipping.clearances(box) >= 0).all(axis=1)
        x, y, _ = self._centres.T
        self._shown = np.flatnonzero(
            shown & (np.minimum(x, y) >= 0) & (np.maximum(x, y) <= view.camera.size[0])
        )
        self._layers = self.levels = np.zeros(len(self._shown), np.int64)

    def hide_behind(self, occluders: Occluders, rank: int) -> None:
        points = self._world[self._shown]
        layers = occluders.smooth_visibility.layers_of(points, rank)
        layers = occluders.visibility.points_among_rings(layers, points)
        self._shown, self._layers = self._shown[layers != HIDDEN], layers[layers != HIDDEN].astype(np.int64)
        self.levels = np.zeros_like(self._layers)

    def samples(self) -> tuple[DepthSamples, DepthSamples]:
        """The markers; and for those that are not filled, the strokes of the nearest, which cover others."""
        view, ink, count = self._view, self._ink(), len(self._shown)
        reaches, solids, opacities, scales = (
            np.nan_to_num(cycled(part, len(self._centres))[self._shown]) for part in ink[:4]
        )
        radii, zeros = np.minimum(reaches * view.point, view.camera.size[0]), np.zeros(count, np.int64)
        whole = DepthSamples(
            self._centres[self._shown],
            np.zeros((count, 3)),
            radii,
            radii + _SNAPPING * view.point,
            np.minimum(solids * view.point, radii),
            opacities * (self._state.effects is None) * (radii < view.camera.size[0]),
            self._layers,
            zeros + self.number,
            zeros,
            zeros > 0,
        )
        if not len(ink.strokes):
            return whole, whole.take(zeros[:0])
        nearest = np.argsort(whole.centres[:, 2])[: _MOST_STROKES // len(ink.strokes)]
        sizes = (scales * view.point * (whole.opacities > 0))[nearest, None, None, None]
        starts, ends = (np.insert(ink.strokes, 2, 0, axis=2) * sizes).reshape(-1, 2, 3).transpose(1, 0, 2)
        strokes = whole.take(nearest.repeat(len(ink.strokes)))
        strokes = strokes._replace(
            centres=strokes.centres + (starts + ends) / 2, halves=(ends - starts) / 2, reaches=strokes.solids
        )
        return whole._replace(solids=0 * radii), strokes

    def steps(self) -> Iterator[tuple[int, int, int, DrawCall]]:
        """Each with its layer, level and artist."""
        order = np.lexsort((self.levels, self._layers))
        for start, end in runs_of(self._layers[order], self.levels[order]):
            step = DrawCall(self._state, partial(self._draw, self._shown[order[start:end]]))
            yield int(self._layers[order[start]]), int(self.levels[order[start]]), self.number, step

    @abstractmethod
    def _ink(self) -> MarkerInk: ...

    @abstractmethod
    def _draw(self, chosen: Ints, renderer: Any) -> None: ...


class _Stamps:
    """Stands in for a renderer while a line draws, to stamp its markers again without setting up the line."""

    def __init__(self, renderer: Any) -> None:
        self.renderer = renderer
        self._calls: list[tuple[Any, ...]] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.renderer, name)

    def draw_markers(self, context: Any, marker: Path, shape: Any, points: Path, *rest: Any) -> None:
        self._calls.append((context, marker, shape, rest))
        self.renderer.draw_markers(context, marker, shape, points, *rest)

    def repeat(self, points: Floats) -> None:
        for context, marker, shape, rest in self._calls:
            self.renderer.draw_markers(context, marker, shape, internals.quick_path(points, None), *rest)


class LineMarkers(ArtistMarkers):
    """Matplotlib draws these itself, from a 2D line with the same properties."""

    def __init__(self, state: ArtistState, number: int, view: AxesView) -> None:
        line = state.artist
        data = internals.line_points(line)[internals.marked_points(line)]
        # Opaque markers without a contrasting edge look the same in any order, but others need this.
        depths = view.to_world(view.to_box(data))[:, 2]
        super().__init__(state, number, data[np.argsort(-depths, kind="stable")], view)
        self._stand_in = Line2D(
            [], [], antialiased=line.get_antialiased(), url=line.get_url(), snap=line.get_snap()
        )
        self._stand_in.update_from(line)
        self._stand_in.set_linestyle("none")
        self._stamps: _Stamps | None = None

    def _ink(self) -> MarkerInk:
        line = self.artist
        colors = line.get_markerfacecolor(), line.get_markeredgecolor()
        face, edge = (to_rgba_array([color], line.get_alpha())[:, 3] for color in colors)
        width = 0 if line.get_marker() == "," else line.get_markeredgewidth()
        return ink_of(internals.marker_path(line), np.ones(1), np.full(1, width), face, edge)

    def _draw(self, chosen: Ints, renderer: Any) -> None:
        if self._stamps and self._stamps.renderer is renderer:
            self._stamps.repeat(self._offsets[chosen])
            return
        self._stand_in.set_data(*self._offsets[chosen].T)
        if draws_pixels(renderer) and self._state.effects is None and not self._state.rasterized:
            renderer = self._stamps = _Stamps(renderer)
        self._stand_in.draw(renderer)


class ScatterMarkers(ArtistMarkers):
    def __init__(self, state: ArtistState, number: int, view: AxesView) -> None:
        artist = state.artist
        data = internals.scatter_points(artist)
        props = internals.properties_of(artist)
        self._properties = props = props._replace(widths=np.asarray(props.widths, float))
        self._paths, self._dpi = artist.get_paths(), artist.figure.dpi
        self._shape = artist.get_transform().frozen()
        self._matrices = np.reshape(artist.get_transforms(), (-1, 3, 3))
        self._style = styles_of(state, props, 1)[0]
        super().__init__(state, number, data, view)

    def _ink(self) -> MarkerInk:
        props, count = self._properties, len(self._centres)
        columns = self._matrices[:, 0, 0] * 72 / self._dpi, props.widths, props.faces[:, 3], props.edges[:, 3]
        path = Path.make_compound_path(*self._paths) if self._paths else NOWHERE
        ink = ink_of(path, *(cycled(column, count) for column in columns))
        is_plain = (
            len(self._paths) == 1 and not self._style.dashes and (self._shape.get_matrix() == np.eye(3)).all()
        )
        return ink._replace(opacities=ink.opacities * is_plain)

    def _draw(self, chosen: Ints, renderer: Any) -> None:
        props, artist = self._properties, self.artist
        columns = (self._paths, self._matrices, props.faces, props.edges, props.widths, props.dashes)
        paths, matrices, faces, edges, widths, dashes = (_picked(column, chosen) for column in columns)
        if (zoom := artist.figure.dpi / self._dpi) != 1:  # Rasterizing changes the resolution.
            matrices = matrices * [[zoom], [zoom], [1]]
        offsets, shape, place = self._offsets[chosen], self._shape, artist.axes.transData
        is_plain = not (self._style.hatch or self._style.dashes) and len(props.urls) == 1
        with brush_of(renderer, self._style) as (painter, context):
            if is_plain and all(len(column) == 1 for column in columns):  # Stamped, as Matplotlib does.
                context.set_foreground(tuple(edges[0].tolist()), isRGBA=True)
                context.set_linewidth(widths[0])
                outline = Affine2D(matrices[0]) + shape
                painter.draw_markers(
                    context, paths[0], outline, Path(offsets), place, tuple(faces[0].tolist())
                )
                return
            extra = {}
            if self._style.hatch:
                set_hatch(context, self._style)
                if hasattr(artist, "get_hatchcolor"):
                    extra["hatchcolors"] = _picked(props.hatch_colors, chosen)
            smooth, urls = _picked(props.antialiased, chosen), _picked(props.urls, chosen)
            colors = (faces, edges, widths, dashes, smooth, urls)
            painter.draw_path_collection(
                context, shape, paths, matrices, offsets, place, *colors, "screen", **extra
            )


class TextMarker(ArtistMarkers):
    """Text, which shows if its anchor does."""

    def __init__(self, state: ArtistState, number: int, view: AxesView) -> None:
        super().__init__(state, number, np.array(state.artist.get_position_3d(), float).reshape(1, 3), view)

    def _ink(self) -> MarkerInk:
        return MarkerInk(np.full(1, self.artist.get_fontsize() / 2), np.zeros(1), np.zeros(1))

    def _draw(self, chosen: Ints, renderer: Any) -> None:
        draw_unnamed(self.artist, renderer)


def _picked(values: Any, chosen: Ints) -> Any:
    """From values that repeat as often as needed."""
    if len(values) <= 1:
        return values
    indices = chosen % len(values)
    return (
        values[indices] if isinstance(values, np.ndarray) else [values[place] for place in indices.tolist()]
    )


def markers_of(state: ArtistState, number: int, view: AxesView) -> ArtistMarkers | None:
    artist = state.artist
    if internals.is_scatter(artist):
        return ScatterMarkers(state, number, view)
    if isinstance(artist, Line2D) and internals.has_markers(artist):
        return LineMarkers(state, number, view)
    return TextMarker(state, number, view) if isinstance(artist, Text) else None
