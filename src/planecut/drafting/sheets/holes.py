"""A model's holes and pins as a shop names them: through or blind, counterbored or countersunk."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.scene.scene import Scene
from planecut.scene.transforms import axes_about
from planecut.trees.index import Index
from planecut.vector.edges.features import Circle, Cylinder, features_of

_LEAST_SWEEP = 200  # Degrees. The bore of a clamp is a hole, and the end of a slot is not.
_SAME = 2e-3  # Of a radius.
_ACROSS = np.array([0.25, 0.5, 0.75])  # Where rays tell a cone from a step or a fillet.
_STEEPEST = 1.8  # Length over radius, of a drill's point or a countersink: a little past 60 degrees.


class Round(NamedTuple):
    """A hole or a pin."""

    ends: Floats
    """(2, 3): on its axis, the mouth first."""
    radius: float
    """Of the circle that a leader points at: the widest at the mouth."""
    diameter: float
    lines: tuple[str, ...]
    """Its callout."""
    is_sided: bool
    """Whether it looks different from its other end."""
    is_hole: bool = True


def rounds_of(scene: Scene, figure: Callable[[float], str], threads: int | None) -> list[Round]:
    """In an assembly, only the holes that no other part fills or covers."""
    features = features_of(scene)
    cylinders = [item for item in features.cylinders if item.sweep >= _LEAST_SWEEP]
    found = []
    if len(np.unique(scene.face_parts)) == 1:
        found += [
            Round(
                pin.ends,
                pin.radius,
                2 * pin.radius,
                (f"\u00d8{figure(2 * pin.radius)}",),
                False,
                is_hole=False,
            )
            for pin in cylinders
            if not pin.is_hole
        ]
    if walls := [item for item in cylinders if item.is_hole]:
        index, circles = Index(scene, threads=threads), features.circles
        centres = np.array([circle.centre for circle in circles]).reshape(-1, 3)
        for steps in _stacks(walls):
            near = np.flatnonzero(_are_on_axis(centres, steps[0]))
            if hole := _hole(steps, [circles[number] for number in near], index, figure):
                found.append(hole)
    return found


def _are_on_axis(points: Floats, wall: Cylinder) -> Floats:
    distances = np.linalg.norm(np.cross(points - wall.ends[0], wall.axis), axis=-1)
    return np.asarray(distances <= 10 * _SAME * wall.radius)


def _stacks(walls: list[Cylinder]) -> Iterator[list[Cylinder]]:
    """Walls of one part that follow each other along one axis, the narrowest first."""
    walls = sorted(walls, key=lambda wall: wall.radius)
    ends, parts = np.array([wall.ends for wall in walls]), np.array([wall.part for wall in walls])
    is_left = np.ones(len(walls), bool)
    for number, bore in enumerate(walls):
        if not is_left[number]:
            continue
        is_left[number] = False
        stack, span = [bore], np.sort(bore.ends @ bore.axis)
        for other in np.flatnonzero(is_left & (parts == bore.part) & _are_on_axis(ends, bore).all(axis=1)):
            low, high = np.sort(ends[other] @ bore.axis)
            reach = 0.7 * (walls[other].radius - bore.radius) + _SAME * bore.radius
            if low <= span[1] + reach and high >= span[0] - reach:
                stack.append(walls[other])
                span, is_left[other] = np.array([min(low, span[0]), max(high, span[1])]), False
        yield stack


def _hole(
    steps: list[Cylinder], circles: list[Circle], index: Index, figure: Callable[[float], str]
) -> Round | None:
    bore = steps[0]
    middle, radius, slack = bore.ends.mean(axis=0), bore.radius, _SAME * bore.radius
    across = axes_about(bore.axis[None])[0]
    aside = across[np.abs(across @ bore.axis).argmin()]
    steps = [step for step in steps if step.radius > radius + slack]
    own = np.concatenate([wall.ends for wall in (bore, *steps)]) - middle
    sides = []
    for way in (bore.axis, -bore.axis):
        end = float((own @ way).max())
        hits = index.cast(middle + np.outer([0, 0.9 * radius], aside), way)
        face = hits.faces[0]
        is_other = face >= 0 and index.scene.face_parts[face] != bore.part
        if is_other and (hits.t[0] <= end + 2 * radius or index.scene.face_normals[face] @ way > 0):
            return None  # That part lies on its mouth, or the ray leaves a pin in it.
        # A floor is flat or deepest in the middle. A wall beyond an open end is as far from both rays.
        centre, edge = (hits.t - end).tolist()
        is_closed = centre <= slack or (centre <= _STEEPEST * radius and edge < centre - 10 * slack)
        wider = sorted((s for s in steps if (s.ends.mean(axis=0) - middle) @ way > 0), key=lambda s: s.radius)
        widest, notes = wider[-1].radius if wider else radius, []
        if not is_closed and (sink := _countersink(circles, middle + end * way, way, widest, aside, index)):
            angle = 2 * np.degrees(np.arctan2(sink[0] - widest, sink[1]))
            notes = [f"CSK \u00d8{figure(2 * sink[0])} \u00d7 {round(angle, 1):g}\u00b0"]
            widest, end = sink[0], end + sink[1]
        bores = [
            f"CBORE \u00d8{figure(2 * step.radius)}, {figure(end - ((step.ends - middle) @ way).min())} DEEP"
            for step in wider
        ]
        sides.append((not is_closed, bores + notes, widest, end, way))
    (is_open, notes, widest, end, way), far = sorted(sides, key=lambda side: side[:2], reverse=True)
    length = end + float(np.ptp(bore.ends @ way)) / 2
    depth = " THRU" if far[0] else f", {figure(length)} {'DEEP' if is_open else 'LONG'}"
    if notes == far[1]:
        notes = [f"{note} BOTH SIDES" for note in notes]
    else:
        notes = notes + [f"{note} OTHER END" for note in far[1]]
    is_sided = sides[0][:2] != sides[1][:2]
    ends = middle + np.outer([end, -far[3]], way)
    return Round(ends, widest, 2 * radius, (f"\u00d8{figure(2 * radius)}{depth}", *notes), is_sided)


def _countersink(
    circles: list[Circle], end: Floats, way: Floats, radius: float, aside: Floats, index: Index
) -> tuple[float, float] | None:
    """The radius and the height of a cone that opens from the end of a wall."""
    for circle in sorted(circles, key=lambda circle: circle.radius):
        height, flare = float((circle.centre - end) @ way), circle.radius - radius
        if flare > _SAME * radius and flare / 4 < height < 4 * flare:
            hits = index.cast(circle.centre + np.outer(radius + flare * _ACROSS, aside), -way)
            if np.abs(hits.t / height - (1 - _ACROSS)).max() < 0.1 + 0.02 * radius / flare:
                return circle.radius, height
    return None
