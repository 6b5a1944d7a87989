"""One 3D scene of a figure, as a viewport."""

from collections.abc import Sequence

import numpy as np

from planecut.base.arrays import Floats
from planecut.display_list.items import Pen
from planecut.figure.axes import BoxAxes, is_before
from planecut.figure.axis import Axis
from planecut.figure.fixtures import Backdrop, Fixture, TextStyle
from planecut.figure.page import Viewport
from planecut.figure.walls import BoxWalls
from planecut.geometry.planar import box_corners
from planecut.importers.plotly.axis import DataAxis
from planecut.importers.plotly.box import PIXEL_RATIO, SceneBox, extent_of, scales_for, union_of
from planecut.importers.plotly.captions import annotation
from planecut.importers.plotly.lighting import TraceLighting
from planecut.importers.plotly.omissions import check_unused
from planecut.importers.plotly.spec import Spec
from planecut.importers.plotly.text import text_of, text_style_of
from planecut.importers.plotly.traces.trace import Trace
from planecut.importers.trimming import trimmed
from planecut.scene.annotations import Label
from planecut.scene.objects import Geometry
from planecut.scene.plane import Plane
from planecut.scene.scene import Scene

_SLACK = 1e-6  # Of the box: what lies on a wall stays.
_MOST_OVERHANG = 0.15  # Of a viewport's height.
_TEXT_OVERHANG = 40


def axes_of(scene: Spec, traces: Sequence[Spec], layout: Spec) -> list[DataAxis]:
    is_strict = layout.get("autotypenumbers") == "strict"
    return [DataAxis(scene[f"{key}axis"], [trace.array(key) for trace in traces], is_strict) for key in "xyz"]


def viewport_of(
    scene: Spec,
    axes: Sequence[DataAxis],
    traces: Sequence[Trace],
    frame: Floats,
    page: tuple[int, int],
    text_style: TextStyle,
) -> Viewport:
    """In a (2, 2) box of a page of this size."""
    (left, top), (right, bottom) = np.rint(frame).astype(int).tolist()
    notes = scene.members("annotations")
    anchors = np.array(
        [[axis.position_of(note.get(key)) for axis, key in zip(axes, "xyz", strict=True)] for note in notes]
    )
    scales = scales_for(union_of([*(extent_of(trace.points) for trace in traces), extent_of(anchors)]))
    reach = union_of([*(trace.measure(scales) for trace in traces), extent_of(anchors)])
    box = SceneBox(scene, axes, scales, reach, (max(right - left, 1), max(bottom - top, 1)))
    lighting = TraceLighting([trace.spec for trace in traces if trace.IS_LIT], box)
    objects = [
        kept for trace in traces for item in trace.objects(box, lighting) for kept in _within(item, box)
    ]
    model = Scene(objects, lights=lighting.light)

    drawn = [_axis_of(box, number, text_style) for number in range(3)]
    overhang, background = _overhang(model, box), scene.color("bgcolor", "transparent")
    under: list[Fixture] = [BoxWalls(box.bounds, drawn, 0 if background[3] else overhang)]
    if background[3]:
        under.insert(0, Backdrop(tuple(background.tolist())))
    over: list[Fixture] = []
    if any(axis.spec.flag("visible", True) for axis in axes):
        room = np.array([(left, top), (page[0] - right, page[1] - bottom)], np.float64)
        under.append(BoxAxes(box.bounds, drawn, np.minimum(overhang + _TEXT_OVERHANG, room)))
    for note, anchor in zip(notes, box.world(anchors.reshape(-1, 3)), strict=True):
        point = np.nan_to_num(anchor)
        if (np.abs(point) <= box.bounds[1] * (1 + _SLACK)).all():
            over.append(annotation(note, point, text_style))
    return Viewport(model, box.camera, (left, top), under=under, over=over)


def _within(item: Geometry | Label, box: SceneBox) -> Sequence[Geometry | Label]:
    """What the axes' ranges leave of it."""
    if isinstance(item, Label):
        return [item]
    corner = box.bounds[1] * (1 + _SLACK)
    return trimmed([item], [Plane(way * corner, way) for way in (*np.eye(3), *-np.eye(3))])


def _overhang(model: Scene, box: SceneBox) -> int:
    """Plotly's usual view cuts a corner off the box. If it cuts none of the data, the corner is drawn too."""
    camera = box.camera

    def beyond(points: Floats) -> float:
        pixels = camera.project(points)[:, :2]
        return float(np.maximum(-pixels, pixels - camera.size).max(initial=0))

    if not is_before(box.bounds, camera) or beyond(model.used_vertices) > 0:
        return 0
    needed = beyond(box_corners(box.bounds))
    return int(np.ceil(needed)) if needed <= _MOST_OVERHANG * camera.size[1] else 0


def _axis_of(box: SceneBox, number: int, usual: TextStyle) -> Axis:
    spec, (positions, labels) = box.axes[number].spec, box.ticks[number]
    if not spec.flag("visible", True):
        return Axis(ticks=[], line=False, marks=False)
    check_unused(spec, mirror=False, calendar="gregorian")
    color = spec.color("color", "#444")
    usual = usual._replace(color=tuple(color.tolist())) if spec.has("color") else usual

    def pen(name: str, is_shown: bool, ink: Floats = color) -> Pen | bool:
        width = spec.number(f"{name}width", 1, 0) / PIXEL_RATIO
        return is_shown and width > 0 and Pen(tuple(spec.color(f"{name}color", ink).tolist()), width)

    marks, zero = spec.choice("ticks", "", "outside", "inside"), pen("zeroline", spec.flag("zeroline", True))
    is_labelled, has_zero = spec.flag("showaxeslabels", True), box.axes[number].type == "linear"
    is_walled = spec.flag("showbackground")
    return Axis(
        text_of(spec.text("title.text", "xyz"[number])) if is_labelled else "",
        box.along(number, positions),
        [label.replace("\n", " ") for label in labels],
        line=pen("line", spec.flag("showline", spec.own.has("linecolor") or spec.own.has("linewidth"))),
        marks=pen("tick", bool(marks)),
        mark_length=spec.number("ticklen", 5, 0) * {"": 0, "outside": 1, "inside": -1}[marks],
        grid=pen("grid", spec.flag("showgrid", True), color + (1 - color) * 0.727),
        zero=(float(box.along(number, np.zeros(1))[0]), zero) if has_zero and isinstance(zero, Pen) else None,
        wall=tuple(spec.color("backgroundcolor", "rgba(204,204,204,0.5)").tolist()) if is_walled else None,
        label_text_style=text_style_of(spec["tickfont"], usual),
        title_text_style=text_style_of(spec["title.font"], usual, 1.2),
        turns_text=True,
        minor=(np.abs(positions - positions.round()) > 1e-6).tolist()
        if box.axes[number].type == "log"
        else (),
    )
