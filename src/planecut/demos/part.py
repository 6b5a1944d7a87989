"""A machine part, stitched from flat faces and walls into one surface with nothing inside it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats
from planecut.scene import shapes
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene

_BASE_TOP = 12
_BOSS_TOP = 17
_BOLTS = [(x, y) for x in (-46, 46) for y in (-26, 26)]
_FRONT, _BACK, _HALF_WIDTH = 14, 28, 32  # Of the upright.
_AXLE_HEIGHT = 58
_RIBS = [(-29, -23), (23, 29)]
_RIB_TOE, _RIB_TOP = -30, 52


def part() -> Scene:
    """A bearing bracket with a bore, bosses, ribs and a slot: one closed solid, 120 x 80 x 90 mm."""
    return Scene(shapes.merge([*_base(), *_upright(), *_ribs()], name="bracket"), unit="mm")


def _base() -> Iterator[Mesh]:
    corners = [(46, 26), (-46, 26), (-46, -26), (46, -26)]
    outline = np.vstack([_arc(14, centre, 90 * turn, 90) for turn, centre in enumerate(corners)])
    slot = np.vstack([_arc(6, (8, -18), -90, 180), _arc(6, (-8, -18), 90, 180)])
    bosses = [shapes.circle(9, center=bolt, segments=32) for bolt in _BOLTS]
    holes = [shapes.circle(4.5, center=bolt, segments=32) for bolt in _BOLTS]
    footprint = [(-_HALF_WIDTH, _FRONT), *_notches(_FRONT, _RIB_TOE), (_HALF_WIDTH, _FRONT)]
    footprint += [(_HALF_WIDTH, _BACK), (-_HALF_WIDTH, _BACK)]

    yield _flipped(shapes.polygon(outline, [slot, *holes]))
    yield shapes.polygon(outline, [slot, footprint, *bosses]).translated((0, 0, _BASE_TOP))
    yield _wall((outline, 0), (outline, _BASE_TOP))
    yield _wall((slot, _BASE_TOP), (slot, 0))
    for boss, hole in zip(bosses, holes, strict=True):
        yield _wall((boss, _BASE_TOP), (boss, _BOSS_TOP), (hole, _BOSS_TOP), (hole, 0))


def _upright() -> Iterator[Mesh]:
    """Drawn lying down, with its front on top, then stood up."""
    arch = _arc(_HALF_WIDTH, (0, _AXLE_HEIGHT), 0, 180, steps=32)
    outline = np.vstack([(_HALF_WIDTH, _BASE_TOP), arch, (-_HALF_WIDTH, _BASE_TOP)])
    hub, lip, seat, bore = (shapes.circle(r, center=(0, _AXLE_HEIGHT), segments=64) for r in (21, 19, 14, 10))
    front, back = -_FRONT, -_BACK
    rim = _wall((outline, back), (outline, front))
    steps = [(hub, front), (hub, front + 10), (lip, front + 12), (seat, front + 12), (seat, front + 4)]
    pieces = [
        shapes.polygon(np.vstack([outline, _notches(_BASE_TOP, _RIB_TOP)]), [hub]).translated((0, 0, front)),
        _flipped(shapes.polygon(outline, [bore])).translated((0, 0, back)),
        Mesh(rim.vertices, rim.faces[:-1]),  # The last face would lie on the base.
        _wall(*steps, (bore, front + 4), (bore, back)),
    ]
    return (piece.rotated(90, (1, 0, 0)) for piece in pieces)


def _ribs() -> Iterator[Mesh]:
    section = [(_FRONT, _BASE_TOP), (_RIB_TOE, _BASE_TOP), (_FRONT, _RIB_TOP)]
    for sides in _RIBS:
        yield Mesh([(x, y, z) for x in sides for y, z in section], [[0, 1, 2], [5, 4, 3], [1, 4, 5, 2]])


def _notches(edge: int, depth: int) -> list[tuple[int, int]]:
    """Where the ribs interrupt an edge that runs along x."""
    return [
        point
        for left, right in _RIBS
        for point in ((left, edge), (left, depth), (right, depth), (right, edge))
    ]


def _arc(radius: float, centre: ArrayLike, start: float, sweep: float, steps: int = 12) -> Floats:
    angles = np.radians(np.linspace(start, start + sweep, steps + 1))
    arc: Floats = radius * np.column_stack([np.cos(angles), np.sin(angles)]).round(12) + np.asarray(centre)
    return arc


def _wall(*levels: tuple[Floats, float]) -> Mesh:
    """The skin over outlines at these heights. It faces outward where it rises, and inward where it falls."""
    rings: Sequence[Floats] = [np.column_stack([ring, np.full(len(ring), z)]) for ring, z in levels]
    return shapes.loft(rings, caps=False)


def _flipped(mesh: Mesh) -> Mesh:
    return Mesh(mesh.vertices, np.asarray(mesh.faces)[:, ::-1])
