import pickle

import numpy as np
import pytest
from oracles.hard_scenes import HARD_SCENES, soup
from oracles.lines import covered, doubled_length, faults, length_of, segments_of

import planecut as pc
from planecut import limits, shapes

pytestmark = pytest.mark.core


def ortho(eye, height=10, up=(0, 0, 1)):
    """100 pixels to a unit."""
    return pc.Camera(eye, (0, 0, 0), up, height=height, size=(100 * height, 100 * height))


def fitted(scene, view="iso"):
    return pc.Camera.fit(scene, view, ortho=True)


def total(edges):
    return length_of(edges.visible + edges.hidden)


def unwelded(mesh, noise=0.0):
    triangles = pc.Scene(mesh).triangles.reshape(-1, 3)
    jitter = np.random.default_rng(0).uniform(-noise, noise, triangles.shape)
    return pc.Mesh(triangles + jitter, np.arange(len(triangles)).reshape(-1, 3))


def honeycomb(rows=12):
    centres = [(1.5 * i, np.sqrt(3) * (j + i % 2 / 2)) for i in range(rows) for j in range(rows)]
    holes = [shapes.circle(0.8, center=centre, segments=6) for centre in centres]
    return shapes.extrude([(-2, -2), (20, -2), (20, 23), (-2, 23)], 2, holes)


@pytest.mark.parametrize("crease", [0, 30])
@pytest.mark.parametrize("cube", [shapes.box(2), unwelded(shapes.box(2)).rotated(90, (0, 1, 0))])
def test_a_cube_face_on_is_one_square(cube, crease):
    edges = pc.edges(cube, ortho((0, -9, 0)), crease)
    diagonals = 0 if crease or cube.face_count == 6 else 200 * np.sqrt(2)
    assert length_of(edges.visible) == pytest.approx(800 + diagonals)
    if not diagonals:
        assert edges.hidden == []
        assert [len(line) for line in edges.visible] == [5]


def test_a_cube_from_a_corner_has_six_silhouettes_three_creases_and_three_hidden_edges():
    table = pc.edges(shapes.box(2), ortho((9, -9, 9))).segments
    assert sorted(zip(table.kinds.tolist(), table.hidden.tolist(), strict=True)) == (
        [("crease", False)] * 3 + [("crease", True)] * 3 + [("silhouette", False)] * 6
    )


@pytest.mark.parametrize("one_mesh", [False, True])
def test_a_rod_through_a_box_shows_where_they_meet(one_mesh):
    parts = [shapes.box(2, name="box"), shapes.cylinder(0.5, 5, name="rod")]
    camera = ortho((5, -7, 4))
    edges = pc.edges(shapes.merge(parts) if one_mesh else parts, camera, crease=0)
    meeting, ring = edges.select("intersection"), shapes.circle(0.5)
    top, bottom = (camera.project(np.column_stack([ring, np.full(48, z)]))[:, :2] for z in (1, -1))
    assert total(meeting) == pytest.approx(2 * length_of([np.vstack([top, top[:1]])]))
    toward = ring @ (5, -7)
    assert covered(top[toward > 0.5], meeting.visible).all()
    assert covered(top[toward < -0.5], meeting.hidden).all()
    assert covered(bottom, meeting.hidden).all()
    inner = camera.project(np.column_stack([ring, np.full(48, 0.1)]))[:, :2]
    assert covered(inner, edges.hidden).all()
    assert not covered(inner, edges.visible).any()


def test_a_crossing_along_the_edges_of_one_or_both_surfaces_is_drawn():
    floor = shapes.height_field(*[np.linspace(-2, 2, 5)] * 2, np.zeros((5, 5)))
    camera = ortho((3, -5, 8))
    edges = pc.edges([floor, shapes.sphere(segments=24)], camera)
    ring = np.pad(shapes.circle(segments=24), ((0, 0), (0, 1)))
    assert covered(
        camera.project((ring + np.roll(ring, 1, axis=0)) / 2)[:, :2], edges.visible + edges.hidden
    ).all()
    axis = camera.project(np.linspace((-1.4, 0, 0), (1.4, 0, 0), 30))[:, :2]
    for wall in floor, floor.scaled(0.77):
        assert covered(axis, pc.edges([floor, wall.rotated(90, (1, 0, 0))], camera).visible).all()


