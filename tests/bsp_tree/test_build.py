import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from oracles.hard_scenes import HARD_SCENES, fanned_cylinder, hard_scene, random_triangles, soup
from oracles.partitions import area_error, disjoint_segments, fans, through_float32

import planecut as pc
from planecut import limits
from planecut.bsp_tree.tree import BSPTree
from planecut.trees.bsp import SPLITTERS

pytestmark = pytest.mark.core


def assert_partitions(tree, tolerance):
    """Every fragment lies in its node's plane, and on the right side of every plane above."""
    holders = np.repeat(np.arange(len(tree.children)), np.diff(tree.node_offsets))
    nodes = np.repeat(holders, np.diff(tree.offsets))
    points = np.column_stack([tree.points, np.ones(len(nodes))])
    assert np.abs(np.sum(points * tree.planes[nodes], axis=1)).max() <= tolerance
    step = 1 + len(nodes) * tree.statistics.depth // 300_000
    points, nodes = points[::step], nodes[::step]
    while (nodes > 0).any():
        points, nodes = points[nodes > 0], nodes[nodes > 0]
        parents = tree.layout.parents[nodes]
        sides = np.where(tree.children[parents, 0] == nodes, 1, -1)
        assert (sides * np.sum(points * tree.planes[parents], axis=1)).min() >= -tolerance
        nodes = parents


@pytest.mark.parametrize("name", HARD_SCENES)
@pytest.mark.parametrize("splitter", SPLITTERS)
def test_fragments_tile_their_faces_and_keep_to_their_cells(name, splitter):
    scene = hard_scene(name)[0]
    tree = BSPTree(scene, splitter)
    assert area_error(tree, scene) < 1e-9
    assert_partitions(tree, 1e-5 * np.ptp(scene.bounds, axis=0).max())


@pytest.mark.parametrize("name", ["teapot.obj", "fandisk.obj", "suzanne.obj", "featuretype.STL"])
def test_real_models_are_tiled(shared, name):
    scene = pc.load(shared / "models" / name)
    assert area_error(BSPTree(scene), scene) < 1e-9


def test_the_bunny_is_small_and_shallow(shared):
    scene = pc.load(shared / "models" / "stanford-bunny.obj")
    tree = BSPTree(scene)
    assert tree.statistics.fragments <= 2.2 * scene.face_count
    assert tree.statistics.depth <= 64
    assert area_error(tree, scene) < 1e-9


@pytest.mark.parametrize("seed", range(6))
def test_without_tolerance_a_lattice_of_crossing_triangles_is_cut_to_within_rounding(seed):
    scene = pc.Scene(soup(np.random.default_rng(seed).integers(0, 4, (40, 3, 3)) / 3))
    tree = BSPTree(scene, tolerance=0, seed=seed)
    assert area_error(tree, scene) < 1e-12
    assert_partitions(tree, 1e-13)


def test_fragments_are_convex_and_wound_as_their_faces():
    scene = pc.Scene(random_triangles(40, seed=1))
    tree = BSPTree(scene)
    corners, owners = fans(tree.offsets)
    a, b, c = tree.points[corners.T]
    assert np.sum(np.cross(b - a, c - a) * scene.face_normals[tree.sources[owners]], axis=1).min() > 0
    assert [len(fragment) for fragment in tree.fragments] == np.diff(tree.offsets).tolist()


def test_cuts_keep_a_level_face_exactly_level():
    floor = soup([[(-9, -9, 0.3), (9, -9, 0.3), (0, 9, 0.3)]])
    tree = BSPTree([random_triangles(30, seed=2), floor], "given")
    pieces = [tree.fragments[number] for number in np.flatnonzero(tree.sources == 30)]
    assert len(pieces) > 20
    assert (np.concatenate(pieces)[:, 2] == 0.3).all()


@pytest.mark.parametrize("splitter", ["hybrid", "random", "best", "given"])
def test_a_plane_with_float32_noise_is_one_node(splitter):
    steps = np.linspace(-1, 1, 60)
    sheet = through_float32(pc.shapes.height_field(steps, steps, np.zeros((60, 60))))
    assert BSPTree(sheet, splitter).statistics[3:5] == (0, 1)
    assert BSPTree(sheet, tolerance=0).statistics.nodes > 1000


def test_a_box_with_float32_noise_has_six_nodes_and_no_splits():
    figures = BSPTree(through_float32(pc.shapes.box())).statistics
    assert (figures.nodes, figures.splits) == (6, 0)


@pytest.mark.parametrize(
    "mesh",
    [
        pc.shapes.sphere(segments=100),
        pc.shapes.cone(segments=3000),
        fanned_cylinder(6000).rotated(40, (1, 2, 3)),
    ],
    ids=["sphere", "cone", "cylinder"],
)
def test_the_hybrid_keeps_convex_models_shallow(mesh):
    figures = BSPTree(mesh).statistics
    assert figures.depth < 45
    assert figures.fragments < 1.5 * figures.triangles


