import os

import numpy as np
import pytest
from readers.samples import OBJ, RED_OVER_BLUE, SQUARE, TRIANGLES, rows

import planecut as pc
from planecut.base.colors import SURFACE_COLOR

pytestmark = pytest.mark.core

V = rows(SQUARE, "v ")
TOP_HALF = "vt 0 0.5\nvt 1 0.5\nvt 1 1\nf 1/1 2/2 3/3\n"


@pytest.fixture
def painted(read, write):
    def painted(statements, faces="f 1 2 3\n"):
        write("a.mtl", f"newmtl m\n{statements}\n")
        return read("a.obj", f"mtllib a.mtl\n{V}usemtl m\n{faces}")

    return painted


def test_negative_indices_count_back_from_their_line(read):
    text = "".join(rows(triangle, "v ") + "f -3 -2 -1\n" for triangle in TRIANGLES)
    assert np.array_equal(read("a.obj", text).triangles, TRIANGLES)


def test_joined_lines_comments_and_unknown_statements(read):
    text = OBJ.replace("f 1 3 2", "s off # C:\\\nvp 1\n// note\nf 1 \\ \r\n3\\\n2# first")
    assert np.array_equal(read("a.obj", text).triangles, TRIANGLES)


def test_parts_keep_the_order_of_faces(read, write):
    write("a.mtl", "newmtl r\nKd 1 0 0\nnewmtl Material #2\nKd 0 0 1\n")
    body = "f 1 2 3\ng a\nusemtl r\nf 2 3 4\ng b\nf 1 2 3 4\ng a\nf 3 4 1\nusemtl Material #2\nf 4 1 2\n"
    scene = read("car.obj", f"mtllib a.mtl\n{V}{body}o door\nf 1 2 4\ng knob # brass\nf 1 3 4\n")
    names = [scene.part_names[part] for part in scene.face_parts]
    assert names == ["car", "a", "b", "a", "a", "door", "door/knob"]
    assert scene.vertices[scene.corners[scene.offsets[:-1]]].tolist() == [
        SQUARE[i] for i in (0, 1, 0, 2, 3, 0, 0)
    ]
    assert scene.face_colors.tolist() == [list(SURFACE_COLOR)] + [[1, 0, 0, 1]] * 3 + [[0, 0, 1, 1]] * 3


def test_corner_attributes(read):
    mesh = read(
        "a.obj", V + "vt .25\nvt 1 .5 0\nvn 0 0 2\nvn nan nan nan\nf 1/2/1 2/-2/2 3//1\nf 1 3 4"
    ).meshes[0]
    assert mesh.uv.tolist() == [[1, 0.5], [0.25, 0]] + [[0, 0]] * 4
    assert mesh.normals[:, 2].tolist() == [1, 0, 1, 0, 0, 0]


@pytest.mark.parametrize("full", [1, 255])
def test_vertex_colours(read, full):
    text = f"v 0 0 0 {full} 0 0\nv 1 0 0 0 {full} 0\nv 0 1 0 0 0 {full}\n"
    assert np.allclose(read("a.obj", text + "f 1 2 3").face_colors, [1 / 3, 1 / 3, 1 / 3, 1])
    assert np.array_equal(read("a.obj", text).points[0].colors[:, :3], np.eye(3))


def test_lines_and_points(painted):
    scene = painted("Kd 0 1 0", "l 1 2 3\nl -1 1\ng dots\np 2 4\n")
    assert [line.tolist() for line in scene.lines[0].polylines] == [SQUARE[:3], [SQUARE[3], SQUARE[0]]]
    assert scene.points[0].vertices.tolist() == [SQUARE[1], SQUARE[3]]
    assert scene.part_names == ("a", "dots")
    assert scene.lines[0].colors.tolist() == scene.points[0].colors.tolist() == [[0, 1, 0, 1]] * 2


