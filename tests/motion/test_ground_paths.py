"""Paths on foot."""

import numpy as np
import pytest

import planecut as pc
from planecut.motion import GroundPlanner

box = pc.shapes.box_between
FLOOR = box((-5, -5, -1), (5, 5, 0))


def follows(walker, path, seconds=1 / 30):
    for _ in range(int(path.length / 3 / seconds) + 5):
        if walker.follow(path, 3, seconds):
            return np.allclose(walker.position, path.points[-1], atol=0.02)
        assert walker.grounded
    return False


@pytest.mark.parametrize("seconds", [1 / 60, 0.4])
def test_in_at_the_door_and_up_the_stairs(seconds):
    scene = pc.demo("building")
    walker = pc.Walker(pc.BSPTree(scene), (6.5, -3, -0.125))
    path = walker.path_to((7.5, 4, 3))
    assert path.points[-1, 2] > 2.5
    assert follows(walker, path, seconds)
    feet = path.at(np.linspace(0, path.length, 300))
    assert pc.Index(scene).closest(feet).distances.max() < 0.35


@pytest.mark.parametrize("seed", range(6))
def test_a_door_with_little_to_spare_at_any_angle(seed):
    rng = np.random.default_rng(seed)
    middle, angle = rng.uniform(-2, 2), rng.uniform(0, 6)
    turn = np.eye(4)
    turn[:2, :2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    for half, is_open in ((0.33, True), (0.29, False)):
        walls = [box((0, -6, 0), (0.2, middle - half, 3)), box((0, middle + half, 0), (0.2, 6, 3))]
        tree = pc.BSPTree([mesh.transformed(turn) for mesh in (FLOOR, *walls)])
        walker = pc.Walker(tree, turn[:3, :3] @ (-3, 3, 0))
        path = walker.path_to(turn[:3, :3] @ (3, 3, 0))
        assert (path is not None) == is_open
        if is_open:
            assert path.length < 1.1 * 2 * np.hypot(3, 3 - middle)
            assert follows(walker, path)


def test_it_goes_round_a_pit_and_follows_edits():
    tree = pc.BSPTree([box((-5, -5, -1), (-1, 5, 0)), box((1, -5, -1), (5, 5, 0))])
    planner, ends = GroundPlanner(tree), ((-3, 0, 0), (3, 0, 0))
    assert planner.path(*ends) is None
    tree.insert(box((-1, 3, -1), (1, 3.3, 0)))
    path = planner.path(*ends)
    assert path.points[:, 1].max() > 2.7
    assert follows(pc.Walker(tree, ends[0]), path)
    assert planner.path(ends[0], (0, 0, 0)) is None
    assert planner.path(ends[0], ends[0]).length == 0


def test_a_low_beam_lets_only_a_crouching_walker_by():
    walker = pc.Walker(pc.BSPTree([FLOOR, box((0, -6, 1.2), (1, 6, 3))]), (-3, 0, 0))
    assert walker.path_to((3, 0, 0)) is None
    walker.height = 1
    assert walker.path_to((3, 0, 0)).length == pytest.approx(6)


@pytest.mark.parametrize(("gap", "is_crossed"), [(0.5, True), (0.7, False)])
def test_it_steps_over_a_gap_that_is_narrower_than_its_sole(gap, is_crossed):
    walker = pc.Walker(pc.BSPTree([box((-3, -2, -1), (0, 2, 0)), box((gap, -2, -1), (3, 2, 0))]), (-2, 0, 0))
    path = walker.path_to((2, 1, 0))
    assert (path is not None and follows(walker, path)) == is_crossed