def test_a_chain_as_deep_as_its_faces_are_many_needs_no_recursion():
    walls = np.array([[(x, 0), (x, 1)] for x in range(5000)], float)
    tree = BSPTree(walls, "given")
    assert tree.statistics.depth == 5000
    assert tree.statistics.balance < 0.01
    assert tree.sources[tree.order((-1, 0))].tolist() == list(range(5000))[::-1]
    assert tree.cast((6000, 0.5), (-1, 0)).faces == 4999
    assert sum(1 for _ in tree.root.walk()) == 10001
    assert len(tree.cells()) == 5001


def test_a_seed_gives_one_tree_on_any_threads():
    scene = pc.demo("knot")
    one, three, other = BSPTree(scene, threads=1), BSPTree(scene, threads=3), BSPTree(scene, seed=1)
    for name in ("planes", "children", "points", "sources"):
        assert getattr(one, name).tobytes() == getattr(three, name).tobytes()
    assert one.planes.tobytes() != other.planes.tobytes()


def test_threads_may_ask_one_tree_at_once():
    scene = pc.demo("knot")
    points = np.random.default_rng(0).uniform(*scene.bounds, (20000, 3))
    expected, tree = BSPTree(scene).contains(points), BSPTree(scene)
    with ThreadPoolExecutor(3) as pool:
        answers = [pool.submit(tree.contains, points), pool.submit(tree.order, (1, 2, 3))]
        assert np.array_equal(tree.contains(points), expected)
        assert np.array_equal(answers[0].result(), expected)
        assert len(answers[1].result()) == len(tree.sources)


def test_a_given_order_is_followed():
    walls = [[(0, 0), (0, 1)], [(1, 0), (1, 1)], [(2, 0), (2, 1)]]
    tree = BSPTree(walls, order=[1, 2])
    assert [tree.sources[node.fragments[0]] for node in tree.root.walk() if not node.is_leaf] == [1, 2, 0]


def test_random_takes_a_free_split_first():
    # The uprights cut the long wall at both ends, so its middle spans the cell between them.
    short = [[(x, y), (x + 0.01, y + 0.02)] for x, y in ((0.2, 1), (0.5, 2), (0.7, -1), (0.4, -2))]
    walls = np.array([[(0, 5), (0, 6)], [(1, 5), (1, 6)], [(-1, 0), (2, 0)], *short])
    met = 0
    for seed in range(300):
        tree = BSPTree(walls, "random", seed=seed)
        first = tree.root.fragments[0]
        if tree.sources[first] == 0 and tree.sources[tree.root.front.fragments[0]] == 1:
            met += 1
            assert tree.sources[tree.root.front.back.fragments[0]] == 2
    assert met >= 3


@pytest.mark.parametrize("count", [10, 100, 1000])
def test_a_random_autopartition_is_within_its_bound(count):
    segments = disjoint_segments(count, seed=count)
    sizes = [len(BSPTree(segments, "random", seed=seed).sources) for seed in range(10)]
    assert count < np.mean(sizes) <= count + 2 * count * math.log(count)


def test_more_candidates_cut_less_and_balance_makes_even_halves():
    segments = disjoint_segments(600, seed=0)

    def figures(**options):
        return BSPTree(segments, "best", **options).statistics

    assert figures(candidates=40).splits < 0.6 * figures(candidates=1).splits
    even, thrifty = figures(balance=1), figures(balance=0)
    assert even.depth < thrifty.depth
    assert even.splits > thrifty.splits


def test_stopping_rules():
    ring = pc.shapes.torus()
    assert BSPTree(ring).is_complete
    assert BSPTree(ring, max_depth=4).statistics.depth == 4
    tree = BSPTree(ring, leaf_size=20)
    assert 10 < np.diff(tree.node_offsets)[tree.children[:, 0] < 0].max() <= 20
    assert not tree.is_complete
    normals = BSPTree(ring, "axis").planes[:, :3]
    assert np.unique(normals[normals.any(axis=1)], axis=0).tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]


def test_cut_points_in_2d_stay_on_their_walls():
    walls = np.random.default_rng(3).integers(-30000, 30000, (60, 2, 2))
    tree = BSPTree(walls)
    for fragment, source in zip(tree.fragments, tree.sources, strict=True):
        (ax, ay), (dx, dy) = walls[source, 0].tolist(), np.diff(walls[source], axis=0)[0].tolist()
        for x, y in fragment.tolist():
            assert abs((Fraction(x) - ax) * dy - (Fraction(y) - ay) * dx) / math.hypot(dx, dy) < 1e-11
    lengths = np.linalg.norm(np.diff(tree.fragments, axis=1)[:, 0], axis=1)
    assert np.bincount(tree.sources, lengths) == pytest.approx(
        np.hypot(*(walls[:, 1] - walls[:, 0]).T), 1e-12
    )