@pytest.mark.parametrize(
    ("statements", "rgba"),
    [
        ("Kd .1 .2 .3 # blue\nd .5", (0.1, 0.2, 0.3, 0.5)),
        ("KD\u00a0.4\r\n\tTr .25", (0.4, 0.4, 0.4, 0.75)),
        ("Kd 255 0 51\nd -halo .5\nTr .9", (1, 0, 0.2, 0.5)),
        ("Kd 1.2 0 0\nTr 1", (1, 0, 0, 1)),
        ("Kd 0 0 0\nKs .9 .7 .2", (0.9, 0.7, 0.2, 1)),
        ("Kd 0 0 0\nKs .5 .5 .5", (0, 0, 0, 1)),
        ("Kd spectral a.rfl", SURFACE_COLOR),
    ],
)
def test_material_colours(painted, statements, rgba):
    assert np.allclose(painted(statements).face_colors, rgba)


def test_shine(painted):
    material = painted("Ks .5 .5 .5\nNs 90\nillum 3\nNi 1.5\nd .5").meshes[0].material
    assert (material.specular, material.shininess, material.reflectivity) == (0.5, 90, 0.5)
    assert material.refractive_index == 1.5


@pytest.mark.parametrize(
    ("statements", "rgb"),
    [
        ("map_Kd maps/my skin.png", (1, 0, 0)),
        ("map_Kd MAPS\\My Skin.PNG\nKd .5 .5 .5", (0.5, 0, 0)),
        ("map_Kd -o 0 0.5 0 -bm 1 maps/my skin.png\nKd 0 0 0", (0, 0, 1)),
        ("map_Kd -clamp on -o 0 0.5 maps/my skin.png", (1, 0, 0)),
        ("map_Kd -s 1 0.5 1 C:\\Users\\x\\beside.png", (0, 0, 1)),
    ],
)
def test_textures(painted, write, statements, rgb):
    write("maps/my skin.png", RED_OVER_BLUE)
    write("beside.png", RED_OVER_BLUE)
    assert np.allclose(painted(statements, TOP_HALF).face_colors, (*rgb, 1))


@pytest.mark.parametrize("name", ["gone.png", "pipe", "a.mtl", "."])
def test_an_unusable_texture_leaves_the_colour(painted, tmp_path, caplog, name):
    os.mkfifo(tmp_path / "pipe")
    assert painted(f"Kd 0 1 0\nmap_Kd {name}", TOP_HALF).face_colors.tolist() == [[0, 1, 0, 1]]
    assert f"texture '{name}'" in caplog.text


@pytest.mark.parametrize("name", ["gone.mtl", "pipe"])
def test_an_unusable_material_file_is_no_error(read, tmp_path, caplog, name):
    os.mkfifo(tmp_path / "pipe")
    assert read("a.obj", f"mtllib {name}\nusemtl m\n{OBJ}").face_count == 4
    assert name in caplog.text


def test_several_material_files(read, write):
    write("x.mtl", "newmtl x\nKd 1 0 0")
    write("y.mtl", "newmtl y\nKd 0 1 0")
    scene = read("a.obj", f"mtllib x.mtl y.mtl\n{V}usemtl x\nf 1 2 3\nusemtl Y\nf 1 3 4")
    assert scene.face_colors[:, :2].tolist() == [[1, 0], [0, 1]]


def test_a_damaged_material_names_both_files(painted):
    with pytest.raises(pc.ReadError, match=r"a\.obj: a\.mtl: line 2: a number has a comma"):
        painted("Kd 0,5 0,5 0,5")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("f 1 2 5", "vertex index 5 is out of range: the file has 4"),
        ("f 0 1 2", "vertex index 0"),
        ("f -5 1 2", "vertex index -5"),
        ("f 1 2 2.5", "vertex index 2.5"),
        ("f 1 2 x", "not a finite number"),
        ("f 1/9 2/1 3/1\nvt 0 0", "texture coordinate index 9"),
        ("f 1 2", "3 or more corners"),
        ("l 1", "2 or more"),
        ("v 1 2", "3 coordinates"),
        ("v1 2 3", "not an OBJ statement"),
        ("1 2 3", "not an OBJ statement"),
        ("surf 0 1 0 1 1 2 3 4", "free-form"),
    ],
)
def test_errors(read, line, cause):
    with pytest.raises(pc.ReadError, match=f"line 5: .*{cause}"):
        read("a.obj", V + line)
