import numpy as np
import pytest
from motion.grounds import FRAMES, KINDS, Frame, blocks, loop, random_body, tiled_floor, tree_of
from oracles.sweeps import distances, impact_times, wedge

import planecut as pc
from planecut.bsp_tree.tree import BSPTree
from planecut.motion import Box, Sphere, overlaps, penetration, push_out

pytestmark = pytest.mark.core


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("frame", FRAMES, ids=str)
def test_slides_keep_their_motion_along_floor_and_crease(kind, frame, rng):
    frame = Frame(*frame)
    tree, (shape, ahead, below) = tree_of(frame.to_world(tiled_floor())), frame.body(kind)
    places = frame.to_world(np.tile((0, 0, 1), (100, 1)))
    for _ in range(5):
        ends = rng.uniform((-3, -3, -9), (9, 3, 0), (100, 3))
        places = tree.slide(places, frame.to_world(ends), shape)
        expected = np.clip(ends, (-9, -9, below), (3 - ahead, 9, 9))
        np.testing.assert_allclose(frame.to_local(places), expected, rtol=0, atol=10 * frame.error)


@pytest.mark.parametrize("degrees", [1, 20, 90, 150])
def test_a_sphere_runs_along_the_crease_of_a_wedge(degrees):
    reached = tree_of(wedge(degrees)).slide((8, 0.01, -2), (-20, 0, 3), 0.02)
    np.testing.assert_allclose(reached, (0.02 / np.sin(np.radians(degrees / 2)), 0, 3), atol=1e-9)


@pytest.mark.parametrize("shape", [Sphere(0.5), Box(1)], ids=repr)
def test_a_body_runs_down_a_corridor_that_it_just_fits(shape):
    tree = BSPTree(np.array([[(x, y), (x + 1, y)] for x in range(10) for y in (0, 1)]))
    assert not tree.sweep((-2, 0.5), (12, 0.5), shape).hit
    np.testing.assert_allclose(tree.slide((1, 0.5), (9, 3), shape), (9, 0.5))
    np.testing.assert_allclose(tree.slide((1, 0.6), (9, 0.6), shape), (9, 0.5))


def test_a_slide_follows_a_finely_divided_bowl_to_the_bottom():
    tree = BSPTree(loop(*pc.shapes.circle(1, segments=720)))
    np.testing.assert_allclose(tree.slide((0.7, 0), (0.7, -1000), 0.1), (0, -0.9), atol=0.005)


@pytest.mark.parametrize("kind", KINDS)
def test_a_tilted_float32_floor_does_not_catch_a_slide(kind, rng):
    frame = Frame(1, 3, True)
    tree, (shape, _, below) = tree_of(frame.to_world(tiled_floor()).astype(np.float32)), frame.body(kind)
    starts, ends = rng.uniform((-3, -3, 0.5), (2, 3, 1), (2, 300, 3)) * [[(1, 1, 1)], [(1, 1, -1)]]
    reached = frame.to_local(tree.slide(frame.to_world(starts), frame.to_world(ends), shape))
    np.testing.assert_allclose(reached, np.maximum(ends, (-9, -9, below)), atol=0.02)


def test_float32_ledges_catch_neither_box_nor_point(rng):
    tiles = [((x, -1, -1), (x + 1, 1, 1 + rng.integers(3) * 2.0**-23)) for x in range(12)]
    tree = BSPTree(blocks(*tiles))
    for fall in (0, 1):
        start = tree.sweep((0.5, 0, 3), (0.5, 0, 0), Box(0.5)).position
        assert tree.slide(start, np.add(start, (11, 0, -fall)), Box(0.5))[0] == pytest.approx(11.5)
    assert tree.slide((0.5, 0, 1.01), (11.5, 0, 0))[0] == pytest.approx(11.5)


@pytest.mark.parametrize("kind", KINDS)
def test_random_slides_stay_in_a_crumpled_room_and_never_stick(kind, rng):
    ball = pc.shapes.sphere(4, segments=8)
    room = pc.Scene(pc.Mesh(ball.vertices * rng.uniform(0.6, 1.3, (len(ball.vertices), 1)), ball.faces))
    tree, (shape, radius, arms) = BSPTree(room), random_body(kind, rng)
    places = np.zeros((200, 3))
    for _ in range(25):
        moves = rng.normal(size=(200, 3)) * 10 ** rng.uniform(-3, 6, (200, 1))
        places = tree.slide(places, places + moves, shape)
        assert tree.contains(places).all()
        assert not penetration(tree, places, shape).depth.any()
    assert distances(room.triangles, places[:20], arms).min() >= radius - 1e-12
    if kind == "point":
        assert (impact_times(room.triangles, places, places * 0) == 1).all()
    assert np.linalg.norm(tree.slide(places, -places * 1e-9, shape), axis=1).max() < 1


