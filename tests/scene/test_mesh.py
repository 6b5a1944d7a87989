"""Meshes, lines, points, colours and transforms."""

import pickle

import numpy as np
import pytest

import planecut as pc
from planecut.base.colors import as_color, as_colors
from planecut.scene.materials import Material

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])
FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]


def test_faces_in_every_form():
    ragged = [[0, 1, 2], [0, 1, 2, 3]]
    for mesh in (pc.Mesh(CORNERS, ragged), pc.Mesh(CORNERS, [0, 1, 2, 0, 1, 2, 3], offsets=[0, 3, 7])):
        assert [face.tolist() for face in mesh.faces] == ragged
    for faces in (FACES, np.array(FACES, np.uint8), np.array(FACES, float), tuple(map(np.array, FACES))):
        assert pc.Mesh(CORNERS, faces).faces.tolist() == FACES
    assert pc.Mesh([], []).face_count == pc.Mesh(CORNERS, np.empty((0, 3), int)).face_count == 0


def test_a_mesh_owns_its_data():
    vertices, faces = CORNERS.copy(), np.array(FACES, np.int32)
    mesh = pc.Mesh(vertices, faces)
    vertices[:] = faces[:] = 0
    assert np.array_equal(mesh.vertices[mesh.faces], CORNERS[FACES])
    assert not any(array.flags.writeable for array in (mesh.vertices, mesh.corners, mesh.colors))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"vertices": CORNERS[:, :2]}, r"shape \(n, 3\), not \(4, 2\)"),
        ({"vertices": CORNERS + np.nan}, r"vertices\[0\] is not finite"),
        ({"vertices": CORNERS * 1e61}, r"vertices\[1\] is larger"),
        ({"faces": [[0, 1, 2], [0, 1, 4]]}, "face 1 has vertex index 4"),
        ({"faces": [[0, 1, -1]]}, "index -1"),
        ({"faces": [[0, 1]]}, "face 0 has 2 corners"),
        ({"faces": [[0, 1, 2.5]]}, "whole"),
        ({"faces": [0, 1, 2]}, "list of lists"),
        ({"faces": [0, 1, 2], "offsets": [0, 4]}, "offsets"),
        ({"faces": [0, 1, 2], "offsets": ["a"]}, "offsets"),
        ({"faces": [0, 1, 2], "offsets": [0, 3.5]}, "offsets"),
        ({"colors": ["red", "blue"]}, "each of 4 faces, not 2"),
        ({"colors": "redish"}, "unknown colour"),
        ({"colors": (255, 0, 0)}, "0..1"),
        ({"uv": np.zeros((5, 2))}, "each of 12 corners or 4 vertices"),
        ({"normals": np.full((4, 3), np.inf)}, "not finite"),
        ({"material": "gold"}, "must be a Material"),
        ({"material": Material([[1.0]])}, "needs uv"),
    ],
)
def test_bad_meshes(arguments, cause):
    with pytest.raises(pc.InputError, match=cause):
        pc.Mesh(**{"vertices": CORNERS, "faces": FACES} | arguments)


@pytest.mark.parametrize(
    "color", ["red", " Red ", "#f00", "#FF0000ff", (1, 0, 0), np.uint8([255, 0, 0, 255])]
)
def test_ways_to_write_a_colour(color):
    assert as_color(color).tolist() == [1, 0, 0, 1]


def test_mixed_colours():
    expected = [[0, 0, 1, 1], [1, 1, 0, 1], [0, 0, 0, 0.5], [0, 0, 0, 0]]
    assert as_colors(["blue", (1, 1, 0), (0, 0, 0, 0.5), "none"]).tolist() == expected
    assert as_colors(np.array(["blue", "yellow"])).tolist() == expected[:2]
    assert as_colors(list(np.uint8([[0, 0, 255], [255, 255, 0]]))).tolist() == expected[:2]


