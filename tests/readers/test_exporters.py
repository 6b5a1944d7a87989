"""What exporters write in COLLADA, OBJ, STL, PLY and OFF besides the plain form."""

import numpy as np
import pytest
from readers.samples import (
    DAE_INPUT,
    DAE_INSTANCE,
    FACES,
    OBJ,
    OFF,
    PLY,
    PLY_HEADER,
    TRIANGLES,
    VERTICES,
    binary_stl,
    dae,
    dae_source,
    png,
    rows,
)

import planecut as pc
from planecut.base.colors import SURFACE_COLOR

UV_TRIANGLE = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n"


def effect_dae(shader):
    libraries = f"""<library_effects><effect id="e"><profile_COMMON><technique>{shader}</technique>
        </profile_COMMON></effect></library_effects><image id="i"><init_from>mask.png</init_from></image>
        <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>"""
    uv = '<input semantic="TEXCOORD" source="#p" offset="0"/>'
    return dae(f'<triangles material="m">{DAE_INPUT}{uv}<p>0 1 2</p></triangles>', libraries=libraries)


@pytest.mark.parametrize(
    ("more", "rgba", "emission"),
    [
        ("<transparency><float>0,3</float></transparency>", [1, 0, 0, 0.3], 0),
        ("<transparency><float>0</float></transparency>", [1, 0, 0, 1], 0),
        ('<transparent opaque="RGB_ZERO"><texture texture="i"/></transparent>', [1, 0, 0, 0.8], 0),
        ("<emission><color>0 0 1 1</color></emission>", [1, 0, 1, 1], 0.0722 / (0.0722 + 0.2126)),
    ],
)
def test_dae_effects(read, write, more, rgba, emission):
    write("mask.png", png([[51]]))
    scene = read("a.dae", effect_dae(f"<lambert><diffuse><color>1 0 0 1</color></diffuse>{more}</lambert>"))
    assert np.allclose(scene.face_colors, rgba)
    assert scene.meshes[0].material.emission == pytest.approx(emission)


def test_dae_decimal_commas(read):
    moved = dae(nodes=f"<node><translate>1,5 0,0 0</translate>{DAE_INSTANCE}</node>")
    assert np.array_equal(read("a.dae", moved).triangles - [1.5, 0, 0], TRIANGLES)
    with pytest.raises(pc.ReadError, match="commas"):
        read("a.dae", moved.replace("1,5 0,0 0", "1,5,0"))


def test_dae_units(read):
    yards = read("a.dae", dae(libraries='<asset><unit meter="0.9144"/></asset>'))
    assert yards.unit == "m"
    assert np.allclose(yards.triangles, TRIANGLES * 0.9144)

    node = f'<node><asset><unit meter="1"/></asset><translate>0 0 2</translate>{DAE_INSTANCE}</node>'
    mixed = dae(nodes=node, libraries='<asset><unit meter="0.001"/><up_axis>Z_UP</up_axis></asset>')
    scene = read(
        "a.dae", mixed.replace("<mesh>", '<asset><unit meter="0.01"/><up_axis>Y_UP</up_axis></asset><mesh>')
    )
    assert (scene.unit, scene.up.tolist()) == ("mm", [0, 0, 1])
    assert np.allclose(scene.vertices, [[10 * x, -10 * z, 10 * y + 2000] for x, y, z in VERTICES])


def skinned_dae():
    """The last vertex hangs halfway between two joints, of which the second has moved up by 4."""
    binds = [np.eye(4).ravel(), (np.eye(4) - 2 * np.eye(4, k=3)).ravel()]
    libraries = f"""<library_controllers><controller id="c"><skin source="#g">
        <bind_shape_matrix>2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1</bind_shape_matrix>
        <source id="n"><Name_array>hip knee</Name_array></source>
        {dae_source("b", binds)}{dae_source("w", [[1], [0.5]])}
        <joints><input semantic="JOINT" source="#n"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>
        <vertex_weights><input semantic="JOINT" source="#n" offset="0"/>
        <input semantic="WEIGHT" source="#w" offset="1"/><vcount>1 1 1 2</vcount><v>0 0 0 0 0 0 0 1 1 1</v>
        </vertex_weights></skin></controller></library_controllers>"""
    nodes = """<node><translate>0 10 0</translate>
        <node id="top" sid="hip"><node sid="knee"><translate>2 0 4</translate></node></node>
        <node name="leg"><instance_controller url="#c"><skeleton>#top</skeleton></instance_controller></node>
        </node>"""
    return dae(nodes=nodes, libraries=libraries)


def test_dae_joints_alone_place_a_skin(read):
    scene = read("a.dae", skinned_dae())
    assert scene.part_names == ("leg",)
    assert scene.vertices.tolist() == [[0, 10, 0], [3, 10, 0], [0, 14, 0], [0, 10, 1.5]]


