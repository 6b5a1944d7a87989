import numpy as np
import pytest
from readers import samples
from readers.samples import (
    DAE_INPUT,
    DAE_INSTANCE,
    SQUARE,
    TRIANGLES,
    archive,
    area,
    dae,
    mesh_3mf,
    model_3mf,
)

import planecut as pc
from planecut.base.colors import SURFACE_COLOR
from planecut.readers import load


def test_3mf_components_in_other_members(read):
    parts = model_3mf(f'<object id="7" name="foot">{mesh_3mf()}</object>', "")
    component = '<component objectid="7" p:path="/3D/Parts.model" transform="0 1 0 -1 0 0 0 0 1 {} 0 0"/>'
    resources = f'<object id="1"><components>{component.format(0)}{component.format(5)}</components></object>'
    root = model_3mf(resources, '<item objectid="1" transform="2 0 0 0 2 0 0 0 2 0 0 0"/>', 'unit="inch"')
    links = '<Relationships><Relationship Target="/root.model" Type="x/3dmodel"/></Relationships>'
    scene = read("a.3mf", archive("", {"_rels/.rels": links, "root.model": root, "3D/parts.model": parts}))
    assert (scene.part_names, scene.unit) == (("foot", "foot (2)"), "in")
    assert scene.meshes[1].vertices.tolist() == [[10 - 2 * y, 2 * x, 2 * z] for x, y, z in samples.VERTICES]


def test_3mf_colours(read):
    resources = """<basematerials id="2"><base displaycolor="#FF0000"/><base displaycolor="#0000FF"/>
        </basematerials><m:colorgroup id="3">
        <m:color color="#00FF0033"/><m:color color="#000000FF"/></m:colorgroup>
        <m:compositematerials id="4" matid="2" matindices="0 1">
        <m:composite values="1 3"/></m:compositematerials>"""
    mesh = mesh_3mf(["", 'pid="3" p1="0"', 'p1="0" p2="0" p3="1"', 'pid="4" p1="0"'])
    scene = read("a.3mf", archive(model_3mf(f'{resources}<object id="1" pid="2" pindex="1">{mesh}</object>')))
    assert np.allclose(
        scene.face_colors, [[0, 0, 1, 1], [0, 1, 0, 1], [2 / 3, 0, 1 / 3, 1], [0.25, 0, 0.75, 1]]
    )


def test_3mf_textures_keep_the_order_of_faces(read):
    resources = """<m:texture2d id="2" path="/3D/t.png"/><m:texture2dgroup id="3" texid="2">
        <m:tex2coord u="0" v="0.5"/><m:tex2coord u="1" v="0.5"/><m:tex2coord u="1" v="1"/></m:texture2dgroup>
        <basematerials id="4"><base displaycolor="#FFFFFF"/></basematerials>
        <m:multiproperties id="5" pids="4 3">
        <m:multi pindices="0 2"/><m:multi pindices="0 1"/><m:multi pindices="0"/></m:multiproperties>"""
    mesh = mesh_3mf(["", 'pid="3" p1="0" p2="1" p3="2"', "", 'pid="5" p1="0" p2="1" p3="2"'])
    model = model_3mf(f'{resources}<object id="1">{mesh}</object>')
    scene = read("a.3mf", archive(model, {"3D/t.png": samples.RED_OVER_BLUE}))
    assert np.array_equal(scene.triangles, TRIANGLES)
    assert np.allclose(scene.face_colors, [SURFACE_COLOR, (1, 0, 0, 1)] * 2)


def test_a_zip_bomb_is_refused(read):
    with pytest.raises(pc.LimitError, match="unpacks to"):
        read("a.3mf", archive(model_3mf() + " " * 10_000_000))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('v3="1"', 'v3="4"', "object 1: triangle 0: vertex index 4"),
        ('x="1.5"', 'x="NaN"', r"object 1: vertices\[1\] is not finite"),
        ('x="1.5"', 'x="1 5"', "line 2: <vertex>: .*1 5"),
        ('objectid="1"', 'objectid="2"', "no resource with id 2"),
        ("</mesh>", '</mesh><components><component objectid="1"/></components>', "contains itself"),
        ("<model ", '<model xmlns:b="x/beamlattice/2017" requiredextensions="b"', "beamlattice/2017 is not"),
        ("<model ", '<!DOCTYPE a [<!ENTITY b "c">]><model ', "DOCTYPE"),
        ("</model>", "", "truncated"),
    ],
)
def test_3mf_errors(read, old, new, cause):
    with pytest.raises(pc.ReadError, match=cause):
        read("a.3mf", archive(model_3mf().replace(old, new)))


@pytest.mark.parametrize(
    ("tag", "content", "faces"),
    [
        ("polylist", "<vcount>4</vcount><p>0 1 2 3</p>", 1),
        ("polygons", "<p>0 1 2</p><p>0 2 3</p>", 2),
        ("tristrips", "<p>0 1 3 2</p>", 2),
        ("trifans", "<p>0 1 2 3</p>", 2),
    ],
)
def test_dae_polygons(read, tag, content, faces):
    scene = read("a.dae", dae(f'<{tag} count="1">{DAE_INPUT}{content}</{tag}>', SQUARE))
    assert area(scene) == 1
    assert scene.face_normals.tolist() == [[0, 0, 1]] * faces


