"""A model's holes and pins as a shop names them: through or blind, tapered, counterbored or countersunk."""

from collections.abc import Iterator
from itertools import combinations, compress
from typing import Literal, NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, normalized
from planecut.drafting.sheets.figures import Figures
from planecut.scene.transforms import axes_about
from planecut.trees.index import Index
from planecut.vector.edges.features import Circle, Cylinder, Features

LEAST_SWEEP = 200  # Degrees. The bore of a clamp is a hole, and the end of a slot is not.
SAME = 2e-3  # Of a radius.
_ACROSS = np.array([0.25, 0.5, 0.75])  # Where rays tell a cone from a step or a fillet.
_STEEPEST = 1.8  # Length over radius, of a drill's point or a countersink: a little past 60 degrees.
_MOST_RIMS = 12  # On one axis, of which every pair is tried for a taper.


class Round(NamedTuple):
    """What gets a callout."""

    ends: Floats
    """(2, 3): on its axis, the mouth first."""
    radius: float
    """Of the circle that a leader points at: the widest at the mouth."""
    diameter: float
    lines: tuple[str, ...]
    """Its callout."""
    is_sided: bool
    """Whether it looks different from its other end."""
    kind: Literal["hole", "bolt", "slot", "pin", "radius"] = "hole"
    """A bolt is a hole on a bolt circle."""
    facing: Floats = np.zeros(3)
    """Toward the middle of its arc: from a slot's other end, or from the centre of a bolt circle."""
    sweep: float = 360

    @property
    def axis(self) -> Floats:
        """Out of its mouth."""
        return normalized(self.ends[0] - self.ends[1])


class Bore(NamedTuple):
    """The narrowest wall of a hole: a cylinder, or a cone."""

    ends: Floats
    radii: tuple[float, float]
    """At each end."""
    part: int
    steps: list[Cylinder]
    """The hole's other walls."""
    circles: list[Circle]
    """The edges round its axis."""


def bores_of(index: Index, features: Features) -> Iterator[Bore]:
    """Of the indexed scene, whose features these are."""
    walls = [item for item in features.cylinders if item.is_hole and item.sweep >= LEAST_SWEEP]
    circles = features.circles
    centres, is_left = np.reshape([circle.centre for circle in circles], (-1, 3)), np.ones(len(circles), bool)
    for wall, *steps in stacks_of(walls) if walls else ():
        near = np.flatnonzero(_are_on_axis(centres, wall.ends[0], wall))
        is_left[near] = False
        yield Bore(wall.ends, (wall.radius, wall.radius), wall.part, steps, [circles[each] for each in near])
    for rims in _coaxial(list(compress(circles, is_left))):
        if taper := _taper(rims, index):
            yield taper


def pins_of(cylinders: list[Cylinder], figure: Figures) -> Iterator[Round]:
    for pin in cylinders:
        if not pin.is_hole and pin.sweep >= LEAST_SWEEP:
            yield Round(
                pin.ends, pin.radius, 2 * pin.radius, (f"\u00d8{figure(2 * pin.radius)}",), False, "pin"
            )


def _are_on_axis(points: Floats, origin: Floats, shape: Cylinder | Circle) -> Bools:
    distances = np.linalg.norm(np.cross(points - origin, shape.axis), axis=-1)
    return np.asarray(distances <= 10 * SAME * shape.radius)


def _coaxial(arcs: list[Circle]) -> Iterator[list[Circle]]:
    """Circles of one part in order along one axis. Arcs that add up to most of a circle count as one."""
    centres, axes = np.reshape([(arc.centre, arc.axis) for arc in arcs], (-1, 2, 3)).transpose(1, 0, 2)
    radii, sweeps, parts = np.reshape([(arc.radius, arc.sweep, arc.part) for arc in arcs], (-1, 3)).T
    is_left = np.ones(len(arcs), bool)
    for number, first in enumerate(arcs):
        if not is_left[number]:
            continue
        own = np.flatnonzero(is_left & (parts == first.part) & (np.abs(axes @ first.axis) > 1 - SAME))
        own = own[_are_on_axis(centres[own], first.centre, first)]
        is_left[own] = False
        places = np.column_stack([(centres[own] - first.centre) @ first.axis, radii[own] - first.radius])
        keys = np.rint(places / (SAME * first.radius))
        _, firsts, groups = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        yield [arcs[each] for each in own[firsts[np.bincount(groups.ravel(), sweeps[own]) >= LEAST_SWEEP]]]