def test_a_honeycomb_side_on_draws_each_wall_once():
    plate = honeycomb()
    camera = fitted(plate, "front")
    edges = pc.edges(plate, camera)
    walls = len(np.unique(plate.vertices[:, 0].round(9))) - 2
    assert length_of(edges.visible) / camera.focal_length == pytest.approx(2 * 22 + 2 * 2)
    assert len(edges.hidden) == walls
    assert length_of(edges.hidden) / camera.focal_length == pytest.approx(2 * walls)


@pytest.mark.parametrize("tilt", [0, 1e-7, 3e-6, 1e-5, 1e-4, 1e-3, 1e-2])
def test_a_finely_rounded_plate_almost_edge_on_keeps_its_outline_whole(tilt):
    plate = shapes.cylinder(4, 0.5, segments=2000)
    camera = ortho((0, -9, 9 * tilt))
    edges = pc.edges(plate, camera)
    rim = shapes.circle(4, segments=2000)
    for z, chosen in (0.25, rim[:, 1] < 9), (-0.25, rim[:, 1] < 0):
        points = camera.project(np.column_stack([rim, np.full(2000, z)])[chosen])[:, :2]
        assert covered(points, edges.visible).all()
    assert doubled_length(edges.visible + edges.hidden) == 0
    assert len(edges.visible) <= 4
    assert len(edges.hidden) <= 2
    assert length_of(edges.visible) <= 3 * 800.5 + 2 * 50


@pytest.mark.parametrize("noise", [0, 1e-7])
def test_unwelded_triangles_give_the_lines_of_the_welded_solid(noise):
    part = pc.demo("part")
    camera = pc.Camera.fit(part, (3, -4, 2))
    whole, loose = pc.edges(part, camera), pc.edges(unwelded(part, 100 * noise), camera)
    assert set(loose.segments.kinds) == {"silhouette", "crease"}
    assert length_of(loose.visible) == pytest.approx(length_of(whole.visible), rel=1e-4)
    assert length_of(loose.hidden) == pytest.approx(length_of(whole.hidden), rel=1e-4)


def test_winding_and_repeated_faces_change_nothing():
    ball = shapes.torus(segments=32)
    faces, camera = np.array(ball.faces), pc.Camera.fit(ball)
    flipped = np.where(np.random.default_rng(1).random((len(faces), 1)) < 0.5, faces, faces[:, ::-1])
    expected = pc.edges(ball, camera, 60)
    for others in flipped, np.vstack([faces, faces[:, ::-1]]):
        found = pc.edges(pc.Mesh(ball.vertices, others), camera, 60)
        assert length_of(found.visible) == pytest.approx(length_of(expected.visible))
        assert length_of(found.hidden) == pytest.approx(length_of(expected.hidden))


@pytest.mark.parametrize("filler", [[], [[1, 2, 6]]])
def test_a_t_junction_is_no_line(filler):
    points = [(-2, -1), (0, -1), (0, 1), (-2, 1), (2, -1), (2, 1), (0, 0.3), (2, 0.3)]
    vertices = [(x, y, 0.2 * max(x, 0)) for x, y in points]
    mesh = pc.Mesh(vertices, [[0, 1, 2, 3], [1, 4, 7, 6], [6, 7, 5, 2], *filler])
    edges = pc.edges(mesh, ortho((0, 0, 9)), crease=30)
    assert length_of(edges.visible) == pytest.approx(1200)
    assert set(edges.segments.kinds) == {"boundary"}


def test_polygons_show_no_diagonals_but_a_warped_one_keeps_its_silhouette():
    ell = shapes.polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    assert total(pc.edges(ell, ortho((0, 0, 9)), crease=0)) == pytest.approx(800)
    saddle = pc.Mesh([(-1, 0, 1), (0, -1, -1), (1, 0, 1), (0, 1, -1)], [[0, 1, 2, 3]])
    kinds = [set(pc.edges(saddle, ortho(eye), 0).segments.kinds) for eye in ((0, 0, 9), (7, 8, 1))]
    assert kinds == [{"boundary"}, {"boundary", "silhouette"}]


