"""Where the views stand on a sheet, and at what scale.

third angle:  top    iso        first angle:  side  front
              front  side                     iso   top

Other views stand on the opposite sides of the front. The isometric view and details take the free cells, or
columns of their own on the right where that allows a larger scale.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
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
    gaps: tuple[tuple[int, ...], ...]
    """The least millimetres before, between and after the columns, and the rows: room for annotations."""


# In third angle, from the front. First angle has them on the opposite sides.
_CELLS = {"front": (0, 0), "top": (0, -1), "side": (1, 0), "left": (-1, 0), "bottom": (0, 1), "back": (2, 0)}
VIEWS, USUAL_VIEWS = (*_CELLS, "iso"), ("front", "top", "side", "iso")
ANGLES = ("first", "third")
_STEPS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # Those of ISO 5455, and the customary ones between them.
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


class PlacedView(NamedTuple):
    view: SheetView
    box: SheetBox
    zoom: float
    """Millimetres on paper to one of the model's units."""

    @property
    def sight(self) -> Floats:
        return np.asarray(self.view.camera.axes[2])

    def on_page(self, points: Floats) -> Floats:
        return np.asarray(from_target(self.view.camera, points)[..., :2] * self.zoom + self.box.centre)

    def inset(self, point: Floats) -> float:
        """How far a point of the page is within the box."""
        return float(min(*(point - self.box[:2]), *(self.box[2:] - point)))


def views_of(scene: Scene, names: Sequence[str]) -> dict[str, SheetView]:
    if not np.ptp(scene.bounds, axis=0).any():
        raise InputError("a sheet needs a model that has some size")
    return {name: view_of(scene, name) for name in names}


def view_of(scene: Scene, name: str) -> SheetView:
    # Annotations get room in the isometric view. They would take the others out of line.
    bare = Scene(scene.objects, up=scene.up) if scene.annotations and name != "iso" else scene
    camera = Camera.fit(bare, "right" if name == "side" else name, size=(_PIXELS, _PIXELS), ortho=True)
    points = from_target(camera, scene.used_vertices)[:, :2]
    reach = np.vstack([points, *(from_target(camera, item.reach)[:, :2] for item in bare.annotations)])
    extent = np.array([np.ptp(column) for column in reach.T])
    if not scene.face_count or name == "iso":  # That has no dimensions.
        return SheetView(camera, points, extent, points, extent)
    solid = points[: len(points) - sum(len(item.vertices) for item in scene.lines + scene.points)]
    return SheetView(
        camera, points, extent, solid, np.ptp(features_of(scene).bounds(camera.axes[:2]), axis=0)
    )


def arrangements(
    extents: Mapping[str, Floats], room: SheetBox, angle: str, scale: float | None, millimetres: float
) -> Iterator[tuple[float, dict[str, SheetBox]]]:
    """Scales that fit, from the largest down to a third of it, each with the place of every view.

    Args:
        millimetres: in the model's unit.
    """
    if not any(extent.any() for extent in extents.values()):
        raise InputError("the model has no size in these views")
    layouts = [_GridLayout(extents, room, grid) for grid in _grids(list(extents), angle)]
    most = max(layout.most for layout in layouts) / millimetres
    if most <= 0:
        raise InputError("so many views do not fit this paper")
    power = abs(math.floor(math.log10(most)))
    steps = [
        float(f"{step}e{exponent}") for exponent in range(max(power - 2, 0), power + 2) for step in _STEPS
    ]
    series = sorted({each for step in steps for each in (step, 1 / step) if each <= most}, reverse=True)
    if scale and scale > most:
        raise InputError(
            f"the views do not fit this paper at {scale_text(scale)}; the largest standard scale that does"
            f" is {scale_text(series[0])}"
        )
    for ratio in [scale] if scale else [each for each in series if 3 * each >= series[0]]:
        layout = next(layout for layout in layouts if ratio <= layout.most / millimetres)
        yield ratio, layout.boxes(ratio * millimetres)


def _grids(names: list[str], angle: str) -> Iterator[_Grid]:
    way = 1 if angle == "third" else -1
    aligned = [name for name in names if name in _CELLS]
    loose = [name for name in names if name not in _CELLS]
    columns, rows = (sorted({way * _CELLS[name][axis] for name in aligned}) for axis in (0, 1))
    fixed = {
        name: (columns.index(way * _CELLS[name][0]), rows.index(way * _CELLS[name][1])) for name in aligned
    }
    height = max(len(rows), 1)
    free = [
        (x, y)
        for x in range(len(columns) + len(loose))
        for y in range(height)
        if (x, y) not in fixed.values()
    ]
    packed: dict[str, tuple[int, int | None]] = dict(zip(loose, free, strict=False))
    apart: dict[str, tuple[int, int | None]] = {name: (len(columns), None) for name in loose[:1]}
    apart |= dict(zip(loose[1:], [cell for cell in free if cell[0] != len(columns)], strict=False))
    for cells in ({**fixed, **packed}, {**fixed, **apart}):
        between = (22,) * max(column for column, _ in cells.values())
        down = (30 if "bottom" in names else 18,) * (height - 1)
        gaps = ((18, *between, 6), (8, *down, 22)) if way > 0 else ((6, *between, 18), (18, *down, 13))
        yield _Grid(cells, gaps)


class _GridLayout:
    """Views in one row or column are in line.

    Attributes:
        most: the largest number of millimetres on paper to one of the model's units.
    """

    def __init__(self, extents: Mapping[str, Floats], room: SheetBox, grid: _Grid) -> None:
        self._extents, self._room, self._grid = extents, room, grid
        self._free = [room[axis + 2] - room[axis] - sum(grid.gaps[axis]) for axis in (0, 1)]
        self._spans = [np.zeros(len(gaps) - 1) for gaps in grid.gaps]
        needs = [0.0, 0.0]
        for name, cell in grid.cells.items():
            for axis, place in enumerate(cell):
                needs[axis] = max(needs[axis], extents[name][axis])
                if place is not None:
                    self._spans[axis][place] = max(self._spans[axis][place], extents[name][axis])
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
            half = zoom * self._extents[name] / 2
            boxes[name] = SheetBox(*(centre - half).tolist(), *(centre + half).tolist())
        return boxes


def scale_text(scale: float) -> str:
    return f"{scale:.10g}:1" if scale >= 1 else f"1:{1 / scale:.10g}"
