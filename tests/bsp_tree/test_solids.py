import itertools

import numpy as np
import pytest
import shapely
from oracles.hard_scenes import fanned_cylinder
from oracles.partitions import through_float32, winding_numbers

import planecut as pc
from planecut.bsp_tree.tree import BSPTree
from planecut.trees.bsp import SPLITTERS

pytestmark = pytest.mark.core
shapes = pc.shapes


def inside_out(mesh):
    return pc.Mesh(mesh.vertices, [face[::-1] for face in mesh.faces])


def volume_of(scene):
    return abs(np.linalg.det(scene.triangles - scene.bounds.mean(axis=0)).sum()) / 6


def samples(tree, count, seed=0):
    low, high = tree.bounds
    return np.random.default_rng(seed).uniform(
        low - (high - low) / 20, high + (high - low) / 20, (count, len(low))
    )


def star(radius=1.0):
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    return (
        radius * (1 + 0.6 * np.sin(7 * angles))[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    )


def loop(points):
    return np.stack([points, np.roll(points, -1, axis=0)], axis=1)


RING = shapes.torus(segments=24, tube_segments=10)
DISJOINT = {
    "ring": RING,
    "part": pc.demo("part"),
    "noisy part": through_float32(pc.demo("part").meshes[0]),
    "inside out": inside_out(RING),
    "hollow": [shapes.box(3), inside_out(shapes.sphere(segments=12))],
    "touching": [shapes.box().translated(at) for at in ((0, 0, 0), (1, 0, 0), (2, 1, 0), (0.5, 0.25, 1))],
    "tiny": RING.scaled(1e-20),
    "far": RING.translated((1e4, -2e4, 3e4)),
}
SOLIDS = DISJOINT | {"overlapping": [RING, shapes.box(1.5), shapes.sphere(0.3, segments=8)]}


@pytest.mark.parametrize("name", SOLIDS)
def test_contains_agrees_with_winding_numbers(name):
    scene = pc.Scene(SOLIDS[name])
    points = samples(scene, 300)
    true = winding_numbers(scene.triangles, points) != 0
    assert 0 < true.sum() < len(true)
    for splitter in SPLITTERS:
        assert np.array_equal(BSPTree(scene, splitter).contains(points, rooms=True), true)


@pytest.mark.parametrize("name", DISJOINT)
def test_cells_add_up_to_the_volume(name):
    scene = pc.Scene(DISJOINT[name])
    for seed in range(3):
        assert BSPTree(scene, seed=seed).volume == pytest.approx(volume_of(scene), rel=1e-9, abs=0)


@pytest.mark.parametrize("name", ["spot.obj", "fandisk.obj"])
def test_real_solids(shared, name):
    scene = pc.load(shared / "models" / name)
    for seed in (0, 2):
        tree = BSPTree(scene, seed=seed)
        assert tree.volume == pytest.approx(volume_of(scene), rel=1e-9)
    points = samples(tree, 100)
    assert np.array_equal(tree.contains(points), winding_numbers(scene.triangles, points) != 0)


def test_overlaps_count_once():
    assert BSPTree([shapes.box(2), shapes.box(2).translated((1, 1, 1))]).volume == pytest.approx(15, 1e-12)


@pytest.mark.parametrize("name", ["part", "noisy part", "ring"])
def test_the_surface_is_sharp_though_planes_are_thick(name):
    scene = pc.Scene(SOLIDS[name])
    tree, centres = BSPTree(scene), scene.triangles.mean(axis=1)
    a, b, c = scene.triangles.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    step = 1e-11 * np.ptp(scene.bounds) * normals / np.linalg.norm(normals, axis=1, keepdims=True)
    assert not tree.classify(np.concatenate([centres, a, (a + b) / 2])).any()
    assert (tree.classify(centres + step) == 1).all()
    assert (tree.classify(centres - step) == -1).all()
    assert not tree.classify(centres + step, tolerance=1e-10 * np.ptp(scene.bounds)).any()


def test_points_on_slivers_are_on_the_surface():
    tree = BSPTree(fanned_cylinder(20000).rotated(37, (1, 2, 3)))
    assert not tree.classify(tree.triangles[::5].mean(axis=1)).any()


def test_lattice_points_of_an_l_shape():
    solid = shapes.extrude([(0, 0), (4, 0), (4, 2), (2, 2), (2, 4), (0, 4)], 2)
    points = np.array(list(itertools.product(range(-1, 6), repeat=3)))
    x, y, z = points.T
    outside = np.maximum.reduce([-x, -y, -z, x - 4, y - 4, z - 2, np.minimum(x, y) - 2])
    assert np.array_equal(BSPTree(solid).classify(points), np.sign(outside))


def test_answers_take_the_shape_of_the_points():
    tree = BSPTree(shapes.box())
    assert tree.classify((0, 0, 0)) == -1
    assert tree.contains(np.zeros((2, 5, 3))).shape == (2, 5)
    assert tree.contains([]).shape == (0,)
    for bad, message in [([(1, 2)], "shape"), ((0, np.nan, 0), "not finite")]:
        with pytest.raises(pc.InputError, match=message):
            tree.contains(bad)


def test_pieces_are_convex_closed_and_hold_their_points():
    tree = BSPTree(RING)
    pieces = tree.convex_pieces()
    for cell in list(pieces)[::7]:
        areas = np.array([np.cross(wall, np.roll(wall, -1, axis=0)).sum(axis=0) / 2 for wall in cell.walls])
        starts = np.array([wall[0] for wall in cell.walls])
        assert np.abs(areas.sum(axis=0)).max() < 1e-13
        assert np.einsum("wi,wvi->wv", areas, cell.vertices - starts[:, None]).max() < 1e-13
        assert np.sum(areas * starts) / 3 == pytest.approx(cell.volume, abs=1e-13)
    for leaf, node in zip(tree.leaf_of(pieces.centres)[::7], pieces.nodes[::7], strict=True):
        assert tree.node(leaf) in tree.node(node).walk()
    assert volume_of(pc.Scene(pieces.to_mesh(shrink=0.5))) == pytest.approx(tree.volume / 8)
    assert len(BSPTree(through_float32(shapes.box())).convex_pieces()) == 1


def test_cells_fill_their_box_and_know_their_walls():
    tree = BSPTree(pc.demo("crossing"), max_depth=7)
    cells = tree.cells(bounds=[(-1, -1, -1), (1, 2, 3)])
    assert cells.volumes.sum() == pytest.approx(24, 1e-12)
    planes = tree.planes[np.repeat(cells.wall_nodes, np.diff(cells.offsets))]
    heights = np.sum(cells.points * planes[:, :3], axis=1) + planes[:, 3]
    assert np.abs(heights[np.repeat(cells.wall_nodes >= 0, np.diff(cells.offsets))]).max() < 1e-12


def test_a_polygon_with_a_hole():
    outline, hole = star(), star(0.2)[::-1]
    polygon, tree = shapely.Polygon(outline, [hole]), BSPTree(np.concatenate([loop(outline), loop(hole)]))
    points = samples(tree, 3000)
    assert np.array_equal(tree.contains(points), shapely.contains_xy(polygon, *points.T))
    assert not tree.classify(loop(outline).mean(axis=1)).any()
    assert tree.volume == pytest.approx(polygon.area, 1e-12)
    pieces = [shapely.Polygon(cell.vertices) for cell in tree.convex_pieces()]
    assert all(piece.exterior.is_ccw for piece in pieces)
    assert shapely.area(shapely.convex_hull(pieces)) == pytest.approx(tree.convex_pieces().volumes)
    assert shapely.area(shapely.intersection(pieces, polygon)).sum() == pytest.approx(polygon.area)
    assert tree.convex_pieces().to_mesh("red").face_count == len(pieces)


def holds(cell, points):
    """Whether each point is behind all of a cell's walls."""
    if points.shape[1] == 2:
        return shapely.contains_xy(shapely.Polygon(cell.vertices), *points.T)
    areas = np.array([np.cross(wall, np.roll(wall, -1, axis=0)).sum(axis=0) for wall in cell.walls])
    return (points @ areas.T <= np.sum(areas * [wall[0] for wall in cell.walls], axis=1) + 1e-14).all(axis=1)


@pytest.mark.parametrize("solid", [RING, loop(star())], ids=["3D", "2D"])
def test_approximations_by_depth_are_nested(solid):
    tree = BSPTree(solid)
    points = samples(tree, 3000)
    within, volumes = np.ones(len(points), bool), []
    for depth in (0, 3, 5, 7, 99):
        cells = tree.approximation(depth)
        held = np.any([holds(cell, points) for cell in cells], axis=0)
        assert (within >= held).all()
        assert (held >= tree.contains(points)).all()
        within = held
        volumes.append(cells.volumes.sum())
    assert (np.diff(volumes) < 0).all()
    assert volumes[0] == pytest.approx(np.ptp(tree.bounds, axis=0).prod())
    assert volumes[-1] == pytest.approx(tree.volume)


@pytest.mark.parametrize("ortho", [False, True])
def test_an_approximation_keeps_its_error_on_screen(ortho):
    def silhouette(mesh):
        return shapely.union_all(
            shapely.polygons(camera.project(pc.Scene(mesh).triangles)[..., :2]), grid_size=1e-3
        )

    tree, camera = BSPTree(RING), pc.Camera.fit(RING, size=(100, 100), fov=10, ortho=ortho)
    counts = []
    for pixels in (80, 40, 20):
        cells = tree.approximation(camera, pixels=pixels)
        corners = shapely.points(camera.project(cells.points)[:, :2])
        assert shapely.distance(corners, silhouette(RING)).max() <= pixels
        counts.append(len(cells))
    assert counts[0] < counts[1] < counts[2]
    assert len(tree.approximation(pc.Camera((9e3, 0, 0), (0, 0, 0)), pixels=2)) == 1
    assert len(tree.approximation(pc.Camera((9, 0, 0), (20, 0, 0)))) == 1


def test_what_has_no_inside_is_refused_with_the_reason():
    box = shapes.box()
    lidless = BSPTree(pc.Mesh(box.vertices, box.faces[1:]))
    assert not lidless.is_solid
    for ask in (lambda: lidless.contains((0, 0, 0)), lidless.convex_pieces, lambda: lidless.approximation(2)):
        with pytest.raises(pc.InputError, match=r"not closed.*4 boundary edges"):
            ask()
    with pytest.raises(pc.InputError, match="inconsistent winding"):
        BSPTree(pc.Mesh(box.vertices, [box.faces[0][::-1], *box.faces[1:]])).classify((0, 0, 0))
    with pytest.raises(pc.InputError, match="2 loose ends"):
        BSPTree(loop(star())[1:]).contains((0, 0))
    with pytest.raises(pc.InputError, match="inconsistent direction"):
        BSPTree([[(0, 0), (1, 0)], [(1, 0), (0, 1)], [(0, 0), (0, 1)]]).contains((0, 0))
    with pytest.raises(pc.InputError, match="leaves of this tree still hold faces"):
        BSPTree(RING, leaf_size=9).convex_pieces()


def cracked(mesh, seed):
    """Triangles of which some are halved, so that T-junctions form, and whose corners all differ a little."""
    random = np.random.default_rng(seed)
    triangles = pc.Scene(mesh).triangles
    halved = random.random(len(triangles)) < 0.3
    a, b, c = triangles[halved].transpose(1, 0, 2)
    halves = [np.stack(corners, axis=1) for corners in ((a, (a + b) / 2, c), ((a + b) / 2, b, c))]
    points = np.concatenate([triangles[~halved], *halves]).reshape(-1, 3)
    points = (points * random.uniform(1 - 2e-8, 1 + 2e-8, points.shape)).astype(np.float32)
    return pc.Mesh(points, np.arange(len(points)).reshape(-1, 3))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("mesh", [shapes.box(), RING.rotated(20, (1, 2, 3))])
def test_cracks_and_t_junctions_leave_a_solid_closed_but_a_missing_face_does_not(mesh, seed):
    rough, whole = cracked(mesh, seed), BSPTree(mesh)
    points = np.random.default_rng(seed).uniform(*whole.bounds * 1.2, (3000, 3))
    assert np.array_equal(BSPTree(rough).contains(points), whole.contains(points))
    assert BSPTree(rough).volume == pytest.approx(whole.volume, rel=1e-5)
    assert not BSPTree(pc.Mesh(rough.vertices, rough.faces[1:])).is_solid


def test_a_finely_divided_rim_is_a_hole():
    turns = np.exp(2j * np.pi * np.arange(50_000) / 50_000)
    points = np.vstack([np.column_stack([turns.real, turns.imag, 0 * turns.real]), (0, 0, 1)])
    rim = np.arange(len(turns))
    cone = pc.Mesh(points, np.column_stack([rim, np.roll(rim, -1), 0 * rim + len(rim)]))
    assert not BSPTree(cone, max_depth=0).is_solid


def test_an_outline_whose_last_point_misses_its_first_by_a_rounding_is_closed():
    angles = np.linspace(0, 2 * np.pi, 13)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    assert BSPTree(np.stack([points[:-1], points[1:]], axis=1)).volume == pytest.approx(3)


def test_an_stl_file_that_writes_one_corner_in_several_ways(shared):
    scene = pc.load(shared / "models" / "featuretype.STL")
    tree, points = BSPTree(scene), np.random.default_rng(0).uniform(*scene.bounds, (300, 3))
    assert np.array_equal(tree.contains(points), winding_numbers(scene.triangles, points) != 0)
    assert tree.volume == pytest.approx(volume_of(scene), rel=1e-9)


def test_cells_can_be_sliced():
    cells = BSPTree(shapes.box()).cells()
    assert (cells[1:3].nodes.tolist(), len(cells.take([]))) == (cells.nodes[1:3].tolist(), 0)
    with pytest.raises(pc.InputError, match="shrink"):
        cells.to_mesh(shrink=2)


def test_inside_means_one_thing_in_a_room():
    scene, points = [inside_out(shapes.box(10)), shapes.box(2)], [(0, 0, 0), (3, 0, 0), (9, 0, 0)]
    tree = BSPTree(scene)
    for answers in (
        tree.contains(points),
        pc.motion.overlaps(tree, points),
        pc.Index(scene).contains(points),
    ):
        assert answers.tolist() == [True, False, False]


@pytest.mark.parametrize("name", SOLIDS)
def test_an_index_knows_the_inside_of_a_mesh_with_holes(name):
    whole = pc.Scene(SOLIDS[name])
    kept = whole.triangles[np.arange(len(whole.triangles)) % 19 > 0]
    index, points = (
        pc.Index(pc.Mesh(kept.reshape(-1, 3), np.arange(kept.size // 3).reshape(-1, 3))),
        samples(whole, 300),
    )
    a, b, c = (
        corner / np.linalg.norm(corner, axis=-1, keepdims=True)
        for corner in kept.transpose(1, 0, 2)[:, None] - points[:, None]
    )
    numbers = np.abs(np.arctan2((a * np.cross(b, c)).sum(-1), 1 + (a * b + b * c + c * a).sum(-1)).sum(1)) / (
        2 * np.pi
    )
    clear = np.abs(numbers - 0.5) > 0.02
    assert np.array_equal(index.contains(points, rooms=True)[clear], numbers[clear] > 0.5)
    assert np.array_equal(index.signed_distance(points, rooms=True)[clear] < 0, numbers[clear] > 0.5)


@pytest.mark.parametrize("size", [1e-3, 1e-7, 1e-11])
def test_a_tiny_solid_far_from_the_rest_has_an_inside(size):
    centre, ball = np.array([0.3, 0.7, 0.9]), shapes.sphere(segments=16)
    index = pc.Index([ball.scaled(size).translated(centre), ball.scaled(0.2).translated(-centre)])
    offsets = np.random.default_rng(0).uniform(-1.5, 1.5, (500, 3))
    radii = np.linalg.norm(offsets, axis=1)
    clear = np.abs(radii - 1) > 0.1
    assert np.array_equal(index.signed_distance(centre + size * offsets)[clear] < 0, radii[clear] < 1)
    assert index.signed_distance((1e50, 0, 0)) > 0


def test_signed_distances_of_a_box():
    index = pc.Index(shapes.box(2))
    assert index.signed_distance([(0, 0, 0.5), (0, 0, 3), (1, 0, 0)]).tolist() == [-0.5, 2, 0]
    assert index.contains((1, 1, 1))
    index.refit(index.scene.vertices * 4)
    assert index.signed_distance((0, 0, 3)) == -1
    assert not pc.Index([]).contains((0, 0, 0))


@pytest.mark.parametrize("solid", [shapes.sphere(), shapes.cylinder().rotated(30, (1, 2, 3)), shapes.cone()])
def test_a_convex_solid_is_one_piece(solid):
    assert BSPTree(solid).convex_pieces().volumes == pytest.approx([volume_of(pc.Scene(solid))])


@pytest.mark.parametrize("solid", [RING, loop(star())], ids=["3D", "2D"])
def test_few_pieces_hold_the_solid_tightly(solid):
    tree = BSPTree(solid)
    pieces, points = tree.convex_pieces(max_pieces=8), samples(tree, 2000)
    assert len(pieces) == 8
    assert pieces.volumes.sum() < 1.3 * tree.volume
    assert np.any([holds(cell, points[tree.contains(points)]) for cell in pieces], axis=0).all()
