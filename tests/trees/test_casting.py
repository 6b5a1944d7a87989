"""First, any and all hits."""

import pickle

import numpy as np
import pytest
from oracles.hard_scenes import HARD_SCENES, SQUARE, hard_scene, random_triangles, soup
from oracles.rays import RayOracle, random_points

import planecut as pc
from planecut import Index, limits
from planecut.comparison.indexes import EVERY_KIND, index_figures
from planecut.scene import shapes

DOWN = (0, 0, -1)


def every_t(triangles, origins, directions):
    """(rays, triangles): t from a 3 x 3 linear system, or inf."""
    a, b, c = np.moveaxis(triangles, 1, 0)
    systems = np.stack(np.broadcast_arrays(-directions[:, None], b - a, c - a), axis=-1)
    t, u, v = np.moveaxis(np.linalg.solve(systems, (origins[:, None] - a)[..., None])[..., 0], -1, 0)
    return np.where((t >= 0) & (u >= 0) & (v >= 0) & (u + v <= 1), t, np.inf)


def vertices_and_midpoints(scene):
    middles = (scene.triangles + np.roll(scene.triangles, 1, axis=1)).reshape(-1, 3) / 2
    return np.vstack([scene.used_vertices, np.unique(middles, axis=0)])


@pytest.mark.core
def test_hits_are_those_of_testing_every_triangle(index_of):
    scene, random = pc.Scene(random_triangles(200, 0, size=0.3)), np.random.default_rng(0)
    origins, directions = random.uniform(-1.5, 1.5, (300, 3)), random.normal(size=(300, 3))
    directions[:60] = np.eye(3)[random.integers(3, size=60)] * random.choice([-2, 2], (60, 1))
    near, far = random.uniform(0, 0.5, 300), random.uniform(0.3, 3, 300)
    expected, index = every_t(scene.triangles, origins, directions), index_of(scene)
    expected[(expected < near[:, None]) | (expected > far[:, None])] = np.inf
    met = np.isfinite(expected)

    first = index.cast(origins, directions, near=near, far=far)
    assert first.t == pytest.approx(expected.min(axis=1))
    assert (first.faces == np.where(met.any(axis=1), expected.argmin(axis=1), -1)).all()
    assert (index.blocked(origins, directions, near=near, far=far) == met.any(axis=1)).all()
    every = index.cast_all(origins, directions, near=near, far=far)
    assert (every.counts == met.sum(axis=1)).all()
    assert every.t == pytest.approx(np.sort(expected)[np.isfinite(np.sort(expected))])
    assert every.t == pytest.approx(expected[every.rays, every.faces])
    assert every.points == pytest.approx(origins[every.rays] + every.t[:, None] * directions[every.rays])
    assert every.points == pytest.approx(
        np.einsum("nk,nki->ni", every.barycentric, scene.triangles[every.faces])
    )


@pytest.mark.parametrize("name", HARD_SCENES)
def test_every_kind_sees_what_the_oracle_sees(name):
    scene, cameras = hard_scene(name)
    tuned, *others = (Index(scene, **options, threads=1) for options in EVERY_KIND.values())
    near = (
        1e-12 * np.ptp(scene.bounds, axis=0).max()
    )  # Some of the eyes lie in a face, which a picture does not show.
    for camera in cameras:
        points, oracle = random_points(camera, 600), RayOracle(scene, camera)
        hits = tuned.cast(*camera.rays(points), near=near)
        assert oracle.near_boundary(points[hits.faces != oracle.first(points)[0]], 0.01).all()
        every = tuned.cast_all(*camera.rays(points[:150]), near=near)
        assert (
            every.triangles[every.offsets[:-1][every.counts > 0]] == hits.triangles[:150][hits.found[:150]]
        ).all()
        for index in others:
            assert (index.cast(*camera.rays(points), near=near).triangles == hits.triangles).all(), index
            assert np.array_equal(
                index.cast_all(*camera.rays(points[:150]), near=near).triangles, every.triangles
            ), index


@pytest.mark.core
@pytest.mark.parametrize("place", [(1, 0), (1e-9, 0), (1e12, 0), (1, 1e6)])
def test_rays_at_vertices_and_edges_leave_a_closed_mesh_exactly_once(index_of, place):
    scale, shift = place
    for solid in (
        shapes.sphere(segments=20),
        shapes.sphere(segments=9).rotated(33, (1, 2, 3)),
        shapes.box(2),
    ):
        scene = pc.Scene(solid.scaled(scale).translated([shift] * 3))
        index, targets = index_of(scene), vertices_and_midpoints(scene)
        for inside in np.array([(0, 0, 0), (0.25, -0.125, 0.5), (0.1, 0.2, -0.3)]) * scale + shift:
            assert index.cast(inside, targets - inside).t == pytest.approx(1)
            assert index.blocked(inside, targets - inside).all()
            assert (index.cast_all(inside, targets - inside).counts == 1).all()


