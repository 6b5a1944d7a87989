"""The axes round a box, and single axes in space."""

from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Floats, Ints, normalized
from planecut.figure.axes import BoxAxes
from planecut.figure.axis import Axis
from planecut.figure.fixtures import Fixture
from planecut.figure.ticks import round_ticks
from planecut.figure.typesetting import as_text
from planecut.geometry.planar import box_corners
from planecut.importers.vtk.arrays import Vtk
from planecut.importers.vtk.flat import pen_of
from planecut.importers.vtk.renderer_view import RendererView
from planecut.importers.vtk.text import caption, formatted, text_style_of
from planecut.scene.lines import Lines

_OUTER_EDGES, _CLOSEST_TRIAD, _FURTHEST_TRIAD, _STATIC_TRIAD, _STATIC_EDGES = range(5)
_GRID_AT_AXES, _GRID_CLOSEST, _GRID_FURTHEST = range(3)
_TICK_REACH = {0: (0, 1), 1: (-1, 0), 2: (-1, 1)}  # Inside, outside and both.
_BITS = 4, 2, 1  # Of each axis, in the number of a corner of the box.


def cube_axes(actor: Vtk, view: RendererView) -> Iterator[Lines | Fixture]:
    """Its lines are in the scene, since they may run before the model as well as behind it."""
    bounds = np.reshape(actor.GetBounds(), (3, 2)).T
    corners = box_corners(bounds)
    positions = view.project(corners)
    starts = _axis_starts(actor.GetFlyMode(), positions)
    reach = 0.02 * np.ptp(bounds, axis=0).mean() * np.array(_TICK_REACH[actor.GetTickLocation()])
    walls = {_GRID_CLOSEST: positions[:, 2].argmin(), _GRID_FURTHEST: positions[:, 2].argmax()}
    axes = []
    for axis, name in enumerate("XYZ"):

        def get(what: str, name: str = name) -> Vtk:
            return getattr(actor, "Get" + what.format(name))()

        ticks, labels = _ticks(actor, axis, bounds[:, axis], get("{}AxisRange"), get("{}LabelFormat"))
        others, lines, grid = np.delete(np.arange(3), axis), list[Floats](), list[Floats]()

        def across(
            corner: int, at: Floats, lengths: Floats, axis: int = axis, others: Ints = others
        ) -> list[Floats]:
            """At these places on the edge from a corner: segments into the box, along the other two axes."""
            feet = np.where(np.arange(3) == axis, at[:, None], corners[corner])
            ways = [np.eye(3)[other] * (-1 if corner & _BITS[other] else 1) for other in others]
            return [
                foot + np.outer(ends, way) for way, ends in zip(ways, lengths, strict=True) for foot in feet
            ]

        for start in starts[axis] if get("{}AxisVisibility") and np.ptp(bounds[:, axis]) else ():
            lines.append(corners[[start, start | _BITS[axis]]])
            lines += across(start, ticks, np.array([reach] * 2)) if get("{}AxisTickVisibility") else []
            if get("{}AxisMinorTickVisibility") and len(ticks) > 1:
                minor = np.interp(np.arange(10 * len(ticks) - 9) / 10, np.arange(len(ticks)), ticks)
                lines += across(start, minor, np.array([reach / 2] * 2))
        if get("Draw{}Gridlines"):
            where = actor.GetGridLineLocation()
            for start in starts[axis] if where == _GRID_AT_AXES else [int(walls[where])]:
                grid += across(start, ticks, np.outer(np.ptp(bounds, axis=0)[others], (0, 1)))
        for segments, style in (grid, "{}AxesGridlinesProperty"), (lines, "{}AxesLinesProperty"):
            if segments:
                pen = pen_of(get(style))
                yield Lines(np.array(segments), pen.color, "axes", width=pen.width * view.line_scale)
        has_text = get("{}AxisVisibility") and get("{}AxisLabelVisibility")
        title = " ".join([get("{}Title") or "", *([f"({get('{}Units')})"] if get("{}Units") else [])])
        styles = actor.GetLabelTextProperty(axis), actor.GetTitleTextProperty(axis)
        sizes = [
            style.GetFontSize() * (1 if actor.GetUse2DMode() else actor.GetScreenSize() / 10)
            for style in styles
        ]
        first, second = (text_style_of(s, view, size) for s, size in zip(styles, sizes, strict=True))
        if not actor.GetUse2DMode() and not actor.GetUseTextActor3D():  # VTK then has only one font.
            first, second = first._replace(font=None), second._replace(font=None)
        axes.append(
            Axis(
                as_text(title.strip()) if get("{}AxisVisibility") else "",
                ticks if has_text else [],
                labels,
                line=False,
                marks=False,
                label_text_style=first,
                title_text_style=second,
                turns_text=True,
                start=starts[axis][0],
            )
        )
    yield BoxAxes(bounds, axes)


