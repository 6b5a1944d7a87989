"""glTF beyond plain geometry: sides, emission, cameras, visibility, skins and Draco."""

import math
import pickle
import sys

import numpy as np
import pytest
import trimesh
from readers.samples import FACES, SQUARE, TRIANGLES, VERTICES, Gltf, png

import planecut as pc

BLACK = {"baseColorFactor": [0, 0, 0, 1]}
HALF = 0.7354  # Half of the light, in sRGB.


def square(material=None, images=(), colors=None):
    model = Gltf()
    attributes = {"TEXCOORD_0": model.array(np.array(SQUARE)[:, :2])}
    if colors:
        attributes["COLOR_0"] = model.array([colors] * 4)
    if material is not None:
        model.json["materials"] = [material]
    model.json["images"] = [
        {"bufferView": model.view(png(image)), "mimeType": "image/png"} for image in images
    ]
    model.json["textures"] = [{"source": number} for number in range(len(images))]
    model.json["scenes"] = [{"nodes": [0]}]
    return model.mesh(SQUARE, [0, 1, 2, 0, 2, 3], attributes, **({} if material is None else {"material": 0}))


GLOWING = square(
    {
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "baseColorFactor": [0.5, 1, 1, 1]},
        "emissiveFactor": [1, 1, 1],
        "emissiveTexture": {"index": 1},
    },
    [[[[255, 0, 0]]], [[[0, 0, 0], [0, 0, 255]]]],
)


@pytest.mark.parametrize("through_trimesh", [False, True])
@pytest.mark.parametrize(
    ("model", "rgba", "emission", "single_sided"),
    [
        (square({}), [1, 1, 1, 1], 0, True),
        (square({"doubleSided": True, "pbrMetallicRoughness": BLACK}), [0, 0, 0, 1], 0, False),
        (square({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0, 1, 0]}}), [HALF, 0, 1, 1], 0, True),
        (square({"pbrMetallicRoughness": BLACK, "emissiveFactor": [1, 0.5, 0]}), [1, HALF, 0, 1], 1, True),
        (square({"alphaMode": "MASK", "alphaCutoff": 1.1}), [1, 1, 1, 0], 0, True),
        (square({"doubleSided": False}, colors=[1, 0.5, 0]), [1, HALF, 0, 1], 0, True),
        (square(colors=[1, 0.5, 0, 0]), [1, HALF, 0, 1], 0, False),
        (GLOWING, [HALF, 0, 0.5, 1], 0, True),
    ],
)
def test_materials(write, model, rgba, emission, single_sided, through_trimesh):
    path = write("a.glb", model.binary())
    scene = pc.Scene(trimesh.load(path)) if through_trimesh else pickle.loads(pickle.dumps(pc.load(path)))
    assert np.allclose(scene.face_colors.mean(axis=0), rgba, atol=0.004)
    assert (scene.meshes[0].material.emission, scene.meshes[0].material.single_sided) == (
        emission,
        single_sided,
    )


