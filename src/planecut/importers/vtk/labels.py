"""The labels of points: `vtkLabelPlacementMapper` and `vtkLabeledDataMapper`."""

from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Bools, Floats
from planecut.base.pens import Pen
from planecut.figure.fixtures import BackgroundBox, Caption
from planecut.geometry.projection import depths_of
from planecut.importers.vtk.arrays import Vtk, input_of, numbers_of
from planecut.importers.vtk.renderer_view import RendererView
from planecut.importers.vtk.text import anchor_of, caption, formatted, measured
from planecut.scene.scene import Scene
from planecut.visibility.kernel import HIDDEN
from planecut.visibility.occluders import Occluders, nearer
from planecut.visibility.surface_curves import cut_dots

_NO_SHAPE, _ROUNDED = 0, 2
_IDS, _FIELD = 0, 6


def placed_labels(mapper: Vtk, view: RendererView, scene: Scene) -> Iterator[Caption]:
    """One that would overlap an earlier one is left out, as in VTK."""
    taken = np.zeros(view.size, bool)
    for connection in range(mapper.GetNumberOfInputConnections(0)):
        source = mapper.GetInputAlgorithm(0, connection)
        if not source.IsA("vtkPointSetToLabelHierarchy"):
            view.omissions.leave_out(f"the labels of a {source.GetClassName()}")
            continue
        data, positions, shown = _anchors(source, view, scene)
        style, arrays = source.GetTextProperty(), data.GetPointData()
        if (texts := arrays.GetAbstractArray(source.GetLabelArrayName() or "")) is None:
            continue
        order, margin = np.flatnonzero(shown), 0 if mapper.GetShape() == _NO_SHAPE else mapper.GetMargin()
        if (priorities := arrays.GetArray(source.GetPriorityArrayName() or "")) is not None:
            order = order[np.argsort(-numbers_of(priorities)[order].astype(float), kind="stable")]
        anchor = np.array(anchor_of(style))
        for number in order.tolist():
            position = positions[number]
            if taken[int(position[0]), int(position[1])] and not mapper.GetPlaceAllLabels():
                continue
            text = texts.GetVariantValue(number * texts.GetNumberOfComponents()).ToString()
            size = measured(text, style, view)
            (left, top), (right, bottom) = (
                (position + np.array([-anchor, 1 - anchor]) * size).clip(0).astype(int)
            )
            if taken[left:right, top:bottom].any() and not mapper.GetPlaceAllLabels():
                continue
            taken[left:right, top:bottom] = True
            for label in caption(text, position, style, view):
                if mapper.GetShape() != _NO_SHAPE:
                    x, y = label.position + margin * (2 * np.array(label.anchor) - 1)
                    label = label._replace(position=(x, y), background_box=_background_box_of(mapper))
                yield label._replace(name="labels")


def _background_box_of(mapper: Vtk) -> BackgroundBox:
    color, margin = (*mapper.GetBackgroundColor(), mapper.GetBackgroundOpacity()), mapper.GetMargin()
    background_box = BackgroundBox(border=Pen(color, 1)) if mapper.GetStyle() else BackgroundBox(color)
    return background_box._replace(padding=margin, radius=margin * (mapper.GetShape() == _ROUNDED))


def data_labels(mapper: Vtk, view: RendererView, scene: Scene) -> Iterator[Caption]:
    data, positions, shown = _anchors(mapper, view, scene)
    arrays, mode, array = data.GetPointData(), mapper.GetLabelMode(), None
    if mode == _FIELD:
        array = arrays.GetAbstractArray(mapper.GetFieldDataName() or mapper.GetFieldDataArray())
    elif mode != _IDS:
        array = arrays.GetAttribute(mode - 1)
    for number in np.flatnonzero(shown).tolist():
        if array is None or not array.IsNumeric():
            text = str(number) if array is None else array.GetVariantValue(number).ToString()
        else:
            words = [formatted(mapper.GetLabelFormat() or "%g", value) for value in array.GetTuple(number)]
            words = [words[mapper.GetLabeledComponent()]] if mapper.GetLabeledComponent() >= 0 else words
            text = words[0] if len(words) == 1 else f"({' '.join(words)})"
        yield from caption(text, positions[number], mapper.GetLabelTextProperty(), view)


def _anchors(reader: Vtk, view: RendererView, scene: Scene) -> tuple[Vtk, Floats, Bools]:
    """The data set, the place of each of its points, and which show."""
    source = reader.GetInputAlgorithm()
    hides = source.IsA("vtkSelectVisiblePoints")  # It would read OpenGL's depth buffer, so it is not run.
    data = input_of(source if hides else reader)
    points = np.array([data.GetPoint(number) for number in range(data.GetNumberOfPoints())]).reshape(-1, 3)
    is_finite, points = np.isfinite(points).all(axis=1), np.nan_to_num(points, posinf=0, neginf=0)
    positions = view.project(points)
    shown = (
        is_finite
        & (positions[:, 2] > 0)
        & ((positions[:, :2] >= 0) & (positions[:, :2] < view.size)).all(axis=1)
    )
    if hides and scene.face_count and shown.any():
        (near, far), depths = view.vtk_camera.GetClippingRange(), depths_of(view.camera, points[shown])
        slack = (
            source.GetTolerance()
            * (far - near)
            * (1 if view.camera.is_orthographic else depths**2 / (far * near))
        )
        occluders = Occluders.of(scene, view.camera, np.floor(scene.face_colors[:, 3]), False, None)
        lifted = nearer(view.camera, points[shown], slack + view.pixel_sizes(points[shown]))
        dots = cut_dots(lifted, occluders)
        is_seen = np.isin(np.arange(len(lifted)), dots.segments[dots.layers != HIDDEN])
        shown[shown] = is_seen != bool(source.GetSelectInvisible())
    return data, positions[:, :2], shown
