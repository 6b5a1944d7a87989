import numpy as np
import pytest
from motion.grounds import FRAMES, KINDS, Frame, blocks, loop, random_body, tiled_floor, tree_of
from oracles.sweeps import distances, impact_times, upright, wedge

import planecut as pc
from planecut.bsp_tree.tree import BSPTree
from planecut.motion import Box, Capsule, Sphere, overlaps, sweep

pytestmark = pytest.mark.core
UP = np.array([0, 0, 1])
ALL_KINDS = (*KINDS, "needle", "aligned")


def check_against_brute_force(tree, triangles, body, starts, ends):
    shape, radius, arms = body
    impact = sweep(tree, starts, ends, shape)
    free = ~impact.started_inside
    expected = impact_times(triangles, starts[free], ends[free], radius, arms)
    assert (expected < 1).sum() >= 5
    np.testing.assert_allclose(impact.fraction[free], expected, rtol=0, atol=1e-9)
    assert np.array_equal(impact.hit, impact.fraction < 1)
    hit = impact.hit & free
    stepped_back = impact.position[hit] + 1e-5 * impact.normal[hit]
    np.testing.assert_allclose(distances(triangles, stepped_back, arms), radius + 1e-5, atol=1e-5)
    assert not overlaps(tree, impact.position[free], shape).any()


