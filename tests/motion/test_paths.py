import numpy as np
import pytest
from motion.grounds import FRAMES, Frame, blocks, loop, tree_of
from oracles.sweeps import grid_parts, impact_times, path_clearance, upright, widest_on_grid
from scipy.sparse.csgraph import dijkstra

import planecut as pc
from planecut.bsp_tree.tree import BSPTree
from planecut.levels.dungeons.dungeon import dungeon
from planecut.motion import Planner, find_path, penetration

ROOM = loop((0, 0), (0, 10), (10, 10), (10, 0))


def check(tree, path, start, goal, radius, error=1e-12):
    assert path is not None
    assert np.array_equal(path.points[[0, -1]], [start, goal])
    assert path_clearance(tree.triangles, path.points, radius + error) > max(radius - error, 0)
    assert not tree.sweep(path.points[:-1], path.points[1:], radius).hit.any()


def turned(points, degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points) @ [[cosine, sine], [-sine, cosine]]


def two_rooms(width):
    """A wall at x = 5, with a gap above y = 7."""
    return np.concatenate([ROOM, [[(5, 0), (5, 7)], [(5, 7 + width), (5, 10)]]])


def shed(width):
    """(n, 3, 3): a closed shed with thick walls, but for a square hole of this width in one."""
    low, high = 2.6 - width / 2, 2.6 + width / 2
    walls = [((0, 0, z), (4, 4, z + 0.3)) for z in (-0.3, 4)] + [
        ((0, y, 0), (4, y + 0.3, 4)) for y in (-0.3, 4)
    ]
    walls += [((-0.3, 0, 0), (0, 4, 4)), ((4, 0, 0), (4.3, low, 4)), ((4, high, 0), (4.3, 4, 4))]
    return blocks(*walls, ((4, low, 0), (4.3, high, low)), ((4, low, high), (4.3, high, 4))).triangles


@pytest.mark.parametrize("degrees", [0, 31])
@pytest.mark.parametrize("width", [0.9, 0.999, 1, 1.003])
def test_a_door_is_passed_if_it_is_wide_enough(degrees, width):
    tree, (start, goal) = BSPTree(turned(two_rooms(width), degrees)), turned([(1, 1), (9, 1)], degrees)
    path = find_path(tree, start, goal, 0.5)
    if width < 1:
        assert path is None
    else:
        check(tree, path, start, goal, 0.5)


@pytest.mark.parametrize("degrees", [0, 31])
def test_a_corridor_that_the_disc_just_fits(degrees):
    tree = BSPTree(turned(loop((0, 0), (0, 1), (5, 1), (5, 6), (6, 6), (6, 0)), degrees))
    ends = turned([(0.5, 0.5), (5.5, 5.5)], degrees)
    path = find_path(tree, *ends, 0.5)
    check(tree, path, *ends, 0.5)
    assert path.length == pytest.approx(9 + np.pi / 4, rel=1e-3)