@pytest.mark.core
def test_rays_along_cell_walls_cross_each_sheet_once(index_of):
    steps = np.arange(17.0)
    sheets = [shapes.height_field(steps, steps, np.full((17, 17), z)) for z in (0, 4, 8, 16)]
    x, y = np.meshgrid(np.arange(33) / 2, np.arange(33) / 2)
    hits = index_of(sheets).cast_all(np.stack([x, y, 0 * x + 20], axis=-1), DOWN)
    assert hits.counts.shape == (33, 33)
    assert (hits.t.reshape(-1, 4) == (4, 12, 16, 20)).all()


def test_a_ray_that_touches_a_silhouette_goes_in_and_out():
    diamond = Index(shapes.sphere(segments=4))
    assert (
        diamond.cast_all([(1, 0, 5), (-1, 0, 5), (0.5, 0.5, 5), (-0.5, -0.5, 5)], DOWN).counts.tolist()
        == [2] * 4
    )


def test_a_t_junction_is_crossed_once():
    wide = [(0, 0, 0), (3, 0, 0), (3, 1, 0), (0, 1, 0)]
    narrow = [[(x, -1, 0), (x + 1, -1, 0), (x + 1, 0, 0), (x, 0, 0)] for x in range(3)]
    origins = np.linspace((0, 0, 0.7), (3, 0, 0.7), 31)
    assert (Index(soup([wide, *narrow])).cast_all(origins, (0, 0, -0.3)).counts == 1).all()


def test_coplanar_faces_come_later_first_from_both_sides(index_of):
    layers = [soup([SQUARE]).translated((0, 0, z)) for z in (1e-8, 0, -1e-8, -1)]
    hits = index_of(layers).cast_all([(0.3, 0.1, 5), (0.3, 0.1, -5)], [DOWN, (0, 0, 1)])
    assert hits.faces.tolist() == [2, 1, 0, 3, 3, 2, 1, 0]


@pytest.mark.parametrize("direction", [*np.eye(3), *-np.eye(3), (0.2, -1, 0.4)])
def test_cull_passes_through_backs(direction):
    index, origin = Index(shapes.box()), np.multiply(direction, -3) + 0.01
    hits = index.cast_all(origin, direction, cull=True)
    assert (hits.normals @ direction < 0).tolist() == [True]
    assert not index.blocked((0, 0, 0), direction, cull=True)
    assert index.blocked((0, 0, 0), direction)


@pytest.mark.core
def test_extreme_rays(index_of):
    index = index_of(shapes.sphere(segments=16))
    top = index.cast((0.1, 0.2, 5), DOWN)
    for height, speed in [(1e9, 1), (5, 1e-50), (5, 1e50)]:
        hit = index.cast((0.1, 0.2, height), (0, 0, -speed))
        assert (hit.faces, hit.points) == (top.faces, pytest.approx(top.points))
    assert not index.blocked(
        [(1e60, 1e60, 0), (0, 0, 1e60), (1e30, 0, 5)], [DOWN, (0, 0, 1), (1e-300, 0, -1)]
    ).any()
    assert index.cast((0, 0, 1), (1, 1, 1)).t == 0


@pytest.mark.core
def test_awkward_scenes(index_of):
    assert index_of([]).cast((0, 0, 1), DOWN).faces == -1
    assert index_of([]).cast_all((0, 0, 1), DOWN).points.shape == (0, 3)
    assert index_of(soup(np.zeros((40, 3, 3)))).cast((0, 0, 1), DOWN).t == np.inf
    assert index_of(soup([SQUARE] * 300)).cast((0.1, 0.2, 1), DOWN).faces == 299
    # Each is half as far and half as large as the last, which makes a deep tree.
    shrinking = soup([(SQUARE + np.array([4, 0, 0])) * 0.5**step for step in range(150)])
    origins = np.outer(0.5 ** np.arange(30), (4.1, 0.2, 1))
    assert index_of(shrinking).cast(origins, DOWN).faces.tolist() == list(range(30))


