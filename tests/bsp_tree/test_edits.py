from concurrent.futures import ThreadPoolExecutor
from copy import copy

import numpy as np
import pytest
from oracles.hard_scenes import random_triangles
from oracles.partitions import area_error, wrongly_painted
from oracles.rays import random_points

import planecut as pc
from planecut import limits
from planecut.bsp_tree.tree import BSPTree
from planecut.scene.transforms import rotation, scaling

pytestmark = pytest.mark.core
shapes = pc.shapes


def assert_like_a_fresh_tree(tree, meshes, random):
    scene = pc.Scene(list(meshes.values()))
    fresh = BSPTree(scene)
    origins, directions = random.uniform(-4, 4, (2, 300, 3))
    # These come first: they must be right before anything makes the tree compact.
    assert np.array_equal(tree.classify(origins), fresh.classify(origins))
    for found, expected in zip(tree.cast(origins, directions), fresh.cast(origins, directions), strict=True):
        assert np.array_equal(found, expected)
    assert tree.objects == list(meshes)
    assert np.array_equal(tree.triangles, scene.triangles)
    assert np.array_equal(tree.scene.triangles, scene.triangles)
    assert area_error(tree, scene) < 1e-9
    assert np.array_equal(tree.classify(origins), fresh.classify(origins))
    assert tree.volume == pytest.approx(fresh.volume, 1e-9)
    camera = pc.Camera(3 * origins[0], (0, 0, 0), fov=60)
    assert not len(wrongly_painted(tree, scene, camera, random_points(camera, 300)))


@pytest.mark.parametrize(
    ("edits", "options"),
    [(1000, {}), (150, {"order": [3, 90]}), (150, {"splitter": "random", "reserve": [(0, 0, 0), (3, 3, 3)]})],
)
def test_random_edits_give_the_answers_of_a_fresh_tree(edits, options):
    random = np.random.default_rng(edits)
    kinds = [
        shapes.box(),
        shapes.sphere(0.7, segments=6),
        shapes.extrude([(0, 0), (2, 0), (0.5, 0.5), (0, 2)], 1),
    ]
    meshes = {0: shapes.torus(segments=12, tube_segments=8), 1: shapes.box_between((-4, -4, -5), (4, 4, -4))}
    tree = BSPTree(list(meshes.values()), **options)
    for edit in range(1, edits + 1):
        motion = rotation(random.uniform(0, 360), random.normal(size=3))
        motion[:3, 3] = random.uniform(-1, 1, 3)
        choice, number = random.random(), random.choice(list(meshes))
        if choice < 0.3 or len(meshes) < 3:
            mesh = kinds[edit % 3].translated((2, 0, 0)).transformed(motion)
            meshes[tree.insert(mesh)] = mesh
        elif choice < 0.5 or len(meshes) > 12:
            tree.remove(number)
            del meshes[number]
        else:
            motion = motion @ scaling((-1, 1, 1)) if choice > 0.9 else motion
            tree.move(number, motion)
            meshes[number] = meshes[number].transformed(motion)
        if edit % 50 == 0:
            assert_like_a_fresh_tree(tree, meshes, random)


def test_edits_leave_the_rest_alone_and_can_be_undone():
    tree = BSPTree(pc.demo("knot"))
    before = tree.statistics
    box = tree.insert(shapes.box())
    for _ in range(20):
        tree.move(box, (0.1, 0, 0))
    assert tree.contains((2, 0, 0))
    tree.remove(box)
    assert (tree.statistics, tree.rebuilds) == (before, 0)
    tree.remove(0)
    assert (tree.statistics.nodes, tree.objects) == (0, [])


def test_a_tree_that_degrades_rebuilds_itself():
    tree = BSPTree([])
    for step in range(300):
        tree.insert(shapes.box().translated((2 * step, 0, 0)))
    assert tree.statistics.depth < 70
    assert 0 < tree.rebuilds < 30
    assert tree.cast((598, 0, 9), (0, 0, -1)).t == 8.5


def test_an_object_that_slides_on_a_fine_floor_joins_its_node():
    steps = np.linspace(-5, 5, 30)
    tree = BSPTree(
        [shapes.box_between((0, 0, 0), (1, 1, 1)), shapes.height_field(steps, steps, np.zeros((30, 30)))]
    )
    decal = tree.insert(shapes.polygon([(2, 2), (3, 2), (3, 3), (2, 3)]))
    tree.move(decal, (-5, 0, 0))
    tree.remove(0)
    assert tree.cast((-2.5, 2.5, 1), (0, 0, -1)).faces == 29 * 29
    assert tree.cast((2.5, 2.5, 1), (0, 0, -1)).faces in range(29 * 29)
    assert tree.statistics.nodes == 1


def test_what_moves_in_a_reserved_region_is_not_cut():
    scenery, mover = random_triangles(60, seed=0), shapes.box(1.5).rotated(20, (1, 2, 3))
    regions = [[(3, -2, -2), (9, 2, 2)], [(-2, 4, -2), (2, 8, 2)]]
    plain, fenced = BSPTree(scenery), BSPTree(scenery, reserve=regions)
    counts = []
    for tree in (plain, fenced):
        number = tree.insert(mover.translated((5, 0, 0)))
        for offset in ((2, 0, 0), (-7, 6, 0), (0, 0, 0.5)):
            tree.move(number, offset)
            counts.append(np.count_nonzero(tree.sources >= 60))
    assert max(counts[:3]) > 12
    assert counts[3:] == [6, 6, 6]
    fenced.remove(1)
    assert len(set(fenced.leaf_of(np.random.default_rng(0).uniform(*regions[1], (99, 3))))) == 1


