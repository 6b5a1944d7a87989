"""The one dispatch over the kinds of thing that a renderer holds."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from vtkmodules.vtkRenderingCore import vtkPropCollection

from planecut.base.arrays import Floats
from planecut.figure.blocks import corners_of, stroked
from planecut.figure.fixtures import Fixture, PlacedBlock
from planecut.figure.page import Viewport
from planecut.importers.vtk import axes, labels, legends, rulers, scalar_bars, text
from planecut.importers.vtk.actors import Actors, placement
from planecut.importers.vtk.arrays import Vtk
from planecut.importers.vtk.flat import flat_actor, pen_of
from planecut.importers.vtk.images import image_slice
from planecut.importers.vtk.renderer_view import RendererView
from planecut.scene.camera import Camera
from planecut.scene.lines import Lines
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene

DeferredFixtures = Callable[[Scene], Iterable[Fixture]]
"""Fixtures that depend on what the scene hides."""
Part = Geometry | Fixture | Viewport | DeferredFixtures

_SIMPLE: dict[str, Callable[[Vtk, RendererView], Iterable[Part]]] = {
    "vtkCubeAxesActor": axes.cube_axes,
    "vtkAxisActor2D": rulers.ruler,
    "vtkAxisActor": axes.single_axis,
    "vtkLegendScaleActor": rulers.legend_scale,
    "vtkScalarBarActor": scalar_bars.scalar_bar,
    "vtkLegendBoxActor": legends.legend_box,
    "vtkCornerAnnotation": text.corner_annotation,
    "vtkTextActor": text.text_actor,
}
_NAMES = {"vtkVolume": "a volume rendering", "vtkContextActor": "a chart", "vtkSkybox": "a sky box"}


class Props:
    def __init__(self, view: RendererView, actors: Actors) -> None:
        self._view, self._actors = view, actors

    def parts(self, prop: Vtk, matrix: Floats) -> Iterator[Part]:
        """`matrix` is that of the assemblies that it is a part of."""
        view = self._view
        if simple := next((translate for kind, translate in _SIMPLE.items() if prop.IsA(kind)), None):
            yield from simple(prop, view)
        elif prop.IsA("vtkAssembly") or prop.IsA("vtkPropAssembly"):
            inner = matrix @ placement(prop, view) if prop.IsA("vtkAssembly") else matrix
            yield from self._of_all(prop.GetParts(), inner)
        elif prop.IsA("vtkAxesActor"):
            prop.HasTranslucentPolygonalGeometry()  # This puts its parts in their places.
            captions = [getattr(prop, f"Get{axis}AxisCaptionActor2D")() for axis in "XYZ"]
            for member in _members(prop.GetActors) + captions * prop.GetAxisLabels():
                yield from self.parts(member, matrix)  # Each is as visible as the whole was.
        elif prop.IsA("vtkAnnotatedCubeActor"):
            prop.HasTranslucentPolygonalGeometry()
            yield from self.parts(prop.GetAssembly(), matrix)
        elif prop.IsA("vtkWidgetRepresentation"):
            yield from self._of_widget(prop, matrix)
        elif prop.IsA("vtkActor2D"):
            yield from self._of_flat(prop)
        elif prop.IsA("vtkLightActor"):
            yield from _light_cone(prop)
        elif prop.IsA("vtkBillboardTextActor3D") or prop.IsA("vtkTextActor3D"):
            yield from self._of_text_in_space(prop, matrix @ placement(prop, view))
        elif prop.IsA("vtkImageSlice"):
            yield from image_slice(prop, matrix @ placement(prop, view), view)
        elif (
            prop.IsA("vtkActor") and not prop.IsA("vtkSkybox") and prop.GetClassName() != "vtkPolarAxesActor"
        ):
            name = str(getattr(prop, "name", None) or "")
            for item in self._actors.objects(prop, matrix @ placement(prop, view)):
                yield item.named(name if name and "Addr=" not in name else None)
        else:
            self._leave_out(prop)

    def _of_all(self, props: Iterable[Vtk], matrix: Floats) -> Iterator[Part]:
        for prop in props:
            yield from self.parts(prop, matrix) if prop.GetVisibility() else ()

    def _leave_out(self, item: Vtk) -> None:
        name = next((f"{name} ({kind})" for kind, name in _NAMES.items() if item.IsA(kind)), None)
        self._view.omissions.leave_out(name or f"a {item.GetClassName()}")

    def _of_flat(self, actor: Vtk) -> Iterator[Part]:
        view, mapper = self._view, actor.GetMapper()
        if actor.IsA("vtkCaptionActor2D"):
            captions, lines = text.caption_actor(actor, view)
            yield PlacedBlock(stroked(lines, pen_of(actor.GetProperty()), "text"))
            yield from captions
        elif mapper is None:
            self._leave_out(actor)
        elif mapper.IsA("vtkPolyDataMapper2D"):
            yield from flat_actor(actor, view)
        elif mapper.IsA("vtkTextMapper"):
            position = view.position_of(actor.GetPositionCoordinate())
            yield from text.caption(mapper.GetInput(), position, mapper.GetTextProperty(), view)
        elif mapper.IsA("vtkLabelPlacementMapper"):
            yield lambda scene: labels.placed_labels(mapper, view, scene)
        elif mapper.IsA("vtkLabeledDataMapper"):
            yield lambda scene: labels.data_labels(mapper, view, scene)
        else:
            self._leave_out(mapper)

    def _of_widget(self, widget: Vtk, matrix: Floats) -> Iterator[Part]:
        if widget.IsA("vtkScalarBarRepresentation"):
            yield from scalar_bars.scalar_bar(
                widget.GetScalarBarActor(), self._view, self._view.box_of(widget)
            )
            return
        if widget.GetRenderer() is not None and widget.GetRenderer().GetRenderWindow() is not None:
            widget.BuildRepresentation()
        members = [*_members(widget.GetActors), *_members(widget.GetActors2D)]
        if not members or widget.IsA("vtkCameraOrientationRepresentation"):  # It is posed only as it renders.
            self._leave_out(widget)
            return
        yield from self._of_all((member for member in members if member is not widget), matrix)

    def _of_text_in_space(self, actor: Vtk, matrix: Floats) -> Iterator[Part]:
        view, style, size = self._view, actor.GetTextProperty(), None
        position = view.project(matrix[:3, 3])
        if actor.IsA("vtkTextActor3D"):
            view.omissions.note("the text of a vtkTextActor3D faces the camera, over the model")
            size = style.GetFontSize() * np.linalg.norm(matrix[:3, 1]) / view.pixel_sizes(matrix[:3, 3])
        else:
            position[:2] += np.multiply(actor.GetDisplayOffset(), (1, -1))
        yield from text.caption(actor.GetInput(), position[:2], style, view, size) if position[2] > 0 else ()


def _members(collect: Callable[[Vtk], None]) -> list[Vtk]:
    collect(found := vtkPropCollection())
    return list(found)


def _light_cone(actor: Vtk) -> Iterator[Lines]:
    """A spotlight's cone, one unit long, and the frustum round it."""
    light = actor.GetLight()
    if light is None or not light.GetPositional() or light.GetConeAngle() >= 90:
        return
    tip, focus = np.array([light.GetTransformedPosition(), light.GetTransformedFocalPoint()])
    frame, slope = Camera(tip, focus, (0, 1, 0)).axes, np.tan(np.radians(light.GetConeAngle()))
    turns = np.linspace(0, 2 * np.pi, 25)
    rim = tip + np.column_stack([slope * np.cos(turns), slope * np.sin(turns), np.ones(25)]) @ frame
    yield Lines([rim, *([tip, point] for point in rim[1:])], light.GetDiffuseColor(), width=1)
    square = np.column_stack([slope * corners_of([(-1, -1), (1, 1)]), np.ones(4)])[[0, 1, 2, 3, 0]] @ frame
    near, far = (tip + depth * square for depth in actor.GetClippingRange())
    yield Lines([near, far, *np.stack([near, far], axis=1)[1:]], "black", width=1)
