"""Walkers among objects that move, and what they can do besides walking."""

import copy
import pickle

import numpy as np
import pytest

import planecut as pc

box = pc.shapes.box_between
FLOOR, STILL, FRAME = box((-20, -20, -1), (20, 20, 0)), (0, 0, 0), 1 / 60


@pytest.mark.parametrize("speed", [0.02, 0.3, 1.3])
@pytest.mark.parametrize("thickness", [0.05, 4])
def test_a_lift_crushes_and_lets_go(speed, thickness):
    tree = pc.BSPTree([FLOOR, box((-5, -5, 3), (5, 5, 3.2))])
    lift = tree.insert(box((-2, -2, 0.5 - thickness), (2, 2, 0.5)))
    walker, frames = pc.Walker(tree, (0, 0, 0.5)), int(2 / speed)
    for way in (speed, -speed):
        for _ in range(frames):
            tree.move(lift, (0, 0, way))
            assert 0.5 - 1e-9 <= walker.move(STILL, FRAME)[2] <= 1.2 + 1e-9
        assert walker.crushed == (way > 0)
    assert walker.position == pytest.approx((0, 0, 0.5))
    assert walker.standing_on == lift


@pytest.mark.parametrize("speed", [0.03, 0.7])
def test_a_thin_wall_pushes_as_far_as_the_next(speed):
    tree = pc.BSPTree([FLOOR, box((3, -5, 0), (3.05, 5, 3))])
    pusher, walker = tree.insert(box((-0.55, -5, 0), (-0.5, 5, 3))), pc.Walker(tree, STILL)
    for frame in range(1, int(2.9 / speed)):
        tree.move(pusher, (speed, 0, 0))
        assert walker.move(STILL, FRAME) == pytest.approx((max(frame * speed - 0.2, 0), 0, 0), abs=1e-9)
    for _ in range(int(3 / speed)):
        tree.move(pusher, (speed, 0, 0))
        assert walker.move(STILL, FRAME)[0] <= 2.7 + 1e-9
    assert not walker.crushed  # It has gone by.


def test_a_crusher_pushes_nobody_through_the_floor_and_crouching_escapes_it():
    tree = pc.BSPTree(pc.Mesh([(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)], [[0, 1, 2, 3]]))
    crusher, walker = tree.insert(box((-2, -2, 2), (2, 2, 5))), pc.Walker(tree, STILL)
    tree.move(crusher, (0, 0, -0.8))
    assert walker.move((1, 0, 0), FRAME) == pytest.approx(STILL, abs=1e-9)
    assert walker.crushed
    walker.height = 1
    assert walker.move((3, 0, 0), 1) == pytest.approx((3, 0, 0), abs=1e-9)
    assert not walker.crushed


def test_platforms_carry_and_turn_their_riders():
    tree = pc.BSPTree(FLOOR)
    platform = tree.insert(box((-2, -2, 5), (2, 2, 5.2)))
    walkers = pc.Walker(tree, [(1, 0, 5.2), (1, 0, 0)])
    tree.move(platform, [[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    for _ in range(3):
        tree.move(platform, (2, 0, -0.7))
        walkers.move(STILL, FRAME)
    assert walkers.position == pytest.approx(np.array([(6, 1, 3.1), (1, 0, 0)]), abs=1e-9)
    assert walkers.standing_on.tolist() == [platform, 0]
    tree.remove(platform)
    assert walkers.move(STILL, 2)[:, 2] == pytest.approx(0, abs=1e-9)


def test_it_stands_up_only_where_there_is_room():
    walker = pc.Walker(pc.BSPTree([FLOOR, box((1, -2, 1.2), (5, 2, 3))]), STILL)
    walker.height = 1
    assert walker.move((3, 0, 0), 1) == pytest.approx((3, 0, 0), abs=1e-9)
    walker.height = 1.8
    assert walker.height == pytest.approx(1.2)
    walker.move((3, 0, 0), 1)
    assert walker.move(STILL, FRAME) == pytest.approx((6, 0, 0), abs=1e-9)
    assert walker.height == 1.8


def test_impulses():
    walker = pc.Walker(pc.BSPTree(FLOOR), STILL)
    walker.vertical_speed = 8
    assert walker.move(STILL, 8 / 9.81)[2] == pytest.approx(64 / 2 / 9.81)
    walker.move(STILL, 2)
    walker.push((6, 0, 0))
    assert walker.move(STILL, 2) == pytest.approx((36 / 2 / 9.81, 0, 0), abs=0.01)


def test_contacts_and_hits_name_their_objects():
    tree = pc.BSPTree(FLOOR)
    gone, wall = tree.insert(box((8, 8, 0), (9, 9, 1))), tree.insert(box((1, -5, 0), (2, 5, 3)))
    tree.remove(gone)
    walker = pc.Walker(tree, STILL)
    walker.move((3, 0, 0), 1)
    normals = dict(
        zip(walker.contacts.object.tolist(), walker.contacts.normal.round(9).tolist(), strict=True)
    )
    assert normals == {0: [0, 0, 1], wall: [-1, 0, 0]}
    start, ways = np.array([0, 0, 1]), np.array([(5, 0, 0), (0, 0, -5), (0, 0, 5)])
    assert tree.sweep(start, start + ways, 0.1).object.tolist() == [wall, 0, -1]
    assert tree.cast(start, ways).objects.tolist() == [wall, 0, -1]
    assert pc.motion.penetration(tree, (0.9, 0, 1), 0.3).object == wall


def test_many_walk_as_each_would_alone():
    tree, rng = pc.BSPTree(pc.demo("building")), np.random.default_rng(0)
    starts, wishes, jumps = (
        rng.uniform((1, -4, 0), (9, -3, 1), (40, 3)),
        rng.normal(size=(40, 3)),
        rng.random(40),
    )
    crowd = pc.Walker(tree, starts, threads=2)
    alone = [pc.Walker(tree, start) for start in starts]
    for _ in range(3):
        expected = [one.move(wish, 1, jump) for one, wish, jump in zip(alone, wishes, jumps, strict=True)]
        assert np.array_equal(crowd.move(wishes, 1, jumps), expected)
    with pytest.raises(pc.InputError, match="shape"):
        crowd.move(wishes[:3], 1)


@pytest.mark.parametrize("twin_of", [copy.copy, copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_walks_on_by_itself(twin_of):
    walker = pc.Walker(pc.BSPTree(FLOOR), STILL)
    walker.path_to((1, 0, 0))
    assert twin_of(walker).move((1, 0, 0), 1) == pytest.approx((1, 0, 0), abs=1e-9)
    assert walker.position == pytest.approx(STILL, abs=1e-9)
