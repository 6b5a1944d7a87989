import json

import numpy as np
import pytest
from readers.samples import FACES, TRIANGLES, VERTICES, archive, area, mesh_3mf, model_3mf, png

import planecut as pc

RED, GREEN, BLUE = [1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1]
HALF = 0.7354  # Half of the light, in sRGB.
FILAMENTS = {
    "Metadata/project_settings.config": json.dumps({"filament_colour": ["#FF0000", "#00FF00FF", "#0000FF"]})
}


def settings(**values):
    return "".join(f'<metadata key="{key}" value="{value}"/>' for key, value in values.items())


def test_prusa_volumes(read, caplog):
    config = f"""<config><object id="1">{settings(name="bracket", extruder=2)}
        <volume firstid="0" lastid="0">{settings(name="body", volume_type="ModelPart")}</volume>
        <volume firstid="1" lastid="1">{settings(modifier=1)}</volume>
        <volume firstid="2" lastid="2">{settings(name="logo", extruder=1)}</volume>
        <volume firstid="3" lastid="3">{settings(volume_type="NegativeVolume")}</volume></object></config>"""
    colors = '; extruder_colour = "";#00FF00\r\n; filament_colour = #FF0000;#0000FF\r\n'
    others = {"Metadata/Slic3r_PE_model.config": config, "Metadata/Slic3r_PE.config": colors}
    scene = read("a.3mf", archive(model_3mf(), others))
    assert (scene.part_names, scene.face_colors.tolist()) == (("body", "logo"), [GREEN, RED])
    assert np.array_equal(scene.triangles, TRIANGLES[[0, 2]])
    assert "negative volume" in caplog.text


@pytest.mark.parametrize(
    ("second", "names", "colors"),
    [("normal_part", ("a", "b"), [BLUE, GREEN]), ("modifier_part", ("lid",), [BLUE])],
)
def test_bambu_parts_that_share_a_mesh(read, second, names, colors):
    component = '<component objectid="1" p:path="/3D/Objects/a.model"/>'
    root = model_3mf(f'<object id="1"><components>{component * 2}</components></object>')
    config = f"""<config><object id="1">{settings(name="lid", extruder=3)}
        <part id="1" subtype="normal_part">{settings(name="a")}</part>
        <part id="1" subtype="{second}">{settings(name="b", extruder=2)}</part></object></config>"""
    others = {"3D/Objects/a.model": model_3mf(), "Metadata/model_settings.config": config, **FILAMENTS}
    scene = read("a.3mf", archive(root, others))
    assert (scene.part_names, scene.face_colors[::4].tolist()) == (names, colors)


@pytest.mark.parametrize(
    "opening",
    [
        '<object id="2" type="other">',
        '<object id="2"><metadatagroup><metadata name="cura:infill_mesh">True</metadata></metadatagroup>',
    ],
)
def test_objects_that_are_not_built(read, opening):
    resources = f'<object id="1">{mesh_3mf()}</object>{opening}{mesh_3mf()}</object>'
    assert (
        read("a.3mf", archive(model_3mf(resources, '<item objectid="1"/><item objectid="2"/>'))).face_count
        == 4
    )


def test_paint(read):
    # The last is split in four: its corners' pieces are plain, green and blue, and the middle is in halves.
    mesh = mesh_3mf(["", 'paint_color="8"', 'slic3rpe:mmu_segmentation="0C"', 'paint_color="080C8413"'])
    scene = read("a.3mf", archive(model_3mf(f'<object id="1">{mesh}</object>'), FILAMENTS))
    assert scene.face_colors.tolist() == [RED, GREEN, BLUE, RED, GREEN, BLUE, GREEN, RED]
    a, b, c = TRIANGLES[3]
    assert np.allclose(scene.triangles[5], [(b + c) / 2, c, (c + a) / 2])
    whole = pc.Scene(pc.Mesh(VERTICES, FACES))
    assert area(scene) == pytest.approx(area(whole))
    assert np.allclose(scene.face_normals[3:], whole.face_normals[3])
    assert set(pc.edges(scene).segments.kinds) == set(pc.edges(whole).segments.kinds)
    with pytest.raises(pc.ReadError, match="triangle 3: its paint is damaged"):
        read("a.3mf", archive(model_3mf(f'<object id="1">{mesh.replace("080C", "")}</object>'), FILAMENTS))


def layered(pids, image=((255, 0, 0, 0),), methods="", tiles="", reach=1):
    entries = (" ".join(corner if pid == "4" else "0" for pid in pids.split()) for corner in "012")
    multis = "".join(f'<m:multi pindices="{entry}"/>' for entry in entries)
    resources = f"""<basematerials id="2"><base displaycolor="#0000FF"/></basematerials>
        <m:colorgroup id="3"><m:color color="#00FF0080"/></m:colorgroup>
        <m:texture2d id="9" path="/3D/t.png" {tiles}/><m:texture2dgroup id="4" texid="9">
        <m:tex2coord u="0" v="0"/><m:tex2coord u="{reach}" v="0"/><m:tex2coord u="0" v="1"/>
        </m:texture2dgroup><m:multiproperties id="5" pids="{pids}" blendmethods="{methods}">
        {multis}
        </m:multiproperties><object id="1">{mesh_3mf(['pid="5" p1="0" p2="1" p3="2"'] * 4)}</object>"""
    return archive(model_3mf(resources), {"3D/t.png": png([np.repeat(image, 16, axis=0)])})


@pytest.mark.parametrize(
    ("data", "rgba"),
    [
        (layered("3"), GREEN),
        (layered("2 3"), [0, HALF, HALF, 1]),
        (layered("2 4"), BLUE),
        (layered("3 4"), GREEN),
        (layered("3 4", [(255, 0, 0, 128)]), [HALF, HALF, 0, 1]),
        (layered("3 4", [(255, 128, 0, 255)], "multiply"), [0, 0.5, 0, 1]),
        (layered("2 4 3", [(255, 0, 0, 255)]), [HALF, HALF, 0, 1]),
        (layered("2 4", [(255, 0, 0, 255), (0, 0, 0, 0)]), [0.75, 0, 0.25, 1]),
        (layered("2 4", [(255, 0, 0, 255)], tiles='tilestyleu="none"', reach=2), [0.75, 0, 0.25, 1]),
    ],
    ids=range(9),
)
def test_layers(read, data, rgba):
    scene = read("a.3mf", data)
    assert np.array_equal(scene.triangles, TRIANGLES)
    assert np.allclose(scene.face_colors, rgba, atol=0.015)
    assert (scene.face_colors[:, 3] == 1).all()