def test_vertex_colours_give_a_face_their_mean():
    colors = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]]
    assert np.allclose(pc.Mesh(CORNERS, FACES[:1], colors).colors, [1 / 3, 1 / 3, 1 / 3, 1])
    assert pc.Mesh(CORNERS, FACES, colors).colors[:, :3].tolist() == colors  # As many faces as vertices.
    assert np.allclose(pc.Mesh(CORNERS, FACES, vertex_colors=colors).colors[3, :3], [1 / 3, 2 / 3, 2 / 3])


def test_transforms():
    point = pc.Points([[1, 2, 3]])
    assert point.translated((1, 1, 1)).scaled(2).rotated(90).vertices.tolist() == [[-6, 4, 8]]
    assert np.allclose(point.rotated(120, (1, 1, 1)).vertices, [[3, 1, 2]])
    assert point.vertices.tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(
    "move",
    [
        lambda mesh: mesh.transformed(np.eye(3)),
        lambda mesh: mesh.transformed(np.ones((4, 4))),
        lambda mesh: mesh.rotated(10, (0, 0, 0)),
        lambda mesh: mesh.rotated(np.inf),
        lambda mesh: mesh.rotated("left"),
        lambda mesh: mesh.scaled(1e50).scaled(1e50),
        lambda mesh: mesh.scaled(1e50).transformed(np.diag([1e300, 1, 1, 1])),
    ],
)
def test_bad_transforms(move):
    with pytest.raises(pc.InputError):
        move(pc.Mesh(CORNERS, FACES))


@pytest.mark.parametrize("seed", range(12))
def test_any_transform_keeps_outsides_normals_and_uv(seed):
    generator = np.random.default_rng(seed)
    matrix = np.vstack([generator.normal(size=(3, 4)) * 10.0 ** generator.integers(-9, 9), [0, 0, 0, 1]])
    flat = pc.Scene(pc.Mesh(CORNERS, FACES)).corner_normals
    scene = pc.Scene(pc.Mesh(CORNERS, FACES, uv=CORNERS[:, :2], normals=flat).transformed(matrix))
    outward = scene.triangles.mean(axis=1) - scene.vertices.mean(axis=0)
    assert ((scene.face_normals * outward).sum(axis=1) > 0).all()
    assert np.allclose(scene.corner_normals, scene.face_normals.repeat(3, axis=0))
    assert np.array_equal(scene.corner_uv, CORNERS[scene.corners, :2])


def test_a_textured_copy_survives_pickling():
    mesh = pc.Mesh(CORNERS, FACES, uv=CORNERS[:, :2], material=Material([[0.2]])).scaled(-1)
    assert np.allclose(pickle.loads(pickle.dumps(mesh)).colors, [0.2, 0.2, 0.2, 1])


def test_lines_in_every_form():
    for given in (CORNERS, CORNERS.tolist(), [CORNERS], CORNERS[None], iter([CORNERS])):
        assert np.array_equal(pc.Lines(given).polylines, [CORNERS])
    assert np.array_equal(pc.Lines(CORNERS, offsets=[0, 2, 4]).polylines, CORNERS.reshape(2, 2, 3))
    assert pc.Lines([CORNERS, CORNERS[:2]], ["red", "blue"]).colors[:, 0].tolist() == [1, 0]
    assert pc.Lines([]).polylines == []


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pc.Lines([CORNERS, CORNERS[:1]]), r"polylines\[1\] has 1"),
        (lambda: pc.Lines([[]]), r"polylines\[0\] has 0"),
        (lambda: pc.Lines([1, 2, 3]), "shape"),
        (lambda: pc.Lines(3), "list"),
        (lambda: pc.Lines(CORNERS, offsets=[0, 3]), "offsets"),
        (lambda: pc.Lines(CORNERS, width=0), "width"),
        (lambda: pc.Points(CORNERS, ["red"] * 3), "4 points"),
    ],
)
def test_bad_lines_and_points(make, cause):
    with pytest.raises(pc.InputError, match=cause):
        make()