@pytest.mark.parametrize("radius", [0, 0.25, 1])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1e3, 1e9)])
def test_the_way_round_a_wall_is_two_tangents_and_an_arc(radius, scale, offset):
    tree = BSPTree(np.array([[(0, -50), (0, 4)]]) * scale + offset)
    start, goal = np.array([(-3, 0), (3, 0)]) * scale + offset
    path = find_path(tree, start, goal, radius * scale)
    check(tree, path, start, goal, radius * scale, 1e-12 * (scale + offset))
    turn = 2 * (np.arctan2(4, 3) + np.arcsin(radius / 5))
    expected = 2 * np.sqrt(25 - radius**2) + radius * turn
    assert path.length / scale == pytest.approx(expected, abs=0.002 * radius * turn + 1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_a_point_takes_the_shortest_way_of_a_visibility_graph(seed):
    rng = np.random.default_rng(seed)
    walls = rng.uniform(1, 9, (25, 1, 2)) + rng.normal(size=(25, 2, 2))
    nodes = np.vstack([(0, 0), (10, 10), (walls + (walls - walls[:, ::-1]) * 1e-7).reshape(-1, 2)])
    # A step to each side of a tip, so that a way can turn right round it.
    aside = np.repeat((walls[:, 1] - walls[:, 0])[:, ::-1] * (1e-7, -1e-7), 2, axis=0)
    nodes = np.vstack([nodes[:2], nodes[2:] + aside, nodes[2:] - aside])
    first, second = np.triu_indices(len(nodes), 1)
    lengths = np.zeros((len(nodes), len(nodes)))
    free = impact_times(upright(walls, 1), nodes[first], nodes[second]) == 1
    lengths[first, second] = np.linalg.norm(nodes[first] - nodes[second], axis=1) * free
    path = find_path(BSPTree(walls), (0, 0), (10, 10))
    assert path.length == pytest.approx(dijkstra(lengths, directed=False, indices=0)[1], abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_widest_disc_that_a_grid_gets_through_a_thicket(seed):
    rng = np.random.default_rng(seed)
    walls = np.concatenate(
        [ROOM, rng.uniform((3, 0), (7, 10), (30, 1, 2)) + rng.normal(size=(30, 2, 2)) * 0.4]
    )
    radius = widest_on_grid(walls, (1, 5), (9, 5), [(0, 0), (10, 10)], 0.025, 1)
    tree = BSPTree(walls, seed=seed, splitter="random")
    check(tree, find_path(tree, (1, 5), (9, 5), radius), (1, 5), (9, 5), radius)


@pytest.mark.parametrize(("radius", "exists"), [(0.49, True), (0.51, False)])
def test_a_bend_through_hundreds_of_cells_thinner_than_the_disc(radius, exists):
    angles = np.linspace(0, 1.5 * np.pi, 100)
    spokes = (
        np.column_stack([np.cos(angles), np.sin(angles)])[:, None]
        * np.array([[[2], [3]], [[4], [5]]])[:, None]
    )
    ends = [(3.5, -1.2), (1.2, -3.5)]
    rooms = [[(3, 0), (2, -2)], [(2, -2), (6, -2)], [(6, -2), (4, 0)], [(2, -2), (0, -3)]]
    rims = [np.stack([rim[:-1], rim[1:]], axis=1) for rim in (spokes[0, :, 0], spokes[1, :, 1])]
    tree = BSPTree(np.concatenate([*spokes, *rims, rooms]), "given")
    assert len(tree.cells()) > 300
    path = find_path(tree, *ends, radius)
    assert (path is not None) == exists
    if exists:
        check(tree, path, *ends, radius)
        assert path.length > 15


@pytest.mark.parametrize("radius", [0, 0.45, 0.5, 0.6])
def test_a_dungeon_agrees_with_a_grid(radius, rng):
    tree = BSPTree(dungeon(40, 30, seed=3).segments)
    planner, (points, parts) = Planner(tree, radius), grid_parts(tree.triangles, radius, tree.bounds, 0.1)
    for start in rng.choice(np.flatnonzero(~tree.contains(points)), 3):
        assert planner.path(points[start], rng.choice(points[parts == parts[start]])) is not None
    rooms = np.argwhere(dungeon(40, 30, seed=3).floor)[:, ::-1] + 0.5
    start, goal = rooms[~penetration(tree, rooms, radius).depth.astype(bool)][[0, -1]]
    if radius <= 0.5:
        check(tree, planner.path(start, goal), start, goal, radius)
    else:
        assert planner.path(start, goal) is None


@pytest.mark.parametrize("frame", FRAMES[:1] + FRAMES[2:4] + FRAMES[5:], ids=str)
@pytest.mark.parametrize("width", [0.98, 1, 1.04])
def test_a_sphere_leaves_a_shed_if_the_hole_is_wide_enough(frame, width):
    frame = Frame(*frame)
    tree, (start, goal) = tree_of(frame.to_world(shed(width))), frame.to_world([(1, 1, 1), (6, 1, -1)])
    path = find_path(tree, start, goal, 0.5 * frame.scale)
    if width < 1:
        assert path is None
    else:
        check(tree, path, start, goal, 0.5 * frame.scale, frame.error * frame.scale)
        assert path.length < 10 * frame.scale


@pytest.mark.parametrize("options", [{}, {"splitter": "axis", "leaf_size": 8}])
def test_a_point_finds_a_pinhole_but_no_crack(options):
    ends = (1, 1, 0), (6, 1, -1)  # The start lies on the floor.
    sealed = Frame(1, 0, True).to_world(shed(1e-9)).astype(np.float32)
    assert find_path(tree_of(sealed, **options), Frame(1, 0, True).to_world((1, 1, 1)), (9, 9, 9)) is None
    tree = tree_of(shed(0.002), **options)
    path = find_path(tree, *ends)
    assert not tree.sweep(path.points[:-1], path.points[1:]).hit.any()
    assert np.abs(path.points - (4, 2.6, 2.6)).max(axis=1).min() < 0.05


@pytest.mark.parametrize("seed", range(2))
def test_the_widest_sphere_that_a_grid_gets_through_a_thicket(seed):
    rng = np.random.default_rng(seed)
    triangles = rng.uniform((2.5, 0, 0), (3.5, 2, 2), (24, 1, 3)) + rng.normal(size=(24, 3, 3)) * (
        0.3,
        0.7,
        0.7,
    )
    box, ends = [(0.5, 0, 0), (5.6, 2, 2)], [(0.5, 1, 1), (5.5, 1, 1)]
    radius = widest_on_grid(triangles, *ends, box, 0.125, 0.8)
    path = find_path(tree := tree_of(triangles), *ends, radius, bounds=box)
    check(tree, path, *ends, radius)
    assert np.array_equal(path.points, path.points.clip(*box))


@pytest.mark.parametrize("radius", [0, 0.3])
def test_a_small_shed_on_a_vast_plain(radius):
    plain = blocks(((-1e6, -1e6, -2), (1e6, 1e6, -0.3))).triangles
    tree, ends = tree_of(np.concatenate([plain, shed(1)])), [(1, 1, 1), (-3, 1, 1)]
    check(tree, find_path(tree, *ends, radius), *ends, radius, 1e-7)


def test_a_path_in_3d_is_nearly_the_shortest():
    tree = BSPTree(blocks(((0, -30, -30), (1e-6, 30, 4))))
    path = find_path(tree, (-3, -5, 0), (3, 5, 0), 0.5)
    across = 2 * np.sqrt(25 - 0.25) + np.arctan2(4, 3) + np.arcsin(0.1)
    assert path.length == pytest.approx(np.hypot(across, 10), rel=0.005)


def test_slanting_paths_over_a_wall_are_straight_when_unfolded(rng):
    planner = Planner(BSPTree(blocks(((0, -30, -30), (1e-6, 30, 4)))), 0.5)
    for ends in rng.uniform([(-6, -9, -3), (1, -9, -3)], [(-1, 9, 3), (6, 9, 3)], (10, 2, 3)):
        aside, below = np.abs(ends[:, 0]), 4 - ends[:, 2]
        away = np.hypot(aside, below)
        across = np.sqrt(away**2 - 0.25) + (np.arctan2(below, aside) + np.arcsin(0.5 / away)) / 2
        assert planner.path(*ends).length == pytest.approx(
            np.hypot(across.sum(), np.ptp(ends[:, 1])), rel=0.002
        )


def test_upstairs_in_the_house():
    tree, ends = BSPTree(pc.demo("building")), [(6.5, -30, 1), (2, 2, 4.5)]
    check(tree, find_path(tree, *ends, 0.3), *ends, 0.3)
    assert find_path(tree, *ends, 0.7) is None


def test_ends_may_rest_a_float32_rounding_deep():
    ends = np.array([(0.7, 0.7), (9, 0.7)], np.float32)
    assert np.array_equal(find_path(BSPTree(two_rooms(2)), *ends, 0.7).points[[0, -1]], ends)


def test_ends_and_edits():
    tree = BSPTree(two_rooms(2))
    planner = Planner(tree, 0.5)
    assert planner.path((0.3, 1), (3, 3)) is None
    assert planner.path((1, 1), (1, 1)).length == 0
    first = planner.path((0.5, 0.5), (9, 1))
    assert first.at([-1, 99]).tolist() == [[0.5, 0.5], [9, 1]]
    assert not tree.sweep(planner.links[:, 0], planner.links[:, 1], 0.5).hit.any()
    door = tree.insert([[(5, 7), (5, 9)]])
    assert planner.path((0.5, 0.5), (9, 1)) is None
    tree.remove(door)
    assert planner.path((0.5, 0.5), (9, 1)).length == pytest.approx(first.length)
    assert len(find_path(BSPTree(pc.Scene()), (0, 0, 0), (1, 1, 1), 1).points) == 2


def test_bad_input_and_limits_are_named(monkeypatch):
    tree = BSPTree(two_rooms(2))
    with pytest.raises(pc.InputError, match="2 finite numbers"):
        find_path(tree, (1, 1, 1), (9, 1))
    with pytest.raises(pc.InputError, match="within the bounds"):
        find_path(tree, (1, 1), (9, 1), bounds=[(0, 0), (5, 5)])
    monkeypatch.setattr("planecut.limits.MAX_PATH_PORTALS", 5)
    with pytest.raises(pc.LimitError, match="MAX_PATH_PORTALS"):
        find_path(tree, (1, 1), (9, 1))
