"""What a sheet says of round features: centre lines and marks, and callouts. Lengths are millimetres."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.base.colors import INK_COLOR
from planecut.display_list.curves import Arc, Curves, Polyline, Segment
from planecut.display_list.items import Pen, Strokes
from planecut.drafting.sheets.annotations import Target, leader
from planecut.drafting.sheets.holes import Round
from planecut.drafting.sheets.layout import PlacedView
from planecut.drafting.sheets.placing import Placer
from planecut.geometry.paths import Paths
from planecut.scene.plane import Planes
from planecut.vector.edges.features import Cylinder

_CHAIN = Pen(INK_COLOR, 0.18, (6, 1, 0.5, 1))
_OVERSHOOT = 2.0
_SMALLEST = 0.4  # The radius on paper below which a mark would only blot its circle.
END_ON = 1 - 1e-6
_MOST_TARGETS = 8


def centre_lines(cylinders: list[Cylinder], view: PlacedView, cut: Planes) -> Iterator[Strokes]:
    """A cross where a cylinder of half a turn or more is seen end-on, and otherwise its axis."""
    marks: dict[tuple[float, ...], tuple[Floats, float]] = {}
    axes: dict[tuple[float, ...], list[tuple[float, float, Floats, Floats]]] = {}
    for item in cylinders:
        radius, ends = item.radius * view.zoom, view.on_page(item.ends)
        if item.sweep < 179 or radius < _SMALLEST or not _shows(item.ends, item.radius, cut):
            continue
        if abs(item.axis @ view.sight) >= END_ON:
            key = tuple(ends[0].round(1))
            marks[key] = ends[0], max(radius, marks[key][1] if key in marks else 0)
        elif item.sweep > 181:
            way = normalized(ends[1] - ends[0])
            way = way * np.sign(way @ (1, 0.01))
            foot = ends[0] - (ends[0] @ way) * way
            low, high = np.sort(ends @ way) + np.array([-_OVERSHOOT, _OVERSHOOT])
            axes.setdefault((*way.round(3), *foot.round(1)), []).append((low, high, foot, way))
    # Each arm starts at the centre, so that dashes cross there.
    lines = [
        np.array([centre, centre + arm * (radius + min(radius, _OVERSHOOT))])
        for centre, radius in marks.values()
        for arm in np.concatenate([np.eye(2), -np.eye(2)])
    ]
    for spans in axes.values():
        reached = -np.inf
        for low, high, foot, way in sorted(spans, key=lambda span: span[0]):
            if low > reached:
                lines.append(foot + np.outer([low, high], way))
            reached = max(reached, high)
            lines[-1][1] = foot + reached * way
    if lines:
        yield Strokes(Paths.of(lines), _CHAIN, "centre lines")


def pattern_lines(rounds: list[Round], view: PlacedView) -> Iterator[Strokes]:
    """What joins the centre marks of a slot's ends, and those of the holes on a bolt circle."""
    paths: dict[object, list[Segment]] = {}
    for item in rounds:
        if item.kind in ("slot", "bolt") and abs(item.axis @ view.sight) >= END_ON:
            start, end = view.on_page(np.array([item.ends[0], item.ends[0] - item.facing]))
            length, radius = math.dist(start, end), item.diameter / 2 * view.zoom
            if item.kind == "bolt":
                paths[round(length, 2)] = [Arc(tuple(end), length)]
            elif length > 2 * (arm := radius + min(radius, _OVERSHOOT) + _CHAIN.dashes[1]):
                paths[id(item)] = [Polyline(start + np.outer([arm, length - arm], end - start) / length)]
    if paths:
        yield Strokes(Curves(paths.values()), _CHAIN, "centre lines")


def by_view(
    rounds: list[Round], views: Mapping[str, PlacedView], cuts: Mapping[str, Planes]
) -> dict[str, list[Round]]:
    """Each in the view that shows it most nearly end-on, mouth first."""
    shown: dict[str, list[Round]] = {}
    for item in rounds:
        leans = {
            name: float(-view.sight @ item.axis)
            for name, view in views.items()
            if _shows(item.ends, item.radius, cuts.get(name, ()))
        }
        if leans:
            name = max(leans, key=lambda name: (round(abs(leans[name]), 3), leans[name]))
            if item.kind != "radius" or (abs(leans[name]) >= END_ON and name not in cuts):
                shown.setdefault(name, []).append(item)
    return shown


def call_out(
    placer: Placer, shown: Mapping[str, list[Round]], views: Mapping[str, PlacedView], factor: float
) -> None:
    """One callout for all that are alike in a view."""
    groups: dict[tuple[str, tuple[str, ...]], list[Round]] = {}
    for name, rounds in shown.items():
        for item in rounds:
            is_far = item.is_sided and item.axis @ views[name].sight > 0.5
            groups.setdefault((name, item.lines + ("FROM FAR SIDE",) * bool(is_far)), []).append(item)
    for (name, lines), members in sorted(groups.items(), key=lambda group: -len(group[0][1])):
        view = views[name]
        twins = [m._replace(ends=m.ends - m.facing, facing=-m.facing) for m in members if m.kind == "slot"]
        targets = sorted(
            (_target(item, view, factor) for item in members + twins), key=lambda t: view.inset(t.centre)
        )
        count = f"{len(members)}\u00d7 " * (len(members) > 1)
        leader(placer, targets[:_MOST_TARGETS], (count + lines[0], *lines[1:]), "callouts")


def _target(item: Round, view: PlacedView, factor: float) -> Target:
    axes, lean = view.view.camera.axes[:2], item.axis @ view.sight
    centre = view.on_page(item.ends[int(not item.is_sided and lean > 0)])
    if abs(lean) < END_ON:
        return Target(centre, item.radius * view.zoom, axes @ item.axis)
    radius = np.copysign(item.diameter / 2, item.radius)
    if item.sweep == 360:
        return Target(centre, radius * view.zoom, value=item.diameter * factor)
    value = None if item.kind == "slot" else abs(radius) * factor
    return Target(centre, radius * view.zoom, None, value, normalized(axes @ item.facing), item.sweep)


def _shows(ends: Floats, radius: float, cut: Planes) -> bool:
    """In a section, a cylinder does if the first plane cuts it, or if another leaves it standing."""
    spans = []
    for plane in cut:
        heights = (ends - plane.point) @ plane.normal
        reach = radius * np.linalg.norm(np.cross(normalized(ends[1] - ends[0]), plane.normal))
        spans.append((heights.min() - reach, heights.max() + reach))
    return not cut or spans[0][0] <= 0 <= spans[0][1] or any(low < 0 <= spans[0][1] for low, _ in spans[1:])