def test_dae_parameters_without_names_are_skipped(read):
    parameters = '><param name="X"/><param/><param name="Y"/><param name="Z"/></accessor>'
    text = dae(vertices=np.insert(VERTICES, 1, 9, axis=1)).replace('stride="4"/>', f'stride="4"{parameters}')
    assert np.array_equal(read("a.dae", text).triangles, TRIANGLES)


@pytest.mark.parametrize(("back", "single_sided"), [("2 1 0", True), ("0 1 3", False), ("1 2 0", False)])
def test_sketchup_faces_back_to_back(read, back, single_sided):
    asset = "<asset><contributor><authoring_tool>SketchUp 21</authoring_tool></contributor></asset>"
    faces = "".join(f"<triangles>{DAE_INPUT}<p>{corners}</p></triangles>" for corners in ("0 1 2", back))
    meshes = read("a.dae", dae(faces, libraries=asset)).meshes
    assert [mesh.material.single_sided for mesh in meshes] == [single_sided] * 2


@pytest.mark.parametrize(
    ("statements", "mask", "rgba"),
    [
        ("Kd 1 0 0\nmap_d mask.png", 0, [0, 0, 0, 0]),
        ("Kd 1 0 0\nd 0.5\nmap_d mask.png", 102, [1, 0, 0, 0.2]),
        ("map_Kd blue.png\nmap_d mask.png", [255, 255, 255, 51], [0, 0, 1, 0.2]),
        ("map_Kd blue.png\nmap_d -imfchan g mask.png", [0, 51, 0], [0, 0, 1, 0.2]),
        ("map_Kd mask.png\nmap_d mask.png", [255, 0, 0, 51], [1, 0, 0, 0.2]),
        ("map_Kd blue.png\nmap_d blue.png", 0, [0, 0, 1, 1]),
        ("Kd 0 0 0\nKe 1 0.4 0", 0, [1, 0.4, 0, 1]),
        ("Kd 0 0 0\nKe 20 8 0", 0, [1, 0.4, 0, 1]),
        ("Kd 1 0 0\nKe 1 1 1\nmap_Ke blue.png", 0, [1, 0, 1, 1]),
    ],
)
def test_mtl_maps(read, write, statements, mask, rgba):
    write("blue.png", png([[[0, 0, 255]] * 2]))
    write("mask.png", png([[mask]]))
    write("a.mtl", f"newmtl m\n{statements}\n")
    assert np.allclose(read("a.obj", UV_TRIANGLE).face_colors, rgba)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (OBJ + "f 1 2\nf 3\n", "line 9 and 1 more: left out"),
        (OBJ.replace("\n", " nan nan nan\n", 1), "line 1: "),
    ],
)
def test_obj_flaws_that_only_warn(read, caplog, text, warning):
    scene = read("a.obj", text)
    assert np.array_equal(scene.triangles, TRIANGLES)
    assert np.allclose(scene.face_colors, SURFACE_COLOR)
    assert warning in caplog.text


@pytest.mark.parametrize("attributes", [[0x8000] * 40, [0xFFFF] * 40, range(0x7FF0, 0x8018)])
def test_stl_attributes_that_are_no_colours(read, attributes):
    scene = read("a.stl", binary_stl(attributes=attributes, triangles=np.tile(TRIANGLES, (10, 1, 1))))
    assert np.allclose(scene.face_colors, SURFACE_COLOR)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("name", "header", "text"), [("a.ply", PLY_HEADER, PLY), ("a.off", "OFF\n", OFF)], ids="po"
)
def test_lines_may_break_anywhere(read, name, header, text, seed):
    words = text.removeprefix(header).split()
    gaps = np.where(np.random.default_rng(seed).random(len(words)) < seed / 7, "\n", " ")
    assert np.array_equal(read(name, header + "".join(np.char.add(words, gaps))).triangles, TRIANGLES)


def test_off_colours_after_a_broken_face(read):
    text = "OFF\n4 2 0\n" + rows(VERTICES) + "3 0\n1 2 255 0 0 0\n3 0 1 3 0 0 255 0\n"
    assert read("a.off", text).face_colors.tolist() == [[1, 0, 0, 1], [0, 0, 1, 1]]


def test_ply_comments_among_the_values(read):
    text = PLY_HEADER + rows(VERTICES) + "comment 4 faces\n" + rows(FACES, "3 ")
    assert np.array_equal(read("a.ply", text).triangles, TRIANGLES)


def test_ply_materials(read):
    channels = "".join(f"property uchar diffuse_{name}\n" for name in ("red", "green", "blue"))
    header = PLY_HEADER.replace("end_", f"property int material_index\nelement material 2\n{channels}end_")
    faces = rows([[3, *face, number % 2] for number, face in enumerate(FACES)])
    scene = read("a.ply", header + rows(VERTICES) + faces + "255 0 0\n0 0 255\n")
    assert scene.face_colors.tolist() == [[1, 0, 0, 1], [0, 0, 1, 1]] * 2
