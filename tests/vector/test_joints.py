"""Flush faces have no line between them, but for a thin one between two parts."""

from itertools import permutations

import numpy as np
import pytest

import planecut as pc
from planecut import shapes


def box(low, high, name="wall"):
    return shapes.box_between(low, high, name=name)


def inverted(mesh):
    return pc.Mesh(mesh.vertices, [face[::-1] for face in mesh.faces], name=mesh.name)


def lengths(scene, camera, hidden=False, **options):
    """In the picture, by kind."""
    pieces = pc.edges(scene, camera, **options).segments
    each = np.linalg.norm(pieces.ends[:, 1] - pieces.ends[:, 0], axis=1) * (pieces.hidden == hidden)
    return {str(kind): each[pieces.kinds == kind].sum() for kind in set(pieces.kinds[each > 0])}


def total(*args, **options):
    return sum(lengths(*args, **options).values())


WHOLE = box((-2, 0, 0), (4, 1, 3))
CAMERA = pc.Camera.fit(WHOLE, (1, -2, 1.3), ortho=True)
PIECES = {
    "abutting": [((-2, 0, 0), (0, 1, 3)), ((0, 0, 0), (4, 1, 3))],
    "overlapping": [((-2, 0, 0), (1, 1, 3)), ((0, 0, 0), (4, 1, 3))],
    "bonded": [((-2, 0, 0), (4, 1, 1)), ((-2, 0, 1), (1, 1, 3)), ((1, 0, 1), (4, 1, 3))],
}


@pytest.mark.parametrize("section", [None, "z=2", "y=0.5", pc.Plane((0, 0.5, 2), (0.2, -1, 1))])
@pytest.mark.parametrize("pieces", PIECES)
def test_pieces_of_one_part_look_like_the_whole(pieces, section):
    expected = lengths(WHOLE, CAMERA, section=section)
    for order in permutations(PIECES[pieces]):
        assert lengths([box(*ends) for ends in order], CAMERA, section=section) == pytest.approx(expected)


def test_a_joint_has_no_hidden_line_either():
    pieces = [box(*ends) for ends in PIECES["abutting"]]
    assert total(pieces, CAMERA, hidden=True) == pytest.approx(total(WHOLE, CAMERA, hidden=True))


@pytest.mark.parametrize("section", [None, "y=0.5"])
def test_between_parts_the_joint_is_of_kind_part(section):
    named = [box(*ends, name) for ends, name in zip(PIECES["abutting"], "ab", strict=True)]
    front = 0.5 if section else 0
    seam = np.linalg.norm(
        np.diff(CAMERA.project([(0, front, 0), (0, front, 3), (0, 1, 3)])[:, :2], axis=0), axis=1
    )
    expected = lengths(WHOLE, CAMERA, section=section) | {"part": seam.sum()}
    for order in permutations(named):
        assert lengths(list(order), CAMERA, section=section) == pytest.approx(expected)
        for name in "ab":
            assert pc.edges(list(order), CAMERA, section=section).select("part", name).visible


def test_only_the_flush_stretch_of_an_edge_goes():
    steps = [box((0, 0, 0), (1, 1, 1)), box((1, 0, 0), (2, 1, 2))]
    camera = pc.Camera((1, -9, 1), (1, 0, 1), height=10)
    assert total(steps, camera) == pytest.approx(800)


@pytest.mark.parametrize("turned", [(), (0,), (1,), (0, 1)])
def test_a_box_on_a_floor_keeps_its_foot(turned):
    cube = box((0, 0, 0), (1, 1, 1))
    sheet = pc.Mesh([(-1, -1, 0), (2, -1, 0), (2, 2, 0), (-1, 2, 0)], [[0, 1, 2, 3]], name="wall")
    for floor in (sheet, box((-1, -1, -1), (2, 2, 0))):
        scene = [inverted(mesh) if number in turned else mesh for number, mesh in enumerate([cube, floor])]
        camera = pc.Camera.fit(scene, (1, -2, 1.3), ortho=True)
        assert total(scene, camera) == pytest.approx(total(cube, camera) + total(floor, camera), rel=0.1)
        assert np.count_nonzero((pc.edges(scene, camera).segments.faces < 6).all(axis=1)) >= 12


@pytest.mark.parametrize("seed", range(6))
def test_joints_go_however_the_model_is_placed_and_wound(seed):
    random = np.random.default_rng(seed)
    axis, shift = random.normal(size=3), np.array([5e5, 5e6, 100]) * (seed % 2)
    pieces = [box(*ends) for ends in PIECES["bonded"]]
    pieces[seed % 3] = inverted(pieces[seed % 3])
    whole, *pieces = (mesh.rotated(50, axis).translated(shift) for mesh in (WHOLE, *pieces))
    if not shift.any():
        pieces = [pc.Mesh(mesh.vertices.astype(np.float32), mesh.faces, name="wall") for mesh in pieces]
    camera = pc.Camera.fit(whole, random.normal(size=3))
    assert total(pieces, camera) == pytest.approx(total(whole, camera), rel=1e-4)


def test_a_thin_step_is_no_joint():
    scene = [box((0, 0, 0), (10, 1, 3)), box((4, -0.0002, 1), (6, 0, 2))]
    assert total(scene, pc.Camera((5, -9, 1.5), (5, 0, 1.5), height=20)) == pytest.approx(50 * (26 + 6))


def test_a_wireframe_keeps_every_edge():
    pieces = [box(*ends) for ends in PIECES["abutting"]]
    assert total(pieces, CAMERA, crease=0) > total(WHOLE, CAMERA, crease=0) + 100