@pytest.mark.parametrize(
    ("name", "extension", "rgb", "emission"),
    [
        ("pbrSpecularGlossiness", {}, [1, 1, 1], 0),
        (
            "pbrSpecularGlossiness",
            {"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.5, 0]},
            [1, HALF, 0],
            0,
        ),
        ("unlit", {}, [0, 0, 0], 1),
        ("emissive_strength", {"emissiveStrength": 20}, [1, HALF, 0], 1),
    ],
)
def test_material_extensions(read, name, extension, rgb, emission):
    material = {"pbrMetallicRoughness": BLACK, "extensions": {f"KHR_materials_{name}": extension}}
    if "Gloss" not in name:
        material["emissiveFactor"] = [0.2, 0.1, 0]
    (mesh,) = read("a.glb", square(material).binary()).meshes
    assert np.allclose(mesh.colors, [*rgb, 1], atol=0.001)
    assert mesh.material.emission == emission


def test_a_hidden_node_hides_its_children(read):
    model = Gltf().mesh()
    hidden = {"KHR_node_visibility": {"visible": False}}
    model.json["nodes"] = [{"mesh": 0, "name": "shown"}, {"extensions": hidden, "children": [2]}, {"mesh": 0}]
    model.json["extensionsRequired"] = ["KHR_node_visibility"]
    assert read("a.glb", model.binary()).part_names == ("shown",)


def test_whole_numbers_may_have_a_point(read):
    text = Gltf().mesh().text().replace('"mesh": 0', '"mesh": 0.0').replace('"count": 4', '"count": 4.0')
    assert np.array_equal(read("a.gltf", text).triangles, TRIANGLES)


def test_cameras(read):
    model = Gltf().mesh()
    model.json["cameras"] = [
        {"perspective": {"yfov": 0.7, "aspectRatio": 2}},
        {"name": "plan", "orthographic": {"xmag": 1, "ymag": 4}},
        {"perspective": {"yfov": 0}},
    ]
    turn = [0, 0.5**0.5, 0, 0.5**0.5]
    model.json["nodes"] += [
        {"camera": 0, "name": "past it", "translation": [0, 0, -5]},
        {"children": [3], "rotation": turn},
        {"camera": 0, "name": "side", "translation": [0, 1, 6]},
        {"camera": 1},
        {"camera": 2},
    ]
    scene = read("a.glb", model.binary())
    assert list(scene.cameras) == ["past it", "side", "plan"]
    assert scene.camera is scene.cameras["side"]
    edge = 6 * math.tan(0.35)
    assert np.allclose(
        scene.camera.project([[0, 1 + edge, 0], [0, 1, -2 * edge]]), [[500, 0, 6], [1000, 250, 6]]
    )
    assert (scene.cameras["plan"].height, scene.cameras["plan"].size) == (8, (250, 1000))


@pytest.mark.parametrize(("weight", "scale"), [(0.5, 1), (2, 1), (1, -1)])
def test_skin_weights_are_shares(read, weight, scale):
    model = Gltf()
    skin = {"JOINTS_0": model.array([[0] * 4] * 4, "u1"), "WEIGHTS_0": model.array([[weight, 0, 0, 0]] * 4)}
    model.mesh(attributes=skin)
    model.json["nodes"] = [{"mesh": 0, "skin": 0}, {"translation": [1, 1, 1], "scale": [scale] * 3}]
    model.json["skins"] = [{"joints": [1]}]
    scene = read("a.glb", model.binary())
    assert np.allclose(scene.vertices, scale * np.array(VERTICES) + 1)
    assert np.allclose(scene.face_normals, scale * pc.Scene(pc.Mesh(VERTICES, FACES)).face_normals)


def draco_model(damage=slice(None)):
    draco = pytest.importorskip("DracoPy")
    colors = np.array([[255, 0, 0]] * 4, np.uint8)
    stream = draco.encode(np.array(VERTICES), np.array(FACES), 20, preserve_order=True, colors=colors)
    ids = {entry["attribute_type"]: entry["unique_id"] for entry in draco.decode(stream).attributes}
    model = Gltf()
    packed = {"bufferView": model.view(stream[damage]), "attributes": {"POSITION": ids[0], "COLOR_0": ids[2]}}
    attributes = {"COLOR_0": model.array(colors, "u1", normalized=True)}
    model.mesh(attributes=attributes, extensions={"KHR_draco_mesh_compression": packed})
    for accessor in model.json["accessors"]:
        del accessor["bufferView"]
    model.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    return model.binary()


def test_draco(read, monkeypatch):
    scene = read("a.glb", data := draco_model())
    assert np.allclose(scene.triangles, TRIANGLES, atol=1e-5)
    assert np.allclose(scene.face_colors, [1, 0, 0, 1])
    for damage in (slice(30), slice(3, None), slice(0)):
        with pytest.raises(pc.ReadError, match="Draco stream"):
            read("a.glb", draco_model(damage))
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(pc.MissingExtraError, match=r"planecut\[draco\]"):
        read("a.glb", data)
