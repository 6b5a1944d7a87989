import struct

import numpy as np
import pytest
from readers import samples
from readers.samples import FACETS, OFF, PLY, SQUARE, STL, TRIANGLES, XYZ, area, binary_ply, binary_stl, rows

import planecut as pc
from planecut.base.colors import SURFACE_COLOR

pytestmark = pytest.mark.core

RGB = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
LIST = "property list uchar int vertex_indices\n"


def ply(encoding, header, records):
    """`records` has a (struct codes, values) pair for each row."""
    start = f"ply\nformat {encoding} 1.0\n{header}end_header\n".encode()
    if encoding == "ascii":
        return start + rows(values for _, values in records).encode()
    order = "<" if "little" in encoding else ">"
    return start + b"".join(struct.pack(order + codes, *values) for codes, values in records)


@pytest.fixture(params=["ascii", "binary_little_endian", "binary_big_endian"])
def read_ply(request, read):
    return lambda header, records: read("a.ply", ply(request.param, header, records))


CORNERS = [("3f", corner) for corner in SQUARE]


def test_stl_solids_are_parts(read):
    scene = read("a.stl", f"{STL}solid\n{FACETS}endsolid\nsolid lid top\n{FACETS}end solid")
    assert scene.part_names == ("wedge", "a-2", "lid top")
    assert [len(mesh.vertices) for mesh in scene.meshes] == [4, 4, 4]


def test_stl_colours(read):
    viscam = read("a.stl", binary_stl(attributes=[0x8000 | 31, 0xFC00, 0, 0x2020])).face_colors
    assert viscam.tolist() == [[0, 0, 1, 1], [1, 0, 0, 1], list(SURFACE_COLOR), list(SURFACE_COLOR)]
    magics = read("a.stl", binary_stl(b"COLOR=\0\xff\0\xff", [31, 0x8000, 0, 0])).face_colors
    assert magics[:3, :3].tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 0]]
    assert (read("a.stl", binary_stl(b"COLOR=\0\xff\0\xff")).face_colors == [0, 1, 0, 1]).all()


def test_padding_after_binary_data(read):
    assert np.array_equal(read("a.stl", binary_stl(b"solid") + b"\0\0").triangles, TRIANGLES)
    assert np.array_equal(read("a.ply", binary_ply() + b"\n").triangles, TRIANGLES)


def test_ply_mixed_polygons_among_other_properties(read_ply):
    header = f"element camera 1\nproperty double zoom\nelement vertex 4\nproperty short flag\n{XYZ}"
    header += f"element face 2\nproperty list short float junk\n{LIST}{RGB}property uchar alpha\n"
    faces = [("hfB4i4B", [1, 0.5, 4, 0, 1, 2, 3, 255, 0, 0, 51]), ("hB3i4B", [0, 3, 3, 2, 0, 0, 255, 0, 255])]
    mesh = read_ply(header, [("d", [2]), *(("h3f", [7, *corner]) for corner in SQUARE), *faces]).meshes[0]
    assert mesh.vertices.tolist() == SQUARE
    assert [face.tolist() for face in mesh.faces] == [[0, 1, 2, 3], [3, 2, 0]]
    assert mesh.colors.tolist() == [[1, 0, 0, 0.2], [0, 1, 0, 1]]


def test_ply_point_cloud(read_ply):
    header = f"element vertex 4\n{XYZ}{RGB}property uchar alpha\nelement face 0\n{LIST}"
    (points,) = read_ply(header, [("3f4B", [*corner, 0, 51, 255, 0]) for corner in SQUARE]).objects
    assert points.vertices.tolist() == SQUARE
    assert points.colors.tolist() == [[0, 0.2, 1, 1]] * 4


def test_ply_edges(read_ply):
    header = f"element vertex 4\n{XYZ}element edge 1\nproperty int vertex1\nproperty int vertex2\n{RGB}"
    (lines,) = read_ply(header, [*CORNERS, ("2i3B", [3, 1, 255, 0, 0])]).objects
    assert lines.vertices.tolist() == [SQUARE[3], SQUARE[1]]
    assert lines.colors.tolist() == [[1, 0, 0, 1]]


def test_ply_strips(read_ply):
    header = f"element vertex 4\n{XYZ}element tristrips 1\nproperty list int int vertex_indices\n"
    scene = read_ply(header, [*CORNERS, ("10i", [9, 0, 1, 3, 2, -1, 0, 1, 2, -1])])
    assert area(scene) == 1.5
    assert scene.face_normals.tolist() == [[0, 0, 1]] * 3