def test_parts_that_meet_smoothly_get_a_line():
    left = shapes.polygon([(-1, 0), (0, 0), (0, 1), (-1, 1)])
    camera = ortho((0, 0, 9))
    assert total(pc.edges([left, left.translated((1, 0, 0))], camera).select("part")) == pytest.approx(100)
    assert total(pc.edges(shapes.merge([left, left.translated((1, 0, 0))]), camera)) == pytest.approx(600)


def test_a_crease_that_fades_is_followed_and_a_faint_one_alone_is_not():
    x, y = np.linspace(-2, 2, 21), np.linspace(-1, 1, 5)

    def ridge_length(slope):
        roof = shapes.height_field(x, y, -np.abs(y)[:, None] * slope * (2.3 - x) / 4.3)
        return total(pc.edges(roof, ortho((0, 0, 9))).select("crease"))

    assert ridge_length(0.5) == pytest.approx(400)
    assert ridge_length(0.2) == 0


def test_folds_at_just_the_threshold_all_count():
    rod = shapes.cylinder(segments=12).rotated(33, (1, 2, 3))
    rod = pc.Mesh(rod.vertices.astype(np.float32), rod.faces)
    assert total(pc.edges(rod, crease=30)) == pytest.approx(total(pc.edges(rod, crease=0)))


def test_a_hidden_circle_is_one_closed_polyline():
    edges = pc.edges([shapes.box(4), shapes.cylinder(1, 1)], ortho((0, 0, 9)))
    (circle,) = edges.hidden
    assert len(circle) == 49
    assert (circle[0] == circle[-1]).all()


def test_lines_trace_back_to_their_part_faces_and_vertices():
    wire = pc.Lines([[(-3, 0, 0), (3, 0, 0)]], name="wire")
    scene = pc.Scene([shapes.box(2, name="box"), wire, shapes.cone(name="cone").translated((0, 3, 0))])
    camera = pc.Camera.fit(scene)
    edges = pc.edges(scene, camera)
    table = edges.segments
    for line, rows in zip(
        edges.visible + edges.hidden, edges.visible_segments + edges.hidden_segments, strict=True
    ):
        np.testing.assert_allclose(segments_of([line]).sum(axis=1), table.ends[rows].sum(axis=1))
    for row in np.flatnonzero(table.kinds != "line"):
        assert set(map(tuple, scene.vertices[table.vertices[row]])) == set(map(tuple, table.world[row]))
        for face in table.faces[row]:
            assert set(table.vertices[row]) <= set(
                scene.corners[scene.offsets[face] : scene.offsets[face + 1]]
            )
            assert scene.face_parts[face] == table.parts[row]
    assert set(table.parts[table.kinds == "line"]) == {1}
    assert sum(total(edges.select(part=name)) for name in scene.part_names) == pytest.approx(total(edges))
    with pytest.raises(pc.InputError, match="unknown part 'lid'"):
        edges.select(part="lid")


def test_own_lines_and_points_are_hidden_by_faces():
    wire, dots = pc.Lines([[(-3, 2, 0), (3, 2, 0)]]), pc.Points([(0, 2, 0.5), (2, 2, 0), (99, 0, 0)])
    edges = pc.edges([shapes.box(2), wire, dots], ortho((0, -9, 0))).select("line")
    assert (length_of(edges.visible), length_of(edges.hidden)) == pytest.approx((400, 200), abs=0.01)
    np.testing.assert_allclose([edges.visible_points, edges.hidden_points], [[(700, 500)], [(500, 450)]])


def test_slices_are_evenly_spaced_along_their_axis():
    edges = pc.edges(shapes.box(4), ortho((0, -9, 0)), slices=4).select("slice")
    np.testing.assert_allclose(sorted(line[0, 1] for line in edges.visible), [350, 450, 550, 650])
    assert (length_of(edges.visible), edges.hidden) == (pytest.approx(1600), [])
    across = pc.edges(shapes.box(4), ortho((0, -9, 0)), slices=1, slice_axis=(1, 0, 0)).select("slice")
    np.testing.assert_allclose(across.visible[0][:, 0], 500)