def _taper(rims: list[Circle], index: Index) -> Bore | None:
    """The longest cone between two of these circles that faces its axis."""
    cones = []
    for first, second in combinations(rims[:_MOST_RIMS], 2):
        span, flare = second.centre - first.centre, second.radius - first.radius
        if min(float(np.linalg.norm(span)), abs(flare)) <= 10 * SAME * first.radius:
            continue
        turn = np.radians(first.sweep / 2)
        way = first.start * np.cos(turn) + np.cross(first.axis, first.start) * np.sin(turn)
        hits = index.cast(first.centre + np.outer(_ACROSS, span), way)
        if (hits.faces < 0).any() or (index.scene.face_normals[hits.faces] @ way >= 0).any():
            continue
        misses = hits.t - (first.radius + flare * _ACROSS)  # Facets make them all a little short.
        if np.abs(misses).max() < 0.05 * first.radius and np.ptp(misses) < 0.05 * abs(flare):
            ends = np.array([first.centre, second.centre])
            cones.append(Bore(ends, (first.radius, second.radius), first.part, [], rims))
    return max(cones, key=lambda cone: float(np.linalg.norm(cone.ends[1] - cone.ends[0])), default=None)


def stacks_of(walls: list[Cylinder]) -> Iterator[list[Cylinder]]:
    """Walls of one part that follow each other along one axis, the narrowest first."""
    walls = sorted(walls, key=lambda wall: wall.radius)
    ends, parts = np.array([wall.ends for wall in walls]), np.array([wall.part for wall in walls])
    is_left = np.ones(len(walls), bool)
    for number, bore in enumerate(walls):
        if not is_left[number]:
            continue
        is_left[number] = False
        stack, span = [bore], np.sort(bore.ends @ bore.axis)
        for other in np.flatnonzero(
            is_left & (parts == bore.part) & _are_on_axis(ends, bore.ends[0], bore).all(axis=1)
        ):
            low, high = np.sort(ends[other] @ bore.axis)
            reach = 0.7 * (walls[other].radius - bore.radius) + SAME * bore.radius
            if low <= span[1] + reach and high >= span[0] - reach:
                stack.append(walls[other])
                span, is_left[other] = np.array([min(low, span[0]), max(high, span[1])]), False
        yield stack


def hole_of(bore: Bore, index: Index, figure: Figures, size: str = "") -> Round | None:
    """None if another part fills or covers it. `size` stands in place of its diameter."""
    middle, axis, radius = bore.ends.mean(axis=0), normalized(bore.ends[1] - bore.ends[0]), min(bore.radii)
    aside, slack = axes_about(axis[None])[0, 0], SAME * radius
    steps = [step for step in bore.steps if step.radius > radius + slack]
    own = np.concatenate([bore.ends, *(step.ends for step in steps)]) - middle
    sides = []
    for way, mouth in zip((axis, -axis), bore.radii[::-1], strict=True):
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
        widest, notes = wider[-1].radius if wider else mouth, []
        if not is_closed and (
            sink := _countersink(bore.circles, middle + end * way, way, widest, aside, index)
        ):
            angle = 2 * np.degrees(np.arctan2(sink[0] - widest, sink[1]))
            notes = [f"CSK \u00d8{figure(2 * sink[0])} \u00d7 {round(angle, 1):g}\u00b0"]
            widest, end = sink[0], end + sink[1]
        bores = [
            f"CBORE \u00d8{figure(2 * step.radius)}, {figure(end - ((step.ends - middle) @ way).min())} DEEP"
            for step in wider
        ]
        taper = [f"TAPER FROM \u00d8{figure(2 * mouth)}"] if mouth > radius else []
        sides.append((not is_closed, taper + bores + notes, widest, end, way))
    (is_open, notes, widest, end, way), far = sorted(
        sides, key=lambda s: (s[0], round(s[2] / slack), s[1]), reverse=True
    )
    length = end + float(np.ptp(bore.ends @ way)) / 2
    depth = " THRU" if far[0] else f", {figure(length)} {'DEEP' if is_open else 'LONG'}"
    if notes == far[1]:
        notes = [f"{note} BOTH SIDES" for note in notes]
    else:
        notes = notes + [f"{note} OTHER END" for note in far[1]]
    is_sided = sides[0][:2] != sides[1][:2]
    ends = middle + np.outer([end, -far[3]], way)
    size = size or f"\u00d8{figure(2 * radius)}"
    return Round(ends, widest, 2 * radius, (size + depth, *notes), is_sided)


def _countersink(
    circles: list[Circle], end: Floats, way: Floats, radius: float, aside: Floats, index: Index
) -> tuple[float, float] | None:
    """The radius and the height of a cone that opens from the end of a wall."""
    for circle in sorted(circles, key=lambda circle: circle.radius):
        height, flare = float((circle.centre - end) @ way), circle.radius - radius
        if flare > SAME * radius and flare / 4 < height < 4 * flare:
            hits = index.cast(circle.centre + np.outer(radius + flare * _ACROSS, aside), -way)
            if np.abs(hits.t / height - (1 - _ACROSS)).max() < 0.1 + 0.02 * radius / flare:
                return circle.radius, height
    return None