def test_nodes_can_be_walked():
    tree = BSPTree([[(0, 0), (0, 2)], [(-1, 1), (1, 1)]], "given")
    assert tree.statistics == (2, 2, 3, 1, 3, 2, 2, 1)
    root = tree.root
    assert root.plane.tolist() == [1, 0, 0]
    assert (root.parent, root.front.parent, root.back.depth) == (None, root, 1)
    assert tree.fragments[root.front.fragments[0]].tolist() == [[0, 1], [1, 1]]
    assert [node.is_leaf for node in root.walk()] == [False, False, True, True, False, True, True]
    assert root.front.front.plane is None
    assert root.front.front.cell([(-5, -5), (5, 5)]).volume == pytest.approx(5 * 6)
    assert root.back.cell([(1, 1), (2, 2)]) is None
    assert tree.leaf_of((3, 0)) == root.front.front.number


@pytest.mark.parametrize("nothing", [[], np.empty((0, 2, 2)), [[(1, 1), (1, 1)]], soup([[(1, 1, 1)] * 3])])
def test_an_empty_tree_answers(nothing):
    tree = BSPTree(nothing)
    point = np.zeros(tree.dimensions)
    assert (tree.fragments, tree.order(point).tolist(), tree.volume) == ([], [], 0)
    assert not tree.contains(point)
    assert tree.cast(point, point + 1) == (np.inf, -1)
    assert len(tree.cells()) == 1
    assert "<svg" in tree._repr_svg_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splitter": "wise"}, "unknown splitter 'wise'"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"candidates": 0}, "candidates must be"),
        ({"leaf_size": 1.5}, "leaf_size must be"),
        ({"max_depth": "deep"}, "max_depth must be"),
        ({"balance": 2}, "balance must be"),
        ({"tolerance": math.nan}, "tolerance must be"),
        ({"order": [6]}, "face numbers below 6"),
        ({"order": [1, 1]}, "twice"),
        ({"order": [1], "splitter": "best"}, "for the splitter 'given'"),
        ({"reserve": [(0, 0, 0), (1, 1, 0)]}, "a low corner and a higher one"),
        ({"reserve": 3}, "must have shape"),
        ({"threads": 0}, "threads must be"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(pc.InputError, match=message):
        BSPTree(pc.shapes.box(), **options)


@pytest.mark.parametrize(
    ("geometry", "message"),
    [(np.zeros((4, 3, 3)), r"not \(4, 3, 3\)"), ([[(0, 0), (np.nan, 1)]], "not finite"), ("a.obj", "load")],
)
def test_bad_geometry_is_named(geometry, message):
    with pytest.raises(pc.InputError, match=message):
        BSPTree(geometry)


def test_too_many_cuts_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BSP_CUTS", 1000)
    with pytest.raises(pc.LimitError, match="MAX_BSP_CUTS"):
        BSPTree(pc.demo("triangles"))


def test_a_long_build_can_be_stopped():
    def stop(stage, fraction):
        raise KeyboardInterrupt

    with pc.progress(stop), pytest.raises(KeyboardInterrupt):
        BSPTree(pc.shapes.sphere(segments=300), "random")


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_flat_convex_faces_stay_whole(scale):
    for mesh in (pc.shapes.box().scaled(scale), pc.shapes.cylinder().rotated(31, (1, 2, 3)).scaled(scale)):
        tree = BSPTree(mesh, "given")
        assert (tree.statistics.fragments, tree.statistics.splits) == (mesh.face_count, 0)
        assert sorted(tree.order((1, 2, 3))) == list(range(mesh.face_count))
        for fragment, face in zip(tree.fragments, tree.sources, strict=True):
            corners = mesh.vertices[mesh.faces[face]]
            assert any(np.array_equal(np.roll(fragment, k, axis=0), corners) for k in range(len(corners)))


def test_a_cut_quad_is_two_quads_but_warped_and_concave_faces_are_triangles():
    wall = [(0.3, -1, -1), (0.3, 2, -1), (0.3, 2, 1), (0.3, -1, 1)]
    tree = BSPTree(soup([wall, [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]]), "given")
    assert ([len(fragment) for fragment in tree.fragments], tree.statistics.splits) == ([4, 4, 4], 1)
    for third in ((1, 1, 0.1), (0.2, 0.2, 0)):
        tree = BSPTree(soup([[(0, 0, 0), (1, 0, 0), third, (0, 1, 0)]]))
        assert ([len(fragment) for fragment in tree.fragments], tree.statistics.splits) == ([3, 3], 0)


@pytest.mark.parametrize("option", [{"candidates": 3}, {"balance": 0.5}])
def test_options_that_a_splitter_cannot_use_are_refused(option):
    with pytest.raises(pc.InputError, match="takes no candidates or balance"):
        BSPTree(pc.shapes.box(), "random", **option)