@pytest.mark.parametrize("kind", ["sphere", "capsule", "box"])
def test_a_body_in_a_corner_is_reported_and_pushed_out(kind):
    tree, (shape, ahead, below) = tree_of(tiled_floor()), Frame(1, 0, False).body(kind)
    start = (3.1 - ahead, 0.05, below - 0.2)
    assert tree.sweep(start, start, shape).started_inside
    assert overlaps(tree, start, shape)
    depth, normal, _ = penetration(tree, start, shape)
    assert (depth, normal.tolist()) == (pytest.approx(0.2), [0, 0, 1])
    np.testing.assert_allclose(push_out(tree, start, shape), (3 - ahead, 0.05, below))
    np.testing.assert_allclose(tree.slide(start, (0, 1, -1), shape), (0, 1, below), atol=1e-9)
    assert tree.sweep(start, (5, 0.05, 0), shape).fraction == 0
    assert not tree.sweep(start, (2.55, 0.05, 2), shape).hit


@pytest.mark.parametrize("radius", [0, 0.1])
def test_a_buried_body_comes_out_by_the_nearest_side(radius):
    tree, start = tree_of(tiled_floor()), (0.2, 0.3, -0.4)
    assert tree.sweep(start, start, radius).started_inside
    np.testing.assert_allclose(push_out(tree, start, radius), (0.2, 0.3, radius), atol=1e-9)
    assert push_out(tree, start, radius, solid=False).tolist() == list(start)


def test_a_room_whose_faces_look_inward_is_not_a_solid():
    corners = [(0, 0), (0, 4), (4, 4), (4, 0)]
    assert not overlaps(BSPTree(loop(*corners)), (2, 2), 1)
    assert overlaps(BSPTree(loop(*corners[::-1])), (2, 2), 1)


@pytest.mark.parametrize("kind", KINDS)
def test_every_body_in_the_house_can_be_freed(kind, rng):
    tree, shape = BSPTree(pc.demo("building")), random_body(kind, rng)[0]
    places = rng.uniform((0, 0, -0.5), (10, 7, 6), (150, 3))
    stuck, freed = overlaps(tree, places, shape), push_out(tree, places, shape)
    assert stuck.sum() > 10
    assert not overlaps(tree, freed, shape).any()
    assert np.array_equal(freed[~stuck], places[~stuck])
    assert np.linalg.norm(freed - places, axis=1).max() < 2


@pytest.mark.parametrize("turned", [False, True])
def test_a_point_on_any_corner_or_edge_of_a_solid_stays_outside(turned, rng):
    cubes = blocks(*((low, low + 1) for low in np.argwhere(rng.random((4, 4, 4)) < 0.5)))
    triangles = Frame(1, 0, turned).to_world(cubes.triangles)
    tree = tree_of(triangles)
    starts = np.concatenate([triangles[:, 0], triangles[:, :2].mean(axis=1), triangles.mean(axis=1)])
    tries = starts[:, None] + rng.normal(size=(200, 3)) * 1e-3
    starts = starts[(tree.classify(tries) > 0).any(axis=1)]  # The rest are between cubes that touch.
    reached = tree.slide(starts, starts + rng.normal(size=starts.shape))
    assert (tree.classify(reached) >= 0).all()


@pytest.mark.parametrize("shape", [Sphere(10), Box((20, 20, 20))])
def test_a_body_that_rests_a_little_deep_leaves_and_comes_back_to_the_surface(shape):
    tree = BSPTree(blocks(((0, 0, -1), (4000, 4000, 0))))
    start, away = (90, 90, 10 - 1e-3), (70, 80, 50)
    assert not overlaps(tree, start, shape)
    assert tree.slide(start, away, shape).tolist() == list(away)
    np.testing.assert_allclose(tree.slide(away, start, shape), (90, 90, 10), rtol=0, atol=1e-9)
