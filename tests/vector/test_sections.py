import numpy as np
import pytest
from oracles.lines import length_of, segments_of
from oracles.solids import volume

import planecut as pc
from planecut import shapes
from planecut.display_list.items import Fills, Strokes
from planecut.scene.caps import NEUTRAL
from planecut.scene.section import cut

pytestmark = pytest.mark.core

LEVEL = pc.Plane((0, 0, 0), (0, 0, 1))
ABOVE = pc.Camera((0, 0, 20), (0, 0, 0), height=10)


def cap_area(scene, plane=LEVEL):
    """As seen from above, where overlapping caps count once."""
    section = cut(pc.Scene(scene), plane)
    return pc.visible(section.capped, ABOVE).areas[section.body.face_count :].sum() / 100**2


def flipped(mesh, share=1.0):
    faces = np.array(mesh.faces)
    chosen = np.random.default_rng(0).random((len(faces), 1)) < share
    return pc.Mesh(mesh.vertices, np.where(chosen, faces[:, ::-1], faces))


def cubes(*places):
    return shapes.merge([shapes.box().translated((x, y, 0)) for x, y in places])


@pytest.mark.parametrize(
    ("scene", "area"),
    [
        (shapes.box(2), 4),
        (flipped(shapes.box(2)), 4),
        (shapes.merge([shapes.box(4), flipped(shapes.box(2))]), 12),
        (shapes.merge([shapes.box(4), flipped(shapes.box(2)), shapes.box(1)]), 13),
        (flipped(shapes.merge([shapes.box(4), shapes.box(2), shapes.box(1)]), 0.5), 13),
        (shapes.merge([shapes.box(4), shapes.box((1, 1, 9))]), 16),
        (cubes((0, 0), (0.5, 0.5)), 1.75),
        (cubes((0, 0), (1, 0), (1, 1)), 3),
        (cubes((0, 1), (1, 0), (0, -1), (-1, 0)), 4),
        (cubes(*[(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]), 8),
        (shapes.box(2).translated((0, 0, -1)), 4),
        (shapes.sphere(2, segments=4), 8),
        (pc.Mesh(shapes.box(2).vertices, shapes.box(2).faces[1:]), 0),
    ],
)
def test_caps_cover_just_what_is_solid(scene, area):
    assert cap_area(scene) == pytest.approx(area, abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_the_two_halves_of_a_solid_add_up(seed):
    random = np.random.default_rng(seed)
    scene = pc.demo("part") if seed % 2 else pc.Scene(shapes.torus(40, 15))
    point, normal = scene.bounds.mean(axis=0) + random.normal(size=3), random.normal(size=3)
    halves = [cut(scene, pc.Plane(point, way * normal)).capped for way in (1, -1)]
    assert sum(volume(shapes.merge(half.meshes)) for half in halves) == pytest.approx(volume(scene.meshes[0]))
    assert ((halves[0].used_vertices - point) @ normal).max() < 1e-3
    areas = np.cross(*np.diff(halves[0].triangles, axis=1).swapaxes(0, 1))
    np.testing.assert_allclose(areas.sum(axis=0), 0, atol=1e-2)


def test_lines_and_points_are_cut_too():
    zigzag = pc.Lines(
        [[(0, 0, -1), (1, 0, 1), (2, 0, -1)], [(0, 1, 1), (1, 1, 1)], [(0, 2, -1), (1, 2, -1)]],
        ["red", "lime", "blue"],
    )
    body = cut(pc.Scene([zigzag, pc.Points([(0, 0, 1), (0, 0, -1)])]), LEVEL).body
    expected = [[(0, 0, -1), (0.5, 0, 0)], [(1.5, 0, 0), (2, 0, -1)], [(0, 2, -1), (1, 2, -1)]]
    np.testing.assert_allclose(body.lines[0].polylines, expected)
    assert body.lines[0].colors[:, :3].argmax(axis=1).tolist() == [0, 0, 2]
    assert body.points[0].vertices.tolist() == [[0, 0, -1]]


def test_a_cut_adds_its_outline_and_no_diagonals_and_keeps_face_numbers():
    scene = pc.Scene([shapes.box().translated((0, 0, 3)), shapes.box(2)])
    edges = pc.edges(scene, pc.Camera((5, -7, 9), (0, 0, 0)), crease=0, section=LEVEL)
    table = edges.segments
    assert length_of(np.unique(table.world[table.kinds == "section"], axis=0)) == pytest.approx(8)
    assert length_of(np.unique(table.world, axis=0)) == pytest.approx(20)
    assert set(table.faces.ravel()) == {-1, 6, 7, 8, 9, 10}
    assert set(table.parts) == {1}
    assert table.vertices.max() >= 8


@pytest.mark.parametrize("style", ["lines", "technical", "shaded", "unlit", "hatched"])
def test_each_part_is_hatched_its_own_way(style):
    left, right = shapes.box(2, colors="red").translated((-1, 0, 0)), shapes.box(2).translated((1, 0, 0))
    items = pc.render([left, right], ABOVE, style, section="z", hatch_spacing=2, layers="kind").drawing.items
    hatches = [item.lines for item in items if isinstance(item, Strokes) and item.name == "hatching"]
    leans = []
    for lines, (low, high) in zip(hatches, [(300, 500), (500, 700)], strict=True):
        assert (lines.points[:, 0].min(), lines.points[:, 0].max()) == pytest.approx((low, high), abs=0.01)
        assert 2 * length_of(lines.tolist()) == pytest.approx(200**2, rel=0.01)
        leans.append(np.sign(np.diff(segments_of(lines.tolist())[0], axis=0).prod()))
    assert leans == [-1, 1]
    (outline,) = (item for item in items if isinstance(item, Strokes) and item.name == "section")
    (joint,) = (item for item in items if isinstance(item, Strokes) and item.name == "part")
    assert [length_of(item.lines.tolist()) for item in (outline, joint)] == pytest.approx([1200, 200])
    if style == "unlit":
        assert [1, 0, 0, 1] in next(item for item in items if isinstance(item, Fills)).paint.colors.tolist()


@pytest.mark.parametrize(
    ("text", "eye", "kept"),
    [
        ("x", (9, 1, 1), (-2, 0)),
        ("X = 1", (9, 1, 1), (-2, 1)),
        ("x=1", (-9, 1, 1), (1, 2)),
        ("-x=-1", (9, 1, 1), (-1, 2)),
        ("+x", (-9, 1, 1), (-2, 0)),
        ("0.5,0,0, -1,0,0", (9, 1, 1), (0.5, 2)),
    ],
)
def test_a_plane_in_words_takes_away_the_cameras_side(text, eye, kept):
    x = pc.edges(shapes.box(4), pc.Camera(eye, (0, 0, 0), fov=90), section=text).segments.world[..., 0]
    assert (x.min(), x.max()) == kept


@pytest.mark.parametrize(
    "section", ["w", "x=", "x=1,5", "x=nan", "1 2 3", "", "0 0 0 0 0 0", 3, "x=7", "-x=7"]
)
def test_a_bad_plane_is_refused(section):
    with pytest.raises(pc.InputError, match=r"section|plane"):
        pc.edges(shapes.box(), section=section)


@pytest.mark.parametrize("section", ["x", "z=20", "-y"])
def test_a_fitted_camera_frames_what_the_section_leaves(section):
    part = pc.demo("part")
    points = np.concatenate(pc.edges(part, section=section).visible)
    assert np.allclose(points.min(axis=0) + points.max(axis=0), 1000, atol=0.1)
    assert np.ptp(points, axis=0).max() == pytest.approx(900, abs=0.1)
    assert repr(pc.render(part, section=section).camera) == repr(pc.Camera.fit(part, section=section))


@pytest.mark.parametrize("view", ["front", "top", (0.05, -1, 0)])
def test_framing_a_section_does_not_change_its_side(view):
    part = pc.demo("part")
    whole, close = (
        pc.edges(part, pc.Camera.fit(part, view, section=framed), section="x") for framed in (None, "x")
    )
    assert np.array_equal(whole.model.scene.bounds, close.model.scene.bounds)


def test_a_solid_whose_faces_are_in_several_parts_is_capped_as_one():
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    pipe = shapes.extrude(2 * square, 2, [square]).translated((0, 0, -0.5))
    is_bore = [np.abs(pipe.vertices[face, :2]).max() == 1 for face in pipe.faces]
    by_side = [
        [face for face, bore in zip(pipe.faces, is_bore, strict=True) if bore == side] for side in (0, 1)
    ]
    assert cap_area([pc.Mesh(pipe.vertices, faces) for faces in by_side]) == pytest.approx(12)
    assert cap_area([pc.Mesh(pipe.vertices, [face]) for face in pipe.faces]) == pytest.approx(12)


def test_an_open_mesh_does_not_change_the_cap_of_one_beside_it():
    bowl = without(shapes.sphere(segments=12), lambda centres: centres[:, 2] > 0.5).translated((3, 0, 0))
    assert cap_area(shapes.merge([bowl, shapes.box(2)])) == pytest.approx(4)


def without(mesh, is_lost):
    centres = np.array([mesh.vertices[face].mean(axis=0) for face in mesh.faces])
    return pc.Mesh(
        mesh.vertices, [face for face, lost in zip(mesh.faces, is_lost(centres), strict=True) if not lost]
    )


def triangulated(mesh):
    return pc.Mesh(mesh.vertices, pc.Scene(mesh).triangle_vertices)


def caps(scene, plane=LEVEL):
    """(n, 3, 3) triangles, and their colours."""
    section = cut(pc.Scene(scene), plane)
    chosen = section.capped.triangle_faces >= section.body.face_count
    return section.capped.triangles[chosen], section.capped.face_colors[section.capped.triangle_faces[chosen]]


def areas_of(triangles, normal=(0, 0, 1)):
    return np.cross(*np.diff(triangles, axis=1).swapaxes(0, 1)) @ normal / 2


@pytest.mark.parametrize("seed", range(12))
def test_a_cut_through_small_holes_is_capped(seed):
    random = np.random.default_rng(seed)
    whole = triangulated(
        [shapes.sphere(2, segments=32), shapes.torus(2, 0.9), shapes.cylinder(2, 3)][seed % 3]
    )
    plane = pc.Plane(random.uniform(-0.3, 0.3, 3), random.normal(size=3))
    heights = (whole.vertices[whole.faces] - plane.point) @ plane.normal
    crossed = np.flatnonzero((heights.min(axis=1) < 0) & (heights.max(axis=1) > 0))
    lost = random.choice(crossed[crossed < 96] if seed % 3 == 2 else crossed, 5)
    holed = flipped(pc.Mesh(whole.vertices, np.delete(whole.faces, lost, axis=0)), seed // 6 / 2)
    found, true = (areas_of(caps(mesh, plane)[0], plane.normal) for mesh in (holed, whole))
    assert found.sum() == pytest.approx(true.sum(), rel=0.002)
    assert found.min() > -1e-9


def test_a_box_without_one_triangle_is_capped():
    box = triangulated(shapes.box(2))
    for lost in range(12):
        assert cap_area(pc.Mesh(box.vertices, np.delete(box.faces, lost, axis=0))) == pytest.approx(4)


def test_a_hole_is_bridged_in_a_solid_of_several_parts_and_through_its_corners():
    ball = without(shapes.sphere(2), lambda centres: centres[:, 0] > 1.9)
    halves = [without(ball, lambda centres, way=way: way * centres[:, 1] > 0) for way in (-1, 1)]
    assert cap_area(halves) == cap_area(ball) == pytest.approx(cap_area(shapes.sphere(2)), rel=0.01)


def test_patches_that_were_meshed_apart_make_a_solid():
    random, box = np.random.default_rng(0), shapes.box(2)
    cracked = [
        pc.Mesh(box.vertices + random.uniform(-5e-4, 5e-4, (8, 3)), [face], name="box") for face in box.faces
    ]
    assert cap_area(cracked) == pytest.approx(4, rel=0.002)
    side = without(shapes.cylinder(2, 2, segments=20), lambda centres: abs(centres[:, 2]) > 0.5).named("can")
    lids = [shapes.polygon(shapes.circle(2, segments=17), name="can").translated((0, 0, z)) for z in (-1, 1)]
    assert cap_area([side, *lids]) == pytest.approx(cap_area(shapes.cylinder(2, 2, segments=20)))
    assert cap_area([side, *lids], pc.Plane((0, 0, 0), (0.8, 0, 1))) > 8
    assert cap_area([side, lids[0]]) == 0


AXIS = np.linspace(-2, 2, 15)
SHEETS = {
    "bowl": without(shapes.sphere(2, segments=24), lambda centres: centres[:, 2] > 0.3),
    "deep bowl": without(shapes.sphere(2, segments=24), lambda centres: centres[:, 2] > 1.5),
    "open box": without(shapes.box(2), lambda centres: centres[:, 2] > 0.5),
    "tall glass": without(shapes.cylinder(1, 20), lambda centres: centres[:, 2] > 5),
    "pipe": without(shapes.cylinder(1, 20), lambda centres: abs(centres[:, 2]) > 5),
    "rolled sheet": without(
        shapes.cylinder(1, 4), lambda centres: (abs(centres[:, 2]) > 1) | (centres[:, 0] > 0.99)
    ),
    "hill": shapes.height_field(AXIS, AXIS, 4 * np.exp(-(AXIS**2) - AXIS[:, None] ** 2) - 1),
}


@pytest.mark.parametrize("name", SHEETS)
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_sheet_gets_no_cap_even_where_its_rim_closes(name, share):
    sheet = flipped(triangulated(SHEETS[name]), share).rotated(40 * share, (1, 2, 3))
    for normal in (0, 0, 1), (0, 0, -1), (1, 0.1, 0), (1, 2, 3):
        assert not len(caps(sheet, pc.Plane((0, 0, -0.1), normal))[0])


def test_the_bunny_is_capped_through_the_holes_in_its_base(shared):
    bunny = pc.load(shared / "models/stanford-bunny.obj")
    rim = bunny.topology.vertices[bunny.topology.edges[bunny.topology.face_counts == 1]].mean(axis=1)
    for point, normal in zip(rim[::40], [(1, 0, 0), (0, 0, 1)] * 3, strict=False):
        assert areas_of(caps(bunny, pc.Plane(point, normal))[0], normal).sum() > 0.003


def test_a_cap_has_its_solids_colour_only_if_that_has_just_one():
    ball = shapes.sphere(segments=12)
    for field in (ball.vertices, ball.vertices[:, [2, 2, 2]] * (1, 0, 0), ball.vertices / 500):
        tinted = pc.Mesh(ball.vertices, ball.faces, vertex_colors=(field + 1) / 2)
        assert (caps(tinted, pc.Plane((0, 0, 0.1), (0, 0, 1)))[1][:, :3] == NEUTRAL).all()
    for place in (1, 0, 0), (1, 1, 0), (2, 0, 0):
        triangles, colors = caps(
            shapes.merge([shapes.box(colors="red"), shapes.box(colors="blue").translated(place)])
        )
        assert colors[:, :3].tolist() == [
            [1, 0, 0] if x < 0.5 else [0, 0, 1] for x in triangles[..., 0].mean(axis=1)
        ]
    assert not len(caps(shapes.box(colors=(1, 0, 0, 0)))[0])


@pytest.mark.parametrize("origin", [(0, 0, 0), (5e5, 5e6, 100)])
@pytest.mark.parametrize("kind", ["copy", "cast_to_rectilinear_grid", "cast_to_unstructured_grid"])
def test_a_volumes_cap_shows_the_field_inside(kind, origin):
    grid = pytest.importorskip("pyvista").ImageData(dimensions=(5, 5, 5), origin=origin)
    grid["RGB"] = (grid.points - origin) / 4
    grid = getattr(grid, kind)()
    scene = pc.Scene(grid).translated(np.negative(origin)).scaled((2, -1, 1))
    grid["RGB"][:] = 0
    plane = pc.Plane((4, -2, 2.2), (0.1, 0.2, 1))
    triangles, colors = caps(scene, plane)
    assert np.abs(colors[:, :3] - triangles.mean(axis=1) / (8, -4, 4)).max() < 1e-5
    assert np.abs((triangles - plane.point) @ plane.normal).max() < 1e-9
    assert areas_of(triangles).sum() == pytest.approx(32)


@pytest.mark.parametrize(("way", "red"), [(1, 0), (-1, 1)])
def test_a_cut_between_cells_shows_those_that_stay(way, red):
    grid = pytest.importorskip("pyvista").ImageData(dimensions=(3, 3, 3))
    grid.cell_data["RGB"] = np.outer(np.arange(8) >= 4, (1.0, 0, 0))
    assert set(caps(grid, pc.Plane((0, 0, 1), (0, 0, way)))[1][:, 0]) == {red}


@pytest.mark.parametrize("seed", range(8))
def test_nothing_far_away_changes_a_cap(seed):
    random = np.random.default_rng(seed)
    wall, square = 10 ** random.uniform(-3.7, -2), shapes.circle(0.1, segments=4)
    duct = shapes.extrude(square, 1, [square * (1 - wall / 0.1)])
    flawed = without(shapes.sphere(0.1, segments=32), lambda centres: centres[:, 0] > 0.097).translated(
        (1, 0, 0.5)
    )
    foil = shapes.box((0.1, 0.1, wall)).translated((0, 1, 0.5))
    model = shapes.merge([duct, flawed, foil]).rotated(random.uniform(0, 90))
    plane, utm = pc.Plane((0, 0, 0.5), (0, 0, 1)), np.array([512345.678, 5432109.876, 321.0987])
    ground = shapes.box_between((-1e4, -1e4, -3), (1e4, 1e4, -2))
    sheet = shapes.polygon(1e5 * square).rotated(90, (1, 0, 0)).translated((0, 1e4, 0))
    unused = pc.Mesh(np.vstack([model.vertices, (1e9, 0, 0)]), model.faces)
    true = areas_of(caps(model, plane)[0]).sum()
    of_ball = 0.01 * np.sin(np.pi / 16) * (15 + np.cos(np.pi / 16))  # A 32-gon, less one corner.
    assert true == pytest.approx(0.02 - 2 * (0.1 - wall) ** 2 + 0.01 + of_ball)
    for scene in ([model, ground, sheet], shapes.merge([model, ground, sheet]), unused):
        assert areas_of(caps(scene, plane)[0]).sum() == pytest.approx(true, rel=1e-9)
    for scene in (pc.Scene([model, ground]).translated(utm), pc.Mesh(model.vertices + utm, model.faces)):
        assert areas_of(caps(scene, pc.Plane(plane.point + utm, plane.normal))[0]).sum() == pytest.approx(
            true, rel=1e-6
        )


def test_the_walls_of_an_open_room_enclose_no_cap():
    room = shapes.box(2)
    walls = [face for face in room.faces if room.vertices[face, 2].min() < 0]
    assert cap_area([pc.Mesh(room.vertices, [face]) for face in walls]) == 0


@pytest.mark.parametrize("options", [{"style": "wireframe"}, {"style": "lines", "crease": 0}])
def test_the_z_buffer_draws_no_edges_within_a_cap(options):
    tube = pc.shapes.extrude(pc.shapes.circle(3, segments=5), 2, holes=[pc.shapes.circle(1, segments=4)])
    options = {"section": "z", "hatch_spacing": 500, "size": (120, 120), "background": "white", **options}
    exact, pixels = (pc.render(tube, method=name, **options).image.rgba for name in ("exact", "zbuffer"))
    near = np.lib.stride_tricks.sliding_window_view(np.pad(exact[..., 0], 1, "edge"), (3, 3))
    assert (pixels[..., 0] < 128).sum() > 200
    assert not ((pixels[..., 0] < 128) & (near.min(axis=(2, 3)) == 255)).any()
