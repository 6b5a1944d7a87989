import numpy as np
import pytest
from motion.grounds import blocks

import planecut as pc
from planecut.bsp_tree.tree import BSPTree
from planecut.motion import Capsule, Walker, overlaps

FLOOR = ((-20, -20, -1), (20, 20, 0))


def walk(walker, velocity, seconds, rate=30):
    return np.array([walker.move(velocity, 1 / rate) for _ in range(round(seconds * rate))])


def ramp(degrees):
    """A floor, and a slope that rises from x = 1."""
    top = 10 * np.tan(np.radians(degrees))
    slope = pc.Mesh([(1, -20, 0), (11, -20, top), (11, 20, top), (1, 20, 0)], [(0, 1, 2, 3)])
    return BSPTree(pc.Scene([blocks(FLOOR), slope]))


def test_it_falls_under_gravity_and_lands():
    walker = Walker(BSPTree(blocks(FLOOR)), (0, 0, 10))
    assert walker.move((0, 0, 0), 1)[2] == pytest.approx(10 - 9.81 / 2)
    assert not walker.grounded
    assert walker.move((0, 0, 0), 1)[2] == pytest.approx(0, abs=1e-9)
    assert walker.grounded


def test_it_jumps_only_from_the_ground_and_not_through_a_ceiling():
    walker = Walker(BSPTree(blocks(FLOOR, ((5, -5, 2), (15, 5, 3)))), (0, 0, 0))
    walker.move((0, 0, 0), 0.2, jump=4)
    assert walker.move((0, 0, 0), 4 / 9.81 - 0.2, jump=4)[2] == pytest.approx(16 / 2 / 9.81)
    walker.position = (10, 0, 0)
    walker.move((0, 0, 0), 0, jump=4)
    assert walk(walker, (0, 0, 0), 1)[:, 2].max() == pytest.approx(0.2)


@pytest.mark.parametrize(("height", "climbs"), [(0.05, True), (0.4, True), (0.41, False)])
@pytest.mark.parametrize("speed", [0.5, 3])
def test_steps_up_to_the_limit(height, climbs, speed):
    walker = Walker(BSPTree(blocks(FLOOR, ((0.5, -9, 0), (9, 9, height)))), (0, 0, 0))
    end = walk(walker, (speed, speed, 0), 1)[-1]
    np.testing.assert_allclose(end, (speed, speed, height) if climbs else (0.2, speed, 0), atol=1e-6)


@pytest.mark.parametrize("rate", [1, 60])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (32, 1e8)])
def test_stairs_at_any_frame_rate_and_scale(rate, scale, offset):
    stairs = [((1 + 0.25 * k, -1, 0), (9, 1, 0.2 * (k + 1))) for k in range(8)]
    tree = BSPTree(blocks(FLOOR, *stairs).scaled(scale).translated((offset,) * 3))
    walker = Walker(tree, (offset,) * 3, 0.3 * scale, 1.8 * scale, step=0.25 * scale)
    for way, end in ((1, (4, 0, 1.6)), (-1, (0, 0, 0))):
        for _ in range(rate):
            walker.move((4 * way * scale, 0, 0), 1 / rate)
            assert walker.grounded
        np.testing.assert_allclose((walker.position - offset) / scale, end, atol=1e-5)


def test_it_climbs_and_stands_on_a_gentle_slope():
    walker = Walker(ramp(45), (0, 0, 0))
    top = walk(walker, (4, 1, 0), 1)[-1]
    np.testing.assert_allclose(top, (4, 1, 3.3), atol=1e-6)
    np.testing.assert_allclose(walk(walker, (0, 0, 0), 1)[-1], top, atol=1e-9)
    np.testing.assert_allclose(walk(walker, (-4, -1, 0), 1)[-1], 0, atol=1e-6)


def test_a_steep_slope_is_a_wall_and_it_slides_down():
    walker = Walker(ramp(55), (0, 0, 0))
    np.testing.assert_allclose(walk(walker, (4, 1, 0), 1)[-1], (0.7, 1, 0), atol=1e-6)
    walker.position = (3, 0, 4)
    np.testing.assert_allclose(walk(walker, (0, 0, 0), 2)[-1], (0.7, 0, 0), atol=1e-6)


def test_it_does_not_climb_a_steep_slope_by_jumping_at_it():
    walker = Walker(ramp(60), (0, 0, 0))
    assert max(walker.move((5, 0, 0), 0.02, jump=3)[2] for _ in range(150)) < 0.47


@pytest.mark.parametrize(("height", "climbs"), [(0.3, True), (0.5, False)])
def test_a_steeply_sloping_kerb_is_a_step(height, climbs):
    corners = [(x, y, z) for y in (-9, 9) for x, z in ((1, 0), (1.15, height), (9, height))]
    tree = BSPTree(pc.Scene([blocks(FLOOR), pc.Mesh(corners, [(0, 1, 4, 3), (1, 2, 5, 4)])]))
    end = walk(Walker(tree, (0, 0, 0)), (1, 0, 0), 2)[-1]
    np.testing.assert_allclose(end, (2, 0, height) if climbs else (0.7, 0, 0), atol=1e-6)


def test_it_steps_under_a_lintel_that_it_just_fits():
    tree = BSPTree(blocks(FLOOR, ((1, -9, 0), (9, 9, 0.13)), ((1, -9, 1.94), (9, 9, 3))))
    np.testing.assert_allclose(walk(Walker(tree, (0, 0, 0)), (3, 0, 0), 1)[-1], (3, 0, 0.13), atol=1e-6)


def test_it_follows_the_scenes_up_and_is_pushed_out_of_the_floor():
    walker = Walker(BSPTree(pc.Scene(blocks(((-9, -1, -9), (9, 0, 9))), up=(0, 1, 0))), (0, -0.2, 0))
    np.testing.assert_allclose(walker.move((1, 5, 2), 1), (1, 0, 2), atol=1e-9)


def test_it_rides_a_rising_floor():
    tree = BSPTree(blocks(FLOOR))
    walker = Walker(tree, (0, 0, 0))
    tree.move(0, (0, 0, 0.1))
    assert walker.move((0, 0, 0), 0.02)[2] == pytest.approx(0.1)


def test_it_walks_into_the_house_and_wanders_without_entering_a_wall(rng):
    tree = BSPTree(pc.demo("building"))
    walker = Walker(tree, (6.5, -3, 0))
    np.testing.assert_allclose(walk(walker, (0, 2, 0), 2)[-1], (6.5, 1, 0), atol=1e-6)
    track = np.concatenate([walk(walker, rng.normal(size=3) * 3, 0.5, 10) for _ in range(40)])
    assert not overlaps(tree, track + 0.9 * walker.up, Capsule(0.3, 1.2)).any()
    assert np.ptp(track, axis=0).max() > 2


def test_bad_input_is_named():
    with pytest.raises(pc.InputError, match="3D"):
        Walker(BSPTree(np.array([[(0, 0), (1, 1)]])), (0, 0, 0))
    with pytest.raises(pc.InputError, match="less than 90"):
        Walker(ramp(10), (0, 0, 0), slope=90)
