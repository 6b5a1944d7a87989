"""Line drawings for pen plotters: in millimetres, a layer for each pen, and little travel between strokes.

Within a layer, lines of all kinds are merged and chained. The strokes are ordered from the top-left corner by
nearest neighbour, and improved by 2-opt and Or-opt moves. A stroke may be drawn in either direction, and a
closed one may start at any of its points.
"""

import copy
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Unpack, get_args

import numpy as np

from planecut.base.arrays import as_number, runs_of, segments_along
from planecut.base.colors import INK_COLOR, as_color
from planecut.base.paper import PaperLike, paper_size, parse_scale
from planecut.base.pens import as_length
from planecut.display_list.curves import Curves, flattened
from planecut.display_list.items import (
    DisplayList,
    Fills,
    Item,
    Markers,
    Pen,
    Polygons,
    Strokes,
    Text,
    placed,
)
from planecut.drawing import Drawing
from planecut.errors import InputError, check_choice
from planecut.geometry.dashes import dashed, lengths_of
from planecut.geometry.paths import Paths, closed
from planecut.options.declaration import takes_options
from planecut.options.lines import with_section_of
from planecut.options.paper_lengths import MILLIMETRES, scene_on, settings_on
from planecut.options.pens import pens_for
from planecut.options.scales import millimetres_per_pixel
from planecut.options.settings import Settings, VectorOptions, settings_of
from planecut.options.viewpoint import CameraOptions, camera_for
from planecut.scene.annotations import Label
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.scene.shapes import circle
from planecut.vector import strokes
from planecut.vector.cutouts import with_holes
from planecut.vector.edges.curves import KINDS
from planecut.vector.edges.model import EdgeModel
from planecut.vector.line_art import LineArt
from planecut.vector.round_faces import rounded
from planecut.visibility.view_breps import PEN_TOLERANCE, fine_for_view

PlotStyle = Literal["lines", "technical", "wireframe", "hatched"]
PLOT_STYLES = get_args(PlotStyle)
PAPER, MARGIN = "A4", 15.0
FIT_MARGIN = 1e-5
"""Of the picture: it only keeps rounding from clipping the outermost lines."""

_PIXELS_PER_MM = 10
_HATCH_SPACING = 5.0  # Pen widths.
_DASHES = (6.0, 5.0)  # Pen widths.
_DOT_SIDES = 12
_FLATNESS = 0.01  # Millimetres.


class PenLayer(NamedTuple):
    """What one pen does. Lengths are in millimetres."""

    name: str
    pen: Pen
    strokes: int
    pen_down: float
    pen_up: float


class Plot(Drawing):
    """A page of strokes in the order that they are to be drawn."""

    _with_curves: tuple[tuple[Item, list[Strokes]], ...] = ()
    """Each layer, and the same with its true curves."""

    def _for_format(self, suffix: str) -> DisplayList:
        if suffix != "dxf":
            return self
        true = {id(layer): own for layer, own in self._with_curves}
        items = [own for item in self.items for own in true.get(id(item), [item])]
        return DisplayList(self.size, items, background=self.background, unit=self.unit)

    @property
    def layers(self) -> list[PenLayer]:
        """For each pen, a layer.

        It has a `name`, a `pen`, a number of `strokes`, and the millimetres that it moves on the paper,
        `pen_down`, and above it, `pen_up`.
        """
        flat = ((item, flattened(item.lines, _FLATNESS)) for item in self.items if isinstance(item, Strokes))
        return [
            PenLayer(name, pen, len(lines), float(lengths_of(lines).sum()), strokes.pen_up_length(lines))
            for (_, pen, name), lines in flat
        ]


class PlotPage(NamedTuple):
    """In millimetres."""

    size: tuple[float, float]
    margin: float

    @classmethod
    def of(cls, paper: PaperLike, landscape: bool | None, margin: float) -> "PlotPage":
        size, border = paper_size(paper, landscape, usually_landscape=False), as_number(margin, "margin")
        if not 0 <= 2 * border <= min(size) - 1:
            raise InputError(
                f"margin must be 0 or more, and leave room on {size[0]:g} x {size[1]:g} mm, not {margin}"
            )
        return cls(size, border)

    @property
    def pixels(self) -> tuple[int, int]:
        """A camera's size that has the shape of the area within the margins."""
        width, height = (round((side - 2 * self.margin) * _PIXELS_PER_MM) for side in self.size)
        return width, height


class PlotOptions(CameraOptions, VectorOptions, total=False):
    pass