def test_edits_in_2d():
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    square = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
    tree = BSPTree(2 * square)
    number = tree.insert(square + 5)
    tree.move(number, (-3.5, -5))
    assert tree.volume == pytest.approx(4.5)
    tree.move(0, np.diag([-1, 1, 1]))
    tree.move(0, (2, 0))
    assert tree.volume == pytest.approx(4.5)
    tree.remove(0)
    assert tree.contains([(0.5, 0.5), (2, 0.5)]).tolist() == [False, True]
    assert sorted(set(tree.sources)) == [0, 1, 2, 3]


def test_an_open_tree_is_closed_by_its_missing_face():
    box = shapes.box()
    tree = BSPTree(pc.Mesh(box.vertices, box.faces[1:]))
    lid = tree.insert(pc.Mesh(box.vertices, box.faces[:1]))
    assert tree.contains((0, 0, 0))
    tree.move(lid, (0, 0, 0.1))
    assert not tree.is_solid


def test_a_failed_edit_changes_nothing(monkeypatch):
    meshes = {0: shapes.torus(segments=24, tube_segments=12), 1: shapes.box(0.01).translated((3, 3, 3))}
    tree = BSPTree(list(meshes.values()))
    monkeypatch.setattr(limits, "MAX_BSP_CUTS", 0)
    with pytest.raises(pc.LimitError):
        tree.insert(random_triangles(20, seed=0))
    with pytest.raises(pc.LimitError):
        tree.move(1, [[170, 0, 0, -510], [0, 170, 0, -510], [0, 0, 20, -60], [0, 0, 0, 1]])
    monkeypatch.undo()
    assert_like_a_fresh_tree(tree, meshes, np.random.default_rng(0))


def test_bad_edits_are_named():
    tree = BSPTree(shapes.box())
    root = tree.root
    for edit, message in [
        (lambda: tree.remove(3), "no object 3"),
        (lambda: tree.move(0, (1, 2)), "offset of 3 numbers"),
        (lambda: tree.move(0, (1, 2, np.inf)), "finite"),
        (lambda: tree.insert([[(0, 0), (1, 1)]]), "2D object"),
    ]:
        with pytest.raises(pc.InputError, match=message):
            edit()
    assert root.depth == 0
    tree.move(0, (1, 0, 0))
    with pytest.raises(pc.InputError, match="has been edited"):
        _ = root.front


def test_queries_during_another_thread_s_edits_see_the_tree_before_or_after_each():
    ball = pc.shapes.sphere()
    tree = BSPTree([pc.shapes.box(2).translated((0, 0, -9)), ball])
    points = np.repeat([(0, 0, 0), (5, 0, 0)], 5000, axis=0)
    origins = np.add(points, (0.01, 0.02, 5))

    def edit():
        for turn in range(60):
            tree.move(1, (5 * (-1) ** turn, 0, 0))

    with ThreadPoolExecutor(1) as pool:
        editing = pool.submit(edit)
        while not editing.done():
            assert tree.contains(points).sum() == 5000
            assert (tree.cast(origins, (0, 0, -1)).t < 5).sum() == 5000
            assert (tree.sweep(origins, origins - (0, 0, 5), 0.1).fraction < 1).sum() == 5000
            assert tree.statistics.triangles == len(pc.Scene(ball).triangles) + 12
        editing.result()


def test_an_edit_copies_the_core_only_if_something_else_holds_it():
    tree = BSPTree(pc.demo("part"))
    crate = tree.insert(pc.shapes.box())
    with tree.lease() as first:
        pass
    tree.move(crate, (1, 0, 0))
    with tree.lease() as second:
        assert second is first  # A mere reference is no claim.
        nodes = second.node_count
        tree.move(crate, (1, 0, 0))
        assert second.node_count == nodes
    with tree.lease() as third:
        assert third is not second


@pytest.mark.parametrize("hold", [copy, lambda tree: tree.layout, lambda tree: tree.root, BSPTree.cells])
def test_what_holds_the_core_stops_edits_in_place_until_it_goes(hold):
    def edits_in_place():
        before = tree.lease().core
        tree.move(crate, (0.1, 0, 0))
        return tree.lease().core is before

    tree = BSPTree(pc.demo("part"))
    crate = tree.insert(pc.shapes.box())
    held = hold(tree)
    assert not edits_in_place()
    assert edits_in_place()
    held = hold(tree)
    del held
    assert edits_in_place()


def test_copies_and_cells_outlive_an_edit():
    tree = BSPTree(pc.shapes.box())
    twin, cells = copy(tree), tree.cells()
    tree.move(0, (5, 0, 0))
    assert (twin.contains((0, 0, 0)), tree.contains((0, 0, 0)), cells.inside.sum()) == (True, False, 1)


def test_an_edit_keeps_named_cameras_and_refuses_lines():
    tree = BSPTree(pc.Scene(pc.shapes.box(), cameras={"door": pc.Camera((1, 2, 3), (0, 0, 0))}))
    tree.move(0, (1, 0, 0))
    assert list(tree.scene.cameras) == ["door"]
    with pytest.raises(pc.InputError, match="not lines or points"):
        tree.insert(pc.Lines([[(0, 0, 0), (1, 1, 1)]]))
