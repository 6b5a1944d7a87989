"""Cylinders that go only part of the way round: the ends of slots, and rounded corners."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.drafting.sheets.figures import Figures
from planecut.drafting.sheets.holes import LEAST_SWEEP, SAME, Bore, Round, hole_of, stacks_of
from planecut.scene.scene import Scene
from planecut.trees.index import Index
from planecut.vector.edges.features import Cylinder

_HALF = 3  # Degrees by which the end of a slot may miss half a turn.
_LEAST_CORNER = 44  # Degrees. Shorter arcs are often pieces of other curves.
_MOST_RADII = 4  # A part with more is moulded or printed, and their callouts would crowd out the holes.


class Slot(NamedTuple):
    """Straight, with two round ends."""

    first: list[Cylinder]
    """The walls of one end, the narrowest first."""
    second: list[Cylinder]
    step: Floats
    """From the axis of the one to that of the other."""


def slots_of(index: Index, cylinders: list[Cylinder]) -> Iterator[Slot]:
    """An end looks along its slot at the other."""
    scene = index.scene
    halves = [wall for wall in cylinders if wall.is_hole and abs(wall.sweep - 180) <= _HALF]
    stacks = list(stacks_of(halves)) if halves else []
    owners = {face: number for number, stack in enumerate(stacks) for face in stack[0].faces.tolist()}
    for number, (wall, *_) in enumerate(stacks):
        middle = wall.ends.mean(axis=0)
        face = index.cast(middle, -_facing(scene, wall)).faces
        if (found := owners.get(int(face), -1)) <= number:
            continue
        other, radius = stacks[found][0], wall.radius
        step = other.ends[0] - middle - ((other.ends[0] - middle) @ wall.axis) * wall.axis
        if abs(other.radius - radius) > SAME * radius or abs(other.axis @ wall.axis) < 1 - SAME:
            continue
        sides = np.outer([-1, 1], normalized(np.cross(wall.axis, step)))
        if step.any() and np.allclose(index.cast(middle + step / 2, sides).t, radius, 5 * SAME, 0):
            yield Slot(stacks[number], stacks[found], step)


def callout_of(slot: Slot, index: Index, figure: Figures) -> Round | None:
    """It gives the width and the length overall."""
    (wall, *steps), length = slot.first, float(np.linalg.norm(slot.step))
    size = f"SLOT {figure(2 * wall.radius)} \u00d7 {figure(length + 2 * wall.radius)}"
    hole = hole_of(Bore(wall.ends, (wall.radius, wall.radius), wall.part, steps, []), index, figure, size)
    return hole and hole._replace(kind="slot", facing=-slot.step, sweep=180)


def radii_of(scene: Scene, cylinders: list[Cylinder], slots: list[Slot], figure: Figures) -> list[Round]:
    taken = {id(wall) for slot in slots for wall in (*slot.first, *slot.second)}
    walls = [
        wall for wall in cylinders if _LEAST_CORNER <= wall.sweep < LEAST_SWEEP and id(wall) not in taken
    ]
    if len({figure(wall.radius) for wall in walls}) > _MOST_RADII:
        return []
    return [
        # The leader of a hollow corner comes from its centre's side.
        Round(
            wall.ends, side * wall.radius, 2 * wall.radius, (f"R{figure(wall.radius)}",), False, "radius"
        )._replace(facing=side * _facing(scene, wall), sweep=wall.sweep)
        for wall in walls
        for side in [-1 if wall.is_hole else 1]
    ]


def _facing(scene: Scene, wall: Cylinder) -> Floats:
    """The unit vector from its axis to the middle of its arc."""
    spokes = scene.triangles[np.isin(scene.triangle_faces, wall.faces)].reshape(-1, 3) - wall.ends[0]
    spokes = normalized(spokes - np.outer(spokes @ wall.axis, wall.axis))
    mean = normalized(spokes.mean(axis=0))
    aside = np.cross(wall.axis, mean)
    angles = np.arctan2(spokes @ aside, spokes @ mean)
    turn = (angles.min() + angles.max()) / 2
    return np.asarray(mean * np.cos(turn) + aside * np.sin(turn))