@takes_options
def plot(
    scene: SceneLike,
    camera: Camera | str | None = None,
    style: PlotStyle = "lines",
    *,
    paper: PaperLike = PAPER,
    landscape: bool | None = None,
    margin: float = MARGIN,
    scale: str | float | None = None,
    pen_width: float = 0.3,
    min_length: float | None = None,
    **options: Unpack[PlotOptions],
) -> Plot:
    """A drawing for a pen plotter. All lengths are in millimetres, also those of `pens` and `hatch_spacing`.

    `hatch_spacing` is five pen widths by default. The scene's own lines and points follow `pen_width`, unless
    they have a width or size of their own.

    Args:
        camera: its picture is fitted between the margins. By default the scene's own, or else one that
            fills the page with the scene.
        style: "lines", "technical", "wireframe" or "hatched".
        paper: "A6" to "A0", "letter", "legal", "tabloid", "ANSI-A" to "ANSI-E", or a size such as "300x200mm"
            or "12x9in".
        landscape: whether the paper lies on its side. Named sizes stand upright by default.
        min_length: a shorter stroke is linked to a neighbour that ends within a pen's width, or else left
            out. By default, the width of its pen; 0 keeps all.
        margin: what stays free on each side of the paper.
        scale: such as "1:2", for an orthographic drawing that is so large; one that does not fit is refused.
            A model without a unit counts as millimetres. By default it fills the page.
        pen_width: of every pen, unless `pens` or `line_width` says otherwise.
    """
    check_choice("style for a plot", style, PLOT_STYLES)
    min_length = None if min_length is None else as_number(min_length, "min_length", 0)
    scene, page = as_scene(scene), PlotPage.of(paper, landscape, margin)
    width = as_length(pen_width, "pen_width")
    asked = with_section_of(scene, options)
    settings = settings_of({"style": style, **asked}, line_width=width)
    scene, settings = scene_on(MILLIMETRES, scene), settings_on(MILLIMETRES, settings)
    if scale is not None and not isinstance(camera, Camera) and options.get("ortho") is None:
        asked["ortho"] = True
    camera = camera_for(scene, camera, asked, usual_size=page.pixels, margin=FIT_MARGIN)
    defaults = dict.fromkeys((*KINDS, "mesh", "hatching"), Pen(INK_COLOR, 1))
    defaults["hidden"] = Pen(INK_COLOR, 1, () if style == "wireframe" else _DASHES)
    pens = pens_for(settings, defaults)
    zoom = float(((np.array(page.size) - 2 * page.margin) / camera.size).min())
    if scale is not None:
        zoom = _zoom_at(parse_scale(scale), scene, camera, page)
    fine = fine_for_view(
        with_holes(scene, [camera], settings), camera, settings, PEN_TOLERANCE * width / zoom
    )
    meshed, round_faces = rounded(fine, camera, settings)
    model = EdgeModel.seen_by(camera, meshed, settings)
    round_faces = round_faces and round_faces.after(model.section)
    hatch_width = pens.get("hatching", Pen()).width
    spacing = float(settings["hatch_spacing"] or _HATCH_SPACING * hatch_width)
    offset = (np.array(page.size) - zoom * np.array(camera.size)) / 2
    shortest = hatch_width if min_length is None else min_length
    art = LineArt(
        model,
        camera,
        settings,
        pens,
        spacing / zoom,
        shortest / zoom,
        overpaints=False,
        round_faces=round_faces,
        scale=zoom,
    )
    items = [placed(item, zoom, offset) for item in art.items()]
    if scene.annotations:
        items[:0] = _annotations(model.scene, camera, settings, zoom, page, width)
    radius = zoom * strokes.coincidence(camera.size)
    layers = _layers(items, settings, pens.get("line", Pen()).width, radius, min_length)
    result = Plot(page.size, [layer for layer, _ in layers], background=settings["background"], unit="mm")
    result._with_curves = tuple(layers)
    return result.made_from(scene.sources)