def _ticks(
    actor: Vtk, axis: int, span: Floats, ends: tuple[float, float], pattern: str
) -> tuple[Floats, list[str]]:
    """Their places in the world, and their labels."""
    given = actor.GetAxisLabels(axis)
    labels = [] if given is None else [as_text(given.GetValue(n)) for n in range(given.GetNumberOfValues())]
    if len(labels) > 1:
        return np.linspace(span[0], span[1], len(labels)), labels
    first, last = span if max(ends) > 1e299 else ends  # Unset, it is the largest number.
    if first == last:
        return np.empty(0), []
    values = next(round_ticks(min(first, last), max(first, last), 10), np.empty(0))
    labels = [as_text(formatted(pattern, value)) if given is None else "" for value in values]
    return span[0] + (values - first) / (last - first) * np.ptp(span), labels


def _axis_starts(mode: int, positions: Floats) -> list[list[int]]:
    """For each axis, the corners at the low ends of the edges on which it is drawn."""
    if mode == _STATIC_EDGES:
        return [[corner for corner in range(8) if not corner & bit] for bit in _BITS]
    depths = positions[:, 2]
    corner = {_CLOSEST_TRIAD: int(depths.argmin()), _FURTHEST_TRIAD: int(depths.argmax())}.get(mode, 0)
    through = [corner] * 3
    if mode == _OUTER_EDGES:
        # From the corner nearest the lower left: the lowest edge to the right, the edge most opposed to it,
        # and the nearer of those that go on from their ends.
        flat = positions[:, :2] * (1, -1) + (0, positions[:, 1].max())
        corner = int(np.hypot(*np.nan_to_num(flat).T).argmin())
        ways = np.nan_to_num([flat[corner ^ bit] - flat[corner] for bit in _BITS])
        first = int(np.where(ways[:, 0] > 1e-6, np.arctan2(ways[:, 1], ways[:, 0]), np.inf).argmin())
        units = normalized(np.pad(ways, ((0, 0), (0, 1))))
        second, third = sorted(
            ((first + 2) % 3, (first + 1) % 3), key=lambda axis: units[axis] @ units[first]
        )
        through = [corner] * 3
        through[third] = min(
            corner ^ _BITS[second], corner ^ _BITS[first], key=lambda end: depths[end ^ _BITS[third]]
        )
    return [[corner & ~bit] for corner, bit in zip(through, _BITS, strict=True)]


def single_axis(actor: Vtk, view: RendererView) -> Iterator[Lines | Fixture]:
    """A `vtkAxisActor`: its line and its title."""
    ends = np.array([actor.GetPoint1Coordinate().GetValue(), actor.GetPoint2Coordinate().GetValue()])
    if actor.GetAxisVisibility():
        pen = pen_of(actor.GetAxisLinesProperty())
        yield Lines(ends, pen.color, "axes", width=pen.width)
        if actor.GetTickVisibility() or actor.GetLabelVisibility():
            view.omissions.note("the ticks and labels of a lone vtkAxisActor are not drawn")
    if actor.GetTitleVisibility() and (position := view.project(ends.mean(axis=0)))[2] > 0:
        yield from caption(
            actor.GetTitle(), position[:2], actor.GetTitleTextProperty(), view, None, (0.5, 0.5)
        )