@pytest.mark.parametrize("kind", ALL_KINDS)
@pytest.mark.parametrize("options", [{}, {"splitter": "axis", "leaf_size": 4}])
def test_a_soup_agrees_with_brute_force(kind, options, rng):
    triangles = rng.uniform(-3, 3, (20, 1, 3)) + rng.normal(size=(20, 3, 3))
    starts, ends = rng.uniform(-4, 4, (2, 100, 3))
    check_against_brute_force(tree_of(triangles, **options), triangles, random_body(kind, rng), starts, ends)


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_segments_agree_with_brute_force(kind, rng):
    segments = rng.uniform(-5, 5, (15, 1, 2)) + rng.normal(size=(15, 2, 2))
    starts, ends = rng.uniform(-6, 6, (2, 100, 2))
    check_against_brute_force(
        BSPTree(segments), upright(segments, 9), random_body(kind, rng, 2), starts, ends
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("degrees", [1, 5, 60])
def test_nothing_stops_in_thin_air_near_a_spike(kind, degrees, rng):
    starts, ends = rng.normal(size=(2, 200, 3)) * [2, 1, 3]
    triangles = wedge(degrees)
    check_against_brute_force(tree_of(triangles), triangles, random_body(kind, rng), starts, ends)


def test_a_sphere_goes_as_far_into_a_wedge_as_it_fits():
    impact = tree_of(wedge(1)).sweep((9, 0, 0), (0, 0, 0), 0.01)
    assert impact.position[0] == pytest.approx(0.01 / np.sin(np.radians(0.5)), abs=1e-9)


def test_one_move_gives_plain_values():
    scene = blocks(((0, 0, 0), (1, 1, 1)))
    tree = BSPTree(scene)
    impact = tree.sweep((0.5, 0.5, 3), (0.5, 0.5, -1), radius=1)
    assert isinstance(impact.fraction, float)
    assert impact.fraction == pytest.approx(0.25)
    assert impact.normal.tolist() == [0, 0, 1]
    assert (scene.triangles[scene.triangle_faces == impact.face][..., 2] == 1).all()
    free = tree.sweep((0.1, 0.5, 3), (0.7, 0.5, 2), radius=1)
    assert (free.fraction, free.face, free.position.tolist()) == (1, -1, [0.7, 0.5, 2])


def test_sizes_and_positions_broadcast():
    tree = BSPTree(blocks(((-9, -9, -1), (9, 9, 0))))
    starts, sizes = np.array([[[0, 0, 4]], [[1, 1, 2]]]), np.array([0.25, 0.5, 1])
    for shape in (sizes, Capsule(sizes / 2, sizes), Box(2 * sizes[:, None] * [3, 2, 1])):
        impact = tree.sweep(starts, starts * [1, 1, -1], shape)
        assert impact.normal.shape == (2, 3, 3)
        np.testing.assert_allclose(impact.position[..., 2], [sizes, sizes])
    assert tree.sweep(np.empty((0, 3)), (0, 0, 0), shape=Box(1)).fraction.shape == (0,)


def test_threads_do_not_change_the_bytes(rng):
    tree, (starts, ends) = tree_of(tiled_floor()), rng.uniform(-4, 4, (2, 2000, 3))
    radii = rng.uniform(0, 1, 2000)
    assert np.array_equal(*(tree.slide(starts, ends, radii, threads=count) for count in (1, 3)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("frame", FRAMES, ids=str)
@pytest.mark.parametrize("dropped", [False, True])
def test_a_resting_body_moves_along_and_away_but_not_through(kind, frame, dropped, rng):
    frame = Frame(*frame)
    tree, (shape, ahead, below) = tree_of(frame.to_world(tiled_floor())), frame.body(kind)
    # Half of the places are on seams and corners of tiles.
    places = np.pad(rng.uniform(-2.4, 2.4, (200, 2)), ((0, 0), (0, 1)))
    places[::2] = places[::2].round()
    starts = frame.to_world(places + below * UP)
    if dropped:
        above, under = frame.to_world(places + 2 * UP), frame.to_world(places - 2 * UP)
        starts = above + tree.sweep(above, under, shape).fraction[:, None] * (under - above)

    def moved(moves):
        return tree.sweep(starts, starts + moves @ frame.rotation.T * frame.scale, shape)

    along = moved(places[rng.permutation(200)] - places)
    assert not along.hit.any()
    assert not along.started_inside.any()
    assert not moved(np.array([0.1, 0, 1e-3])).hit.any()
    down = moved(np.array([0.3, 0.2, -0.5]))
    assert down.fraction.max() < frame.error
    np.testing.assert_allclose(down.normal @ frame.rotation[:, 2], 1, atol=1e-3)
    to_wall = moved(np.array([9.0, 0, 0]))
    np.testing.assert_allclose(frame.to_local(to_wall.position)[:, 0], 3 - ahead, atol=frame.error)


@pytest.mark.parametrize("radius", [0, 0.5])
def test_tiny_moves_do_not_creep_through(radius):
    tree, place = tree_of(tiled_floor()), np.array([0.3, 0.4, radius])
    for _ in range(300):
        place = tree.sweep(place, place - (0, 0, 1e-14), radius).position
    assert tree.sweep(place, place - (0, 0, 0.1), radius).fraction < 1e-9


@pytest.mark.parametrize("side", [1, -1])
def test_a_point_keeps_its_side_of_an_open_wall(side, rng):
    tree = BSPTree(np.array([[(-7, -2.1), (7, 2.1)]]))
    places = rng.uniform(-1, 1, (200, 2)) - (0, -2 * side)
    for _ in range(10):
        ends = rng.uniform(-1, 1, (200, 2)) - (0, 2 * side)
        places = places + tree.sweep(places, ends).fraction[:, None] * (ends - places)
        assert (side * (places[:, 1] - 0.3 * places[:, 0]) > 0).all()


def test_a_point_in_the_tip_of_a_room_stays_in_the_room():
    tree = BSPTree(loop((0, 0), (10, 0.1), (10, -0.1)))
    assert tree.sweep((0, 0), [(5, 0), (-1, 0), (0, 1), (1, -1)]).hit.tolist() == [False, True, True, True]


@pytest.mark.parametrize("distance", [1e3, 1e9, 1e15, 1e40])
@pytest.mark.parametrize("radius", [0, 0.25])
def test_any_speed(distance, radius):
    tree = tree_of(tiled_floor())
    for start in (distance, 2):
        impact = tree.sweep((0.5, 0.3, start), (0.5, 0.3, -distance), radius)
        assert start + impact.fraction * (-distance - start) >= radius - 1e-15 * start
        assert radius <= impact.position[2] < radius + min(1e-14 * start + 1e-9, 9)


def test_a_body_placed_in_float32_rests():
    tree, height = tree_of(tiled_floor()), np.float32(0.7)
    assert float(height) < 0.7
    for shape in (Sphere(0.7), Box(1.4)):
        impact = tree.sweep((-3, -3, height), (2, 2.5, height), shape)
        assert not impact.hit
        assert not impact.started_inside


def test_an_edit_is_seen_and_an_empty_tree_is_free():
    tree = BSPTree(pc.Scene())
    assert tree.sweep((0, 0, 5), (0, 0, 0), 1).fraction == 1
    tree.insert(pc.shapes.box(2))
    assert tree.sweep((0, 0, 5), (0, 0, 0), 1).fraction == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: tree.sweep((0, 0), (1, 1)), r"start must have shape \(..., 3\)"),
        (lambda tree: tree.sweep((0, 0, 0), (1, 1, np.nan)), "not finite"),
        (lambda tree: tree.sweep((0, 0, 0), (1, 1, 1), -1), "radius must be finite and not negative"),
        (lambda tree: tree.sweep(np.zeros((2, 3)), (1, 1, 1), [1, 2, 3]), "do not match"),
        (lambda tree: tree.sweep((0, 0, 0), (1, 1, 1), 1, shape=Box(1)), "either a radius or a shape"),
        (lambda tree: tree.sweep((0, 0, 0), (1, 1, 1), Box(1, 30)), "for 2 dimensions"),
        (lambda tree: sweep(tree.scene, (0, 0, 0), (1, 1, 1)), "BSPTree"),
        (lambda tree: Box(1, np.ones((3, 3))), "square to one another"),
        (lambda tree: Capsule(1, 1, (0, 0, 0)), "none of them zero"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(pc.InputError, match=message):
        call(BSPTree(pc.shapes.box(1)))
