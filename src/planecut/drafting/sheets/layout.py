"""Where the views stand on a sheet, and at what scale.

third angle:  top    iso        first angle:  side  front
              front  side                     iso   top

Where that allows a larger scale, the isometric view moves to a column of its own on the right.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.errors import InputError
from planecut.geometry.projection import from_target
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector.edges.features import features_of


class _Grid(NamedTuple):
    cells: Mapping[str, tuple[int, int | None]]
    """Each view's column and row. One without a row stands midway."""
    gaps: tuple[tuple[int, ...], tuple[int, ...]]
    """The least millimetres before, between and after the columns, and the rows: room for annotations."""


_FIRST, _THIRD = (
    {"side": (0, 0), "front": (1, 0), "top": (1, 1)},
    {"top": (0, 0), "front": (0, 1), "side": (1, 1)},
)
_GRIDS = {
    "first": (
        _Grid({**_FIRST, "iso": (0, 1)}, ((6, 14, 18), (17, 18, 13))),
        _Grid({**_FIRST, "iso": (2, None)}, ((6, 14, 20, 6), (17, 18, 13))),
    ),
    "third": (
        _Grid({**_THIRD, "iso": (1, 0)}, ((18, 14, 6), (8, 18, 22))),
        _Grid({**_THIRD, "iso": (2, None)}, ((18, 14, 8, 6), (8, 18, 22))),
    ),
}
ANGLES = tuple(_GRIDS)
_PIXELS = 2000


class SheetBox(NamedTuple):
    """In millimetres from the page's top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2


class SheetView(NamedTuple):
    camera: Camera
    points: Floats
    """(n, 2): the model's vertices to the right of and below the view's centre, in its own units."""
    extent: Floats
    """Its width and height."""
    solid: Floats
    """(n, 2): the same for the vertices of its faces, if it has any."""
    size: Floats
    """The true width and height of those faces."""


def views_of(scene: Scene) -> dict[str, SheetView]:
    if not np.ptp(scene.bounds, axis=0).any():
        raise InputError("a sheet needs a model that has some size")
    return {name: view_of(scene, name) for name in ("front", "top", "side", "iso")}


def view_of(scene: Scene, name: str) -> SheetView:
    camera = Camera.fit(scene, name, size=(_PIXELS, _PIXELS), ortho=True)
    points = from_target(camera, scene.used_vertices)[:, :2]
    extent = np.array([np.ptp(column) for column in points.T])
    if not scene.face_count:
        return SheetView(camera, points, extent, points, extent)
    solid = points[: len(points) - sum(len(item.vertices) for item in scene.lines + scene.points)]
    return SheetView(
        camera, points, extent, solid, np.ptp(features_of(scene).bounds(camera.axes[:2]), axis=0)
    )


def arranged(
    views: Mapping[str, SheetView], room: SheetBox, angle: str, scale: float | None, millimetres: float
) -> tuple[float, dict[str, SheetBox]]:
    """The scale, by default the largest of ISO 5455 that fits, and the place of each view.

    Args:
        millimetres: in the model's unit.
    """
    layouts = [_GridLayout(views, room, grid) for grid in _GRIDS[angle]]
    most = max(layout.most for layout in layouts) / millimetres
    power = math.floor(math.log10(most))
    series = (float(f"{step}e{exponent}") for exponent in (power, power - 1) for step in (5, 2, 1))
    standard = next(candidate for candidate in series if candidate <= most)
    scale = scale or standard
    for layout in layouts:
        if scale <= layout.most / millimetres:
            return scale, layout.boxes(scale * millimetres)
    raise InputError(
        f"the views do not fit this paper at {scale_text(scale)}; the largest standard scale that does"
        f" is {scale_text(standard)}"
    )


class _GridLayout:
    """Views in one row or column are in line.

    Attributes:
        most: the largest number of millimetres on paper to one of the model's units.
    """

    def __init__(self, views: Mapping[str, SheetView], room: SheetBox, grid: _Grid) -> None:
        self._views, self._room, self._grid = views, room, grid
        self._free = [room[axis + 2] - room[axis] - sum(grid.gaps[axis]) for axis in (0, 1)]
        self._spans = [np.zeros(len(gaps) - 1) for gaps in grid.gaps]
        needs = [0.0, 0.0]
        for name, cell in grid.cells.items():
            for axis, place in enumerate(cell):
                needs[axis] = max(needs[axis], views[name].extent[axis])
                if place is not None:
                    self._spans[axis][place] = max(self._spans[axis][place], views[name].extent[axis])
        needs = [max(need, spans.sum()) for need, spans in zip(needs, self._spans, strict=True)]
        self.most = float(min(free / need for free, need in zip(self._free, needs, strict=True) if need))

    def boxes(self, zoom: float) -> dict[str, SheetBox]:
        centres = []
        for axis, gaps in enumerate(self._grid.gaps):
            spans = zoom * self._spans[axis]
            spare = (self._free[axis] - spans.sum()) / len(gaps)
            centres.append(self._room[axis] + np.cumsum(spans + gaps[:-1] + spare) - spans / 2)
        boxes = {}
        for name, (column, row) in self._grid.cells.items():
            centre = np.array([centres[0][column], self._room.centre[1] if row is None else centres[1][row]])
            half = zoom * self._views[name].extent / 2
            boxes[name] = SheetBox(*(centre - half).tolist(), *(centre + half).tolist())
        return boxes


def scale_text(scale: float) -> str:
    return f"{scale:.10g}:1" if scale >= 1 else f"1:{1 / scale:.10g}"
