"""Cells that are drawn flat on the window, such as borders and sliders."""

from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Floats, groups_of
from planecut.base.pens import Pen
from planecut.display_list.items import Polygons
from planecut.figure.blocks import Block, box_of, corners_of, stroked
from planecut.figure.fixtures import PlacedBlock
from planecut.figure.page import Viewport
from planecut.geometry.paths import Paths
from planecut.importers.vtk.arrays import PolyData, Vtk, input_of
from planecut.importers.vtk.colors import Coloring, ColorScales
from planecut.importers.vtk.materials import texture_of
from planecut.importers.vtk.renderer_view import VIEWPORT, RendererView
from planecut.scene.camera import Camera
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene

_NAME = "overlay"


def pen_of(style: Vtk) -> Pen:
    """Of a `vtkProperty2D`, or of the lines of a `vtkProperty`."""
    return Pen((*np.clip(style.GetColor(), 0, 1), style.GetOpacity()), max(style.GetLineWidth(), 0.5))


def artwork(
    data: PolyData, positions: Floats, pen: Pen, name: str, coloring: Coloring | None = None, dot: float = 1
) -> Block:
    """Each cell has one colour: the pen's, or that of its first point."""
    coloring = coloring or Coloring(np.array(pen.color))
    dots, lines, polygons = data.vertices, data.lines, data.polygons
    squares = positions[dots.corners, None] + corners_of([(-dot / 2, -dot / 2), (dot / 2, dot / 2)])
    blocks = []
    for cells, rings in (
        (dots, Paths.uniform(squares)),
        (polygons, Paths(positions[polygons.corners], polygons.offsets)),
    ):
        if len(rings):
            colors = coloring.rgba(cells.corners[cells.offsets[:-1]], cells.numbers)
            blocks.append(Block([Polygons(rings, np.array(colors), name)], box_of(rings.points)))
    colors, kinds = np.unique(
        coloring.rgba(lines.corners[lines.offsets[:-1]], lines.numbers), axis=0, return_inverse=True
    )
    paths = Paths(positions[lines.corners], lines.offsets)
    blocks += [
        stroked(paths.take(own), Pen(tuple(colors[kind]), pen.width), name)
        for kind, own in groups_of(kinds.ravel())
    ]
    return Block.of(blocks)


def flat_actor(actor: Vtk, view: RendererView) -> Iterator[PlacedBlock | Viewport]:
    """One with a `vtkPolyDataMapper2D`. With a texture it is a scene, in a viewport of its own."""
    mapper, style = actor.GetMapper(), actor.GetProperty()
    if (source := input_of(mapper)) is None or not source.GetNumberOfCells():
        return
    data, system = PolyData.of(source), mapper.GetTransformCoordinate()
    positions = view.positions_of(VIEWPORT if system is None else system.GetCoordinateSystem(), data.points)
    positions = positions + view.position_of(actor.GetPositionCoordinate()) - (0, view.size[1])
    if not np.isfinite(positions).all():
        return
    pen, texture = pen_of(style), getattr(actor, "GetTexture", lambda: None)()
    if texture is None or data.uv is None or not len(data.polygons.numbers):
        coloring = ColorScales().coloring(mapper, source, style.GetOpacity())
        yield PlacedBlock(artwork(data, positions, pen, _NAME, coloring, style.GetPointSize()))
        return
    (x, y), (corners, offsets, _) = np.divide(view.size, 2), data.polygons
    material = Material(texture_of(texture), emission=1)
    mesh = Mesh(
        np.pad(positions, ((0, 0), (0, 1))),
        corners,
        pen.color,
        offsets=offsets,
        uv=data.uv[corners],
        material=material,
    )
    yield Viewport(
        Scene(mesh), Camera((x, y, -1), (x, y, 0), (0, -1, 0), size=view.size, height=2 * y), view.corner
    )