def test_culling_takes_the_back_faces_edges_away():
    edges = pc.edges(shapes.box(2), ortho((9, -8, 7)), cull=True)
    assert (len(edges.segments.kinds), edges.hidden) == (9, [])


@pytest.mark.parametrize("seed", range(4))
def test_random_solids_agree_with_ray_casts(seed):
    random = np.random.default_rng(seed)
    makers = (shapes.box, shapes.cone, shapes.torus, shapes.cylinder)
    scene = pc.Scene(
        [
            make().rotated(360 * random.random(), random.normal(size=3)).translated(random.random(3))
            for make in makers
        ]
    )
    camera = pc.Camera.fit(scene, random.normal(size=3), ortho=seed % 2)
    edges = pc.edges(scene, camera, 0, threads=1)
    assert faults(edges, scene, camera, 3000) == (0, 0)
    assert doubled_length(edges.visible + edges.hidden) == 0
    np.testing.assert_array_equal(pc.edges(scene, camera, 0, threads=3).segments.ends, edges.segments.ends)


def test_intersections_are_where_sides_pierce_triangles():
    triangles = np.random.default_rng(5).random((40, 3, 3))
    scene = pc.Scene(soup(triangles))
    table = pc.edges(scene, fitted(scene)).segments
    found = {tuple(pair) for pair in table.faces[table.kinds == "intersection"].tolist()}
    expected = set()
    for first, second in np.argwhere(~np.eye(40, dtype=bool)).tolist():
        a, b, c = triangles[first]
        for start, end in zip(triangles[second], np.roll(triangles[second], 1, axis=0), strict=True):
            u, v, t = np.linalg.solve(np.column_stack([b - a, c - a, start - end]), start - a)
            if min(u, v, 1 - u - v, t, 1 - t) > 0:
                expected.add((min(first, second), max(first, second)))
    assert found == expected


@pytest.mark.parametrize(
    ("name", "view"),
    [("teapot.obj", "iso"), ("fandisk.obj", "front"), ("featuretype.STL", "top"), ("box_sides.3mf", "iso")],
)
def test_real_models_agree_with_ray_casts(shared, name, view):
    scene = pc.load(shared / "models" / name)
    camera = pc.Camera.fit(scene, view, ortho=view != "iso")
    edges = pc.edges(scene, camera, 0)
    assert faults(edges, scene, camera, 4000) == (0, 0)
    assert doubled_length(edges.visible + edges.hidden) == 0


def test_no_crease_of_the_fandisk_dangles(shared):
    scene = pc.load(shared / "models" / "fandisk.obj")
    sides = np.unique(np.sort(pc.edges(scene).select("crease").segments.vertices), axis=0)
    others = pc.edges(scene).select("silhouette").segments.vertices
    assert set(np.flatnonzero(np.bincount(sides.ravel()) == 1)) <= set(others.ravel())