def test_shapes_and_misses():
    index = Index(shapes.box(2))
    hits = index.cast([[(0, 0.5, 3)], [(5, 0, 3)]], [DOWN, (0, 0, -2), (0, 0, 1)])
    assert hits.t.tolist() == [[2, 1, np.inf], [np.inf] * 3]
    assert hits.faces.tolist() == [[5, 5, -1], [-1] * 3]
    assert hits.normals[0, 0].tolist() == [0, 0, 1]
    assert np.isnan([hits.points[1], hits.normals[1], hits.barycentric[1]]).all()
    assert index.cast([], DOWN).t.shape == (0,)
    assert index.cast(np.float32([(0, 0, 3)] * 4)[::2], DOWN, near=[2, 2.5]).t.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"origins": [(0, 0, 0), (0, np.nan, 0)]}, r"origins\[1\] is not finite"),
        ({"directions": [DOWN, DOWN, (0, 0, 0)]}, r"directions\[2\] is zero"),
        ({"directions": (0, np.inf, 0)}, r"directions\[0\] is not finite"),
        ({"directions": (0, 1e-320, 0)}, "is shorter than"),
        ({"origins": [(0, 0)]}, r"origins must have shape \(..., 3\)"),
        ({"origins": np.ones((2, 3)), "directions": np.ones((3, 3))}, "one set of rays"),
        ({"near": -1}, "near must be"),
        ({"far": np.nan}, "far must be"),
    ],
)
def test_bad_rays_are_named(arguments, message):
    index = Index(shapes.box())
    for query in (index.cast, index.blocked, index.cast_all):
        with pytest.raises(pc.InputError, match=message):
            query(**{"origins": (0, 0, 0), "directions": DOWN} | arguments)


def test_bad_kinds_are_named():
    with pytest.raises(pc.InputError, match="choose from bvh, kd"):
        Index(shapes.box(), "grid")
    with pytest.raises(pc.InputError, match="only a bvh"):
        Index(shapes.box(), "kd", bounds="spheres")


def test_too_many_hits_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RESULTS", 100)
    with pytest.raises(pc.LimitError, match="MAX_RESULTS"):
        Index(shapes.box()).cast_all(np.zeros((101, 3)), DOWN)


@pytest.mark.core
def test_threads_and_pickling_change_nothing():
    scene, (origins, directions) = (
        shapes.torus(segments=128, tube_segments=48),
        np.random.default_rng(1).normal(size=(2, 9000, 3)),
    )
    one, many = Index(scene, threads=1), pickle.loads(pickle.dumps(Index(scene, threads=3)))
    assert one.cast(origins, directions).nodes_visited == many.cast(origins, directions).nodes_visited
    assert one.cast_all(origins, directions).t.tobytes() == many.cast_all(origins, directions).t.tobytes()


def test_a_listener_stops_a_long_cast():
    def stop(stage, fraction):
        raise ValueError(stage)

    index = Index(soup([SQUARE] * 20_000))
    with pc.progress(stop), pytest.raises(ValueError, match="casting rays"):
        index.cast(np.full((100_000, 3), 0.3), DOWN)


@pytest.mark.core
def test_refit_follows_the_vertices(index_of):
    mesh, random = shapes.torus(segments=20, tube_segments=8), np.random.default_rng(2)
    origins, directions = random.normal(size=(2, 500, 3))
    index = index_of(mesh)
    bent = mesh.vertices * 50 + random.normal(size=mesh.vertices.shape)
    for moved, given in [(pc.Mesh(bent, mesh.faces), bent), (mesh.rotated(70, (1, 0, 0)),) * 2]:
        index.refit(given)
        expected = Index(moved).cast(origins, directions)
        assert expected.found.any()
        assert (index.cast(origins, directions).t == expected.t).all()
    with pytest.raises(pc.InputError, match="the same 160 vertices"):
        index.refit(bent[1:])
    with pytest.raises(pc.InputError, match="the same 160 faces"):
        index.refit(shapes.box())


def test_every_kind_tests_few_triangles():
    scene = pc.Scene(shapes.torus())
    figures = index_figures(scene, pc.Camera.fit(scene, size=(60, 40)))
    assert [row.kind for row in figures] == ["bvh", "kd", "octree", "bsp", "bih", "spheres"]
    for row in figures:
        assert min(row[1:]) > 0
        assert row.nodes_per_ray + row.triangles_per_ray < 100, row


def test_the_first_of_all_hits_is_the_first_hit_at_grazing_angles(index_of):
    random = np.random.default_rng(0)
    index = index_of(soup(random.uniform(-1, 1, (30, 3, 3)) * (1, 1, 3e-7)))
    directions = random.normal(size=(5000, 3)) * (1, 1, 1e-6)
    origins = random.uniform(-1, 1, (5000, 3)) * (1, 1, 0) - 3 * directions
    first, every = index.cast(origins, directions), index.cast_all(origins, directions)
    assert first.found.sum() > 1000
    assert (every.faces[every.offsets[:-1][first.found]] == first.faces[first.found]).all()
