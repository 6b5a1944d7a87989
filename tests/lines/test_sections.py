import numpy as np
import pytest
from oracles.lines import length_of, segments_of
from oracles.solids import volume

import planecut as pc
from planecut import shapes
from planecut.scene.section import cut
from planecut.vector.drawing import Fills, Strokes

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
    items = pc.render([left, right], ABOVE, style, section="z", hatch_spacing=2).drawing.items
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
        assert [1, 0, 0, 1] in next(item for item in items if isinstance(item, Fills)).colors.tolist()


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


def test_the_walls_of_an_open_room_enclose_no_cap():
    room = shapes.box(2)
    walls = [face for face in room.faces if room.vertices[face, 2].min() < 0]
    assert cap_area([pc.Mesh(room.vertices, [face]) for face in walls]) == 0