@pytest.mark.parametrize("scene", [[], pc.Points([(0, 0, 0)]), pc.Mesh(np.zeros((3, 3)), [[0, 1, 2]])])
def test_a_scene_without_edges_has_none(scene):
    edges = pc.edges(scene, ortho((0, -9, 0)), slices=3)
    assert (edges.visible, edges.hidden, len(edges.segments.ends)) == ([], [], 0)
    for style in "technical", "hatched":
        assert "<path" not in pc.render(scene, ortho((0, -9, 0)), style).drawing.to_svg()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"crease": -1}, "crease must be"),
        ({"crease": float("nan")}, "crease must be"),
        ({"slices": 2.5}, "slices must be"),
        ({"slice_axis": (0, 0, 0)}, "must not be zero"),
        ({"camera": "iso"}, "name of a view"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(pc.InputError, match=message):
        pc.edges(shapes.box(), **options)


def test_too_many_crossings_or_slices_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CUT_PIECES", 50)
    with pytest.raises(pc.LimitError, match="cross each other"):
        pc.edges(pc.demo("triangles"))
    with pytest.raises(pc.LimitError, match="slices"):
        pc.edges(shapes.box(), slices=100)


def test_edges_show_in_a_notebook_and_options_pickle():
    assert 'id="hidden"' in pc.edges(shapes.box())._repr_svg_()
    plane = pc.Plane((0, 0, 0), (1, 0, 0))
    settings = pc.render(shapes.box(), style="lines", section=plane, pens={"crease": pc.Pen("red")}).settings
    assert pickle.loads(pickle.dumps(settings))["section"].normal.tolist() == [1, 0, 0]


@pytest.mark.parametrize(("factor", "offset"), [(1e-9, 0), (1e12, 0), (1, 5e6)])
def test_scale_and_place_change_nothing(factor, offset):
    scene = pc.Scene([pc.demo("part"), shapes.cylinder(9, 150).rotated(50, (1, 2, 0))])
    moved = scene.scaled(factor).translated((offset, -offset, 0))
    expected, found = (pc.edges(some, section="x", slices=7) for some in (scene, moved))
    for kind in "section", "silhouette", "crease", "intersection", "slice":
        assert total(found.select(kind)) == pytest.approx(total(expected.select(kind)), rel=1e-3)


def test_a_small_part_on_a_vast_floor_keeps_its_lines():
    parts = [shapes.box(1), shapes.cylinder(0.2, 3).rotated(60, (1, 0, 0))]
    floor = shapes.polygon(shapes.circle(1e4, segments=4)).translated((0, 0, -3))
    camera = pc.Camera.fit(parts)
    assert total(pc.edges([*parts, floor], camera)) == pytest.approx(total(pc.edges(parts, camera)), rel=1e-3)


def test_a_nearly_edge_on_wall_hides_nothing_beyond_its_ends():
    wall = pc.Mesh([(-2, -2, 0), (0, -2, 0), (-1, 0, 3e-6)], [[0, 1, 2]]).rotated(20, (0, 1, 0))
    wire = pc.Lines([[(-1, 3, 0), (4, 3, 0)]]).rotated(20, (0, 1, 0))
    assert length_of(pc.edges([wall, wire], ortho((0, -9, 0))).visible) == pytest.approx(600, abs=0.1)


def test_lines_that_crowd_the_horizon_are_drawn_once():
    scene, *cameras = HARD_SCENES["eye_inside"]()
    edges = pc.edges(scene, cameras[-1])
    assert doubled_length(edges.visible + edges.hidden) == 0


def test_a_plane_through_a_fine_tilted_cone_meets_every_side():
    cone = shapes.cone(1, 2, segments=1500)
    height = pc.Scene(cone).bounds[:, 2].mean()
    plane = pc.Mesh([(-3, -3, height), (9, -3, height), (-3, 9, height)], [[0, 1, 2]])
    scene = pc.Scene([cone, plane]).rotated(50, (1, 2, 3))
    camera = pc.Camera.fit(scene, scene.face_normals[-1], ortho=True)
    world = np.unique(pc.edges(scene, camera).select("intersection").segments.world, axis=0)
    assert np.linalg.norm(world[:, 1] - world[:, 0], axis=1).sum() == pytest.approx(np.pi, rel=1e-4)


def test_needles_that_share_a_tip_may_cross():
    tips = [(0, 0, 0), (9, -0.1, 0), (9, 0.1, 0), (9, 0, -0.1), (9, 0, 0.1)]
    world = pc.edges(pc.Mesh(tips, [[0, 1, 2], [0, 3, 4]])).select("intersection").segments.world
    assert np.allclose(np.sort(world[0], axis=0), [(0, 0, 0), (9, 0, 0)])


def test_by_default_noise_gives_no_creases_and_the_edges_among_it_stay():
    steps = np.linspace(-1, 1, 81)
    noise = np.random.default_rng(0).normal(0, 0.004, (81, 81))
    roof = shapes.height_field(steps, steps, noise - np.abs(steps)[:, None])
    exact, clean = (pc.edges(roof, ortho((0, 0, 9)), crease).select("crease") for crease in (30, None))
    assert total(exact) > 400
    assert 200 <= total(clean) < 250
    assert covered(np.column_stack([np.linspace(401, 599), np.full(50, 500)]), clean.visible).all()