def test_ply_texture(read_ply, write):
    write("Skin.png", samples.RED_OVER_BLUE)
    header = f"comment TextureFile Skin.png\nelement vertex 4\n{XYZ}element face 1\n{LIST}"
    face = ("B3iB6f", [3, 0, 1, 2, 6, 0, 0, 1, 0, 1, 0.5])
    scene = read_ply(header + "property list uchar float texcoord\n", [*CORNERS, face])
    assert scene.face_colors.tolist() == [[0, 0, 1, 1]]


@pytest.mark.parametrize("header", ["OFF 4 4 6", "OFF4 4 0", "# note\noff\n# counts\n4 4", "4 4 0"])
def test_off_headers(read, header):
    assert np.array_equal(read("a.off", OFF.replace("OFF\n4 4 0", header)).triangles, TRIANGLES)


def test_off_colours_edges_and_points(read):
    faces = "4 0 1 2 3 255 0 0\n2 0 2\n3 0 1 2\n1 3 0 255 0\n3 0 2 3 0 0 255 51\n"
    mesh, lines, points = read("a.off", f"OFF\n4 5 0\n{rows(SQUARE)}{faces}").objects
    assert mesh.colors.tolist() == [[1, 0, 0, 1], list(SURFACE_COLOR), [0, 0, 1, 0.2]]
    assert lines.vertices.tolist() == [SQUARE[0], SQUARE[2]]
    assert points.colors.tolist() == [[0, 1, 0, 1]]


def test_off_vertex_attributes(read):
    vertices = rows([*corner, 0, 0, 1, 0.5, 0, 1, 1, *corner[:2]] for corner in SQUARE)
    mesh = read("a.off", f"STCNOFF\n4 1 0\n{vertices}3 2 1 0\n").meshes[0]
    assert mesh.colors.tolist() == [[0.5, 0, 1, 1]]
    assert mesh.uv.tolist() == [[1, 1], [1, 0], [0, 0]]
    assert mesh.normals.tolist() == [[0, 0, 1]] * 3


BAD = [
    ("a.stl", binary_stl()[:80] + b"\xff\xff\xff\x7f" + bytes(200), "promises 2,147,483,647 faces, but .* 4"),
    ("a.stl", binary_stl()[:80] + bytes(4) + binary_stl()[84:], "promises 0 faces, but the file holds 4"),
    ("a.stl", binary_stl(triangles=np.where(TRIANGLES < 0, np.nan, TRIANGLES)), r"face 1 \(byte 134\)"),
    ("a.stl", STL.replace("vertex 0.0 2.0 0.0\n", "", 1), "line 2: a facet needs 3"),
    ("a.stl", STL.replace("endfacet\nfacet normal 0 0 0\n", "", 1), "line 2: .*more than one loop"),
    ("a.stl", "<html>Not found</html>", "line 1: not an STL statement"),
    ("a.ply", PLY.replace("face 4", "face 4000000000"), "promises 4,000,000,000 face"),
    ("a.ply", binary_ply().replace(b"vertex 4", b"vertex 4000000000"), "promises 4,000,000,000 vertex"),
    ("a.ply", PLY.replace("face 4", "face 3"), "line 17: .*more lines"),
    ("a.ply", binary_ply().replace(b"face 4", b"face 3"), "more data"),
    ("a.ply", PLY.replace("3 1 2 3", "3 1 2 4"), "line 17: vertex index 4"),
    ("a.ply", binary_ply(faces=[[0, 1, 2]] * 3 + [[0, 1, -1]]), "face 3: vertex index -1"),
    ("a.ply", PLY.replace("3 1 2 3", "3 1 2 3 0"), "line 17: a face has more values"),
    ("a.ply", PLY.replace("float z", "quad z"), "line 6: not a PLY header line"),
    ("a.ply", PLY.replace("float z", "float w"), "lacks x, y or z"),
    ("a.off", OFF.replace("4 4 0", "4 4000000000 0"), "promises 4 vertices and 4,000,000,000 faces"),
    ("a.off", OFF.replace("3 1 2 3", "3 1 2 4"), "line 10: vertex index 4"),
    ("a.off", OFF.replace("3 1 2 3", "4 1 2 3"), "line 10: a face must"),
    ("a.off", "OFF BINARY\n\0\0\0\4", "only OFF as text"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD, ids=[cause for _, _, cause in BAD])
def test_errors(read, name, content, cause):
    with pytest.raises(pc.ReadError, match=cause):
        read(name, content)