def _annotations(
    model: Scene, camera: Camera, settings: Settings, zoom: float, page: PlotPage, width: float
) -> Iterator[Strokes]:
    """A pen cannot fill, so it draws the outlines of letters and heads."""
    from planecut.display_list.formulas import formula_fills
    from planecut.figure.overlays import overlay_in_millimetres
    from planecut.writers.fonts import outlines_of

    bare = [copy.copy(item) for item in model.annotations]
    for label in (item for item in bare if isinstance(item, Label)):
        label.background = None
    box = np.array([(page.margin, page.margin), np.subtract(page.size, page.margin)])
    model = Scene([*model.meshes, *bare], unit=model.unit)
    for item in overlay_in_millimetres(model, camera, settings, zoom, box.mean(axis=0), box):
        if isinstance(item, Strokes):
            yield item._replace(pen=item.pen._replace(width=width))
            continue
        if isinstance(item, Text):
            rings = formula_fills(item).rings if item.is_math else outlines_of(item, _FLATNESS)
            color, name = as_color(item.color), item.name
        else:
            assert isinstance(item, Fills)
            rings, color, name = item.rings, item.paint.colors[0], item.names[0]
        loops = closed(flattened(rings, _FLATNESS))
        yield from [Strokes(loops, Pen(tuple(color.tolist()), width), name)] if len(loops) else ()


def _zoom_at(scale: float, scene: Scene, camera: Camera, page: PlotPage) -> float:
    """The millimetres in one of the camera's pixels."""
    zoom, half = millimetres_per_pixel(scene, camera, scale), np.array(camera.size) / 2
    reach = np.abs(camera.project(scene.used_vertices)[:, :2] - half).max(axis=0, initial=0)
    needed, room = 2 * zoom * np.minimum(reach, half), np.array(page.size) - 2 * page.margin
    if (needed > room * (1 + FIT_MARGIN)).any():
        raise InputError(
            f"at this scale the drawing takes {needed[0]:.4g} x {needed[1]:.4g} mm,"
            f" but the margins leave {room[0]:g} x {room[1]:g}"
        )
    return zoom


def _layers(
    items: list[Item], settings: Settings, width: float, radius: float, least: float | None
) -> list[tuple[Strokes, list[Strokes]]]:
    """Each layer for a pen, and with its true curves. Plotting programs read a number from its name."""
    by_pen: dict[tuple[Pen, str], list[Strokes]] = {}
    for item in reversed(items):
        for some in _as_strokes(item, width):
            assert isinstance(some, Strokes)
            key = some.pen._replace(dashes=()), some.name if settings["layers"] == "part" else ""
            by_pen.setdefault(key, []).append(some)
    layers: list[tuple[Strokes, list[Strokes]]] = []
    for (pen, _), members in by_pen.items():
        shortest = pen.width if least is None else least
        if len(lines := _for_pen(members, pen, radius, shortest)):
            name = f"{len(layers) + 1} {', '.join(dict.fromkeys(some.name for some in members))}"
            true = [some._replace(name=name) for some in members if isinstance(some.lines, Curves)]
            if straight := [some for some in members if not isinstance(some.lines, Curves)]:
                # Short lines may be all that joins two curves.
                true.insert(0, Strokes(_for_pen(straight, pen, radius, 0) if true else lines, pen, name))
            layers.append((Strokes(lines, pen, name), true))
    return layers


def _for_pen(members: list[Strokes], pen: Pen, radius: float, least: float) -> Paths:
    """Lines of all kinds are chained anew. Dashes are cut, since plotting programs ignore patterns."""
    flat = ((flattened(some.lines, _FLATNESS), some.pen.dashes) for some in members)
    inked = [dashed(lines, dashes) if dashes else lines for lines, dashes in flat]
    network, _ = strokes.Network.merging(
        np.concatenate([segments_along(some.points, some.offsets)[0] for some in inked]), radius
    )
    # A fine mesh's outline is a row of short strokes. They are linked first, or it would be left out.
    lines = strokes.bridged(strokes.ordered(network.chained().paths), pen.width, least)
    long_enough = lines.take(np.flatnonzero(lengths_of(lines) >= least))
    return strokes.straightened(strokes.ordered(long_enough), radius)


def _as_strokes(item: Item, width: float) -> Sequence[Item]:
    if not isinstance(item, Polygons):
        return _circles(item, width) if isinstance(item, Markers) else [item]
    loops = zip(closed(flattened(item.rings, _FLATNESS)).tolist(), item.colors.tolist(), strict=True)
    return [Strokes(Paths.of([loop]), Pen(tuple(color), width), item.name) for loop, color in loops]


def _circles(markers: Markers, width: float) -> list[Strokes]:
    """A pen cannot fill, so a dot becomes a circle whose ink reaches as far."""
    ring = circle(max(markers.diameter - width, width) / 2, segments=_DOT_SIDES)[np.arange(-1, _DOT_SIDES)]
    return [
        Strokes(
            Paths.of(markers.centres[start:end, None] + ring),
            Pen(tuple(markers.colors[start].tolist()), width),
            markers.name,
        )
        for start, end in runs_of(*markers.colors.T)
    ]
