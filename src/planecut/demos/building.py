"""A house made of closed solids that touch but do not overlap."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats
from planecut.scene import shapes
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.scene.transforms import rotation, translation

_COLORS = {
    "ground": (0.66, 0.8, 0.55),
    "terrace": (0.85, 0.83, 0.79),
    "floors": (0.89, 0.74, 0.55),
    "walls": (1.0, 0.97, 0.91),
    "partitions": (0.86, 0.9, 0.9),
    "frames": (0.3, 0.35, 0.4),
    "windows": (0.6, 0.82, 0.97, 0.35),
    "roof": (0.85, 0.44, 0.34),
    "chimney": (0.75, 0.72, 0.7),
    "stairs": (0.76, 0.56, 0.38),
    "furniture": (0.72, 0.5, 0.33),
    "upholstery": (0.3, 0.56, 0.78),
    "trunk": (0.55, 0.42, 0.32),
    "leaves": (0.4, 0.68, 0.45),
}
_LENGTH, _DEPTH, _WALL = 10.0, 7.0, 0.25
_UPPER_FLOOR, _EAVES, _PITCH = 3.0, 5.5, 0.625
_RIDGE = _EAVES + _PITCH * _DEPTH / 2
_FRAME = 0.0625

Opening = tuple[float, float, float, float]
"""Left, bottom, right and top, in a wall's own plane."""


def building() -> Scene:
    """A furnished two-storey house in metres, with glass windows and an open doorway.

    It covers x from 0 to 10 and y from 0 to 7. The floors are at z = 0 and 3, and the doorway is at x = 6.5.
    """
    return Scene([*_site(), *_outer_walls(), *_roof(), *_interior(), *_furniture()], unit="m")


def _site() -> Iterator[Mesh]:
    yield _block("ground", (-4, -4, -0.5), (12.5, 9, -0.25))
    yield _block("floors", (0, 0, -0.25), (_LENGTH, _DEPTH, 0))
    yield _block("terrace", (0, -2, -0.25), (7.5, 0, 0))
    yield _block("terrace", (5.75, -4, -0.25), (7.25, -2, -0.125))
    yield _part("trunk", shapes.cylinder(0.15, 1.25, segments=10)).translated((-2.25, -1, 0.375))
    crown = [(0, 1), (1.4, 1), (0.6, 2.4), (1.1, 2.4), (0.4, 3.6), (0.75, 3.6), (0, 5)]
    yield _part("leaves", shapes.revolve(crown, segments=10)).translated((-2.25, -1, 0))


def _outer_walls() -> Iterator[Mesh]:
    upstairs: list[Opening] = [(x, 3.75, x + 1.5, 4.875) for x in (1, 3.5, 7.5)]
    upstairs.append((6, 3.75, 7, 4.875))
    doorway = [(0, 0), (6, 0), (6, 2.25), (7, 2.25), (7, 0)]
    front = [*doorway, (_LENGTH, 0), (_LENGTH, _EAVES), (0, _EAVES)]
    yield from _wall(front, [(1, 0.25, 5, 2.25), (7.5, 1, 9, 2.25), *upstairs], (0, _WALL, 0), 0)
    back = _rectangle((0, 0, _LENGTH, _EAVES))
    yield from _wall(back, [(1, 1, 2.5, 2.25), (7.5, 1, 9, 2.25), *upstairs], (0, _DEPTH, 0), 0)

    near, far, shoulder = _WALL, _DEPTH - _WALL, _EAVES + _PITCH * _WALL
    gable = [(near, 0), (far, 0), (far, shoulder), (_DEPTH / 2, _RIDGE), (near, shoulder)]
    windows: list[Opening] = [(1, 0.75, 3, 2.25), (4, 0.75, 6, 2.25), (2, 3.75, 5, 5.25)]
    for x in (0, _LENGTH - _WALL):
        yield from _wall(gable, windows, (x, 0, 0), 90)


def _wall(outline: ArrayLike, windows: list[Opening], origin: ArrayLike, turn: float) -> Iterator[Mesh]:
    frame = _upright(origin, turn)
    solid = shapes.extrude(outline, _WALL, [_rectangle(window) for window in windows])
    yield _part("walls", solid).transformed(frame)
    for window in windows:
        yield from (piece.transformed(frame) for piece in _window(window))