def test_dae_holes_and_lines(read):
    primitives = f"""<polygons>{DAE_INPUT}<ph><p>0 1 2 3</p><h>7 6 5 4</h></ph></polygons>
        <lines>{DAE_INPUT}<p>0 1 2 3</p></lines><linestrips>{DAE_INPUT}<p>0 1 2</p></linestrips>"""
    scene = read("a.dae", dae(primitives, [*np.multiply(SQUARE, 3), *np.add(SQUARE, [1, 1, 0])]))
    assert area(scene) == 8
    assert [lines.offsets.tolist() for lines in scene.lines] == [[0, 2, 4], [0, 3]]


def test_dae_nodes_units_and_up(read):
    libraries = f"""<asset><unit meter="0.0254"/><up_axis>Z_UP</up_axis></asset>
        <library_nodes><node id="leg">{DAE_INSTANCE}</node></library_nodes>
        <library_controllers><controller id="c"><skin source="#g"><bind_shape_matrix>
        1 0 0 0  0 1 0 0  0 0 1 7  0 0 0 1</bind_shape_matrix></skin></controller></library_controllers>"""
    nodes = """<node><translate>5 0 0</translate><rotate>0 0 1 90</rotate><scale>2 1 1</scale>
        <instance_node url="#leg"/></node><node name="arm"><instance_controller url="#c"/></node>"""
    scene = read("a.dae", dae(nodes=nodes, libraries=libraries))
    assert (scene.unit, scene.up.tolist(), scene.part_names) == ("in", [0, 0, 1], ("leg", "arm"))
    assert scene.meshes[0].vertices.tolist() == [[5 - y, 2 * x, z] for x, y, z in samples.VERTICES]
    assert scene.meshes[1].vertices.tolist() == [[x, y, z + 7] for x, y, z in samples.VERTICES]


@pytest.mark.parametrize(
    ("shader", "rgba"),
    [
        ("<diffuse><color>0 1 0 1</color></diffuse>", (0, 1, 0, 1)),
        ('<diffuse><texture texture="sampler" texcoord="UV"/></diffuse>', (1, 0, 0, 1)),
        ("<transparent><color>1 1 1 0.5</color></transparent>", (*SURFACE_COLOR[:3], 0.5)),
        ('<transparent opaque="RGB_ZERO"><color>.2 .2 .2 1</color></transparent>', (*SURFACE_COLOR[:3], 0.8)),
    ],
)
def test_dae_materials(read, write, shader, rgba):
    write("my skin.png", samples.RED_OVER_BLUE)
    libraries = f"""<library_images><image id="i">
        <init_from>my%20skin.png</init_from></image></library_images>
        <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
        <library_effects><effect id="e"><profile_COMMON>
        <newparam sid="surface"><surface><init_from>i</init_from></surface></newparam>
        <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
        <technique><phong>{shader}</phong></technique></profile_COMMON></effect></library_effects>"""
    primitive = samples.dae_source("t", [[0, 0.5], [1, 0.5], [1, 1]])
    primitive += f'<triangles material="s">{DAE_INPUT}<input semantic="TEXCOORD" source="#t" offset="1"/>'
    nodes = """<node><instance_geometry url="#g"><bind_material><technique_common>
        <instance_material symbol="s" target="#m"/>
        </technique_common></bind_material></instance_geometry></node>"""
    scene = read("a.dae", dae(primitive + "<p>0 2 1 0 3 1</p></triangles>", SQUARE, nodes, libraries))
    assert np.allclose(scene.face_colors, rgba)
    assert area(scene) == 0.5


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1.5", "NaN", r"positions\[1\] is not finite"),
        ("1 2 3\n", "1 2 4\n", "<triangles>: POSITION index 4"),
        ('accessor count="4"', 'accessor count="4000000000"', "promises 12,000,000,000 numbers"),
        ('triangles count="4"', 'triangles count="5"', "the 5 items"),
        ('url="#g"', 'url="other.dae#g"', "another file"),
        (f"<node>{DAE_INSTANCE}", '<node id="n"><instance_node url="#n"/>', "'n' contains itself"),
    ],
)
def test_dae_errors(read, old, new, cause):
    with pytest.raises(pc.ReadError, match=cause):
        read("a.dae", dae().replace(old, new))


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "off", "glb", "3mf", "dae"])
def test_what_trimesh_writes(tmp_path, suffix):
    mesh = pytest.importorskip("trimesh").creation.annulus(1, 2, 3)
    mesh.export(tmp_path / f"a.{suffix}")
    assert np.allclose(load(tmp_path / f"a.{suffix}").triangles, mesh.triangles, atol=1e-6)