def _window(opening: Opening) -> Iterator[Mesh]:
    left, bottom, right, top = opening
    bars = np.linspace(left, right - _FRAME, round(right - left) + 1)
    panes = [
        _rectangle((start + _FRAME, bottom + _FRAME, end, top - _FRAME)) for start, end in pairwise(bars)
    ]
    yield _part("frames", shapes.extrude(_rectangle(opening), _WALL / 2, panes)).translated((0, 0, _WALL / 4))
    for pane in panes:
        yield _part("windows", shapes.polygon(pane)).translated((0, 0, _WALL / 2))


def _roof() -> Iterator[Mesh]:
    overhang, thickness = 0.375, 0.25
    low = _EAVES - _PITCH * overhang
    underside = np.array([(-overhang, low), (_DEPTH / 2, _RIDGE), (_DEPTH + overhang, low)])
    section = np.vstack([underside, (underside + np.array([0, thickness]))[::-1]])
    solid = shapes.extrude(section, _LENGTH + 2 * overhang)
    yield _part("roof", solid).transformed(_upright((-overhang, 0, 0), 90))
    foot = [(y, _EAVES + thickness + _PITCH * y) for y in (2, 2.75)]
    chimney = shapes.extrude([*foot, (2.75, 8.5), (2, 8.5)], 1)
    yield _part("chimney", chimney).transformed(_upright((2, 0, 0), 90))


def _interior() -> Iterator[Mesh]:
    near, far, end, ceiling = _WALL, _DEPTH - _WALL, _LENGTH - _WALL, _UPPER_FLOOR - 0.25
    well = [(7, far), (7, 5.75), (3.25, 5.75), (3.25, far)]
    slab = shapes.extrude([(near, near), (end, near), (end, far), *well, (near, far)], 0.25)
    yield _part("floors", slab).translated((0, 0, ceiling))

    rise, run = _UPPER_FLOOR / 16, 0.25
    steps = [(3.25 + run * step, rise * (step + up)) for step in range(15) for up in (0, 1)]
    flight = shapes.extrude([*steps, (7, 15 * rise), (7, 0)], far - 5.75)
    yield _part("stairs", flight).transformed(_upright((0, far, 0), 0))

    for floor, height in ((0, ceiling), (_UPPER_FLOOR, _EAVES - _UPPER_FLOOR)):
        door = [(2.5, 0), (2.5, 2.125), (3.5, 2.125), (3.5, 0)]
        partition = shapes.extrude([(near, 0), *door, (5.75, 0), (5.75, height), (near, height)], 0.125)
        yield _part("partitions", partition).transformed(_upright((5.5, 0, floor), 90))


def _furniture() -> Iterator[Mesh]:
    yield from _table((8, 1.25), (9, 3), 0.75)
    for x, y in product((7.4375, 9.125), (1.5, 2.25)):
        yield from _table((x, y), (x + 0.4375, y + 0.4375), 0.4375)
    yield from _table((2, 0.75), (3.25, 1.375), 0.375)
    yield _block("upholstery", (1.5, 1.875, 0), (3.75, 2.5, 0.4375))
    yield _block("upholstery", (1.5, 2.5, 0), (3.75, 2.75, 0.875))
    for x in (1.25, 3.75):
        yield _block("upholstery", (x, 1.875, 0), (x + 0.25, 2.75, 0.625))
    for x in (0.5, 7.5):
        yield _block("furniture", (x, 1, _UPPER_FLOOR), (x + 2, 2.5, _UPPER_FLOOR + 0.25))
        yield _block("upholstery", (x, 1, _UPPER_FLOOR + 0.25), (x + 2, 2.5, _UPPER_FLOOR + 0.5))


def _table(low: tuple[float, float], high: tuple[float, float], height: float) -> Iterator[Mesh]:
    board = 0.0625
    yield _block("furniture", (*low, height - board), (*high, height))
    for x, y in product((low[0], high[0] - board), (low[1], high[1] - board)):
        yield _block("furniture", (x, y, 0), (x + board, y + board, height - board))


def _upright(origin: ArrayLike, turn: float) -> Floats:
    """Stands an extrusion up: along x and growing toward -y, or if turned by 90, along y and toward x."""
    return translation(origin) @ rotation(turn, (0, 0, 1)) @ rotation(90, (1, 0, 0))


def _rectangle(opening: Opening) -> Floats:
    left, bottom, right, top = opening
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)], np.float64)


def _block(name: str, corner: ArrayLike, opposite: ArrayLike) -> Mesh:
    return _part(name, shapes.box_between(corner, opposite))


def _part(name: str, mesh: Mesh) -> Mesh:
    return Mesh(mesh.vertices, mesh.corners, _COLORS[name], name, offsets=mesh.offsets)
